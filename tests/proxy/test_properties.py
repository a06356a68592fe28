"""Whatever the options and the body, the fault is never ours."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from es_cluster.options import SearchClusterOptions, SearchExpandOptions
from tests.support.corpus import QUERY
from tests.support.http import call

WORDS = st.sampled_from(
    ["text", "title^2", "subject", "date", "number", "*", "", "tea", "lava flow", "de", "\ud83d", "a.b"]
)
CHOICES = st.sampled_from(["topics", "events", "top", "random", "coarse", "fine", "paper", "smooth", "widen", "rerank"])
ATOMS = (
    st.none() | st.booleans() | st.integers(-1, 40) | st.floats(allow_nan=False, allow_infinity=False) | WORDS | CHOICES
)
KEYS = st.sampled_from(
    [
        *("query", "bool", "must", "filter", "should", "match", "text", "term", "query_string", "nested", "_name"),
        *(
            "sort",
            "_score",
            "order",
            "knn",
            "k",
            "retriever",
            "rrf",
            "rank",
            "collapse",
            "field",
            "size",
            "from",
            "pit",
        ),
        *("stats", "post_filter", "runtime_mappings", "min_score", "slice", "ext", "_source", "function_score"),
    ]
)
JSON = st.recursive(
    ATOMS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


def options(kind):
    values = ATOMS | st.lists(WORDS, max_size=3) | st.lists(st.lists(WORDS, max_size=2), max_size=2) | JSON
    return st.dictionaries(st.sampled_from(kind.__struct_fields__), values, max_size=2)


def assert_not_our_fault(response):
    assert b"internal_error" not in response.body and b"worker_died" not in response.body, response.body[-500:]
    assert response.status < 500, response.body


@settings(max_examples=300)
@given(clustering=options(SearchClusterOptions), search=st.sampled_from([{}, {"query": QUERY}]))
def test_any_clustering_options(proxy, guides, clustering, search):
    assert_not_our_fault(call(proxy, "POST", f"/{guides}/_search", {**search, "ext": {"clustering": clustering}}))


@settings(max_examples=100)
@given(expansion=options(SearchExpandOptions), words=WORDS | JSON)
def test_any_expansion_options(proxy, guides, expansion, words):
    assert_not_our_fault(call(proxy, "POST", f"/{guides}/_search", {"query": QUERY, "ext": {"expansion": expansion}}))
    assert_not_our_fault(call(proxy, "POST", f"/{guides}/_expand", {"q": words, **expansion}))


@pytest.mark.parametrize("route", ["_search", "_async_search", "_msearch"])
@settings(max_examples=80)
@given(search=st.dictionaries(KEYS.filter(lambda key: key != "ext"), JSON, max_size=3))
def test_any_body_has_the_status_that_it_has_direct(proxy, opensearch, guides, route, search):
    ours = search | {"ext": {"clustering": {}, "expansion": {}}}
    bodies = ([{}, search], [{}, ours]) if route == "_msearch" else (search, ours)
    direct = call(opensearch, "POST", f"/{guides}/{route.replace('_async', '')}", bodies[0])
    proxied = call(proxy, "POST", f"/{guides}/{route}", bodies[1])
    assert proxied.status == direct.status and b"internal_error" not in proxied.body


@settings(max_examples=80)
@given(
    request=st.dictionaries(
        st.sampled_from(["query_hint", "field_mapping", "attributes", "language", "max_hits"]), JSON, max_size=2
    )
)
def test_any_carrot2_request(proxy, guides, request):
    sound = {"query_hint": "", "field_mapping": {"content": ["_source.text"]}}
    assert_not_our_fault(call(proxy, "POST", f"/{guides}/_search_with_clusters", sound | request))


@pytest.mark.parametrize("depth", [190, 900, 100_000])
def test_deep_nesting(proxy, guides, depth):
    deep = b'{"a":' * depth + b"1" + b"}" * depth
    for body in (b'{"aggs":%s,"ext":{"clustering":{}}}', b'{"ext":{"clustering":{"aggs":%s}}}'):
        assert call(proxy, "POST", f"/{guides}/_search", body % deep).status == 400
