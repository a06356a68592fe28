"""The array types, and the few array functions that every method uses."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Sparse: TypeAlias = "sp.csr_array[np.float32]"
Array = TypeVar("Array", bound=NDArray[Any])


def before(values: Array, by: int = 1) -> Array:
    """For each entry, the one before it. This is `np.roll`, at a fraction of its cost."""
    return np.concatenate((values[-by:], values[:-by]))  # type: ignore[return-value]


def after(values: Array, by: int = 1) -> Array:
    return before(values, -by)


def run_lengths(starts: Ints, total: int) -> Ints:
    """The lengths of the runs that begin at `starts`. The last one ends at `total`."""
    lengths: Ints = np.concatenate((starts[1:], [total])) - starts
    return lengths


def row_of(rows: Sparse) -> Ints:
    """The row of each stored cell."""
    return np.arange(rows.shape[0], dtype=np.int32).repeat(rows.indptr[1:] - rows.indptr[:-1])


def top_k(scores: Floats | Ints, k: int) -> Ints:
    """The positions of the `k` highest scores, best first; for a matrix, in each row. A tie goes to the earlier one."""
    k = max(0, min(k, scores.shape[-1]))
    if k == 0 or scores.size < 512 or 4 * k > scores.shape[-1]:  # sorting everything is then as quick
        return np.argsort(-scores, axis=-1, kind="stable")[..., :k]
    rows = np.atleast_2d(scores)
    lowest = np.partition(rows, -k, axis=1)[:, -k, None]
    row, column = np.divmod(np.flatnonzero(rows >= lowest), rows.shape[1])  # more than k in a row with ties
    order = np.lexsort((-rows[row, column], row))
    best: Ints = column[order[row.searchsorted(np.arange(len(rows)))[:, None] + np.arange(k)]]
    return best.reshape(*scores.shape[:-1], k)
