"""What a document's nearest neighbours say about its terms, and about its likeness to others."""

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled, inlined, reduction
from es_cluster.graph.nearest import neighbours
from es_cluster.text.rows import Rows, add_rows, cells
from es_cluster.topics.tuning import Tuning

_WITNESSES = 12
_LEAST = 0.04
_STRIP = 64  # documents


@compiled
def holders_of(tf: Rows) -> tuple[Ints, Ints]:
    """By column: the documents that have it, as a row of bits, and their number."""
    _, indices, indptr, (n_docs, n_columns) = tf
    holders, df = np.zeros((n_columns, (n_docs + 63) // 64), np.int64), np.zeros(n_columns, np.int32)
    for doc in range(n_docs):
        for cell in cells(indptr, doc):
            holders[indices[cell], doc >> 6] |= 1 << (doc & 63)
            df[indices[cell]] += 1
    return holders, df


def topicality(tf: Rows, holders: Ints, df: Ints, alike: Floats) -> Floats:
    """By column: how much more often than chance the neighbours of a document that has the term have it too.

    "Cocoa" scores high; "meeting", which is as rare but goes with any subject, does not.
    """
    return _topicality(tf, holders, df, *neighbours(alike, max(1, min(_WITNESSES, len(alike) // 4))))


def diffuse(alike: Floats, tuning: Tuning) -> Floats:
    """The cosines of the documents once each is mixed with its neighbours. Two on one subject then meet, even if
    they share no word."""
    nearest, closeness = neighbours(alike, max(1, min(tuning.neighbours, len(alike) // 4)))
    mixing = _mixing(nearest, closeness, float(tuning.diffusion), float(tuning.mutual))
    return _diffuse(alike, *mixing, float(tuning.own_likeness))


@inlined
def _ones(bits: int) -> int:
    """LLVM turns this into one instruction."""
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@compiled
def _topicality(tf: Rows, holders: Ints, df: Ints, nearest: Ints, closeness: Floats) -> Floats:
    (n, k), indices, indptr = nearest.shape, tf.indices, tf.indptr
    echoes, near = np.zeros(len(df), np.int32), np.empty(holders.shape[1], np.int64)
    shared = np.empty(len(df) + 1, np.uint32)
    for doc in range(n):
        near[:] = count = 0
        for i in range(k):
            near[nearest[doc, i] >> 6] |= (closeness[doc, i] > 1e-4) << (nearest[doc, i] & 63)
        for cell in cells(indptr, doc):
            shared[count] = indices[cell]
            count += df[indices[cell]] > 1
        for block in range(len(near)):
            for i in range(count if near[block] else 0):
                echoes[shared[i]] += _ones(holders[shared[i], block] & near[block])
    excess = np.empty(len(df), np.float32)
    for c in range(len(df)):
        excess[c] = max(echoes[c] / (k * (df[c] + 2)) - df[c] / n, 0) + _LEAST
    return excess


@compiled
def _mixing(nearest: Ints, closeness: Floats, share: float, mutual: float) -> tuple[Ints, Floats, Ints]:
    """The mixing matrix as compressed rows, each padded with zeros to a multiple of four. Pulls go both ways."""
    n, k = nearest.shape
    pull, back = np.empty((n, k), np.float32), np.empty((n, k), np.bool_)
    total, filled = np.zeros(n), np.full(n, k + 1, np.int32)
    for a in range(n):
        for i in range(k):
            b, named = nearest[a, i], False
            for j in range(k):
                named |= nearest[b, j] == a
            named &= closeness[a, i] >= closeness[b, k - 1]
            own = closeness[a, i] * (1 - mutual * (not named))
            pull[a, i], back[a, i] = own * (1 + named), not named and own > 0
            total[a] += own
            total[b] += own
            filled[b] += back[a, i]
    ends, typical = np.zeros(n + 1, np.int32), 1e-9
    for a in range(n):
        ends[a + 1], typical = ends[a] + (filled[a] + 3 & ~3), typical + total[a] / n
    source, factor = np.zeros(ends[n], np.uint32), np.zeros(ends[n], np.float32)
    for a in range(n):
        total[a] = 1.5 * share / (total[a] + 0.5 * typical)  # with faint neighbours it borrows less
        source[ends[a]], factor[ends[a]], filled[a] = a, 1 - share, ends[a] + k + 1
    for a in range(n):
        for i in range(k):
            b = nearest[a, i]
            source[ends[a] + 1 + i], factor[ends[a] + 1 + i] = b, total[a] * pull[a, i]
            if back[a, i]:
                source[filled[b]], factor[filled[b]] = a, total[b] * pull[a, i]
                filled[b] += 1
    return source, factor, ends


@reduction
def _diffuse(alike: Floats, source: Ints, factor: Floats, ends: Ints, own: float) -> Floats:
    """With T the mixing matrix, T (alike + own I) T', scaled to cosines. It goes by strips that stay in the cache."""
    n = len(alike)
    mixed, scale = np.empty((n, n), np.float32), np.empty(n, np.float32)
    rows, strip = np.zeros((_STRIP, n), np.float32), np.empty((n, _STRIP), np.float32)
    sums = np.empty(_STRIP, np.float32)
    for low in range(0, n, _STRIP):
        width = min(_STRIP, n - low)
        for a in range(low, low + width):
            rows[a - low, :] = 0
            add_rows(rows[a - low], alike, source, factor, ends[a], ends[a + 1])
            for i in range(ends[a], ends[a + 1]):
                rows[a - low, source[i]] += own * factor[i]
        for b in range(n):
            for a in range(_STRIP):
                strip[b, a] = rows[a, b]
        for b in range(n):
            sums[:] = 0
            add_rows(sums, strip, source, factor, ends[b], ends[b + 1])
            for a in range(width):
                mixed[b, np.uint32(low + a)] = sums[a]
    for a in range(n):
        scale[a], mixed[a, a] = 1 / np.sqrt(max(mixed[a, a], 1e-3)), 0
    for a in range(n):
        for b in range(n):
            mixed[a, b] *= scale[a] * scale[b]
    return mixed
