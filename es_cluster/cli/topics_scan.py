"""Reads an index for `topics tag`: all of it at one point in time, or what has been written since."""

import contextlib
import zlib
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote

from es_cluster.cli.terminal import Exit, Stop
from es_cluster.cli.upstream import Upstream
from es_cluster.search.catalogue import any_of
from es_cluster.search.request import fits
from es_cluster.search.wire import Json

PAGE = 2_000  # hits
_KEEP_ALIVE = "10m"


class Slice(NamedTuple):
    number: int  # from 0
    of: int


WHOLE = Slice(0, 1)


class Page(NamedTuple):
    hits: list[Json]
    total: int  # of all pages


def scan(cluster: Upstream, index: str, search: Json, part: Slice = WHOLE) -> Generator[Page, None, None]:
    """Every hit once. Slices go by `_id`, since Lucene's own numbers differ between two machines' points in time."""
    with _point_in_time(cluster, index) as (pit, order):
        search = search | {"size": PAGE, "sort": [order], "track_total_hits": True}
        if part.of > 1:
            search["slice"] = {"field": "_id", "id": part.number, "max": part.of}
        total, seen = None, 0
        while True:
            reply = _whole(cluster.json("POST", ["_search"], search | {"pit": pit}))
            pit["id"], hits = reply.get("pit_id", pit["id"]), reply["hits"]["hits"]
            total = reply["hits"]["total"]["value"] if total is None else total
            if more := len(hits) == PAGE:  # shards share values of `_doc`, so a tie at the end waits for the next page
                hits = [hit for hit in hits if hit["sort"] != hits[-1]["sort"]]
            seen += len(hits)
            yield Page(hits, total)
            if not (more and hits):
                break
            search |= {"search_after": hits[-1]["sort"], "track_total_hits": False}
        if seen != total:
            raise Stop(f"[{index}] gave {seen:,} of its {total:,} documents; run this again", Exit.FAILED)


def within(index: str, indices: Mapping[str, Json]) -> Json:
    """A query for the documents of these indices, as `GET /index` describes them.

    It repeats an alias's filter, which OpenSearch forgets in a point in time.
    """
    wanted, whole, filtered = [part for part in index.split(",") if not part.startswith("-")], [], []
    for name, about in indices.items():
        used = [own for alias, own in about.get("aliases", {}).items() if any(fits(alias, part) for part in wanted)]
        if used and all("filter" in own for own in used) and not any(fits(name, part) for part in wanted):
            filtered.append({"bool": {"filter": [{"term": {"_index": name}}, any_of([own["filter"] for own in used])]}})
        else:
            whole.append(name)
    return any_of([{"terms": {"_index": whole}}, *filtered] if whole else filtered)


@contextlib.contextmanager
def _point_in_time(cluster: Upstream, index: str) -> Iterator[tuple[Json, str]]:
    """Its clause, and the cheapest order to read it in. Each engine opens one in its own way."""
    target, params = "/" + quote(index, safe=",*"), {"keep_alive": _KEEP_ALIVE}
    opensearch = (cluster.version() or {}).get("distribution") == "opensearch"
    route, key, order = ("/_search/point_in_time", "pit_id", "_doc") if opensearch else ("/_pit", "id", "_shard_doc")
    with cluster.explaining():
        opened = _whole(cluster.elasticsearch.perform_request("POST", target + route, params=params).body)
    pit = {"id": opened[key], "keep_alive": _KEEP_ALIVE}
    try:
        yield pit, order
    finally:
        with contextlib.suppress(Stop):  # it expires by itself
            cluster.json("DELETE", route.split("/")[1:], {key: pit["id"]})


def _whole(reply: Json) -> Json:
    if reply.get("timed_out") or reply.get("_shards", {}).get("failed"):
        raise Stop("some shards did not answer; run this again when the cluster is well", Exit.FAILED)
    return reply


@dataclass
class Follower:
    """Finds what was written since it last looked. Each shard numbers its writes, so no date field is needed."""

    cluster: Upstream
    index: str  # as the user named it, so that an alias's filter holds
    part: Slice
    # By index uuid and shard: the highest sequence number two looks ago, and one look ago. A write can become visible
    # after a later one, so each is looked for twice.
    _marks: dict[tuple[str, int], tuple[int, int]] = field(default_factory=dict)

    def start(self, indices: Mapping[str, Json]) -> None:
        for name, key in _shards(indices):
            newest = self._newest(name, key[1])
            self._marks[key] = max(newest - PAGE, -1), newest

    def news(self, indices: Mapping[str, Json], search: Json, condition: Json) -> Iterator[list[Json]]:
        for name, key in _shards(indices):
            after, previous = self._marks.get(key, (-1, -1))
            newest = self._newest(name, key[1])
            while after < newest:
                unseen = {"range": {"_seq_no": {"gt": after, "lte": newest}}}
                hits = self._hits(name, key[1], search | {"size": PAGE, "sort": ["_seq_no"]}, unseen, condition)
                yield [hit for hit in hits if zlib.crc32(hit["_id"].encode()) % self.part.of == self.part.number]
                after = hits[-1]["_seq_no"] if len(hits) == PAGE else newest
            self._marks[key] = previous, newest

    def _newest(self, name: str, shard: int) -> int:
        hits = self._hits(name, shard, {"size": 1, "sort": [{"_seq_no": "desc"}], "_source": False})
        return int(hits[0]["sort"][0]) if hits else -1

    def _hits(self, name: str, shard: int, search: Json, *filters: Json) -> list[Json]:
        body = search | {"query": {"bool": {"filter": [{"term": {"_index": name}}, *filters]}}}
        with self.cluster.explaining():
            reply = self.cluster.elasticsearch.search(index=self.index, preference=f"_shards:{shard}", body=body)
        hits: list[Json] = _whole(reply.body)["hits"]["hits"]
        return hits


def _shards(indices: Mapping[str, Json]) -> Iterator[tuple[str, tuple[str, int]]]:
    for name, about in indices.items():
        for shard in range(int(about["settings"]["index.number_of_shards"])):
            yield name, (about["settings"]["index.uuid"], shard)
