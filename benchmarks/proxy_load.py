"""What the proxy's benchmarks share: a load generator and an upstream that cost next to nothing themselves.

`python -m benchmarks.proxy_load PORT` is that upstream.
"""

import argparse
import asyncio
import contextlib
import json
import re
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import psutil
import uvloop

from es_cluster.options import DEFAULT_WORD_VECTORS
from tests.support.opensearch import free_port
from tests.support.process import ROOT, wait_until

WORDS = ["oil", "bank", "trade", "wheat", "gold", "dollar", "strike", "japan", "debt", "sugar", "merger", "tax"]
_LENGTH = re.compile(rb"(?i)content-length: *(\d+)")
_HITS = json.dumps(
    {"took": 1, "hits": {"hits": [{"_id": str(n), "_source": {"text": "word " * 20}} for n in range(10)]}}
)
_REPLY = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(_HITS)}\r\n\r\n{_HITS}".encode()


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--upstream", required=True, help="URL of a cluster; it is only read")
    parser.add_argument(
        "--index", required=True, help="an index of articles with a `text` field, such as Reuters-21578"
    )
    parser.add_argument("--words", nargs="+", default=WORDS, help="searches that each match 200 articles or so")
    parser.add_argument("--word-vectors", default=DEFAULT_WORD_VECTORS)
    return parser


def search(word, **ext):
    return {"query": {"match": {"text": word}}, **({"ext": ext} if ext else {})}


def request(path, body):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n".encode() + body


async def _chunked(reader):
    chunks = []
    while size := int(await reader.readline(), 16):
        chunks.append((await reader.readexactly(size + 2))[:-2])
    await reader.readline()
    return b"".join(chunks)


@contextlib.asynccontextmanager
async def caller(url):
    """Yields `await send(request)`, which gives the seconds taken, the status and the body."""
    address = urlsplit(url)
    reader, writer = await asyncio.open_connection(address.hostname, address.port, limit=2**24)

    async def send(message):
        started = time.perf_counter()
        writer.write(message)
        head = await reader.readuntil(b"\r\n\r\n")
        length = _LENGTH.search(head)
        body = await (reader.readexactly(int(length[1])) if length else _chunked(reader))
        return time.perf_counter() - started, int(head[9:12]), body

    with contextlib.closing(writer):
        yield send


async def load(url, messages, callers, seconds, check, pause=0.0):
    """Callers that each send the next of `messages` when answered. `check(status, body)` sees every reply."""
    times, deadline = [], time.monotonic() + seconds

    async def one():
        async with caller(url) as send:
            while time.monotonic() < deadline:
                took, status, body = await send(next(messages))
                check(status, body)
                times.append(took)
                if pause:
                    await asyncio.sleep(pause)

    await asyncio.gather(*(one() for _ in range(callers)))
    return times


def succeeded(status, body):
    assert status == 200, body[:500]


def percentile(values, share):
    return sorted(values)[int(share * (len(values) - 1))]


def cpu_seconds(pid):
    return sum(psutil.Process(pid).cpu_times()[:2])


@contextlib.contextmanager
def trivial_upstream():
    port = free_port()

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([sys.executable, "-m", "benchmarks.proxy_load", str(port)], cwd=ROOT) as process:
        try:
            wait_until(listens)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


async def _answer(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(asyncio.IncompleteReadError, ConnectionError):
        while True:
            length = _LENGTH.search(await reader.readuntil(b"\r\n\r\n"))
            left = int(length[1]) if length else 0
            while left:
                left -= len(await reader.readexactly(min(left, 2**16)))
            writer.write(_REPLY)


async def _serve(port):
    await (await asyncio.start_server(_answer, "127.0.0.1", port)).serve_forever()


if __name__ == "__main__":
    uvloop.run(_serve(int(sys.argv[1])))
