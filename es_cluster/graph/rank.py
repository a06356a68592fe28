"""TermRank: PageRank on the weighted term graph."""

import math

import numpy as np

from es_cluster.arrays import Floats
from es_cluster.graph.growth import Graph

_PRECISION = 1e-6


def term_rank(graph: Graph, restart: Floats, damping: float = 0.5) -> Floats:
    """The share of its time that a walk spends at each node.

    The walk follows an edge with chance `damping`, else jumps to a node drawn by `restart`. With no jumps the rank
    would be the weighted degree, which favours common words.
    """
    ties = graph.matrix()
    follow = ties * (damping / np.maximum(ties.sum(0), 1e-300))
    rank = jump = restart / max(float(restart.sum()), 1e-30)
    step = follow + np.outer(jump, 1 - follow.sum(0))  # what follows no edge jumps
    for _ in range(math.ceil(math.log(_PRECISION, max(damping, _PRECISION)))):
        rank = step @ rank
    return rank
