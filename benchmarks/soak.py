"""Mixed load on one proxy, with abusive callers among the ordinary ones.

The ordinary callers must get no error, and the forwarding process must keep to its bound on memory.

python -m benchmarks.soak --upstream URL --index INDEX [--seconds 90] [--calm]
"""

import asyncio
import contextlib
import itertools
import json
import random
import re
import sys
import time
from collections import Counter
from urllib.parse import urlsplit

import psutil
import uvloop

from benchmarks.proxy_load import arguments, caller, load, percentile, request, search, succeeded
from es_cluster.settings import Settings
from tests.support.http import call
from tests.support.process import proxy_process

MB = 2**20
BOUND = 2 * Settings().buffer_bytes  # most growth of the forwarding process, as docs/operating.md states it
_ERROR_TYPE = re.compile(rb'"error": ?\{.{0,40}?"type": ?"(\w+)"')
_FEW_FILES = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 4096))"


def multi(*searches):
    return "".join(f"{{}}\n{json.dumps(body)}\n" for body in searches).encode()


def mixed(given, seed):
    draw = random.Random(seed)
    while True:
        words = " ".join(draw.sample(given.words, 2))
        options = draw.choice([{}, {}, {"context": draw.choice(given.words)}, {"levels": 2}, {"method": "events"}])
        mapping = {"content": ["_source.text"]}
        route, body = draw.choice(
            [
                *[("_search", search(words))] * 6,
                ("_count", search(words)),
                ("_search", search(words, clustering=options)),
                ("_search", {"size": 0, "ext": {"clustering": {"window": draw.randrange(50, 500), "graph": True}}}),
                ("_search", search(words, expansion={}, clustering={})),
                ("_search", search(words) | {"aggs": {"topics": {"terms": {"field": "_topic"}}}}),
                ("_async_search", search(words, clustering={})),
                ("_msearch", multi(search(words, clustering={}), {})),
                ("_expand", {"q": words}),
                ("_search_with_clusters", {"search_request": {"size": 50}, "query_hint": "", "field_mapping": mapping}),
            ]
        )
        yield request(f"/{given.index}/{route}", body)


def outcome(status, body):
    found = _ERROR_TYPE.search(body)
    return found[1].decode() if found else "ok" if status == 200 else str(status)


async def leave_early(url, messages):
    while True:
        async with caller(url) as send:
            await asyncio.wait([sending := asyncio.ensure_future(send(next(messages)))], timeout=0.005)
            sending.cancel()
        await asyncio.sleep(0.2)


async def repeat(url, message, outcomes, pause):
    while True:
        async with caller(url) as send:
            _, status, body = await send(message)
        outcomes[outcome(status, body)] += 1
        await asyncio.sleep(pause)


async def hold(url, message, count, pause):
    """Open connections one by one, send each the message, and never read."""
    address = urlsplit(url)
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            _, writer = await asyncio.open_connection(address.hostname, address.port)
            stack.callback(writer.transport.abort)
            writer.transport.pause_reading()
            writer.write(message)
            await asyncio.sleep(pause)
        await asyncio.Event().wait()


def abuses(given, url, outcomes):
    largest = {"size": 0, "ext": {"clustering": {"window": 10_000}}}
    aggs = {"a": {"filter": {"terms": {"_id": [f"{number:020}" for number in range(45_000)]}}}}
    one_megabyte_of_aggs = {"ext": {"clustering": {"window": 10_000, "levels": 3, "aggs": aggs}}}
    large_page = {"size": 10_000, "fields": ["*"], "ext": {"clustering": {"window": 50}}}
    path = f"/{given.index}/_search"
    return [
        *(repeat(url, request(f"/{given.index}/_msearch", multi(*[largest] * 32)), outcomes, 1) for _ in range(4)),
        repeat(url, request(path, one_megabyte_of_aggs), outcomes, 2),
        hold(url, request(path, large_page), 20, 1),
        hold(url, b"", 1_050, 0),
    ]


async def soak(given):
    ordinary, abusive, sizes, held = Counter(), Counter(), [], []
    with proxy_process(
        given.upstream, word_vectors=given.word_vectors, workers=2, deadline=10, before=_FEW_FILES
    ) as proxy:
        main = psutil.Process(proxy.process.pid)
        at_start, ends = main.memory_info().rss, time.monotonic() + given.seconds
        others = [leave_early(proxy.url, mixed(given, 1)), *([] if given.calm else abuses(given, proxy.url, abusive))]
        tasks = [asyncio.create_task(other) for other in others]
        loading = asyncio.create_task(
            load(proxy.url, mixed(given, 2), 4, given.seconds, lambda *reply: ordinary.update([outcome(*reply)]), 0.1)
        )
        direct = itertools.repeat(request(f"/{given.index}/_search", search(given.words[0])))
        beside = asyncio.create_task(load(given.upstream, direct, 1, given.seconds, succeeded, 0.2))
        while time.monotonic() < ends:
            await asyncio.sleep(0.02)
            sizes.append(main.memory_info().rss)
            if len(sizes) % 25 == 0:
                metrics = await asyncio.to_thread(call, proxy.url, "GET", "/_es_cluster/metrics")
                held.append(float(re.search(rb"\nes_cluster_buffer_bytes (\S+)", metrics.body)[1]))
        times, upstream_times = await loading, await beside
        workers = max(worker.memory_info().rss for worker in main.children())
        for task in tasks:
            if task.done():
                task.result()  # an abusive caller that broke has tested nothing
            task.cancel()
        restarts = sum(line["message"] == "a worker ended" for line in proxy.lines())

    print(f"Ordinary callers: {dict(ordinary)}; median {percentile(times, 0.5):.2f} s, slowest {max(times):.2f} s")
    print(f"A plain search sent straight to the upstream meanwhile: slowest {max(upstream_times):.2f} s")
    print(f"Abusive callers that read their replies: {dict(abusive)}")
    print(f"Forwarding process: {at_start / MB:.0f} MB at the start, {max(sizes) / MB:.0f} MB at most")
    print(
        f"Held for callers: {max(held) / MB:.0f} MB at most. Largest worker: {workers / MB:.0f} MB; {restarts} replaced"
    )
    return ordinary.keys() == {"ok"} and max(sizes) - at_start <= BOUND


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--seconds", type=float, default=90)
    parser.add_argument("--calm", action="store_true", help="leave the abusive callers out")
    sys.exit(0 if uvloop.run(soak(parser.parse_args())) else "there were errors, or memory passed its bound")
