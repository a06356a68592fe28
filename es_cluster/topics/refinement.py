"""From a group a module to clusters: documents move and groups merge, while either gains."""

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled, inlined, reduction
from es_cluster.text.numbering import number
from es_cluster.text.rows import Rows, cells
from es_cluster.topics.tuning import Tuning

_ROUNDS = 6
_MOST_SPREAD = 0.36  # more comes only from a few clean groups, which need no help to merge
_SIZE_POWER = 0.8  # at 1 a document joins the group it is most like on average; below, large groups draw a little more


def refine(alike: Floats, holds: Rows, seed: Ints, tuning: Tuning, most: int | None) -> Ints:
    """Each document's group. `holds` is documents by nodes: from 0 to 1, how much the document is about the term.

    `alike` is overwritten.
    """
    # Where all documents are somewhat alike, only what exceeds that counts.
    some = np.sort(alike[:: 1 + len(alike) // 16], axis=None)
    background = min(max(float(some[len(some) // 4]), 0.0), 0.9)
    _to_gains(alike, background, float(tuning.floor), float(tuning.spread), float(tuning.chance))
    weights = float(tuning.tightness), float(tuning.described), float(tuning.shared_term)
    # Under a cap, groups that are merely more alike than chance may merge too.
    slack = float(tuning.floor + tuning.described if most else 0)
    return _refine(alike, holds, number(seed)[0].astype(np.int64), weights, most or len(alike), slack)


@reduction
def _to_gains(alike: Floats, background: float, floor: float, spread: float, chance: float) -> None:
    """What each pair of documents gains by being in one group."""
    n, scale = len(alike), 1 / (1 - background)
    cost, mean, squares = np.empty(n, np.float32), 0.0, 0.0
    for a in range(n):
        total = square = np.float32(0)
        for b in range(n):
            total, square = total + alike[a, b], square + alike[a, b] ** 2
        cost[a] = chance * (total / n - background) * scale
        mean, squares = mean + float(total) / n**2, squares + float(square) / n**2
    deviation = np.sqrt(max(squares - mean**2, 0)) * scale
    common = floor + spread * min(deviation, _MOST_SPREAD) - chance * (mean - background) * scale + background * scale
    for a in range(n):
        own = np.float32(common + cost[a])
        for b in range(n):
            alike[a, b] = alike[a, b] * np.float32(scale) - own - cost[b]
        alike[a, a] = 0


@inlined
def _add(target: Floats, a: int, source: Floats, b: int, sign: int) -> None:
    for j in range(target.shape[1]):
        target[a, j] += np.float32(sign) * source[b, j]


@compiled
def _refine(
    gain: Floats, holds: Rows, group: Ints, weights: tuple[float, float, float], most: int, slack: float
) -> Ints:
    n, k = len(gain), group.max() + 1
    pull, size = np.zeros((k, n), np.float32), np.zeros(k, np.int32)  # `pull` is the summed gain
    damping = np.zeros(n + 1, np.float32)
    for doc in range(n):
        _add(pull, group[doc], gain, doc, 1)
        size[group[doc]] += 1
        damping[doc + 1] = np.float32(doc + 1) ** np.float32(-_SIZE_POWER)
    for _ in range(_ROUNDS):
        _move(gain, group, pull[:k], size[:k], damping)
        k = _close_ranks(group, pull, size[:k])
        if not _merge(holds, group, pull[:k], size[:k], weights, most, slack):
            break
        k = _close_ranks(group, pull, size[:k])
    return group


@compiled
def _close_ranks(group: Ints, pull: Floats, size: Ints) -> int:
    """Number the groups anew without the empty ones, and return their number."""
    new, k = np.empty(len(size), np.int32), 0
    for g in range(len(size)):
        if size[g]:
            new[g], size[k] = k, size[g]
            for doc in range(len(group) if k < g else 0):
                pull[k, doc] = pull[g, doc]
            k += 1
    for doc in range(len(group)):
        group[doc] = new[group[doc]]
    return k


@compiled
def _move(gain: Floats, group: Ints, pull: Floats, size: Ints, damping: Floats) -> None:
    """Move each document to the group that draws it most."""
    for _ in range(4):
        moved = False
        for doc in range(len(gain)):
            old = best = group[doc]
            most = pull[old, doc] * damping[size[old] - 1]
            for g in range(len(size)):
                draw = pull[g, doc] * damping[np.uint32(size[g])]
                if draw > most and size[g] and g != old:
                    best, most = g, draw
            if best != old:
                _add(pull, old, gain, doc, -1)
                _add(pull, best, gain, doc, 1)
                size[old] -= 1
                size[best] += 1
                group[doc], moved = best, True
        if not moved:
            break


@reduction
def _own_fit(held: Floats, g: int, total: Floats, size: int) -> np.float32:
    """The F1 of the group's best term."""
    best = np.float32(0)
    for t in range(len(total)):
        best = max(best, held[g, t] / (total[t] + np.float32(size + 2)))
    return 2 * best


@reduction
def _shared_fit(held: Floats, a: int, b: int, rarity: Floats, size_a: int, size_b: int) -> np.float32:
    """The best term of both groups: the smaller share of members that have it, times its share that they have."""
    best = np.float32(0)
    for t in range(len(rarity)):
        x, y = held[a, t], held[b, t]
        best = max(best, min(x * np.float32(size_b), y * np.float32(size_a)) * (x + y) * rarity[t])
    return best / np.float32(size_a * size_b)


@compiled
def _merge(
    holds: Rows, group: Ints, pull: Floats, size: Ints, weights: tuple[float, float, float], most: int, slack: float
) -> bool:
    """Merge the best pair of groups, for as long as one is worth it. Returns whether any was."""
    (tightness, described, shared), k, m = weights, len(size), -(-holds.shape[1] // 32) * 32  # whole SIMD blocks
    between, held = np.zeros((k, k), np.float32), np.zeros((k, m), np.float32)
    total, rarity = np.zeros(m, np.float32), np.empty(m, np.float32)
    for doc in range(len(group)):
        for cell in cells(holds.indptr, doc):
            held[group[doc], holds.indices[cell]] += holds.data[cell]
            total[holds.indices[cell]] += holds.data[cell]
        for g in range(k):
            between[group[doc], g] += pull[g, doc]
    for t in range(m):
        rarity[t] = 1 / (total[t] + 1e-9)
    tight, fit, worth = np.zeros(k), np.zeros(k), np.full((k, k), -1e9, np.float32)
    first, last, left = 0, k, k  # the groups whose worth with the others is to be worked out
    while True:
        for a in range(first, last):
            tight[a] = np.sqrt(max(between[a, a] + 0.3, 0) / (size[a] * (size[a] - 1) + 1))
            fit[a] = _own_fit(held, a, total, size[a])
            for b in range(a if left == k else k):
                if size[b] and b != a:
                    value = between[a, b] / (size[a] * size[b]) - tightness * tight[a] * tight[b]
                    value -= described * min(fit[a], fit[b]) ** 2
                    if shared and value + shared + slack > 0:
                        value += shared * _shared_fit(held, a, b, rarity, size[a], size[b])
                    worth[max(a, b), min(a, b)] = value
        best, a, b = np.float32(-slack if left > most else 0), -1, -1
        for i in range(k):
            for j in range(i if size[i] else 0):
                if worth[i, j] > best:
                    best, a, b = worth[i, j], i, j
        if a < 0:
            return left < k
        _add(pull, a, pull, b, 1)
        _add(held, a, held, b, 1)
        _add(between, a, between, b, 1)
        for g in range(k):
            between[g, a] += between[g, b]
            worth[g, b] = -1e9
        for doc in range(len(group)):
            group[doc] = a if group[doc] == b else group[doc]
        size[a] += size[b]
        size[b], first, last, left = 0, a, a + 1, left - 1
