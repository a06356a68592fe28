"""Connections to the upstream's nodes. A request goes to a second node only if it never left for the first."""

import asyncio
import contextlib
import io
import itertools
import logging
import socket
import ssl
from collections.abc import AsyncIterable, Callable, Mapping
from typing import Any

import aiohttp
from multidict import CIMultiDict, MultiMapping
from yarl import URL

from es_cluster.proxy import tls
from es_cluster.proxy.telemetry import Metrics, note
from es_cluster.settings import Settings

HEADER_LIMITS: dict[str, Any] = {"max_line_size": 2**16, "max_field_size": 2**16, "read_bufsize": 2**16}

_HOP_BY_HOP = (
    "Connection",
    "Keep-Alive",
    "Proxy-Connection",
    "TE",
    "Trailer",
    "Transfer-Encoding",
    "Upgrade",
    "Host",
    "Expect",
)
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 30.0  # seconds between probes of a node that is down; each pause doubles


class NoAnswer(Exception):
    """The upstream gave no whole reply. The message is for the caller, so it holds no address."""

    def __init__(self, status: int, type: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        self.type = type


def no_answer(error: BaseException) -> NoAnswer:
    """The error for a request that was sent, and so may have been carried out."""
    if isinstance(error, TimeoutError):
        return NoAnswer(504, "upstream_timeout", "the upstream stayed silent for longer than [upstream_timeout]")
    reason = f"the upstream hung up or did not speak HTTP ({type(error).__name__}); it may have carried out the request"
    return NoAnswer(502, "upstream_failed", reason)


def end_to_end(headers: MultiMapping[str], unwanted: tuple[str, ...] = ()) -> CIMultiDict[str]:
    """The headers that belong to a message, not to one connection, less the `unwanted`."""
    kept = CIMultiDict(headers)
    if not "".join(kept.values()).isascii():
        kept = CIMultiDict((name, _as_utf8(value)) for name, value in kept.items())
    for name in _HOP_BY_HOP + unwanted:
        if name in kept:
            del kept[name]
    for listed in headers.getall("Connection", ()):
        for name in listed.split(","):
            kept.popall(name.strip(), None)
    return kept


def _as_utf8(value: str) -> str:
    """aiohttp drops a header's bytes that are not UTF-8, which would turn the user `josé` into the user `jos`."""
    raw = value.encode(errors="surrogateescape")
    return value if raw.decode(errors="replace") == value else raw.decode("latin-1")


async def _never_resend(request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """After a disconnect aiohttp would repeat a PUT, a DELETE, or a GET that moves a scroll."""
    try:
        return await handler(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise no_answer(error) from None


def _socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """Keep-alive probes notice a node that vanished without a word, within about a minute and a half."""
    created = socket.socket(*address[:3])
    created.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in (("TCP_KEEPIDLE", 60), ("TCP_KEEPINTVL", 10), ("TCP_KEEPCNT", 3)):
        if hasattr(socket, option):
            created.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)
    return created


class Upstream:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._nodes = [str(URL(url)).rstrip("/") for url in settings.upstream]
        self.has_prefix = any(URL(node).raw_path != "/" for node in self._nodes)
        self._turns = itertools.cycle([self._nodes[n:] + self._nodes[:n] for n in range(len(self._nodes))])
        self._down: set[str] = set()  # these get a request only if every other node has failed it
        self._probes: dict[str, asyncio.Task[None]] = {}
        self._tls, self._connect_timeout = tls.upstream_context(settings), settings.connect_timeout
        self._metrics = metrics
        self.draining = False  # the proxy is stopping, so callers should not keep their connections
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=self._tls or True, socket_factory=_socket),
            timeout=aiohttp.ClientTimeout(connect=settings.connect_timeout, sock_read=settings.upstream_timeout),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            middlewares=(_never_resend,),
            **HEADER_LIMITS,
        )
        if len(self._nodes) > 1:
            for node in self._nodes:
                self._probes[node] = asyncio.create_task(self._probe(node))

    async def close(self) -> None:
        for probe in self._probes.values():
            probe.cancel()
        await self._session.close()

    async def send(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes | AsyncIterable[bytes] | None
    ) -> aiohttp.ClientResponse:
        """`target` is a path and query, and is sent just as it is: `..` is a legal document id."""
        nodes = next(self._turns)
        if self._down:
            nodes = sorted(nodes, key=self._down.__contains__)
        for node in nodes:
            url = URL(node + target.replace("#", "%23"), encoded=True)
            try:
                response = await self._session.request(method, url, headers=headers, data=body, allow_redirects=False)
            except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
                cause = _cause(error)
                self._failed(node, error)
            except (aiohttp.ClientError, TimeoutError) as error:
                raise no_answer(error) from None
            else:
                self._reached(node)
                return response
        raise NoAnswer(502, "upstream_unreachable", f"es-cluster cannot reach its upstream: {cause}")

    def _failed(self, node: str, error: Exception) -> None:
        self._metrics.failovers.inc()
        if node not in self._down:
            self._down.add(node)
            note(logging.WARNING, "an upstream node cannot be reached", node=node, reason=_cause(error))
            if len(self._nodes) > 1 and self._probes[node].done():
                self._probes[node] = asyncio.create_task(self._probe(node))

    def _reached(self, node: str) -> None:
        if node in self._down:
            self._down.remove(node)
            note(logging.INFO, "an upstream node can be reached again", node=node)

    async def _probe(self, node: str) -> None:
        """Try to connect until it works, so that no caller's request has to find that out."""
        url, pause = URL(node), _FIRST_PAUSE
        secure = self._tls if url.scheme == "https" else None
        while True:
            try:
                async with asyncio.timeout(self._connect_timeout):
                    _, writer = await asyncio.open_connection(url.raw_host, url.port, ssl=secure)
            except OSError as error:
                self._failed(node, error)
                await asyncio.sleep(pause)
                pause = min(2 * pause, _LONGEST_PAUSE)
            else:
                writer.close()
                self._reached(node)
                return

    async def answers(self) -> bool:
        """Whether some node speaks HTTP. A 401 will do: the proxy has no login."""
        for _ in range(min(len(self._nodes), 2)):  # the first may be a node that is not yet known to be down
            with contextlib.suppress(NoAnswer, TimeoutError):
                async with asyncio.timeout(2), await self.send("HEAD", "/", {}, None) as response:
                    return response.status not in (502, 503, 504)
        return False


def _cause(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError | ssl.SSLCertVerificationError):
        return "its certificate could not be verified; see the setting [upstream_ca]"
    if isinstance(error, aiohttp.ClientSSLError | ssl.SSLError):
        return "the TLS handshake failed"
    if isinstance(error, aiohttp.ClientConnectorDNSError | socket.gaierror):
        return "its name is unknown"
    return "connecting timed out" if isinstance(error, TimeoutError) else "the connection was refused or has no route"


async def read_up_to(
    stream: aiohttp.StreamReader, length: int | None, room: Callable[[int], bool], limit: int
) -> tuple[bytes, bool]:
    """What a stream holds, and whether that is all of it. Reading stops soon after `limit` bytes.

    `room` is asked for the bytes, all at once if their `length` is known. If it says no, reading stops at that chunk.
    """
    buffer = io.BytesIO()  # unlike a list of chunks, it gives up its bytes without a copy
    granted = 0
    while chunk := await stream.readany():
        buffer.write(chunk)
        size = buffer.tell()
        if size > granted:
            wanted = max(size, min(length or 0, limit))
            if not room(wanted - granted):
                return buffer.getvalue(), size <= limit and stream.at_eof() and size == len(chunk)
            granted = wanted
        if size > limit:
            return buffer.getvalue(), False
    return buffer.getvalue(), True


async def read_reply(
    reply: aiohttp.ClientResponse, room: Callable[[int], bool], limit: int = 2**62
) -> tuple[bytes, bool]:
    try:
        return await read_up_to(reply.content, reply.content_length, room, limit)
    except (aiohttp.ClientError, TimeoutError) as error:
        raise no_answer(error) from None
