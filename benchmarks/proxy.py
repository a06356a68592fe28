"""What the proxy adds to a search, and how it holds up when clustering is saturated.

python -m benchmarks.proxy --upstream URL --index INDEX [--only NAME ...]
"""

import asyncio
import itertools
import json
import time
from collections import Counter
from statistics import median
from urllib.parse import urlencode

import psutil
import uvloop

from benchmarks.proxy_load import (
    arguments,
    caller,
    cpu_seconds,
    load,
    percentile,
    request,
    search,
    succeeded,
    trivial_upstream,
)
from es_cluster import api
from es_cluster.options import SearchClusterOptions
from es_cluster.proxy.pool import Pool, Usage
from es_cluster.proxy.telemetry import Metrics
from es_cluster.search.clustering import cluster_search
from es_cluster.search.hits import read_window
from es_cluster.search.request import read_request
from es_cluster.search.steps import Fetch
from tests.support.http import call, fetched, ok
from tests.support.process import proxy_process


def report(name, figure, target=""):
    print(f"{name:<66}{figure:>14}   {target}", flush=True)


def ms(seconds):
    return f"{seconds * 1000:.2f} ms"


def real_proxy(given, **settings):
    return proxy_process(given.upstream, word_vectors=given.word_vectors, deadline=10, log_level="info", **settings)


def window_steps(given, word):
    """The window search of a clustered search for `word`, and the computing step that follows it."""
    steps = cluster_search(read_request(given.index, {}, search(word)), SearchClusterOptions())
    step = next(steps)
    while isinstance(step, Fetch):
        fetch = step
        step = steps.send(fetched(given.upstream, fetch))
    return fetch, step


async def plain(given):
    message = request("/news/_search", search("oil"))
    with trivial_upstream() as upstream, proxy_process(upstream) as proxy:
        async with caller(upstream) as direct, caller(proxy.url) as proxied:
            pairs = [((await direct(message))[0], (await proxied(message))[0]) for _ in range(5000)]
        without, through = map(median, zip(*pairs[500:], strict=True))
        report("Plain search: added at the median", ms(through - without), "at most 0.5 ms")
        before = cpu_seconds(proxy.process.pid)
        count = len(await load(proxy.url, itertools.repeat(message), 32, given.seconds, succeeded))
        report("Plain search: requests a second, trivial upstream", f"{count / given.seconds:.0f}", "at least 3,000")
        report("Plain search: the proxy's CPU time", ms((cpu_seconds(proxy.process.pid) - before) / count))


async def clustered(given):
    resources = api.settle(given.word_vectors)
    api.warm_up(resources)
    steps, rows = {word: window_steps(given, word) for word in given.words}, []
    with real_proxy(given, workers=1) as proxy:
        async with caller(given.upstream) as direct, caller(proxy.url) as proxied:
            for word, (fetch, compute) in list(steps.items()) * 25:
                documents = read_window(*compute.arguments[:2], frozenset()).documents
                started = time.perf_counter()
                api.start_clustering(documents, SearchClusterOptions(query_hint=word), resources)
                clustering = time.perf_counter() - started
                window, *_ = await direct(request(f"{fetch.path}?{urlencode(fetch.params)}", fetch.body))
                whole, _, body = await proxied(request(fetch.path, search(word, clustering={})))
                assert json.loads(body)["ext"]["clustering"]["clusters"]
                rows.append((whole, window, clustering, whole - window - clustering))
    whole, window, clustering, beyond = map(median, zip(*rows[5 * len(steps) :], strict=True))
    report("Clustered search, window 200: over HTTP", ms(whole))
    report("Clustered search: its window search alone", ms(window))
    report("Clustered search: its clustering alone, as a library call", ms(clustering))
    report("Clustered search: beyond those two", ms(beyond), "at most 3 ms")


async def saturated(given):
    path = f"/{given.index}/_search"
    plain_searches = itertools.cycle([request(path, search(word)) for word in given.words])
    clustered_searches = itertools.cycle([request(path, search(word, clustering={})) for word in given.words])
    outcomes = Counter()

    def has_hits(status, body):
        succeeded(status, body)
        assert b'"hits":[{"_index"' in body[:500]
        outcomes["refused" if b'"clustering":{"error"' in body else "clustered"] += 1

    async def once(url):
        async with caller(url) as send:
            has_hits(*(await send(next(clustered_searches)))[1:])

    with real_proxy(given) as proxy:
        await load(proxy.url, clustered_searches, 4, 2, succeeded)
        await load(proxy.url, plain_searches, 4, 2, succeeded)
        idle = await load(proxy.url, plain_searches, 1, given.seconds, succeeded, pause=0.005)
        busy, done = await asyncio.gather(
            load(proxy.url, plain_searches, 1, given.seconds, succeeded, pause=0.005),
            load(proxy.url, clustered_searches, 16, given.seconds, succeeded),
        )
        capacity = len(done) / given.seconds
        report("Clustered searches a second, at capacity", f"{capacity:.0f}")
        report("Plain search: p99 when idle", ms(percentile(idle, 0.99)))
        report(
            "Plain search: p99 added by saturation",
            ms(percentile(busy, 0.99) - percentile(idle, 0.99)),
            "at most 10 ms",
        )

        started, offered = time.monotonic(), round(5 * capacity * given.seconds)
        async with asyncio.TaskGroup() as searches:
            for number in range(offered):
                await asyncio.sleep(started + number / (5 * capacity) - time.monotonic())
                searches.create_task(once(proxy.url))
        report("At five times capacity: searches with their hits", f"{outcomes.total()} of {offered}", "all")
        report("At five times capacity: of those, clustered", str(outcomes["clustered"]))


async def scaling(given):
    steps = itertools.cycle([window_steps(given, word)[1] for word in given.words])
    resources = asyncio.ensure_future(asyncio.to_thread(api.settle, given.word_vectors))

    async def keep_busy(pool, seconds):
        count, deadline = 0, time.monotonic() + seconds
        while time.monotonic() < deadline:
            await pool.compute(next(steps), Usage(), lambda _: True)
            count += 1
        return count

    rates = []
    for size in (1, 2):
        pool = Pool(size, Metrics(), longest_job=60)
        async with pool.running(resources):
            await pool.warm()
            for seconds in (1, given.seconds):
                counts = await asyncio.gather(*(keep_busy(pool, seconds) for _ in range(2 * size)))
        rates.append(sum(counts) / given.seconds)
    report("The pool alone: clusterings a second, one worker", f"{rates[0]:.0f}")
    report("The pool alone: two workers against one", f"{rates[1] / rates[0]:.2f} times", "at least 1.7")


async def start(given):
    times = []
    for _ in range(4):  # the first warms the disk
        started = time.perf_counter()
        with real_proxy(given) as proxy:
            found = ok(proxy.url, "POST", f"/{given.index}/_search", search(given.words[0], clustering={}))
            times.append(time.perf_counter() - started)
        assert found["ext"]["clustering"]["clusters"]
    report("From start to the first clustered answer", f"{median(times[1:]):.2f} s", "at most 3 s")


async def bulk(given):
    with trivial_upstream() as upstream, proxy_process(upstream) as proxy:
        process, sizes = psutil.Process(proxy.process.pid), []

        def chunks():
            for _ in range(1600):
                sizes.append(process.memory_info().rss)
                yield b"x" * 2**16

        assert call(proxy.url, "POST", "/_bulk", chunks(), {"Content-Length": str(1600 * 2**16)}).status == 200
        report("A 100 MB bulk grows the proxy by", f"{(max(sizes) - sizes[0]) / 2**20:.1f} MB", "under 30 MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (plain, clustered, saturated, scaling, start, bulk)}
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seconds", type=float, default=8, help="of each load")
    options = parser.parse_args()
    for name in options.only:
        uvloop.run(parts[name](options))
