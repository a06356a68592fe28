"""A sparse matrix as three bare arrays. scipy's takes longer to construct than most steps here take to run."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Floats, Ints, compiled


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
        return cls(*_sum(row, column, weight.astype(np.float32, copy=False), *shape), shape)

    def scipy(self) -> "sp.csr_array[np.float32]":
        """The same arrays, not a copy."""
        return sp.csr_array((self.data, self.indices, self.indptr), shape=self.shape)

    def take(self, rows: Ints) -> "Rows":
        return Rows(*_take(self.data, self.indices, self.indptr, rows.astype(np.int32)), (len(rows), self.shape[1]))

    def transposed(self, fewest: int = 0) -> "Rows":
        """Zeros are dropped, and columns with fewer than `fewest` cells come out empty."""
        return Rows(*_transpose(self.data, self.indices, self.indptr, self.shape[1], fewest), self.shape[::-1])

    def dense(self, columns: Ints) -> Floats:
        return _dense(self.data, self.indices, self.indptr, columns.astype(np.int32), self.shape[1])


@compiled
def _sum(row: Ints, column: Ints, weight: Floats, n_rows: int, n_columns: int) -> tuple[Floats, Ints, Ints]:
    data, indices = np.empty(len(column), np.float32), np.empty(len(column), np.int32)
    indptr, cell = np.zeros(n_rows + 1, np.int32), np.full(n_columns, -1, np.int32)
    filled = i = 0
    for current in range(n_rows):
        while i < len(column) and row[i] == current:
            if column[i] >= 0:
                if cell[column[i]] < indptr[current]:
                    cell[column[i]], indices[filled], data[filled] = filled, column[i], 0
                    filled += 1
                data[cell[column[i]]] += weight[i]
            i += 1
        indptr[current + 1] = filled
    return data[:filled], indices[:filled], indptr


@compiled
def _take(data: Floats, indices: Ints, indptr: Ints, rows: Ints) -> tuple[Floats, Ints, Ints]:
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
def _transpose(data: Floats, indices: Ints, indptr: Ints, n_columns: int, fewest: int) -> tuple[Floats, Ints, Ints]:
    count, ends = np.zeros(n_columns, np.int32), np.zeros(n_columns + 2, np.int32)
    for cell in range(len(data)):
        count[indices[cell]] += data[cell] != 0
    for column in range(n_columns):
        ends[column + 2] = ends[column + 1] + count[column] * (count[column] >= fewest)
    values, rows = np.empty(ends[-1], np.float32), np.empty(ends[-1], np.int32)
    for row in range(len(indptr) - 1):
        for cell in range(indptr[row], indptr[row + 1]):
            column = indices[cell]
            if data[cell] != 0 and count[column] >= fewest:
                values[ends[column + 1]], rows[ends[column + 1]] = data[cell], row
                ends[column + 1] += 1
    return values, rows, ends[:-1]


@compiled
def _dense(data: Floats, indices: Ints, indptr: Ints, columns: Ints, n_columns: int) -> Floats:
    place = np.full(n_columns, -1, np.int32)
    for i in range(len(columns)):
        place[columns[i]] = i
    dense = np.zeros((len(indptr) - 1, len(columns)), np.float32)
    for row in range(len(dense)):
        for cell in range(indptr[row], indptr[row + 1]):
            if place[indices[cell]] >= 0:
                dense[row, place[indices[cell]]] = data[cell]
    return dense
