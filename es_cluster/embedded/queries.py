"""Elasticsearch's query language, turned into tantivy's queries."""

import operator
import random
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import msgspec
from tantivy import Query

from es_cluster.embedded.errors import checked, only_entry, unsupported
from es_cluster.embedded.index import Field, Index, Scored, as_text
from es_cluster.embedded.leaves import Leaves, Matching, Weighted, best_of, boosted, combined, constant, least_of
from es_cluster.embedded.lucene_syntax import LuceneSyntax
from es_cluster.embedded.simple_syntax import SimpleSyntax
from es_cluster.search.request import as_list, fits
from es_cluster.search.wire import Json

_ALL: Json = {"match_all": {}}
_COMMON = {"boost", "_name"}
_MATCHING = {"query", "operator", "minimum_should_match", "fuzziness", "lenient"}
_STRING = {"query", "fields", "default_operator", "minimum_should_match", "lenient", "analyze_wildcard"}
_KEYS = {  # the queries that are supported, and the keys of each
    "match_all": set(),
    "match_none": set(),
    "bool": {"must", "filter", "should", "must_not", "minimum_should_match"},
    "constant_score": {"filter"},
    "dis_max": {"queries", "tie_breaker"},
    "function_score": {"query", "functions", "random_score", "weight", "score_mode", "boost_mode", "min_score"},
    "ids": {"values"},
    "exists": {"field"},
    "multi_match": _MATCHING | {"fields", "type", "tie_breaker", "slop"},
    "query_string": _STRING | {"default_field", "type", "tie_breaker"},
    "simple_query_string": _STRING | {"flags"},
    "match": _MATCHING,
    "match_phrase": {"query", "slop"},
    "match_phrase_prefix": {"query"},
    "term": {"value"},
    "terms": {"value"},
    "prefix": {"value", "case_insensitive"},
    "wildcard": {"value", "case_insensitive"},
    "range": {"gt", "gte", "lt", "lte", "format", "time_zone"},
}
_MATCH_TYPES = {"match": "best_fields", "match_phrase": "phrase", "match_phrase_prefix": "phrase_prefix"}
_ON_A_FIELD = {*_MATCH_TYPES, "term", "terms", "prefix", "wildcard", "range"}
_MODES: dict[str, Callable[[float, float], float]] = {
    "sum": operator.add,
    "multiply": operator.mul,
    "max": max,
    "min": min,
    "replace": lambda _, value: value,
}


class Queries:
    """Builds one request's queries."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._leaves = Leaves(index)

    def build(self, clause: object) -> Query:
        kind, body = only_entry(clause, "query")
        if kind not in _KEYS:
            raise unsupported(f"the [{kind}] query")
        name = ""
        if kind in _ON_A_FIELD:
            common = {key: body[key] for key in _COMMON if key in body} if kind == "terms" else {}
            name, body = only_entry({key: value for key, value in body.items() if key not in common}, kind)
            body = body if isinstance(body, dict) else {"query" if kind in _MATCH_TYPES else "value": body, **common}
        body = checked(body, kind, _KEYS[kind] | _COMMON)
        query = self._on_field(kind, name, body) if kind in _ON_A_FIELD else self._compound(kind, body)
        return boosted(query or Query.empty_query(), float(body.get("boost", 1)))

    def scored(self, clause: object) -> Scored:
        """Every match, in the file's order."""
        kind, body = only_entry(clause, "query")
        if kind == "function_score" and "boost" not in body:  # spares making a query of each distinct score
            return self._function_scores(checked(body, kind, _KEYS[kind] | _COMMON))
        if clause == _ALL:
            return [(position, 1.0) for position in range(len(self.index.ids))]
        return self.index.every(self.build(clause))

    def _compound(self, kind: str, body: Json) -> Query | None:
        match kind:
            case "match_all":
                return Query.all_query()
            case "match_none":
                return None
            case "bool":
                return self._bool(body)
            case "constant_score":
                return constant(self.build(body["filter"]))
            case "dis_max":
                return best_of(map(self.build, as_list(body["queries"])), float(body.get("tie_breaker", 0)))
            case "function_score":
                groups = defaultdict(list)
                for position, score in self._function_scores(body):
                    groups[score].append(position)
                return best_of(constant(self.index.at(positions), score) for score, positions in groups.items())
            case "ids":
                return self._exact("_id", as_list(body.get("values")))
            case "exists":
                return self._leaves.exists(
                    self.index.matching(body["field"]) + self.index.matching(body["field"] + ".*")
                )
        fields, how = self._text_options(body)
        text = as_text(body["query"])
        if kind == "query_string":
            return LuceneSyntax(self._leaves, text, how).parse(fields)
        if kind == "simple_query_string":
            return SimpleSyntax(self._leaves, fields, how, body.get("flags", "ALL")).parse(text)
        return self._leaves.text(fields, text, how)

    def _bool(self, body: Json) -> Query:
        roles = ("must", "filter", "should", "must_not")
        must, filters, should, must_not = ([self.build(part) for part in as_list(body.get(role))] for role in roles)
        if not (must or filters or should or must_not):
            return Query.all_query()
        least = least_of(body.get("minimum_should_match"), len(should))
        return combined(must + [constant(query, 0) for query in filters], should, must_not, least)

    def _text_options(self, body: Json) -> tuple[Weighted, Matching]:
        names = as_list(body.get("fields")) or [body.get("default_field", "*")]
        given = {"lenient": names == ["*"], "operator": body.get("default_operator", "or")} | body
        return self._leaves.weighted(names), msgspec.convert(given, Matching, strict=False)

    def _on_field(self, kind: str, name: str, body: Json) -> Query | None:
        if name in ("_id", "_index"):
            if kind not in ("term", "terms", "match", "match_phrase"):
                raise unsupported(f"[{kind}] on [{name}]")
            return self._exact(name, as_list(body.get("value", body.get("query"))))
        field = self.index.fields.get(name)
        return self._on_known_field(kind, field, body) if field else None

    def _on_known_field(self, kind: str, field: Field, body: Json) -> Query | None:
        if kind in _MATCH_TYPES:
            how = msgspec.convert(body | {"type": _MATCH_TYPES[kind]}, Matching, strict=False)
            return self._leaves.text([(field, 1)], as_text(body["query"]), how)
        if kind == "range":
            return self._leaves.range(field, body)
        if kind == "term":
            return self._leaves.term(field, body["value"])
        if kind == "terms":
            any_of = best_of(self._leaves.term(field, value) for value in as_list(body["value"]))
            return any_of and constant(any_of)
        pattern = as_text(body["value"])
        pattern = re.sub(r"([*?\\])", r"\\\1", pattern) + "*" if kind == "prefix" else pattern
        return self._leaves.wildcard(field, pattern, any_case=bool(body.get("case_insensitive")))

    def _exact(self, name: str, values: list[Any]) -> Query | None:
        if name == "_index":
            return Query.all_query() if any(fits(self.index.name, as_text(value)) for value in values) else None
        found = (self.index.positions.get(as_text(value)) for value in values)
        return constant(self.index.at(position for position in found if position is not None))

    def _function_scores(self, body: Json) -> Scored:
        own: Json = {key: body[key] for key in ("random_score", "weight") if key in body}
        functions = [own] if own else as_list(body.get("functions"))
        functions = [checked(function, "functions", {"filter", "weight", "random_score"}) for function in functions]
        mode = body.get("score_mode", "multiply")
        join, blend = _mode(mode), _mode(body.get("boost_mode", "multiply"))
        matches = self.scored(body.get("query", _ALL))
        values: dict[int, float] = {}  # of the functions that apply to each document
        if mode == "sum" and not any("random_score" in function for function in functions):  # as in a broad filter
            each = [constant(self.build(one.get("filter", _ALL)), float(one.get("weight", 1))) for one in functions]
            values = dict(self.index.every(combined(should=each, least=1)))
        else:
            for function in functions:
                for position, value in self._values(function, matches):
                    values[position] = join(values[position], value) if position in values else value
        least = float(body.get("min_score", 0))
        return [(at, final) for at, score in matches if (final := blend(score, values.get(at, 1.0))) >= least]

    def _values(self, function: Json, matches: Scored) -> Scored:
        """A function's value for each document that it applies to."""
        weight = float(function.get("weight", 1))
        found = self.scored(function["filter"]) if "filter" in function else matches
        if "random_score" not in function:
            return [(position, weight) for position, _ in found]
        dice = random.Random(checked(function["random_score"], "random_score", {"seed", "field"}).get("seed"))
        rolls = [dice.random() for _ in self.index.ids]  # a document's roll, whatever the query
        return [(position, weight * rolls[position]) for position, _ in found]


def _mode(name: str) -> Callable[[float, float], float]:
    if name not in _MODES:
        raise unsupported(f"the mode [{name}] of [function_score]")
    return _MODES[name]
