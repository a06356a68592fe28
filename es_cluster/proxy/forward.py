"""Everything that is not ours is streamed through untouched, both ways."""

import logging
import re
from collections.abc import AsyncIterator

import aiohttp
from aiohttp import web

from es_cluster.proxy.telemetry import note
from es_cluster.proxy.upstream import Upstream, end_to_end, no_answer, read_reply
from es_cluster.search.wire import dumps

_SMALL = 2**16  # a body up to this size is sent in one piece with its headers
_SNIFF = re.compile(r"/_nodes(/[^/]+)?/([\w,]+,)?http(,[\w,]+)?/?")
_ADDRESS = re.compile(rb'("http"\s*:\s*\{[^{}]*?"publish_address"\s*:\s*)"[^"]*"')
_ADDED_BY_AIOHTTP = ("Server", "Date", "Content-Type")


def target_of(request: web.BaseRequest) -> str:
    """The path and query as the caller typed them."""
    raw = request.raw_path
    return raw if raw.startswith("/") else "/" + request.rel_url.raw_path_qs.lstrip("/")


class _Relayed(web.StreamResponse):
    """A reply with just the upstream's headers."""

    _send_headers_immediately = False  # they go out with the first chunk

    async def _prepare_headers(self) -> None:
        absent = [name for name in _ADDED_BY_AIOHTTP if name not in self.headers]
        await super()._prepare_headers()
        for name in absent:
            self.headers.popall(name, None)


async def _rest_of(request: web.BaseRequest, start: bytes) -> AsyncIterator[bytes]:
    if start:
        yield start
    async for chunk in request.content.iter_any():
        yield chunk


async def forward(upstream: Upstream, request: web.BaseRequest, start: bytes = b"") -> web.StreamResponse:
    """`start` is as much of the body as has been read already."""
    length = request.content_length
    if length is not None and length <= _SMALL and not request.content.at_eof():
        start += await request.content.read()
    body = (start or None) if request.content.at_eof() else _rest_of(request, start)
    async with await upstream.send(request.method, target_of(request), end_to_end(request.headers), body) as reply:
        response = _Relayed(status=reply.status, reason=reply.reason, headers=end_to_end(reply.headers))
        if upstream.draining:
            response.force_close()
        try:
            chunk = await reply.content.readany()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise no_answer(error) from None
        try:
            await response.prepare(request)
            while not reply.content.at_eof():
                await response.write(chunk)
                chunk = await reply.content.readany()
            await response.write_eof(chunk)
        except (aiohttp.ClientError, OSError) as error:
            # The status has gone out, so only a broken connection can tell the caller that the reply is cut short.
            note(logging.WARNING, "a reply was cut short", exception=type(error).__name__)
            if request.transport:
                request.transport.abort()
        return response


def is_sniffing(request: web.BaseRequest, path: str) -> bool:
    return request.method == "GET" and _SNIFF.fullmatch(path.replace("%2C", ",")) is not None


async def forward_sniffing(upstream: Upstream, request: web.BaseRequest, address: str | None) -> web.StreamResponse:
    """Give every node the proxy's address, so that a client that sniffs stays here."""
    if not address:
        address = request.host
        if not re.search(r":\d+$", address):
            address += ":443" if request.secure else ":80"
    headers = end_to_end(request.headers, ("Accept-Encoding", "Content-Length"))
    async with await upstream.send("GET", target_of(request), headers, None) as reply:
        body, _ = await read_reply(reply)
    body = _ADDRESS.sub(lambda found: found[1] + dumps(address), body)
    response = _Relayed(status=reply.status, reason=reply.reason, headers=end_to_end(reply.headers))
    response.content_length = len(body)
    await response.prepare(request)
    await response.write_eof(body)
    return response
