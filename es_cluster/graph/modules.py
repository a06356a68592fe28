"""Splits the graph into modules, by the Louvain method.

python-louvain and networkx take 2 to 40 ms on a graph of this size, as long as a whole clustering. The tests compare
this with python-louvain.
"""

import numpy as np

from es_cluster.arrays import Ints
from es_cluster.graph.growth import Graph
from es_cluster.kernels.graphs import move_nodes


def find_modules(graph: Graph, resolution: float = 1.0) -> Ints:
    """Each node's module, numbered from 0. A node with no edge gets -1. A higher resolution gives smaller modules."""
    ties = graph.matrix()
    linked = np.flatnonzero(ties.any(1))
    ties = ties[linked].take(linked, axis=1)
    degree, chance = ties.sum(1), resolution / max(float(ties.sum()), 1e-12)
    found = np.arange(len(linked))
    while True:
        module = np.arange(len(ties))
        move_nodes(ties, degree, chance, module)
        member = module[:, None] == np.unique(module)
        if member.shape[1] == len(ties):
            break
        # Each module becomes one node of a smaller graph.
        found, degree, ties = member.argmax(1)[found], degree @ member, member.T @ ties @ member
        np.fill_diagonal(ties, 0)
    modules = np.full(graph.n_nodes, -1)
    modules[linked] = found
    return modules
