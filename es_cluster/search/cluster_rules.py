"""The clause by which each cluster is found among the matches that were not read. This runs in a worker."""

from collections.abc import Mapping, Sequence

from msgspec import Raw

from es_cluster.documents import facet_label
from es_cluster.results import Cluster, Clustering
from es_cluster.search.catalogue import TEXT_TYPES, Catalogue, Scopes, any_of, holds
from es_cluster.search.filters import Clause, corrected, rule_clause
from es_cluster.search.hits import Window
from es_cluster.search.wire import dumps

MAX_RULES = 200  # each is tried on every match that is counted; any smaller cluster stands for its own hits alone
MAX_STATEMENTS = 1_000  # of a log, whose clauses have few words
_MAX_VALUES = 20  # of the context field, in one clause


def rule_clauses(
    result: Clustering, window: Window, least_size: int = 1, context_field: str | None = None
) -> dict[str, Raw]:
    """By cluster id. A cluster has none if no word speaks for it, or if the text cannot be searched."""
    if not any(cluster.size >= least_size for cluster in result.clusters):
        return {}
    if result.method == "logs":
        return _statement_clauses(result.clusters, window)
    by_value = _value_clauses(result.clusters, window, context_field) if context_field else {}
    if not window.scopes:
        return {id: clause for id, clause in by_value.items() if clause}
    return _fitted_clauses(result, window, least_size, by_value)


def _value_clauses(clusters: Sequence[Cluster], window: Window, name: str) -> dict[str, Raw | None]:
    """For the clusters that stand for a value of the context field: None if that cannot be searched for.

    A document with several values belongs to the commonest, so a clause leaves out those that were seen to win.
    """
    scopes = _value_scopes(name, window.catalogue)
    spellings: dict[str, set[str]] = {}
    beaten: dict[str, set[str]] = {}  # by cluster, the other values of its members
    for cluster in clusters:
        facets = [window.documents[member].facets for member in cluster.members]
        own = {value for values in facets for value in values if _same_value(value, cluster.context)}
        if own and not any(own.isdisjoint(values) for values in facets):
            spellings[cluster.id], beaten[cluster.id] = own, set().union(*facets) - own
    clauses: dict[str, Raw | None] = dict.fromkeys(spellings)
    for id in list(spellings)[: MAX_RULES if scopes else 0]:
        winners = [value for other in spellings if beaten[other] & spellings[id] for value in sorted(spellings[other])]
        wanted, unwanted = (
            [holds(value, scopes) for value in values[:_MAX_VALUES]] for values in (sorted(spellings[id]), winners)
        )
        clauses[id] = Raw(dumps({"bool": {"filter": any_of(wanted), "must_not": unwanted}}))
    return clauses


def _same_value(value: str, context: str | None) -> bool:
    return context is not None and facet_label(value).casefold() == context.casefold()


def _value_scopes(name: str, catalogue: Catalogue) -> Scopes:
    """The field or multi-field that matches a whole value, if there is one."""
    if not catalogue.fields:
        return catalogue.scopes([name])
    source = catalogue.source_of(name)
    fields = {name: field for name, field in catalogue.fields.items() if field.source == source and field.searchable}
    return catalogue.scopes(sorted(fields, key=lambda name: bool(fields[name].types & TEXT_TYPES))[:1])


def _statement_clauses(statements: Sequence[Cluster], window: Window) -> dict[str, Raw]:
    """The largest come first, since the search for what they leave stops at the first that finds a line."""
    from es_cluster.search.statements import statement_filters

    pairs = sorted(zip(statements, statement_filters(statements, window), strict=True), key=lambda pair: -pair[0].size)
    return {statement.id: Raw(dumps(clause)) for statement, clause in pairs[:MAX_STATEMENTS] if clause}


def _fitted_clauses(
    result: Clustering, window: Window, least_size: int, by_value: Mapping[str, Raw | None]
) -> dict[str, Raw]:
    from es_cluster.membership.fitting import fit_rules
    from es_cluster.membership.words import read_holdings

    holdings = read_holdings(window.documents, result.language)
    clauses = {id: clause for id, clause in by_value.items() if clause}
    valued = corrected(list(clauses.values())) if clauses else None
    families: list[tuple[Cluster | None, Sequence[Cluster]]] = [
        (None, [one for one in result.clusters if one.id not in by_value])
    ]
    families += [(one, one.clusters) for one in result.clusters if one.id in clauses]
    for parent, siblings in families:  # which grows, a level at a time
        largest = sorted((cluster for cluster in siblings if cluster.size >= least_size), key=lambda c: -c.size)
        if not (largest := largest[: MAX_RULES - len(clauses)]):
            continue
        rules = fit_rules(holdings, [cluster.members for cluster in largest], parent.members if parent else None)
        for cluster, rule in zip(largest, rules, strict=True):
            if rule:
                clause: Clause = rule_clause(rule, window.scopes)
                if parent:
                    clause = {"bool": {"filter": [clauses[parent.id], clause]}}
                elif valued:
                    clause = {"bool": {"filter": clause, "must_not": valued}}
                clauses[cluster.id] = Raw(dumps(clause))
                families.append((cluster, cluster.clusters))
    return clauses
