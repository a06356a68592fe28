"""The option `aggs`: the caller's aggregations, run over each cluster's hits in the window."""

from collections.abc import Iterator, Sequence

from msgspec import Raw

from es_cluster.options import OptionError
from es_cluster.results import Notice
from es_cluster.search.hits import Searched
from es_cluster.search.request import SearchRequest
from es_cluster.search.steps import Failure, Steps
from es_cluster.search.wire import Json, Refused, dumps, loads, members, reason_of

MAX_AGGS = 64_000  # bytes
MAX_COPIES = 4_000_000  # bytes of one copy for each cluster


def check_size(aggs: Json | None) -> None:
    if aggs and (size := len(dumps(aggs))) > MAX_AGGS:
        raise OptionError(f"option [aggs]: at most {MAX_AGGS} bytes, since each cluster gets a copy; not {size}")


def aggregate(request: SearchRequest, reply: Json, window: Raw, aggs: Json, typed_keys: bool) -> Steps[None]:
    """Add `aggregations` to each cluster. They run under the window's ids, which is far cheaper than the query."""
    reply["clusters"] = _opened(reply["clusters"])
    clusters = list(_nested(reply["clusters"]))
    written = Raw(dumps(aggs))
    # A `filter` for each, since `composite` cannot stand under `filters`.
    each = {str(number): {"filter": cluster["filter"], "aggs": written} for number, cluster in enumerate(clusters)}
    body = {"size": 0, "track_total_hits": False, "query": window, "aggs": each}
    try:
        if len(written) * len(clusters) > MAX_COPIES:
            raise Failure("too_large", f"a copy for each of {len(clusters)} clusters is over {MAX_COPIES} bytes")
        found = yield from request.search(body, optional=True, **({"typed_keys": "true"} if typed_keys else {}))
        loads(found, Searched).require_whole()
    except Failure as failure:
        if isinstance(failure, Refused) and failure.reply.status == 400 and b"too_many" not in failure.reply.body:
            raise OptionError(f"option [aggs]: {reason_of(failure.reply)}") from None
        reply["warnings"].append(Notice("aggs_failed", f"the clusters have no aggregations: {failure.reason}"))
        return
    for name, bucket in members(members(found)["aggregations"]).items():
        inside = {key: value for key, value in members(bucket).items() if key != "doc_count" and value != Raw(b"{}")}
        clusters[int(name.rpartition("#")[2])]["aggregations"] = inside


def _opened(clusters: Raw) -> list[Json]:
    """Only so far as to add a key to each: this runs in the serving process, and the hits may be thousands."""
    opened: list[Json] = loads(clusters, list[dict[str, Raw]])
    return [entry | {"clusters": _opened(entry["clusters"])} if "clusters" in entry else entry for entry in opened]


def _nested(clusters: Sequence[Json]) -> Iterator[Json]:
    for cluster in clusters:
        yield cluster
        yield from _nested(cluster.get("clusters", ()))
