"""Merges the modules' groups until they are clusters, and lets each document settle in one or in none."""

import numpy as np

from es_cluster.arrays import Floats, Ints, Sparse, row_of
from es_cluster.kernels.products import sparse_product
from es_cluster.kernels.ranking import top_k_by_row
from es_cluster.topics.points import best_group, members_matrix, renumbered
from es_cluster.topics.space import with_cells
from es_cluster.topics.tuning import Tuning

_TIES = 5  # the nearest fellow members, by which a document is tied to its group


class _Groups:
    """The sums from which the gain of a merge follows. A group that is merged into another keeps its place, as dead."""

    def __init__(self, like: Floats, about: Floats, rarity: Floats, group: Ints, tuning: Tuning) -> None:
        member = members_matrix(group)
        self.size = member.sum(0)
        self.likeness = sparse_product(member.T, like) @ member  # groups by groups, summed over pairs of documents
        self.about = sparse_product(member.T, about)  # groups by terms: how many of the members are about the term
        self.dead = np.zeros(len(self.size), bool)
        self._term_value = rarity / (about.sum(0) + 1) ** 2
        self._tuning = tuning

    def gains(self, a: int) -> Floats:
        """What merging group `a` with each other would gain. The merge is worth making if that is above 0."""
        tuning, size = self._tuning, self.size
        within = np.maximum(self.likeness.diagonal() - size, 0) / (size * size - size + 1)
        gain: Floats = (
            self.likeness[a] / (size[a] * size) - tuning.tightness * np.sqrt(within[a] * within) - tuning.floor
        )
        # A term picks out both if most members of each are about it, and few other documents are.
        terms = np.flatnonzero(self.about[a])
        about = self.about[:, terms]
        in_both = np.minimum(about[a] / size[a], about / size[:, None])
        gain += tuning.shared_term * (in_both * (about[a] + about) ** 2 * self._term_value[terms]).max(1, initial=0)
        gain[self.dead] = gain[a] = -np.inf
        return gain

    def merge(self, a: int, b: int) -> None:
        self.likeness[a] += self.likeness[b]
        self.likeness[:, a] += self.likeness[:, b]
        self.size[a] += self.size[b]
        self.about[a] += self.about[b]
        self.dead[b] = True


def aboutness(held: Sparse) -> Sparse:
    """Documents by terms, from 0 to 1. A document is wholly about a term that has half the weight of its heaviest."""
    heaviest, doc = np.full(held.shape[0], 1e-12, np.float32), row_of(held)
    np.maximum.at(heaviest, doc, held.data)
    return with_cells(held, np.minimum(2 * held.data / heaviest[doc], 1))


def merge(
    like: Floats, about: Floats, rarity: Floats, group: Ints, tuning: Tuning, most: int | None = None, slack: float = 0
) -> Ints:
    """Average linkage, from the modules' groups. `about` is documents by the graph's terms, and `rarity` is by term.

    While there are over `most` groups, a merge may lose up to `slack`. While that many are sizeable, it may lose any
    amount. Small ones do not count there, as large groups would be mixed up to make room for them.
    """
    group = renumbered(group)
    if group.max(initial=-1) < 1:
        return group
    groups = _Groups(like, about, rarity, group, tuning)
    sizeable = max(2, len(group) / (4 * max(most or 0, 12)))  # a quarter of an even share, and 2% at most
    gain = np.array([groups.gains(a) for a in range(len(groups.size))])
    while True:
        a, b = divmod(int(gain.argmax()), len(gain))
        if gain[a, b] < 0:
            fewest = 2 if gain[a, b] >= -slack else sizeable
            if not most or np.count_nonzero(~groups.dead & (groups.size >= fewest)) <= most:
                return renumbered(group)
        groups.merge(a, b)
        group[group == b] = a
        gain[b] = gain[:, b] = -np.inf
        gain[a] = gain[:, a] = groups.gains(a)


def settle(like: Floats, about: Floats, rarity: Floats, group: Ints, tuning: Tuning) -> Ints:
    """Each document moves to the group that it is most like, or whose own term it has. Too small groups are emptied."""
    for _ in range(tuning.moves):
        member = members_matrix(renumbered(group, max(2, round(tuning.smallest * len(group)))))
        size = member.sum(0)
        affinity = (sparse_product(member.T, like).T - member) / np.maximum(size - member, 1) * size**tuning.size_bias
        group = best_group(affinity + sparse_product(tuning.shared_term * about, term_claims(about, rarity, member)))
    return group


def term_claims(about: Floats, rarity: Floats, member: Floats) -> Floats:
    """Terms by groups, from 0 to 1: high for a term that most members are about, and few other documents.

    Only the rarest words, such as a product's name, have much claim: common ones stand in many subjects.
    """
    inside = sparse_product(member.T, about).T
    claims: Floats = rarity[:, None] ** 4 * inside / member.sum(0) * inside / (about.sum(0)[:, None] + 1)
    return claims


def without_strays(like: Floats, group: Ints, tuning: Tuning) -> Ints:
    """Takes out the documents that are little like their nearest fellow members. `like` is from before diffusion."""
    fellows = like * (group[:, None] == group)
    nearest = np.take_along_axis(fellows, top_k_by_row(fellows, _TIES), 1)
    ties = nearest.sum(1) / np.clip(np.bincount(group + 1)[group + 1] - 1, 1, _TIES)
    return np.where(ties > max(1e-3, tuning.stray * min(np.sort(ties)[len(ties) // 2], tuning.tied)), group, -1)
