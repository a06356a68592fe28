"""Numbers for distinct keys, and sums over them."""

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Floats, Ints, Sparse
from es_cluster.kernels.numbering import number as number
from es_cluster.kernels.numbering import spread as spread
from es_cluster.kernels.numbering import sum_cells


def pair_ids(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """A number for each distinct pair of non-negative numbers, and where each pair first stands."""
    return number(first.astype(np.int64) << 32 | second)


def tally(row: Ints, column: Ints, weight: Floats, shape: tuple[int, int]) -> Sparse:
    """A matrix of the sums of `weight`. `row` ascends, a column of -1 is none, and an entry may have several."""
    column = np.ascontiguousarray(column if column.ndim > 1 else column[:, None], np.int32)
    row, weight = np.ascontiguousarray(row, np.int32), np.ascontiguousarray(weight, np.float32)
    return sp.csr_array(sum_cells(row, column, weight, int(shape[0]), int(shape[1])), shape=shape)


def ranges(start: Ints, length: Ints) -> Ints:
    """The positions in each of these ranges, one range after another."""
    positions: Ints = np.arange(length.sum()) + (start + length - length.cumsum()).repeat(length)
    return positions
