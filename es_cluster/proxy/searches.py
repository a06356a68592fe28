"""The routes on which a request may be ours: reads it, and either drives its steps or forwards it."""

import asyncio
import contextlib
import zlib
from collections.abc import Callable
from urllib.parse import unquote

import msgspec
from aiohttp import web
from multidict import CIMultiDict

from es_cluster.options import OptionError
from es_cluster.proxy.driver import Driver, Shared
from es_cluster.proxy.forward import forward
from es_cluster.proxy.telemetry import log
from es_cluster.proxy.upstream import read_up_to
from es_cluster.search import carrot2, routes
from es_cluster.search.answer import Answer, wrong_option
from es_cluster.search.request import is_set
from es_cluster.search.steps import Reply, Steps
from es_cluster.search.wire import error_reply

Route = Callable[[routes.Incoming], Steps[Answer] | None]

_UPSTREAMS: dict[str, Route] = {
    "_search": routes.search,
    "_msearch": routes.multi_search,
    "_async_search": routes.async_search,
}
_OURS: dict[str, Route] = {
    "_expand": routes.expand,
    "_search_with_clusters": carrot2.search_with_clusters,
    "_algorithms": carrot2.algorithms,
}


def route_of(method: str, path: str) -> tuple[str, str] | None:
    """The endpoint and the index expression, if this is one of the routes."""
    *before, endpoint = path[1:].removesuffix("/").split("/", 3)
    if method not in ("GET", "POST") or (endpoint not in _UPSTREAMS and endpoint not in _OURS):
        return None
    if endpoint == "_search_with_clusters" and len(before) == 2 and not before[1].startswith("_"):
        before.pop()  # the mapping type of old
    if len(before) > 1:
        return None
    index = unquote(before[0]) if before else ""
    if index.startswith("_") and not index.startswith(("_all", "_origin:")):
        return None  # another API's object, such as a stored script named `_search`
    return endpoint, index


def respond(reply: Reply, request: web.BaseRequest) -> web.Response:
    """A reply that we wrote or added to."""
    headers, body = CIMultiDict(reply.headers), reply.body
    headers.setdefault("Content-Type", "application/json; charset=UTF-8")
    headers.setdefault("X-Elastic-Product", "Elasticsearch")
    headers.setdefault("Server", "es-cluster")
    if opaque_id := request.headers.get("X-Opaque-Id"):
        headers.setdefault("X-Opaque-Id", opaque_id)
    written_here = reply.status == 200 or not reply.headers  # else it is the upstream's error, which stays as it is
    if written_here and "pretty" in request.raw_path and is_set(request.query, "pretty"):
        with contextlib.suppress(ValueError):
            body = msgspec.json.format(body) + b"\n"
    return web.Response(status=reply.status, headers=headers, body=body)


def _decoded(request: web.BaseRequest, body: bytes, limit: int) -> bytes | None:
    """None if the body is compressed in a way that we cannot undo within the limit."""
    encoding = request.headers.get("Content-Encoding", "identity").lower()
    if encoding == "identity" or not body:
        return body
    if encoding not in ("gzip", "x-gzip", "deflate"):
        return None
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        plain = inflater.decompress(body, limit)
    except zlib.error:
        return None
    return plain if inflater.eof and not inflater.unused_data else None


async def handle(shared: Shared, request: web.BaseRequest, endpoint: str, index: str) -> tuple[str, web.StreamResponse]:
    """Returns the response, and the route to count it under."""
    settings = shared.settings
    raw, whole = await read_up_to(request.content, settings.max_body_bytes)
    body = _decoded(request, raw, settings.max_body_bytes) if whole else None
    params = dict(request.query.items()) if "?" in request.raw_path else {}
    media_type = request.headers.get("Content-Type", "")
    if not raw and "source" in params and "source_content_type" in params:
        body, media_type = params.pop("source").encode(errors="replace"), params.pop("source_content_type")
    if endpoint in _OURS and body is None:
        reason = f"the body must be plain or gzipped, and hold at most {settings.max_body_bytes} bytes"
        return endpoint, respond(error_reply(413, "content_too_long", reason), request)
    if body is None or (body and "json" not in media_type.lower() and endpoint not in _OURS):
        return "forward", await forward(shared.upstream, request, raw)

    incoming = routes.Incoming(
        method=request.method,
        index=index,
        params=params,
        body=body,
        rules=settings.rules,
        max_items=settings.max_msearch_items,
    )
    try:
        if (steps := _steps_for(endpoint, incoming)) is None:
            return "forward", await forward(shared.upstream, request, raw)
        driver = Driver(shared, request)
        answer = await driver.answer(steps)
    except OptionError as error:
        return endpoint, respond(wrong_option(error), request)
    # Counted once the reply has left.
    asyncio.get_running_loop().call_soon(shared.metrics.work, answer.added, request.headers.get("X-Opaque-Id"))
    response = respond(answer.reply, request)
    response.headers.update(driver.cors)
    return endpoint, response


def _steps_for(endpoint: str, incoming: routes.Incoming) -> Steps[Answer] | None:
    try:
        return (_UPSTREAMS.get(endpoint) or _OURS[endpoint])(incoming)
    except OptionError:
        raise
    except Exception:  # a body too odd for us is the upstream's to judge
        log.exception("a search could not be read")
        return None
