"""What a search looks for, and how far it may be changed. A clause that is not understood here is left as it is."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any, Literal

from msgspec import Struct

from es_cluster.search.catalogue import TEXT_TYPES, Catalogue
from es_cluster.search.dsl import Path, alternatives, clauses, descent
from es_cluster.search.query import WITH_SYNTAX, clause_words, score_bound, sorted_by_score
from es_cluster.search.request import as_list

Mode = Literal["widen", "rerank", "suggest"]

_ONE_FIELD = ("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix")
_MANY_FIELDS = ("multi_match", "combined_fields", *WITH_SYNTAX)
_ANY_WORD = ("match", "best_fields", "most_fields", "cross_fields")
_OPERATORS = re.compile(r"""[+=&|><!(){}\[\]^"~*?:\\/]|(?<!\w)-|\b(?:AND|NOT)\b""")
_CODE = re.compile(r"(?=.*\d)(?=.*[^\W\d]).{4,}|[\d.-]{5,}|\w+_\w+")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")


class Leaf(Struct, frozen=True):
    """A clause that searches text fields for words."""

    words: str
    fields: Sequence[str]  # as written: perhaps `*` or `title^2`
    boost: float
    strict: bool  # one of its words is not enough to match
    syntax: bool  # it has operators, which may name fields or negate


class Slot(Struct, frozen=True):
    """The clause that holds a query's keywords, or a list of such clauses that are alternatives."""

    path: Path  # from the query to it
    leaves: Sequence[Leaf]


class Keywords(Struct, frozen=True, kw_only=True):
    """The words that a search looks for, the clauses that hold them, and what may be done to those."""

    words: str
    leaves: Sequence[Leaf]
    slot: Slot | None
    ranked: bool  # the words decide the scores
    # Why not, as the end of a sentence; empty if it may be done:
    never_widen: str
    never_rerank: str
    # Why not, unless the caller asks:
    rather_not_widen: str
    rather_not_rerank: str


def split_words(text: str) -> list[str]:
    """About as the standard analyzer splits it: a Chinese character is a word."""
    return _WORD.findall(text)


def count_words(text: str) -> int:
    return len(split_words(text))


def first_words(text: str, n: int) -> str:
    beyond = next(islice(_WORD.finditer(text), n, None), None)
    return text[: beyond.start()] if beyond else text


def find_keywords(body: Mapping[str, Any], catalogue: Catalogue) -> Keywords:
    query = body.get("query")
    slot = _slot(query, catalogue)
    scoring = slot.leaves if slot else _leaves(query, catalogue, scoring=True)
    leaves = scoring or _leaves([query, body.get("post_filter"), body.get("retriever")], catalogue)
    words = " ".join(dict.fromkeys(leaf.words for leaf in leaves))
    bound = score_bound(body)
    return Keywords(
        words=words,
        leaves=leaves,
        slot=slot,
        ranked=bool(scoring),
        never_widen=_why_never_widen(body, slot, scoring),
        never_rerank=bound and f"under [{bound}], other scores would mean other matches",
        rather_not_widen="its words must occur together" * all(leaf.strict for leaf in leaves),
        rather_not_rerank=_why_rather_not_rerank(body, words, scoring),
    )


def choose_mode(keywords: Keywords, asked: Mode | None) -> tuple[Mode, str]:
    """The most that keeps the search's meaning, up to what was asked; and why it is no more."""
    if asked == "suggest":
        return asked, ""
    if reason := keywords.never_rerank or (not asked and keywords.rather_not_rerank):
        return "suggest", reason
    if asked == "rerank":
        return asked, ""
    if reason := keywords.never_widen or (not asked and keywords.rather_not_widen):
        return "rerank", reason
    return "widen", ""


def _why_never_widen(body: Mapping[str, Any], slot: Slot | None, scoring: Sequence[Leaf]) -> str:
    if body.get("terminate_after") not in (None, 0, "0"):
        return "under [terminate_after], added matches would push out the original ones"
    if slot is None:
        return "its words are not in one required clause of their own" if scoring else "its words are filters"
    return "its query string has operators" * any(leaf.syntax for leaf in slot.leaves)


def _why_rather_not_rerank(body: Mapping[str, Any], words: str, scoring: Sequence[Leaf]) -> str:
    if not sorted_by_score(body):
        return "it is not sorted by score"
    if not scoring:
        return "its words do not decide the scores"
    tokens = words.split()
    codes = sum(bool(_CODE.fullmatch(token)) for token in tokens)
    return "it looks for a code" * (2 * codes >= len(tokens) or not any(map(str.isalpha, words)))


def read_leaf(kind: str, content: Mapping[str, Any], catalogue: Catalogue) -> Leaf | None:
    """None for any other clause. A `match` on a keyword field is one: it asks for an exact value."""
    if not (searched := searched_fields(kind, content)):
        return None
    fields, settings = searched
    names = [name for field in fields for name in catalogue.matching(field.partition("^")[0], TEXT_TYPES)]
    if catalogue.fields and not any(is_text(name, catalogue) for name in names):
        return None
    if not (words := " ".join(" ".join(clause_words(kind, content)).encode(errors="ignore").decode().split())):
        return None
    syntax = kind in WITH_SYNTAX and bool(_OPERATORS.search(settings["query"]))
    style = settings.get("type", "best_fields") if kind in _MANY_FIELDS else kind
    every = str(settings.get("operator") or settings.get("default_operator")).lower() == "and"
    strict = every or style not in _ANY_WORD or str(settings.get("minimum_should_match", 1)) != "1"
    return Leaf(words, fields, weight_of(settings.get("boost")), strict or syntax, syntax)


def searched_fields(kind: str, content: Mapping[str, Any]) -> tuple[list[str], Mapping[str, Any]] | None:
    """The fields of a full-text clause, and the object that holds its settings."""
    if kind in _ONE_FIELD and len(content) == 1:
        ((field, value),) = content.items()
        return [field], value if isinstance(value, Mapping) else {"query": value}
    if kind in _MANY_FIELDS:
        return [str(field) for field in as_list(content.get("fields") or content.get("default_field") or "*")], content
    return None


def is_text(name: str, catalogue: Catalogue) -> bool:
    return name in catalogue.fields and catalogue.fields[name].types <= TEXT_TYPES


def weight_of(boost: object) -> float:
    """A boost may be a number or a string. The upstream refuses a wrong one, in the clause that has it."""
    return float(str(boost)) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?|\.[0-9]+", str(boost)) else 1.0


def _leaves(query: Any, catalogue: Catalogue, *, scoring: bool = False) -> list[Leaf]:
    return [leaf for clause in clauses(query, scoring=scoring) if (leaf := read_leaf(*clause, catalogue))]


def _slot(query: Any, catalogue: Catalogue) -> Slot | None:
    """The outermost required clause that is nothing but a choice among full-text clauses, if it has all the words."""
    for clause, path in descent(query, lambda branch: bool(_leaves(branch, catalogue))):
        found = [read_leaf(kind, content, catalogue) for kind, content in alternatives(clause)]
        if found and all(found):
            return Slot(path, [leaf for leaf in found if leaf])
    return None
