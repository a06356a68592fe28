"""Agglomerative clustering with a penalty on coordinate groups (Zhao, Ohshima and Tanaka, algorithm 1).

The paper fixes a penalty for each pair of documents beforehand. Here it is worked out again as the groups grow: one
short report may leave out any name, but ten that all lack it are about someone else.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Floats, Ints, compiled, inlined
from es_cluster.events.tuning import UNSEEN, Tuning

# A concept's role. Two events of one kind share their wording, and differ in their names and facts.
WORDING, NAME, FACT = range(3)
# The sorts of family. An event has one member of a family, and its sibling another. Each family of dates counts, but
# of the other sorts only the one in most conflict: a long report has dozens, and some differ by chance.
DATES, PLACES, PEOPLE, MEASURES, HYPERNYMS, LOOKED_UP = range(6)

_LINKAGES = ("single", "complete", "average")
_SINGLE, _COMPLETE, _AVERAGE = range(3)
_CUT_BY_LINKAGE = (1.15, 0.6, 1.0)

_CANDIDATES = 4  # a group's nearest, which are all that it is judged against
_FAINTEST = 0.33  # of the cut: a link that no bonus should lift over it
_STEP = 0.8  # a round makes the joins that are this close to its best
_COPY = 0.9  # a link above which two reports are one witness
_STRONGEST = 0.3  # a link above this may be only a template, and says no more
_MOST_LOPSIDED = 10
_USUAL_COVER = 0.4
_ENOUGH = 1.25  # a concept is covered if the other group's reports have it nearly as often
_DOUBT, _FAMILY_DOUBT = 4.5, 0.4  # masses below which little is concluded; a rare word in an opening has about 8
_PEOPLE_DOUBT = 40.0  # on squared masses
_SURER = 0.35  # the coordinate degree grows by this power of the smaller group's size
_SOON, _LATE = 2.0, 20.0  # days
_LONG_STORY, _SLACK = 3, 4.0  # past so many reports, a story may pause for up to so many deviations of its dates
_SURPRISE = 0.6  # how much of the list's usual lateness is forgiven

_CONCEPT, _MASS, _HOLDERS = range(3)  # the columns of a group's profile, which has a row a concept, in order


class Concepts(NamedTuple):
    role: Ints
    family: Ints  # numbered from 0, or -1
    sort: Ints  # by family


class _Groups(NamedTuple):
    """A group is known by one of its documents."""

    link: Floats  # groups by groups
    known: Floats  # their affinities; negative until worked out
    size: Ints
    witnesses: Floats  # the size, counting copies once and rewrites for less
    days: Floats  # how many dates, their sum, and the sum of their squares


class _Scratch(NamedTuple):
    df: Ints  # by concept
    log: Floats  # of 0, 1, 2...
    sums: Floats  # a row for each role, then each family: one group's mass and the part covered, then the other's
    touched: Ints


def agglomerate(
    link: Floats, profiles: "sp.csr_array[np.float32]", concepts: Concepts, day: Floats, linkage: str, tuning: Tuning
) -> Ints:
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
    groups = _Groups(
        link=link.astype(np.float32),
        known=np.full((n, n), -1, np.float32),
        size=np.ones(n, np.int64),
        witnesses=np.ones(n),
        days=np.column_stack([dated, since, since**2]),
    )
    scratch = _Scratch(
        df=np.bincount(profiles.indices, minlength=profiles.shape[1]),
        log=np.log(np.arange(n + UNSEEN + 2).clip(1)),
        sums=np.zeros((3 + len(concepts.sort), 4)),
        touched=np.empty(profiles.shape[1], np.int64),
    )
    profiles = profiles.sorted_indices()
    rows = np.column_stack([profiles.indices, profiles.data, np.ones(profiles.nnz)]).astype(np.float32)
    ends = profiles.indptr.astype(np.int64)
    return _agglomerate(groups, rows, ends, concepts, scratch, method, _usual_lateness(since[dated]), tuning)


@compiled
def _usual_lateness(day: Floats) -> float:
    """Reports of one week say little by it in a list that spans a week, and much in one that spans years."""
    total = 0.0
    for first in day:
        for second in day:
            total += abs(first - second) / (abs(first - second) + _LATE)
    return total / max(len(day) ** 2, 1)


@compiled
def _agglomerate(
    groups: _Groups, rows: Floats, ends: Ints, concepts: Concepts, scratch: _Scratch, method: int, usual: float,
    tuning: Tuning,
) -> Ints:  # fmt: skip
    """In each round every group names its best partner, and the best of those pairs join."""
    n = len(groups.size)
    profiles = [rows[ends[doc] : ends[doc + 1]] for doc in range(n)]
    root, near = np.arange(n), np.empty(_CANDIDATES + 1, np.int64)
    while True:
        best, partner = np.zeros(n), np.zeros(n, np.int64)
        for a in range(n):
            if root[a] == a:
                for b in near[: _nearest(groups.link[a], _FAINTEST * tuning.cut, near)]:
                    value = _affinity(groups, profiles, a, b, concepts, scratch, usual, tuning)
                    if value > best[a]:
                        best[a], partner[a] = value, b
        order = np.argsort(-best, kind="mergesort")
        if best[order[0]] <= tuning.cut:
            return root
        bar = max(tuning.cut, _STEP * best[order[0]])
        for proposer in order:
            if best[proposer] <= bar:
                break
            a, b = root[proposer], root[partner[proposer]]
            if a != b and _affinity(groups, profiles, a, b, concepts, scratch, usual, tuning) > bar:
                profiles[a], profiles[b] = _sum(profiles[a], profiles[b]), rows[:0]
                _join(groups, root, a, b, method)


@compiled
def _nearest(links: Floats, least: float, near: Ints) -> int:
    """Fill `near` with the strongest links above `least`, and say how many there are."""
    found = 0
    for b in range(len(links)):
        if links[b] > least:
            i = found
            while i and links[near[i - 1]] < links[b]:
                near[i] = near[i - 1]
                i -= 1
            near[i] = b
            found = min(found + 1, _CANDIDATES)
            if found == _CANDIDATES:
                least = links[near[found - 1]]
    return found


@compiled
def _join(groups: _Groups, root: Ints, a: int, b: int, method: int) -> None:
    link, known, size, witnesses, days = groups
    copied = min(max((link[a, b] - _STRONGEST) / (_COPY - _STRONGEST), 0.0), 1.0)
    witnesses[a] += witnesses[b] - copied * min(witnesses[a], witnesses[b])
    for c in range(len(root)):
        if root[c] == c:
            if method == _AVERAGE:
                value = (link[a, c] * size[a] + link[b, c] * size[b]) / (size[a] + size[b])
            else:
                value = max(link[a, c], link[b, c]) if method == _SINGLE else min(link[a, c], link[b, c])
            link[a, c] = link[c, a] = value
            link[c, b] = 0
            known[a, c] = known[c, a] = -1
        if root[c] == b:
            root[c] = a
    link[a, a] = link[a, b] = 0
    size[a] += size[b]
    for moment in range(3):
        days[a, moment] += days[b, moment]


@compiled
def _sum(first: Floats, second: Floats) -> Floats:
    total = np.zeros((len(first) + len(second), 3), np.float32)
    i = j = filled = 0
    while i < len(first) or j < len(second):
        concept = total[filled, _CONCEPT] = min(_concept_at(first, i), _concept_at(second, j))
        if _concept_at(first, i) == concept:
            total[filled, _MASS], total[filled, _HOLDERS] = first[i, _MASS], first[i, _HOLDERS]
            i += 1
        if _concept_at(second, j) == concept:
            total[filled, _MASS] += second[j, _MASS]
            total[filled, _HOLDERS] += second[j, _HOLDERS]
            j += 1
        filled += 1
    return total[:filled]


@inlined
def _concept_at(profile: Floats, row: int) -> int:
    return int(profile[row, _CONCEPT]) if row < len(profile) else 1 << 30


@compiled
def _affinity(
    groups: _Groups, profiles: list[Floats], a: int, b: int, concepts: Concepts, scratch: _Scratch, usual: float,
    tuning: Tuning,
) -> float:  # fmt: skip
    """The groups' link, with its corrections for their sizes, their coordinate degree and their dates."""
    if groups.known[a, b] < 0:
        fewer, more = min(groups.witnesses[a], groups.witnesses[b]), max(groups.witnesses[a], groups.witnesses[b])
        n_families = _compare(
            profiles[a], groups.size[a], profiles[b], groups.size[b], len(profiles), concepts, scratch
        )
        penalty = _coordinate_degree(n_families, fewer, concepts, scratch, tuning) * fewer**_SURER
        if groups.days[a, 0] and groups.days[b, 0]:
            (middle_a, spread_a), (middle_b, spread_b) = _when(groups.days[a]), _when(groups.days[b])
            gap = abs(middle_a - middle_b)
            slack = _SLACK * (spread_a + spread_b) * max(1 - _LONG_STORY / more, 0.0)
            apart, late = gap / (gap + _SOON + slack), gap / (gap + _LATE + slack)
            # Other details on the same day are a fuller report. A week later they are another incident.
            penalty *= 1 + tuning.recurrence * apart
            penalty += tuning.days * apart + tuning.months * (late - _SURPRISE * usual)
        sizes = min(more / fewer, _MOST_LOPSIDED) ** tuning.lopsided
        groups.known[a, b] = groups.known[b, a] = min(groups.link[a, b], _STRONGEST) * sizes * np.exp(-penalty)
    return float(groups.known[a, b])


@inlined
def _when(days: Floats) -> tuple[float, float]:
    """The mean of a group's dates, and their standard deviation."""
    mean = days[1] / days[0]
    return mean, np.sqrt(max(days[2] / days[0] - mean**2, 0.0))


@compiled
def _compare(
    first: Floats, size_a: int, second: Floats, size_b: int, n: int, concepts: Concepts, scratch: _Scratch
) -> int:
    """Sum into `scratch` what each group says, and how much of that the other says too. Returns the families touched.

    A concept's weight is its mean in the group times its rarity outside both groups, squared so that the few things
    which all the members say outweigh the many that one says.
    """
    df, log, sums, touched = scratch
    sums[:3] = 0
    per_outside, per_a, per_b = 1 / log[n - size_a - size_b + UNSEEN], 1 / size_a, 1 / size_b
    i = j = n_families = 0
    while i < len(first) or j < len(second):
        concept = min(_concept_at(first, i), _concept_at(second, j))
        mass_a = mass_b = held_a = held_b = 0.0
        if _concept_at(first, i) == concept:
            mass_a, held_a = first[i, _MASS], first[i, _HOLDERS]
            i += 1
        if _concept_at(second, j) == concept:
            mass_b, held_b = second[j, _MASS], second[j, _HOLDERS]
            j += 1
        rarity = 4 * (1 - log[df[concept] - int(held_a + held_b) + 1] * per_outside)
        mass_a, mass_b = (mass_a * rarity * per_a) ** 2, (mass_b * rarity * per_b) ** 2
        covered_a = covered_b = 0.0
        if held_a and held_b:
            ratio = (held_b * size_a) / (held_a * size_b)
            covered_a, covered_b = mass_a * min(1.0, _ENOUGH * ratio), mass_b * min(1.0, _ENOUGH / ratio)
        _add(sums, concepts.role[concept], mass_a, covered_a, mass_b, covered_b)
        family = concepts.family[concept]
        if family >= 0:
            if concepts.sort[family] == PEOPLE:  # only the main ones, whom a passing mention does not cover
                mass_a, mass_b = mass_a**2, mass_b**2
                covered_a, covered_b = min(mass_a, 2 * mass_b), min(mass_b, 2 * mass_a)
            touched[n_families] = family
            n_families += sums[3 + family, 0] + sums[3 + family, 2] == 0
            _add(sums, 3 + family, mass_a, covered_a, mass_b, covered_b)
    return n_families


@inlined
def _add(sums: Floats, row: int, mass_a: float, covered_a: float, mass_b: float, covered_b: float) -> None:
    sums[row, 0] += mass_a
    sums[row, 1] += covered_a
    sums[row, 2] += mass_b
    sums[row, 3] += covered_b


@compiled
def _coordinate_degree(n_families: int, fewer: float, concepts: Concepts, scratch: _Scratch, tuning: Tuning) -> float:
    """Above 0 for like actions with other actors; below 0 for the same actors, however they are told of."""
    sums = scratch.sums
    degree = (
        tuning.wording * _cover(sums[WORDING]) - tuning.names * _cover(sums[NAME]) - tuning.facts * _cover(sums[FACT])
    )
    weights = (tuning.dates, tuning.places, tuning.people, tuning.measures, tuning.hypernyms, tuning.lookup)
    worst = np.zeros(len(weights))
    for family in scratch.touched[:n_families]:
        row, sort = sums[3 + family], concepts.sort[family]
        if sort == DATES:
            worst[sort] += _conflict(row, 1.0, _FAMILY_DOUBT)
        elif sort == PEOPLE:  # one report may quote anyone; it takes several to show whom an event is about
            worst[sort] = _conflict(row, 0.8, _PEOPLE_DOUBT) * (1 - 1 / fewer)
        else:
            worst[sort] = max(worst[sort], _conflict(row, 1.0, _FAMILY_DOUBT))
        row[0] = row[1] = row[2] = row[3] = 0
    for sort in range(len(weights)):
        degree += weights[sort] * worst[sort]
    return degree


@inlined
def _cover(sums: Floats) -> float:
    """The logarithm of how far the groups cover each other, next to the usual; near 0 if they say little."""
    first = (sums[1] / _USUAL_COVER + _DOUBT) / (sums[0] + _DOUBT)
    second = (sums[3] / _USUAL_COVER + _DOUBT) / (sums[2] + _DOUBT)
    return float(np.log(first * second) / 2)


@inlined
def _conflict(sums: Floats, expected: float, doubt: float) -> float:
    """How far both groups fall short of the `expected` cover: each has members of the family that the other lacks."""
    return float(
        min((expected * sums[0] - sums[1]) / (sums[0] + doubt), (expected * sums[2] - sums[3]) / (sums[2] + doubt))
    )
