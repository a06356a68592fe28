import numpy as np
import pytest
import scipy.sparse as sp

from es_cluster.kernels.products import sparse_product


@pytest.mark.parametrize(("rows", "inner", "columns"), [(0, 3, 2), (3, 0, 2), (3, 2, 0), (7, 5, 9), (300, 400, 401)])
@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sp.csr_array])
def test_the_product_is_that_of_the_dense_matrices(rows, inner, columns, form):
    draw = np.random.default_rng(0)
    left = draw.integers(-3, 4, (rows, inner)).astype(np.float32) * (draw.random((rows, inner)) < 0.3)
    right = draw.integers(-3, 4, (columns, inner)).astype(np.float32).T
    assert np.array_equal(sparse_product(form(left), right), left @ right)
