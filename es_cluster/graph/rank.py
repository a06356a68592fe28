"""TermRank: PageRank on the weighted term graph."""

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.graph.growth import Graph


def term_rank(graph: Graph, restart: Floats, damping: float = 0.5) -> Floats:
    """The share of its time that a walk spends at each node.

    The walk follows an edge with chance `damping`, else jumps to a node drawn by `restart`. With no jumps the rank
    would be the weighted degree, which favours common words.
    """
    restart = restart.astype(np.float64)
    return _walk(graph.source, graph.target, graph.weight, restart / max(restart.sum(), 1e-300), float(damping))


@compiled
def _walk(source: Ints, target: Ints, weight: Floats, restart: Floats, damping: float) -> Floats:
    n = len(restart)
    degree = np.zeros(n)
    for edge in range(len(source)):
        degree[source[edge]] += weight[edge]
        degree[target[edge]] += weight[edge]
    rank, flow = restart.copy(), np.zeros(n)
    left = 1.0
    while left > 1e-6:
        jumping = 0.0
        for node in range(n):
            flow[node] = damping * rank[node] / degree[node] if degree[node] > 0 else 0
            jumping += rank[node] - flow[node] * degree[node]
        for node in range(n):
            rank[node] = jumping * restart[node]
        for edge in range(len(source)):
            rank[source[edge]] += weight[edge] * flow[target[edge]]
            rank[target[edge]] += weight[edge] * flow[source[edge]]
        left *= damping
    return rank
