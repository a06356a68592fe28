"""What a document's nearest neighbours say about its terms, and about its likeness to others."""

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.graph.growth import neighbours
from es_cluster.text.rows import Rows
from es_cluster.topics.tuning import Tuning

_WITNESSES = 12
_LEAST = 0.04


def topicality(tf: Rows, df: Ints, alike: Floats) -> Floats:
    """By column: how much more often than chance the neighbours of a document that has the term have it too.

    "Cocoa" scores high; "meeting", which is as rare but goes with any subject, does not.
    """
    n = len(alike)
    k = max(1, min(_WITNESSES, n // 4))
    echoes = _echoes(tf.indices, tf.indptr, *neighbours(alike, k), tf.shape[1])
    excess: Floats = np.maximum(echoes / (k * (df + 2)) - df / n, 0) + _LEAST
    return excess.astype(np.float32)


def diffuse(alike: Floats, tuning: Tuning) -> Floats:
    """The cosines of the documents once each is mixed with its neighbours. Two on one subject then meet, even if
    they share no word."""
    nearest, closeness = neighbours(alike, max(1, min(tuning.neighbours, len(alike) // 4)))
    return _diffuse(
        alike, nearest, closeness, float(tuning.diffusion), float(tuning.mutual), float(tuning.own_likeness)
    )


@compiled
def _echoes(indices: Ints, indptr: Ints, nearest: Ints, closeness: Floats, n_columns: int) -> Ints:
    echoes, holder = np.zeros(n_columns, np.int32), np.full(n_columns, -1, np.int32)
    for doc in range(len(nearest)):
        for cell in range(indptr[doc], indptr[doc + 1]):
            holder[indices[cell]] = doc
        for i in range(nearest.shape[1]):
            if closeness[doc, i] > 1e-4:
                for cell in range(indptr[nearest[doc, i]], indptr[nearest[doc, i] + 1]):
                    echoes[indices[cell]] += holder[indices[cell]] == doc
    return echoes


@compiled
def _diffuse(alike: Floats, nearest: Ints, closeness: Floats, share: float, mutual: float, own: float) -> Floats:
    """With T the mixing matrix, T (alike + own I) T', scaled to cosines."""
    n, k = nearest.shape
    mixed, total = np.zeros((n, n), np.float32), np.zeros(n)  # first the pulls, both ways
    for a in range(n):
        for i in range(k):
            b = nearest[a, i]
            pull = closeness[a, i] * (1 if closeness[a, i] >= closeness[b, k - 1] else 1 - mutual)
            mixed[a, b] += pull
            mixed[b, a] += pull
            total[a] += pull
            total[b] += pull
    typical = total.mean() + 1e-9
    source, factor = np.zeros(n * (2 * k + 5), np.int32), np.zeros(n * (2 * k + 5), np.float32)
    ends = np.zeros(n + 1, np.int32)
    for a in range(n):  # T's rows, each padded with zeros to a multiple of four
        scale, filled = 1.5 * share / (total[a] + 0.5 * typical), ends[a]  # with faint neighbours it borrows less
        source[filled], factor[filled] = a, 1 - share
        for b in range(n):
            if mixed[a, b] and b != a:
                filled += 1
                source[filled], factor[filled] = b, scale * mixed[a, b]
        ends[a + 1] = (filled + 4) & ~3
    half = np.zeros((n, n), np.float32)
    for a in range(n):
        _mix(half[a], alike, source, factor, ends[a], ends[a + 1])
        for i in range(ends[a], ends[a + 1]):
            half[a, source[i]] += own * factor[i]
    for low in range(0, n, 16):  # transposed in strips, which stay in the cache
        for b in range(n):
            for a in range(low, min(low + 16, n)):
                mixed[b, a] = half[a, b]
    for a in range(n):  # the result is symmetric, so half of it will do
        half[a, : a + 1] = 0
        _mix(half[a, : a + 1], mixed, source, factor, ends[a], ends[a + 1])
        total[a] = 1 / np.sqrt(max(half[a, a], 1e-3))
        half[a, a] = 0
        for b in range(a):
            half[b, a] = half[a, b] = half[a, b] * total[a] * total[b]
    return half


@compiled
def _mix(target: Floats, rows: Floats, source: Ints, factor: Floats, first: int, end: int) -> None:
    for i in range(first, end, 4):
        a, b, c, d = rows[source[i]], rows[source[i + 1]], rows[source[i + 2]], rows[source[i + 3]]
        p, q, r, s = factor[i], factor[i + 1], factor[i + 2], factor[i + 3]
        for j in range(len(target)):
            target[j] += p * a[j] + q * b[j] + r * c[j] + s * d[j]
