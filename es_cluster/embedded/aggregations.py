"""The aggregations that the proxy and the explorer send, and the plainest of the rest."""

from collections import defaultdict
from collections.abc import Callable
from itertools import islice
from math import inf
from statistics import fmean
from typing import Any

from tantivy import Query

from es_cluster.embedded.dates import Intervals, asked_millis, written
from es_cluster.embedded.errors import Refusal, checked, only_entry, unsupported
from es_cluster.embedded.index import Field
from es_cluster.embedded.leaves import combined
from es_cluster.embedded.queries import Queries
from es_cluster.search.wire import Json

_METRICS: dict[str, Callable[[list[Any]], float | None]] = {
    "min": lambda values: float(min(values)) if values else None,
    "max": lambda values: float(max(values)) if values else None,
    "avg": lambda values: fmean(values) if values else None,
    "sum": lambda values: float(sum(values)),
    "value_count": len,
    "cardinality": lambda values: len(set(values)),
}
_FILTERS_KEYS = {"filters", "other_bucket", "other_bucket_key"}
_RANGE_KEYS = {"field", "ranges", "format", "time_zone"}
_HISTOGRAM_KEYS = {
    "field",
    "fixed_interval",
    "calendar_interval",
    "offset",
    "min_doc_count",
    "extended_bounds",
    "format",
}
_MAX_BUCKETS = 10_000  # in one histogram


def aggregate(queries: Queries, scope: Query, parent: Json) -> Json:
    """The results of the `aggs` in `parent`, over the documents that match `scope`."""
    results = {}
    for name, spec in (parent.get("aggs") or parent.get("aggregations") or {}).items():
        kind, body = only_entry({key: spec[key] for key in spec if key not in ("aggs", "aggregations")}, name)
        if kind == "filter":
            results[name] = _bucket(queries, combined(must=[scope, queries.filter(body)]), spec)
        elif kind == "filters":
            results[name] = {"buckets": _filters(queries, scope, checked(body, kind, _FILTERS_KEYS), spec)}
        elif kind == "date_range":
            results[name] = {"buckets": _date_ranges(queries, scope, checked(body, kind, _RANGE_KEYS), spec)}
        elif kind == "date_histogram":
            results[name] = {"buckets": _date_histogram(queries, scope, checked(body, kind, _HISTOGRAM_KEYS), spec)}
        elif kind == "terms":
            results[name] = _terms(queries, scope, checked(body, kind, {"field", "size"}), spec)
        elif kind in _METRICS and len(spec) == 1:
            results[name] = _metric(queries, scope, kind, checked(body, kind, {"field", "format"}))
        else:
            raise unsupported(f"the [{kind}] aggregation" + " with others under it" * (kind in _METRICS))
    return results


def _bucket(queries: Queries, within: Query, spec: Json) -> Json:
    return {"doc_count": queries.index.count(within), **aggregate(queries, within, spec)}


def _filters(queries: Queries, scope: Query, body: Json, spec: Json) -> Json | list[Json]:
    keyed = isinstance(body["filters"], dict)
    clauses = body["filters"].items() if keyed else enumerate(body["filters"])
    built = {str(key): queries.filter(clause) for key, clause in clauses}
    within = {key: combined(must=[scope, query]) for key, query in built.items()}
    if body.get("other_bucket", "other_bucket_key" in body):
        within[body.get("other_bucket_key", "_other_")] = combined(must=[scope], must_not=built.values())
    buckets = {key: _bucket(queries, query, spec) for key, query in within.items()}
    return buckets if keyed else list(buckets.values())


def _date_field(queries: Queries, body: Json) -> Field:
    field = queries.index.fields.get(body["field"])
    if not field or field.type != "date":
        raise unsupported(f"an aggregation by date on [{body['field']}], which is not a date field")
    return field


def _date_ranges(queries: Queries, scope: Query, body: Json, spec: Json) -> list[Json]:
    name, date_format = _date_field(queries, body).name, body.get("format")
    buckets = []
    for asked in body["ranges"]:
        ends = {
            end: asked_millis(value, round_up=False, formats=date_format, zone=body.get("time_zone"))
            for end, value in checked(asked, "ranges", {"from", "to", "key"}).items()
            if end != "key" and value is not None
        }
        texts = {end: written(millis, date_format) for end, millis in ends.items()}
        bounds = {"gte": ends.get("from"), "lt": ends.get("to"), "format": "epoch_millis"}
        buckets.append(
            {"key": asked.get("key", f"{texts.get('from', '*')}-{texts.get('to', '*')}")}
            | {end: float(millis) for end, millis in ends.items()}
            | {f"{end}_as_string": text for end, text in texts.items()}
            | _bucket(queries, combined(must=[scope, queries.filter({"range": {name: bounds}})]), spec)
        )
    return sorted(buckets, key=lambda bucket: (bucket.get("from", -inf), bucket.get("to", inf)))


def _date_histogram(queries: Queries, scope: Query, body: Json, spec: Json) -> list[Json]:
    intervals = Intervals(body.get("fixed_interval"), body.get("calendar_interval"), body.get("offset"))
    holders = defaultdict(set)
    for position, millis in _values(queries, scope, _date_field(queries, body)):
        holders[intervals.start_of(millis)].add(position)
    least = int(body.get("min_doc_count", 0))
    starts = sorted(start for start in holders if len(holders[start]) >= least)
    bounds = checked(body.get("extended_bounds", {}), "extended_bounds", {"min", "max"}).values()
    # As in the real engines, a bound is rounded first and moved by the offset afterwards.
    ends = starts + [intervals.start_of(asked_millis(bound, round_up=False) + intervals.offset) for bound in bounds]
    if ends and not least:
        starts = list(islice(intervals.starts(min(ends), max(ends)), _MAX_BUCKETS + 1))
    if len(starts) > _MAX_BUCKETS:
        raise Refusal(f"the histogram has more than {_MAX_BUCKETS:,} buckets", "too_many_buckets_exception")
    return [
        {"key_as_string": written(start, body.get("format")), "key": start, "doc_count": len(holders[start])}
        | aggregate(queries, queries.index.at(holders[start]), spec)
        for start in starts
    ]


def _values(queries: Queries, scope: Query, field: Field | None) -> list[tuple[int, Any]]:
    if field is None:
        return []
    column = queries.index.column(field)
    return [(position, value) for position in queries.index.positions_of(scope) for value in column[position]]


def _metric(queries: Queries, scope: Query, kind: str, body: Json) -> Json:
    field = queries.index.fields.get(body["field"])
    counting = kind in ("value_count", "cardinality")
    if field and field.type == "keyword" and not counting:
        raise Refusal(f"[{kind}] needs numbers or dates, and [{field.name}] is a keyword field")
    value = _METRICS[kind]([value for _, value in _values(queries, scope, field)])
    if field and field.type == "date" and value is not None and kind in ("min", "max", "avg"):
        return {"value": value, "value_as_string": written(value, body.get("format"))}
    return {"value": value}


def _terms(queries: Queries, scope: Query, body: Json, spec: Json) -> Json:
    field = queries.index.fields.get(body["field"])
    holders = defaultdict(set)
    for position, value in _values(queries, scope, field):
        holders[value].add(position)
    ranked = sorted(holders, key=lambda value: (-len(holders[value]), value))
    size = int(body.get("size", 10))
    buckets = []
    for value in ranked[:size]:
        bucket = {"key": value, "doc_count": len(holders[value])}
        if field and field.type in ("date", "boolean"):
            bucket["key_as_string"] = written(value) if field.type == "date" else str(bool(value)).lower()
        buckets.append(bucket | aggregate(queries, queries.index.at(holders[value]), spec))
    others = sum(len(holders[value]) for value in ranked[size:])
    return {"doc_count_error_upper_bound": 0, "sum_other_doc_count": others, "buckets": buckets}
