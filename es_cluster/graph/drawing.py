"""The graph as a result, for callers to draw."""

from collections.abc import Iterable

from es_cluster.arrays import Floats
from es_cluster.graph.growth import Graph
from es_cluster.graph.rank import term_rank
from es_cluster.results import Edge, Node, TermGraph


def drawn(graph: Graph, restart: Floats, terms: Iterable[str], clusters: Iterable[str | None]) -> TermGraph:
    """All but `graph` is by node. A node's rank is its TermRank from `restart`, as a share of the highest."""
    rank = term_rank(graph, restart)
    weights = graph.weight.astype(float).round(3).tolist()
    return TermGraph(
        nodes=tuple(map(Node, terms, clusters, (rank / rank.max(initial=1e-12)).round(4).tolist())),
        edges=tuple(map(Edge, graph.source.tolist(), graph.target.tolist(), weights)),
    )
