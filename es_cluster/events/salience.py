"""How much a group of reports is about each thing that they say."""

import numpy as np

from es_cluster.compiled import Floats, Ints
from es_cluster.text.numbering import number


def pair_ids(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """An id for each distinct pair of non-negative numbers, and where each id first occurs."""
    return number(first.astype(np.int64) << 32 | second)


def salience(group: Ints, doc: Ints, item: Ints, weight: Floats) -> Floats:
    """For each use of an item, how far the reports of its group are about that item, from 0 to 1.

    `group` is by document, and the other arrays are by use. No one report can say much by repeating itself.
    """
    in_doc, first = pair_ids(doc, item)
    said = np.bincount(in_doc, weight)
    owner = group[doc[first]]
    in_group, _ = pair_ids(owner, item[first])
    mean: Floats = np.bincount(in_group, said / (said + 1))[in_group] / np.bincount(group[group >= 0])[owner]
    return mean[in_doc]


def ranked(group: Ints, score: Floats, n_groups: int, most: int) -> list[list[int]]:
    """For each group, the positions of its `most` best scores above 0, best first. `group` is by position."""
    at = np.flatnonzero(score > 0)
    at = at[np.lexsort((-score[at], group[at]))]
    bounds = np.searchsorted(group[at], np.arange(n_groups + 1)).tolist()
    return [at[bounds[g] : min(bounds[g] + most, bounds[g + 1])].tolist() for g in range(n_groups)]


def best_of(group: Ints, score: Floats, n_groups: int) -> Ints:
    """For each group, the first position of its best score above 0, or -1."""
    top, best = np.zeros(n_groups), np.full(n_groups, -1)
    np.maximum.at(top, group, score.astype(float))
    at = np.flatnonzero((score == top[group]) & (score > 0))[::-1]
    best[group[at]] = at
    return best
