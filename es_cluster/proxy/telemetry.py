"""Logs and metrics. Neither ever holds a credential, a query or a document."""

import contextlib
import json
import logging
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from es_cluster.proxy.worker import describe
from es_cluster.search.wire import Json

log = logging.getLogger("es_cluster")

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            line |= describe(record.exc_info[1])
        return json.dumps(line)


def note(level: int, message: str, **fields: object) -> None:
    log.log(level, message, extra={"fields": fields})


@contextlib.contextmanager
def json_logs(level: str) -> Iterator[None]:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    before = log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(level.upper())
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(before[0])
        log.propagate = before[1]


class Metrics:
    """All are kept in the serving process, so they cover every worker."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("es_cluster_requests", "Requests answered.", ("route", "status"), registry=registry)
        self._seconds = Histogram(
            "es_cluster_request_seconds", "Time to answer.", ("route",), buckets=_SECONDS, registry=registry
        )
        self._series: dict[tuple[str, int], tuple[Counter, Histogram]] = {}
        self._work = Counter(
            "es_cluster_work",
            "Clusterings and expansions, by `ok` or error type.",
            ("key", "outcome"),
            registry=registry,
        )
        self.compute_seconds = Histogram(
            "es_cluster_compute_seconds", "Time that a worker spent on a step.", buckets=_SECONDS, registry=registry
        )
        self.extra_seconds = Histogram(
            "es_cluster_extra_request_seconds",
            "Time that the upstream took for a request of our own.",
            buckets=_SECONDS,
            registry=registry,
        )
        self.restarts = Counter("es_cluster_worker_restarts", "Workers replaced.", registry=registry)
        self.failovers = Counter("es_cluster_failed_connections", "Upstream connections not made.", registry=registry)

    def gauge(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        Gauge(f"es_cluster_{name}", meaning, registry=self.registry).set_function(read)

    def request(self, route: str, status: int, seconds: float) -> None:
        if (series := self._series.get((route, status))) is None:  # `labels` costs more than counting does
            series = self._series[route, status] = self._requests.labels(route, status), self._seconds.labels(route)
        series[0].inc()
        series[1].observe(seconds)

    def work(self, added: Sequence[Json], opaque_id: str | None) -> None:
        for ext in added:
            for key in ext.keys() & {"clustering", "expansion", "_topic"}:
                outcome = ext[key]["error"]["type"] if "error" in ext[key] else "ok"
                self._work.labels(key, outcome).inc()
                if outcome != "ok":
                    note(logging.WARNING, f"{key} failed", type=outcome, opaque_id=opaque_id)

    def exposition(self) -> bytes:
        return generate_latest(self.registry)
