"""Grows the graph outwards from the query's terms."""

from dataclasses import dataclass

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.graph.nearest import key_space, largest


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


def grow(similar: Floats, start: Ints, initial_seed: int, fewest: int = 5, restart: bool = True) -> Graph:
    """A clique of `start`, then each new node's k nearest, with k = `initial_seed` / the nodes added the step before.

    Nodes come best first: with no `start`, node 0 is the start. Two additions to the paper, both off with `fewest=0`
    and `restart=False`: k never falls under `fewest`, and growth that stalls begins again at the best unreached node.
    """
    return Graph(*_grow(similar, start.astype(np.int32), initial_seed, fewest, restart))


@compiled
def _grow(
    similar: Floats, start: Ints, initial_seed: int, fewest: int, restart: bool
) -> tuple[Ints, Ints, Floats, Ints]:
    n = len(similar)
    linked = np.zeros((n, n), np.bool_)
    step = np.full(n, -1, np.int32)
    queue = np.empty(n, np.int32)
    room = len(start) ** 2 + n * min(n, max(initial_seed, fewest))
    source, target, weight = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.float32)
    bits, keys, nearest = similar.view(np.int32), key_space(n), np.empty(n, np.int32)
    visited = added = edges = unreached = now = 0
    for a in start:
        for i in range(added):
            b = queue[i]
            source[edges], target[edges], weight[edges] = b, a, max(similar[a, b], 1e-3)
            linked[a, b] = linked[b, a] = True
            edges += 1
        queue[added], step[a] = a, 0
        added += 1
    k = initial_seed
    while visited < n:
        if visited == added:
            if added and not restart:
                break
            while step[unreached] >= 0:
                unreached += 1
            k = fewest if added else initial_seed
            queue[added], step[unreached] = unreached, now
            added += 1
        now += 1
        frontier = added
        while visited < frontier:
            a = queue[visited]
            visited += 1
            for i in range(largest(bits[a], k, keys, nearest)):
                b = nearest[i]
                if not linked[a, b]:
                    source[edges], target[edges], weight[edges] = a, b, similar[a, b]
                    linked[a, b] = linked[b, a] = True
                    edges += 1
                if step[b] < 0:
                    queue[added], step[b] = b, now
                    added += 1
        k = max(fewest, initial_seed // max(added - frontier, 1))
    return source[:edges], target[:edges], weight[:edges], step
