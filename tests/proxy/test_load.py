"""No caller can take the proxy down: its memory, its workers and its connections are shared out."""

import asyncio
import contextlib
import http.client
import json
import os
import signal
import socket
import threading
from urllib.parse import urlsplit

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from es_cluster.options import Resources
from es_cluster.proxy.budget import Budget, NoRoom, Share
from es_cluster.proxy.pool import Pool, Usage
from es_cluster.proxy.telemetry import Metrics
from es_cluster.search.steps import Compute
from tests.support import jobs
from tests.support.corpus import QUERY, assert_grouped_by_subject, clustering, search_body
from tests.support.http import call, connect, ok
from tests.support.process import STARTED, proxy_process, wait_until
from tests.support.standin import reply, stand_in

MB = 2**20
BUDGET = 64 * MB
FEW_FILES = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (64, 256))"


def metric(url, name):
    lines = call(url, "GET", "/_es_cluster/metrics").body.decode().splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith(f"es_cluster_{name} "))


def connected(url):
    return socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), timeout=100)


def logged(proxy, words):
    return any(words in line["message"] for line in proxy.lines())


def with_large_pages(opensearch, size, chunked=False):
    """An upstream in which a page of 7 hits has `size` bytes more."""

    def answer(request):
        found = request.relay(opensearch)
        if b'"size":7' not in request.body:
            return found
        body = found.body[:-1] + b',"padding":"' + b"x" * size + b'"}'
        head = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: application/json\r\nTransfer-Encoding: chunked"
        return b"%b\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (head, len(body), body) if chunked else reply(200, body)

    return answer


@pytest.fixture(scope="module")
def small():
    """A stand-in, and a proxy with little memory and few open files."""
    with (
        stand_in() as upstream,
        proxy_process(upstream.url, max_buffer_bytes=BUDGET, field_cache=0, before=FEW_FILES) as proxy,
    ):
        yield upstream, proxy


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 700))))
def test_shares_never_fill_the_budget(takings):
    budget = Budget(1000)
    with contextlib.ExitStack() as stack:
        shares = [stack.enter_context(Share(budget)) for _ in range(10)]
        for number, size in takings:
            if shares[number].take(size):
                assert shares[number].held <= 1000 - budget.held
            assert budget.held == sum(share.held for share in shares) <= 1000
    shares[0].change(-5)
    assert budget.held == 0


@pytest.mark.parametrize("chunked", [False, True])
def test_a_page_past_the_budget_is_streamed_with_its_plain_hits(small, opensearch, guides, chunked):
    upstream, proxy = small
    upstream.script(with_large_pages(opensearch, BUDGET // 2, chunked))
    plain = {"query": QUERY, "size": 7}
    hits, body = ok(opensearch, "POST", f"/{guides}/_search", plain)["hits"], search_body(plain)
    carrot2 = {"search_request": plain, "query_hint": "", "field_mapping": {"title": ["_source.title"]}}
    faceted = plain | {"aggs": {"t": {"terms": {"field": "_topic"}}}}
    replies = [
        call(proxy.url, "POST", f"/{guides}/{route}", sent)
        for route, sent in (
            ("_search", body),
            ("_async_search", body),
            ("_msearch", [{}, body]),
            ("_search_with_clusters", carrot2),
            ("_search", faceted),
        )
    ]
    alone, enveloped, among, plugin, facet = (response.json for response in replies)
    for found in (alone, enveloped["response"], among["responses"][0], plugin, facet):
        assert found["hits"] == hits
    for found in (alone, enveloped["response"]):
        assert found["ext"]["clustering"]["error"]["type"] == "overloaded" and len(found["padding"]) == BUDGET // 2
    assert "overloaded" in plugin["info"]["error"] and "memory" in replies[2].headers["Warning"]
    assert facet["aggregations"]["t"]["sum_other_doc_count"] == 0 and facet["aggregations"]["t"]["buckets"] == []
    wait_until(lambda: metric(proxy.url, "buffer_bytes") == 0)


def test_callers_that_do_not_read_leave_room_for_others(small, opensearch, guides):
    upstream, proxy = small
    upstream.script(with_large_pages(opensearch, 16 * MB))
    process = psutil.Process(proxy.process.pid)
    before = process.memory_info().rss
    with contextlib.ExitStack() as stack:
        responses = []
        for _ in range(16):
            connection = stack.enter_context(contextlib.closing(connect(proxy.url)))
            body = json.dumps(search_body({"query": QUERY, "size": 7}))
            connection.request("POST", f"/{guides}/_search", body, {"Content-Type": "application/json"})
            responses.append(connection.getresponse())
        assert 16 * MB < metric(proxy.url, "buffer_bytes") < BUDGET
        assert process.memory_info().rss - before < 2 * BUDGET
        assert_grouped_by_subject(clustering(proxy.url, guides))
        first, last = (json.load(response) for response in (responses[0], responses[-1]))
        assert first["ext"]["clustering"]["clusters"] and "error" in last["ext"]["clustering"]
        assert first["hits"] == last["hits"]
    wait_until(lambda: metric(proxy.url, "buffer_bytes") == 0)


def test_a_window_or_a_body_past_the_budget(small, opensearch, guides):
    upstream, proxy = small
    upstream.script(
        lambda request: reply(200, b" " * (BUDGET // 2)) if request.is_window else request.relay(opensearch)
    )
    found = ok(proxy.url, "POST", f"/{guides}/_search", search_body())
    assert found["hits"]["hits"] and found["ext"]["clustering"]["error"]["type"] == "overloaded"

    upstream.script(lambda request: reply(200, {"length": len(request.body)}))
    costly = {"query": {"match": {"text": "clustering"}}, "values": [0.5] * 200_000}  # 1 MB, and 80 once parsed
    assert ok(proxy.url, "POST", "/n/_search", costly) == {"length": len(json.dumps(costly))}
    refused = call(proxy.url, "POST", "/n/_search", search_body(costly))
    assert (refused.status, refused.json["error"]["type"]) == (429, "overloaded")


def test_a_body_without_room_is_forwarded_unless_it_turns_out_to_be_ours():
    whole = []

    def answer(request):
        whole.append(len(request.body) == int(request.headers["Content-Length"]))
        return reply()

    large = {"query": {"match": {"text": "x" * 2 * MB}}}
    with stand_in(answer) as upstream, proxy_process(upstream.url, max_buffer_bytes=MB, until="listening") as proxy:
        assert call(proxy.url, "POST", "/n/_search", large).status == 200 and whole.pop()
        assert call(proxy.url, "POST", "/n/_search", large | {"post_filter": {"term": {"_topic": "a"}}}).status == 429
        assert not any(whole)


def test_idle_connections_make_way_when_files_run_short(small):
    upstream, proxy = small
    upstream.script(lambda _: reply())
    assert any(line.get("limit") == 256 and line["before"] == 64 for line in proxy.lines())
    with contextlib.ExitStack() as stack:
        idle = []
        for number in range(300):
            idle.append(stack.enter_context(connected(proxy.url)))
            if number % 50 == 49:
                assert call(proxy.url, "GET", "/").status == 200
        assert idle[0].recv(1) == b"" and logged(proxy, "too many connections")


def test_callers_that_stall_are_hung_up_on():
    release = threading.Event()

    def answer(request):
        release.wait(100)
        return reply(200, b"x" * 32 * MB)

    with (
        stand_in(answer) as upstream,
        proxy_process(upstream.url, idle_timeout=1, until="listening") as proxy,
        connected(proxy.url) as waiting,
    ):
        waiting.sendall(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n")
        with connected(proxy.url) as silent, connected(proxy.url) as half, connected(proxy.url) as slow_body:
            half.sendall(b"GET / HT")
            slow_body.sendall(b"POST /_search HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{")
            assert silent.recv(1) == half.recv(1) == b"" and slow_body.recv(12) == b"HTTP/1.1 408"
        release.set()
        assert waiting.recv(12) == b"HTTP/1.1 200"  # waiting for the upstream is not idling
        wait_until(lambda: logged(proxy, "a reply was cut short"))


def test_only_so_many_callers_may_stop_reading():
    with (
        stand_in(lambda _: reply(200, b"x" * 32 * MB)) as upstream,
        proxy_process(upstream.url, max_buffer_bytes=MB, until="listening") as proxy,
        contextlib.closing(connect(proxy.url)) as one,
        contextlib.closing(connect(proxy.url)) as other,
    ):
        for connection in (one, other):
            connection.request("GET", "/")
        wait_until(lambda: logged(proxy, "stopped reading"))
        sizes = []
        for connection in (one, other):
            with contextlib.suppress(http.client.IncompleteRead, ConnectionError):
                sizes.append(len(connection.getresponse().read()))
        assert sizes == [32 * MB]


def test_heavy_requests_leave_a_worker_to_small_ones(tmp_path):
    gate = tmp_path / "gate"

    async def main():
        pool, resources = Pool(2, Metrics(), longest_job=60), asyncio.Future()
        resources.set_result(Resources())

        def start(usage, *arguments, room=lambda _: True):
            return asyncio.ensure_future(pool.compute(Compute(jobs.wait_for, arguments), usage, room))

        async with pool.running(resources):
            await pool.warm()
            many = Usage()
            heavy = [start(many, gate, b"") for _ in range(4)] + [start(Usage(), gate, bytes(8 * MB)) for _ in range(2)]
            small = {await start(Usage(), tmp_path, b"") for _ in range(3)}
            assert not any(job.done() for job in heavy)
            with pytest.raises(NoRoom):
                await start(Usage(), tmp_path, b"", room=lambda _: False)
            heavy.pop(0).cancel()
            gate.touch()
            return len(small | set(await asyncio.gather(*heavy))), {
                worker.process.get_pid() for worker in pool.ready
            } >= small

    assert asyncio.run(asyncio.wait_for(main(), 280)) == (2, True)


def test_a_node_that_drops_packets_is_probed_and_gets_no_requests():
    """A listener whose queue is full leaves further connections unanswered, as a firewall would."""
    with contextlib.ExitStack() as stack:
        deaf = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=0))
        port = deaf.getsockname()[1]
        stack.enter_context(connected(f"http://127.0.0.1:{port}"))
        sound = stack.enter_context(stand_in(lambda _: reply()))
        nodes = [f"http://127.0.0.1:{port}", sound.url]
        proxy = stack.enter_context(proxy_process(nodes, connect_timeout=1, until="listening"))
        wait_until(lambda: metric(proxy.url, "failed_connections_total") >= 1 and not sound.requests)
        before = metric(proxy.url, "failed_connections_total")
        for _ in range(40):
            ok(proxy.url, "GET", "/")
        assert metric(proxy.url, "failed_connections_total") - before < 10  # the probe's own
        deaf.close()
        back = stack.enter_context(stand_in(lambda _: reply(), port=port))
        wait_until(lambda: ok(proxy.url, "GET", "/") == {} and back.requests)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_starting_proxy_forwards_is_not_ready_and_leaves_no_worker(number):
    download = "import time; from es_cluster import api; api.settle = lambda *_: time.sleep(300)"
    with (
        stand_in(lambda _: reply(200, {"up": True})) as upstream,
        proxy_process(upstream.url, workers=2, until="listening", before=download) as proxy,
    ):
        assert ok(proxy.url, "GET", "/") == {"up": True}
        ready = call(proxy.url, "GET", "/_es_cluster/ready")
        assert (ready.status, ready.json["status"]) == (503, "starting") and not logged(proxy, STARTED)
        workers = wait_until(lambda: len(found := psutil.Process(proxy.process.pid).children()) == 2 and found)
        os.kill(proxy.process.pid, number)
        assert proxy.process.wait(60) == (0 if number == signal.SIGTERM else -number)

        def has_ended(worker):
            with contextlib.suppress(psutil.NoSuchProcess):
                return worker.status() == psutil.STATUS_ZOMBIE
            return True

        wait_until(lambda: all(map(has_ended, workers)))


def test_a_browser_that_leaves_is_no_error(small):
    _, proxy = small
    for _ in range(30):
        with connected(proxy.url) as browser:
            browser.sendall(b"GET /_es_cluster/ui/explorer.js HTTP/1.1\r\nHost: a\r\n\r\n")
    assert call(proxy.url, "GET", "/_es_cluster/ui/explorer.js").status == 200
    assert [line for line in proxy.lines() if line["level"] == "error"] == []
