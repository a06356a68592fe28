"""Mixed load on one proxy for a long time: it must give no error, and its memory must stay flat.

python -m benchmarks.soak --upstream URL --index INDEX [--seconds 300]
"""

import asyncio
import json
import random
import sys
from collections import Counter
from statistics import median

import psutil
import uvloop

from benchmarks.proxy_load import arguments, caller, load, request, search
from tests.support.process import proxy_process

_SAMPLES = 20
_FLAT = 1.1  # most growth from the second quarter of the run to the last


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
                ("_async_search", search(words, clustering={})),
                ("_msearch", f"{{}}\n{json.dumps(search(words, clustering={}))}\n{{}}\n{{}}\n".encode()),
                ("_expand", {"q": words}),
                ("_search_with_clusters", {"search_request": {"size": 50}, "query_hint": "", "field_mapping": mapping}),
            ]
        )
        yield request(f"/{given.index}/{route}", body)


async def leave_early(url, messages):
    while True:
        async with caller(url) as send:
            await asyncio.wait([sending := asyncio.ensure_future(send(next(messages)))], timeout=0.005)
            sending.cancel()
        await asyncio.sleep(0.2)


async def soak(given):
    outcomes, memory = Counter(), []

    def check(status, body):
        failed = status != 200 or b'"error":' in body
        outcomes[body[body.find(b'"error":') :][:80].decode(errors="replace") if failed else "ok"] += 1

    with proxy_process(given.upstream, word_vectors=given.word_vectors, workers=2, deadline=10) as proxy:
        main = psutil.Process(proxy.process.pid)
        leaving = asyncio.create_task(leave_early(proxy.url, mixed(given, 1)))
        loading = asyncio.create_task(load(proxy.url, mixed(given, 2), 8, given.seconds, check))
        for _ in range(_SAMPLES):
            await asyncio.sleep(given.seconds / _SAMPLES)
            memory.append((main.memory_info().rss, sum(worker.memory_info().rss for worker in main.children())))
        await loading
        leaving.cancel()
        restarts = sum(line["message"] == "a worker ended" for line in proxy.lines())

    print(f"{outcomes.total()} requests in {given.seconds:g} s: {dict(outcomes)}; {restarts} workers replaced")
    flat, quarter = True, _SAMPLES // 4
    for name, sizes in zip(("proxy", "workers"), zip(*memory, strict=True), strict=True):
        early, late = median(sizes[quarter : 2 * quarter]), median(sizes[-quarter:])
        print(f"{name}: {early / 2**20:.0f} MB in the second quarter, {late / 2**20:.0f} MB in the last")
        flat &= late <= early * _FLAT
    return flat and outcomes.keys() == {"ok"}


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    sys.exit(0 if uvloop.run(soak(parser.parse_args())) else "there were errors, or memory grew")
