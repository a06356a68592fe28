"""Callers' connections. Idle ones are closed after a while, and sooner if the process runs short of open files."""

import asyncio
import contextlib
import logging
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from aiohttp import web

from es_cluster.proxy.telemetry import note

_WANTED_FILES = 65_536
_OWN_FILES = 128  # kept for workers' pipes, logs and our extra searches
_QUIET = 60.0  # seconds between two warnings that connections ran short
_STALL = 2.0  # seconds without progress, after which a reader counts as stalled
_STREAM_BYTES = 768 * 2**10  # in the buffers of both connections of a stalled reply, as measured


def raise_file_limit() -> int:
    """Raise the soft limit on open files toward the hard limit, and return it. Many systems start it at 1,024."""
    if sys.platform == "win32":
        return _WANTED_FILES
    import resource

    soft, hard = (
        sys.maxsize if limit == resource.RLIM_INFINITY else limit
        for limit in resource.getrlimit(resource.RLIMIT_NOFILE)
    )
    if soft < (wanted := min(hard, _WANTED_FILES)):
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
            note(logging.INFO, "raised the limit on open files", before=soft, limit=wanted)
            return wanted
    return soft


class StalledReaders:
    """Callers that have stopped reading. If their buffers pass `most_bytes`, the one that stopped first is dropped."""

    def __init__(self, most_bytes: int) -> None:
        self._most = max(most_bytes // _STREAM_BYTES, 1)
        self._stalled: dict[web.RequestHandler, None] = {}

    @contextlib.contextmanager
    def writing_to(self, caller: web.RequestHandler) -> Iterator[None]:
        timer = asyncio.get_running_loop().call_later(_STALL, self._add, caller)
        try:
            yield
        finally:
            timer.cancel()
            self._stalled.pop(caller, None)

    def _add(self, caller: web.RequestHandler) -> None:
        self._stalled[caller] = None
        if len(self._stalled) > self._most:
            del self._stalled[first := next(iter(self._stalled))]
            note(logging.WARNING, "too many callers have stopped reading, so one is dropped", most=self._most)
            if first.transport:
                first.transport.abort()


class Server(web.Server):
    """A connection is idle from when it opens, or its last reply is written, until its next headers are complete."""

    def __init__(
        self,
        handle: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]],
        idle_timeout: float,
        files: int,
        **options: Any,
    ) -> None:
        super().__init__(self._handle, keepalive_timeout=2 * idle_timeout, **options)
        self._inner, self._idle_timeout = handle, idle_timeout
        self._most = max((files - _OWN_FILES) // 2, 16)  # each may need a second file, for the upstream
        self.open: set[web.RequestHandler] = set()
        self._idle_since: dict[web.RequestHandler, float] = {}  # the longest idle first
        self._warned = -_QUIET

    def connection_made(self, handler: web.RequestHandler, transport: asyncio.Transport) -> None:
        super().connection_made(handler, transport)
        self.open.add(handler)
        self._idle_since[handler] = now = time.monotonic()
        if len(self.open) > self._most:
            # If every other connection is busy, this is the new one, whose own set-up must finish first.
            asyncio.get_running_loop().call_soon(self._close_longest_idle)
            if now - self._warned >= _QUIET:
                self._warned = now
                note(logging.WARNING, "too many connections for the limit on open files", most=self._most)

    def connection_lost(self, handler: web.RequestHandler, exc: BaseException | None = None) -> None:
        super().connection_lost(handler, exc)
        self.open.discard(handler)
        self._idle_since.pop(handler, None)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        self._idle_since.pop(request.protocol, None)
        try:
            return await self._inner(request)
        finally:
            if request.protocol in self.open:
                self._idle_since[request.protocol] = time.monotonic()

    def _close_longest_idle(self) -> None:
        if handler := next(iter(self._idle_since), None):
            del self._idle_since[handler]
            if handler.transport:
                handler.transport.abort()  # `close` would wait for a caller that does not read

    async def close_idle(self) -> None:
        """Runs until it is cancelled."""
        while True:
            now = time.monotonic()
            left = next(iter(self._idle_since.values()), now) + self._idle_timeout - now
            if left > 0:
                await asyncio.sleep(left)
            else:
                self._close_longest_idle()
