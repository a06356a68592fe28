"""Many small logistic regressions over one matrix of zeros and ones."""

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints
from es_cluster.kernels import compiled


@compiled
def fit_logistic(
    indptr: Ints, indices: Ints, columns: Ints, prior: Floats, positive: Bools, firmness: float, sweeps: int
) -> tuple[Floats, Floats]:
    """Coordinate descent on the log loss plus `firmness / 2 * (weight - prior) ** 2`. Returns weights and intercepts.

    `indptr` and `indices` are a CSC matrix. Regression `k` reads the columns `columns[k]`, of which -1 stands for
    none, and `positive[k]` says which rows are its positive cases.
    """
    weights, intercepts = prior.copy(), np.zeros(len(columns))
    for k in range(len(columns)):
        odds = np.ones(positive.shape[1])  # by row, without the intercept
        for i, column in enumerate(columns[k]):
            if column >= 0:
                odds[indices[indptr[column] : indptr[column + 1]]] *= np.exp(weights[k, i])
        for sweep in range(sweeps):
            for _ in range(1 if sweep else sweeps):
                slope, curve, base = 0.0, 1e-6, np.exp(intercepts[k])
                for row in range(len(odds)):
                    p = 1 - 1 / (1 + odds[row] * base)
                    slope, curve = slope + positive[k, row] - p, curve + p * (1 - p)
                intercepts[k] += min(max(slope / curve, -1.0), 1.0)
            base = np.exp(intercepts[k])
            for i, column in enumerate(columns[k]):
                if column >= 0:
                    slope, curve = firmness * (prior[k, i] - weights[k, i]), firmness
                    for cell in range(indptr[column], indptr[column + 1]):
                        p = 1 - 1 / (1 + odds[indices[cell]] * base)
                        slope, curve = slope + positive[k, indices[cell]] - p, curve + p * (1 - p)
                    step = min(max(slope / curve, -1.0), 1.0)
                    weights[k, i] += step
                    factor = np.exp(step)
                    for cell in range(indptr[column], indptr[column + 1]):
                        odds[indices[cell]] *= factor
    return weights, intercepts
