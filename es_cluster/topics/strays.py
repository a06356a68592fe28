"""Documents that belong in no group, though refinement had to put them in one."""

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.graph.nearest import key_space, largest
from es_cluster.text.numbering import by_group, median
from es_cluster.text.rows import Rows, cells
from es_cluster.topics.tuning import Tuning

_TIES = 5


def without_strays(alike: Floats, holds: Rows, group: Ints, tuning: Tuning) -> Ints:
    """Word vectors alone make no member: beside ties to the others, it needs some of the terms that they share."""
    ties = _ties(alike, group)
    group = np.where(ties > max(1e-3, tuning.stray * median(ties)), group, -1)
    _drop_wordless(holds, group, float(tuning.wordless))
    return group


@compiled
def _ties(alike: Floats, group: Ints) -> Floats:
    """Each document's mean likeness to its nearest fellow members."""
    members, bounds = by_group(group)
    ties, found = np.zeros(len(group), np.float32), np.empty(_TIES, np.int32)
    for g in range(len(bounds) - 1):
        own = members[bounds[g] : bounds[g + 1]]
        row, keys = np.empty(len(own), np.float32), key_space(len(own))
        bits = row.view(np.int32)
        for doc in own:
            for i in range(len(own)):
                row[i] = alike[doc, own[i]]
            for i in range(largest(bits, _TIES, keys, found)):
                ties[doc] += row[found[i]] / _TIES
    return ties


@compiled
def _drop_wordless(holds: Rows, group: Ints, least: float) -> None:
    data, node, indptr, (n_docs, n_nodes) = holds
    members, bounds = by_group(group)
    held = np.empty(n_nodes, np.float32)
    for g in range(len(bounds) - 1):
        own = members[bounds[g] : bounds[g + 1]]
        held[:] = 0
        for doc in own:
            for cell in cells(indptr, doc):
                held[node[cell]] += data[cell]
        for doc in own:
            shared = 0.0
            for cell in cells(indptr, doc):
                shared = max(shared, min(held[node[cell]] - data[cell], data[cell] * n_docs))
            if shared < least * max(len(own) - 1, 1):
                group[doc] = -1
