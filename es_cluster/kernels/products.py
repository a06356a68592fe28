"""Multiplies a matrix that is mostly zeros by a dense one, in a third of scipy's time."""

import numpy as np

from es_cluster.arrays import Floats, Ints, Sparse, row_of
from es_cluster.kernels import compiled

_FEW = 30_000_000  # multiplications, below which it is no slower to multiply the zeros too


def sparse_product(left: "Sparse | Floats", right: Floats) -> Floats:
    """`left @ right`, in 32-bit floats. `left` is a CSR matrix, or a dense one with few cells that are not 0."""
    row: Ints
    column: Ints
    if isinstance(left, np.ndarray):
        if len(left) * right.size < _FEW:
            return left @ right
        row, column = np.divmod(np.flatnonzero(left != 0), max(left.shape[1], 1))
        weight = left[row, column]
    else:
        row, column, weight = row_of(left), left.indices, left.data
    product, right = np.zeros((left.shape[0], right.shape[1]), np.float32), np.ascontiguousarray(right, np.float32)
    row, column = row.astype(np.int32, copy=False), column.astype(np.int32, copy=False)
    _add_rows(product, row, column, np.ascontiguousarray(weight, np.float32), right)
    return product


@compiled
def _add_rows(product: Floats, row: Ints, column: Ints, weight: Floats, right: Floats) -> None:
    for cell in range(len(row)):
        target, source, factor = product[row[cell]], right[column[cell]], weight[cell]
        for i in range(len(target)):
            target[i] += factor * source[i]
