"""Each term lends a document some of its neighbours in its module, so that "seamen" meets "port"."""

import numpy as np

from es_cluster.compiled import Floats, Ints, reduction
from es_cluster.text.rows import Rows, add_rows, cells
from es_cluster.topics.descriptions import Descriptions
from es_cluster.topics.points import with_products


def with_lending(alike: Floats, lexical: Rows, found: Descriptions, lending: float) -> Floats:
    """As `with_products`, once the graph's terms have lent."""
    graph = found.graph
    lent = _lend(found.held, graph.source, graph.target, graph.weight, found.module, float(lending))
    _add_gram(alike, lent)
    others = np.ones(lexical.shape[1], np.float32)
    others[found.column] = 0
    return with_products(alike, lexical._replace(data=lexical.data * others.take(lexical.indices)))


@reduction
def _lend(held: Rows, source: Ints, target: Ints, weight: Floats, module: Ints, lending: float) -> Floats:
    """Nodes by documents. A document keeps its length."""
    data, node, indptr, (n, m) = held
    before, after = np.zeros((m, n), np.float32), np.zeros((m, n), np.float32)
    scale, squares = np.zeros(n, np.float32), np.full(n, 1e-18, np.float32)
    for doc in range(n):
        for cell in cells(indptr, doc):
            before[node[cell], doc] = after[node[cell], doc] = data[cell]
            scale[doc] += data[cell] ** 2
    for edge in range(len(source)):
        a, b, share = source[edge], target[edge], np.float32(lending * weight[edge] ** 2)
        if module[a] == module[b] >= 0:
            for doc in range(n):
                after[a, doc] += share * before[b, doc]
            for doc in range(n):
                after[b, doc] += share * before[a, doc]
    for a in range(m):
        for doc in range(n):
            squares[doc] += after[a, doc] ** 2
    for doc in range(n):
        scale[doc] = np.sqrt(scale[doc] / squares[doc])
    for a in range(m):
        for doc in range(n):
            after[a, doc] *= scale[doc]
    return after


@reduction
def _add_gram(alike: Floats, lent: Floats) -> None:
    """`alike += lent.T @ lent`, passing over the zeros that most of `lent` is."""
    source, factor = np.empty(len(lent) + 4, np.uint32), np.empty(len(lent) + 4, np.float32)
    for doc in range(len(alike)):
        n = 0
        for node in range(len(lent)):
            source[np.uint32(n)], factor[np.uint32(n)] = node, lent[node, doc]
            n += lent[node, doc] != 0
        source[n : n + 3] = factor[n : n + 3] = 0
        add_rows(alike[doc], lent, source, factor, 0, n)
