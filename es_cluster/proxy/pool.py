"""Worker processes for the computing steps. One that dies, or outstays its caller, is replaced."""

import asyncio
import contextlib
import logging
import os
import pickle
import re
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, cast

from es_cluster.options import Resources
from es_cluster.proxy.telemetry import Metrics, note
from es_cluster.proxy.worker import LENGTH
from es_cluster.search.steps import Compute, Failure
from es_cluster.settings import SettingsError

_GRACE = 1.0  # seconds for abandoned work to end by itself, which is about what a new worker costs
_SECRET = re.compile("TOKEN$|SECRET|PASSWORD|_KEY$|UPSTREAM")
# glibc would hand each request's arrays back to the system, and fault their pages in again for the next.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(16 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20)}
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


def default_size() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 4)


def _pickled(value: object) -> list[bytes]:
    """In parts, as a pickler that writes to a file hands a window's bytes on without copying them."""
    parts: list[bytes] = []
    pickle.dump(value, SimpleNamespace(write=parts.append), pickle.HIGHEST_PROTOCOL)
    return parts


class _Worker(asyncio.SubprocessProtocol):
    """Its replies come straight to a callback: every turn of the event loop on the way is time for the caller."""

    def __init__(self, replied: Callable[["_Worker", bytearray], None]) -> None:
        self._replied, self._received = replied, bytearray()
        self.job: asyncio.Future[bytearray | None] | None = None  # None as its result: the worker died
        self.began = 0.0
        self.alive = True
        self.ended = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.process = cast(asyncio.SubprocessTransport, transport)

    def send(self, parts: list[bytes]) -> None:
        with contextlib.suppress(RuntimeError):  # the pipe of a dead worker, whose end is about to be reported
            for part in parts:
                cast(asyncio.WriteTransport, self.process.get_pipe_transport(0)).write(part)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        reply = self._received
        reply += data
        if len(reply) >= LENGTH.size and len(reply) == LENGTH.size + LENGTH.unpack_from(reply)[0]:
            self._received = bytearray()
            del reply[: LENGTH.size]
            self._replied(self, reply)

    def process_exited(self) -> None:
        self.ended.set()

    def settle(self, reply: bytearray | None) -> None:
        if self.job and not self.job.done():
            self.job.set_result(reply)
        self.job = None

    def kill(self) -> None:
        self.alive = False
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()

    def kill_if_on(self, job: object) -> None:
        if self.job is job:
            self.kill()


class Pool:
    def __init__(self, size: int, metrics: Metrics) -> None:
        self.size = size
        self.ready: set[_Worker] = set()
        self._metrics = metrics
        self._idle: asyncio.Queue[_Worker] = asyncio.Queue()
        metrics.gauge("workers_ready", "Workers that are warm.", lambda: len(self.ready))
        metrics.gauge("workers_busy", "Workers that are computing.", lambda: sum(w.job is not None for w in self.ready))

    @contextlib.asynccontextmanager
    async def running(self, resources: Awaitable[Resources]) -> AsyncIterator[None]:
        """Enters once every worker is warm. `resources` is a future, so that they start while it is settled."""
        warm = [asyncio.get_running_loop().create_future() for _ in range(self.size)]
        keepers = [asyncio.create_task(self._keep_one(resources, started)) for started in warm]
        try:
            await resources
            if not all(await asyncio.gather(*warm)):
                raise SettingsError("a worker process could not start; its own error is above")
            yield
        finally:
            for keeper in keepers:
                keeper.cancel()
            await asyncio.gather(*keepers, return_exceptions=True)

    async def compute(self, step: Compute) -> Any:
        parts = _pickled(step)
        while not (worker := await self._idle.get()).alive:
            pass
        loop = asyncio.get_running_loop()
        job = worker.job = loop.create_future()
        worker.began = time.perf_counter()
        worker.send(parts)
        try:
            reply = await job
        except asyncio.CancelledError:
            loop.call_later(_GRACE, worker.kill_if_on, job)
            raise
        if reply is None:
            raise Failure("worker_died", "the worker process died; a new one is starting")
        value, error, fault = pickle.loads(reply)
        if fault:
            note(logging.ERROR, "unexpected fault in a worker", **fault)
            raise Failure("internal_error", f"es-cluster met an unexpected {fault['exception']}; its log has more")
        if error:
            raise error
        return value

    async def _keep_one(self, resources: Awaitable[Resources], started: asyncio.Future[bool]) -> None:
        while True:
            served = False
            try:
                served = await self._run_one(resources, started)
            except OSError as error:
                note(logging.ERROR, "a worker could not be started", reason=str(error))
            if not started.done():
                started.set_result(False)
                return
            self._metrics.restarts.inc()
            await asyncio.sleep(0 if served else 1)

    async def _run_one(self, resources: Awaitable[Resources], started: asyncio.Future[bool]) -> bool:
        """The life of one process. Returns whether it got as far as being ready."""
        inherited = {name: value for name, value in os.environ.items() if not _SECRET.search(name)}
        # -P and PYTHONPATH: the worker imports just what this process does, whatever the working folder holds.
        environment = {
            **_KEEP_MEMORY,
            **inherited,
            **_ONE_THREAD,
            "PYTHONPATH": os.pathsep.join(path or "." for path in sys.path),
        }
        command = (sys.executable, "-P", "-m", "es_cluster.proxy.worker")
        loop = asyncio.get_running_loop()
        _, worker = await loop.subprocess_exec(
            lambda: _Worker(partial(self._replied, started)), *command, stderr=None, env=environment
        )
        try:
            worker.send(_pickled(await resources))
            await worker.ended.wait()
            note(logging.WARNING, "a worker ended", pid=worker.process.get_pid(), abandoned=not worker.alive)
            return worker in self.ready
        finally:
            self.ready.discard(worker)
            worker.kill()
            worker.settle(None)
            await worker.ended.wait()
            worker.process.close()

    def _replied(self, started: asyncio.Future[bool], worker: _Worker, reply: bytearray) -> None:
        """A worker's first reply says that it is warm."""
        if not worker.alive:
            return
        if worker.job:
            worker.settle(reply)
            self._metrics.compute_seconds.observe(time.perf_counter() - worker.began)
        self.ready.add(worker)
        self._idle.put_nowait(worker)
        if not started.done():
            started.set_result(True)
