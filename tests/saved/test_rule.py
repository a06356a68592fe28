"""A rule with `topics`, through a real proxy."""

import json
from collections import Counter
from types import SimpleNamespace

import pytest

import es_cluster
from es_cluster import settings
from tests.saved.inbox import messages
from tests.support.corpus import clustering, ids, search_body
from tests.support.http import call, ok

EVERYTHING = {"query": {"match_all": {}}}
TEXTS = messages(120, seed=1) + messages(12, ["battery"])


@pytest.fixture(scope="module")
def site(opensearch, module_make_index, module_start_proxy, tmp_path_factory):
    """The topics were learnt from documents with a word that those of the index lack."""
    secret = [f"Kumquat {text}" if "parcel" in text else text for text in messages(150)]
    topics = es_cluster.learn(secret, word_vectors="off")
    for text, label in zip(secret, ["Deliveries", "Logins", "Bills"], strict=False):
        topics = topics.rename(topics.assign([text])[0], label)
    topics.save(path := tmp_path_factory.mktemp("topics") / "support.json")
    assert "kumquat" in path.read_text()
    documents = [{"text": text, "date": f"2026-0{1 + n % 2}-05", "n": n} for n, text in enumerate(TEXTS)]
    index = module_make_index(documents)
    url = module_start_proxy(opensearch, rules=[{"index": index, "topics": str(path)}])
    return SimpleNamespace(url=url, index=index, path=path, topics=topics)


def test_clusters_are_the_saved_topics_and_fresh_ones_for_the_rest(site):
    found = clustering(site.url, site.index, EVERYTHING, graph=True)
    labels = site.topics.assign(TEXTS)
    assert {one["label"]: ids(one["hits"]) for one in found["clusters"] if "key" in one} == {
        label: {str(n) for n, own in enumerate(labels) if own == label} for label in site.topics.labels
    }
    fresh = set().union(*(ids(one["hits"]) for one in found["clusters"] if "key" not in one))
    assert len(fresh & set(map(str, range(120, 132)))) >= 9
    assert {node["cluster"] for node in found["graph"]["nodes"]} >= {"0", "1", "2"}


def test_nothing_shows_of_what_the_caller_did_not_match(site):
    found = clustering(site.url, site.index, {"query": {"match": {"text": "parcel"}}}, graph=True)
    assert [one["label"] for one in found["clusters"] if "key" in one] == ["Deliveries"]
    assert not any(word in json.dumps(found).lower() for word in ("kumquat", "logins", "bills", "invoice"))
    assert clustering(site.url, site.index, {"query": {"match_none": {}}})["clusters"] == []
    assert "kumquat" not in json.dumps(clustering(site.url, site.index, EVERYTHING, topic_set=True))


def test_each_topic_over_time(site):
    months = {"date_histogram": {"field": "date", "calendar_interval": "month"}}
    body = {"size": 0, "aggs": {"months": months | {"aggs": {"topics": {"terms": {"field": "_topic"}}}}}}
    buckets = ok(site.url, "POST", f"/{site.index}/_search", body)["aggregations"]["months"]["buckets"]
    for month, bucket in enumerate(buckets):
        counts = {one["key"]: one["doc_count"] for one in bucket["topics"]["buckets"]}
        assert counts.items() >= Counter(filter(None, site.topics.assign(TEXTS[month::2]))).items()
    assert len(buckets) == 2


def test_a_context_is_clustered_afresh(site):
    found = clustering(site.url, site.index, EVERYTHING, context="parcel invoice")
    assert found["clusters"] and not any("key" in one for one in found["clusters"])


def test_a_search_can_be_had_as_a_file(site, tmp_path):
    shown = clustering(site.url, site.index, EVERYTHING)["clusters"]
    content = clustering(site.url, site.index, EVERYTHING, topic_set=True)["topic_set"]
    (tmp_path / "view.json").write_text(json.dumps(content))
    topics = es_cluster.TopicSet.load(tmp_path / "view.json")
    assert topics.labels == [one["label"] for one in shown]
    assert topics.assign([{"text": TEXTS[0]}]) == ["Deliveries"]
    wrong = search_body(EVERYTHING, topic_set=True, method="events")
    assert call(site.url, "POST", f"/{site.index}/_search", wrong).status == 400


def test_the_proxy_follows_the_file_and_a_broken_one_fails_no_search(site):
    try:
        site.topics.rename("Bills", "Invoices").save(site.path)
        assert "Invoices" in [one["label"] for one in clustering(site.url, site.index, EVERYTHING)["clusters"]]
        site.path.write_text("{")
        reply = ok(site.url, "POST", f"/{site.index}/_search", search_body(EVERYTHING))
        assert len(reply["hits"]["hits"]) == 10
        assert reply["ext"]["clustering"]["error"]["reason"].startswith("support.json is broken")
    finally:
        site.topics.save(site.path)


def test_the_file_is_found_beside_the_config_and_checked_at_the_start(tmp_path):
    (config := tmp_path / "proxy.toml").write_text('[[rules]]\nindex = "inbox"\ntopics = "support.json"')
    with pytest.raises(settings.SettingsError, match=r"cannot read the saved topics .*support.json"):
        settings.load({}, config)
    es_cluster.learn([], word_vectors="off").save(tmp_path / "support.json")
    assert settings.load({}, config).rules[0].topics == str(tmp_path / "support.json")
