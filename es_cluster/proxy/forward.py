"""Everything that is not ours is streamed through untouched, both ways."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Callable

import aiohttp
from aiohttp import web

from es_cluster.proxy.budget import Share
from es_cluster.proxy.driver import Shared
from es_cluster.proxy.telemetry import note
from es_cluster.proxy.upstream import NoAnswer, end_to_end, no_answer, read_reply
from es_cluster.search.wire import dumps

SMALL = 2**16  # a body up to this size is sent in one piece with its headers
_OVERLAP = 64  # bytes of one chunk that are looked at again with the next
_SNIFF = re.compile(r"/_nodes(/[^/]+)?/([\w,]+,)?http(,[\w,]+)?/?")
_ADDRESS = re.compile(rb'("http"\s*:\s*\{[^{}]*?"publish_address"\s*:\s*)"[^"]*"')
_ADDED_BY_AIOHTTP = ("Server", "Date", "Content-Type")


def target_of(request: web.BaseRequest) -> str:
    """The path and query as the caller typed them."""
    raw = request.raw_path
    return raw if raw.startswith("/") else "/" + request.rel_url.raw_path_qs.lstrip("/")


class Relayed(web.StreamResponse):
    """A reply with just the headers that it is given."""

    _send_headers_immediately = False  # they go out with the first chunk

    async def _prepare_headers(self) -> None:
        absent = [name for name in _ADDED_BY_AIOHTTP if name not in self.headers]
        await super()._prepare_headers()
        for name in absent:
            self.headers.popall(name, None)


async def forward(
    shared: Shared,
    request: web.BaseRequest,
    start: bytes = b"",
    objection: Callable[[bytes], NoAnswer | None] | None = None,
) -> web.StreamResponse:
    """`start` is as much of the body as has been read already.

    `objection` sees the rest of the body as it passes. If it returns an error, the upstream never gets a whole request.
    """
    length = request.content_length
    if length is not None and length <= SMALL and not request.content.at_eof():
        start += await request.content.read()
    objections: list[NoAnswer] = []

    async def chunks() -> AsyncIterator[bytes]:
        last = start
        if start:
            yield start
        async for chunk in request.content.iter_any():
            if objection and (error := objection(last[-_OVERLAP:] + chunk)):
                objections.append(error)
                raise error
            last = last[-_OVERLAP:] + chunk if objection else b""
            yield chunk

    body = (start or None) if request.content.at_eof() else chunks()
    try:
        reply = await shared.upstream.send(request.method, target_of(request), end_to_end(request.headers), body)
    except NoAnswer as error:
        raise (objections or [error])[0] from None
    async with reply:
        response = Relayed(status=reply.status, reason=reply.reason, headers=end_to_end(reply.headers))
        try:
            chunk = await reply.content.readany()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise no_answer(error) from None
        await write_reply(shared, request, response, chunk, reply.content)
        return response


async def write_reply(
    shared: Shared,
    request: web.BaseRequest,
    response: web.StreamResponse,
    start: bytes,
    rest: aiohttp.StreamReader | None = None,
    end: bytes = b"",
) -> None:
    """Send `start`, `rest` and `end` as fast as the caller reads. A caller that stops reading is hung up on."""

    async def write(data: bytes) -> None:
        for at in range(0, len(data), 4 * SMALL):
            async with asyncio.timeout(shared.settings.idle_timeout):
                with shared.stalled.writing_to(request.protocol):
                    await response.write(data[at : at + 4 * SMALL])

    if shared.upstream.draining:
        response.force_close()
    try:
        await response.prepare(request)
        if len(start) <= SMALL and (rest is None or rest.at_eof()):
            await response.write_eof(start + end)
            return
        await write(start)
        while rest and (chunk := await rest.readany()):
            await write(chunk)
        async with asyncio.timeout(shared.settings.idle_timeout):
            await response.write_eof(end)
    except (aiohttp.ClientError, OSError) as error:
        # The status has gone out, so only a broken connection can tell the caller that the reply is cut short.
        note(logging.WARNING, "a reply was cut short", exception=type(error).__name__)
        if request.transport:
            request.transport.abort()


def is_sniffing(request: web.BaseRequest, path: str) -> bool:
    return request.method == "GET" and _SNIFF.fullmatch(path.replace("%2C", ",")) is not None


async def forward_sniffing(shared: Shared, request: web.BaseRequest) -> web.StreamResponse:
    """Give every node the proxy's address, so that a client that sniffs stays here."""
    if not (address := shared.settings.publish_address):
        address = request.host
        if not re.search(r":\d+$", address):
            address += ":443" if request.secure else ":80"
    headers = end_to_end(request.headers, ("Accept-Encoding", "Content-Length"))
    with Share(shared.budget) as share:
        async with await shared.upstream.send("GET", target_of(request), headers, None) as reply:
            body, whole = await read_reply(reply, share.take)
        if not whole:
            raise NoAnswer(429, "overloaded", "the proxy has no memory free for the list of nodes")
        body = _ADDRESS.sub(lambda found: found[1] + dumps(address), body)
        response = Relayed(status=reply.status, reason=reply.reason, headers=end_to_end(reply.headers))
        response.content_length = len(body)
        await write_reply(shared, request, response, body)
    return response
