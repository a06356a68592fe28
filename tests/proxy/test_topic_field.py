"""The field `_topic`. Its witness is a twin index, in which each document has its topics in a real keyword field."""

import base64
import json
from types import SimpleNamespace

import pytest

from es_cluster.options import SearchClusterOptions
from es_cluster.search.facet import Facet
from es_cluster.search.request import read_request
from es_cluster.search.source import Source
from es_cluster.search.steps import done
from es_cluster.search.wire import dumps
from tests.support import corpus
from tests.support.corpus import QUERY, clustering, search_body, timeless
from tests.support.http import call, ok, point_in_time
from tests.support.process import proxy_process
from tests.support.standin import reply, stand_in

TOPICS = {"terms": {"field": "_topic"}}
METRICS = {
    "top": {"max": {"field": "number"}},
    "spread": {"stats": {"field": "number"}},
    "median": {"percentiles": {"field": "number", "percents": [50], "keyed": False}},
    "early": {"filter": {"range": {"number": {"lt": 40}}}, "aggs": {"sum": {"sum": {"field": "number"}}}},
}
GO = {"User-Agent": "go-elasticsearch/9.1.0 (linux amd64; Go 1.24)", "X-Elastic-Client-Meta": "es=9.1.0,go=1.24,hl=1"}


@pytest.fixture(scope="module")
def site(opensearch, module_make_index):
    """Unequal subjects and a few strays, in more documents than the rule's window holds."""
    documents = [
        document for document in corpus.documents(240) if document["number"] < 240 - 50 * (document["number"] % 3)
    ]
    strays = [{"text": f"Guide {word}.", "number": 300, "date": "2020-02-01"} for word in ("owls", "tax", "chess")]
    documents += strays
    index = module_make_index(documents, corpus.MAPPINGS, {"number_of_shards": 2})
    rules = [
        {"index": index, "topic_field": True, "clustering": {"window": 90}},
        {"index": f"{index}-ruled", "cluster": True, "expand": True},
    ]
    ok(opensearch, "PUT", f"/{index}/_alias/{index}-ruled")
    with (
        stand_in(lambda request: request.relay(opensearch)) as upstream,
        proxy_process(upstream.url, rules=rules) as proxy,
    ):
        clusters = clustering(proxy.url, index, counts=True)["clusters"]
        tagged = [{**document, "_topic": []} for document in documents]
        for cluster in clusters:
            for hit in ok(opensearch, "POST", f"/{index}/_search?size=999", {"query": cluster["broad_filter"]})["hits"][
                "hits"
            ]:
                tagged[int(hit["_id"])]["_topic"].append(cluster["label"])
        mappings = {"properties": corpus.MAPPINGS["properties"] | {"_topic": {"type": "keyword"}}}
        yield SimpleNamespace(
            url=proxy.url,
            upstream=upstream,
            index=index,
            twin=module_make_index(tagged, mappings),
            clusters=clusters,
            labels=[cluster["label"] for cluster in clusters],
        )


@pytest.fixture(autouse=True)
def _relaying(site, opensearch):
    site.upstream.script(lambda request: request.relay(opensearch))


def search(site, body, params="", index=None):
    return ok(site.url, "POST", f"/{index or site.index}/_search{params}", {"query": QUERY, **body})


def counts(site, **body):
    buckets = search(site, {"aggs": {"t": TOPICS}, **body})["aggregations"]["t"]["buckets"]
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}


def total(site, **body):
    return search(site, body)["hits"]["total"]["value"]


def is_(label):
    return {"term": {"_topic": label}}


def narrowed(**clauses):
    return {"bool": {"must": QUERY, **clauses}}


def terms(aggs=None, **settings):
    return {"terms": {"field": "_topic", **settings}, **({"aggs": aggs} if aggs else {})}


def test_buckets_are_the_clusters_and_each_counts_what_its_click_finds(site):
    found = search(site, {"aggs": {"t": TOPICS}})
    assert "ext" not in found and found["hits"] == search(site, {})["hits"]
    expected = {cluster["label"]: cluster["estimated_total"] for cluster in site.clusters}
    assert counts(site) == expected and len(expected) >= 3 and sum(expected.values()) > 90
    for label, count in expected.items():
        assert total(site, query=narrowed(filter=[is_(label)])) == count
        assert total(site, query=narrowed(filter={"match_phrase": {"_topic": label}}), sort=["date"]) == count
        assert total(site, post_filter=is_(label)) == count
        assert total(site, query=narrowed(must_not=is_(label))) == found["hits"]["total"]["value"] - count
        assert ok(site.url, "POST", f"/{site.index}/_count", {"query": narrowed(filter=is_(label))})["count"] == count
    assert counts(site, post_filter=is_(site.labels[0]), sort=["date"]) == expected


@pytest.mark.parametrize("params", ["", "?typed_keys", "?filter_path=aggregations.**.key,aggregations.**.doc_count"])
def test_aggregations_answer_as_a_real_field_does(site, opensearch, params):
    first, second = site.labels[:2]
    monthly = {"date_histogram": {"field": "date", "calendar_interval": "month"}}
    aggs = {
        "cut": terms(size=2, shard_size=50) | {"meta": {"colour": "blue"}},
        "by_key": terms(order={"_key": "desc"}, size="2"),
        "rare_first": terms(order=[{"_count": "asc"}]),
        **{
            f"by_metric_{number}": terms(METRICS, order={path: "asc"}, size=2)
            for number, path in enumerate(("top", "spread.avg", "median[50]", "early>sum", "early"))
        },
        "frequent": terms(min_doc_count=50),
        "listed": terms(include=[first, second, "absent"], exclude=[second]),
        "matching": terms(include='.*[aeiou]"c".*|\\^?tea.*', exclude=f"{first[:2]}.+"),
        "nothing": terms(include=["absent"]),
        "some_and_rest": terms(missing="(none)", exclude=[first]),
        "with_rest": terms(missing="(none)"),
        "monthly": monthly | {"aggs": {"t": terms(METRICS, size=2)}},
        "early": METRICS["early"] | {"aggs": {"buckets": terms({"m": monthly}, min_doc_count=0)}},
        "others": {
            "filters": {
                "filters": {"": {"bool": {"filter": {"exists": {"field": "_topic"}}, "must_not": [is_(first)]}}}
            },
            "aggs": {"t": TOPICS},
        },
        "_topic": {"filter": {"terms": {"_topic": [first, second]}}},
    }
    body = {"query": QUERY, "size": 0, "aggs": aggs}
    real = ok(opensearch, "POST", f"/{site.twin}/_search{params}", body)["aggregations"]
    ours = search(site, body, params)["aggregations"]
    assert ours.keys() == real.keys()
    for name in real:
        assert ours[name] == real[name], name


def test_clauses_find_what_they_do_on_a_real_field(site, opensearch):
    first, second = site.labels[:2]
    either = {
        "bool": {
            "should": [{"match_phrase": {"_topic": first}}, {"match": {"_topic": second}}],
            "minimum_should_match": 1,
        }
    }
    for body in (
        {"query": narrowed(filter=[either])},
        {"query": narrowed(must_not=either)},
        {"query": narrowed(filter={"bool": {"should": [is_(first), {"range": {"number": {"lt": 9}}}]}})},
        {"query": narrowed(filter={"term": {"_topic": {"value": first.upper(), "case_insensitive": True}}})},
        {"query": narrowed(filter={"terms": {"_topic": [first], "_name": "clicked"}})},
        {"query": narrowed(must_not={"exists": {"field": "_topic"}})},
        {
            "query": QUERY,
            "post_filter": {"bool": {"filter": [{"range": {"number": {"lt": 99}}}], "must_not": is_(first)}},
        },
    ):
        pages = (
            ok(url, "POST", f"/{index}/_search?size=999", body)
            for url, index in ((site.url, site.index), (opensearch, site.twin))
        )
        ours, real = ({hit["_id"]: hit.get("matched_queries") for hit in page["hits"]["hits"]} for page in pages)
        assert ours == real != {}, body


def test_clauses_apply_in_order(site):
    outer = is_(site.labels[0])
    inner = counts(site, query=narrowed(filter=[outer]))
    assert inner and inner != counts(site)
    for label, count in list(inner.items())[:2]:
        assert total(site, query=narrowed(filter=[outer, is_(label)])) == count
        assert total(site, query={"bool": {"filter": is_(label), "must": narrowed(filter=[outer])}}) == count
    for label, count in counts(site, query=narrowed(must_not=[outer])).items():
        assert total(site, query=narrowed(must_not=[outer], filter=[is_(label)])) == count


@pytest.mark.parametrize("keys", [("filter", "must_not"), ("must_not", "filter")])
@pytest.mark.parametrize("labels", [{"filter": "outer", "must_not": "inner"}, {"filter": "inner", "must_not": "outer"}])
def test_a_filter_and_an_exclusion_apply_in_the_order_that_works(keys, labels):
    class TwoLevels(Source, frozen=True):
        def clusters(self, request):
            label = "outer" if request.body["query"] == QUERY else "inner"
            return done({"warnings": [], "clusters": [{"label": label, "broad_filter": {"ids": {"values": [label]}}}]})

    request = read_request("n", {}, {"query": narrowed(**{key: is_(labels[key]) for key in keys})})
    facet = Facet(request, TwoLevels(SearchClusterOptions()), pinned=True, most_bytes=1000)
    with pytest.raises(StopIteration) as finished:
        next(facet.resolve(QUERY, None))
    resolved = finished.value.value
    first, second = map(dumps, resolved.body["query"]["bool"]["filter"])
    assert b"outer" in first and b"inner" in second and not resolved.warnings
    assert (b"must_not" in first) == (labels["must_not"] == "outer")


def test_a_filter_leaves_optional_clauses_optional_and_scores_alone(site):
    label, count = next(iter(counts(site, query={"match_all": {}}).items()))
    assert total(site, query=is_(label)) == count
    optional = {"bool": {"should": {"match": {"text": "owls"}}, "filter": [{"match_all": {}}]}}
    label, count = next(iter(counts(site, query=optional).items()))
    assert total(site, query={"bool": optional["bool"] | {"filter": [is_(label)]}}) == count
    scores = {hit["_id"]: hit["_score"] for hit in search(site, {"size": 999})["hits"]["hits"]}
    hits = search(site, {"query": narrowed(filter=is_(site.labels[0]))})["hits"]["hits"]
    assert hits and all(hit["_score"] == scores[hit["_id"]] for hit in hits)


def test_every_route_agrees(site, opensearch):
    body = {"query": QUERY, "aggs": {"t": TOPICS}, "post_filter": is_(site.labels[0])}
    alone = timeless(search(site, body, "?typed_keys"))
    wrong = {"query": {"prefix": {"_topic": "a"}}}
    among = ok(site.url, "POST", f"/{site.index}/_msearch?typed_keys", [{}, wrong, {}, {"size": 1}, {}, body])[
        "responses"
    ]
    assert [response["status"] for response in among] == [400, 200, 200]
    assert timeless(among[2]) == alone | {"status": 200}
    assert timeless(ok(site.url, "POST", f"/{site.index}/_async_search?typed_keys", body)["response"]) == alone
    options = {"ext": {"clustering": {"window": 90, "max_clusters": 2}}}
    with point_in_time(opensearch, site.index) as pit:
        found = ok(site.url, "POST", "/_search", {"query": QUERY, "pit": {"id": pit}, "aggs": {"t": TOPICS}, **options})
    labels = {bucket["key"] for bucket in found["aggregations"]["t"]["buckets"]}
    assert len(labels) == 2 and labels == {cluster["label"] for cluster in found["ext"]["clustering"]["clusters"]}


def test_an_expanded_search_counts_what_its_click_finds(site):
    lava = {"match": {"text": "magma kettle"}}
    for index, ext in ((site.index, {"ext": {"expansion": {}}}), (f"{site.index}-ruled", {})):
        found = search(site, {"query": lava, "size": 0, "aggs": {"t": TOPICS}, **ext}, index=index)
        assert found["hits"]["total"]["value"] > total(site, query=lava) and ("ext" in found) == bool(ext)
        bucket = found["aggregations"]["t"]["buckets"][0]
        clicked = search(site, {"query": {"bool": {"must": lava, "filter": is_(bucket["key"])}}, **ext}, index=index)
        assert clicked["hits"]["total"]["value"] == bucket["doc_count"]


def test_a_label_that_is_gone_matches_nothing_and_says_so(site):
    response = call(site.url, "POST", f"/{site.index}/_search", {"query": narrowed(filter=is_('gone "é"\r\nX: y'))})
    assert response.json["hits"]["total"]["value"] == 0
    assert "no topic [gone %22%C3%A9%22%0D%0AX: y]" in response.headers["Warning"]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"query": {"prefix": {"_topic": "a"}}}, "[prefix]"),
        ({"query": {"query_string": {"query": "guide AND -_topic:tea"}}}, "[query_string]"),
        ({"query": {"multi_match": {"query": "tea", "fields": ["text", "_topic^2"]}}}, "[multi_match]"),
        ({"query": narrowed(should=is_("tea"))}, "[should]"),
        ({"query": {"terms": {"_topic": {"index": "a", "id": "1", "path": "b"}}}}, "lookup"),
        ({"query": narrowed(filter=[is_(str(number)) for number in range(21)])}, "more than 20"),
        (
            {"query": {"wrapper": {"query": base64.b64encode(dumps(narrowed(must_not=is_("tea")))).decode()}}},
            "[wrapper]",
        ),
        ({"sort": [{"_topic": {"unmapped_type": "keyword"}}]}, "[sort]"),
        ({"aggs": {"t": {"cardinality": {"field": "_topic"}}}}, "[cardinality]"),
        ({"aggs": {"t": {"composite": {"sources": [{"t": TOPICS}]}}}}, "[composite]"),
        ({"aggs": {"g": {"global": {}, "aggs": {"t": TOPICS}}}}, "[global]"),
        ({"aggs": {"t": terms(script="1")}}, "[script]"),
        ({"aggs": {"t": terms(size=0)}}, "size"),
        ({"aggs": {"t": terms(order={"absent": "asc"})}}, "[order]"),
        ({"aggs": {"t": terms(include={"partition": 0, "num_partitions": 2})}}, "[partition]"),
        ({"aggs": {"t": terms(include="(")}}, "regular expression"),
        ({"aggs": {"t": terms({"s": {"bucket_sort": {"size": 1}}})}}, "[bucket_sort]"),
        ({"aggs": {"t": TOPICS, "m": {"max_bucket": {"buckets_path": "t>_count"}}}}, "[max_bucket]"),
        ({"aggs": {"t": terms({"m": {"no_such_kind": {}}})}}, "no_such_kind"),
        (b'{"query": /* a comment */ {"bool": {"must_not": {"term": {"_topic": "tea"}}}}}', "plain JSON"),
    ],
)
def test_what_is_not_supported_is_named(site, body, named):
    response = call(site.url, "POST", f"/{site.index}/_search", body)
    assert response.status == 400 and named in response.json["error"]["reason"]


def test_a_write_by_topic_never_reaches_the_upstream(site):
    for route in ("_delete_by_query", "_update_by_query"):
        response = call(site.url, "POST", f"/{site.index}/{route}", {"query": {"bool": {"must_not": is_("tea")}}})
        assert response.status == 400 and f"[{route}]" in response.json["error"]["reason"]
    assert not any("_by_query" in request.path for request in site.upstream.requests)


def unresolved_requests(index):
    """Requests that exclude a topic where the proxy does not resolve it: a path, a body and its media type."""
    search = {"query": {"bool": {"must_not": is_("tea")}}}
    template = {"source": json.dumps(search).replace("_topic", "{{field}}"), "params": {"field": "_topic"}}
    copy = {"source": {"index": [index], "query": {"term": {"_topic": "none"}}}, "dest": {"index": f"{index}-copy"}}
    cbor = b"\xa1equery\xa1dbool\xa1hmust_not\xa1dterm\xa1f_topicctea"
    yield f"/{index}/_search/template", dumps(template), "json"
    yield "/_msearch/template", b"%b\n%b\n" % (dumps({"index": index}), dumps({"source": search})), "x-ndjson"
    yield "/_reindex", dumps(copy), "json"
    yield f"/{index}/_search", b"query:\n  bool:\n    must_not: {term: {_topic: tea}}\n", "yaml"
    yield f"/{index}/_count", cbor, "cbor"


@pytest.mark.only_on("opensearch", "the minimal Elasticsearch has no modules for templates and `_reindex`")
def test_where_the_field_is_not_resolved_it_is_refused_unless_it_is_real(site):
    for index, status in ((site.index, 400), (site.twin, 200)):
        for path, body, media in unresolved_requests(index):
            headers = {"Content-Type": f"application/{media}", "Accept": "application/json"}
            response = call(site.url, "POST", path, body, headers=headers)
            assert response.status == status, (path, response.body)
            assert (b"[_topic] does not support" in response.body) == (status == 400)
    looking_for_the_word = {"source": {"query": {"match": {"text": "{{words}}"}}}, "params": {"words": "_topic"}}
    assert ok(site.url, "POST", f"/{site.index}/_search/template", looking_for_the_word)["hits"]["hits"] == []


@pytest.mark.parametrize("layout", [b'{%b"query":%b}', b'{"query":%.0b%b}'], ids=["at the end", "at the start"])
def test_a_body_over_the_limit_is_refused_if_it_uses_the_field(site, layout):
    padding = b" " * 11 * 2**20
    body = (layout % (padding, dumps({"bool": {"must_not": is_("tea")}}))).ljust(len(padding))
    response = call(site.url, "POST", f"/{site.index}/_search", body)
    assert response.status == 413 and "[max_body_bytes]" in response.json["error"]["reason"]
    assert call(site.url, "POST", f"/{site.index}/_search", body.replace(b"_topic", b"news_topic")).status == 200


def test_a_real_field_is_kept_and_other_searches_cost_nothing(site, opensearch):
    body = {"query": {"prefix": {"_topic": site.labels[0][:2]}}, "aggs": {"t": TOPICS}}
    direct = ok(opensearch, "POST", f"/{site.twin}/_search", body)
    assert direct["hits"]["hits"] and timeless(search(site, body, index=site.twin)) == timeless(direct)
    with point_in_time(opensearch, site.twin) as pit:
        assert ok(site.url, "POST", "/_search", {**body, "pit": {"id": pit}})["aggregations"] == direct["aggregations"]
    site.upstream.requests.clear()
    body = {"query": {"match": {"text": "_topic"}}, "aggs": {"_topic": {"terms": {"field": "news_topic"}}}}
    search(site, body)
    assert [request.body for request in site.upstream.requests] == [json.dumps(body).encode()]


@pytest.mark.parametrize("fault", ["window refused", "window partial", "page refused", "page partial"])
def test_a_failure_fails_a_clause_and_empties_an_aggregation(site, opensearch, fault):
    def answer(request):
        is_ours = request.is_window if "window" in fault else b'"size":7' in request.body and b'"ids"' in request.body
        if is_ours and "refused" in fault:
            return reply(429, {"error": {"type": "busy", "reason": "the queue is full"}, "status": 429})
        found = request.relay(opensearch)
        return reply(200, found.json | {"_shards": {"total": 2, "failed": 1}}) if is_ours else found

    site.upstream.script(answer)
    response = call(
        site.url,
        "POST",
        f"/{site.index}/_search?typed_keys",
        {"query": QUERY, "size": 7, "aggs": {"t": terms(missing="-")}},
    )
    assert len(response.json["hits"]["hits"]) == 7 and response.json["aggregations"]["sterms#t"]["buckets"] == []
    assert "has no buckets" in response.headers["Warning"]
    for body in (
        {"query": narrowed(must_not=is_(site.labels[0]))},
        {"query": QUERY, "post_filter": is_(site.labels[0])},
    ):
        response = call(site.url, "POST", f"/{site.index}/_search", {**body, "size": 7})
        assert response.status == (429 if "refused" in fault else 502) and response.json["error"]["reason"]


def test_a_rule_lists_the_field(site):
    def fields(index, pattern):
        return ok(site.url, "GET", f"/{index}/_field_caps?fields={pattern}")["fields"]

    assert fields(site.index, "*")["_topic"]["keyword"]["aggregatable"] and "text" in fields(site.index, "*")
    assert "_topic" not in fields(site.index, "t*") and "_topic" not in fields(f"{site.index}-ruled", "*")


def test_a_rule_gives_the_typed_go_client_no_ext(site):
    path, body = f"/{site.index}-ruled/_search?typed_keys=true", {"query": {"match": {"text": "magma"}}}
    other, go = ok(site.url, "POST", path, body), ok(site.url, "POST", path, body, headers=GO)
    assert other["ext"].keys() == {"clustering", "expansion"} and "ext" not in go and go["hits"] == other["hits"]
    assert ok(site.url, "POST", path, search_body(), headers=GO)["ext"].keys() == {"clustering"}


def test_a_packed_filter_works_in_any_search(site, opensearch):
    cluster = clustering(site.url, site.index, packed=True, counts=True)["clusters"][0]
    body = {"query": narrowed(filter=cluster["packed_filter"])}
    assert call(opensearch, "POST", f"/{site.index}/_search", body).status == 400
    for found in (
        search(site, body),
        ok(site.url, "POST", f"/{site.index}/_msearch", [{}, body])["responses"][0],
        ok(site.url, "POST", f"/{site.index}/_async_search", body)["response"],
    ):
        assert found["hits"]["total"]["value"] == cluster["estimated_total"] and "ext" not in found
    assert ok(site.url, "POST", f"/{site.index}/_count", body)["count"] == cluster["estimated_total"]
