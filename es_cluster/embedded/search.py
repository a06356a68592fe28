"""One search: a request's body in, the reply out."""

import time
from collections.abc import Mapping

from es_cluster.embedded.aggregations import aggregate
from es_cluster.embedded.errors import Json, Refusal, checked
from es_cluster.embedded.hits import HitWriter, Ranked, ranked, sort_keys
from es_cluster.embedded.index import Index
from es_cluster.embedded.queries import Queries

MAX_RESULT_WINDOW = 10_000
SHARDS = {"total": 1, "successful": 1, "skipped": 0, "failed": 0}
PARAMETERS = {"q", "df", "default_operator", "size", "from", "sort", "track_total_hits", "terminate_after"}
PARAMETERS |= {"_source", "_source_includes", "_source_excludes"}
_KEYS = {"query", "post_filter", "min_score", "size", "from", "sort", "search_after", "track_scores", "timeout"}
_KEYS |= {"track_total_hits", "terminate_after", "_source", "fields", "aggs", "aggregations", "ext"}


def search(index: Index, body: object, parameters: Mapping[str, str]) -> Json:
    started = time.monotonic()
    request = checked(body, "search", _KEYS) | _from_url(parameters)
    checked(request.get("ext", {}), "ext", ())
    start, size = int(request.get("from", 0)), int(request.get("size", 10))
    if min(start, size) < 0 or start + size > MAX_RESULT_WINDOW:
        raise Refusal(f"Result window is too large or negative: from + size must be from 0 to [{MAX_RESULT_WINDOW}]")
    queries, keys, writer = Queries(index), sort_keys(index, request.get("sort")), HitWriter(index, request)
    clause = request.get("query", {"match_all": {}})
    most = int(request.get("terminate_after", 0))
    reply: Json = {"took": 0, "timed_out": False} | ({"terminated_early": False} if most else {})
    wants_aggs = "aggs" in request or "aggregations" in request

    scope = None if "function_score" in clause else queries.build(clause)
    plain = not (keys and size) and request.keys().isdisjoint(("post_filter", "min_score", "search_after"))
    if scope and plain and not 0 < most < index.count(scope):
        top, total = index.top(scope, start + size)
        rows: Ranked = [(position, score, []) for position, score in top]
    else:
        least = float(request.get("min_score", 0))
        matches = [(position, score) for position, score in queries.scored(clause) if score >= least]
        if 0 < most < len(matches):
            matches, reply["terminated_early"] = matches[:most], True
        scope = index.at(position for position, _ in matches) if wants_aggs else None
        if "post_filter" in request:
            passing = dict(queries.scored(request["post_filter"]))
            matches = [match for match in matches if match[0] in passing]
        rows, total = ranked(index, matches, keys, request.get("search_after")), len(matches)

    scoring = not keys or request.get("track_scores") or any(key.name == "_score" for key in keys)
    hits = [
        writer.write(position, score if scoring else None) | ({"sort": values} if keys else {})
        for position, score, values in rows[start : start + size]
    ]
    best = (
        max((score for _, score, _ in rows), default=None)
        if size and (not keys or request.get("track_scores"))
        else None
    )
    reply |= {"_shards": SHARDS, "hits": _total(total, request) | {"max_score": best, "hits": hits}}
    if scope and wants_aggs:
        reply["aggregations"] = aggregate(queries, scope, request)
    return reply | {"took": round(1000 * (time.monotonic() - started))}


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
