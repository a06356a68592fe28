"""One search: a request's body in, the reply out."""

import time
from collections.abc import Callable, Mapping

from msgspec import Struct
from tantivy import Query

from es_cluster.embedded.aggregations import aggregate
from es_cluster.embedded.errors import Refusal, checked
from es_cluster.embedded.hits import HitWriter, Ranked, SortKey, ranked, sort_keys
from es_cluster.embedded.index import Index
from es_cluster.embedded.queries import Queries
from es_cluster.search.wire import Json

MAX_RESULT_WINDOW = 10_000
SHARDS = {"total": 1, "successful": 1, "skipped": 0, "failed": 0}
PARAMETERS = {"q", "df", "default_operator", "size", "from", "sort", "track_total_hits", "terminate_after"}
PARAMETERS |= {"_source", "_source_includes", "_source_excludes"}
_KEYS = {"query", "post_filter", "min_score", "size", "from", "sort", "search_after", "track_scores", "timeout"}
_KEYS |= {"track_total_hits", "terminate_after", "_source", "fields", "aggs", "aggregations", "ext", "stats"}
_NEED_EVERY_MATCH = {"post_filter", "min_score", "search_after"}


class _Found(Struct, frozen=True):
    rows: Ranked  # up to the end of the page
    total: int
    best: float | None  # score
    scope: Callable[[], Query]  # what aggregations count
    cut: bool  # by `terminate_after`


def search(index: Index, body: object, parameters: Mapping[str, str]) -> Json:
    started = time.monotonic()
    request: Json = {"query": {"match_all": {}}} | checked(body, "search", _KEYS) | _from_url(parameters)
    checked(request.get("ext", {}), "ext", ())
    start, size = int(request.get("from", 0)), int(request.get("size", 10))
    if min(start, size) < 0 or start + size > MAX_RESULT_WINDOW:
        raise Refusal(f"Result window is too large or negative: from + size must be from 0 to [{MAX_RESULT_WINDOW}]")
    queries, keys, writer = Queries(index), sort_keys(index, request.get("sort")), HitWriter(index, request)
    most = int(request.get("terminate_after", 0))
    if (keys and size) or "function_score" in request["query"] or request.keys() & _NEED_EVERY_MATCH:
        found = _from_every_match(queries, request, keys, start + size, most)
    else:
        found = _from_the_top(queries, request, start + size, most)

    tracked = not keys or request.get("track_scores")
    scored = tracked or any(key.name == "_score" for key in keys)
    hits = [
        writer.write(position, score if scored else None) | ({"sort": values} if keys else {})
        for position, score, values in found.rows[start:]
    ]
    if queries.named:
        _name_matches(queries, hits, [position for position, _, _ in found.rows[start:]])
    reply: Json = {
        "took": 0,
        "timed_out": False,
        **({"terminated_early": found.cut} if most else {}),
        "_shards": SHARDS,
    }
    reply["hits"] = _total(found.total, request) | {"max_score": found.best if size and tracked else None, "hits": hits}
    if "aggs" in request or "aggregations" in request:
        reply["aggregations"] = aggregate(queries, found.scope(), request)
    return reply | {"took": round(1000 * (time.monotonic() - started))}


def _name_matches(queries: Queries, hits: list[Json], positions: list[int]) -> None:
    """Give each hit its `matched_queries`."""
    page, hit_at = queries.index.at(positions), dict(zip(positions, hits, strict=True))
    for name, query in queries.named.items():
        for position in queries.index.positions_of(page.and_must_match(query)):
            hit_at[position].setdefault("matched_queries", []).append(name)


def _from_the_top(queries: Queries, request: Json, limit: int, most: int) -> _Found:
    """The usual case, which tantivy answers alone."""
    query = queries.build(request["query"])
    if cut := 0 < most < queries.index.count(query):
        query = queries.index.first(query, most)
    top, total = queries.index.top(query, limit)
    return _Found(
        [(position, score, []) for position, score in top], total, top[0][1] if top else None, lambda: query, cut
    )


def _from_every_match(queries: Queries, request: Json, keys: list[SortKey], limit: int, most: int) -> _Found:
    least = float(request.get("min_score", 0))
    matches = [match for match in queries.scored(request["query"]) if match[1] >= least]
    if cut := 0 < most < len(matches):
        matches = matches[:most]
    shown = matches
    if "post_filter" in request:
        passing = set(queries.index.positions_of(queries.filter(request["post_filter"])))
        shown = [match for match in matches if match[0] in passing]
    rows = ranked(queries.index, shown, keys, request.get("search_after"), limit)
    best = max((score for _, score in shown), default=None)
    return _Found(rows, len(shown), best, lambda: queries.index.at(position for position, _ in matches), cut)


def _total(total: int, request: Json) -> Json:
    tracked = request.get("track_total_hits", MAX_RESULT_WINDOW)
    if tracked is False:
        return {}
    limit = total if tracked is True else int(tracked)
    return {"total": {"value": min(total, limit), "relation": "eq" if total <= limit else "gte"}}


def _from_url(parameters: Mapping[str, str]) -> Json:
    """What the URL says, as the body would say it. The URL wins."""
    flags = {"true": True, "": True, "false": False}
    given: Json = {key: parameters[key] for key in ("size", "from", "terminate_after") if key in parameters}
    if "q" in parameters:
        options = {
            "default_field": parameters.get("df", "*"),
            "default_operator": parameters.get("default_operator", "or"),
        }
        given["query"] = {"query_string": {"query": parameters["q"], **options}}
    if "sort" in parameters:
        pairs = (item.partition(":") for item in parameters["sort"].split(","))
        given["sort"] = [{name: order} if order else name for name, _, order in pairs]
    if (tracked := parameters.get("track_total_hits")) is not None:
        given["track_total_hits"] = flags.get(tracked, tracked)
    if (source := parameters.get("_source")) is not None:
        given["_source"] = flags.get(source, source.split(","))
    if lists := {
        key: parameters[f"_source_{key}"].split(",")
        for key in ("includes", "excludes")
        if f"_source_{key}" in parameters
    }:
        given["_source"] = lists
    return given
