"""Elasticsearch's query language, turned into tantivy's queries."""

import contextlib
import operator
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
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
    "first": lambda value, _: value,
}


class Queries:
    """Builds one request's queries."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.named: dict[str, Query] = {}  # the clauses built so far that have a `_name`
        self._leaves = Leaves(index)
        self._scoring = True  # false while a filter is built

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
        query = query or Query.empty_query()
        if "_name" in body:
            self.named[as_text(body["_name"])] = query
        return boosted(query, float(body.get("boost", 1)))

    def filter(self, clause: object) -> Query:
        """As `build`, for a clause whose scores do not matter."""
        with self._scores(needed=False):
            return self.build(clause)

    @contextlib.contextmanager
    def _scores(self, *, needed: bool) -> Iterator[None]:
        before, self._scoring = self._scoring, needed
        try:
            yield
        finally:
            self._scoring = before

    def scored(self, clause: object) -> Scored:
        """Every match, in the file's order."""
        kind, body = only_entry(clause, "query")
        if kind == "function_score" and not body.keys() & _COMMON:  # spares making a query of each distinct score
            return self._function_scores(checked(body, kind, _KEYS[kind] | _COMMON))
        if clause == _ALL:
            return [(position, 1.0) for position in range(len(self.index.ids))]
        with self._scores(needed=True):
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
                return constant(self.filter(body["filter"]))
            case "dis_max":
                return best_of(map(self.build, as_list(body["queries"])), float(body.get("tie_breaker", 0)))
            case "function_score" if not self._scoring:
                return self.index.at(self._function_matches(body))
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
        must, should = (list(map(self.build, as_list(body.get(role)))) for role in ("must", "should"))
        filters, must_not = (list(map(self.filter, as_list(body.get(role)))) for role in ("filter", "must_not"))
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

    def _function_matches(self, body: Json) -> Iterable[int]:
        """What a `function_score` finds, when its scores only matter for reaching `min_score`."""

        def find() -> Iterable[int]:
            if body.keys() != {"query", "min_score"}:
                return [position for position, _ in self._function_scores(body)]
            with self._scores(needed=True):
                return self.index.scoring_at_least(self.build(body["query"]), float(body["min_score"]))

        key = msgspec.json.encode(body)
        return (
            find()
            if b'"_name"' in key or b'"random_score"' in key or b'"now' in key
            else self.index.remembered(key, find)
        )

    def _function_scores(self, body: Json) -> Scored:
        own: Json = {key: body[key] for key in ("random_score", "weight") if key in body}
        functions = [own] if own else as_list(body.get("functions"))
        functions = [checked(function, "functions", {"filter", "weight", "random_score"}) for function in functions]
        join, blend = _mode(body.get("score_mode", "multiply")), _mode(body.get("boost_mode", "multiply"))
        values: dict[int, float] = {}  # of the functions that apply to each document
        for function in functions:
            for position, value in self._values(function):
                values[position] = join(values[position], value) if position in values else value
        least, inner = float(body.get("min_score", 0)), body.get("query", _ALL)
        if body.get("boost_mode") == "replace" and least > 1 and inner == _ALL:  # only a function can reach the bar
            return sorted((position, value) for position, value in values.items() if value >= least)
        return [
            (at, final) for at, score in self.scored(inner) if (final := blend(score, values.get(at, 1.0))) >= least
        ]

    def _values(self, function: Json) -> Iterable[tuple[int, float]]:
        """A function's value for each document that it applies to."""
        weight = float(function.get("weight", 1))
        everything = range(len(self.index.ids))
        found = self.index.positions_of(self.filter(function["filter"])) if "filter" in function else everything
        if "random_score" not in function:
            return zip(found, repeat(weight))
        dice = random.Random(checked(function["random_score"], "random_score", {"seed", "field"}).get("seed"))
        rolls = [dice.random() for _ in everything]  # a document's roll, whatever the query
        return [(position, weight * rolls[position]) for position in found]


def _mode(name: str) -> Callable[[float, float], float]:
    if name not in _MODES:
        raise unsupported(f"the mode [{name}] of [function_score]")
    return _MODES[name]
