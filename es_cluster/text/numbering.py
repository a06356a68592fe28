"""Dense ids for 64-bit keys, and sums over them."""

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.text.rows import Rows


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
    """In how many documents each item occurs. Both arrays are int32, `doc` ascends, and -1 is no item."""
    last = np.full(n_items + 1, -1, np.int32)
    count = np.zeros(n_items + 1, np.int32)
    for i in range(len(item)):
        count[item[i]] += last[item[i]] != doc[i]
        last[item[i]] = doc[i]
    return count[:n_items]


def tally(doc: Ints, item: Ints, weight: Floats, shape: tuple[int, int]) -> "sp.csr_array[np.float32]":
    """Sum `weight` into a documents-by-items matrix, skipping negative items. `doc` ascends; columns are unsorted."""
    return Rows.summing(doc, item, weight, shape).scipy()


def median(values: Floats | Ints) -> float:
    """The upper median, at a tenth of the cost of numpy's on a short array."""
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0.0
