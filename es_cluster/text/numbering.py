"""Dense ids for 64-bit keys, and sums over them."""

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Floats, Ints, compiled, inlined
from es_cluster.text.rows import Rows


@compiled
def empty_slots(n_keys: int) -> Ints:
    """A hash table with room for this many keys. A slot holds a key's id + 1, and 0 if it is empty."""
    size = 16
    while size < 2 * n_keys:
        size *= 2
    return np.zeros(size, np.int32)


@inlined
def slot_of(key: int, slots: Ints, seen: Ints) -> int:
    """The slot that holds `key`, or the empty one that would. `seen` is the keys by id + 1."""
    seen[0] = key  # so that one test finds both, and the processor need not guess whether a key is new
    slot = np.uint32(((key * -0x61C8864680B583EB) >> 36) & (len(slots) - 1))
    while seen[np.uint32(slots[slot])] != key:
        slot = np.uint32((slot + 1) & (len(slots) - 1))
    return int(slot)


@compiled
def number(keys: Ints) -> tuple[Ints, Ints]:
    """Number int64 `keys` in order of appearance. Returns each key's id, and each id's first position."""
    slots, seen = empty_slots(len(keys)), np.empty(len(keys) + 1, np.int64)
    ids, first = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    count = 0
    for position in range(len(keys)):
        slot = slot_of(keys[position], slots, seen)
        first[count], seen[count + 1] = position, keys[position]
        new = slots[slot] == 0
        count += new
        slots[slot] += new * count
        ids[position] = slots[slot] - 1
    return ids, first[:count]


def pair_ids(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """An id for each distinct pair of non-negative numbers, and where each id first occurs."""
    return number(first.astype(np.int64) << 32 | second)


@compiled
def spread(doc: Ints, item: Ints, n_items: int) -> Ints:
    """In how many documents each item occurs. Both arrays are int32, `doc` ascends, and -1 is no item."""
    last = np.full(n_items + 1, -1, np.int32)
    count = np.zeros(n_items + 1, np.int32)
    for i in range(len(item)):
        count[item[i]] += last[item[i]] != doc[i]
        last[item[i]] = doc[i]
    return count[:n_items]


@compiled
def by_group(group: Ints) -> tuple[Ints, Ints]:
    """Positions sorted by their int64 group, and the bounds of each group among them. A negative group is none."""
    n_groups = 0
    for g in group:
        n_groups = max(n_groups, g + 1)
    bounds = np.zeros(n_groups + 2, np.int32)
    for g in group:
        if g >= 0:
            bounds[g + 2] += 1
    for g in range(n_groups + 1):
        bounds[g + 1] += bounds[g]
    members = np.empty(bounds[-1], np.int32)
    for position in range(len(group)):
        if group[position] >= 0:
            members[bounds[group[position] + 1]] = position
            bounds[group[position] + 1] += 1
    return members, bounds[:-1]


def tally(doc: Ints, item: Ints, weight: Floats, shape: tuple[int, int]) -> "sp.csr_array[np.float32]":
    """Sum `weight` into a documents-by-items matrix, skipping negative items. `doc` ascends; columns are unsorted."""
    return Rows.summing(doc, item, weight, shape).scipy()


def median(values: Floats | Ints) -> float:
    """The upper median, at a tenth of the cost of numpy's on a short array."""
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0.0
