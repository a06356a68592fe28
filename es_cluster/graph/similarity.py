"""How alike each pair of terms is, in the ways that the option `similarity` names."""

import numpy as np

from es_cluster.arrays import Floats, Ints, Sparse
from es_cluster.graph.collection import from_collection
from es_cluster.kernels.graphs import add_column_products
from es_cluster.options import Resources
from es_cluster.text.vectors import word_vectors


def term_similarity(
    kind: str, weights: Sparse, nodes: Ints, words: list[str], resources: Resources, blend: float = 0.0
) -> Floats:
    """Nodes by nodes, at most 1, with a zero diagonal.

    `weights` is documents by terms, `nodes` picks its columns, and `words` spells them in lower case. `blend` is the
    word vectors' share under the kind "blend".
    """
    held = weights[:, nodes]
    if kind == "cooccurrence":
        similar = column_products((held > 0).astype(np.float32))
        np.fill_diagonal(similar, 0)
        return similar / np.float32(max(similar.max(initial=0), 1))
    similar = cosines(column_products(held))
    vectors, share = word_vectors(resources), {"vectors": 1.0, "blend": blend}.get(kind, 0.0)
    if vectors and share:
        rows = vectors.of(words)
        similar += share * (rows @ rows.T - similar)
    if kind == "collection":
        from_collection(similar, words, resources.collection)
    np.fill_diagonal(similar, 0)
    return similar


def column_products(matrix: "Sparse", onto: Floats | None = None) -> Floats:
    """`matrix.T @ matrix` as a dense array, added to `onto` if given. It takes a fifth of scipy's time."""
    products = np.zeros((matrix.shape[1],) * 2, np.float32) if onto is None else onto
    cells = matrix.data.astype(np.float32, copy=False), matrix.indices.astype(np.int32, copy=False)
    add_column_products(products, *cells, matrix.indptr.astype(np.int32, copy=False))
    return products


def cosines(products: Floats) -> Floats:
    """Scale, in place, the dot products among some vectors to their cosines."""
    scale = 1 / np.sqrt(np.maximum(products.diagonal(), 1e-12))
    products *= scale
    products *= scale[:, None]
    return products
