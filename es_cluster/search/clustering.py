"""`ext.clustering`: from a search to the object under that key in its reply."""

import time
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

from msgspec import Raw, Struct
from msgspec.structs import replace

from es_cluster import api
from es_cluster.options import OptionError, Resources, SearchClusterOptions, written_field
from es_cluster.results import Cluster, Clustering, Notice
from es_cluster.search import lookup
from es_cluster.search.filters import broad_filter, exact_filter
from es_cluster.search.hits import Found, Listed, Window
from es_cluster.search.query import named_context, query_words
from es_cluster.search.request import SearchRequest, fits
from es_cluster.search.steps import Failure, Steps
from es_cluster.search.window import Wanted, over_window
from es_cluster.search.wire import Json, Refused, dumps, loads, members, reason_of


def informed(options: SearchClusterOptions, body: Json) -> SearchClusterOptions:
    """The options, with what the search itself says. A dashboard's context filter overrides its panels' own."""
    hint = query_words(body) if options.query_hint is None else options.query_hint
    return replace(options, query_hint=hint, context=named_context(body) or options.context)


def cluster_search(request: SearchRequest, options: SearchClusterOptions, *, typed_keys: bool = False) -> Steps[Json]:
    """The large values of the result are `Raw` JSON, written where the computing is done."""
    started = time.perf_counter()
    options = informed(options, request.body)
    wanted = Wanted(
        size=options.window,
        sample=options.sample,
        fields=options.fields,
        dated=options.method == "events" or options.date_field is not None,
        date_field=options.date_field,
        vector_field=options.vector_field,
        language_field=options.language_field,
        context_field=options.context_field,
        hit_fields=options.hit_fields,
    )
    reply = yield from over_window(request, wanted, partial(_cluster, options, "collapse" in request.body))
    everything = reply.pop("filter", None)
    if options.aggs and everything:
        yield from _aggregate(request, reply, everything, options.aggs, typed_keys)
    reply["took"] = round((time.perf_counter() - started) * 1000)
    return reply


def _cluster(
    options: SearchClusterOptions, collapsed: bool, resources: Resources, window: Window
) -> Json | lookup.Parked[Json]:
    outcome = api.start_clustering(window.documents, options, resources, ask_index=bool(window.scopes))
    # A collapsed search's total counts documents while its hits are groups, so their ratio means nothing.
    scale = window.total / len(window.hits) if window.sample == "random" and window.hits and not collapsed else None
    listed = [Listed(hit.index, hit.id, hit.routing) for hit in window.hits]
    if options.hit_fields:
        for entry, hit in zip(listed, window.hits, strict=True):
            entry.source = _pick(hit.source, options.hit_fields) or {}
    routed = any(map(attrgetter("routing"), listed))
    writer = _Writer(options, replace(window, hits=(), documents=()), listed, scale, routed)
    return lookup.park(outcome, writer.reply, window.scopes, window.shards)


@lru_cache(maxsize=4096)
def _included(path: str, patterns: Sequence[str]) -> bool:
    return any(fits(path, pattern) or path.startswith(pattern + ".") for pattern in patterns)


def _pick(value: Any, patterns: Sequence[str], path: str = "") -> Any:
    """The part of a `_source` that these patterns include."""
    if path and _included(path, patterns):
        return value
    if isinstance(value, dict):
        picked = {key: _pick(item, patterns, f"{path}.{key}" if path else key) for key, item in value.items()}
        return {key: item for key, item in picked.items() if item is not None} or None
    if isinstance(value, list):
        return [picked for item in value if (picked := _pick(item, patterns, path)) is not None] or None
    return None


class _Writer(Struct, frozen=True):
    """Turns a method's result into the reply. `listed[i]` is how the window's i-th hit is shown."""

    options: SearchClusterOptions
    window: Window
    listed: Sequence[Listed]
    scale: float | None  # matches that each hit stands for, in a random sample
    routed: bool

    def reply(self, result: Clustering, notices: Sequence[Notice]) -> Json:
        window = self.window
        reply = {
            "method": result.method,
            "took": 0,
            "window": len(self.listed),
            "total": window.total,
            "sample": window.sample,
            "fields": [written_field(name, weight) for name, weight in window.fields],
            **({"date_field": window.date_field} if window.date_field else {}),
            "query_hint": self.options.query_hint,
            "context": self.options.context,
            "language": result.language,
            "clusters": Raw(dumps([self._cluster(cluster) for cluster in result.clusters])),
            "unclustered": Raw(dumps(self._hits(result.unclustered))),
            "warnings": [*window.warnings, *notices, *result.warnings],
        }
        if self.options.graph:
            reply["graph"] = Raw(dumps(result.graph))
        if self.options.aggs and result.clusters:
            reply["filter"] = Raw(dumps(exact_filter(self.listed, self.routed)))
        return reply

    def _hits(self, positions: Sequence[int]) -> list[Listed]:
        return list(map(self.listed.__getitem__, positions))

    def _cluster(self, cluster: Cluster) -> Json:
        hits, shown = self._hits(cluster.members), self.options.hits_per_cluster
        exact = exact_filter(hits, self.routed)
        entry: Json = {"id": cluster.id, "label": cluster.label, "size": cluster.size, "score": round(cluster.score, 4)}
        if self.scale is not None:
            entry["estimated_total"] = round(cluster.size * self.scale)
        entry["phrases"] = cluster.phrases
        entry["terms"] = [{"term": term.term, "weight": round(term.weight, 4)} for term in cluster.terms]
        if self.options.method == "events":
            entry |= {
                "start": cluster.start,
                "end": cluster.end,
                "entities": cluster.entities,
                "siblings": cluster.siblings,
            }
            entry["stages"] = [
                {
                    "label": stage.label,
                    "start": stage.start,
                    "end": stage.end,
                    "size": len(stage.members),
                    "hits": self._hits(stage.members[:shown]),
                }
                for stage in cluster.stages
            ]
        entry["hits"] = hits[:shown]
        entry["filter"] = exact
        entry["broad_filter"] = broad_filter(cluster.description, self.window.scopes) or exact
        if cluster.clusters:
            entry["clusters"] = [self._cluster(inner) for inner in cluster.clusters]
        return entry


def _aggregate(request: SearchRequest, reply: Json, everything: Raw, aggs: Json, typed_keys: bool) -> Steps[None]:
    """Add `aggregations` to each cluster. They run under the window's ids, which is far cheaper than the query."""
    reply["clusters"] = _opened(reply["clusters"])
    clusters = list(_nested(reply["clusters"]))
    by_cluster = {str(number): {"filter": cluster["filter"], "aggs": aggs} for number, cluster in enumerate(clusters)}
    body = {"size": 0, "track_total_hits": False, "query": everything, "aggs": by_cluster}
    try:
        found = yield from request.search(body, optional=True, **({"typed_keys": "true"} if typed_keys else {}))
    except Failure as failure:
        if isinstance(failure, Refused) and failure.reply.status == 400 and b"too_many" not in failure.reply.body:
            raise OptionError(f"option [aggs]: {reason_of(failure.reply)}") from None
        reply["warnings"].append(Notice("aggs_failed", f"the clusters have no aggregations: {failure.reason}"))
        return
    reply["warnings"] += [gap for gap in loads(found, Found).gaps() if gap not in reply["warnings"]]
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
