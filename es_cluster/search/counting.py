"""Two questions for the index about the clusters' rules: which hits of the window they find, and how many others.

The index must be asked about the window too. It may stem words, drop them, or hold text past what was read, so only
it knows where a rule is wrong.
"""

import contextlib
from collections.abc import Sequence

from msgspec import Raw, Struct, field
from msgspec.structs import replace

from es_cluster.search.filters import Clause, corrected
from es_cluster.search.hits import Searched
from es_cluster.search.request import SearchRequest, as_list
from es_cluster.search.steps import Failure, Steps
from es_cluster.search.window import matching, random_order, unranked
from es_cluster.search.wire import Json, loads

MAX_EXACT = 100_000  # matches; of more, about this many are drawn at random and counted

_FEW = 40  # matches in the draw; an estimate from fewer is easily a sixth out
_MOST_RECOUNTED, _AT_ONCE = 100, 20  # rules; those of one search share the clause limit
_SEEN = "window"  # a name that every hit must have, which proves that the engine reports names
HitKey = tuple[str, str, str | None]


class _Named(Struct, gc=False):
    index: str = field(name="_index", default="")
    id: str = field(name="_id", default="")
    routing: str | None = field(name="_routing", default=None)
    matched_queries: list[str] = []


class _NamedHits(Struct):
    hits: list[_Named] = []


class _Checked(Searched, kw_only=True):
    hits: _NamedHits


def check(request: SearchRequest, rules: Sequence[Raw], hits: Clause, size: int) -> Steps[bytes]:
    """Ask which of the rules find each of some hits. `read_check` reads the reply."""
    named = [{"bool": {"filter": corrected([rule]), "_name": str(number)}} for number, rule in enumerate(rules)]
    # As optional clauses of a filter, the rules are run only to name them.
    query = {"bool": {"filter": {"bool": {"filter": {"bool": {"filter": hits, "_name": _SEEN}}, "should": named}}}}
    body = {"query": query, "size": size, "_source": False, "track_total_hits": False}
    reply = yield from request.search(body, optional=True)
    loads(reply, Searched).require_whole()
    return reply


def read_check(reply: bytes) -> dict[HitKey, list[int]]:
    """The numbers of the rules that find each hit. A hit that has left the index since is missing."""
    return {
        (hit.index, hit.id, hit.routing): [int(name) for name in hit.matched_queries if name.isdecimal()]
        for hit in loads(reply, _Checked).hits.hits
        if _SEEN in hit.matched_queries
    }


class Tally(Struct, frozen=True):
    """Of a search's matches outside the window: how many each rule finds, and how many none does."""

    found: Sequence[int]
    rest: int
    scale: float = 1.0  # above 1 for estimates: the matches that each one counted stands for
    absent: Sequence[int] = ()  # with estimates: the rules that are known to find none


class _Bucket(Struct, gc=False):
    doc_count: int


class _Buckets(Struct):
    buckets: list[_Bucket]


class _Unread(Struct):
    doc_count: int
    rules: _Buckets


class _Aggregations(Struct):
    unread: _Unread


class _Counted(Searched, kw_only=True):
    aggregations: _Aggregations


def count(
    request: SearchRequest, rules: Sequence[Raw], window: Clause, total: int, read: int, seed_field: str | None
) -> Steps[Tally]:
    """Count the matches of a search, `total` in all, other than the `read` of them that the clause `window` finds."""
    search = unranked(matching(request.body))
    if search.get("terminate_after"):
        raise Failure("unsupported", "under [terminate_after], a filter changes which documents match")
    search.pop("collapse", None)
    among = as_list(search.pop("post_filter", None)).copy()  # which narrows the hits, but not aggregations
    exact = total <= MAX_EXACT
    if not exact:
        drawn = random_order({"match_all": {}}, seed_field, seed=2)
        drawn["function_score"]["min_score"] = 1 - MAX_EXACT / total
        among.append(drawn)
    by_rule: Json = {"filters": {"filters": rules or [{"match_none": {}}], "other_bucket": True}}
    unread = {"filter": {"bool": {"filter": among, "must_not": window}}, "aggs": {"rules": by_rule}}
    body = {**search, "size": 0, "track_total_hits": False, "aggs": {"unread": unread}}
    counted = loads((yield from request.search(body, optional=True)), _Counted)
    counted.require_whole()
    scale = 1.0 if exact else (total - read) / max(counted.aggregations.unread.doc_count, 1)
    *found, rest = (round(bucket.doc_count * scale) for bucket in counted.aggregations.unread.rules.buckets)
    return Tally(found[: len(rules)], rest, scale)


def recount(
    request: SearchRequest, rules: Sequence[Raw], window: Clause, tally: Tally, doubted: Sequence[int]
) -> Steps[Tally]:
    """Count exactly the first of the `doubted` rules whose estimates are small. They find little, so it is cheap."""
    small = [number for number in doubted if tally.scale != 1 and tally.found[number] < _FEW * tally.scale]
    found, absent = list(tally.found), []
    with contextlib.suppress(Failure):  # the estimates then stand
        for start in range(0, min(len(small), _MOST_RECOUNTED), _AT_ONCE):
            numbers = small[start : start + _AT_ONCE]
            own = [rules[number] for number in numbers]
            exact = yield from count(request.narrowed({"bool": {"should": own}}), own, window, 0, 0, None)
            for number, value in zip(numbers, exact.found, strict=True):
                found[number] = value
            absent += [number for number in numbers if not found[number]]
    return replace(tally, found=found, absent=absent)
