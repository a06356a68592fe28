"""What the embedded engine cannot do, it refuses by name."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from es_cluster import embedded, files
from es_cluster.embedded.routes import answer


@pytest.mark.parametrize(
    ("method", "path", "body", "named"),
    [
        ("POST", "/_search", {"query": {"geo_distance": {}}}, "geo_distance"),
        ("POST", "/_search", {"query": {"match": {"text": {"query": "a", "analyzer": "x"}}}}, "analyzer"),
        ("POST", "/_search", {"query": {"query_string": {"query": "/a.*/"}}}, "regular expressions"),
        ("POST", "/_search", {"highlight": {}}, "highlight"),
        ("POST", "/_search", {"aggs": {"a": {"geohash_grid": {}}}}, "geohash_grid"),
        ("POST", "/_search?scroll=1m", {}, "scroll"),
        ("POST", "/_bulk", {}, "POST /_bulk"),
        ("DELETE", "/news", None, "DELETE /news"),
    ],
)
def test_what_is_not_supported_is_named(ours, method, path, body, named):
    status, reply = ours.send(method, path, body)
    assert status == 400
    assert "embedded engine does not support" in reply["error"]["reason"] and named in reply["error"]["reason"]


def test_requests_past_the_limits_are_refused(ours):
    deep = '{"query":' + '{"bool":{"must":' * 2000 + "[]" + "}}" * 2000 + "}"
    assert "nested too deeply" in ours.send("POST", "/_search", deep)[1]["error"]["reason"]
    for text in ("fire " * 70_000, f'"{"fire " * 70_000}"', "f* " * 2000, "fire~1 " * 2000):
        wide = {"query": {"query_string": {"query": text, "default_field": "text"}}}
        assert "65,536 terms" in ours.send("POST", "/_search", wide)[1]["error"]["reason"]
    assert ours.send("POST", "/_search", " " * (11 << 20))[0] == 413


@pytest.fixture(scope="module")
def index(stories):
    return embedded.Index("news", stories)


NAMES = st.sampled_from(
    "query bool must match text date views range gte lt term terms sort size from aggs filter field fields _source "  # noqa: SIM905
    "function_score functions weight boost multi_match query_string search_after min now-1d prefix ids values".split()
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | NAMES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
)


@given(JSON)
def test_no_json_breaks_it(index, value):
    for body in (value, {"query": value}, {"sort": value}, {"aggs": {"a": value}}, {"query": {"range": value}}):
        assert answer(index, "POST", ["_search"], {}, json.dumps(body).encode())[0] in (200, 400)


@given(st.text(alphabet='ab \\"()+-|*~:^[]/1', max_size=20))
def test_no_simple_query_string_is_an_error(index, text):
    body = {"query": {"simple_query_string": {"query": text}}}
    assert answer(index, "POST", ["_search"], {}, json.dumps(body).encode())[0] == 200


def test_a_language_analyzer_stems(index):
    def count(where):
        return answer(where, "GET", ["_count"], {"q": "title:jaguar"}, b"")[1]["count"]

    assert count(embedded.Index("news", files.read(files.SAMPLE), "english")) == 39 > count(index)
