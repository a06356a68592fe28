"""Answers a method's question for the index, and lets the method finish."""

import pickle
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from msgspec import Struct, field

from es_cluster.options import Resources
from es_cluster.results import Counts, Lookup, Notice, Pending
from es_cluster.search.catalogue import Scopes, holds
from es_cluster.search.hits import Shards
from es_cluster.search.query import without_inner_hits
from es_cluster.search.request import SearchRequest
from es_cluster.search.steps import Failure, Steps, compute
from es_cluster.search.wire import Json, loads

R = TypeVar("R")
T = TypeVar("T")

_DOCUMENTS = 20_000  # looked at over all shards, so that the cost does not grow with the index


class Parked(Struct, Generic[T], frozen=True):
    """A `Pending` between two computing steps. Its state stays pickled, as loading it imports the heavy modules."""

    lookup: Lookup
    scopes: Scopes
    shards: int
    state: bytes


def park(
    outcome: R | Pending[R], then: Callable[[R, Sequence[Notice]], T], scopes: Scopes, shards: int
) -> T | Parked[T]:
    """Call this while computing. `then`, which must pickle, gets the method's result and any warning of ours."""
    if not isinstance(outcome, Pending):
        return then(outcome, ())
    return Parked(outcome.lookup, scopes, shards, pickle.dumps((outcome.finish, then), pickle.HIGHEST_PROTOCOL))


def finish(request: SearchRequest, outcome: T | Parked[T]) -> Steps[T]:
    """The value of what `park` returned. A lookup that fails becomes a warning."""
    if not isinstance(outcome, Parked):
        return outcome
    counts, notices = None, []
    try:
        counts = yield from count(request, outcome.lookup, outcome.scopes, outcome.shards)
    except Failure as failure:
        notices.append(Notice("lookup_failed", f"words could not be counted in the index: {failure.reason}"))
    return (yield from compute(_resume, outcome, counts, notices))


def _resume(_: Resources, parked: Parked[T], counts: Counts | None, notices: Sequence[Notice]) -> T:
    finish_method, then = pickle.loads(parked.state)
    result: T = then(finish_method(counts), notices)
    return result


class _Bucket(Struct, gc=False):
    doc_count: int


class _Buckets(Struct):
    buckets: list[_Bucket]


class _Counted(Struct):
    aggregations: dict[str, _Buckets]
    shards: Shards = field(name="_shards", default_factory=Shards)
    timed_out: bool = False
    terminated_early: bool = False


def count(request: SearchRequest, lookup: Lookup, scopes: Scopes, shards: int) -> Steps[Counts]:
    """One `filters` aggregation, which sees just what the caller may see."""
    if not scopes:
        raise Failure("unsupported", "the text is in no field that can be searched for words")
    filters = [{"match_all": {}}, *(holds(phrase, scopes) for phrase in lookup.phrases)]
    body: Json = {
        "size": 0,
        "track_total_hits": False,
        "terminate_after": max(_DOCUMENTS // shards, 100),
        "aggs": {"counts": {"filters": {"filters": filters}}},
    }
    if lookup.beside_query and (
        parts := [request.body[key] for key in ("query", "post_filter") if key in request.body]
    ):
        body["query"] = {"bool": {"filter": without_inner_hits(parts)}}
    counted = loads((yield from request.search(body, optional=True)), _Counted)
    if counted.timed_out or counted.shards.failed:
        raise Failure("partial_results", "some shards failed or timed out")
    total, *counts = (bucket.doc_count for bucket in counted.aggregations["counts"].buckets)
    return Counts(total, tuple(counts), sampled=counted.terminated_early)
