"""Keeps a click on a cluster from changing the expansion.

Terms are learnt from the top hits under the search's filters. With a cluster's filter added they would be other terms,
and the click would not find what the cluster's count promised. So the filters of an expanded search's clusters are
given a name, and a later search that holds such a filter is expanded without it.
"""

from collections.abc import Mapping
from typing import Any

from msgspec import Raw

from es_cluster.search.dsl import read_clause, with_required
from es_cluster.search.request import as_list
from es_cluster.search.wire import Json, dumps, elements, members

_NAME = "es_cluster.cluster"
_FILTERS = ("filter", "broad_filter", "packed_filter")
_EVERYTHING: Json = {"filter": {"match_all": {}}}  # the content of a `bool` that adds nothing to any score


def with_named_filters(entry: Mapping[str, Any]) -> Json:
    """A clustering's reply, or one of its clusters, with a name on each filter in it."""
    named = {key: {"bool": {"filter": entry[key], "_name": _NAME}} for key in _FILTERS if key in entry}
    result: Json = {**entry, **named}
    for key in entry.keys() & {"clusters", "stages"}:
        result[key] = Raw(dumps([with_named_filters(members(inner)) for inner in elements(dumps(entry[key]))]))
    if entry.get("rest"):
        result["rest"] = with_named_filters(entry["rest"])
    return result


def without_clicks(body: Json) -> tuple[Json, list[Json]]:
    """A search without its named filters; and those that were in its query, as clauses that every hit must match."""
    rest = dict(body)
    clicks: list[Json] = []
    if "post_filter" in body:
        rest["post_filter"], _ = _taken_out(body["post_filter"])
    if "query" in body:
        rest["query"], clicks = _taken_out(body["query"])
    return rest, clicks


def _taken_out(query: Any) -> tuple[Any, list[Json]]:
    clicks: list[Json] = []

    def without(kind: str, content: Json) -> Json:
        if _is_click({kind: content}):
            clicks.append({kind: content})
            return _EVERYTHING
        excluded = as_list(content.get("must_not")) if kind == "bool" else []
        if found := list(filter(_is_click, excluded)):
            clicks.append({"bool": {"must_not": found}})
            return content | {"must_not": [clause for clause in excluded if clause not in found]}
        return content

    rest = with_required(query, without)
    return rest if clicks else query, clicks


def _is_click(clause: Any) -> bool:
    """Whether this is a named filter, or a `bool` of nothing else, such as a choice of several clusters."""
    kind, content = read_clause(clause)
    if kind != "bool":
        return False
    inner = [part for key in ("must", "filter", "should", "must_not") for part in as_list(content.get(key))]
    return content.get("_name") == _NAME or (bool(inner) and all(map(_is_click, inner)))
