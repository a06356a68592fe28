"""The compiled logistic regression, against scipy's optimiser on the same loss."""

import numpy as np
import scipy.sparse as sp
from scipy.optimize import minimize

from es_cluster.kernels.logistic import fit_logistic


def test_it_finds_the_least_loss():
    rng = np.random.default_rng(0)
    held = rng.random((200, 6)) < 0.2
    positive = np.array([held[:, 0] ^ (rng.random(200) < 0.1), held[:, 3] & ~held[:, 4]])
    columns, prior = np.array([[0, 1, 2], [3, 4, -1]]), np.array([[1.0, 0.5, -1], [2, -2, 0]])
    matrix = sp.csc_array(held)
    indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
    weights, intercepts = fit_logistic(indptr, indices, columns, prior, positive, 2.0, 60)

    def loss(values, k):
        score = (held[:, columns[k]] * (columns[k] >= 0)) @ values[:-1] + values[-1]
        return (np.logaddexp(0, score) - positive[k] * score).sum() + ((values[:-1] - prior[k]) ** 2).sum()

    for k in range(2):
        assert np.allclose([*weights[k], intercepts[k]], minimize(loss, np.zeros(4), args=(k,)).x, atol=1e-3)
