"""The best few of each row or group, by insertion into a short sorted list. A tie goes to the earlier position."""

import numpy as np

from es_cluster.arrays import Floats, Ints
from es_cluster.kernels import compiled


def top_k_by_row(scores: Floats, k: int) -> Ints:
    """Rows by `k`: the columns of each row's highest scores, best first. Scores are compared as 32-bit floats."""
    best = np.empty((len(scores), min(k, scores.shape[1])), np.int64)
    if best.size:
        _rank_rows(np.ascontiguousarray(scores, np.float32), best)
    return best


def top_k_by_group(group: Ints, scores: Floats | Ints, k: int) -> Ints:
    """Positions by group, and within it best first, up to `k` of each. Negative groups are left out."""
    return _rank_groups(np.ascontiguousarray(group, np.int64), np.ascontiguousarray(scores, np.float64), int(k))


@compiled
def _rank_rows(scores: Floats, best: Ints) -> None:
    k = best.shape[1]
    kept = np.empty(k, np.float32)  # the scores of `best[row]`
    for row in range(len(scores)):
        for column in range(scores.shape[1]):
            score = scores[row, column]
            if column < k or score > kept[k - 1]:
                place = min(column, k - 1)
                while place > 0 and score > kept[place - 1]:
                    kept[place], best[row, place] = kept[place - 1], best[row, place - 1]
                    place -= 1
                kept[place], best[row, place] = score, column


@compiled
def _rank_groups(group: Ints, scores: Floats, k: int) -> Ints:
    n_groups = 0
    for position in range(len(group)):
        n_groups = max(n_groups, group[position] + 1)
    best = np.empty(n_groups * (k + 1), np.int64)  # each group has a spare place, for the one that drops out
    size = np.zeros(n_groups, np.int64)
    for position in range(len(group)):
        own = group[position]
        if own >= 0:
            start = own * (k + 1)
            place = start + size[own]
            while place > start and scores[position] > scores[best[place - 1]]:
                best[place] = best[place - 1]
                place -= 1
            best[place], size[own] = position, min(size[own] + 1, k)
    filled = 0
    for own in range(n_groups):
        for place in range(size[own]):
            best[filled] = best[own * (k + 1) + place]
            filled += 1
    return best[:filled]
