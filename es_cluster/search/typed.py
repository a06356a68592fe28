"""From what a person typed to query DSL, for the explorer (through `_parse_query`) and for the command line."""

import difflib
import re
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from es_cluster.documents import TITLE_WEIGHT
from es_cluster.options import OptionError, parse, weighted_field, written_field
from es_cluster.results import Notice
from es_cluster.search import discovery, syntax
from es_cluster.search.answer import Answer
from es_cluster.search.catalogue import TEXT_TYPES, Catalogue, any_of, read_catalogue
from es_cluster.search.request import path_to
from es_cluster.search.routes import Incoming
from es_cluster.search.steps import Failure, Fetch, Reply, Steps, TooLarge
from es_cluster.search.syntax import Group, Node, Words
from es_cluster.search.wire import Json, dumps, error_reply, read_body

_MAX_FIELDS = 25  # each word costs a clause in each field, and a cluster allows 1,024 by default
_MAX_GIVEN_FIELDS = 100
_MAX_WARNINGS = 3
_ALSO_BOOST = 0.5
_WHOLE_VALUES = frozenset(("keyword", "wildcard"))
_META_FIELDS = ("_id", "_index", "_routing", "_exists_")
_LUCENE_MARKS = re.compile(r'[+\-=&|!(){}\[\]^"~:\\/]')


class Typed(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The body of `_parse_query`."""

    q: Annotated[str, Meta(max_length=2_000)] = ""
    operator: Literal["and", "or"] = "and"  # between words that have none
    fields: Annotated[tuple[str, ...], Meta(max_length=50)] = ()  # default: the index's text fields
    also: Annotated[tuple[str, ...], Meta(max_length=100)] = ()  # phrases that may stand in for the words of `q`


class Query(Struct, frozen=True, kw_only=True):
    query: Json
    words: list[str]  # the words and phrases that it looks for in the text
    fields: list[str]  # where it looks for them, with weights
    warnings: list[Notice]


def read_query(typed: Typed, catalogue: Catalogue) -> Query:
    parsed = syntax.parse(typed.q, all_words=typed.operator == "and", is_field=lambda name: _is_field(name, catalogue))
    fields = _given_fields(typed.fields, catalogue) or _text_fields(catalogue)
    if len(fields) > _MAX_GIVEN_FIELDS:
        raise OptionError(
            f"option [fields]: names {len(fields)} fields, and at most {_MAX_GIVEN_FIELDS} can be searched"
        )
    writer, tree = _Writer(fields, catalogue), parsed.tree
    query = writer.clause(tree)
    words = [found.text.strip("*") for found in syntax.wanted(tree) if not found.field]
    if typed.also and words:
        # A phrase stands in for the words only: exclusions and conditions on fields still hold.
        conditions = tuple(node for node in tree.must if all(found.field for found in syntax.wanted(node)))
        phrases = tuple(Words(phrase, "phrase") for phrase in typed.also)
        added = writer.clause(Group((*conditions, Group(should=phrases)), must_not=tree.must_not))
        query = any_of([query, {"bool": {"must": [added], "boost": _ALSO_BOOST}}])
    warnings = [_no_field(name, catalogue) for name in parsed.unknown_fields[:_MAX_WARNINGS]]
    return Query(query=query, words=words, fields=fields, warnings=warnings)


def parse_query(incoming: Incoming) -> Steps[Answer]:
    """The route: the query, and what a search page must know of the index's fields."""
    if (body := read_body(incoming.body)) is None:
        raise OptionError("the body of [_parse_query] must be a JSON object")
    typed = parse(Typed, {**body, **({"q": incoming.params["q"]} if "q" in incoming.params else {})})
    try:
        listing: Reply = yield Fetch(path_to(incoming.index, "_field_caps"), {"fields": "*"}, reusable=True, vital=True)
    except TooLarge:
        listing = Reply(200, b"{}")
    except Failure as failure:
        if failure.type == "deadline_exceeded":
            return Answer(error_reply(504, "upstream_timeout", "the upstream did not list the index's fields in time"))
        return Answer(error_reply(429 if failure.type == "overloaded" else 502, failure.type, failure.reason))
    if listing.status not in (200, 403):  # a user who may not list the fields may still search
        return Answer(listing)
    catalogue = read_catalogue(listing.body) if listing.status == 200 else Catalogue()
    found, dates = read_query(typed, catalogue), discovery.mapped_dates(catalogue)
    searched = [catalogue.source_of(weighted_field(field)[0]) for field in found.fields]
    prose = discovery.candidates(catalogue) or ()
    keywords = [name for name, field in catalogue.fields.items() if "keyword" in field.types]
    reply = {
        "query": found.query,
        "words": found.words,
        "fields": found.fields,
        "source_fields": searched if typed.fields else list(dict.fromkeys([*searched, *prose])),
        "unsearched_fields": [name for name in prose if name not in searched and not typed.fields],
        "keyword_fields": keywords,
        "date_fields": dates,
        "date_field": discovery.evident_date(dates),
        "warnings": found.warnings,
    }
    return Answer(incoming.filter(Reply(200, dumps(reply))))


def _is_field(name: str, catalogue: Catalogue) -> bool:
    if not catalogue.fields or name in _META_FIELDS or name in catalogue.fields or "*" in name:
        return True
    parent = catalogue.fields.get(name.partition(".")[0])
    return parent is not None and bool(parent.types & {"flattened", "flat_object"})  # whose own fields are not listed


def _no_field(name: str, catalogue: Catalogue) -> Notice:
    hint = "".join(f"; did you mean [{near}]?" for near in difflib.get_close_matches(name, catalogue.fields, n=1))
    return Notice("unknown_field", f"[{name}:] was searched for as a word, as there is no field [{name}]{hint}")


def _given_fields(given: Sequence[str], catalogue: Catalogue) -> list[str]:
    pairs = map(weighted_field, given)
    return [
        written_field(name, weight) for pattern, weight in pairs for name in catalogue.matching(pattern) or [pattern]
    ]


def _text_fields(catalogue: Catalogue) -> list[str]:
    """Those likely to hold prose first. Keyword fields are slow to search inside, so they are the last resort."""
    prose = discovery.candidates(catalogue) or ()
    likely = catalogue.searched_as(prose) or [name for name in prose if catalogue.fields[name].searchable]
    texts = catalogue.searched_as(field.source for field in catalogue.fields.values())
    keywords = [name for name, field in catalogue.fields.items() if field.searchable and field.types <= _WHOLE_VALUES]
    names = sorted(dict.fromkeys([*likely, *texts] or keywords), key=lambda name: _role(name, catalogue) == "unknown")
    weights = {name: TITLE_WEIGHT if _role(name, catalogue) == "title" else 1 for name in names[:_MAX_FIELDS]}
    return [written_field(name, weight) for name, weight in weights.items()] or ["*"]


def _role(name: str, catalogue: Catalogue) -> str:
    role = discovery.role(catalogue.source_of(name))
    return role if role in ("title", "body") else "unknown"


class _Writer:
    """Writes a tree as query DSL."""

    def __init__(self, fields: Sequence[str], catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._keywords: list[str] = []
        self._texts: dict[str | None, list[str]] = {}  # by the nested path that they are under
        for written in fields:
            field = catalogue.fields.get(name := weighted_field(written)[0])
            if field and field.types & _WHOLE_VALUES and not field.types & TEXT_TYPES:
                self._keywords.append(name)
            else:
                self._texts.setdefault(self._nested(name), []).append(written)

    def clause(self, node: Node) -> Json:
        if isinstance(node, Words):
            return self._plain([node], "and") if _is_plain(node) else self._lucene(node)
        must, should = self._clauses(node.must, "and"), self._clauses(node.should, "or")
        must_not = list(map(self.clause, node.must_not))
        if len(must) + len(should) == 1 and not must_not:
            return (must or should)[0]
        parts = {role: found for role, found in (("must", must), ("should", should), ("must_not", must_not)) if found}
        return {"bool": parts} if parts else {"match_all": {}}

    def _clauses(self, nodes: Sequence[Node], operator: str) -> list[Json]:
        """Plain words share one clause. A stop word in a clause of its own would match nothing."""
        plain = [node for node in nodes if isinstance(node, Words) and _is_plain(node)]
        others = [self.clause(node) for node in nodes if not (isinstance(node, Words) and _is_plain(node))]
        return [self._plain(plain, operator), *others] if plain else others

    def _plain(self, each: Sequence[Words], operator: str) -> Json:
        """Each word or phrase may be in any of the fields."""
        if operator == "or" and not any(words.kind == "phrase" or words.text.endswith("*") for words in each):
            kind, text = "multi_match", " ".join(words.text for words in each)
            settings: Json = {"type": "most_fields"}
        else:
            kind, text = "simple_query_string", " ".join(map(_simply_written, each))
            settings = {"default_operator": operator, "flags": "PHRASE|PREFIX|WHITESPACE"}
        found = [
            _under(path, {kind: {"query": text, "fields": fields, **settings, "lenient": True}})
            for path, fields in self._texts.items()
        ]
        if self._keywords:
            inside = [self._inside_keywords(words.text) for words in each]
            found += inside if operator == "or" else [{"bool": {"must": inside}}]
        return any_of(found)

    def _inside_keywords(self, text: str) -> Json:
        pattern = {"value": "*" + re.sub(r"([?\\])", r"\\\1", text.strip("*")) + "*", "case_insensitive": True}
        return any_of([_under(self._nested(name), {"wildcard": {name: pattern}}) for name in self._keywords])

    def _lucene(self, words: Words) -> Json:
        """One term that needs `query_string`: on a field of any type, a range, a wildcard, or with ~ or ^."""
        text = _in_lucene(words)
        if words.field:
            field = re.sub(r"([*-])", r"\\\1", words.field)
            clause = {"query_string": {"query": f"{field}:{text}", "default_operator": "and"}}
            return _under(self._nested(words.field), clause)
        found = [
            _under(path, {"query_string": {"query": text, "fields": fields, "lenient": True}})
            for path, fields in self._texts.items()
        ]
        return any_of([*found, self._inside_keywords(words.text)] if self._keywords else found)

    def _nested(self, name: str) -> str | None:
        return self._catalogue.fields[name].nested if name in self._catalogue.fields else None


def _under(path: str | None, clause: Json) -> Json:
    return {"nested": {"path": path, "query": clause, "score_mode": "max", "ignore_unmapped": True}} if path else clause


def _is_plain(words: Words) -> bool:
    wild = words.kind == "word" and re.search(r"\*\w", words.text)
    return not (words.field or words.suffix or wild)


def _simply_written(words: Words) -> str:
    text = words.text.replace('"', " ")
    return f'"{text}"' if words.kind == "phrase" else text


def _in_lucene(words: Words) -> str:
    if words.kind == "range":
        return words.text
    if words.kind == "phrase":
        return '"' + re.sub(r'(["\\])', r"\\\1", words.text) + '"' + words.suffix
    value = re.sub(r"^[<>]=?(?=.)", "", words.text) if words.field else words.text
    comparison = words.text.removesuffix(value)
    if value in ("AND", "OR", "NOT"):
        return f'{comparison}"{value}"'
    return comparison + _LUCENE_MARKS.sub(r"\\\g<0>", value) + words.suffix
