"""Puts the terms into the caller's query, every clause of which stays as it was written."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from es_cluster.results import Expansion, Notice, Term
from es_cluster.search.catalogue import Catalogue, Scopes, holds
from es_cluster.search.dsl import replaced
from es_cluster.search.expansion.fields import TIE_BREAKER
from es_cluster.search.expansion.keywords import Keywords, count_words, searched_fields, weight_of
from es_cluster.search.filters import exact_filter
from es_cluster.search.hits import Listed
from es_cluster.search.query import without_inner_hits
from es_cluster.search.request import as_list
from es_cluster.search.wire import Json

CLAUSE_LIMIT = 1_000  # under the default of 1,024, with room for an alias's filter
_FUZZY = 10  # clauses that a fuzzy word is taken to become
_UNLISTED = 10  # fields that a pattern is taken to match, when they cannot be listed
_HIGHEST_TERM_SCORE = 20  # BM25's, for a very rare word
_LIFT_STEP = 0.25
_ROUNDED_ONE = 0.999

_CUT = Notice("clause_limit", "Some terms were left out, to keep the query under the limit on clauses.")


class TopHits(Struct, frozen=True):
    """The hits that were read, best first."""

    hits: Sequence[Listed] = ()
    scores: Sequence[float] = ()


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
    """Without the lightest terms, if they do not fit beside `used` clauses. The floor only rises without them."""
    room = (CLAUSE_LIMIT - used) // max(sum(len(fields) for _, fields in scopes), 1)
    terms = sorted(expansion.query_terms + expansion.terms, key=lambda term: -term.weight)
    in_floor = {term.term for term in expansion.floor}
    kept = {term.term for term in terms if (room := room - 1 - (term.term in in_floor)) >= 0}
    if room >= 0 or not terms:
        return expansion
    return replace(
        expansion,
        terms=tuple(term for term in expansion.terms if term.term in kept),
        query_terms=tuple(term for term in expansion.query_terms if term.term in kept),
        floor=tuple(term for term in expansion.floor if term.term in kept),
        warnings=(*expansion.warnings, _CUT),
    )


def rewrite(
    query: Json, keywords: Keywords, expansion: Expansion, scopes: Scopes, weight: float, *, widen: bool
) -> Json:
    """The terms go beside the clause with the keywords, to share its boosts; or else beside the whole query."""
    own_boost, scale = _boosts(keywords, weight)
    scoring = [  # a phrase's score is a sum over its words
        holds(term.term, scopes, tie_breaker=TIE_BREAKER, boost=round(term.weight * scale / _spaced(term.term), 5))
        for term in expansion.query_terms + expansion.terms
    ]
    alternatives = [_passing(expansion.floor, scopes)] if widen and expansion.floor else []

    def expanded(own: list[Json]) -> Json:
        either = {"bool": {"should": own + alternatives, "minimum_should_match": 1, "boost": own_boost}}
        return {"bool": {"must": [either], "should": scoring}}

    rewritten: Json = replaced(query, keywords.slot.path if keywords.slot else (), expanded)
    return rewritten


def bonuses(keywords: Keywords, expansion: Expansion, top: TopHits, scopes: Scopes, weight: float) -> list[Json]:
    """Optional clauses that raise some of the top hits by their ids. Hits with about the same gain share one."""
    if not top.hits:
        return []
    # No document scores more than it would with the best original score and every term, in every field.
    field_weights = sum(weight_of(field.partition("^")[2]) for _, fields in scopes for field in fields)
    lead = 2 * max(top.scores) + _HIGHEST_TERM_SCORE * _boosts(keywords, weight)[1] * field_weights
    step = _LIFT_STEP * fmean(top.scores)
    groups: defaultdict[float, list[Listed]] = defaultdict(list)
    for hit, lift in zip(top.hits, expansion.lifts, strict=False):  # there may be no lifts
        groups[round(round(lift / _LIFT_STEP) * step, 5)].append(hit)
    groups[round(lead + max(groups, default=0), 5)] += [top.hits[position] for position in expansion.leading]
    routed = any(hit.routing for hit in top.hits)
    return [_scoring(exact_filter(hits, routed), gain) for gain, hits in groups.items() if gain > 0 and hits]


def beside_keywords(body: Json, keywords: Keywords, clause: Json) -> Json:
    """A query for what the search would find if it had this clause in the place of its keywords."""
    assert keywords.slot
    query = without_inner_hits(replaced(body["query"], keywords.slot.path, lambda _: clause))
    return {"bool": {"must": [query], "filter": without_inner_hits(as_list(body.get("post_filter")))}}


def _boosts(keywords: Keywords, weight: float) -> tuple[float, float]:
    """The boost of the caller's clause, and the boost of all the terms together."""
    # A boost on the whole query would reach a `min_score` inside it, and change what that lets through.
    own = max(round(1 - weight, 5), 0.01) if keywords.slot else 1
    return own, own * weight / max(1 - weight, 0.01) * count_words(keywords.words)  # its score is a sum over words


def _spaced(phrase: str) -> int:
    return phrase.count(" ") + phrase.count("-") + 1


def _scoring(clause: Json, score: float) -> Json:
    return {"constant_score": {"filter": clause, "boost": score}}


def _passing(floor: Sequence[Term], scopes: Scopes) -> Json:
    """A clause that scores nothing, for the documents in which the weights of these terms sum to 1."""
    summed = {"bool": {"should": [_scoring(holds(term.term, scopes), term.weight) for term in floor]}}
    return _scoring({"function_score": {"query": summed, "min_score": _ROUNDED_ONE}}, 0)
