"""Carries out the steps of one request, as its caller, under one deadline."""

import asyncio
import hashlib
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from aiohttp import ClientResponse, web
from multidict import CIMultiDict

from es_cluster.proxy.pool import Pool
from es_cluster.proxy.telemetry import Metrics
from es_cluster.proxy.upstream import NoAnswer, Upstream, end_to_end, read_reply
from es_cluster.search.request import with_query
from es_cluster.search.steps import Beside, Compute, Failure, Fetch, Page, Reply, Step, Steps, Together, TooLarge, drive
from es_cluster.settings import Settings

S = TypeVar("S")
T = TypeVar("T")

_OF_THE_BODY = ("Content-Length", "Content-Encoding", "Content-MD5", "Content-Digest", "Digest")
_TRACING = {"x-opaque-id", "traceparent", "tracestate", "elastic-apm-traceparent", "x-request-id", "x-amzn-trace-id"}
_COMPATIBLE = re.compile(r"compatible-with=\d+")
_AT_ONCE = 4  # items of one `_msearch`
_REMEMBERED = 256


class Shared:
    """What the requests of one proxy have in common."""

    def __init__(self, settings: Settings, upstream: Upstream, pool: Pool, metrics: Metrics) -> None:
        self.settings, self.upstream, self.pool, self.metrics = settings, upstream, pool, metrics
        self.pending = 0
        self._replies: dict[bytes, Reply] = {}

    def recall(self, key: bytes) -> Reply | None:
        return self._replies.get(key)

    def remember(self, key: bytes, reply: Reply) -> None:
        if key not in self._replies:
            if not self.settings.field_cache or len(self._replies) >= _REMEMBERED:
                return
            asyncio.get_running_loop().call_later(self.settings.field_cache, self._replies.pop, key)
        self._replies[key] = reply


def _json_type(like: str) -> str:
    """JSON, in the compatibility mode of another header: Elasticsearch demands that Accept and Content-Type agree."""
    found = _COMPATIBLE.search(like)
    return f"application/vnd.elasticsearch+json; {found[0]}" if found else "application/json"


class Driver:
    def __init__(self, shared: Shared, request: web.BaseRequest) -> None:
        self._shared, self._loop = shared, asyncio.get_running_loop()
        self._method, self._had_body = request.method, request.body_exists
        self._headers = end_to_end(request.headers, _OF_THE_BODY)
        self._headers["Accept-Encoding"] = "identity"
        self._fetch_headers = headers = self._headers.copy()
        like = headers.pop("Content-Type", "") if self._had_body else headers.get("Accept", "")
        headers["Accept"] = headers["Content-Type"] = _json_type(like)
        self.cors: dict[str, str] = {}  # the upstream's word on who may read a reply that is made from its data
        self._admitted = shared.pending < shared.settings.max_pending
        self._deadline = self._loop.time() + shared.settings.deadline

    async def answer(self, steps: Steps[T]) -> T:
        self._shared.pending += self._admitted
        try:
            return await drive(steps, self._take)
        finally:
            self._shared.pending -= self._admitted

    def _take(self, step: Step) -> Awaitable[Any]:
        if isinstance(step, Fetch):
            return self._in_time(self._fetch, step, step.optional) if step.body else self._listing(step)
        if isinstance(step, Compute):
            return self._in_time(self._shared.pool.compute, step)
        if isinstance(step, Beside):
            return self._beside(step)
        if isinstance(step, Together):
            turns = asyncio.Semaphore(_AT_ONCE)
            return asyncio.gather(*(self._in_turn(turns, steps) for steps in step.each))
        return self._page(step)

    async def _in_turn(self, turns: asyncio.Semaphore, steps: Steps[T]) -> T:
        async with turns:
            return await drive(steps, self._take)

    async def _beside(self, step: Beside) -> tuple[Reply, Any]:
        work = self._loop.create_task(drive(step.steps, self._take))
        try:
            # The window leaves first, as all else waits for it. aiohttp takes a turn to prepare it, and one to send it.
            await asyncio.sleep(0)
            await asyncio.sleep(0)
            reply = await self._page(step.page)
            return reply, (await work if reply.status == 200 else None)
        finally:
            work.cancel()

    async def _in_time(self, take: Callable[[S], Awaitable[T]], step: S, optional: bool = False) -> T:
        settings = self._shared.settings
        if not self._admitted:
            raise Failure("overloaded", f"{settings.max_pending} requests are being clustered or expanded already")
        left = self._deadline - self._loop.time()
        try:
            if left <= 0:
                raise TimeoutError
            async with asyncio.timeout(left / 2 if optional else left):
                return await take(step)
        except TimeoutError:
            raise Failure("deadline_exceeded", f"it did not fit in the deadline of {settings.deadline:g} s") from None
        except NoAnswer as error:
            raise Failure(error.type, str(error)) from None

    async def _page(self, page: Page) -> Reply:
        method, headers = self._method, self._headers
        if page.body and not self._had_body:
            method, headers = "POST", headers.copy()
            headers["Content-Type"] = _json_type(headers.get("Accept", ""))
        target = with_query(page.path, page.params)
        async with await self._shared.upstream.send(method, target, headers, page.body or None) as reply:
            body, _ = await read_reply(reply)
        return _as_reply(reply, body)

    async def _listing(self, fetch: Fetch) -> Reply:
        """A request with no body, whose reply is remembered for its caller."""
        key = _caller_key(fetch, self._fetch_headers)
        if fetch.reusable and (recalled := self._shared.recall(key)):
            return recalled
        reply = await self._in_time(self._fetch, fetch, fetch.optional)
        if reply.status == 200:
            self._shared.remember(key, reply)
        return reply

    async def _fetch(self, fetch: Fetch) -> Reply:
        shared, started = self._shared, time.perf_counter()
        method, target = "POST" if fetch.body else "GET", with_query(fetch.path, fetch.params)
        async with await shared.upstream.send(method, target, self._fetch_headers, fetch.body) as reply:
            body, whole = await read_reply(reply, shared.settings.max_window_bytes)
        self._loop.call_soon(shared.metrics.extra_seconds.observe, time.perf_counter() - started)
        if not whole:
            raise TooLarge(shared.settings.max_window_bytes, body)
        if "Origin" in self._headers:
            headers = end_to_end(reply.headers).items()
            self.cors |= {name: value for name, value in headers if name.lower().startswith("access-control-")}
        return Reply(200, body) if reply.status == 200 else _as_reply(reply, body)


def _as_reply(reply: ClientResponse, body: bytes) -> Reply:
    return Reply(reply.status, body, list(end_to_end(reply.headers, ("Content-Length",)).items()))


def _caller_key(fetch: Fetch, headers: CIMultiDict[str]) -> bytes:
    """Any header might be a credential, so all count but those known to change with every request."""
    identity = [(name, value) for name, value in headers.items() if name.lower() not in _TRACING]
    return hashlib.blake2b(ascii((fetch.path, fetch.params, identity)).encode()).digest()
