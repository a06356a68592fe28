"""The routes on which a request may be ours: reads it, and either drives its steps or forwards it."""

import asyncio
import contextlib
import re
import zlib
from collections.abc import Callable
from functools import partial
from urllib.parse import unquote

import msgspec
from aiohttp import web
from multidict import CIMultiDict

from es_cluster.options import OptionError
from es_cluster.proxy.budget import Share
from es_cluster.proxy.driver import Driver, Shared
from es_cluster.proxy.forward import SMALL, Relayed, forward, write_reply
from es_cluster.proxy.telemetry import log
from es_cluster.proxy.upstream import NoAnswer, read_up_to
from es_cluster.search import carrot2, multi, routes, typed, unresolved
from es_cluster.search.answer import Answer, failure_reply, may_ask, names_our_key, names_topic_field, wrong_option
from es_cluster.search.request import is_set
from es_cluster.search.steps import Failure, Reply, Steps
from es_cluster.search.wire import error_reply

Route = Callable[[routes.Incoming], Steps[Answer] | None]

_UPSTREAMS: dict[str, Route] = {
    "_search": routes.search,
    "_msearch": multi.multi_search,
    "_async_search": routes.async_search,
    "_field_caps": routes.field_caps,
    "_count": routes.count,
    **{endpoint: partial(unresolved.write_by_query, endpoint) for endpoint in ("_delete_by_query", "_update_by_query")},
    "_reindex": unresolved.reindex,
    "_search/template": unresolved.search_template,
    "_msearch/template": unresolved.multi_search_template,
}
_OURS: dict[str, Route] = {
    "_expand": routes.expand,
    "_parse_query": typed.parse_query,
    "_search_with_clusters": carrot2.search_with_clusters,
    "_algorithms": carrot2.algorithms,
}
_GO = re.compile(r"go-elasticsearch|\bgo=")


def route_of(method: str, path: str) -> tuple[str, str] | None:
    """The endpoint and the index expression, if this is one of the routes."""
    *before, endpoint = path[1:].removesuffix("/").split("/", 3)
    if endpoint == "template" and before:
        endpoint = f"{before.pop()}/template"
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
    """A short reply that we wrote."""
    return web.Response(status=reply.status, headers=_headers(reply, request), body=_body(reply, request))


def _headers(reply: Reply, request: web.BaseRequest) -> CIMultiDict[str]:
    headers = CIMultiDict(reply.headers)
    headers.setdefault("Content-Type", "application/json; charset=UTF-8")
    headers.setdefault("X-Elastic-Product", "Elasticsearch")
    headers.setdefault("Server", "es-cluster")
    if opaque_id := request.headers.get("X-Opaque-Id"):
        headers.setdefault("X-Opaque-Id", opaque_id)
    return headers


def _body(reply: Reply, request: web.BaseRequest) -> bytes:
    written_here = reply.status == 200 or not reply.headers  # else it is the upstream's error, which stays as it is
    if written_here and reply.whole and "pretty" in request.raw_path and is_set(request.query, "pretty"):
        with contextlib.suppress(ValueError):
            return msgspec.json.format(reply.body) + b"\n"
    return reply.body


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


def _parsed_size(body: bytes) -> int:
    """About how much memory a body takes once it is parsed and written out again. A float is the largest value."""
    values = body.count(b",") + body.count(b":")
    return (
        3 * len(body) + 60 * values + 200 * (body.count(b"{") + body.count(b"[")) + 400 * min(body.count(b"."), values)
    )


def _reads_ext(request: web.BaseRequest) -> bool:
    """The typed API of the Go client fails on a reply that has our `ext`. It sends `typed_keys` with each search."""
    meta = request.headers.get("X-Elastic-Client-Meta", "")
    typed = "typed_keys" in request.raw_path or "hl=1" in meta
    return not (typed and _GO.search(f"{request.headers.get('User-Agent', '')} {meta}"))


def _no_room(body: bytes, surely: bool = False) -> NoAnswer | None:
    """The error for a body that we have no memory to parse, unless the upstream can take it as it is."""
    reason = "the proxy has no memory free to read a search of this size: try again, or send a smaller one"
    return NoAnswer(429, "overloaded", reason) if surely or names_our_key(body) else None


def _too_large(limit: int, part: bytes) -> NoAnswer | None:
    """The error for a body over the limit, if this part of it uses `_topic`."""
    reason = f"a request that uses [_topic] may hold at most {limit} bytes: send less, or raise [max_body_bytes]"
    return NoAnswer(413, "content_too_long", reason) if names_topic_field(part) else None


async def handle(shared: Shared, request: web.BaseRequest, endpoint: str, index: str) -> tuple[str, web.StreamResponse]:
    """Returns the response, and the route to count it under."""
    with Share(shared.budget) as share:
        try:
            return await _handle(shared, request, endpoint, index, share)
        except OptionError as error:
            return endpoint, respond(wrong_option(error), request)
        except Failure as failure:
            return endpoint, respond(failure_reply(failure), request)


async def _handle(
    shared: Shared, request: web.BaseRequest, endpoint: str, index: str, share: Share
) -> tuple[str, web.StreamResponse]:
    settings = shared.settings

    def room(size: int) -> bool:
        """A usual search is always read, so that it gets its hits however full the budget is."""
        if share.held + size > 4 * SMALL:
            return share.take(size)
        share.change(size)
        return True

    try:
        async with asyncio.timeout(None if request.content.is_eof() else settings.idle_timeout):
            raw, whole = await read_up_to(request.content, request.content_length, room, settings.max_body_bytes)
    except TimeoutError:
        raise NoAnswer(408, "request_timeout", "the body did not arrive within [idle_timeout]") from None
    body = _decoded(request, raw, settings.max_body_bytes) if whole else None
    params = dict(request.query.items()) if "?" in request.raw_path else {}
    media_type = request.headers.get("Content-Type", "")
    if not raw and "source" in params and "source_content_type" in params:
        body, media_type = params.pop("source").encode(errors="replace"), params.pop("source_content_type")
    if whole:
        may_parse = body is not None and (endpoint in _OURS or bool(settings.rules) or may_ask(body))
        crowded = may_parse and not room(_parsed_size(body or b""))
    else:
        crowded = max(len(raw), request.content_length or 0) <= settings.max_body_bytes
    if crowded and (
        error := _no_room(body or raw, endpoint in _OURS or (not whole and "Content-Encoding" in request.headers))
    ):
        raise error
    if endpoint in _OURS and body is None:
        reason = f"the body must be plain or gzipped, and hold at most {settings.max_body_bytes} bytes"
        return endpoint, respond(error_reply(413, "content_too_long", reason), request)
    objection = _no_room if crowded else partial(_too_large, settings.max_body_bytes) if body is None else None
    if objection and (error := objection(raw)):
        raise error

    steps = None
    if body is not None and not crowded:
        incoming = routes.Incoming(
            method=request.method,
            index=index,
            params=params,
            body=body,
            rules=settings.rules,
            max_items=settings.max_msearch_items,
            has_room=lambda text: room(_parsed_size(text)),
            reads_ext=not settings.rules or _reads_ext(request),
        )
        is_json = not body or "json" in media_type.lower() or endpoint in _OURS
        steps = _steps_for(endpoint, incoming) if is_json else routes.unparsed(incoming, endpoint)
        del incoming
    if steps is None:
        del body
        share.change(len(raw) - share.held)
        return "forward", await forward(shared, request, raw, objection)
    del raw, body
    with contextlib.closing(Driver(shared, request, share)) as driver:
        return endpoint, await _answer(shared, request, share, driver, steps)


async def _answer(
    shared: Shared, request: web.BaseRequest, share: Share, driver: Driver, steps: Steps[Answer]
) -> web.StreamResponse:
    answer = await driver.answer(steps)
    # Counted once the reply has left.
    asyncio.get_running_loop().call_soon(shared.metrics.work, answer.added, request.headers.get("X-Opaque-Id"))
    response = Relayed(status=answer.reply.status, headers=_headers(answer.reply, request))
    response.headers.update(driver.cors)
    body, end = _body(answer.reply, request), answer.end
    rest = driver.unread.content if driver.unread and not answer.reply.whole else None
    del answer  # while a slow caller reads, only the reply is held
    share.change(len(body) - share.held)
    if rest is None:
        response.content_length = len(body)
    await write_reply(shared, request, response, body, rest, end)
    return response


def _steps_for(endpoint: str, incoming: routes.Incoming) -> Steps[Answer] | None:
    try:
        return (_UPSTREAMS.get(endpoint) or _OURS[endpoint])(incoming)
    except (OptionError, Failure):
        raise
    except Exception:  # a body too odd for us is the upstream's to judge
        log.exception("a search could not be read")
        return None
