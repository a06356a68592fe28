"""Query clauses on `_topic`: finding them, taking them out of a query, and putting filters in their place."""

import base64
import re
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from msgspec import Struct

from es_cluster.options import OptionError
from es_cluster.search.dsl import read_clause
from es_cluster.search.request import as_list
from es_cluster.search.wire import Json, read_body

FIELD = "_topic"

_SEARCHING = ("query", "post_filter", "aggs", "aggregations", "sort", "collapse", "knn", "retriever", "rescore")
_NAMES_AS_KEYS = ("aggs", "aggregations", "filters")  # their keys are the caller's own names, never fields
_NOT_SEARCHING = ("meta", "params", "script", "doc", "document", "documents", "highlight", "top_hits", "inner_hits")
_WITH_SYNTAX = re.compile(r"(?<![\w.\\@])(?<![\w.@]-)(_topic\s*:|_exists_\s*:\s*_topic\b)")
_VALUE_KEYS = {"term": "value", "match_phrase": "query", "match": "query"}  # Kibana writes the last two
_OCCURRENCES = ("must", "filter", "should", "must_not")
_WRAPPERS = {"constant_score": "filter", "function_score": "query"}


class Choice(Struct, frozen=True):
    """What one clause asks for: any of these labels, or, if they are None, any topic at all."""

    labels: tuple[str, ...] | None
    ignore_case: bool = False


class Condition(Struct, frozen=True):
    """A clause that mentions the field, and that every hit must match."""

    clause: Json
    excludes: bool  # it came from a `must_not`


def unsupported(what: str) -> NoReturn:
    raise OptionError(f"the field [{FIELD}] does not support {what}")


def mentions_field(body: Mapping[str, Any]) -> bool:
    return any(user_of(body[key], key) for key in _SEARCHING if key in body)


def user_of(value: Any, holder: str = "") -> str:
    """The key, such as `prefix` or `sort`, under which `value` first uses the field. Empty if it does not use it."""
    if isinstance(value, list):
        return next(filter(None, (user_of(item, holder) for item in value)), "")
    if not isinstance(value, dict):
        return holder if holder == "sort" and value == FIELD else ""
    named = [value.get("field"), value.get("default_field"), *as_list(value.get("fields"))]
    is_filter_on_a_field_named_so = holder in ("term", "match", "match_phrase")
    if not is_filter_on_a_field_named_so and any(isinstance(n, str) and n.partition("^")[0] == FIELD for n in named):
        return holder
    if holder == "query_string" and _WITH_SYNTAX.search(re.sub(r'"[^"]*"', "", str(value.get("query")))):
        return holder
    if holder == "wrapper" and user_of(_unwrapped(value.get("query")), "query"):
        return holder
    are_names = holder in _NAMES_AS_KEYS and not (holder == "filters" and "filters" in value)
    if FIELD in value and not are_names:
        return holder
    inner = ((key, item) for key, item in value.items() if are_names or key not in _NOT_SEARCHING)
    return next(filter(None, (user_of(item, "query" if are_names else key) for key, item in inner)), "")


def _unwrapped(encoded: object) -> Json | None:
    """The query in a `wrapper` clause, which holds it in base64."""
    try:
        return read_body(base64.b64decode(f"{encoded}=="))
    except ValueError:
        return None


def substituted(clause: Any, filter_for: Callable[[Choice], Any]) -> Any:
    """The clause, with a filter in place of each of its clauses on the field. Raises `OptionError`."""
    if not user_of(clause, "query"):
        return clause
    if isinstance(clause, list):
        return [substituted(item, filter_for) for item in clause]
    kind, content = _parts(clause)
    if kind in ("bool", "constant_score"):
        return {kind: {k: substituted(v, filter_for) if k in _OCCURRENCES else v for k, v in content.items()}}
    choice, settings = _choice(kind, content)
    found = filter_for(choice)
    return {"bool": {"filter": [found], "_name": settings["_name"]}} if "_name" in settings else found


def _parts(clause: Any) -> tuple[str, Json]:
    kind, content = read_clause(clause)
    if not kind:
        unsupported("a malformed clause: each must be an object with one key, such as [term]")
    return kind, content


def _choice(kind: str, content: Json) -> tuple[Choice, Json]:
    """What a leaf clause asks for, and the object that holds its settings."""
    if kind == "exists":
        return Choice(None), content
    if kind not in (*_VALUE_KEYS, "terms") or FIELD not in content:
        unsupported(f"[{kind}]: use [term], [terms], [match_phrase] or [exists], inside [bool]")
    if others := content.keys() - {FIELD, "boost", "_name"}:
        unsupported(f"[{min(others)}] beside it in one [{kind}] clause")
    given = content[FIELD]
    if kind == "terms":
        if not isinstance(given, list):
            unsupported("a [terms] lookup: give a list of labels")
        labels, settings = given, content
    else:
        settings = given if isinstance(given, dict) else {_VALUE_KEYS[kind]: given}
        labels = [settings.get(_VALUE_KEYS[kind])]
        if "fuzziness" in settings:
            unsupported("[fuzziness]")
    if not all(isinstance(label, str | int | float) for label in labels):
        unsupported(f"a [{kind}] clause without a label")
    return Choice(tuple(map(str, labels)), settings.get("case_insensitive") in (True, "true")), settings


def split(query: Any) -> tuple[Json | None, list[Condition]]:
    """A query without its clauses on the field, and those clauses in their order. Raises `OptionError`.

    The rest of the query and all the conditions together match what the query means. None matches everything.
    """
    conditions: list[Condition] = []
    return _without(query, conditions, scoring=True), conditions


def _without(clause: Any, conditions: list[Condition], scoring: bool) -> Any:
    if not user_of(clause, "query"):
        return clause
    kind, content = _parts(clause)
    if kind == "bool":
        return _bool_without(content, conditions, scoring)
    if (key := _WRAPPERS.get(kind)) and not user_of({**content, key: None}, kind):
        inner = _without(content[key], conditions, scoring and kind == "function_score")
        return {kind: {**content, key: inner or {"match_all": {}}}}
    conditions.append(Condition(clause, excludes=False))
    return None


def _bool_without(content: Json, conditions: list[Condition], scoring: bool) -> Json | None:
    kept = dict(content)
    has_required = bool(content.get("must") or content.get("filter"))
    # `must` goes first, because a program that narrows a query puts the earlier query there.
    for key in sorted((key for key in content if key in _OCCURRENCES), key=lambda key: key != "must"):
        clauses = as_list(kept.pop(key))
        if key == "must_not":
            conditions += [Condition({"bool": {key: [c]}}, excludes=True) for c in clauses if user_of(c, "query")]
            clauses = [clause for clause in clauses if not user_of(clause, "query")]
        elif key != "should":
            rest = (_without(clause, conditions, scoring and key == "must") for clause in clauses)
            clauses = [clause for clause in rest if clause is not None]
        elif user_of(clauses, "query"):
            least = kept.pop("minimum_should_match", 0 if has_required else 1)
            if least in (0, "0") or (scoring and not all(user_of(clause, "query") for clause in clauses)):
                unsupported("a [should] clause that affects scores: put it inside a [filter]")
            conditions.append(Condition({"bool": {key: clauses, "minimum_should_match": least}}, excludes=False))
            clauses = []
        if clauses:
            kept[key] = clauses
    if has_required and "should" in kept and "must" not in kept and "filter" not in kept:
        kept["filter"] = [{"match_all": {}}]  # without a required clause, one of the optional ones would have to match
    if kept.keys() == {"must"} and len(kept["must"]) == 1:
        only: Json = kept["must"][0]
        return only
    return {"bool": kept} if kept.keys() & {*_OCCURRENCES, "_name"} else None
