"""Puts the terms into the caller's query, every clause of which stays as it was written."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from es_cluster.results import Expansion, Notice
from es_cluster.search.catalogue import Catalogue, Scopes, holds
from es_cluster.search.expansion.fields import TIE_BREAKER
from es_cluster.search.expansion.keywords import Keywords, Path, count_words, searched_fields
from es_cluster.search.wire import Json

CLAUSE_LIMIT = 1_000  # under the default of 1,024, with room for an alias's filter
_FUZZY = 10  # clauses that a fuzzy word is taken to become
_UNLISTED = 10  # fields that a pattern is taken to match, when they cannot be listed

_CUT = Notice("clause_limit", "Some terms were left out, to keep the query under the limit on clauses.")


def _spaced(phrase: str) -> int:
    return phrase.count(" ") + phrase.count("-") + 1


def count_clauses(query: Any, catalogue: Catalogue) -> int:
    """About as the engine counts them: a clause for each word in each field."""
    if isinstance(query, list):
        return sum(count_clauses(item, catalogue) for item in query)
    total = 0
    for kind, content in query.items() if isinstance(query, Mapping) else ():
        if isinstance(content, Mapping) and (searched := searched_fields(kind, content)):
            fields, settings = searched
            n_fields = sum(len(catalogue.matching(field.partition("^")[0])) or _UNLISTED for field in fields)
            text = str(settings.get("query"))
            total += count_words(text) * n_fields * (_FUZZY if "fuzziness" in settings or "~" in text else 1)
        else:
            total += max(count_clauses(content, catalogue), isinstance(content, Mapping))
    return total


def within_limit(expansion: Expansion, scopes: Scopes, used: int) -> Expansion:
    """Without the lightest terms, if they do not fit beside `used` clauses. Fewer anchors only raise the floor."""
    room = (CLAUSE_LIMIT - used) // max(sum(len(fields) for _, fields in scopes), 1)
    terms = sorted(expansion.query_terms + expansion.terms, key=lambda term: -term.weight)
    kept = {term.term for term in terms if (room := room - 1 - (term.term in expansion.anchors)) >= 0}
    if room >= 0 or not terms:
        return expansion
    return replace(
        expansion,
        terms=tuple(term for term in expansion.terms if term.term in kept),
        query_terms=tuple(term for term in expansion.query_terms if term.term in kept),
        anchors=tuple(anchor for anchor in expansion.anchors if anchor in kept),
        warnings=(*expansion.warnings, _CUT),
    )


def rewrite(
    query: Json, keywords: Keywords, expansion: Expansion, scopes: Scopes, weight: float, *, widen: bool
) -> Json:
    """The terms go beside the slot, so that whatever scales its score scales theirs; with no slot, beside the whole."""
    # A boost on the whole query would reach a `min_score` inside it, and change what that lets through.
    own_boost = max(round(1 - weight, 5), 0.01) if keywords.slot else 1
    scale = own_boost * weight / max(1 - weight, 0.01) * count_words(keywords.words)  # its score is a sum over words
    scoring = [  # and so is a phrase's
        holds(term.term, scopes, tie_breaker=TIE_BREAKER, boost=round(term.weight * scale / _spaced(term.term), 5))
        for term in expansion.query_terms + expansion.terms
    ]
    alternatives = []
    if widen and len(expansion.anchors) >= expansion.fewest_anchors:
        anchors = [holds(anchor, scopes) for anchor in expansion.anchors]
        floor = {"bool": {"should": anchors, "minimum_should_match": expansion.fewest_anchors}}
        alternatives.append({"bool": {"filter": [floor]}})

    def expanded(node: Any, path: Path) -> Any:
        if path:
            copy = node.copy()
            copy[path[0]] = expanded(node[path[0]], path[1:])
            return copy
        own = node if isinstance(node, list) else [node]
        either = {"bool": {"should": own + alternatives, "minimum_should_match": 1, "boost": own_boost}}
        clause = {"bool": {"must": [either], "should": scoring}}
        return [clause] if own is node else clause

    rewritten: Json = expanded(query, keywords.slot.path if keywords.slot else ())
    return rewritten
