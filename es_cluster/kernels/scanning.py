"""Loops over the characters of a text. What a character is, and where a word ends, comes in tables."""

import numpy as np

from es_cluster.arrays import Bools, Ints
from es_cluster.kernels import compiled

_MULTIPLIER = 0x5851F42D4C957F2D


@compiled
def classify(chars: Ints, table: Ints, wanted: Bools) -> tuple[Ints, Ints, Ints]:
    """Each character's class, a byte; the positions of the `wanted` classes; and the context of each of those.

    A context is five classes in one number: the three before the character, its own, and the one after. The table's
    last entry serves every character beyond it. The text's last character is never among the positions.
    """
    classes = np.empty(len(chars), np.uint8)
    at, contexts = np.empty(len(chars), np.int32), np.empty(len(chars), np.int64)  # unwritten pages cost nothing
    n = window = 0
    for i in range(len(chars)):
        own = table[np.uint32(min(chars[i], len(table) - 1))]
        classes[i], window = own, window << 8 | own
        if wanted[np.uint8(window >> 8)]:
            at[n], contexts[n] = i - 1, window & 0xFF_FFFF_FFFF
            n += 1
    return classes, at[:n], contexts[:n]


@compiled
def scan(
    chars: Ints, classes: Ints, steps: Ints, gaps: Ints, lower: Ints, seed: int
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Each token's start, end, gap, last state and digest.

    A token begins in state 0, and takes characters until `steps[state, class]` is 0. Its gap is the highest of `gaps`,
    by class, since the token before; the first token gets the highest of all. No token may take the last character.
    """
    start, end = np.empty(len(chars), np.int32), np.empty(len(chars), np.int32)
    gap, last, digests = np.empty(len(chars), np.uint8), np.empty(len(chars), np.uint8), np.empty(len(chars), np.int64)
    n, i, one, widest = 0, np.uint64(0), np.uint64(1), np.uint8(0)  # unsigned numbers index faster
    for own in range(len(gaps)):
        widest = max(widest, gaps[own])
    while i < np.uint64(len(chars)):
        state = steps[0, classes[i]]
        if state:
            start[n], gap[n], digest, widest = i, widest, seed, np.uint8(0)
            while state:
                final, row = state, steps[state]
                while state == final:  # most characters leave the state as it is, and need not wait for it
                    char = np.uint32(chars[i])
                    digest = (digest ^ (digest >> 29) ^ (lower[char] if char < len(lower) else chars[i])) * _MULTIPLIER
                    i += one
                    state = row[classes[i]]
            end[n], last[n], digests[n] = i, final, digest
            n += 1
        if not steps[0, classes[i]]:
            widest = max(widest, gaps[classes[i]])
            i += one
    return start[:n], end[:n], gap[:n], last[:n], digests[:n]


@compiled
def digest_words(chars: Ints, lengths: Ints, seed: int) -> Ints:
    """The digests that `scan` would give words in lower case, whose characters lie end to end."""
    digests, start = np.empty(len(lengths), np.int64), 0
    for word in range(len(lengths)):
        digest = seed
        for i in range(start, start + lengths[word]):
            digest = (digest ^ (digest >> 29) ^ chars[i]) * _MULTIPLIER
        digests[word], start = digest, start + lengths[word]
    return digests


@compiled
def sum_spans(chars: Ints, start: Ints, end: Ints) -> Ints:
    """The sum of the code points from each `start` to its `end`."""
    sums = np.zeros(len(start), np.int64)
    for span in range(len(start)):
        for i in range(start[span], end[span]):
            sums[span] += chars[i]
    return sums
