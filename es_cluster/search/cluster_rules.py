"""The clause by which each cluster is found among the matches that were not read. This runs in a worker."""

from collections.abc import Sequence

from msgspec import Raw

from es_cluster.results import Cluster, Clustering
from es_cluster.search.filters import rule_clause
from es_cluster.search.hits import Window
from es_cluster.search.wire import dumps

MAX_RULES = 200  # each is tried on every match that is counted; any smaller cluster stands for its own hits alone
MAX_STATEMENTS = 1_000  # of a log, whose clauses have few words


def rule_clauses(result: Clustering, window: Window, least_size: int = 1) -> dict[str, Raw]:
    """By cluster id. A cluster has none if no word speaks for it, or if the text cannot be searched."""
    if not any(cluster.size >= least_size for cluster in result.clusters):
        return {}
    if result.method == "logs":
        return _statement_clauses(result.clusters, window)
    return _fitted_clauses(result, window, least_size) if window.scopes else {}


def _statement_clauses(statements: Sequence[Cluster], window: Window) -> dict[str, Raw]:
    """The largest come first, since the search for what they leave stops at the first that finds a line."""
    from es_cluster.search.statements import statement_filters

    pairs = sorted(zip(statements, statement_filters(statements, window), strict=True), key=lambda pair: -pair[0].size)
    return {statement.id: Raw(dumps(clause)) for statement, clause in pairs[:MAX_STATEMENTS] if clause}


def _fitted_clauses(result: Clustering, window: Window, least_size: int) -> dict[str, Raw]:
    from es_cluster.membership.fitting import fit_rules
    from es_cluster.membership.words import read_holdings

    holdings = read_holdings(window.documents, result.language)
    clauses: dict[str, Raw] = {}
    families: list[tuple[Cluster | None, Sequence[Cluster]]] = [(None, result.clusters)]
    for parent, siblings in families:  # which grows, a level at a time
        largest = sorted((cluster for cluster in siblings if cluster.size >= least_size), key=lambda c: -c.size)
        if not (largest := largest[: MAX_RULES - len(clauses)]):
            continue
        rules = fit_rules(holdings, [cluster.members for cluster in largest], parent.members if parent else None)
        for cluster, rule in zip(largest, rules, strict=True):
            if rule:
                own = rule_clause(rule, window.scopes)
                clauses[cluster.id] = Raw(dumps({"bool": {"filter": [clauses[parent.id], own]}})) if parent else own
                families.append((cluster, cluster.clusters))
    return clauses
