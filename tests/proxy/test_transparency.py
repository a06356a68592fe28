"""A request without our keys gets the same answer direct and proxied."""

import gzip
import hashlib
import json
import random
import re
import socket
from urllib.parse import quote, urlsplit

import pytest

from tests.support import corpus
from tests.support.http import call, ok, point_in_time
from tests.support.standin import reply, stand_in

ODD_IDS = [
    "a%2Bb%2Fc",
    "..",
    "%2E%2E",
    ".",
    "a%0Ab",
    "a%23b",
    "a+b",
    "a%20b",
    "caf%C3%A9",
    "%25",
    "_search",
    "a;b=c",
    "a%3Fb",
]
_VARYING = re.compile(
    rb'("?took"?\s*:\s*)\d+|("(?:_scroll_id|pit_id|index_uuid|creation_time)"\s*:\s*)[^,}]+|\[[\w-]{22}\]'
)


def comparable(response, index):
    """The status, headers and body, less what differs between two direct calls too."""
    body = response.body
    if response.headers["Content-Encoding"] == "gzip" and body:
        body = gzip.decompress(body)
    body = _VARYING.sub(rb"\1\2", body).replace(index.encode(), b"INDEX")
    headers = sorted((name.lower(), value.replace(index, "INDEX")) for name, value in response.headers.items())
    headers = [pair for pair in headers if pair[0] != "warning"]  # OpenSearch gives each deprecation notice once
    if response.body:
        assert int(response.headers["Content-Length"] or len(response.body)) == len(response.body)
        headers = [pair for pair in headers if pair[0] != "content-length"]
    return response.status, headers, body


def requests():
    """Method, path, body and headers. INDEX stands for an index, in which the writes build on each other."""
    search = json.dumps({"query": {"match": {"text": "clustering"}}, "sort": ["number"]}).encode()
    bulk = b'{"index":{"_id":"bulk"}}\n{"text":"expansion","number":99}\n'
    ndjson = {"Content-Type": "application/x-ndjson"}
    for id in ODD_IDS:
        yield "PUT", f"/INDEX/_doc/{id}", {"text": id, "ext": {"clustering": {}}}, None
        yield "POST", f"/INDEX/_update/{id}", {"doc": {"number": 50}}, None
        for method in ("GET", "HEAD", "DELETE", "HEAD", "GET"):
            yield method, f"/INDEX/_doc/{id}", None, None
    yield "POST", "/INDEX/_bulk", bulk, ndjson
    yield "POST", "/INDEX/_bulk", gzip.compress(bulk), {**ndjson, "Content-Encoding": "gzip"}
    yield "POST", "/INDEX/_bulk", bulk[:-1], ndjson
    yield "POST", "/INDEX/_refresh", None, None
    bodies = [
        *(None, b"", search, b"{", b"[]", b'{"size":1,"size":2,"ext":{"clustering":{}}}', b'{"ext":{}}', b"\xff\xfe"),
        *(b'{"ext":{"other":{"clustering":{}}}}', b'{/* "clustering" */ "size":1}', b'{"ext":"clustering"}'),
    ]
    headers = [
        *(None, {"Accept": "application/yaml"}, {"Accept-Encoding": "gzip"}, {"X-Opaque-Id": "mine"}),
        *({"Content-Type": "text/plain"}, {"Content-Type": "application/vnd.elasticsearch+json; compatible-with=8"}),
        {"Cookie": "a=" + "b" * 7000},
    ]
    params = [
        "",
        "?size=1&pretty",
        "?filter_path=hits.total",
        "?nonsense=1",
        "?q=text:%22green+tea%22",
        "/",
        "?&&size=2",
    ]
    draw = random.Random(1)
    for _ in range(150):
        path = f"/INDEX/{draw.choice(['_search', '_search', '_count', '_async_search'])}{draw.choice(params)}"
        yield draw.choice(["GET", "POST"]), path, draw.choice(bodies), draw.choice(headers)
    paths = [
        *(
            "/",
            "/INDEX/_mapping",
            "/INDEX/_alias",
            "/INDEX-absent",
            "/INDEX-absent/_search",
            "/INDEX/_source/1",
            "/INDEX/a/b/c/d",
        ),
        *(
            "/_cat/indices/INDEX?h=index,docs.count",
            "/%3CINDEX%3E/_count",
            "/%3CINDEX-%7Bnow%2Fy%7Byyyy%7D%7D%3E/_count",
        ),
        *("/INDEX//_count", "/INDEX/_doc/%ZZ", "/INDEX/_field_caps?fields=text", "/_scripts/_search"),
    ]
    for path in paths:
        for method, header in (
            ("GET", None),
            ("GET", {"Accept": "application/json"}),
            ("GET", {"Accept-Encoding": "gzip"}),
            ("PATCH", None),
            ("OPTIONS", None),
        ):
            yield method, path, None, header
    for path in ("/", "/INDEX/_doc/1", "/INDEX/_source/1", "/INDEX/_search"):
        yield "HEAD", path, None, None
    for method in ("GET", "POST"):
        for body in (
            b"{}\n" + search + b"\n",
            b"\n\n" + search + b"\n",
            b"{}\n" + search,
            b'{}\n{"ext":{"clustering":{}}\n',
        ):
            yield method, "/INDEX/_msearch", body, ndjson
    yield (
        "POST",
        "/INDEX/_search",
        b"query:\n  match: {text: tea}\nsort: [number]\n",
        {"Content-Type": "application/yaml"},
    )
    yield "POST", "/INDEX/_search", gzip.compress(search), {"Content-Encoding": "gzip"}
    yield "POST", "/INDEX/_search/template", {"source": {"size": "{{n}}"}, "params": {"n": 1}}, None
    yield "POST", "/INDEX/_mget", {"ids": ["1", "absent"]}, None
    yield "GET", f"/INDEX/_search?source={quote(search)}&source_content_type=application/json", None, None


def test_hundreds_of_requests_get_the_direct_answer(proxy, opensearch, make_index):
    twins = [
        (url, make_index(corpus.documents(9), corpus.MAPPINGS, {"refresh_interval": -1})) for url in (opensearch, proxy)
    ]
    statuses = []
    for method, path, body, headers in requests():
        direct, proxied = (
            comparable(call(url, method, path.replace("INDEX", index), body, headers), index) for url, index in twins
        )
        assert proxied == direct, (method, path, body, headers)
        statuses.append(direct[0])
    assert len(statuses) > 300 and {200, 201, 400, 404, 405, 406} <= set(statuses)


def test_scroll_and_point_in_time_page_as_they_do_direct(proxy, opensearch, guides):
    def pages(url):
        found = [ok(url, "POST", f"/{guides}/_search?scroll=1m", {"size": 15, "sort": ["number"]})]
        while found[-1]["hits"]["hits"]:
            found.append(ok(url, "GET", f"/_search/scroll?scroll=1m&scroll_id={found[-1]['_scroll_id']}"))
        ok(url, "DELETE", "/_search/scroll", {"scroll_id": found[-1]["_scroll_id"]})
        with point_in_time(url, guides) as pit:
            found.append(ok(url, "POST", "/_search", {"pit": {"id": pit}, "sort": ["number"], "search_after": [30]}))
        return [page["hits"] for page in found]

    assert pages(proxy) == pages(opensearch)
    assert [len(page["hits"]) for page in pages(proxy)] == [15, 15, 6, 0, 5]


def test_a_raw_hash_does_not_cut_an_id_short(proxy, make_index):
    index = make_index([{"_id": "a", "n": 1}, {"_id": "a#b", "n": 2}])
    assert ok(proxy, "DELETE", f"/{index}/_doc/a#b")["_id"] == "a#b"
    assert ok(proxy, "GET", f"/{index}/_doc/a")["found"]


def test_a_url_with_raw_utf8_is_refused_by_name_and_never_sent(scripted):
    scripted.upstream.script(lambda _: reply())
    with socket.create_connection(("127.0.0.1", urlsplit(scripted.url).port)) as connection:
        connection.sendall("DELETE /n/_doc/café HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        answer = connection.makefile("rb").read()
    assert b" 400 " in answer and b"char in url" in answer and not scripted.upstream.requests


def test_headers_pass_unchanged_and_nothing_is_added_or_kept(scripted):
    sent_back = [
        ("Warning", '299 a "one"'),
        ("Warning", '299 a "two"'),
        ("Set-Cookie", "session=ann"),
        ("Location", "/x"),
    ]
    scripted.upstream.script(lambda _: reply(302, b"moved", ("Content-Type", "text/plain"), *sent_back))
    for _ in range(2):
        headers = {"Authorization": "ApiKey abc", "X-Mine": "1", "Connection": "X-Hop", "X-Hop": "1"}
        response = call(scripted.url, "GET", "/a/b?c=%2f&d=|", headers=headers)
    assert (response.status, response.body) == (302, b"moved")
    assert sorted(response.headers.items()) == sorted(
        [*sent_back, ("Content-Type", "text/plain"), ("Content-Length", "5")]
    )
    assert [request.target for request in scripted.upstream.requests] == ["/a/b?c=%2f&d=|"] * 2
    assert dict(scripted.upstream.requests[1].headers) == {
        "Host": urlsplit(scripted.upstream.url).netloc,
        "Accept-Encoding": "identity",
        "Authorization": "ApiKey abc",
        "X-Mine": "1",
    }


@pytest.mark.parametrize("path", ["/_bulk", "/_search"])
@pytest.mark.parametrize("chunked", [False, True])
def test_20_mb_arrive_whole_both_ways(scripted, path, chunked):
    scripted.upstream.script(lambda request: reply(200, request.body))
    body = b'{"ext":{"clustering":{}},"x":"' + random.Random(1).randbytes(10_000_000).hex().encode() + b'"}'
    response = call(scripted.url, "POST", path, iter([body[:70_000], body[70_000:]]) if chunked else body)
    assert hashlib.sha256(response.body).digest() == hashlib.sha256(body).digest()
    scripted.upstream.requests.clear()


def test_a_body_that_inflates_past_the_limit_is_forwarded_as_it_came(scripted):
    scripted.upstream.script(lambda _: reply())
    body = gzip.compress(b'{"ext":{"clustering":{}}' + b" " * 30_000_000 + b"}", 1)
    call(scripted.url, "POST", "/_search", body, {"Content-Encoding": "gzip"})
    assert [request.body for request in scripted.upstream.requests] == [body]


def test_expect_continue_and_a_whole_url_as_the_target(scripted):
    scripted.upstream.script(lambda _: reply())
    address = urlsplit(scripted.url)
    with (
        socket.create_connection((address.hostname, address.port), 60) as connection,
        connection.makefile("rb") as lines,
    ):
        connection.sendall(
            f"PUT {scripted.url}/a/_doc/1?x=1 HTTP/1.1\r\n".encode()
            + b"Host: h\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n"
        )
        assert b" 100 " in lines.readline() + lines.readline()
        connection.sendall(b"{}")
        assert b" 200 " in lines.readline()
    assert [(request.target, request.body) for request in scripted.upstream.requests] == [("/a/_doc/1?x=1", b"{}")]


def test_the_upstreams_prefix_appears_once_on_every_request(start_proxy, opensearch, guides):
    with stand_in(lambda request: request.relay(opensearch, request.target.removeprefix("/search-api"))) as gateway:
        url = start_proxy(gateway.url + "/search-api/")
        corpus.assert_grouped_by_subject(corpus.clustering(url, guides))
        assert call(url, "GET", f"/{guides}/_doc/..").status == 404
        for path in ("/../admin", "/a/%2E%2E/..%2Fadmin"):
            assert call(url, "GET", path).status == 400
    assert len(gateway.requests) >= 4 and all(
        request.path.startswith(f"/search-api/{guides}/") for request in gateway.requests
    )


def test_sniffing_replies_name_the_proxy(proxy, opensearch):
    for path in ("/_nodes/_all/http", "/_nodes/http?pretty"):
        direct, proxied = (ok(url, "GET", path, headers={"Accept-Encoding": "gzip"}) for url in (opensearch, proxy))
        for node in direct["nodes"].values():
            node["http"]["publish_address"] = urlsplit(proxy).netloc
        assert proxied == direct
    path = "/_nodes?filter_path=nodes.*.version,nodes.*.http.publish_address"
    assert ok(proxy, "GET", path) == ok(opensearch, "GET", path)
