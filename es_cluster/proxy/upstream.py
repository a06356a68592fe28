"""Connections to the upstream's nodes. A request goes to a second node only if it never left for the first."""

import asyncio
import itertools
import logging
import socket
import time
from collections.abc import AsyncIterable, Mapping
from typing import Any

import aiohttp
from multidict import CIMultiDict, MultiMapping
from yarl import URL

from es_cluster.proxy import tls
from es_cluster.proxy.telemetry import Metrics, note
from es_cluster.settings import Settings

HEADER_LIMITS: dict[str, Any] = {"max_line_size": 2**16, "max_field_size": 2**16}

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
_REST = 5.0  # seconds for which a node that could not be reached is tried last


class NoAnswer(Exception):
    """The upstream gave no whole reply. The message is for the caller, so it holds no address."""

    def __init__(self, status: int, type: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        self.type = type


def no_answer(error: BaseException) -> NoAnswer:
    """For a request that had already left."""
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
        self._resting: dict[str, float] = {}
        self._metrics = metrics
        self.draining = False  # the proxy is stopping, so callers should not keep their connections
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=tls.upstream_context(settings) or True, socket_factory=_socket),
            timeout=aiohttp.ClientTimeout(connect=settings.connect_timeout, sock_read=settings.upstream_timeout),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            middlewares=(_never_resend,),
            **HEADER_LIMITS,
        )

    async def close(self) -> None:
        await self._session.close()

    async def send(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes | AsyncIterable[bytes] | None
    ) -> aiohttp.ClientResponse:
        """`target` is a path and query, and is sent just as it is: `..` is a legal document id."""
        nodes = next(self._turns)
        if self._resting:
            nodes = sorted(nodes, key=lambda node: self._resting.get(node, 0) > time.monotonic())
        for node in nodes:
            url = URL(node + target.replace("#", "%23"), encoded=True)
            try:
                response = await self._session.request(method, url, headers=headers, data=body, allow_redirects=False)
            except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
                cause = _cause(error)
                self._rest(node, error)
            except (aiohttp.ClientError, TimeoutError) as error:
                raise no_answer(error) from None
            else:
                self._resting.pop(node, None)
                return response
        raise NoAnswer(502, "upstream_unreachable", f"es-cluster cannot reach its upstream: {cause}")

    def _rest(self, node: str, error: Exception) -> None:
        self._metrics.failovers.inc()
        now = time.monotonic()
        if self._resting.get(node, 0) < now:
            self._resting[node] = now + _REST
            note(logging.WARNING, "an upstream node cannot be reached", node=node, reason=_cause(error))

    async def answers(self) -> bool:
        """Whether some node speaks HTTP. A 401 will do: the proxy has no login."""
        try:
            async with asyncio.timeout(2), await self.send("HEAD", "/", {}, None) as response:
                return response.status not in (502, 503, 504)
        except (NoAnswer, TimeoutError):
            return False


def _cause(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "its certificate could not be verified; see the setting [upstream_ca]"
    if isinstance(error, aiohttp.ClientSSLError):
        return "the TLS handshake failed"
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return "its name is unknown"
    return "connecting timed out" if isinstance(error, TimeoutError) else "the connection was refused or has no route"


async def read_up_to(stream: aiohttp.StreamReader, limit: int) -> tuple[bytes, bool]:
    """What a stream holds, and whether that is all of it. Reading stops soon after `limit` bytes."""
    chunks, size = [], 0
    while size <= limit and (chunk := await stream.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks), size <= limit


async def read_reply(reply: aiohttp.ClientResponse, limit: int = 2**62) -> tuple[bytes, bool]:
    try:
        return await read_up_to(reply.content, limit)
    except (aiohttp.ClientError, TimeoutError) as error:
        raise no_answer(error) from None
