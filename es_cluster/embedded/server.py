"""The engine on a loopback port."""

import asyncio
import contextlib
import functools
import threading
from collections.abc import Iterator
from urllib.parse import unquote

import msgspec
from aiohttp import web

from es_cluster.embedded.errors import Refusal
from es_cluster.embedded.index import Index
from es_cluster.embedded.routes import answer
from es_cluster.search.filter_path import filtered
from es_cluster.search.request import is_set

MAX_BODY = 10 << 20


@contextlib.contextmanager
def running(index: Index) -> Iterator[str]:
    """Serve `index` on a free port, and yield its URL. One thread runs every search, so the index needs no lock."""
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        runner = loop.run_until_complete(_started(index))
        thread = threading.Thread(target=loop.run_forever, name="embedded", daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{runner.addresses[0][1]}"
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.run_until_complete(runner.cleanup())


async def _started(index: Index) -> web.ServerRunner:
    runner = web.ServerRunner(web.Server(functools.partial(_handle, index), access_log=None))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    return runner


async def _handle(index: Index, request: web.BaseRequest) -> web.Response:
    path = [unquote(part) for part in request.rel_url.raw_path.split("/") if part]
    try:
        body = await request.clone(client_max_size=MAX_BODY).read()
        status, reply = answer(index, request.method, path, request.query, body)
    except web.HTTPRequestEntityTooLarge:
        status, reply = 413, Refusal(f"the body is over {MAX_BODY >> 20} MB", status=413).reply()
    text = filtered(msgspec.json.encode(reply), request.query.get("filter_path") if status == 200 else None)
    return web.Response(
        status=status,
        body=msgspec.json.format(text) + b"\n" if is_set(request.query, "pretty") else text,
        content_type="application/json",
        headers={"X-Elastic-Product": "Elasticsearch"},  # the official clients refuse a reply without it
    )
