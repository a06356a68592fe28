"""Agglomerative clustering with a penalty on coordinate groups (Zhao, Ohshima and Tanaka, algorithm 1).

The paper fixes a penalty for each pair of documents beforehand. Here it is worked out again as the groups grow: one
short report may leave out any name, but ten that all lack it are about someone else. That is why scipy's linkage,
which needs fixed distances, cannot do it.
"""

from dataclasses import dataclass, replace
from math import exp, isnan, sqrt

import numpy as np

from es_cluster.arrays import Floats, Ints, Sparse, top_k
from es_cluster.events.concepts import Concepts
from es_cluster.events.coordination import Comparer, Profile, own_profiles, together
from es_cluster.events.tuning import Tuning
from es_cluster.kernels.ranking import top_k_by_row


@dataclass(frozen=True, slots=True)
class _Group:
    profile: Profile
    size: int
    witnesses: float  # the size, counting copies once and rewrites for less
    n_dates: int
    middle: float  # the mean of its dates
    spread: float  # their standard deviation


def agglomerate(link: Floats, about: Sparse, concepts: Concepts, day: Floats, linkage: str, tuning: Tuning) -> Ints:
    """For each document, one document of its event.

    `link` is the documents' likeness, with a zero diagonal, `about` is documents by concepts, and `day` is NaN where
    there is no date. In each round every group names its best partner, and the best of those pairs join.
    """
    if linkage == "single":  # the best link grows with the groups unaided
        tuning = replace(tuning, cut=tuning.cut * tuning.single_cut, lopsided=0)
    elif linkage == "complete":
        tuning = replace(tuning, cut=tuning.cut * tuning.complete_cut)
    groups = _Groups(link, about, concepts, day, linkage, tuning)
    while True:
        best, partner = groups.proposals()
        if best.max() <= tuning.cut:
            return groups.root
        bar = max(tuning.cut, tuning.step * best.max())
        for proposer in top_k(best, int((best > bar).sum())).tolist():
            groups.stale[proposer] = groups.root[proposer] == proposer  # so that no proposal is made twice
            a, b = int(groups.root[proposer]), int(groups.root[partner[proposer]])
            if a != b and groups.affinity(a, b) > bar:  # either may have grown since the round began
                groups.join(a, b)


class _Groups:
    """A group is known by one of its documents."""

    def __init__(
        self, link: Floats, about: Sparse, concepts: Concepts, day: Floats, linkage: str, tuning: Tuning
    ) -> None:
        n = len(link)
        self.root = np.arange(n)  # by document: its group
        self._link, self._linkage, self._tuning = link.copy(), linkage, tuning  # groups by groups
        self._groups = {
            doc: _Group(profile, 1, 1, 0, 0, 0) if isnan(date) else _Group(profile, 1, 1, 1, date, 0)
            for doc, (profile, date) in enumerate(zip(own_profiles(about), day.tolist(), strict=True))
        }
        self._comparer, self._usual_lateness = Comparer(about, concepts, tuning), _usual_lateness(day, tuning)
        self._known: dict[tuple[int, int, int, int], float] = {}  # affinities, by both groups and their sizes
        self._best, self._partner = np.zeros(n), np.zeros(n, int)
        self.stale = np.ones(n, bool)  # has the group, or one of its candidates, changed since it chose?
        self._last_link = np.zeros(n, np.float32)  # its link to the last of its candidates

    def proposals(self) -> tuple[Floats, Ints]:
        """By group: its highest affinity to one of its nearest groups, and which that is."""
        stale, least = np.flatnonzero(self.stale), self._tuning.faintest * self._tuning.cut
        nearest = top_k_by_row(self._link[stale], self._tuning.candidates)
        links = self._link[stale[:, None], nearest]
        self._last_link[stale], self.stale[stale] = np.maximum(links[:, -1], least), False
        for a, others, strengths in zip(stale.tolist(), nearest.tolist(), links.tolist(), strict=True):
            offers = [(self.affinity(a, b), b) for b, link in zip(others, strengths, strict=True) if link > least]
            self._best[a], self._partner[a] = max(offers, default=(0, a))
        return self._best, self._partner

    def affinity(self, a: int, b: int) -> float:
        """The groups' link, corrected for their sizes, their coordinate degree and their dates."""
        a, b = (a, b) if a < b else (b, a)
        first, second, tuning = self._groups[a], self._groups[b], self._tuning
        key = a, b, first.size, second.size
        if key not in self._known:
            fewer, more = sorted([first.witnesses, second.witnesses])
            penalty = self._comparer.degree(first.profile, second.profile, (first.size, second.size), fewer)
            penalty *= fewer**tuning.surer
            if first.n_dates and second.n_dates:
                gap = abs(first.middle - second.middle)
                slack = tuning.slack * (first.spread + second.spread) * max(1 - tuning.story / more, 0)
                apart, late = gap / (gap + tuning.soon + slack), gap / (gap + tuning.late + slack)
                # Other details on the same day are a fuller report. A week later they are another incident.
                penalty *= 1 + tuning.recurrence * apart
                penalty += tuning.days * apart + tuning.months * (late - tuning.forgiven * self._usual_lateness)
            sizes = min(more / fewer, tuning.most_lopsided) ** tuning.lopsided
            self._known[key] = min(self._link.item(a, b), tuning.strongest) * sizes * exp(min(-penalty, 700))
        return self._known[key]

    def join(self, a: int, b: int) -> None:
        link, first, second = self._link, self._groups[a], self._groups.pop(b)
        self._groups[a] = _joined(first, second, link.item(a, b), self._tuning)
        self.stale |= np.maximum(link[:, a], link[:, b]) >= self._last_link
        if self._linkage == "average":
            links = (link[a] * first.size + link[b] * second.size) / (first.size + second.size)
        elif self._linkage == "complete":
            links = np.minimum(link[a], link[b])
        else:
            links = np.maximum(link[a], link[b])
        link[a] = link[:, a] = links
        link[b] = link[:, b] = link[a, a] = 0
        self.stale[a], self.stale[b], self._best[b] = True, False, 0
        self.root[self.root == b] = a


def _joined(first: _Group, second: _Group, link: float, tuning: Tuning) -> _Group:
    copied = min(max((link - tuning.strongest) / (tuning.copy - tuning.strongest), 0), 1)
    witnesses = first.witnesses + second.witnesses - copied * min(first.witnesses, second.witnesses)
    n_dates = first.n_dates + second.n_dates
    middle = sum(group.n_dates * group.middle for group in (first, second)) / max(n_dates, 1)
    squares = sum(group.n_dates * (group.spread**2 + (group.middle - middle) ** 2) for group in (first, second))
    profile, size = together(first.profile, second.profile), first.size + second.size
    return _Group(profile, size, witnesses, n_dates, middle, sqrt(squares / max(n_dates, 1)))


def _usual_lateness(day: Floats, tuning: Tuning) -> float:
    """Reports of one week say little by it in a list that spans a week, and much in one that spans years."""
    dated = day[~np.isnan(day)].astype(np.float32)
    gaps = np.abs(dated[:, None] - dated)
    return float((gaps / (gaps + tuning.late)).mean()) if len(dated) else 0.0
