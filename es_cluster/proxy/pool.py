"""Worker processes for the computing steps, shared fairly among requests. A worker that ends is replaced."""

import asyncio
import contextlib
import logging
import os
import pickle
import re
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, cast

from es_cluster.options import Resources
from es_cluster.proxy.budget import NoRoom
from es_cluster.proxy.telemetry import Metrics, note
from es_cluster.proxy.worker import LENGTH
from es_cluster.search.steps import Compute, Failure
from es_cluster.settings import SettingsError

_SECRET = re.compile("TOKEN$|SECRET|PASSWORD|_KEY$|UPSTREAM")
# glibc would hand each request's arrays back to the system, and fault their pages in again for the next.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(16 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20)}
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
# About what a worker gets through in a second. These only order the queue, so they need not be exact.
_BYTES_A_SECOND = 4 * 2**20
_HITS_A_SECOND = 2_000
_HEAVY = 1.0  # seconds of a worker's time, past which a request gives way to others


def default_size() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 4)


@dataclass(eq=False)
class Usage:
    """What one request has had of the workers."""

    seconds: float = 0.0
    workers: int = 0  # that it has at this moment


@dataclass(eq=False)
class _Job:
    parts: list[bytes]
    usage: Usage
    room: Callable[[int], bool]  # whether a reply of so many bytes may be held
    expected: float  # seconds
    reply: "asyncio.Future[bytearray]"
    since: float | None  # when the work that it continues first asked for a worker
    arrived: float = field(default_factory=time.monotonic)
    began: float = 0.0
    ran_as_heavy: bool = False

    @property
    def heavy(self) -> bool:
        return self.usage.workers > 0 or self.usage.seconds + self.expected > _HEAVY

    @property
    def turn(self) -> float:
        """The lowest goes first. Small jobs overtake large ones, but not for ever, and begun work is finished first."""
        return self.since or self.arrived + self.usage.seconds + self.expected


def _pickled(value: object) -> list[bytes]:
    """The pickled step, as a list of parts, so that a window's bytes need not be copied into one."""
    parts: list[bytes] = []
    pickle.dump(value, SimpleNamespace(write=parts.append), pickle.HIGHEST_PROTOCOL)
    return parts


def _expected_seconds(parts: list[bytes]) -> float:
    by_size = sum(map(len, parts)) / _BYTES_A_SECOND
    if not _HEAVY / 16 < by_size < _HEAVY:  # counting the hits takes time, and would change little
        return by_size
    return max(by_size, sum(part.count(b'"_id":') for part in parts) / _HITS_A_SECOND)


class _Worker(asyncio.SubprocessProtocol):
    """The pipes of one worker. Replies are read in a callback, as a stream would add turns of the event loop."""

    def __init__(self, replied: Callable[["_Worker"], None]) -> None:
        self._replied = replied
        self._received = bytearray()
        self._missing: int | None = None  # bytes of the reply that are still to come, once its length is known
        self.job: _Job | None = None
        self.alive = True
        self.ended = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.process = cast(asyncio.SubprocessTransport, transport)

    def send(self, parts: list[bytes]) -> None:
        with contextlib.suppress(RuntimeError):  # the pipe of a dead worker, whose end is about to be reported
            for part in parts:
                cast(asyncio.WriteTransport, self.process.get_pipe_transport(0)).write(part)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if self._missing is None:
            self._received += data
            if len(self._received) < LENGTH.size:
                return
            self._missing = LENGTH.unpack_from(self._received)[0]
            data, self._received = bytes(self._received[LENGTH.size :]), bytearray()
            if self.job and not self.job.reply.done() and not self.job.room(self._missing):
                self.job.reply.set_exception(NoRoom())
        self._missing -= len(data)
        if self.job and not self.job.reply.done():  # otherwise nobody wants these bytes
            self._received += data
            if not self._missing:
                self.job.reply.set_result(self._received)
        if not self._missing:
            self._received, self._missing = bytearray(), None
            self._replied(self)

    def process_exited(self) -> None:
        self.ended.set()

    def kill(self) -> None:
        self.alive = False
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()


class Pool:
    def __init__(self, size: int, metrics: Metrics, longest_job: float) -> None:
        self.size = size
        self.ready: set[_Worker] = set()
        self._metrics, self._longest_job = metrics, longest_job
        self._idle: list[_Worker] = []
        self._waiting: list[_Job] = []
        self._limits: dict[_Worker, asyncio.TimerHandle] = {}
        self._compiled = asyncio.Event()  # one worker is warm, so the others find its compiled code on disk
        self._started: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        metrics.gauge("workers_ready", "Workers that are warm.", lambda: len(self.ready))
        metrics.gauge("workers_busy", "Workers that are computing.", lambda: len(self.ready) - len(self._idle))

    @property
    def has_started(self) -> bool:
        return self._started.done() and self._started.result()

    @contextlib.asynccontextmanager
    async def running(self, resources: Awaitable[Resources]) -> AsyncIterator[None]:
        """Enters at once. `resources` is a future, so that the workers import their code while it is settled."""
        keepers = [asyncio.create_task(self._keep_one(resources, number == 0)) for number in range(self.size)]
        try:
            yield
        finally:
            for keeper in keepers:
                keeper.cancel()
            await asyncio.gather(*keepers, return_exceptions=True)

    async def warm(self) -> None:
        """Wait until every worker has started."""
        if not await asyncio.shield(self._started):
            raise SettingsError("a worker process could not start; its own error is above")

    async def compute(
        self, step: Compute, usage: Usage, room: Callable[[int], bool], since: float | None = None
    ) -> Any:
        parts = _pickled(step)
        job = _Job(parts, usage, room, _expected_seconds(parts), asyncio.get_running_loop().create_future(), since)
        del parts
        self._waiting.append(job)
        self._hand_out()
        try:
            reply = await job.reply
        finally:
            if job in self._waiting:
                self._waiting.remove(job)
        value, error, fault = pickle.loads(reply)
        if fault:
            note(logging.ERROR, "unexpected fault in a worker", **fault)
            raise Failure("internal_error", f"es-cluster met an unexpected {fault['exception']}; its log has more")
        if error:
            raise error
        return value

    def _may_start(self, job: _Job) -> bool:
        """Heavy jobs leave one worker to the others, so that a small search does not wait behind large ones."""
        if not job.heavy:
            return True
        long_ago = time.monotonic() - _HEAVY
        wanting_more = {waiting.usage for waiting in self._waiting}
        running = [worker.job for worker in self.ready if worker.job]
        heavy = sum(other.ran_as_heavy or other.usage in wanting_more or other.began < long_ago for other in running)
        return heavy < max(len(self.ready) - 1, 1)

    def _hand_out(self) -> None:
        while self._idle and self._waiting:
            allowed = [job for job in self._waiting if not job.reply.done() and self._may_start(job)]
            if not allowed:
                return
            job, worker = min(allowed, key=lambda job: job.turn), self._idle.pop()
            self._waiting.remove(job)
            worker.job, job.began, job.ran_as_heavy = job, time.monotonic(), job.heavy
            job.usage.workers += 1
            worker.send(job.parts)
            job.parts = []
            self._limits[worker] = asyncio.get_running_loop().call_later(self._longest_job, worker.kill)

    def _finish_job(self, worker: _Worker) -> None:
        if job := worker.job:
            worker.job = None
            self._limits.pop(worker).cancel()
            seconds = time.monotonic() - job.began
            job.usage.workers -= 1
            job.usage.seconds += seconds
            self._metrics.compute_seconds.observe(seconds)
            if not job.reply.done():
                job.reply.set_exception(Failure("worker_died", "the worker process died; a new one is starting"))

    def _replied(self, worker: _Worker) -> None:
        """A worker's first reply says that it is warm."""
        if not worker.alive:
            return
        self._finish_job(worker)
        self.ready.add(worker)
        self._idle.append(worker)
        self._compiled.set()
        if len(self.ready) == self.size and not self._started.done():
            self._started.set_result(True)
        self._hand_out()

    async def _keep_one(self, resources: Awaitable[Resources], first: bool) -> None:
        while True:
            served = False
            try:
                served = await self._run_one(resources, first)
            except OSError as error:
                note(logging.ERROR, "a worker could not be started", reason=str(error))
            if not served and not self._started.done():
                self._started.set_result(False)
                return
            self._metrics.restarts.inc()
            await asyncio.sleep(0 if served else 1)

    async def _run_one(self, resources: Awaitable[Resources], first: bool) -> bool:
        """The life of one process. Returns whether it got as far as being ready."""
        inherited = {name: value for name, value in os.environ.items() if not _SECRET.search(name)}
        # -P and PYTHONPATH: the worker imports just what this process does, whatever the working folder holds.
        environment = {
            **_KEEP_MEMORY,
            **inherited,
            **_ONE_THREAD,
            "PYTHONPATH": os.pathsep.join(path or "." for path in sys.path),
        }
        command = (sys.executable, "-P", "-m", "es_cluster.proxy.worker", str(os.getpid()))
        loop = asyncio.get_running_loop()
        _, worker = await loop.subprocess_exec(lambda: _Worker(self._replied), *command, stderr=None, env=environment)
        try:
            if not first:
                await self._compiled.wait()
            worker.send(_pickled(await asyncio.shield(resources)))
            await worker.ended.wait()
            note(logging.WARNING, "a worker ended", pid=worker.process.get_pid(), abandoned=not worker.alive)
            return worker in self.ready
        finally:
            self.ready.discard(worker)
            if worker in self._idle:
                self._idle.remove(worker)
            worker.kill()
            self._finish_job(worker)
            self._hand_out()
            await worker.ended.wait()
            worker.process.close()
