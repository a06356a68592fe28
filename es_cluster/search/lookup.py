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
# A frozen shard is read from a snapshot, which is slow, and the caller's own search may well skip it.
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
    return (yield from compute(resume, outcome, counts, notices))


def resume(_: Resources, parked: Parked[T], counts: Counts | None, notices: Sequence[Notice]) -> T:
    """Let the method finish. Call this while computing."""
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
    search = count_search(request, lookup, scopes, shards)
    counts = read_counts((yield from request.search(search, optional=True)), lookup)
    if not counts.total and not lookup.beside_query:  # the frozen tier may be all that there is
        counts = read_counts((yield from request.search({**search, "query": {"match_all": {}}}, optional=True)), lookup)
    return counts


def count_search(request: SearchRequest, lookup: Lookup, scopes: Scopes, shards: int) -> Json:
    """The body of a search that counts the phrases, and whose work `terminate_after` bounds.

    Elasticsearch ignores that limit, and counts the whole index, in two cases: in version 8.17 if `size` is 0, and in
    8.19 and 9 if it can count one filter at a time, which `other_bucket` rules out.
    """
    if not scopes:
        raise Failure("unsupported", "the text is in no field that can be searched for words")
    own = [request.body[key] for key in ("query", "post_filter") if key in request.body]
    filters = [{"match_all": {}}, *(holds(phrase, scopes) for phrase in lookup.phrases)]
    return {
        "query": {"bool": {"filter": without_inner_hits(own)}} if lookup.beside_query else _NOT_FROZEN,
        "size": 1,
        "_source": False,
        "track_total_hits": False,
        "terminate_after": max(_DOCUMENTS // shards, 100),
        "aggs": {"counts": {"filters": {"filters": filters, "other_bucket": True}}},
    }


def read_counts(reply: bytes, lookup: Lookup) -> Counts:
    """The counts in the reply to `count_search`. Raises `Failure` if they cannot be trusted."""
    counted = loads(reply, _Counted)
    counted.require_whole()
    total, *counts, _other = (bucket.doc_count for bucket in counted.aggregations["counts"].buckets)
    if lookup.beside_query:
        return Counts(total, tuple(counts), sampled=counted.terminated_early)
    sampled = counted.terminated_early or counted.shards.skipped > 0
    if total and counts and not any(counts) and not sampled:  # although the words were taken from the hits
        raise Failure("unsupported", "the text fields find none of their own words; they may be semantic_text")
    return Counts(total, tuple(counts), sampled=sampled)
