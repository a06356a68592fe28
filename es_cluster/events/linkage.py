"""Agglomerative clustering with a penalty on coordinate groups (Zhao, Ohshima and Tanaka, algorithm 1).

The paper fixes a penalty for each pair of documents beforehand. Here it is worked out again as the groups grow: one
short report may leave out any name, but ten that all lack it are about someone else.
"""

from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled, inlined
from es_cluster.events.concepts import Concepts
from es_cluster.events.coordination import Comparer, coordinate_degree, prepare, sum_of
from es_cluster.events.tuning import Tuning
from es_cluster.text.rows import Rows

_LINKAGES = ("single", "complete", "average")
_SINGLE, _COMPLETE, _AVERAGE = range(3)
_CUT_BY_LINKAGE = (1.15, 0.6, 1.0)

_CANDIDATES = 4  # a group's nearest, which are all that it is judged against
_FAINTEST = 0.33  # of the cut: a link that no bonus should lift over it
_STEP = 0.8  # a round makes the joins that are this close to its best
_COPY = 0.9  # a link above which two reports are one witness
_STRONGEST = 0.3  # a link above this may be only a template, and says no more
_MOST_LOPSIDED = 10
_SURER = 0.35  # the coordinate degree grows by this power of the smaller group's size
_SOON, _LATE = 2.0, 20.0  # days
_LONG_STORY, _SLACK = 3, 4.0  # past so many reports, a story may pause for up to so many deviations of its dates
_SURPRISE = 0.6  # how much of the list's usual lateness is forgiven


class _Groups(NamedTuple):
    """A group is known by one of its documents."""

    root: Ints  # by document: its group
    link: Floats  # groups by groups
    size: Ints
    witnesses: Floats  # the size, counting copies once and rewrites for less
    days: Floats  # how many dates, their sum, and the sum of their squares
    watch: Floats  # its link to the last of its candidates; negative once one of them has changed


def agglomerate(link: Floats, profiles: Rows, concepts: Concepts, day: Floats, linkage: str, tuning: Tuning) -> Ints:
    """For each document, one document of its event.

    `link` is the documents' likeness, with a zero diagonal, `profiles` is documents by concepts, and
    `day` is NaN where there is no date.
    """
    n, method = len(link), _LINKAGES.index(linkage)
    tuning = tuning._replace(cut=tuning.cut * _CUT_BY_LINKAGE[method])
    if method == _SINGLE:  # the best link grows with the groups unaided
        tuning = tuning._replace(lopsided=0.0)
    dated = ~np.isnan(day)
    since = np.where(dated, day - day[dated].min(initial=np.inf), 0)
    days = np.column_stack([dated, since, since**2])
    groups = _Groups(np.arange(n), link.copy(), np.ones(n, np.int64), np.ones(n), days, np.full(n, -1, np.float32))
    comparer, rows = prepare(profiles, concepts, tuning)
    _agglomerate(groups, rows, profiles.indptr, comparer, _usual_lateness(since[dated]), method)
    return groups.root


@compiled
def _usual_lateness(day: Floats) -> float:
    """Reports of one week say little by it in a list that spans a week, and much in one that spans years."""
    total = 0.0
    for first in range(len(day)):
        for second in range(first):
            gap = abs(day[first] - day[second])
            total += 2 * gap / (gap + _LATE)
    return total / max(len(day) ** 2, 1)


@compiled
def _agglomerate(groups: _Groups, rows: Floats, ends: Ints, comparer: Comparer, lateness: float, method: int) -> None:
    """In each round every group names its best partner, and the best of those pairs join."""
    n, root, cut = len(groups.root), groups.root, comparer.tuning.cut
    profiles = [rows[ends[doc] : ends[doc + 1]] for doc in range(n)]
    best, partner, near = np.zeros(n), np.zeros(n, np.int64), np.empty(_CANDIDATES + 1, np.int64)
    # Each group's latest affinities, by a key of the partner and both sizes: a group that changes gets new keys.
    keys, values = np.zeros((n, _CANDIDATES), np.int64), np.zeros((n, _CANDIDATES))
    while True:
        top = 0.0
        for a in range(n):
            if root[a] == a and groups.watch[a] < 0:
                found, groups.watch[a] = _nearest(groups.link[a], root, _FAINTEST * cut, near)
                best[a], old_keys, old_values = 0, keys[a].copy(), values[a].copy()
                for slot in range(found):
                    b, value = near[slot], -1.0
                    key, mirrored = _key(groups.size, a, b), _key(groups.size, b, a)
                    for held in range(_CANDIDATES):
                        value = old_values[held] if old_keys[held] == key else value
                        value = values[b, held] if keys[b, held] == mirrored else value
                    if value < 0:
                        value = _affinity(groups, profiles[a], profiles[b], a, b, comparer, lateness)
                    keys[a, slot], values[a, slot] = key, value
                    if value > best[a]:
                        best[a], partner[a] = value, b
            best[a] *= root[a] == a
            top = max(top, best[a])
        if top <= cut:
            return
        bar = max(cut, _STEP * top)
        while True:
            proposer = 0
            for a in range(n):
                if best[a] > top or a == 0:
                    proposer, top = a, best[a]
            if top <= bar:
                break
            a, b, value = root[proposer], root[partner[proposer]], best[proposer]
            if a != b and groups.watch[proposer] < 0:
                value = _affinity(groups, profiles[a], profiles[b], a, b, comparer, lateness)
            best[proposer], groups.watch[proposer] = 0, -1
            if a != b and value > bar:
                profiles[a], profiles[b] = sum_of(profiles[a], profiles[b], comparer.other), rows[:0]
                _join(groups, a, b, method)


@inlined
def _key(size: Ints, a: int, b: int) -> int:
    return int((b << 40) + (size[a] << 20) + size[b])


@compiled
def _nearest(links: Floats, root: Ints, least: float, near: Ints) -> tuple[int, float]:
    """Fill `near` with the strongest links above `least`. Returns how many, and what another would have to beat."""
    found = 0
    for b in range(len(links)):
        if links[b] > least and root[b] == b:
            i = found
            while i and links[near[i - 1]] < links[b]:
                near[i] = near[i - 1]
                i -= 1
            near[i] = b
            found = min(found + 1, _CANDIDATES)
            if found == _CANDIDATES:
                least = links[near[found - 1]]
    return found, least


@compiled
def _join(groups: _Groups, a: int, b: int, method: int) -> None:
    root, link, size, witnesses, days, watch = groups
    copied = min(max((link[a, b] - _STRONGEST) / (_COPY - _STRONGEST), 0.0), 1.0)
    witnesses[a] += witnesses[b] - copied * min(witnesses[a], witnesses[b])
    for c in range(len(root)):
        if root[c] == c:
            value = max(link[a, c], link[b, c])
            if value >= watch[c]:
                watch[c] = -1
            if method == _AVERAGE:
                value = (link[a, c] * size[a] + link[b, c] * size[b]) / (size[a] + size[b])
            elif method == _COMPLETE:
                value = min(link[a, c], link[b, c])
            link[a, c] = link[c, a] = value
        if root[c] == b:
            root[c] = a
    link[a, a], watch[a], watch[b] = 0, -1, -1
    size[a] += size[b]
    for moment in range(3):
        days[a, moment] += days[b, moment]


@compiled
def _affinity(
    groups: _Groups, first: Floats, second: Floats, a: int, b: int, comparer: Comparer, lateness: float
) -> float:
    """The groups' link, with its corrections for their sizes, their coordinate degree and their dates."""
    tuning = comparer.tuning
    fewer, more = min(groups.witnesses[a], groups.witnesses[b]), max(groups.witnesses[a], groups.witnesses[b])
    penalty = coordinate_degree(first, groups.size[a], second, groups.size[b], fewer, comparer) * fewer**_SURER
    if groups.days[a, 0] and groups.days[b, 0]:
        (middle_a, spread_a), (middle_b, spread_b) = _when(groups.days[a]), _when(groups.days[b])
        gap = abs(middle_a - middle_b)
        slack = _SLACK * (spread_a + spread_b) * max(1 - _LONG_STORY / more, 0.0)
        apart, late = gap / (gap + _SOON + slack), gap / (gap + _LATE + slack)
        # Other details on the same day are a fuller report. A week later they are another incident.
        penalty *= 1 + tuning.recurrence * apart
        penalty += tuning.days * apart + tuning.months * (late - _SURPRISE * lateness)
    sizes = min(more / fewer, _MOST_LOPSIDED) ** tuning.lopsided
    return float(min(groups.link[a, b], _STRONGEST) * sizes * np.exp(-penalty))


@inlined
def _when(days: Floats) -> tuple[float, float]:
    """The mean of a group's dates, and their standard deviation."""
    mean = days[1] / days[0]
    return mean, np.sqrt(max(days[2] / days[0] - mean**2, 0.0))
