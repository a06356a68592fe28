"""Sends documents through `_bulk`, and accounts for every one."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec

from es_cluster.cli.terminal import complain
from es_cluster.cli.upstream import Upstream
from es_cluster.files import Record

_BATCH_BYTES = 2 << 20
_MAX_ID_BYTES = 512  # a longer one would fail its whole batch
_PAUSES = (0.25, 1, 2, 4, 8, 16)  # seconds, while the cluster says that it is too busy

Batch = list[tuple[Record, bytes]]  # each record with its two lines


class Tally(msgspec.Struct):
    loaded: int = 0
    overwritten: int = 0  # counted among the loaded
    skipped: int = 0
    rejected: list[dict[str, Any]] = []

    def reject(self, record: Record, reason: str) -> None:
        self.rejected.append({"line": record.line, "id": record.id, "reason": reason})
        complain("rejected", f"line {record.line} (id {record.id[:80]}): {reason}")


def send_all(
    cluster: Upstream, index: str, records: Iterable[Record], action: str, tally: Tally, advance: Callable[[int], None]
) -> None:
    """Every document has an id, so one that is sent again cannot be doubled."""
    for batch in _batches(records, action, tally):
        _send(cluster, index, batch, tally, _PAUSES)
        advance(len(batch))


def _batches(records: Iterable[Record], action: str, tally: Tally) -> Iterator[Batch]:
    encoder = msgspec.json.Encoder()
    batch: Batch = []
    size = 0
    for record in records:
        if len(record.id.encode()) > _MAX_ID_BYTES:
            tally.reject(record, f"its id is longer than {_MAX_ID_BYTES} bytes")
            continue
        lines = encoder.encode_lines([{action: {"_id": record.id}}, record.source])
        batch.append((record, lines))
        if (size := size + len(lines)) >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _send(cluster: Upstream, index: str, batch: Batch, tally: Tally, pauses: tuple[float, ...]) -> None:
    body = b"".join(lines for _, lines in batch)
    status, reply = cluster.send(
        "POST", [index, "_bulk"], body, "application/x-ndjson", expect=(413, 429) if pauses else (413,)
    )
    if status == 413 and len(batch) == 1:
        tally.reject(batch[0][0], "it is larger than the upstream accepts in one request")
    elif status == 413:
        for half in (batch[: len(batch) // 2], batch[len(batch) // 2 :]):
            _send(cluster, index, half, tally, pauses)
    else:
        again, taken = (batch, []) if status == 429 else _account(batch, reply["items"], tally, may_retry=bool(pauses))
        if taken:
            _compare(cluster, index, taken, tally)
        if again:
            time.sleep(pauses[0])
            _send(cluster, index, again, tally, pauses[1:])


def _compare(cluster: Upstream, index: str, records: list[Record], tally: Tally) -> None:
    """An id that is taken is harmless only if the same document has it. Two files may both count from 1."""
    ids = msgspec.json.encode({"ids": [record.id for record in records]})
    found = cluster.send("POST", [index, "_mget"], ids, expect=(400, 403))[1].get("docs", ())
    stored = {document["_id"]: document.get("_source") for document in found}
    for record in records:
        if stored.get(record.id) == record.source:
            tally.skipped += 1
        else:
            tally.reject(record, "another document has this id; --update overwrites it, and --new-ids keeps both")


def _account(batch: Batch, items: list[dict[str, Any]], tally: Tally, *, may_retry: bool) -> tuple[Batch, list[Record]]:
    """Count each document's outcome. Returns those that the cluster was too busy for, and those whose id is taken."""
    again, taken = [], []
    for entry, item in zip(batch, items, strict=True):
        [outcome] = item.values()
        if outcome["status"] < 300:
            tally.loaded += 1
            tally.overwritten += outcome.get("result") == "updated"
        elif outcome["status"] == 409:
            taken.append(entry[0])
        elif outcome["status"] == 429 and may_retry:
            again.append(entry)
        else:
            error = outcome["error"]
            causes = [error.get("reason") or error["type"], error.get("caused_by", {}).get("reason")]
            tally.reject(entry[0], ": ".join(filter(None, causes)))
    return again, taken
