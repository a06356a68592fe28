"""Carries out the steps of one request, as its caller, under one deadline and within its share of memory."""

import asyncio
import contextlib
import hashlib
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from aiohttp import ClientResponse, web
from multidict import CIMultiDict

from es_cluster.proxy.budget import Budget, NoRoom, Share
from es_cluster.proxy.connections import StalledReaders
from es_cluster.proxy.pool import Pool, Usage
from es_cluster.proxy.telemetry import Metrics
from es_cluster.proxy.upstream import NoAnswer, Upstream, end_to_end, read_reply
from es_cluster.search.answer import failure_reply
from es_cluster.search.request import with_query
from es_cluster.search.steps import Beside, Compute, Failure, Fetch, Page, Reply, Step, Steps, Together, TooLarge, drive
from es_cluster.settings import Settings

T = TypeVar("T")

_OF_THE_BODY = ("Content-Length", "Content-Encoding", "Content-MD5", "Content-Digest", "Digest")
_TRACING = {"x-opaque-id", "traceparent", "tracestate", "elastic-apm-traceparent", "x-request-id", "x-amzn-trace-id"}
_COMPATIBLE = re.compile(r"compatible-with=\d+")
_AT_ONCE = 4  # items of one `_msearch`
_LARGE = 4 * 2**20  # bytes of a window
_ALWAYS_SENT = 2**18  # bytes of a page's body
_REMEMBERED = 256  # lists of fields; together they take at most an eighth of the budget


class Shared:
    """What the requests of one proxy have in common."""

    def __init__(self, settings: Settings, upstream: Upstream, pool: Pool, metrics: Metrics) -> None:
        self.settings, self.upstream, self.pool, self.metrics = settings, upstream, pool, metrics
        self.budget = Budget(settings.buffer_bytes)
        self.stalled = StalledReaders(settings.buffer_bytes)
        self.pending = 0
        self._replies: dict[bytes, Reply] = {}
        self._replies_share = Share(self.budget)

    def recall(self, key: bytes) -> Reply | None:
        return self._replies.get(key)

    def remember(self, key: bytes, reply: Reply) -> None:
        self._forget(key)
        size, share = len(reply.body), self._replies_share
        fits = len(self._replies) < _REMEMBERED and share.held + size <= self.budget.limit // 8
        if self.settings.field_cache and fits and share.take(size):
            self._replies[key] = reply
            asyncio.get_running_loop().call_later(self.settings.field_cache, self._forget, key)

    def _forget(self, key: bytes) -> None:
        if reply := self._replies.pop(key, None):
            self._replies_share.change(-len(reply.body))


def _json_type(like: str) -> str:
    """JSON, in the compatibility mode of another header: Elasticsearch demands that Accept and Content-Type agree."""
    found = _COMPATIBLE.search(like)
    return f"application/vnd.elasticsearch+json; {found[0]}" if found else "application/json"


@dataclass
class _Branch:
    """The bytes that one generator has been sent. Those that went into a later computing step end with it."""

    share: Share
    held: int = 0
    used_up: int = 0
    computing_since: float | None = None

    def take(self, size: int) -> bool:
        if fits := self.share.take(size):
            self.held += size
        return fits

    def keep_only(self, size: int) -> None:
        self.share.change(size - self.held)
        self.held = size


class Driver:
    def __init__(self, shared: Shared, request: web.BaseRequest, share: Share) -> None:
        self._shared, self._share, self._loop = shared, share, asyncio.get_running_loop()
        self._method, self._had_body = request.method, request.body_exists
        self._headers = end_to_end(request.headers, _OF_THE_BODY)
        self._headers["Accept-Encoding"] = "identity"
        self._fetch_headers = headers = self._headers.copy()
        like = headers.pop("Content-Type", "") if self._had_body else headers.get("Accept", "")
        headers["Accept"] = headers["Content-Type"] = _json_type(like)
        self.cors: dict[str, str] = {}  # the upstream's word on who may read a reply that is made from its data
        self.unread: ClientResponse | None = None  # the last page, if only its start was read
        self._admitted = shared.pending < shared.settings.max_pending
        self._deadline = self._loop.time() + shared.settings.deadline
        self._usage = Usage()
        self._has_large_windows = False
        self._page_bytes = _Branch(share)

    async def answer(self, steps: Steps[T]) -> T:
        self._shared.pending += self._admitted
        try:
            return await self._drive(steps)
        finally:
            self._shared.pending -= self._admitted

    def close(self) -> None:
        if self.unread:
            self.unread.release()
        self.unread = None

    async def _drive(self, steps: Steps[T]) -> T:
        branch = _Branch(self._share)
        try:
            value = await drive(steps, partial(self._take, branch))
        except BaseException:
            branch.keep_only(0)
            raise
        finally:
            steps.close()
        branch.keep_only(branch.held - branch.used_up)
        return value

    def _take(self, branch: _Branch, step: Step) -> Awaitable[Any]:
        if isinstance(step, Fetch):
            return self._fetch(branch, step) if step.body else self._listing(branch, step)
        if isinstance(step, Compute):
            branch.used_up = branch.held
            since, branch.computing_since = branch.computing_since, branch.computing_since or time.monotonic()
            return self._in_time(partial(self._shared.pool.compute, step, self._usage, branch.take, since))
        if isinstance(step, Beside):
            return self._beside(step)
        if isinstance(step, Together):
            turns, alone = asyncio.Semaphore(1 if step.large else _AT_ONCE), asyncio.Lock()
            return self._all([self._loop.create_task(self._in_turn(turns, alone, steps)) for steps in step.each])
        return self._page(step)

    @staticmethod
    async def _all(tasks: list[asyncio.Task[T]]) -> list[T]:
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:  # if one has failed, the others must not outlive the request
                task.cancel()

    async def _in_turn(self, turns: asyncio.Semaphore, alone: asyncio.Lock, steps: Steps[T]) -> T:
        """Large windows are fetched one at a time. Several at once would burden the upstream, and then find no room."""
        async with turns, alone if self._has_large_windows else contextlib.nullcontext():
            return await self._drive(steps)

    async def _beside(self, step: Beside) -> tuple[Reply, Any]:
        work = self._loop.create_task(self._drive(step.steps))
        try:
            # The window leaves first, as all else waits for it. aiohttp takes a turn to prepare it, and one to send it.
            await asyncio.sleep(0)
            await asyncio.sleep(0)
            reply = await self._page(step.page)
            return reply, (await work if reply.status == 200 and reply.whole else None)
        finally:
            work.cancel()

    async def _in_time(self, take: Callable[[], Awaitable[T]], optional: bool = False, vital: bool = False) -> T:
        settings = self._shared.settings
        if not self._admitted and not vital:
            raise Failure("overloaded", f"{settings.max_pending} requests are being clustered or expanded already")
        left = self._deadline - self._loop.time()
        try:
            if left <= 0:
                raise TimeoutError
            async with asyncio.timeout(left / 2 if optional else left):
                return await take()
        except TimeoutError:
            reason = f"it did not fit in the deadline of {settings.deadline:g} s"
            starting = "" if self._shared.pool.has_started else ", as the proxy's workers are still starting"
            raise Failure("deadline_exceeded", reason + starting) from None
        except NoAnswer as error:
            raise Failure(error.type, str(error)) from None

    async def _page(self, page: Page) -> Reply:
        """Only the latest page is held: a generator sends another only in place of the one before."""
        self.close()
        self._page_bytes.keep_only(0)
        if not self._page_bytes.take(len(page.body)) and len(page.body) > _ALWAYS_SENT:
            return failure_reply(NoRoom())
        method, headers = self._method, self._headers
        if page.body and not self._had_body:
            method, headers = "POST", headers.copy()
            headers["Content-Type"] = _json_type(headers.get("Accept", ""))
        sending = self._shared.upstream.send(method, with_query(page.path, page.params), headers, page.body or None)
        try:
            async with asyncio.timeout_at(self._deadline + self._shared.settings.deadline if page.impatient else None):
                self.unread = reply = await sending
        except TimeoutError:
            return Page.TOO_SLOW
        # An error is short, and is always needed whole.
        room = self._page_bytes.take if not page.streamed or reply.status != 200 else lambda _: False
        body, whole = await read_reply(reply, room)
        if whole:
            self.close()
        return Reply(reply.status, body, _headers_of(reply), whole)

    async def _listing(self, branch: _Branch, fetch: Fetch) -> Reply:
        """A request with no body, whose reply is remembered for its caller."""
        key = _caller_key(fetch, self._fetch_headers)
        if fetch.reusable and (recalled := self._shared.recall(key)):
            return recalled
        reply = await self._fetch(branch, fetch)
        if reply.status == 200:
            self._shared.remember(key, reply)
        return reply

    async def _fetch(self, branch: _Branch, fetch: Fetch) -> Reply:
        before = kept = branch.held
        try:
            if fetch.body and not branch.take(len(fetch.body)):
                raise NoRoom
            reply: Reply = await self._in_time(partial(self._send, fetch, branch.take), fetch.optional, fetch.vital)
            kept = before + len(reply.body)
            return reply
        finally:
            branch.keep_only(kept)

    async def _send(self, fetch: Fetch, room: Callable[[int], bool]) -> Reply:
        shared, started = self._shared, time.perf_counter()
        method, target = "POST" if fetch.body else "GET", with_query(fetch.path, fetch.params)
        limit = shared.settings.max_window_bytes
        async with await shared.upstream.send(method, target, self._fetch_headers, fetch.body) as reply:
            body, whole = await read_reply(reply, room, limit)
        self._loop.call_soon(shared.metrics.extra_seconds.observe, time.perf_counter() - started)
        self._has_large_windows |= not whole or len(body) > _LARGE
        if not whole:
            failure = TooLarge(limit, body) if len(body) > limit else NoRoom()
            del body  # a traceback would keep it
            raise failure
        if "Origin" in self._headers:
            headers = end_to_end(reply.headers).items()
            self.cors |= {name: value for name, value in headers if name.lower().startswith("access-control-")}
        return Reply(200, body) if reply.status == 200 else Reply(reply.status, body, _headers_of(reply))


def _headers_of(reply: ClientResponse) -> list[tuple[str, str]]:
    return list(end_to_end(reply.headers, ("Content-Length",)).items())


def _caller_key(fetch: Fetch, headers: CIMultiDict[str]) -> bytes:
    """Any header might be a credential, so all count but those known to change with every request."""
    identity = [(name, value) for name, value in headers.items() if name.lower() not in _TRACING]
    return hashlib.blake2b(ascii((fetch.path, fetch.params, identity)).encode()).digest()
