"""Query clauses that stand for a cluster."""

import functools
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Raw
from msgspec.json import encode

from es_cluster.results import Term
from es_cluster.search.catalogue import Scopes, any_of, holds
from es_cluster.search.hits import Listed
from es_cluster.search.wire import Json, dumps

_MAX_GROUPS = 100  # of three clauses each, which leaves most of the default limit of 1,024 to the caller
_MAX_TERMS = 40
_SLACK = 0.0002  # for rounded weights, which the engine sums as single floats


def exact_filter(hits: Sequence[Listed], routed: bool) -> Json:
    """A clause for just these hits. `routed` says that some hit of the window has a routing value of its own."""
    groups: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
    for hit in hits:
        groups[hit.index, hit.routing].append(hit.id)
    clauses = [_group(index, routing, ids, routed) for (index, routing), ids in groups.items()]
    if len(clauses) <= _MAX_GROUPS:
        return any_of(clauses)
    # The clause limit counts each function's filter by itself. A document that none matches scores 1.
    parts = (clauses[start : start + _MAX_GROUPS] for start in range(0, len(clauses), _MAX_GROUPS))
    scored = {
        "query": {"ids": {"values": list(dict.fromkeys(hit.id for hit in hits))}},
        "functions": [{"filter": any_of(part), "weight": 2} for part in parts],
        "score_mode": "first",
        "boost_mode": "replace",
        "min_score": 2,
    }
    return {"function_score": scored}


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
    if_held, if_absent = _templates(scopes)
    functions, bar = [b'{"weight":1}'], 2 - _SLACK
    for term in terms:
        if (weight := term.weight) > 0:
            functions.append(b'{"filter":%b,"weight":%.5g}' % (encode(term.term).join(if_held), weight))
        elif weight < 0:
            functions.append(b'{"filter":%b,"weight":%.5g}' % (encode(term.term).join(if_absent), -weight))
            bar -= weight
    summed = b'{"function_score":{"functions":[%b],"score_mode":"sum","boost_mode":"replace","min_score":%.7g}}'
    return Raw(summed % (b",".join(functions), bar))


@functools.lru_cache(maxsize=16)
def _templates(scopes: Scopes) -> list[list[bytes]]:
    """What stands around a phrase in its clause, and in the opposite one. Most of a reply is these clauses."""
    held = holds("\0", scopes)
    return [dumps(clause).split(dumps("\0")) for clause in (held, {"bool": {"must_not": held}})]
