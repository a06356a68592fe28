"""A sparse matrix as three bare arrays. scipy's takes longer to construct than most steps here take to run."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Floats, Ints, compiled, inlined


class Rows(NamedTuple):
    """Compressed rows, with scipy's names. Data is float32, the rest int32, and a row's columns are in any order."""

    data: Floats
    indices: Ints
    indptr: Ints
    shape: tuple[int, int]

    @classmethod
    def summing(cls, row: Ints, column: Ints, weight: Floats, shape: tuple[int, int]) -> "Rows":
        """Sum `weight` into cells, skipping negative columns. `row` ascends."""
        row, column = row.astype(np.int32, copy=False), column.astype(np.int32, copy=False)
        shape = int(shape[0]), int(shape[1])
        return cls(*_sum(row, column, weight.astype(np.float32, copy=False), *shape), shape)

    def scipy(self) -> "sp.csr_array[np.float32]":
        """The same arrays, not a copy."""
        return sp.csr_array((self.data, self.indices, self.indptr), shape=self.shape)

    def take(self, rows: Ints) -> "Rows":
        return Rows(*_take(self, rows.astype(np.int32, copy=False)), (len(rows), self.shape[1]))

    def transposed(self, fewest: int = 0, least: float = 0.0) -> "Rows":
        """Cells no further from zero than `least` are dropped, and columns with under `fewest` cells come out empty."""
        return Rows(*_transpose(self, fewest, least), self.shape[::-1])

    def columns(self, columns: Ints) -> "Rows":
        """These distinct columns alone, numbered in the order given. -1 gives an empty one."""
        return Rows(*_columns(self, columns.astype(np.int32, copy=False)), (self.shape[0], len(columns)))

    def dense(self, columns: Ints) -> Floats:
        return _dense(self.columns(columns))


@compiled
def cells(indptr: Ints, row: int) -> range:
    """A row's cells, for compiled code. Unsigned, they are spared the test for counting from the end."""
    return range(np.uint32(indptr[row]), np.uint32(indptr[row + 1]))


@inlined
def add_rows(target: Floats, rows: Floats | Ints, source: Ints, factor: Floats, first: int, end: int) -> None:
    """Add the `rows` listed in `source`, from `first` to `end`, each times its factor.

    It reads four at a time, as writing the sum back is what costs. So both lists must be padded with zeros.
    """
    for i in range(first, end, 4):
        a, b, c, d = source[i], source[i + 1], source[i + 2], source[i + 3]
        p, q, r, s = factor[i], factor[i + 1], factor[i + 2], factor[i + 3]
        for j in range(len(target)):
            target[j] += (
                p * np.float32(rows[a, j])
                + q * np.float32(rows[b, j])
                + (r * np.float32(rows[c, j]) + s * np.float32(rows[d, j]))
            )


@compiled
def _sum(row: Ints, column: Ints, weight: Floats, n_rows: int, n_columns: int) -> tuple[Floats, Ints, Ints]:
    data, indices = np.zeros(len(column), np.float32), np.empty(len(column), np.int32)
    indptr, cell = np.zeros(n_rows + 1, np.int32), np.full(n_columns, -1, np.int32)
    filled = i = 0
    for current in range(n_rows):
        begin = filled
        while i < len(column) and row[i] == current:
            if column[i] >= 0:
                new = cell[column[i]] < begin
                here = max(cell[column[i]], new * filled)
                cell[column[i]], indices[here], filled = here, column[i], filled + new
                data[here] += weight[i]
            i += 1
        indptr[current + 1] = filled
    return data[:filled], indices[:filled], indptr


@compiled
def _take(matrix: Rows, rows: Ints) -> tuple[Floats, Ints, Ints]:
    data, indices, indptr, _ = matrix
    ends = np.zeros(len(rows) + 1, np.int32)
    for i in range(len(rows)):
        ends[i + 1] = ends[i] + indptr[rows[i] + 1] - indptr[rows[i]]
    values, columns = np.empty(ends[-1], np.float32), np.empty(ends[-1], np.int32)
    for i in range(len(rows)):
        shift = indptr[rows[i]] - ends[i]
        for cell in range(ends[i], ends[i + 1]):
            values[cell], columns[cell] = data[cell + shift], indices[cell + shift]
    return values, columns, ends


@compiled
def _transpose(matrix: Rows, fewest: int, least: float) -> tuple[Floats, Ints, Ints]:
    data, indices, indptr, (_, n_columns) = matrix
    count, ends = np.zeros(n_columns, np.int32), np.zeros(n_columns + 2, np.int32)
    for cell in range(len(data)):
        count[indices[cell]] += abs(data[cell]) > least
    for column in range(n_columns):
        ends[column + 2] = ends[column + 1] + count[column] * (count[column] >= fewest)
    size = ends[-1]  # a cell that is dropped goes to one spare place, which costs less than a branch
    values, rows = np.empty(size + 1, np.float32), np.empty(size + 1, np.int32)
    for row in range(len(indptr) - 1):
        for cell in cells(indptr, row):
            column = indices[cell]
            kept = (abs(data[cell]) > least) & (count[column] >= fewest)
            here = size + kept * (ends[column + 1] - size)
            values[here], rows[here] = data[cell], row
            ends[column + 1] += kept
    return values[:size], rows[:size], ends[:-1]


@compiled
def _columns(matrix: Rows, columns: Ints) -> tuple[Floats, Ints, Ints]:
    data, indices, indptr, (n_rows, n_columns) = matrix
    place = np.full(n_columns + 1, -1, np.int32)
    for i in range(len(columns)):
        place[columns[i]] = i
    values, places = np.empty(len(data), np.float32), np.empty(len(data), np.int32)
    ends, filled = np.zeros(n_rows + 1, np.int32), 0
    for row in range(n_rows):
        for cell in cells(indptr, row):
            values[filled], places[filled] = data[cell], place[indices[cell]]
            filled += place[indices[cell]] >= 0
        ends[row + 1] = filled
    return values[:filled], places[:filled], ends


@compiled
def _dense(matrix: Rows) -> Floats:
    dense = np.zeros(matrix.shape, np.float32)
    for row in range(len(dense)):
        for cell in cells(matrix.indptr, row):
            dense[row, matrix.indices[cell]] = matrix.data[cell]
    return dense
