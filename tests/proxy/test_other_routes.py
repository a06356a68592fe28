"""`_msearch`, `_async_search`, the Carrot2 plugin's routes, and config rules."""

import pytest

from tests.support import corpus
from tests.support.corpus import QUERY, assert_grouped_by_subject, clustering, search_body, timeless
from tests.support.http import call, ok

MAPPING = {"title": ["_source.title"], "content": ["_source.text"]}


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_each_item_of_an_msearch_stands_on_its_own(proxy, opensearch, guides, method):
    plain = [{}, {"query": QUERY, "size": 1}]
    lines = [
        *({"index": [guides], "request_cache": False}, search_body()),
        *plain,
        *({}, search_body(windw=3)),
        *({"index": f"{guides}-absent"}, search_body()),
        *({}, search_body(aggs={"a": {"no_such_kind": {}}})),
        *({"routing": "a"}, search_body(window=6)),
    ]
    responses = ok(proxy, method, f"/{guides}/_msearch", lines)["responses"]
    assert [response["status"] for response in responses] == [200, 200, 400, 404, 400, 200]
    assert timeless(responses[0]["ext"]["clustering"]) == timeless(clustering(proxy, guides))
    assert timeless(responses[1]) == timeless(ok(opensearch, method, f"/{guides}/_msearch", plain)["responses"][0])
    assert "[windw]" in responses[2]["error"]["reason"] and "ext" not in responses[3]
    assert responses[5]["ext"]["clustering"]["total"] == responses[5]["hits"]["total"]["value"] < 36


def test_msearch_filters_its_reply_and_fails_whole_where_the_engine_does(proxy, guides):
    lines = [{}, {"size": 0}, {}, search_body()]
    found = ok(proxy, "POST", f"/{guides}/_msearch?filter_path=responses.status,responses.ext.*.window", lines)
    assert found == {"responses": [{"status": 200}, {"status": 200, "ext": {"clustering": {"window": 36}}}]}
    assert call(proxy, "POST", f"/{guides}/_msearch", [*lines, {}, {"query": {"nonsense": {}}}]).status == 400
    assert ok(proxy, "POST", "/_msearch", [{}, search_body(windw=1)])["responses"][0]["status"] == 400


def test_msearch_headers_may_be_in_camel_case(proxy, guides):
    header = {"index": f"{guides},{guides}-absent", "ignoreUnavailable": True, "searchType": "dfs_query_then_fetch"}
    body = {"query": {"match": {"text": "lava"}}, "ext": {"expansion": {}, "clustering": {}}}
    ext = ok(proxy, "POST", "/_msearch", [header, body])["responses"][0]["ext"]
    assert (
        ext["expansion"]["terms"] and ext["clustering"]["window"] and not any("error" in ours for ours in ext.values())
    )


def test_the_carrot2_route_finds_events(proxy, guides):
    request = {
        "search_request": {"size": 36},
        "query_hint": "",
        "field_mapping": MAPPING,
        "attributes": {"method": "events"},
    }
    found = ok(proxy, "POST", f"/{guides}/_search_with_clusters", request)
    assert found["clusters"] and found["info"]["algorithm"] == "es-cluster events" and "error" not in found["info"]


def test_items_past_the_limit_get_their_hits(proxy, guides):
    responses = ok(proxy, "POST", f"/{guides}/_msearch", [{}, search_body(window=3)] * 33)["responses"]
    assert [response["ext"]["clustering"].get("error", {}).get("type") for response in responses] == [None] * 32 + [
        "too_many_items"
    ]
    assert all(response["hits"]["hits"] for response in responses)


def test_an_async_search_is_complete_at_once(proxy, guides):
    params = "wait_for_completion_timeout=1ms&keep_alive=1m&keep_on_completion=true&batched_reduce_size=64&preference=1"
    reply = call(proxy, "POST", f"/{guides}/_async_search?{params}&ignore_unavailable=true", search_body())
    envelope = reply.json
    assert "id" not in envelope and (envelope["is_running"], envelope["is_partial"]) == (False, False)
    assert reply.headers["X-Elasticsearch-Async-Is-Running"] == "?0"
    assert timeless(envelope["response"]) == timeless(ok(proxy, "POST", f"/{guides}/_search", search_body()))
    assert call(proxy, "POST", f"/{guides}-absent/_async_search", search_body()).status == 404


def test_the_carrot2_route_clusters_the_searchs_own_hits(proxy, guides):
    request = {
        "search_request": {"query": QUERY, "size": 30, "highlight": {"fields": {"text": {}}}},
        "query_hint": "guide",
        "field_mapping": {"TITLE": ["_source.title"], "content": ["highlight.text"]},
        "algorithm": "STC",
        "attributes": {"desiredClusterCount": 5, "maxBaseClusters": 300},
        "create_ungrouped": True,
        "max_hits": 2,
        "include_hits": False,
    }
    found = ok(proxy, "POST", f"/{guides}/_search_with_clusters", request)
    *clusters, rest = found["clusters"]
    assert_grouped_by_subject({"clusters": [{**c, "hits": [{"_id": id} for id in c["documents"]]} for c in clusters]})
    assert [cluster["id"] for cluster in found["clusters"]] == list(range(1, len(clusters) + 2))
    assert (rest["label"], rest["score"], rest["other_topics"]) == ("Ungrouped documents", 0, True)
    assert sum(len(cluster.get("documents", ())) for cluster in found["clusters"]) == 30
    assert len(found["hits"]["hits"]) == 2
    info = found["info"]
    assert all(isinstance(value, str) for value in info.values()) and "[maxBaseClusters]" in info["warnings"]
    assert [info[key] for key in ("algorithm", "max-hits", "languages")] == ["es-cluster topics", "2", "English"]


def test_the_carrot2_route_by_get_and_with_a_type(proxy, guides):
    params = "q=text:guide&size=36&field_mapping_title=_source.title&field_mapping_content=_source.text,_source.absent"
    by_get = ok(proxy, "GET", f"/{guides}/doc/_search_with_clusters?{params}&query_hint=guide&max_hits=")
    request = {"search_request": {"query": QUERY, "size": 36}, "query_hint": "guide", "field_mapping": MAPPING}
    assert by_get["clusters"] == ok(proxy, "POST", f"/{guides}/_search_with_clusters", request)["clusters"] != []
    assert (len(by_get["hits"]["hits"]), by_get["info"]["max-hits"]) == (36, "")
    assert ok(proxy, "GET", "/_algorithms") == {"algorithms": ["Lingo", "STC", "Bisecting K-Means"]}


@pytest.mark.parametrize(
    ("method", "body", "named"),
    [
        ("POST", None, "body"),
        ("GET", {}, "body"),
        ("POST", {"field_mapping": MAPPING}, "query_hint"),
        ("POST", {"query_hint": "", "field_mapping": {}}, "field_mapping"),
        ("POST", {"query_hint": "", "field_mapping": {"title": ["title"]}}, "[title]"),
        ("POST", {"query_hint": "", "field_mapping": MAPPING, "algorithm": "X"}, "No such algorithm: X"),
        ("POST", {"query_hint": "", "field_mapping": MAPPING, "search_request": {"query": {"odd": {}}}}, "odd"),
    ],
)
def test_a_wrong_carrot2_request_is_a_400(proxy, guides, method, body, named):
    reply = call(proxy, method, f"/{guides}/_search_with_clusters", body)
    assert reply.status == 400 and named in reply.json["error"]["reason"]


def test_rules_cluster_unasked_and_set_defaults(start_proxy, opensearch, guides, make_index):
    other, broken = make_index(corpus.documents(), corpus.MAPPINGS), make_index(corpus.documents(), corpus.MAPPINGS)
    rules = [
        {"index": "*", "clustering": {"stop_words": ["teapot"]}},
        {"index": f"{guides}*", "cluster": True, "clustering": {"window": 30, "hits_per_cluster": 1}},
        {"index": other, "cluster": True, "clustering": {"window": 5000}},
        {"index": other, "clustering": {"method": "events"}},
        {"index": broken, "cluster": True, "clustering": {"aggs": {"a": {"no_such_kind": {}}}}},
    ]
    url = start_proxy(opensearch, rules=rules)
    assert ok(url, "GET", f"/{guides}/_search?q=guide")["ext"]["clustering"]["window"] == 30
    assert ok(url, "POST", "/_msearch", [{"index": guides}, {}])["responses"][0]["ext"]["clustering"]["window"] == 30

    asked = clustering(url, guides, window=33, stop_words=["lava"])
    terms = {term["term"] for cluster in asked["clusters"] for term in cluster["terms"]}
    assert asked["window"] == 33 and len(asked["clusters"][0]["hits"]) == 1 and not terms & {"teapot", "lava"}

    scrolled = ok(url, "POST", f"/{guides}/_search?scroll=1m", {})
    ok(url, "DELETE", "/_search/scroll", {"scroll_id": scrolled["_scroll_id"]})
    assert "ext" not in scrolled
    for path, body in (
        (f"{guides}/_search?size=0", {}),
        (f"{guides}/_search", {"size": 0}),
        (f"{guides},{broken}/_search", {}),
    ):
        assert "ext" not in ok(url, "POST", f"/{path}", body)
    assert (
        call(url, "POST", f"/{guides}/_async_search", {}).body
        == call(opensearch, "POST", f"/{guides}/_async_search", {}).body
    )

    assert ok(url, "POST", f"/{other}/_search", {"query": QUERY})["hits"]["hits"]  # its two rules do not go together
    found = ok(url, "POST", f"/{broken}/_search", {"query": QUERY})
    assert found["hits"]["hits"] and "[aggs]" in found["ext"]["clustering"]["error"]["reason"]


def test_expansion_on_every_route_and_before_clustering(proxy, start_proxy, opensearch, guides):
    search = {"query": {"match": {"text": "magma"}}, "size": 40}
    body = search | {"ext": {"expansion": {"weight": 0.6}, "clustering": {}}}
    found = ok(proxy, "POST", f"/{guides}/_search", body)
    expansion, clustered = found["ext"]["expansion"], found["ext"]["clustering"]
    assert found["hits"] == ok(opensearch, "POST", f"/{guides}/_search", search | {"query": expansion["query"]})["hits"]
    assert clustered["total"] == found["hits"]["total"]["value"] > expansion["original_total"]
    assert clustered["query_hint"] == "magma"

    among = ok(proxy, "POST", f"/{guides}/_msearch", [{}, {}, {}, body])["responses"][1]
    enveloped = ok(proxy, "POST", f"/{guides}/_async_search", body)["response"]
    assert timeless(among) == timeless(found) | {"status": 200} and timeless(enveloped) == timeless(found)

    url = start_proxy(
        opensearch, rules=[{"index": guides, "expand": True, "expansion": {"max_terms": 7, "mode": "rerank"}}]
    )
    by_rule = ok(url, "GET", f"/{guides}/_search?q=magma&df=text")
    assert (by_rule["ext"]["expansion"]["mode"], by_rule["hits"]["total"]["value"]) == (
        "rerank",
        expansion["original_total"],
    )
    assert 0 < len(ok(url, "GET", f"/{guides}/_expand?q=magma&filter_path=terms&pretty")["terms"]) <= 7
    assert [call(url, "GET", path).status for path in (f"/{guides}/_expand", f"/{guides}-absent/_expand?q=a")] == [
        400,
        404,
    ]
