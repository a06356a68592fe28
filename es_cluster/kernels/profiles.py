"""Compares what two groups of documents say."""

import numpy as np

from es_cluster.arrays import Floats, Ints
from es_cluster.kernels import compiled


@compiled
def cover(
    first: Floats, second: Floats, sizes: tuple[int, int], columns: Ints, rarity: Floats, factors: Floats,
    dense: Floats, sums: Floats,
) -> Floats:  # fmt: skip
    """How much each of two groups says in each bucket of columns, and how much of that the other says too.

    A group has a row (column, summed value, documents) for each column that it holds. `columns` has a row (documents,
    bucket, second bucket, strict) for every column. `rarity` is by a column's number of documents outside both groups.

    A column's mass is (scale * rarity * mean value)^2. It is covered by min(1, slack * their share of documents / own
    share). In its second bucket a strict column has the square of that mass, covered by reach * the other group's.
    `factors` are scale, slack and reach. `dense` (columns by 2) and `sums` (buckets by 4) are all 0, and are left so.

    Returns a row (bucket, mass, covered, the other's mass, covered) for each bucket that either has as a first
    bucket, and for each that both have as a second.
    """
    scale, slack, reach = factors[0], factors[1], factors[2]
    touched, n = np.empty(2 * (len(first) + len(second)) + 1, np.int64), 0
    for side in range(2):
        own, theirs = (first, second) if side == 0 else (second, first)
        size, their_size = sizes[side], sizes[1 - side]
        for row in range(len(theirs)):
            dense[int(theirs[row, 0]), 0], dense[int(theirs[row, 0]), 1] = theirs[row, 1], theirs[row, 2]
        for row in range(len(own)):
            column, held = int(own[row, 0]), own[row, 2]
            weight = scale * rarity[columns[column, 0] - int(held + dense[column, 1])]
            mass = (weight * own[row, 1] / size) ** 2
            covered = mass * min(1.0, slack * dense[column, 1] * size / (held * their_size))
            for which in range(1, 3):
                bucket = columns[column, which]
                if which == 2 and columns[column, 3]:
                    mass = mass**2
                    covered = min(mass, reach * (weight * dense[column, 0] / their_size) ** 4)
                if bucket >= 0 and mass > 0:
                    touched[n] = bucket if which == 1 else -1 - bucket
                    n += sums[bucket, 0] + sums[bucket, 2] == 0
                    sums[bucket, 2 * side] += mass
                    sums[bucket, 2 * side + 1] += covered
        for row in range(len(theirs)):
            dense[int(theirs[row, 0]), 0] = dense[int(theirs[row, 0]), 1] = 0
    found, filled = np.empty((n, 5)), 0
    for i in range(n):
        bucket = max(touched[i], -1 - touched[i])
        found[filled, 0] = bucket
        for j in range(4):
            found[filled, j + 1], sums[bucket, j] = sums[bucket, j], 0
        filled += touched[i] >= 0 or found[filled, 1] * found[filled, 3] > 0
    return found[:filled]
