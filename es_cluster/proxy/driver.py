"""Carries out the steps of one request, as its caller, under one deadline."""

import asyncio
import hashlib
import re
from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from aiohttp import ClientResponse, web
from multidict import CIMultiDict

from es_cluster.proxy.pool import Pool
from es_cluster.proxy.upstream import NoAnswer, Upstream, end_to_end, read_reply
from es_cluster.search.steps import Beside, Compute, Failure, Fetch, Page, Reply, Step, Steps, Together, TooLarge
from es_cluster.settings import Settings

T = TypeVar("T")

_OF_THE_BODY = ("Content-Length", "Content-Encoding", "Content-MD5", "Content-Digest", "Digest")
_TRACING = {"x-opaque-id", "traceparent", "tracestate", "elastic-apm-traceparent", "x-request-id", "x-amzn-trace-id"}
_COMPATIBLE = re.compile(r"compatible-with=\d+")
_AT_ONCE = 4  # items of one `_msearch`
_REMEMBERED = 256


class Shared:
    """What the requests of one proxy have in common."""

    def __init__(self, settings: Settings, upstream: Upstream, pool: Pool) -> None:
        self.settings, self.upstream, self.pool = settings, upstream, pool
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


def _target(path: str, params: Mapping[str, str]) -> str:
    return f"{path}?{urlencode(params, safe=',*:', quote_via=quote)}" if params else path


class Driver:
    def __init__(self, shared: Shared, request: web.BaseRequest) -> None:
        self._shared = shared
        self._method, self._had_body = request.method, request.body_exists
        self._headers = end_to_end(request.headers)
        for name in _OF_THE_BODY:
            self._headers.popall(name, None)
        self._headers["Accept-Encoding"] = "identity"
        self.cors: dict[str, str] = {}  # the upstream's word on who may read a reply that is made from its data
        self._admitted = shared.pending < shared.settings.max_pending
        self._deadline = asyncio.get_running_loop().time() + shared.settings.deadline

    async def answer(self, steps: Steps[T]) -> T:
        self._shared.pending += self._admitted
        try:
            return await self._drive(steps)
        finally:
            self._shared.pending -= self._admitted

    async def _drive(self, steps: Steps[T]) -> T:
        try:
            step = next(steps)
            while True:
                try:
                    outcome = await self._take(step)
                except Exception as error:
                    if not isinstance(step, Fetch | Compute):
                        raise
                    step = steps.throw(error)
                else:
                    step = steps.send(outcome)
        except StopIteration as stop:
            value: T = stop.value
            return value

    async def _take(self, step: Step) -> Any:
        if isinstance(step, Page):
            return await self._page(step)
        if isinstance(step, Beside):
            return await self._beside(step)
        if isinstance(step, Together):
            turns = asyncio.Semaphore(_AT_ONCE)
            return await asyncio.gather(*(self._in_turn(turns, steps) for steps in step.each))
        return await self._in_time(step)

    async def _in_turn(self, turns: asyncio.Semaphore, steps: Steps[T]) -> T:
        async with turns:
            return await self._drive(steps)

    async def _beside(self, step: Beside) -> tuple[Reply, Any]:
        work = asyncio.create_task(self._drive(step.steps))
        try:
            await asyncio.sleep(0)  # the window leaves first, as all else waits for it
            reply = await self._page(step.page)
            return reply, (await work if reply.status == 200 else None)
        finally:
            work.cancel()

    async def _in_time(self, step: Fetch | Compute) -> Any:
        settings = self._shared.settings
        if not self._admitted:
            raise Failure("overloaded", f"{settings.max_pending} requests are being clustered or expanded already")
        left = self._deadline - asyncio.get_running_loop().time()
        try:
            if left <= 0:
                raise TimeoutError
            async with asyncio.timeout(left / 2 if isinstance(step, Fetch) and step.optional else left):
                return await (self._fetch(step) if isinstance(step, Fetch) else self._shared.pool.compute(step))
        except TimeoutError:
            raise Failure("deadline_exceeded", f"it did not fit in the deadline of {settings.deadline:g} s") from None
        except NoAnswer as error:
            raise Failure(error.type, str(error)) from None

    async def _page(self, page: Page) -> Reply:
        method, headers = self._method, self._headers
        if page.body and not self._had_body:
            method, headers = "POST", headers.copy()
            headers["Content-Type"] = _json_type(headers.get("Accept", ""))
        async with await self._shared.upstream.send(
            method, _target(page.path, page.params), headers, page.body or None
        ) as reply:
            body, _ = await read_reply(reply)
        return _as_reply(reply, body)

    async def _fetch(self, fetch: Fetch) -> Reply:
        target, headers = _target(fetch.path, fetch.params), self._headers.copy()
        like = headers.pop("Content-Type", "") if self._had_body else headers.get("Accept", "")
        headers["Accept"] = headers["Content-Type"] = _json_type(like)
        key = None if fetch.body else _caller_key(target, headers)
        if key and fetch.reusable and (recalled := self._shared.recall(key)):
            return recalled
        limit = self._shared.settings.max_window_bytes
        async with await self._shared.upstream.send(
            "POST" if fetch.body else "GET", target, headers, fetch.body
        ) as reply:
            body, whole = await read_reply(reply, limit)
        if not whole:
            raise TooLarge(limit, body)
        found = _as_reply(reply, body)
        if "Origin" in headers:
            self.cors |= {name: value for name, value in found.headers if name.lower().startswith("access-control-")}
        if key and reply.status == 200:
            self._shared.remember(key, found)
        return found


def _as_reply(reply: ClientResponse, body: bytes) -> Reply:
    headers = end_to_end(reply.headers)
    headers.popall("Content-Length", None)
    return Reply(reply.status, body, list(headers.items()))


def _caller_key(target: str, headers: CIMultiDict[str]) -> bytes:
    """Any header might be a credential, so all count but those known to change with every request."""
    identity = [(name, value) for name, value in headers.items() if name.lower() not in _TRACING]
    return hashlib.sha256(ascii((target, identity)).encode()).digest()
