"""The server: starts its parts, sends each request to the one that answers it, and drains."""

import asyncio
import contextlib
import gc
import logging
import re
import socket
import threading
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future
from typing import Any
from urllib.parse import unquote

from aiohttp import web

from es_cluster import api
from es_cluster.options import Resources
from es_cluster.proxy import connections, pages, searches, tls
from es_cluster.proxy.driver import Shared
from es_cluster.proxy.forward import forward, forward_sniffing, is_sniffing, target_of
from es_cluster.proxy.pool import Pool, default_size
from es_cluster.proxy.telemetry import Metrics, json_logs, log, note
from es_cluster.proxy.upstream import HEADER_LIMITS, NoAnswer, Upstream
from es_cluster.search.wire import error_reply
from es_cluster.settings import Settings, SettingsError

_LOGIN = re.compile(r"(basic|apikey|bearer) +\S+", re.IGNORECASE)
_CALLER_LEFT = 499


class _Proxy:
    def __init__(self, shared: Shared, resources: asyncio.Future[Resources]) -> None:
        self._shared = shared
        self._pages = pages.Pages(shared, resources)
        self._needs_login = bool(shared.settings.upstream_cert) and shared.settings.upstream_cert_for == "logins"
        self._open = 0
        shared.metrics.gauge("open_requests", "Requests being answered.", lambda: self._open)
        shared.metrics.gauge("pending", "Requests being clustered or expanded.", lambda: shared.pending)
        shared.metrics.gauge("buffer_bytes", "Bytes held for callers.", lambda: shared.budget.held)

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        started, route, status = time.perf_counter(), "forward", _CALLER_LEFT
        self._open += 1
        try:
            try:
                route, response = await self._route(request)
            except NoAnswer as error:
                response = searches.respond(error_reply(error.status, error.type, str(error)), request)
            except web.RequestPayloadError:
                response = searches.respond(error_reply(400, "bad_request", "the body's chunks are malformed"), request)
            except Exception:
                log.exception("unexpected fault")
                response = searches.respond(
                    error_reply(500, "internal_error", "es-cluster failed; its log has more"), request
                )
            if not response.prepared:  # sent here, so that a drain waits for it
                if self._shared.upstream.draining:
                    response.force_close()
                with contextlib.suppress(ConnectionError):
                    await response.prepare(request)
                    await response.write_eof()
            status = response.status
            return response
        finally:
            self._open -= 1
            seconds = time.perf_counter() - started
            self._shared.metrics.request(route, status, seconds)
            if log.isEnabledFor(logging.DEBUG):
                fields = {"method": request.method, "route": route, "status": status, "ms": round(seconds * 1000, 2)}
                note(logging.DEBUG, "request", **fields, opaque_id=request.headers.get("X-Opaque-Id"))

    async def _route(self, request: web.BaseRequest) -> tuple[str, web.StreamResponse]:
        upstream = self._shared.upstream
        path = target_of(request).partition("?")[0]
        if path == pages.PREFIX or path.startswith(pages.PREFIX + "/"):
            return "own", await self._pages.handle(request, path)
        if self._needs_login and not _LOGIN.fullmatch(request.headers.get("Authorization", "")):
            response = searches.respond(
                error_reply(401, "security_exception", "missing authentication credentials"), request
            )
            response.headers["WWW-Authenticate"] = 'Basic realm="security", charset="UTF-8"'
            return "refused", response
        if upstream.has_prefix and _climbs(path):
            return "refused", searches.respond(
                error_reply(400, "bad_request", "the path leads out of the upstream"), request
            )
        if request.headers.get("Expect", "").lower() == "100-continue":
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            request.writer.output_size = 0  # aiohttp would take that for the start of the reply
        if found := searches.route_of(request.method, path):
            return await searches.handle(self._shared, request, *found)
        if path.startswith("/_nodes/") and is_sniffing(request, path):
            return "forward", await forward_sniffing(self._shared, request)
        return "forward", await forward(self._shared, request)

    async def drain(self) -> None:
        """aiohttp's own shutdown stops reading at once, which would cut off an upload."""
        self._shared.upstream.draining = True
        deadline = time.monotonic() + self._shared.settings.drain_timeout
        while self._open and time.monotonic() < deadline:
            await asyncio.sleep(0.02)


def _climbs(path: str) -> bool:
    """Whether a gateway that resolves `..` would take this path out of the upstream's prefix."""
    depth = 0
    for segment in re.split(r"[/\\]", unquote(path)):
        name = segment.partition(";")[0]
        depth += -1 if name == ".." else name not in ("", ".")
        if depth < 0:
            return True
    return False


def _bind(settings: Settings) -> socket.socket:
    try:
        found = socket.getaddrinfo(settings.host, settings.port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        with contextlib.ExitStack() as on_failure:
            listener = on_failure.enter_context(socket.socket(family, kind, protocol))
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(address)
            on_failure.pop_all()
    except OSError as error:
        raise SettingsError(f"cannot listen on {settings.host}:{settings.port}: {error.strerror}") from None
    return listener


def _settle(settings: Settings) -> asyncio.Future[Resources]:
    """In a daemon thread: `asyncio.to_thread` would make a proxy that is told to stop wait for a download."""
    found: Future[Resources] = Future()
    found.set_running_or_notify_cancel()

    def settle() -> None:
        try:
            found.set_result(api.settle(settings.word_vectors, settings.collection, settings.encoder))
        except Exception as error:
            found.set_exception(error)

    threading.Thread(target=settle, daemon=True).start()
    return asyncio.wrap_future(found)


@contextlib.asynccontextmanager
async def running(settings: Settings) -> AsyncIterator[str]:
    if not settings.upstream:
        raise SettingsError("setting [upstream] is needed: the URL of Elasticsearch or OpenSearch")
    async with contextlib.AsyncExitStack() as stack:
        stack.enter_context(json_logs(settings.log_level))
        context = tls.server_context(settings)
        listener = stack.enter_context(_bind(settings))
        metrics = Metrics()
        upstream = Upstream(settings, metrics)
        stack.push_async_callback(upstream.close)
        files = connections.raise_file_limit()
        # A job may outlast its caller, since replacing its worker would cost more. It may not outlast any deadline.
        pool = Pool(settings.workers or default_size(), metrics, longest_job=settings.deadline + 1)
        resources = _settle(settings)
        await stack.enter_async_context(pool.running(resources))

        proxy = _Proxy(Shared(settings, upstream, pool, metrics), resources)
        options: dict[str, Any] = {"access_log": None, "logger": log, "auto_decompress": False, **HEADER_LIMITS}
        server = connections.Server(proxy.handle, settings.idle_timeout, files, handler_cancellation=True, **options)
        metrics.gauge("connections", "Callers' open connections.", lambda: len(server.open))
        stack.callback(asyncio.create_task(server.close_idle()).cancel)
        runner = web.ServerRunner(server, shutdown_timeout=1)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        site = web.SockSite(runner, listener, ssl_context=context, backlog=1024)
        await site.start()
        host, port = listener.getsockname()[:2]
        url = f"{'https' if context else 'http'}://{f'[{host}]' if ':' in host else host}:{port}"
        gc.freeze()  # a full collection over the imported modules would stall every open request
        bytes(2**22)  # once it has freed a block so large, glibc keeps a window's pages rather than fault them in anew
        note(logging.INFO, "listening", url=url, workers=pool.size, open_files=files)
        try:
            for missing in pages.missing_models(await asyncio.shield(resources)):
                note(logging.WARNING, "a model is missing", type=missing.type, reason=missing.reason)
            await pool.warm()
            note(logging.INFO, "the workers have started", url=url)
            yield url
        finally:
            await site.stop()
            note(logging.INFO, "draining")
            await proxy.drain()
