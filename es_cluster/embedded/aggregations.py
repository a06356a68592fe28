"""The aggregations that the proxy and the explorer send, and the plainest of the rest."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any

from tantivy import Query

from es_cluster.embedded.dates import written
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


def aggregate(queries: Queries, scope: Query, parent: Json) -> Json:
    """The results of the `aggs` in `parent`, over the documents that match `scope`."""
    results = {}
    for name, spec in (parent.get("aggs") or parent.get("aggregations") or {}).items():
        kind, body = only_entry({key: spec[key] for key in spec if key not in ("aggs", "aggregations")}, name)
        if kind == "filter":
            results[name] = _bucket(queries, scope, body, spec)
        elif kind == "filters":
            results[name] = {"buckets": _filters(queries, scope, checked(body, kind, {"filters"})["filters"], spec)}
        elif kind == "terms":
            results[name] = _terms(queries, scope, checked(body, kind, {"field", "size"}), spec)
        elif kind in _METRICS and len(spec) == 1:
            results[name] = _metric(queries, scope, kind, checked(body, kind, {"field", "format"}))
        else:
            raise unsupported(f"the [{kind}] aggregation" + " with others under it" * (kind in _METRICS))
    return results


def _bucket(queries: Queries, scope: Query, clause: Json, spec: Json) -> Json:
    within = combined(must=[scope, queries.build(clause)])
    return {"doc_count": queries.index.count(within), **aggregate(queries, within, spec)}


def _filters(queries: Queries, scope: Query, filters: Json | list[Json], spec: Json) -> Json | list[Json]:
    if isinstance(filters, dict):
        return {key: _bucket(queries, scope, clause, spec) for key, clause in filters.items()}
    return [_bucket(queries, scope, clause, spec) for clause in filters]


def _values(queries: Queries, scope: Query, field: Field | None) -> list[tuple[int, Any]]:
    if field is None:
        return []
    column = queries.index.column(field)
    return [(position, value) for position, _ in queries.index.every(scope) for value in column[position]]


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
