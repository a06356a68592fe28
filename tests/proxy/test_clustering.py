"""`ext.clustering` on real OpenSearch."""

import gzip
import json
from urllib.parse import quote

import pytest

from tests.support import corpus
from tests.support.corpus import (
    QUERY,
    assert_grouped_by_subject,
    clustering,
    search_body,
    timeless,
    warnings,
    window_ids,
)
from tests.support.http import call, ok, point_in_time

SPAN = {"range": {"date": {"gte": "2020-01-01"}}}


def matches(url, index, *clauses):
    hits = ok(url, "POST", f"/{index}/_search", {"size": 1000, "query": {"bool": {"filter": clauses}}})["hits"]["hits"]
    return {(hit["_index"], hit["_id"], hit.get("_routing")) for hit in hits}


def members(cluster):
    return {(hit["_index"], hit["_id"], hit.get("_routing")) for hit in cluster["hits"]}


def test_the_reply_has_the_fields_of_the_contract(proxy, guides):
    found = clustering(proxy, guides)
    assert_grouped_by_subject(found)
    described = {key: found[key] for key in ("method", "window", "total", "sample", "fields", "query_hint", "language")}
    assert described == {
        "method": "topics",
        "window": 36,
        "total": 36,
        "sample": "top",
        "fields": ["title^2", "text"],
        "query_hint": "guide",
        "language": "en",
    }
    for cluster in found["clusters"]:
        assert cluster.keys() == {"id", "label", "size", "score", "phrases", "terms", "hits", "filter", "broad_filter"}
        assert cluster["size"] == len(cluster["hits"]) and 0 <= cluster["score"] <= 1
    assert window_ids(found) == set(map(str, range(36)))


@pytest.mark.parametrize(
    ("params", "search"),
    [
        ("", {}),
        ("", {"from": 5, "size": 3}),
        ("?size=2&from=1", {"size": 7}),
        ("", {"size": 0, "aggs": {"by": {"terms": {"field": "subject"}}}}),
        ("?typed_keys&rest_total_hits_as_int=true", {"aggs": {"top": {"max": {"field": "number"}}}}),
        ("", {"sort": [{"number": "desc"}], "search_after": [20]}),
        ("?sort=number:desc", {"track_scores": True}),
        ("", {"collapse": {"field": "subject", "inner_hits": {"name": "more", "size": 2}}}),
        ("", {"highlight": {"fields": {"text": {}}}}),
        ("", {"post_filter": {"term": {"subject": "tea"}}, "aggs": {"by": {"terms": {"field": "subject"}}}}),
        ("", {"_source": False, "fields": ["number"], "version": True, "seq_no_primary_term": True}),
        ("?_source=false&stored_fields=_none_", {}),
        ("?_source_includes=title&track_total_hits=false", {"explain": True}),
        ("", {"rescore": {"window_size": 5, "query": {"rescore_query": {"match": {"text": "tea"}}}}}),
        ("", {"min_score": 0.001, "timeout": "60s", "stats": ["mine"]}),
        ("?terminate_after=5&routing=a&search_type=dfs_query_then_fetch", {}),
        ("", {"suggest": {"spelling": {"text": "gide", "term": {"field": "text"}}}}),
        pytest.param(
            "",
            {"script_fields": {"twice": {"script": "doc['number'].value * 2"}}, "indices_boost": []},
            marks=pytest.mark.only_on("opensearch", "needs painless"),
        ),
        ("?q=text:tea+OR+text:lava&default_operator=OR", {}),
    ],
)
def test_the_rest_of_the_reply_is_the_direct_one(proxy, opensearch, guides, params, search):
    search = {"query": QUERY, **search}
    direct = ok(opensearch, "POST", f"/{guides}/_search{params}", search)
    proxied = ok(proxy, "POST", f"/{guides}/_search{params}", search_body(search))
    found = proxied.pop("ext")["clustering"]
    assert timeless(proxied) == timeless(direct)
    assert "error" not in found and found["window"] >= 3


def test_the_window_is_the_same_on_every_page_and_obeys_restrictions(proxy, guides):
    ordered = {"query": QUERY, "sort": [{"number": "asc"}]}
    first = clustering(proxy, guides, ordered, sample="top", window=12)
    assert window_ids(first) == set(map(str, range(12)))
    for paging in ({"from": 10}, {"search_after": [9]}):
        assert timeless(clustering(proxy, guides, ordered | paging, sample="top", window=12)) == timeless(first)
    narrowed = clustering(proxy, guides, {"query": QUERY, "post_filter": {"term": {"subject": "tea"}}})
    assert {int(id) % 3 for id in window_ids(narrowed)} == {0}
    assert clustering(proxy, guides, {"query": QUERY, "collapse": {"field": "subject"}})["window"] == 3


def test_a_uri_search_replaces_the_query_of_the_body(proxy, guides):
    found = clustering(proxy, guides, params="?q=text:(lava+OR+eruption)+-teapot")
    assert {int(id) % 3 for id in window_ids(found)} == {2}
    assert found["query_hint"] == "lava eruption"


def test_the_body_may_come_by_get_gzipped_or_in_the_url(proxy, guides):
    body = json.dumps(search_body()).encode()
    zipped = {"Content-Encoding": "gzip", "Accept-Encoding": "gzip"}
    replies = [
        call(proxy, "POST", f"/{guides}/_search", body),
        call(proxy, "GET", f"/{guides}/_search/", body),
        call(proxy, "POST", f"/{guides}/_search", gzip.compress(body), zipped),
        call(proxy, "POST", f"/{guides}/_search?pretty", iter([body[:9], body[9:]])),
        call(proxy, "GET", f"/{guides}/_search?source={quote(body)}&source_content_type=application/json"),
        call(proxy, "POST", f"/{quote(f'<{guides}>')}/_search", body),
    ]
    assert_grouped_by_subject(replies[0].json["ext"]["clustering"])
    for reply in replies:
        assert timeless(reply.json) == timeless(replies[0].json)
        assert int(reply.headers["Content-Length"]) == len(reply.body)
    assert b'\n  "hits"' in replies[3].body


def test_filter_path_applies_to_our_key(proxy, guides):
    def filtered(paths):
        return ok(proxy, "POST", f"/{guides}/_search?filter_path={paths}", search_body())

    labels = [{"label": cluster["label"]} for cluster in clustering(proxy, guides)["clusters"]]
    assert filtered("ext.clustering.clusters.label") == {"ext": {"clustering": {"clusters": labels}}}
    assert filtered("hits.total.value,**.window") == {
        "hits": {"total": {"value": 36}},
        "ext": {"clustering": {"window": 36}},
    }
    assert filtered("timed_out") == {"timed_out": False}
    assert filtered("-ext,-hits,-took,-_shards") == {"timed_out": False}


@pytest.mark.parametrize(
    "paths",
    [
        *("hits.hits._id", "hits.hits._source.t*", "**._id,timed_out", "-hits.hits,-took", "hits.**.title", "nothing"),
        *("hits,-**._source", "*.total", "_shards.*,-_shards.failed", "hits.hits.nothing,timed_out", "hits.total.**"),
    ],
)
def test_our_filter_path_agrees_with_the_engines(proxy, opensearch, guides, paths):
    search = {"query": QUERY, "size": 2}
    direct = ok(opensearch, "POST", f"/{guides}/_search?filter_path={paths}", search)
    inside = ",".join(f"-response.{path[1:]}" if path[0] == "-" else f"response.{path}" for path in paths.split(","))
    ours = ok(proxy, "POST", f"/{guides}/_async_search?filter_path={inside},-response.ext", search_body(search))
    assert ours.get("response", {}) == direct


@pytest.mark.parametrize("count", [0, 1, 2, 5])
@pytest.mark.parametrize("method", ["topics", "events"])
def test_few_hits(proxy, guides, count, method):
    search = {"query": {"bool": {"must": QUERY, "filter": {"range": {"number": {"lt": count}}}}}}
    found = clustering(proxy, guides, search, method=method, aggs={"n": {"max": {"field": "number"}}})
    assert (found["window"], found["total"], len(window_ids(found))) == (count, count, count)


def test_a_time_span_is_sampled_from_end_to_end_and_repeatably(proxy, make_index):
    documents = [
        document | {"number_kind": ["even", "odd"][document["number"] % 2]} for document in corpus.documents(600)
    ]
    index = make_index(documents, corpus.MAPPINGS)
    search = {"query": SPAN, "sort": [{"date": "desc"}]}
    found = clustering(proxy, index, search, window=90)
    assert (found["sample"], found["window"], found["total"]) == ("random", 90, 600)
    assert {int(id) // 100 for id in window_ids(found)} == set(range(6))
    assert timeless(clustering(proxy, index, search, window=90)) == timeless(found)
    assert (clustering(proxy, index, {})["window"], clustering(proxy, index)["window"]) == (600, 200)
    # A match on a value gives every hit the same score, so the top ones would just be the oldest.
    assert clustering(proxy, index, {"query": {"match": {"number_kind": "even"}}}, window=50)["sample"] == "random"
    assert clustering(proxy, index, {"query": {"match": {"text": "oolong"}}}, window=5)["sample"] == "top"
    held = clustering(proxy, index, {"query": QUERY, "min_score": 0.0001}, sample="random")
    assert held["sample"] == "top" and "sample_changed" in warnings(held)


def test_filters_tell_apart_indices_and_routings_that_share_ids(proxy, opensearch, make_index):
    def about(subject, **more):
        return [{"_id": str(n), "text": corpus.sentence(subject, n), **more} for n in range(8)]

    plain = make_index(about("tea"))
    routed = make_index(
        about("bicycle", _routing="a") + about("volcano", _routing="b"), settings={"number_of_shards": 2}
    )
    both = f"{plain},{routed}"
    found = clustering(proxy, both)
    assert found["window"] == 24 and len(found["clusters"]) >= 3
    for cluster in found["clusters"]:
        assert len({(index, routing) for index, _, routing in members(cluster)}) == 1
        assert matches(opensearch, both, cluster["filter"]) == members(cluster)


def test_a_broad_filter_finds_the_like_beyond_the_window(proxy, opensearch, make_index):
    index = make_index(corpus.documents(300), corpus.MAPPINGS)
    found = clustering(proxy, index, {"query": SPAN}, window=60, granularity="coarse")
    assert_grouped_by_subject(found)
    for cluster in found["clusters"]:
        alike = [int(id) % 3 for _, id, _ in matches(opensearch, index, SPAN, cluster["broad_filter"])]
        assert set(alike) == {int(cluster["hits"][0]["_id"]) % 3} and len(alike) > 2 * cluster["size"]


def test_only_a_star_is_special_in_a_fields_name(proxy, make_index):
    index = make_index({**document, "price[eur]": 1, "pricee": 2} for document in corpus.documents())
    listed = clustering(proxy, index, hit_fields=["pri*[eur]"])["clusters"][0]["hits"]
    assert listed[0]["_source"] == {"price[eur]": 1}


def test_listed_hits_aggregations_and_the_graph(proxy, guides):
    aggs = {
        "by": {"composite": {"sources": [{"subject": {"terms": {"field": "subject"}}}]}},
        "count": {"value_count": {"field": "number"}},
    }
    found = clustering(proxy, guides, hits_per_cluster=2, hit_fields=["tit*", "number"], aggs=aggs, graph=True)
    for cluster in found["clusters"]:
        assert [hit["_source"].keys() for hit in cluster["hits"]] == [{"title", "number"}] * 2
        assert cluster["aggregations"].keys() == aggs.keys()
        assert [bucket["doc_count"] for bucket in cluster["aggregations"]["by"]["buckets"]] == [cluster["size"]]
    nodes, edges = found["graph"]["nodes"], found["graph"]["edges"]
    assert nodes[0].keys() == {"term", "cluster", "rank"}
    assert edges and all(max(edge["source"], edge["target"]) < len(nodes) for edge in edges)
    typed = clustering(proxy, guides, params="?typed_keys=true", aggs=aggs)
    assert typed["clusters"][0]["aggregations"].keys() == {"composite#by", "value_count#count"}


def test_nested_clusters_have_hits_filters_and_aggregations(proxy, opensearch, make_index):
    from es_cluster import files

    sample = files.read(files.SAMPLE)
    index = make_index([document.source for document in sample], sample.mapping("standard"))
    found = clustering(proxy, index, {}, levels=2, granularity="coarse", aggs={"n": {"value_count": {"field": "date"}}})
    pairs = [(outer, inner) for outer in found["clusters"] for inner in outer.get("clusters", ())]
    assert pairs
    for outer, inner in pairs[:5]:
        assert matches(opensearch, index, inner["filter"]) == members(inner) <= members(outer)
        assert inner["aggregations"]["n"]["value"] == inner["size"]


def test_a_named_filter_sets_the_context_and_is_no_query_word(proxy, guides):
    named = {"query": {"bool": {"must": QUERY, "filter": [{"bool": {"_name": "es_cluster.context:lava"}}]}}}
    found = clustering(proxy, guides, named, context="pedals")
    assert (found["context"], found["query_hint"]) == ("lava", "guide")
    assert found["clusters"] == clustering(proxy, guides, context="lava")["clusters"]
    status = ok(proxy, "POST", f"/{guides}/_search", {**named, "size": 0, "stats": ["es_cluster.status"]})
    assert status["ext"] == {"es_cluster": {"contexts": ["lava"]}}


def test_a_point_in_time_and_a_scroll(proxy, opensearch, guides):
    with point_in_time(proxy, guides) as pit:
        found = ok(proxy, "POST", "/_search", search_body({"query": QUERY, "pit": {"id": pit}}))["ext"]["clustering"]
    assert (found["fields"], found["date_field"]) == (["title^2", "text"], "date")
    assert_grouped_by_subject(found)

    first = ok(proxy, "POST", f"/{guides}/_search?scroll=5m", search_body())
    sliced = ok(proxy, "POST", f"/{guides}/_search?scroll=5m", search_body({"slice": {"id": 0, "max": 2}}))
    ok(proxy, "DELETE", "/_search/scroll", {"scroll_id": [first["_scroll_id"], sliced["_scroll_id"]]})
    assert_grouped_by_subject(first["ext"]["clustering"])
    assert sliced["hits"]["hits"] and sliced["ext"]["clustering"]["error"]["type"] == "unsupported"
    assert ok(opensearch, "GET", f"/{guides}/_stats/search")["_all"]["total"]["search"]["scroll_current"] == 0


def test_an_alias_keeps_its_filter(proxy, opensearch, make_index):
    index = make_index(corpus.documents(), corpus.MAPPINGS)
    ok(opensearch, "PUT", f"/{index}/_alias/{index}-tea", {"filter": {"term": {"subject": "tea"}}})
    assert {int(id) % 3 for id in window_ids(clustering(proxy, f"{index}-tea", {}))} == {0}


def test_the_result_window_of_the_index_shrinks_ours(proxy, make_index):
    found = clustering(proxy, make_index(corpus.documents(), corpus.MAPPINGS, {"max_result_window": 20}))
    assert found["window"] == 20 and "window_shrunk" in warnings(found)


def test_half_a_surrogate_pair_passes_both_ways(proxy, opensearch, make_index):
    index = make_index({"text": document["text"] + " \ud83d."} for document in corpus.documents())
    search = {"query": {"match": {"text": "\ud83d guide"}}}
    found = ok(proxy, "POST", f"/{index}/_search", search_body(search))
    assert found["hits"] == ok(opensearch, "POST", f"/{index}/_search", search)["hits"]
    assert found["hits"]["hits"][0]["_source"]["text"].endswith("\ud83d.")
    assert_grouped_by_subject(found["ext"]["clustering"])


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"windw": 5}, "[windw]"),
        ({"window": 10_001}, "[window]"),
        ({"method": "events", "window": 2_001}, "[window]"),
        ({"sample": "best"}, "[sample]"),
        ({"fields": ["title^x"]}, "[fields]"),
        ({"aggs": {"a": {"no_such_kind": {}}}}, "[aggs]"),
        ({"aggs": {"a": {"terms": {"field": "subject", "include": ["tea"] * 20_000}}}}, "[aggs]: at most"),
        ([], "must be an object"),
    ],
)
def test_a_wrong_option_is_a_400_that_names_it(proxy, guides, options, named):
    reply = call(proxy, "POST", f"/{guides}/_search", {"query": QUERY, "ext": {"clustering": options}})
    assert (reply.status, reply.json["status"]) == (400, 400)
    assert named in reply.json["error"]["reason"] == reply.json["error"]["root_cause"][0]["reason"]


def test_the_upstreams_errors_pass_as_they_are(proxy, opensearch, guides):
    for index, search in ((f"{guides}-absent", {"query": QUERY}), (guides, {"query": {"nonsense": {}}})):
        direct = call(opensearch, "POST", f"/{index}/_search", json.dumps(search, separators=(",", ":")).encode())
        proxied = call(proxy, "POST", f"/{index}/_search", search_body(search))
        assert (proxied.status, proxied.body) == (direct.status, direct.body) and direct.status >= 400
    other = call(proxy, "POST", f"/{guides}/_search", {"ext": {"clustering": {}, "other": {}}})
    assert other.status == 400 and "SearchExtBuilder" in other.json["error"]["reason"]


def test_a_reply_in_another_format_has_its_hits_and_a_warning(proxy, guides):
    reply = call(proxy, "POST", f"/{guides}/_search?format=yaml", search_body())
    assert reply.status == 200 and reply.body.startswith(b"---") and "not JSON" in reply.headers["Warning"]
