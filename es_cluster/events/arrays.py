"""Small steps on arrays that several stages take."""

from typing import Any

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints
from es_cluster.kernels.ranking import top_k_by_group


def any_within(marked: Bools, first: Ints, last: Ints) -> Bools:
    """For each span, its `last` entry included: is one of its entries marked?"""
    at = np.flatnonzero(marked)
    within: Bools = at.searchsorted(first) < at.searchsorted(last, "right")
    return within


def share(ids: Ints, values: Bools | Floats) -> Floats:
    """For each entry, the mean of `values` over the entries that have its id."""
    return (np.bincount(ids, values) / np.maximum(np.bincount(ids), 1)).take(ids)


def ranked(group: Ints, score: Floats, most: int) -> Ints:
    """The positions of each group's `most` best scores above 0, by group and then best first."""
    return top_k_by_group(np.where(score > 0, group, -1), score, most)


def best_of(group: Ints, score: Floats, n_groups: int) -> Ints:
    """For each group, the first position of its best score above 0, or -1."""
    best, at = np.full(n_groups, -1), ranked(group, score, 1)
    best[group[at]] = at
    return best


def split_by(group: Ints, values: list[Any], n_groups: int) -> list[list[Any]]:
    """The values of each group, in their order. `group` ascends."""
    ends = group.searchsorted(np.arange(n_groups + 1)).tolist()
    return list(map(values.__getitem__, map(slice, ends, ends[1:])))
