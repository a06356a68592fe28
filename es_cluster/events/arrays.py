"""Small steps on arrays that several stages take."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from es_cluster.arrays import Bools, Floats, Ints, Sparse

Array = TypeVar("Array", bound=NDArray[Any])


def before(values: Array, by: int = 1) -> Array:
    """For each entry, the one before it. This is `np.roll`, at a fraction of its cost."""
    return np.concatenate((values[-by:], values[:-by]))  # type: ignore[return-value]


def after(values: Array, by: int = 1) -> Array:
    return before(values, -by)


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
    at = np.flatnonzero(score > 0)
    at = at[np.lexsort((-score[at], group[at]))]
    return at[np.arange(len(at)) - group[at].searchsorted(group[at]) < most]


def best_of(group: Ints, score: Floats, n_groups: int) -> Ints:
    """For each group, the first position of its best score above 0, or -1."""
    top, best = np.zeros(n_groups), np.full(n_groups, -1)
    np.maximum.at(top, group, score.astype(float))
    at = np.flatnonzero((score == top.take(group)) & (score > 0))[::-1]
    best[group[at]] = at
    return best


def split_by(group: Ints, values: list[Any], n_groups: int) -> list[list[Any]]:
    """The values of each group, in their order. `group` ascends."""
    ends = group.searchsorted(np.arange(n_groups + 1)).tolist()
    return list(map(values.__getitem__, map(slice, ends, ends[1:])))


def row_of(rows: Sparse) -> Ints:
    """The row of each stored cell."""
    return np.arange(rows.shape[0], dtype=np.int32).repeat(np.diff(rows.indptr))
