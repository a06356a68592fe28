"""The `topics` commands. `tag` runs against a real node."""

import json

import pytest

import es_cluster
from es_cluster.cli import topics_scan, topics_tag
from tests.saved.inbox import messages
from tests.support.fixtures import index_name
from tests.support.http import call, ok
from tests.support.standin import reply, stand_in

TEXTS = [*messages(57, seed=1), "Owls hunt at night.", "", "Chess is slow."]
DOCUMENTS = [{"text": text, "n": number, "more": {"kept": [1, 2]}} for number, text in enumerate(TEXTS)]


@pytest.fixture(scope="module")
def learnt():
    return es_cluster.learn(messages(150), word_vectors="off")


@pytest.fixture
def topics(learnt, tmp_path):
    learnt.save(tmp_path / "support.json")
    return tmp_path / "support.json"


@pytest.fixture
def tag(run, topics, opensearch, monkeypatch):
    monkeypatch.setattr(topics_scan, "PAGE", 16)
    return lambda index, *more: run("topics", "tag", topics, "--upstream", opensearch, "--index", index, *more)


def stored(url, index):
    call(url, "POST", f"/{index}/_refresh")
    hits = ok(url, "POST", f"/{index}/_search", {"size": 999, "version": True})["hits"]["hits"]
    return sorted(hits, key=lambda hit: hit["_source"].get("n", 0))


def written(url, index, field="topic"):
    return [hit["_source"].get(field) for hit in stored(url, index)]


def test_from_a_file_through_edits_to_an_update(run, write, tmp_path):
    path = tmp_path / "t.json"
    first = write([{"id": n, "message": text} for n, text in enumerate(messages(150))])
    assert "3 new topics from 150 documents" in run("topics", "learn", path, "--file", first).out
    assert "--force" in run("topics", "learn", path, "--file", first).err
    assert run("topics", "rename", path, "1", "First").code == 0
    assert run("topics", "merge", path, "2", "3", "--label", "Others").code == 0
    assert "did you mean [First]" in run("topics", "rename", path, "Frist", "x").err

    later = write([{"message": text} for text in messages(60, seed=1) + messages(30, ["battery"])], "later.jsonl")
    assert "1 new topic from 90 documents, 3 in all" in run("topics", "update", path, "--file", later).out
    shown = run("topics", "show", path, "--json").json
    assert [(topic["id"], topic["label"]) for topic in shown[:2]] == [("1", "First"), ("2", "Others")]
    assert "Others" in run("topics", "show", path).out
    assert es_cluster.TopicSet.load(path).assign(messages(1, ["battery"])) == [shown[2]["label"]]


def test_from_a_span_of_an_index(run, opensearch, make_index, tmp_path):
    old = [{"body": text, "date": "2026-01-05"} for text in messages(90)]
    index = make_index(old + [{"body": text, "date": "2026-02-05"} for text in messages(30, ["battery"])])
    source = [tmp_path / "t.json", "--upstream", opensearch, "--index", index]
    assert "no documents match" in run("topics", "learn", *source, "--to", "2020").err
    assert "3 new topics from 90 documents" in run("topics", "learn", *source, "--to", "2026-01").out
    assert "1 new topic from 120" in run("topics", "update", *source).out


def test_a_server_names_the_topics_and_its_failure_keeps_ours(run, write, tmp_path, monkeypatch):
    monkeypatch.setenv("ES_CLUSTER_NAMER_KEY", "secret")
    seen = []

    def model(request):
        seen.append(request)
        is_parcel = b"parcel" in request.body
        return reply(200, {"choices": [{"message": {"content": "Parcels"}}]}) if is_parcel else reply(500, {})

    file = write([{"text": text} for text in messages(90)])
    with stand_in(model) as server:
        outcome = run(
            "topics", "learn", tmp_path / "t.json", "--file", file, "--namer", server.url, "--namer-model", "m"
        )
    assert outcome.code == 0 and "Parcels" in outcome.out
    assert "will be sent" in outcome.err and "did not name 2" in outcome.err
    assert [json.loads(request.body)["model"] for request in seen] == ["m"] * 3


def test_tag_writes_one_field_and_a_rerun_only_what_changed(tag, run, topics, learnt, opensearch, make_index):
    routed = [document | {"_routing": f"r{document['n'] % 5}"} for document in DOCUMENTS]
    index, labels = make_index(routed, {"_routing": {"required": True}}, {"number_of_shards": 3}), learnt.assign(TEXTS)
    assert f"Would write [topic] in {60 - labels.count(None)} of 60" in tag(index, "--dry-run").out
    assert "topic" not in ok(opensearch, "GET", f"/{index}/_mapping")[index]["mappings"]["properties"]

    assert tag(index).code == 0
    expected = [one | ({"topic": label} if label else {}) for one, label in zip(DOCUMENTS, labels, strict=True)]
    assert [hit["_source"] for hit in stored(opensearch, index)] == expected
    assert ok(opensearch, "GET", f"/{index}/_mapping")[index]["mappings"]["properties"]["topic"]["type"] == "keyword"
    assert "in 0 of 60" in tag(index).out

    run("topics", "rename", topics, labels[0], "Deliveries")
    assert f"in {labels.count(labels[0])} of 60" in tag(index).out
    assert [hit["_version"] for hit in stored(opensearch, index)] == [
        1 + bool(label) + (label == labels[0]) for label in labels
    ]


@pytest.mark.parametrize("shards", [1, 2, 5])
def test_slices_share_the_documents(tag, learnt, opensearch, make_index, shards):
    index = make_index(DOCUMENTS, settings={"number_of_shards": shards})
    read = [int(tag(index, "--slice", f"{part}/3").out.split(" of ")[1].split()[0]) for part in (1, 2, 3)]
    assert sum(read) == 60 and min(read) > 0
    assert written(opensearch, index) == learnt.assign(TEXTS)


def test_a_concurrent_write_is_kept_and_labelled(tag, learnt, opensearch, make_index, monkeypatch):
    index, real, pending = make_index(DOCUMENTS[:6]), es_cluster.TopicSet.assign, [True]
    theirs = {"text": TEXTS[1], "n": 0, "status": "closed"}

    def assign(self, documents, **options):
        if len(documents) == 6 and pending and pending.pop():
            ok(opensearch, "PUT", f"/{index}/_doc/0", theirs)
            ok(opensearch, "DELETE", f"/{index}/_doc/5")
        return real(self, documents, **options)

    monkeypatch.setattr(es_cluster.TopicSet, "assign", assign)
    assert tag(index).code == 0
    hits = stored(opensearch, index)
    assert (len(hits), hits[0]["_source"]) == (5, theirs | {"topic": learnt.assign([TEXTS[1]])[0]})


@pytest.mark.parametrize(
    ("mappings", "own", "message"),
    [
        ({"properties": {"topic": {"type": "keyword"}}}, {"topic": "theirs"}, "holds other data"),
        ({"dynamic": False}, {"topic": 7}, "holds other data"),
        ({}, {"topic": "theirs"}, "has the type text"),
        ({"properties": {"topic": {"type": "keyword"}, "n": {"type": "long", "copy_to": "topic"}}}, {}, "copy_to"),
        ({"_source": {"excludes": ["more"]}}, {}, "would lose"),
        ({"_source": {"enabled": False}}, {}, "would lose"),
    ],
    ids=["keyword", "unmapped", "text", "copy_to", "excludes", "no source"],
)
def test_tag_refuses_to_lose_data(tag, opensearch, make_index, mappings, own, message):
    good, bad = make_index(DOCUMENTS[:3]), make_index([*DOCUMENTS[:20], DOCUMENTS[20] | own], mappings)
    before = ok(opensearch, "GET", f"/{good},{bad}/_mapping")
    outcome = tag(f"{good},{bad}")
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err
    assert ok(opensearch, "GET", f"/{good},{bad}/_mapping") == before
    assert written(opensearch, good) == [None] * 3


def test_wrong_fields_are_refused(tag, make_index):
    index = make_index(DOCUMENTS[:3])
    assert "not a plain object" in tag(index, "--field", "text.keyword").err
    assert "plain name" in tag(index, "--field", "_id").err
    assert "no text in [body]" in tag(index, "--fields", "body").err
    assert "1/4" in tag(index, "--slice", "0/4").err


def test_an_alias_keeps_its_filter_and_no_pipeline_runs(tag, learnt, opensearch, make_index):
    index = make_index(DOCUMENTS[:9])
    ok(opensearch, "PUT", f"/{index}/_alias/{index}-few", {"filter": {"range": {"n": {"lt": 3}}}})
    # The pipeline does not exist, so a write that ran it would fail.
    ok(opensearch, "PUT", f"/{index}/_settings", {"default_pipeline": "absent", "final_pipeline": "absent"})
    assert tag(f"{index}-few", "--field", "more.topic").code == 0
    assert written(opensearch, index, "more.topic") == learnt.assign(TEXTS[:3]) + [None] * 6
    assert all(hit["_source"]["more"] == {"kept": [1, 2]} for hit in stored(opensearch, index))


def test_follow_keeps_up_with_a_data_stream_that_rolls_over(tag, learnt, opensearch, monkeypatch):
    name, looks = index_name(), []
    template = {"settings": {"number_of_shards": 2, "number_of_replicas": 0}}
    ok(
        opensearch,
        "PUT",
        f"/_index_template/{name}",
        {"index_patterns": [name], "data_stream": {}, "template": template},
    )

    def add(documents):
        lines = [line for one in documents for line in ({"create": {}}, one | {"@timestamp": "2026-01-05"})]
        assert not ok(opensearch, "POST", f"/{name}/_bulk?refresh=true", lines)["errors"]

    class Clock:
        """Stands in for the pause between two looks."""

        @staticmethod
        def sleep(_):
            looks.append(True)
            if len(looks) == 1:
                add(DOCUMENTS[10:50])
            elif len(looks) == 2:
                ok(opensearch, "POST", f"/{name}/_rollover")
                add(DOCUMENTS[50:])
            else:
                raise KeyboardInterrupt

    monkeypatch.setattr(topics_tag, "time", Clock)
    try:
        add(DOCUMENTS[:10])
        outcome = tag(name, "--follow")
        assert (outcome.code, outcome.err) == (130, ""), outcome.err
        assert written(opensearch, name) == learnt.assign(TEXTS)
        counts = ok(opensearch, "POST", f"/{name}/_search", {"aggs": {"a": {"terms": {"field": "topic"}}}})
        assert (len(counts["aggregations"]["a"]["buckets"]), counts["_shards"]["failed"]) == (3, 0)
    finally:
        call(opensearch, "DELETE", f"/_data_stream/{name}")
        call(opensearch, "DELETE", f"/_index_template/{name}")
