"""The largest cells of a row."""

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled

_LANES = 32  # keys are padded to a multiple of this, so that no scalar loop has to finish off the SIMD one


@compiled
def key_space(n: int) -> Ints:
    """What `largest` needs to work in, for rows of `n` cells."""
    return np.zeros(-(-n // _LANES) * _LANES, np.int32)


@compiled
def largest(bits: Ints, k: int, keys: Ints, found: Ints) -> int:
    """Put the places of a float32 row's k largest positive cells in `found`, and return how many there are.

    `bits` is the row seen as int32, which orders positive floats as they are. A cell's place replaces its last bits, so
    a plain maximum finds it, with no branch to mispredict. Cells that differ only in those bits go by place.
    """
    mask = _LANES - 1
    while mask < len(keys) - 1:
        mask = 2 * mask + 1
    for place in range(len(bits)):
        keys[place] = (bits[place] | mask) - place
    for i in range(k):
        best = np.int32(0)
        for place in range(len(keys)):
            best = max(best, keys[place])
        if best <= mask:
            return i
        found[i] = mask - (best & mask)
        keys[found[i]] = 0
    return k


@compiled
def neighbours(similar: Floats, k: int) -> tuple[Ints, Floats]:
    """Each row's k largest positive cells, largest first: their columns and values. Where it has fewer, zeros."""
    nearest, closeness = np.zeros((len(similar), k), np.int32), np.zeros((len(similar), k), np.float32)
    bits, keys = similar.view(np.int32), key_space(similar.shape[1])
    for row in range(len(similar)):
        for i in range(largest(bits[row], k, keys, nearest[row])):
            closeness[row, i] = similar[row, nearest[row, i]]
    return nearest, closeness
