"""Splits the graph into modules, by the Louvain method.

It is compiled here because the libraries take 2 to 40 ms on a graph of this size, as long as a whole clustering. The
tests hold it against python-louvain.
"""

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.graph.growth import Graph


def find_modules(graph: Graph, resolution: float = 1.0) -> Ints:
    """Each node's module, numbered by first node. A node with no edge gets -1."""
    return _louvain(graph.source, graph.target, graph.weight, graph.n_nodes, float(resolution))


@compiled
def _louvain(source: Ints, target: Ints, weight: Floats, n: int, resolution: float) -> Ints:
    degree, ends = np.zeros(n), np.zeros(n + 2, np.int32)
    for edge in range(len(source)):
        degree[source[edge]] += weight[edge]
        degree[target[edge]] += weight[edge]
    chance = resolution / max(degree.sum(), 1e-12)
    group = np.arange(n, dtype=np.int32)  # nodes that move as one, named by a member
    neighbour, tie = np.empty(2 * len(source), np.int32), np.empty(2 * len(source))
    pull, touched = np.zeros(n), np.empty(2 * len(source), np.int32)
    improved = True
    while improved:
        ends[:] = 0
        for edge in range(len(source)):
            ends[group[source[edge]] + 2] += 1
            ends[group[target[edge]] + 2] += 1
        for a in range(n):
            ends[a + 2] += ends[a + 1]
        for edge in range(len(source)):
            a, b = group[source[edge]], group[target[edge]]
            neighbour[ends[a + 1]], tie[ends[a + 1]] = b, weight[edge]
            ends[a + 1] += 1
            neighbour[ends[b + 1]], tie[ends[b + 1]] = a, weight[edge]
            ends[b + 1] += 1
        own = np.zeros(n)
        for a in range(n):
            own[group[a]] += degree[a]
        module, total = np.arange(n, dtype=np.int32), own.copy()
        improved, moved = False, True
        while moved:
            moved = False
            for a in range(n):
                count = 0
                for i in range(ends[a], ends[a + 1]):
                    if neighbour[i] != a:
                        touched[count] = module[neighbour[i]]
                        pull[touched[count]] += tie[i]
                        count += 1
                best = module[a]
                total[best] -= own[a]
                most = pull[best] - chance * own[a] * total[best] + 1e-9
                for i in range(count):
                    gain = pull[touched[i]] - chance * own[a] * total[touched[i]]
                    if gain > most:
                        best, most, moved, improved = touched[i], gain, True, True
                for i in range(count):
                    pull[touched[i]] = 0
                module[a] = best
                total[best] += own[a]
        for a in range(n):
            group[a] = module[group[a]]
    name, count = np.full(n, -1, np.int32), 0
    for a in range(n):
        if degree[a] > 0 and name[group[a]] < 0:
            name[group[a]] = count
            count += 1
        group[a] = name[group[a]]
    return group
