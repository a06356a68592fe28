"""Saved topics in the library."""

import json
import os
import pickle
import random
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import es_cluster
from es_cluster import TopicsError, TopicSet
from es_cluster.documents import Document
from es_cluster.saved.learning import fit_to_save
from es_cluster.saved.sample import draw
from tests.saved.inbox import OLD, messages

NEW = messages(30, ["battery"])


@pytest.fixture(scope="module", params=["words", "meaning"])
def topics(request):
    learnt = es_cluster.learn(iter(messages(150)), reading=request.param)
    if learnt.warnings:
        pytest.skip(learnt.warnings[0].reason)
    return learnt


@pytest.fixture(scope="module")
def plain():
    return es_cluster.learn(messages(150), word_vectors="off")


def test_unseen_documents_get_their_subjects_topic(topics):
    labels = topics.assign(messages(90, seed=1))
    commonest = [Counter(labels[start::3]).most_common(1)[0] for start in range(3)]
    assert {label for label, _ in commonest} == set(topics.labels)
    assert min(count for _, count in commonest) >= 27


def test_what_was_never_seen_gets_none(topics):
    assert set(topics.assign([*NEW, "", None, "?!"])) == {None}
    assert topics.assign([]) == []


def test_a_label_does_not_depend_on_the_other_documents(topics):
    documents = [*messages(9, seed=2), *NEW[:2], "Wo ist mein Paket?", "parcel"]
    assert topics.assign(documents) == [topics.assign([document])[0] for document in documents]


def test_an_update_adds_the_new_subject_and_keeps_a_persons_changes(topics):
    parcel, password, invoice = (topics.assign(messages(1, [subject]))[0] for subject in OLD)
    edited = topics.rename(parcel, "Deliveries").merge(password, invoice, label="Accounts")
    old = messages(90, seed=3)
    names = {parcel: "Deliveries", password: "Accounts", invoice: "Accounts", None: None}
    assert edited.assign(old) == [names[label] for label in topics.assign(old)]

    updated = edited.update(old + NEW)
    assert [(topic.id, topic.label) for topic in updated][:2] == [(topic.id, topic.label) for topic in edited]
    assert [topic.id for topic in updated][2:] == ["4"]  # the merged topic's id is not used again
    assert updated.assign(old) == edited.assign(old)
    assert updated.assign(NEW).count(updated.labels[2]) >= 27
    assert updated.update(old + NEW).labels == updated.labels


def test_the_file_gives_the_same_labels_and_holds_no_document(topics, tmp_path):
    topics.save(tmp_path / "topics.json")
    text, documents = (tmp_path / "topics.json").read_text(), messages(60, seed=4) + NEW
    assert not any(message[:30].lower() in text.lower() for message in messages(150))
    content = json.loads(text)
    assert content["format"] == 1
    assert (content["encoder"] or {}).get("name") == (
        None if not content["space"]["mean"] else "Xenova/all-MiniLM-L6-v2"
    )
    assert TopicSet.load(tmp_path / "topics.json").assign(documents) == topics.assign(documents)
    assert pickle.loads(pickle.dumps(topics)).assign(documents) == topics.assign(documents)


def test_a_word_of_one_document_is_not_kept(tmp_path):
    es_cluster.learn([*messages(60), messages(1)[0] + " Zanzibarov"], word_vectors="off").save(tmp_path / "t.json")
    assert "zanzibarov" not in (tmp_path / "t.json").read_text().lower()


def test_a_file_of_format_1_opens():
    topics = TopicSet.load(Path(__file__).with_name("format-1.json"))
    assert topics.assign(["The courier left my parcel at the depot", "Owls hunt at night"]) == ["Deliveries", None]


def test_another_encoder_is_refused(topics, tmp_path):
    topics.save(path := tmp_path / "topics.json")
    if not (content := json.loads(path.read_text()))["encoder"]:
        assert TopicSet.load(path, encoder="off").assign(messages(3)) == topics.assign(messages(3))
        return
    with pytest.raises(TopicsError, match=r"learnt with the encoder .* is off"):
        TopicSet.load(path, encoder="off").assign(["parcel"])
    content["encoder"]["probe"].reverse()
    path.write_text(json.dumps(content))
    with pytest.raises(TopicsError, match="is another model"):
        TopicSet.load(path).assign(["parcel"])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2, which is newer"),
        (lambda text: text[: len(text) // 2], "is broken"),
        (lambda text: "", "is broken"),
        (lambda text: '{"a": 1}', "not a file of saved topics"),
        (lambda text: text.replace('"id": "2"', '"id": "1"'), "two topics have the same id"),
        (lambda text: text.replace('"vector": ""', '"vector": "AAAA"', 1), "vectors differ"),
        (lambda text: text.replace('"method": "topics"', '"method": "magic"'), r"is broken.*\[method\]"),
    ],
    ids=["newer", "cut", "empty", "other", "ids", "vectors", "options"],
)
def test_a_wrong_file_is_refused(plain, tmp_path, spoil, message):
    plain.save(path := tmp_path / "topics.json")
    path.write_text(spoil(path.read_text()))
    with pytest.raises(TopicsError, match=message):
        TopicSet.load(path)


def test_a_failed_save_leaves_the_old_file(plain, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    plain.save(path := tmp_path / "topics.json")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TopicsError, match="No space"):
        plain.rename(1, "Other").save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert TopicSet.load(path).labels == plain.labels


def test_wrong_edits_are_refused(plain):
    with pytest.raises(TopicsError, match="did you mean"):
        plain.rename(plain.labels[0] + "x", "Other")
    with pytest.raises(TopicsError, match="merge them"):
        plain.rename(1, plain.labels[1].upper())
    with pytest.raises(TopicsError, match="two or more"):
        plain.merge(1, plain.labels[0])


@pytest.mark.parametrize(
    "subjects",
    [
        ["Paket Lieferung Zusteller Sendung Haustür Postbote", "Rechnung Zahlung Mahnung Betrag Konto Lastschrift"],
        ["包裹 快递 物流 送货 签收 仓库", "密码 登录 账号 验证 手机 邮箱"],
    ],
    ids=["german", "chinese"],
)
def test_other_languages(subjects, tmp_path):
    dice, glue = random.Random(0), " und die " if subjects[0][0] == "P" else "的"
    words = [subject.split() for subject in subjects]
    texts = [glue.join([words[n % 2][0], *dice.sample(words[n % 2][1:], 3)]) for n in range(100)]
    es_cluster.learn(texts[:80]).save(tmp_path / "topics.json")
    labels = TopicSet.load(tmp_path / "topics.json").assign(texts[80:])
    assert labels.count(None) <= 2
    assert (set(labels[::2]) & set(labels[1::2])) <= {None}


def test_documents_may_bring_their_vectors():
    dice = random.Random(0)
    documents = [
        {"text": text, "vector": [dice.random() / 9 + (axis == number % 3) for axis in range(4)]}
        for number, text in enumerate(messages(90))
    ]
    topics = es_cluster.learn(documents, word_vectors="off")
    assert set(topics.assign(documents)) >= set(topics.labels) and len(topics) == 3
    with pytest.raises(TopicsError, match=r"need 4 numbers in \[vector\]"):
        topics.assign(messages(3))


def test_a_set_of_no_topics_can_be_updated():
    empty = es_cluster.learn([], word_vectors="off")
    assert empty.assign(["parcel"]) == [None]
    assert len(empty.update(messages(60))) == 3


@given(st.lists(st.sampled_from(["parcel depot", "the", "", "火车", "a.b. 7", "<b>", "\ud800"]) | st.text(max_size=9)))
def test_no_text_breaks_it(texts):
    topics = es_cluster.learn(texts, word_vectors="off").update(texts[::2])
    assert set(topics.assign(texts)) <= {*topics.labels, None}
    assert len(topics.cluster(texts).labels) == len(texts)


def test_a_sample_is_fair_to_copies_and_ignores_order():
    documents = [Document(((f"text {n}" if n % 4 else "again", 1.0),)) for n in range(4_000)]
    sample, total = draw((documents[start : start + 300] for start in range(0, 4_000, 300)), 400)
    assert (len(sample), total) == (400, 4_000)
    assert 80 < sample.count(documents[0]) < 120
    assert draw([documents[::-1]], 400)[0] == sample


def test_a_long_list_is_clustered_from_a_sample():
    result = es_cluster.cluster(messages(10_200), word_vectors="off")
    assert len(result.labels) == 10_200 and len(result.unclustered) < 1_000
    assert all(len({member % 3 for member in cluster.members}) == 1 for cluster in result.clusters)


def test_topics_as_clusters_with_a_baseline(plain):
    result = plain.cluster(messages(90, seed=5) + NEW * 2, baseline=messages(300, seed=6))
    assert (result.clusters[0].change, result.clusters[0].key) == ("new", None)
    assert {cluster.label: cluster.key for cluster in result.clusters if cluster.key} == {t.label: t.id for t in plain}


def test_a_model_names_topics_and_a_failure_keeps_the_label(plain):
    def model(prompt):
        if "password" in prompt:
            raise OSError("it is down")
        return '"Parcels"\n' if "parcel" in prompt else "Sure!\nHere is a name"

    topics = es_cluster.learn(messages(150), word_vectors="off", namer=model)
    assert topics.labels == ["Parcels" if "parcel" in topic.terms else topic.label for topic in plain]
    assert "did not name 2 of the topics" in topics.warnings[0].reason


def test_a_label_is_never_one_persons_whole_text():
    sample = [Document(((text, 1.0),)) for text in ("Ann Lee wants her money back!", "refund please")]
    names = ("Ann Lee wants her money back", "refund")
    cluster = es_cluster.Cluster(id="0", label=names[0], phrases=names, score=1, members=(0, 1))
    result = es_cluster.Clustering(method="topics", language="en", clusters=(cluster,), unclustered=())
    assert fit_to_save(result, sample).clusters[0].phrases == ("refund",)
