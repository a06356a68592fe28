"""How much a group of reports is about each thing that they say."""

import numpy as np

from es_cluster.arrays import Floats, Ints
from es_cluster.text.numbering import pair_ids


class Salience:
    """For one grouping of the reports. `group` is by document, and the other arrays are by use of an item."""

    def __init__(self, group: Ints, doc: Ints, item: Ints) -> None:
        in_doc, first = pair_ids(doc, item)
        owner = group.take(doc.take(first))
        self._in_doc, self._in_group = in_doc.astype(np.intp), pair_ids(owner, item.take(first))[0].astype(np.intp)
        self._by_use = self._in_group[self._in_doc]
        self.size: Ints = np.bincount(group[group >= 0]).take(owner)[self._in_doc]  # of the use's group

    def of(self, weight: Floats) -> Floats:
        """How far the reports of the use's group are about its item, from 0 to 1.

        No one report can say much by repeating itself.
        """
        said = np.bincount(self._in_doc, weight)
        mean: Floats = np.bincount(self._in_group, said / (said + 1))[self._by_use] / self.size
        return mean


def novelty(part: Salience, whole: Salience, weight: Floats, least: float) -> Floats:
    """For each use, how much more its part of a group is about the item than the rest is; at `least` that share."""
    own = part.of(weight)
    elsewhere = (whole.of(weight) * whole.size - own * part.size) / np.maximum(whole.size - part.size, 1)
    new: Floats = np.maximum(own - elsewhere, least * own)
    return new
