"""Query clauses that stand for a cluster."""

from collections.abc import Iterable, Sequence

from msgspec import Raw

from es_cluster.results import Term
from es_cluster.search.catalogue import Scopes, any_of, holds
from es_cluster.search.hits import Listed
from es_cluster.search.wire import Json, dumps

_MAX_GROUPS = 300  # of three clauses each, under the default limit of 1,024
_MAX_TERMS = 40
_SLACK = 0.0002  # for rounded weights, which the engine sums as single floats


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


def broad_filter(description: Sequence[Term], scopes: Scopes) -> Raw | None:
    """A clause for documents in which the weights of the terms that they hold sum to 1 or more.

    A score cannot be negative, so a term that counts against a document scores by its absence, and the bar rises by
    as much. The function without a filter keeps a document that matches no other from getting the default score.
    """
    terms = description[:_MAX_TERMS]
    if not scopes or not any(term.weight > 0 for term in terms):
        return None
    # Most of a reply is these clauses, and filling in a template takes a third of the time of building objects.
    template = dumps(holds("\0", scopes)).split(dumps("\0"))
    functions, bar = [b'{"weight":1}'], 2 - _SLACK
    for term in terms:
        clause, weight = dumps(term.term).join(template), term.weight
        if weight < 0:
            clause, weight, bar = b'{"bool":{"must_not":%b}}' % clause, -weight, bar - weight
        if weight:
            functions.append(b'{"filter":%b,"weight":%.5g}' % (clause, weight))
    summed = b'{"function_score":{"functions":[%b],"score_mode":"sum","boost_mode":"replace","min_score":%.7g}}'
    return Raw(summed % (b",".join(functions), bar))
