"""Grows the graph outwards from the query's terms."""

from dataclasses import dataclass

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled, inlined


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

    def only(self, edges: Bools) -> "Graph":
        return Graph(self.source[edges], self.target[edges], self.weight[edges], self.step)


def grow(similar: Floats, start: Ints, initial_seed: int, fewest: int = 5, restart: bool = True) -> Graph:
    """A clique of `start`, then each new node's k nearest, with k = `initial_seed` / the nodes added the step before.

    Nodes come best first: with no `start`, node 0 is the start. Two additions to the paper, both off with `fewest=0`
    and `restart=False`: k never falls under `fewest`, and growth that stalls begins again at the best unreached node.
    """
    return Graph(*_grow(similar, start.astype(np.int32), initial_seed, fewest, restart))


@compiled
def neighbours(similar: Floats, k: int) -> tuple[Ints, Floats]:
    """Each row's k largest positive cells, largest first: their columns and values. Where it has fewer, zeros."""
    nearest, closeness = np.zeros((len(similar), k + 1), np.int32), np.zeros((len(similar), k + 1), np.float32)
    for row in range(len(similar)):
        _largest(similar[row], k, nearest[row], closeness[row])
    return nearest[:, :k].copy(), closeness[:, :k].copy()


@inlined
def _largest(row: Floats, k: int, nearest: Ints, closeness: Floats) -> int:
    """An insertion sort of a row's k largest positive cells into arrays with room for k + 1. Returns their number."""
    found, least = 0, np.float32(0)
    for b in range(len(row) if k else 0):
        if row[b] > least:
            i = found
            while i and closeness[i - 1] < row[b]:
                nearest[i], closeness[i] = nearest[i - 1], closeness[i - 1]
                i -= 1
            nearest[i], closeness[i] = b, row[b]
            found = min(found + 1, k)
            if found == k:
                least = closeness[k - 1]
    return found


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
    nearest, closeness = np.empty(n + 1, np.int32), np.empty(n + 1, np.float32)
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
            for i in range(_largest(similar[a], k, nearest, closeness)):
                b = nearest[i]
                if not linked[a, b]:
                    source[edges], target[edges], weight[edges] = a, b, closeness[i]
                    linked[a, b] = linked[b, a] = True
                    edges += 1
                if step[b] < 0:
                    queue[added], step[b] = b, now
                    added += 1
        k = max(fewest, initial_seed // max(added - frontier, 1))
    return source[:edges], target[:edges], weight[:edges], step
