"""Compares the rows of a CSR matrix as sets. Only the columns that have a key are in a set."""

import numpy as np

from es_cluster.arrays import Floats, Ints
from es_cluster.kernels import compiled


@compiled
def min_hashes(indptr: Ints, indices: Ints, keys: Ints, multipliers: Ints) -> Ints:
    """Rows by multipliers: the least int32 product of the multiplier and one of the row's keys."""
    least = np.empty((len(indptr) - 1, len(multipliers)), np.int32)
    for row in range(len(least)):
        for i in range(len(multipliers)):
            least[row, i] = 2**31 - 1
        for cell in range(indptr[row], indptr[row + 1]):
            if indices[cell] < len(keys):
                key = np.int32(keys[indices[cell]])
                for i in range(len(multipliers)):
                    least[row, i] = min(least[row, i], np.int32(key * multipliers[i]))
    return least


@compiled
def jaccard(indptr: Ints, indices: Ints, n_keys: int, first: Ints, second: Ints) -> Floats:
    """For each pair of rows, the share of their columns that both have. It is 0 for two empty rows."""
    shares, holder = np.zeros(len(first)), np.zeros(n_keys, np.int32)
    for pair in range(len(first)):
        both = either = 0
        for row in (first[pair], second[pair]):
            for cell in range(indptr[row], indptr[row + 1]):
                if indices[cell] < n_keys:
                    both += holder[indices[cell]] == pair + 1
                    either += holder[indices[cell]] != pair + 1
                    holder[indices[cell]] = pair + 1
        shares[pair] = both / max(either, 1)
    return shares
