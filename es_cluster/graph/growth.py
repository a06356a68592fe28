"""Grows the graph outwards from the query's terms."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints
from es_cluster.kernels.ranking import top_k_by_row

_LEAST_WEIGHT = 1e-3  # of an edge in the first clique, whose terms may have nothing in common


@dataclass(frozen=True)
class Graph:
    """Undirected, with each edge once. Nodes are the rows of the similarity matrix that it grew on."""

    source: Ints
    target: Ints
    weight: Floats
    step: Ints  # by node: when it was added; 0 for the start, and -1 if never

    @property
    def n_nodes(self) -> int:
        return len(self.step)

    def among(self, kept: Bools) -> "Graph":
        """The part of the graph between these nodes, which are numbered anew."""
        place, edges = kept.cumsum() - 1, kept[self.source] & kept[self.target]
        return Graph(place[self.source[edges]], place[self.target[edges]], self.weight[edges], self.step[kept])

    def matrix(self) -> Floats:
        """Nodes by nodes: the weights of the edges."""
        ties = np.zeros((self.n_nodes, self.n_nodes))
        ties[self.source, self.target] = ties[self.target, self.source] = self.weight
        return ties


def grow(similar: Floats, start: Ints, initial_seed: int, fewest: int = 5, restart: bool = True) -> Graph:
    """A clique of `start`, then each new node's k nearest, with k = `initial_seed` / the nodes added the step before.

    Nodes come best first: with no `start`, node 0 is the start. Two additions to the paper, both off with `fewest=0`
    and `restart=False`: k never falls under `fewest`, and growth that stalls begins again at the best unreached node.
    """
    n = len(similar)
    frontier: list[int] = start.tolist() or [0][:n]
    step = dict.fromkeys(frontier, 0)
    edges = list(combinations(frontier, 2))
    unreached = (node for node in range(n) if node not in step)
    k, now = initial_seed, 0
    while frontier:
        now += 1
        nearest = zip(frontier, top_k_by_row(similar.take(frontier, axis=0), k).tolist(), strict=True)
        reached = [(node, other) for node, others in nearest for other in others if similar.item(node, other) > 0]
        edges += reached
        frontier = list(dict.fromkeys(other for _, other in reached if other not in step))
        k = max(fewest, initial_seed // max(len(frontier), 1))
        if restart and not frontier and len(step) < n:
            frontier, k = [next(unreached)], fewest
        step.update(dict.fromkeys(frontier, now))

    linked = np.zeros((n, n), bool)
    linked[[a for a, _ in edges], [b for _, b in edges]] = True
    source, target = np.divmod(np.flatnonzero(linked | linked.T), n)
    source, target = source[source < target], target[source < target]
    steps = np.array([step.get(node, -1) for node in range(n)], int)
    return Graph(source, target, np.maximum(similar[source, target], _LEAST_WEIGHT), steps)
