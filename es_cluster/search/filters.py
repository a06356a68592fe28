"""Query clauses that stand for a cluster."""

import functools
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Raw
from msgspec.json import encode

from es_cluster.membership import Rule
from es_cluster.search.catalogue import Scopes, any_of, holds
from es_cluster.search.hits import Listed
from es_cluster.search.wire import Json, dumps

_MAX_GROUPS = 100  # of three clauses each, which leaves most of the default limit of 1,024 to the caller
_SLACK = 0.005  # half a step of the weights, which the engine sums as single floats
_SCORED = b'{"constant_score":{"filter":%b,"boost":%.2f}}'
_ENOUGH = b'{"function_score":{"query":{"bool":{"should":[%b]}},"min_score":%.3f}}'
_STILL_ENOUGH = b'{"function_score":{"query":{"bool":{"must":%b,"should":[%b]}},"min_score":%.3f}}'

Clause = Json | Raw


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


def rule_clause(rule: Rule, scopes: Scopes) -> Raw:
    """A clause for the documents in which the weights of the rule's words sum to 1 or more.

    A score cannot be negative, so a word against scores by its absence, and the bar rises by as much. Those words
    are optional clauses, which the engine looks at only in documents whose words in favour are enough.
    """
    around = _around_phrase(scopes)
    favouring, opposing, bar = [], [], 1 - _SLACK
    for word in rule:
        forms = [encode(form).join(around) for form in word.forms]
        if word.weight > 0:
            held = forms[0] if len(forms) == 1 else b'{"bool":{"should":[%b]}}' % b",".join(forms)
            favouring.append(_SCORED % (held, word.weight))
        else:
            opposing.append(_SCORED % (b'{"bool":{"must_not":[%b]}}' % b",".join(forms), -word.weight))
            bar -= word.weight
    enough = _ENOUGH % (b",".join(favouring), 1 - _SLACK)
    return Raw(_STILL_ENOUGH % (enough, b",".join(opposing), bar) if opposing else enough)


@functools.lru_cache(maxsize=16)
def _around_phrase(scopes: Scopes) -> list[bytes]:
    """The bytes on either side of a phrase in its clause. Most of a reply is these clauses, so they are not built."""
    return dumps(holds("\0", scopes)).split(dumps("\0"))


def corrected(rules: Sequence[Clause], found: Clause | None = None, left: Clause | None = None) -> Json:
    """A clause for what any of the rules finds, with the hits of `found`, and without any other hits of `left`.

    The first function whose filter matches gives a document its score, and one that none matches scores 1. The clause
    limit counts each function's filter by itself, so the whole counts as one clause in the caller's query.
    """
    functions = [{"filter": hits, "weight": weight} for hits, weight in ((found, 2), (left, 1)) if hits is not None]
    functions += [{"filter": rule, "weight": 2} for rule in rules]
    return {"function_score": {"functions": functions, "score_mode": "first", "boost_mode": "replace", "min_score": 2}}
