"""Finds the sequences that recur, by lengthening those that do one token at a time."""

import numpy as np

from es_cluster.arrays import Ints
from es_cluster.kernels import compiled


@compiled
def grow_phrases(
    doc: Ints, stem: Ints, term: Ints, term_df: Ints, reach: Ints, longest: int
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    """The fields of `Phrases`: each term, and the sequences that begin with one and stand in two documents or more.

    `reach` is by token, with a 0 after the last: the longest sequence that the token may end.
    """
    room = longest * len(term) + 1  # unwritten pages cost nothing
    phrase, at = np.empty(room, np.int32), np.empty(room, np.int32)
    room = len(term_df) + room // 2 + 1
    length, df = np.empty(room, np.int32), np.empty(room, np.int32)
    first, head = np.empty(room, np.int32), np.empty(room, np.int32)
    low, high, total = 0, 0, len(term_df)  # the occurrences of the last length lie from `low` to `high`
    for t in range(total):
        length[t], df[t], first[t], head[t] = 1, term_df[t], -1, -1
    for token in range(len(term)):
        phrase[high], at[high] = term[token], token
        high += term[token] >= 0
    for i in range(high - 1, -1, -1):
        first[phrase[i]] = at[i]
    grown = np.empty(high + 1, np.int32)
    for size in range(2, longest + 1):
        n = 0
        for i in range(low, high):
            grown[n] = i
            n += (reach[np.uint32(at[i] + size - 1)] >= size) & (df[np.uint32(phrase[i])] > 1)
        n_slots = 16
        while n_slots < 2 * n:
            n_slots *= 2
        # A hash table of the longer sequences, numbered from 1. Key 0 is the one sought, so an empty slot stops too.
        slots, keys, ids = np.zeros(n_slots, np.int32), np.empty(n + 2, np.int64), np.empty(n, np.int32)
        holders, mark, count = np.zeros(n + 1, np.int32), np.zeros(n + 1, np.int32), 0
        for i in range(n):
            begin = np.uint32(at[np.uint32(grown[i])])
            key = np.int64(phrase[np.uint32(grown[i])]) << 32 | stem[np.uint32(begin + size - 1)]
            keys[0] = keys[count + 1] = key
            slot = np.uint32(((key * -0x61C8864680B583EB) >> 36) & (n_slots - 1))
            while keys[np.uint32(slots[slot])] != key:
                slot = np.uint32((slot + 1) & (n_slots - 1))
            count += slots[slot] == 0
            slots[slot] += (slots[slot] == 0) * count
            own = np.uint32(slots[slot])
            holders[own] += mark[own] != doc[begin] + 1
            ids[i], mark[own], grown[i] = own, doc[begin] + 1, begin
        for new in range(1, count + 1):
            length[total], df[total], head[total], mark[new] = size, holders[new], keys[new] >> 32, total
            total += holders[new] > 1
        low = high
        for i in range(n):
            phrase[high], at[high] = mark[np.uint32(ids[i])], grown[i]
            high += holders[np.uint32(ids[i])] > 1
        for i in range(high - 1, low - 1, -1):
            first[phrase[i]] = at[i]
    return length[:total], df[:total], first[:total], head[:total], phrase[:high], at[:high]
