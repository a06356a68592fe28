"""From a group a module to clusters: documents move and groups merge, while either gains."""

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled, inlined, reduction
from es_cluster.topics.tuning import Tuning

_ROUNDS = 6
_MOST_SPREAD = 0.36  # more comes only from a few clean groups, which need no help to merge
_SIZE_POWER = 0.8  # at 1 a document joins the group it is most like on average; below, large groups draw a little more


def refine(alike: Floats, holds: Floats, seed: Ints, tuning: Tuning, most: int | None) -> Ints:
    """Each document's group. `holds` is documents by nodes: from 0 to 1, how much the document is about the term."""
    # Where all documents are somewhat alike, only what exceeds that counts.
    some = np.sort(alike[:: 1 + len(alike) // 16], axis=None)
    background = np.float32(min(max(some[len(some) // 4], 0), 0.9))
    alike = alike - background
    alike /= 1 - background
    mean = alike.mean(1)
    cost = (
        tuning.floor
        + tuning.spread * min(float(alike[:: 1 + len(alike) // 200].std()), _MOST_SPREAD)
        - tuning.chance * float(mean.mean())
    )
    gain = alike
    gain -= (tuning.chance * mean + cost)[:, None]
    gain -= tuning.chance * mean
    np.fill_diagonal(gain, 0)
    weights = float(tuning.tightness), float(tuning.described), float(tuning.shared_term)
    # Under a cap, groups that are merely more alike than chance may merge too.
    slack = tuning.floor + tuning.described if most else 0.0
    return _refine(gain, holds, np.unique(seed, return_inverse=True)[1], *weights, most or len(alike), float(slack))


@inlined
def _add(target: Floats, row: Floats, sign: int) -> None:
    for j in range(len(target)):
        target[j] += np.float32(sign) * row[j]


@compiled
def _move(gain: Floats, group: Ints, pull: Floats, size: Floats) -> None:
    """Move each document to the group that draws it most. `pull` is groups by documents: the summed gain."""
    damping = np.zeros(len(gain) + 1)
    for members in range(1, len(damping)):
        damping[members] = members**-_SIZE_POWER
    for _ in range(4):
        moved = False
        for doc in range(len(gain)):
            old = best = group[doc]
            most = pull[old, doc] * damping[int(size[old]) - 1]
            for g in range(len(size)):
                if size[g] and g != old and pull[g, doc] * damping[int(size[g])] > most:
                    best, most = g, pull[g, doc] * damping[int(size[g])]
            if best != old:
                _add(pull[old], gain[doc], -1)
                _add(pull[best], gain[doc], 1)
                size[old] -= 1
                size[best] += 1
                group[doc], moved = best, True
        if not moved:
            break


@reduction
def _shared_fit(a: Floats, b: Floats, total: Floats, size_a: np.float32, size_b: np.float32) -> np.float32:
    """The best term of both groups: the smaller share of members that have it, times its share that they have."""
    best = np.float32(0)
    for t in range(len(total)):
        best = max(best, min(a[t] * size_b, b[t] * size_a) * (a[t] + b[t]) / (total[t] + np.float32(1e-9)))
    return best / (size_a * size_b)


@compiled
def _refine(
    gain: Floats, holds: Floats, group: Ints, tightness: float, described: float, shared: float, most: int, slack: float
) -> Ints:
    n, k, m = len(gain), group.max() + 1, holds.shape[1]
    pull, size, total = np.zeros((k, n), np.float32), np.zeros(k, np.float32), np.zeros(m, np.float32)
    for doc in range(n):
        _add(pull[group[doc]], gain[doc], 1)
        _add(total, holds[doc], 1)
        size[group[doc]] += 1
    for _ in range(_ROUNDS):
        _move(gain, group, pull, size)
        between, held = np.zeros((k, k)), np.zeros((k, m), np.float32)
        for doc in range(n):
            _add(held[group[doc]], holds[doc], 1)
            for g in range(k):
                between[g, group[doc]] += pull[g, doc]
        tight, fit, worth = np.zeros(k), np.zeros(k), np.full((k, k), -np.inf)
        stale, merged = size > 0, False
        while True:
            for a in range(k):
                if stale[a]:
                    tight[a] = np.sqrt(max(between[a, a] + 0.3, 0) / (size[a] * (size[a] - 1) + 1))
                    fit[a] = 0
                    for t in range(m):
                        fit[a] = max(fit[a], 2 * held[a, t] / (total[t] + size[a] + 2))
            for a in range(k):
                for b in range(a if size[a] else 0):
                    if size[b] and (stale[a] or stale[b]):
                        worth[a, b] = between[a, b] / (size[a] * size[b]) - tightness * tight[a] * tight[b]
                        worth[a, b] -= described * min(fit[a], fit[b]) ** 2
                        if shared and worth[a, b] + shared + slack > 0:
                            worth[a, b] += shared * _shared_fit(held[a], held[b], total, size[a], size[b])
            stale[:] = False
            a, b = divmod(worth.argmax(), k)
            if worth[a, b] <= (-slack if np.count_nonzero(size) > most else 0):
                break
            _add(pull[a], pull[b], 1)
            _add(held[a], held[b], 1)
            for g in range(k):
                between[a, g] += between[b, g]
            for g in range(k):
                between[g, a] += between[g, b]
                worth[b, g] = worth[g, b] = -np.inf
            for doc in range(n):
                if group[doc] == b:
                    group[doc] = a
            size[a] += size[b]
            size[b], stale[a], merged = 0, True, True
        if not merged:
            break
    return group
