"""Dense ids for 64-bit keys, and sums over them."""

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Floats, Ints, compiled


@compiled
def number(keys: Ints) -> tuple[Ints, Ints]:
    """Number int64 `keys` in order of appearance. Returns each key's id, and each id's first position."""
    bits = 4
    while 1 << bits < 2 * len(keys):
        bits += 1
    slots = np.zeros(1 << bits, np.int32)  # id + 1
    ids = np.empty(len(keys), np.int32)
    first = np.empty(len(keys), np.int32)
    seen = np.empty(len(keys), np.int64)
    count = 0
    for position in range(len(keys)):
        key = keys[position]
        slot = ((key * -0x61C8864680B583EB) >> (64 - bits)) & (len(slots) - 1)
        while slots[slot] and seen[slots[slot] - 1] != key:
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            first[count], seen[count] = position, key
            count += 1
            slots[slot] = count
        ids[position] = slots[slot] - 1
    return ids, first[:count]


@compiled
def spread(doc: Ints, item: Ints, n_items: int) -> Ints:
    """In how many documents each item occurs. Both arrays are int32, and `doc` ascends."""
    last = np.full(n_items, -1, np.int32)
    count = np.zeros(n_items, np.int32)
    for i in range(len(item)):
        count[item[i]] += last[item[i]] != doc[i]
        last[item[i]] = doc[i]
    return count


def tally(doc: Ints, item: Ints, weight: Floats, shape: tuple[int, int]) -> "sp.csr_array[np.float32]":
    """Sum `weight` into a documents-by-items matrix, skipping negative items. `doc` ascends; columns are unsorted."""
    rows = _tally(
        doc.astype(np.int32, copy=False), item.astype(np.int32, copy=False), weight.astype(np.float32), *shape
    )
    return sp.csr_array(rows, shape=shape)


@compiled
def _tally(doc: Ints, item: Ints, weight: Floats, n_docs: int, n_items: int) -> tuple[Floats, Ints, Ints]:
    data = np.empty(len(item), np.float32)
    indices = np.empty(len(item), np.int32)
    indptr = np.zeros(n_docs + 1, np.int32)
    cell = np.full(n_items, -1, np.int32)
    filled = i = 0
    for row in range(n_docs):
        while i < len(item) and doc[i] == row:
            if item[i] >= 0:
                if cell[item[i]] < indptr[row]:
                    cell[item[i]], indices[filled], data[filled] = filled, item[i], 0
                    filled += 1
                data[cell[item[i]]] += weight[i]
            i += 1
        indptr[row + 1] = filled
    return data[:filled], indices[:filled], indptr
