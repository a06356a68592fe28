"""How alike each pair of terms is."""

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.graph.collection import from_collection
from es_cluster.options import Resources
from es_cluster.text.vectors import word_vectors


def term_similarity(
    kind: str,
    weights: "sp.csr_array[np.float32]",
    nodes: Ints,
    words: list[str],
    resources: Resources,
    blend: float = 0.0,
) -> Floats:
    """Nodes by nodes, float32, at most 1, with a zero diagonal.

    `kind` is the option `similarity`. `weights` is documents by terms, `nodes` picks its columns, and `words` spells
    them in lower case. `blend` is the word vectors' share under the kind "blend".
    """
    vectors = word_vectors(resources)
    if kind == "vectors" and vectors:
        similar = cosines(vectors.of(words))
    else:
        data = np.ones_like(weights.data) if kind == "cooccurrence" else weights.data
        similar = gram(data, weights.indices, weights.indptr, nodes.astype(np.int32), weights.shape[1])
        if kind == "cooccurrence":
            np.fill_diagonal(similar, 0)
            return similar / max(similar.max(initial=0), np.float32(1))
        scale = 1 / np.sqrt(np.maximum(similar.diagonal(), 1e-12))
        similar *= scale
        similar *= scale[:, None]
        if kind == "collection":
            from_collection(similar, words, resources.collection)
        if kind == "blend" and vectors and blend:
            similar *= 1 - blend
            similar += blend * cosines(vectors.of(words))
    np.fill_diagonal(similar, 0)
    return similar


def unit(rows: Floats) -> Floats:
    """Rows scaled to length 1; a row of zeros stays so."""
    scaled: Floats = rows / np.sqrt(np.maximum(np.einsum("ij,ij->i", rows, rows), 1e-18))[:, None]
    return scaled


def cosines(rows: Floats) -> Floats:
    rows = unit(rows)
    return rows @ rows.T


@compiled
def gram(data: Floats, indices: Ints, indptr: Ints, columns: Ints, n_columns: int) -> Floats:
    """The dense dot products among some columns of a CSR matrix. Cost: each row's chosen cells, squared."""
    place = np.full(n_columns, -1, np.int32)
    for i in range(len(columns)):
        place[columns[i]] = i
    products = np.zeros((len(columns), len(columns)), np.float32)
    held, value = np.empty(len(columns), np.uint32), np.empty(len(columns), np.float32)
    for row in range(len(indptr) - 1):
        n = 0
        for cell in range(indptr[row], indptr[row + 1]):
            if place[indices[cell]] >= 0 and data[cell] != 0:
                held[n], value[n] = place[indices[cell]], data[cell]
                n += 1
        for a in range(n):
            target, factor = products[held[a]], value[a]
            for b in range(a + 1):
                target[held[b]] += factor * value[b]
    for a in range(len(columns)):
        for b in range(a):
            products[a, b] = products[b, a] = products[a, b] + products[b, a]
    return products
