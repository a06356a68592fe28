"""The upstream and the workers misbehave. Nothing hangs, no cut reply looks whole, and no write is sent twice."""

import http.client
import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.corpus import QUERY, assert_grouped_by_subject, clustering, search_body, warnings
from tests.support.http import call, connect, ok
from tests.support.opensearch import free_port
from tests.support.process import proxy_process, wait_until
from tests.support.standin import reply, stand_in

CUT_SHORT = [
    b'HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n{"hits":',
    b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n8\r\n{"hits":\r\n',
]
BUSY = {"error": {"type": "rejected_execution_exception", "reason": "the queue is full"}, "status": 429}


def fault(url, index, **options):
    """The type of the error under our key, on a search that must still have its hits."""
    found = ok(url, "POST", f"/{index}/_search", search_body(**options))
    assert len(found["hits"]["hits"]) == 10 and found["ext"]["clustering"]["error"]["reason"]
    return found["ext"]["clustering"]["error"]["type"]


def health(url):
    return ok(url, "GET", "/_es_cluster/health")


def worker_of(proxy):
    [worker] = wait_until(
        lambda: health(proxy.url)["workers"]["ready"] and psutil.Process(proxy.process.pid).children()
    )
    return worker


@pytest.mark.parametrize("method", ["PUT", "DELETE", "POST", "GET"])
@pytest.mark.parametrize("reset", [False, True])
def test_a_request_whose_upstream_hangs_up_is_sent_once(scripted, method, reset):
    scripted.upstream.script(lambda _: reply())
    ok(scripted.url, "GET", "/")  # leaves a connection to be reused, which is when libraries retry
    scripted.upstream.script(lambda request: request.reset() if reset else None)
    response = call(scripted.url, method, "/n/_doc/1", {} if method.startswith("P") else None)
    assert (response.status, response.json["error"]["type"], len(scripted.upstream.requests)) == (
        502,
        "upstream_failed",
        1,
    )


@pytest.mark.parametrize("cut", CUT_SHORT)
def test_a_cut_reply_never_looks_whole(scripted, cut):
    scripted.upstream.script(lambda _: cut)
    with pytest.raises((http.client.HTTPException, ConnectionError, AssertionError)):
        ok(scripted.url, "GET", "/n/_doc/1")
    assert call(scripted.url, "POST", "/n/_search", search_body()).status == 502
    scripted.upstream.script(lambda _: reply(200, {"next": True}))
    assert ok(scripted.url, "GET", "/") == {"next": True}


def test_garbage_and_429_for_the_callers_own_request(scripted):
    for body in (None, search_body()):
        scripted.upstream.script(lambda _: b"\x00\x01 this is not HTTP\r\n\r\n")
        assert call(scripted.url, "POST", "/n/_search", body).status == 502
        scripted.upstream.script(lambda _: reply(429, BUSY, ("Retry-After", "3")))
        response = call(scripted.url, "POST", "/n/_search", body)
        assert (response.status, response.json, response.headers["Retry-After"]) == (429, BUSY, "3")
        scripted.upstream.script(lambda _: reply(200, b"<html>a login page</html>"))
        assert call(scripted.url, "POST", "/n/_search", body).body == b"<html>a login page</html>"


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (None, "upstream_failed"),
        (CUT_SHORT[0], "upstream_failed"),
        (b"garbage\r\n\r\n", "upstream_failed"),
        (reply(200, b"garbage"), "bad_reply"),
        (reply(200, {"hits": {"hits": 7}}), "bad_reply"),
        (reply(429, BUSY), "upstream_error"),
    ],
)
def test_a_failed_window_still_gives_the_hits(scripted, opensearch, guides, answer, error):
    scripted.upstream.script(lambda request: answer if request.is_window else request.relay(opensearch))
    assert fault(scripted.url, guides) == error
    expanded = ok(scripted.url, "POST", f"/{guides}/_search", {"query": QUERY, "ext": {"expansion": {}}})
    assert (expanded["hits"]["total"]["value"], expanded["ext"]["expansion"]["error"]["type"]) == (36, error)
    scripted.upstream.script(lambda request: request.relay(opensearch))
    assert_grouped_by_subject(clustering(scripted.url, guides))


def test_failed_shards_lookups_and_aggregations_are_warnings(scripted, opensearch, guides):
    def answer(request):
        if b'"aggs"' in request.body or request.path.endswith("_field_caps"):
            return reply(429, BUSY)
        found = request.relay(opensearch).json
        return reply(200, found | {"_shards": {"total": 2, "failed": 1}})

    scripted.upstream.script(answer)
    found = clustering(scripted.url, guides, {}, "?ignore_unavailable=true", aggs={"n": {"max": {"field": "number"}}})
    assert {"partial_results", "lookup_failed", "aggs_failed"} <= warnings(found)
    assert_grouped_by_subject(found)


@pytest.mark.parametrize(
    "refusal",
    [
        {"error": {"type": "too_many_clauses", "reason": "too many clauses"}, "status": 400},
        {"_shards": {"total": 2, "failed": 1}, "hits": {"hits": []}, "status": 200},
        {"timed_out": True, "hits": {"hits": []}, "status": 200},
    ],
)
def test_a_refused_or_partial_expansion_gives_the_original_search(scripted, opensearch, guides, refusal):
    search = {"query": {"match": {"text": "lava"}}, "size": 3}

    def answer(request):
        if request.path.endswith("_msearch"):
            responses = request.relay(opensearch).json["responses"]
            bodies = map(json.loads, request.body.splitlines()[1::2])
            return reply(
                200, {"responses": [r if b == search else refusal for r, b in zip(responses, bodies, strict=True)]}
            )
        expanded_page = request.body and request.json.get("size") == 3 and request.json != search
        assert not expanded_page or "filter_path" not in request.params
        return reply(refusal["status"], refusal) if expanded_page else request.relay(opensearch)

    scripted.upstream.script(answer)
    body = search | {"ext": {"expansion": {}}}
    alone = ok(scripted.url, "POST", f"/{guides}/_search?filter_path=hits,ext", body)
    among = ok(scripted.url, "POST", f"/{guides}/_msearch", [{}, search, {}, body])["responses"][1]
    for found in (alone, among):
        assert found["hits"] == ok(opensearch, "POST", f"/{guides}/_search", search)["hits"]
        assert found["ext"]["expansion"]["error"]["type"] == "expansion_refused"
    assert alone.keys() == {"hits", "ext"}


@pytest.mark.parametrize("body", [{"query": QUERY}, search_body()])
def test_the_upstream_is_hung_up_on_when_the_caller_leaves(scripted, body):
    stalled, released = [], []

    def stall(request):
        stalled.append(request)
        request.wait_for_hang_up()
        released.append(request)

    scripted.upstream.script(stall)
    connection = connect(scripted.url)
    connection.request("POST", "/stalling/_search", json.dumps(body), {"Content-Type": "application/json"})
    expected = 2 if "ext" in body else 1
    wait_until(lambda: len(stalled) == expected)
    connection.close()
    wait_until(lambda: len(released) == expected)
    scripted.upstream.script(lambda _: reply())
    wait_until(lambda: health(scripted.url)["pending"] == 0)


def test_a_worker_is_replaced_when_it_dies_idle_or_at_work(scripted, opensearch, guides):
    scripted.upstream.script(lambda request: request.relay(opensearch))
    idle = worker_of(scripted.proxy)
    assert not idle.net_connections("inet")
    idle.kill()
    wait_until(lambda: not idle.is_running())
    busy = worker_of(scripted.proxy)
    busy.suspend()
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(fault, scripted.url, guides)
        wait_until(lambda: b"es_cluster_workers_busy 1" in call(scripted.url, "GET", "/_es_cluster/metrics").body)
        busy.kill()
        assert waiting.result() == "worker_died"
    assert_grouped_by_subject(clustering(scripted.url, guides))


def test_stalls_meet_the_deadline_which_frees_the_worker(opensearch, guides):
    with stand_in() as upstream, proxy_process(upstream.url, deadline=1.5) as proxy:
        upstream.script(lambda request: request.wait_for_hang_up() if request.is_window else request.relay(opensearch))
        assert fault(proxy.url, guides) == "deadline_exceeded"

        upstream.script(lambda request: request.relay(opensearch))
        stuck = worker_of(proxy)
        stuck.suspend()
        while (
            b"es_cluster_workers_busy 1" not in call(proxy.url, "GET", "/_es_cluster/metrics").body
            and stuck.is_running()
        ):
            assert fault(proxy.url, guides) == "deadline_exceeded"
        wait_until(lambda: not stuck.is_running())
        wait_until(lambda: ok(proxy.url, "POST", f"/{guides}/_search", search_body())["ext"]["clustering"]["clusters"])

        upstream.script(lambda request: request.wait_for_hang_up() if request.is_window else request.relay(opensearch))
        excluding = {"query": {"bool": {"must_not": {"term": {"_topic": "tea"}}}}}
        assert call(proxy.url, "POST", f"/{guides}/_search", excluding).status == 504

        # A slow asynchronous search goes to the upstream's own route, which answers before Kibana gives up.
        running = {"id": "abc", "is_running": True}
        upstream.script(lambda r: reply(200, running) if r.path.endswith("_async_search") else r.wait_for_hang_up())
        response = call(proxy.url, "POST", f"/{guides}/_async_search?keep_alive=1m", search_body())
        assert response.json == running and "twice the deadline" in response.headers["Warning"]
        assert (upstream.requests[-1].json, upstream.requests[-1].params["keep_alive"]) == ({"query": QUERY}, "1m")


def test_a_dead_upstream_overload_and_a_restart(opensearch, guides):
    port, release = free_port(), threading.Event()

    def hold_windows(request):
        if request.is_window:
            release.wait(200)
        return request.relay(opensearch)

    with proxy_process(f"http://127.0.0.1:{port}", max_pending=1) as proxy:
        for body in (None, search_body()):
            dead = call(proxy.url, "POST", "/n/_search", body)
            assert (dead.status, dead.json["error"]["type"]) == (502, "upstream_unreachable")
        assert (health(proxy.url)["upstream"], call(proxy.url, "GET", "/_es_cluster/ready").status) == (
            "unreachable",
            503,
        )

        with stand_in(hold_windows, port=port), ThreadPoolExecutor() as threads:
            held = threads.submit(clustering, proxy.url, guides)
            wait_until(lambda: health(proxy.url)["pending"] == 1)
            assert fault(proxy.url, guides) == "overloaded"
            assert call(proxy.url, "GET", f"/{guides}/_expand?q=lava").status == 429
            release.set()
            assert_grouped_by_subject(held.result())
        wait_until(lambda: health(proxy.url)["upstream"] == "unreachable")
        with stand_in(hold_windows, port=port):
            assert_grouped_by_subject(clustering(proxy.url, guides))


def test_only_a_request_that_never_left_goes_to_another_node(start_proxy):
    with stand_in(lambda _: reply()) as first, stand_in(lambda _: reply()) as second:
        url = start_proxy([f"http://127.0.0.1:{free_port()}", first.url, second.url], upstream_timeout=3)
        large = b"x" * 300_000
        for _ in range(6):
            wait_until(lambda: call(url, "POST", "/_bulk", iter([large])).status != 504)
        assert first.requests and second.requests
        assert {request.body for request in first.requests + second.requests} == {large}

        for answer, status in ((lambda _: None, 502), (lambda request: request.wait_for_hang_up(), 504)):
            first.script(answer)
            second.script(answer)
            assert call(url, "PUT", "/n/_doc/1", {}).status in (status, 504)
            assert len(first.requests + second.requests) == 1


def test_sigterm_lets_an_upload_and_a_clustering_finish(opensearch, guides):
    release = threading.Event()

    def answer(request):
        if request.is_window:
            release.wait(200)
        return reply(200, request.body) if request.path == "/_bulk" else request.relay(opensearch)

    def upload():
        yield b"first "
        release.wait(200)
        yield b"last"

    with (
        stand_in(answer) as upstream,
        proxy_process(upstream.url, drain_timeout=200) as proxy,
        ThreadPoolExecutor() as threads,
    ):
        worker = worker_of(proxy)
        clustered = threads.submit(clustering, proxy.url, guides)
        uploaded = threads.submit(call, proxy.url, "POST", "/_bulk", upload())
        wait_until(lambda: b"es_cluster_open_requests 3" in call(proxy.url, "GET", "/_es_cluster/metrics").body)
        for pid in (proxy.process.pid, worker.pid):  # as a service manager does
            os.kill(pid, signal.SIGTERM)
        wait_until(lambda: any(line["message"] == "draining" for line in proxy.lines()))
        with pytest.raises(ConnectionError):
            call(proxy.url, "GET", "/")
        release.set()
        assert uploaded.result().body == b"first last"
        assert_grouped_by_subject(clustered.result())
        assert proxy.process.wait(60) == 0 and not worker.is_running()
