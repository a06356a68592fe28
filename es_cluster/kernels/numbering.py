"""Numbers the distinct keys of a list with a hash table, which is several times as fast as sorting them."""

from typing import Any

import numpy as np

from es_cluster.arrays import Floats, Ints
from es_cluster.kernels import compiled


@compiled
def enter(keys: Ints, slots: Ints, seen: Ints, count: int) -> tuple[Ints, Ints]:
    """Enter int64 `keys` in a table that holds `count` already. Returns their numbers, and where new ones first stand.

    `slots` holds a key's number + 1, or 0. Its length is a power of two, and above the number of keys. `seen` is the
    keys by number + 1, with one place to spare.
    """
    numbers, first = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    n_new = 0
    for position in range(len(keys)):
        key = seen[0] = keys[position]  # so that one test stops at the key's own slot or at an empty one
        slot = np.uint32(((key * -0x61C8864680B583EB) >> 36) & (len(slots) - 1))
        while seen[np.uint32(slots[slot])] != key:
            slot = np.uint32((slot + 1) & (len(slots) - 1))
        # Arithmetic in place of `if`: the processor cannot guess whether a key is new.
        first[n_new], seen[count + n_new + 1] = position, key
        new = slots[slot] == 0
        n_new += new
        slots[slot] += new * (count + n_new)
        numbers[position] = slots[slot] - 1
    return numbers, first[:n_new]


@compiled
def number(keys: Ints) -> tuple[Ints, Ints]:
    """Number int64 `keys` in order of appearance. Returns each key's number, and each number's first position."""
    size = 16
    while size < 2 * len(keys):
        size *= 2
    count: Any = np.int64(0)  # a plain 0 would compile `enter` again
    return enter(keys, np.zeros(size, np.int32), np.empty(len(keys) + 2, np.int64), count)


@compiled
def spread(doc: Ints, item: Ints, n_items: int) -> Ints:
    """In how many documents each item occurs. Both arrays are int32, `doc` ascends, and -1 is no item."""
    last, count = np.zeros(n_items + 1, np.int32), np.zeros(n_items + 1, np.int32)
    for i in range(len(item)):
        own = np.uint32(item[i] + 1)
        count[own] += last[own] != doc[i] + 1
        last[own] = doc[i] + 1
    return count[1:]


@compiled
def sum_cells(row: Ints, column: Ints, weight: Floats, n_rows: int, n_columns: int) -> tuple[Floats, Ints, Ints]:
    """The data, indices and indptr of a CSR matrix that sums `weight` by cell, without sorting each row's columns.

    `row` ascends. An entry may go to several columns, so `column` has a row an entry; -1 is no column.
    """
    data, indices = np.zeros(column.size + 1, np.float32), np.empty(column.size + 1, np.int32)
    indptr, last = np.zeros(n_rows + 1, np.int32), np.zeros(n_columns + 1, np.int32)  # by column + 1: its last cell
    filled = i = 0
    for current in range(n_rows):
        begin = filled
        while i < len(row) and row[i] == current:
            for j in range(column.shape[1]):  # what has no column goes to cell 0, which costs less than an `if`
                own = np.uint32(column[i, j] + 1)
                new = (last[own] <= begin) & (own > 0)
                filled += new
                cell = last[own] = np.uint32(max(last[own], new * filled))
                indices[cell] = column[i, j]
                data[cell] += weight[i]
            i += 1
        indptr[current + 1] = filled
    return data[1 : filled + 1], indices[1 : filled + 1], indptr


@compiled
def spread_in_groups(
    item: Ints, n_items: int, first: Ints, stop: Ints, group: Ints, asked_item: Ints, asked_group: Ints
) -> tuple[Ints, Ints]:
    """In how many documents each item occurs; and for each asked pair, in how many documents of that group.

    A document is the entries of `item` from `first` to `stop`. `group` is by document. It and `asked_group` ascend,
    and every asked group has a document.
    """
    last, total = np.zeros(n_items, np.int64), np.zeros(n_items, np.int64)
    inside, doc, begin = np.empty(len(asked_item), np.int64), 0, 0
    while doc < len(group):
        own, end = group[doc], begin
        while end < len(asked_group) and asked_group[end] == own:
            inside[end] = -total[asked_item[end]]  # a group's count is how far its documents raise the total
            end += 1
        while doc < len(group) and group[doc] == own:
            for i in range(first[doc], stop[doc]):
                total[item[i]] += last[item[i]] != doc + 1
                last[item[i]] = doc + 1
            doc += 1
        for i in range(begin, end):
            inside[i] += total[asked_item[i]]
        begin = end
    return total, inside
