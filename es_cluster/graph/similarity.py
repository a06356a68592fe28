"""How alike each pair of terms is."""

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.graph.collection import from_collection
from es_cluster.options import Resources
from es_cluster.text.rows import Rows, cells
from es_cluster.text.vectors import word_vectors


def term_similarity(
    kind: str,
    weights: "Rows | sp.csr_array[np.float32]",
    nodes: Ints,
    words: list[str],
    resources: Resources,
    blend: float = 0.0,
    meanings: Floats | None = None,
) -> Floats:
    """Nodes by nodes, float32, at most 1, with a zero diagonal.

    `kind` is the option `similarity`. `weights` is documents by terms, `nodes` picks its columns, and `words` spells
    them in lower case. `blend` is the word vectors' share under the kind "blend"; `meanings` saves the look-up.
    """
    vectors = word_vectors(resources)
    blend = {"vectors": 1.0, "blend": blend}.get(kind, 0.0) if vectors else 0.0
    held = Rows(weights.data, weights.indices, weights.indptr, weights.shape).columns(nodes)
    if vectors and blend:
        rows = (vectors.of(words) if meanings is None else meanings) * np.float32(blend**0.5)
        similar = rows @ rows.T
    else:
        similar = np.zeros((len(nodes), len(nodes)), np.float32)
    if kind == "cooccurrence":
        add_products(similar, np.ones_like(held.data), held.indices, held.indptr)
        similar /= max(similar.max(initial=0), 1)
        return similar
    add_products(similar, _unit_columns(held, (1 - blend) ** 0.5), held.indices, held.indptr)
    if kind == "collection":
        from_collection(similar, words, resources.collection)
        np.fill_diagonal(similar, 0)
    return similar


@compiled
def _unit_columns(matrix: Rows, length: float) -> Floats:
    data, indices, _, (_, n_columns) = matrix
    factor, scaled = np.zeros(n_columns), np.empty(len(data), np.float32)
    for cell in range(len(data)):
        factor[indices[cell]] += data[cell] ** 2
    for column in range(n_columns):
        factor[column] = length / (np.sqrt(factor[column]) + 1e-12)
    for cell in range(len(data)):
        scaled[cell] = data[cell] * factor[indices[cell]]
    return scaled


@compiled
def add_products(products: Floats, data: Floats, indices: Ints, indptr: Ints) -> None:
    """Add the dot products among a CSR matrix's columns, and clear the diagonal. Negative `indices` are skipped.

    Cost: each row's cells, squared.
    """
    held, value = np.empty(len(products), np.uint32), np.empty(len(products), np.float32)
    for row in range(len(indptr) - 1):
        n = 0
        for cell in cells(indptr, row):
            if indices[cell] >= 0 and data[cell] != 0:
                held[n], value[n] = indices[cell], data[cell]
                n += 1
        for a in range(n):
            target, factor = products[held[a]], value[a]
            for b in range(n):
                target[held[b]] += factor * value[b]
    for a in range(len(products)):
        products[a, a] = 0
