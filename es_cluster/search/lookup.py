"""Counts words in the index for a method that asks for that, and then lets the method finish."""

import pickle
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from msgspec import Struct

from es_cluster.options import Resources
from es_cluster.results import Counts, Lookup, Notice, Pending
from es_cluster.search.catalogue import Scopes, holds
from es_cluster.search.hits import Searched
from es_cluster.search.query import without_inner_hits
from es_cluster.search.request import SearchRequest
from es_cluster.search.steps import Failure, Steps, compute
from es_cluster.search.wire import Json, loads

R = TypeVar("R")
T = TypeVar("T")

_DOCUMENTS = 20_000  # looked at over all shards, so that the cost does not grow with the index
_NOT_FROZEN = {"bool": {"must_not": {"term": {"_tier": "data_frozen"}}}}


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


class _Counted(Searched, kw_only=True):
    aggregations: dict[str, _Buckets]
    terminated_early: bool = False


def count(request: SearchRequest, lookup: Lookup, scopes: Scopes, shards: int) -> Steps[Counts]:
    """How many documents hold each phrase, among the first of each shard. It sees just what the caller may see."""
    if not scopes:
        raise Failure("unsupported", "the text is in no field that can be searched for words")
    search = _counting_search([holds(phrase, scopes) for phrase in lookup.phrases], shards)
    if lookup.beside_query:
        parts = [request.body[key] for key in ("query", "post_filter") if key in request.body]
        return (yield from _ask(request, search, {"bool": {"filter": without_inner_hits(parts)}}))
    # The caller's own filters may keep a search away from the frozen tier, where each shard is read from a snapshot.
    counts = yield from _ask(request, search, _NOT_FROZEN)
    if not counts.total:
        counts = yield from _ask(request, search, {"match_all": {}})
    if counts.counts and not any(counts.counts) and not counts.sampled:  # although they were taken from the hits
        raise Failure("unsupported", "the fields find none of their own words, as a semantic_text field does not")
    return counts


def _counting_search(clauses: Sequence[Json], shards: int) -> Json:
    """A search whose work `terminate_after` bounds.

    Elasticsearch ignores that limit, and counts the whole index, in two cases: in version 8.17 if `size` is 0, and in
    8.19 and 9 if it can count one filter at a time, which `other_bucket` rules out.
    """
    return {
        "size": 1,
        "_source": False,
        "track_total_hits": False,
        "terminate_after": max(_DOCUMENTS // shards, 100),
        "aggs": {"counts": {"filters": {"filters": [{"match_all": {}}, *clauses], "other_bucket": True}}},
    }


def _ask(request: SearchRequest, search: Json, query: Json) -> Steps[Counts]:
    counted = loads((yield from request.search({**search, "query": query}, optional=True)), _Counted)
    counted.require_whole()
    total, *counts, _other = (bucket.doc_count for bucket in counted.aggregations["counts"].buckets)
    left_out = query is _NOT_FROZEN and counted.shards.skipped > 0
    return Counts(total, tuple(counts), sampled=counted.terminated_early or left_out)
