"""Query clauses that stand for a cluster."""

from collections.abc import Iterable, Sequence

from es_cluster.results import Term
from es_cluster.search.catalogue import Scopes, any_of, holds
from es_cluster.search.hits import Listed
from es_cluster.search.wire import Json

_MAX_GROUPS = 300  # of three clauses each, under the default limit of 1,024
_MAX_TERMS = 40


def exact_filter(hits: Iterable[Listed], routed: bool) -> Json:
    """A clause for just these hits. `routed` says that some hit of the window has a routing value of its own."""
    groups: dict[tuple[str, str | None], list[str]] = {}
    for hit in hits:
        groups.setdefault((hit.index, hit.routing), []).append(hit.id)
    if len(groups) <= _MAX_GROUPS:
        return any_of([_group(index, routing, ids, routed) for (index, routing), ids in groups.items()])
    clauses: list[Json] = [
        {"terms": {"_index": list(dict.fromkeys(index for index, _ in groups))}},
        {"ids": {"values": [id for ids in groups.values() for id in ids]}},
    ]
    if all(routing for _, routing in groups):
        clauses.append({"terms": {"_routing": list(dict.fromkeys(routing for _, routing in groups))}})
    return {"bool": {"filter": clauses}}


def _group(index: str, routing: str | None, ids: Sequence[str], routed: bool) -> Json:
    clauses: list[Json] = [{"term": {"_index": index}}, {"ids": {"values": ids}}]
    if routing:
        clauses.append({"term": {"_routing": routing}})
    elif routed:
        clauses.append({"bool": {"must_not": {"exists": {"field": "_routing"}}}})
    return {"bool": {"filter": clauses}}


def broad_filter(description: Sequence[Term], scopes: Scopes) -> Json | None:
    """A clause for documents in which the weights of the terms that they hold sum to 1 or more.

    A score cannot be negative, so a term that counts against a document scores by its absence, and the bar rises by
    as much. The function without a filter keeps a document that matches no other from getting the default score.
    """
    terms = [(term.term, weight) for term in description[:_MAX_TERMS] if (weight := round(term.weight, 4))]
    if not scopes or not any(weight > 0 for _, weight in terms):
        return None
    functions: list[Json] = [{"weight": 1}]
    for phrase, weight in terms:
        clause = holds(phrase, scopes)
        functions.append({"filter": clause if weight > 0 else {"bool": {"must_not": clause}}, "weight": abs(weight)})
    bar = 2 - sum(weight for _, weight in terms if weight < 0) - 0.00005  # scores are single floats
    return {
        "function_score": {
            "functions": functions,
            "score_mode": "sum",
            "boost_mode": "replace",
            "min_score": round(bar, 5),
        }
    }
