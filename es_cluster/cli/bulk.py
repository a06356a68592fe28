"""Sends documents with the official client's bulk helper, and accounts for every one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import msgspec

from es_cluster.cli.terminal import Exit, Stop, complain
from es_cluster.files import Record
from es_cluster.search.wire import Json

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

_BATCH = 1_000  # documents
_REQUEST_BYTES = 2 << 20
_FIRST_PAUSE = 0.5  # seconds, when the cluster says that it is too busy; each of the next five is twice as long


class Tally(msgspec.Struct):
    loaded: int = 0
    overwritten: int = 0  # counted among the loaded
    skipped: int = 0
    rejected: list[dict[str, Any]] = []

    def reject(self, record: Record, reason: str) -> None:
        self.rejected.append({"line": record.line, "id": record.id, "reason": reason})
        complain("rejected", f"line {record.line} (id {record.id[:80]}): {reason}")


class Loader:
    """Every document has an id, so one that is sent again cannot be doubled.

    A data stream notices a taken id only in its newest backing index. `search_for_ids` looks in the others first.
    """

    def __init__(self, client: "Elasticsearch", index: str, *, overwrite: bool, search_for_ids: bool) -> None:
        self._client = client
        self._index = index
        self._overwrite = overwrite
        self._search_for_ids = search_for_ids
        self.tally = Tally()

    def send(self, records: Iterable[Record], advance: Callable[[int], None]) -> None:
        remaining = iter(records)
        while batch := list(islice(remaining, _BATCH)):
            self._send(list(self._not_yet_stored(batch)))
            advance(len(batch))

    def _not_yet_stored(self, batch: Sequence[Record]) -> Iterator[Record]:
        stored = self._found_by_search(batch) if self._search_for_ids else {}
        for record in batch:
            if record.id in stored:
                self._compare(record, stored[record.id])
            else:
                yield record

    def _send(self, records: Sequence[Record]) -> None:
        by_id = {record.id: record for record in records}
        taken, too_large = [], []
        for outcome in self._outcomes(records):
            if outcome["status"] < 300:
                self.tally.loaded += 1
                self.tally.overwritten += outcome.get("result") == "updated"
                continue
            # An ingest pipeline may have given the document another id, and then its line is unknown.
            record = by_id.get(outcome["_id"]) or Record(str(outcome["_id"]), 0, {})
            if outcome["status"] == 413:
                too_large.append(record)
            elif "exception" in outcome:  # the whole request failed
                raise outcome["exception"]
            elif outcome["status"] == 409:
                taken.append(record)
            else:
                error = outcome["error"]
                causes = [error.get("reason") or error["type"], error.get("caused_by", {}).get("reason")]
                self.tally.reject(record, ": ".join(filter(None, causes)))
        stored = self._found_by_id(taken) if taken else {}
        for record in taken:
            self._compare(record, stored.get(record.id))
        if len(records) == 1 and too_large:
            self.tally.reject(too_large[0], "it is larger than the upstream accepts in one request")
        elif too_large:
            self._send(too_large[: len(too_large) // 2])
            self._send(too_large[len(too_large) // 2 :])

    def _outcomes(self, records: Sequence[Record]) -> Iterator[Json]:
        from elasticsearch.helpers import streaming_bulk

        verb = "index" if self._overwrite else "create"
        for _, item in streaming_bulk(
            self._client,
            ({"_op_type": verb, **_address(record), "_source": record.source} for record in records),
            index=self._index,
            chunk_size=_BATCH,
            max_chunk_bytes=_REQUEST_BYTES,
            max_retries=6,
            initial_backoff=_FIRST_PAUSE,
            raise_on_error=False,
            raise_on_exception=False,
        ):
            yield from item.values()

    def _compare(self, record: Record, stored: Json | None) -> None:
        """An id that is taken is harmless only if the same document has it. Two files may both count from 1."""
        if stored == record.source:
            self.tally.skipped += 1
        else:
            self.tally.reject(record, "another document has this id; --update overwrites it, and --new-ids keeps both")

    def _found_by_id(self, records: Sequence[Record]) -> dict[str, Json | None]:
        client = self._client.options(ignore_status=(400, 403))  # a login that may write need not be one that may read
        found = client.mget(index=self._index, docs=[_address(record) for record in records])
        return {document["_id"]: document.get("_source") for document in found.get("docs", ())}

    def _found_by_search(self, records: Sequence[Record]) -> dict[str, Json | None]:
        ids = {"ids": {"values": [record.id for record in records]}}
        found = self._client.search(index=self._index, query=ids, size=10 * _BATCH)
        if found["timed_out"] or found["_shards"]["failed"]:
            raise Stop(f"some shards of [{self._index}] did not say which documents they hold", Exit.FAILED)
        return {hit["_id"]: hit.get("_source") for hit in found["hits"]["hits"]}


def _address(record: Record) -> Json:
    return {"_id": record.id, **({"routing": record.routing} if record.routing else {})}
