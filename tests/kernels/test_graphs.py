import community
import networkx
import numpy as np
import pytest
import scipy.sparse as sp

from es_cluster.kernels.graphs import add_column_products, move_nodes


def test_column_products_are_those_of_the_dense_matrix():
    dense = np.maximum(np.random.default_rng(0).random((20, 9), np.float32) - 0.6, 0)
    matrix, products = sp.csr_array(dense), np.ones((9, 9), np.float32)
    add_column_products(products, matrix.data, matrix.indices, matrix.indptr)
    assert products == pytest.approx(1 + dense.T @ dense)


@pytest.mark.parametrize("seed", range(3))
def test_no_single_move_is_left_that_would_raise_modularity(seed):
    graph = networkx.gnm_random_graph(14, 30, seed=seed)
    ties, module = networkx.to_numpy_array(graph), np.arange(14)
    move_nodes(ties, ties.sum(1), 1 / ties.sum(), module)
    found = dict(enumerate(module.tolist()))
    best = max(community.modularity(found | {node: other}, graph) for node in range(14) for other in range(14))
    assert community.modularity(found, graph) == pytest.approx(best)
