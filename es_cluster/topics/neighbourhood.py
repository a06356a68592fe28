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
    n, k = nearest.shape
    pull, total = np.zeros((n, k), np.float32), np.zeros(n)
    for a in range(n):
        for i in range(k):
            b = nearest[a, i]
            pull[a, i] = closeness[a, i] * (1 if closeness[a, i] >= closeness[b, k - 1] else 1 - mutual)
            total[a] += pull[a, i]
            total[b] += pull[a, i]
    typical = total.mean() + 1e-9
    scale = 1.5 * share / (total + 0.5 * typical)  # a document with faint neighbours borrows less
    mixed = alike.copy()
    for a in range(n):
        mixed[a, a] = own
    for _ in range(2):  # mix the rows, then the columns
        rows = mixed * np.float32(1 - share)
        for a in range(n):
            for i in range(k):
                b = np.int64(nearest[a, i])
                for to, source in ((a, b), (b, a)):
                    factor, target, row = np.float32(pull[a, i] * scale[to]), rows[to], mixed[source]
                    for j in range(n):
                        target[j] += factor * row[j]
        for a in range(n):
            for j in range(n):
                mixed[a, j] = rows[j, a]
    for a in range(n):
        total[a] = 1 / np.sqrt(max(mixed[a, a], 1e-3))
    for a in range(n):
        for j in range(n):
            mixed[a, j] *= total[a] * total[j]
        mixed[a, a] = 0
    return mixed
