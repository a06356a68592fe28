"""Agglomerative clustering with a penalty on coordinate groups (Zhao, Ohshima and Tanaka, algorithm 1).

The paper fixes a penalty for each pair of documents beforehand. Here it is worked out again as the groups grow: one
short report may leave out any name, but ten that all lack it are about someone else.
"""

from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled, inlined
from es_cluster.events.concepts import DATES, FACT, NAME, PEOPLE, WORDING, Concepts
from es_cluster.events.tuning import UNSEEN, Tuning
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
_USUAL_COVER = 0.4
_ENOUGH = 1.25  # a concept is covered if the other group's reports have it nearly as often
_DOUBT, _FAMILY_DOUBT = 4.5, 0.4  # masses below which little is concluded; a rare word in an opening has about 8
_PEOPLE_DOUBT = 40.0  # on squared masses
_SURER = 0.35  # the coordinate degree grows by this power of the smaller group's size
_SOON, _LATE = 2.0, 20.0  # days
_LONG_STORY, _SLACK = 3, 4.0  # past so many reports, a story may pause for up to so many deviations of its dates
_SURPRISE = 0.6  # how much of the list's usual lateness is forgiven

_CONCEPT, _MASS, _HOLDERS = range(3)  # the columns of a group's profile, which has a row a concept
_FIRST_FAMILY = 4  # in the sums, after a row for each role and one for the concepts of no family


class _Groups(NamedTuple):
    """A group is known by one of its documents."""

    root: Ints  # by document: its group
    link: Floats  # groups by groups
    size: Ints
    witnesses: Floats  # the size, counting copies once and rewrites for less
    days: Floats  # how many dates, their sum, and the sum of their squares
    watch: Floats  # its link to the last of its candidates; negative once one of them has changed


class _Known(NamedTuple):
    """What stays the same as the groups grow."""

    concepts: Ints  # for each: how many documents hold it, its role, its family's row in the sums, and 1 for a person
    sort: Ints  # by family
    log: Floats  # of 0, 1, 2...
    lateness: float
    tuning: Tuning


class _Scratch(NamedTuple):
    """All zeros between uses."""

    other: Floats  # by concept: its mass and holders in one group
    sums: Floats  # by role or family: one group's mass and the part covered, then the other's
    touched: Ints


def agglomerate(link: Floats, profiles: Rows, concepts: Concepts, day: Floats, linkage: str, tuning: Tuning) -> Ints:
    """For each document, one document of its event.

    `link` is the documents' likeness, with a zero diagonal, `profiles` is documents by concepts, and
    `day` is NaN where there is no date.
    """
    (n, n_concepts), method = profiles.shape, _LINKAGES.index(linkage)
    tuning = tuning._replace(cut=tuning.cut * _CUT_BY_LINKAGE[method])
    if method == _SINGLE:  # the best link grows with the groups unaided
        tuning = tuning._replace(lopsided=0.0)
    dated = ~np.isnan(day)
    since = np.where(dated, day - day[dated].min(initial=np.inf), 0)
    days = np.column_stack([dated, since, since**2])
    groups = _Groups(np.arange(n), link.copy(), np.ones(n, np.int64), np.ones(n), days, np.full(n, -1, np.float32))
    scratch = _Scratch(
        other=np.zeros((n_concepts, 2), np.float32),
        sums=np.zeros((_FIRST_FAMILY + len(concepts.sort), 4)),
        touched=np.empty(n_concepts + 1, np.int64),
    )
    personal = np.append(concepts.sort, -1)[concepts.family] == PEOPLE
    df = np.bincount(profiles.indices, minlength=n_concepts)
    facts = np.column_stack([df, concepts.role, _FIRST_FAMILY + concepts.family, personal]).astype(np.uint32)
    log = np.log(np.arange(n + UNSEEN + 2).clip(1))
    known = _Known(facts, concepts.sort, log, _usual_lateness(since[dated]), tuning)
    rows = np.ones((len(profiles.data), 3), np.float32)
    rows[:, _CONCEPT], rows[:, _MASS] = profiles.indices, profiles.data
    _agglomerate(groups, rows, profiles.indptr, known, scratch, method)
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
def _agglomerate(groups: _Groups, rows: Floats, ends: Ints, known: _Known, scratch: _Scratch, method: int) -> None:
    """In each round every group names its best partner, and the best of those pairs join."""
    n, root, cut = len(groups.root), groups.root, known.tuning.cut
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
                        value = _affinity(groups, profiles[a], profiles[b], a, b, known, scratch)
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
                value = _affinity(groups, profiles[a], profiles[b], a, b, known, scratch)
            best[proposer], groups.watch[proposer] = 0, -1
            if a != b and value > bar:
                profiles[a], profiles[b] = _sum(profiles[a], profiles[b], scratch.other), rows[:0]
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
def _lay_out(profile: Floats, dense: Floats, factor: int) -> None:
    """Write a profile by concept; or, with a factor of 0, wipe it."""
    for row in range(len(profile)):
        concept = np.uint32(profile[row, _CONCEPT])
        dense[concept, 0], dense[concept, 1] = factor * profile[row, _MASS], factor * profile[row, _HOLDERS]


@compiled
def _sum(first: Floats, second: Floats, dense: Floats) -> Floats:
    total, filled = np.empty((len(first) + len(second), 3), np.float32), 0
    _lay_out(second, dense, 1)
    for row in range(len(total)):
        concept = int(first[row, _CONCEPT] if row < len(first) else second[row - len(first), _CONCEPT])
        total[filled, _CONCEPT], total[filled, _MASS], total[filled, _HOLDERS] = (
            concept,
            dense[concept, 0],
            dense[concept, 1],
        )
        dense[concept, 0] = dense[concept, 1] = 0
        if row < len(first):
            total[filled, _MASS] += first[row, _MASS]
            total[filled, _HOLDERS] += first[row, _HOLDERS]
        filled += total[filled, _HOLDERS] > 0
    return total[:filled]


@compiled
def _affinity(
    groups: _Groups, first: Floats, second: Floats, a: int, b: int, known: _Known, scratch: _Scratch
) -> float:
    """The groups' link, with its corrections for their sizes, their coordinate degree and their dates."""
    tuning = known.tuning
    fewer, more = min(groups.witnesses[a], groups.witnesses[b]), max(groups.witnesses[a], groups.witnesses[b])
    n_families = _compare(first, groups.size[a], second, groups.size[b], len(groups.size), known, scratch)
    penalty = _coordinate_degree(n_families, fewer, known, scratch) * fewer**_SURER
    if groups.days[a, 0] and groups.days[b, 0]:
        (middle_a, spread_a), (middle_b, spread_b) = _when(groups.days[a]), _when(groups.days[b])
        gap = abs(middle_a - middle_b)
        slack = _SLACK * (spread_a + spread_b) * max(1 - _LONG_STORY / more, 0.0)
        apart, late = gap / (gap + _SOON + slack), gap / (gap + _LATE + slack)
        # Other details on the same day are a fuller report. A week later they are another incident.
        penalty *= 1 + tuning.recurrence * apart
        penalty += tuning.days * apart + tuning.months * (late - _SURPRISE * known.lateness)
    sizes = min(more / fewer, _MOST_LOPSIDED) ** tuning.lopsided
    return float(min(groups.link[a, b], _STRONGEST) * sizes * np.exp(-penalty))


@inlined
def _when(days: Floats) -> tuple[float, float]:
    """The mean of a group's dates, and their standard deviation."""
    mean = days[1] / days[0]
    return mean, np.sqrt(max(days[2] / days[0] - mean**2, 0.0))


@compiled
def _compare(first: Floats, size_a: int, second: Floats, size_b: int, n: int, known: _Known, scratch: _Scratch) -> int:
    """Sum into `scratch` what each group says, and how much of that the other says too. Returns the families touched.

    A concept's weight is its mean in the group times its rarity outside both groups, squared so that the few things
    which all the members say outweigh the many that one says.
    """
    (other, sums, touched), concepts, log = scratch, known.concepts, known.log
    per_outside, n_families = 1 / log[n - size_a - size_b + UNSEEN], 0
    for side in range(2):
        own, size, theirs, their_size = (
            (first, size_a, second, size_b) if side == 0 else (second, size_b, first, size_a)
        )
        per_own, per_theirs, enough, column = 4 / size, 4 / their_size, _ENOUGH * size / their_size, np.uint32(2 * side)
        _lay_out(theirs, other, 1)
        for row in range(len(own)):
            concept, held = np.uint32(own[row, _CONCEPT]), own[row, _HOLDERS]
            their_held, role, family = other[concept, 1], concepts[concept, 1], concepts[concept, 2]
            rarity = 1 - log[np.uint32(concepts[concept, 0] - np.uint32(held + their_held) + 1)] * per_outside
            mass = (own[row, _MASS] * rarity * per_own) ** 2
            covered = mass * min(1.0, enough * their_held / held)
            sums[role, column] += mass
            sums[role, column + 1] += covered
            if concepts[concept, 3]:  # of people only the main ones count, whom a passing mention does not cover
                mass = mass**2
                covered = min(mass, 2 * (other[concept, 0] * rarity * per_theirs) ** 4)
            touched[n_families] = family
            n_families += (sums[family, 0] + sums[family, 2] == 0) & (mass > 0)
            sums[family, column] += mass
            sums[family, column + 1] += covered
        _lay_out(theirs, other, 0)
    return n_families


@compiled
def _coordinate_degree(n_families: int, fewer: float, known: _Known, scratch: _Scratch) -> float:
    """Above 0 for like actions with other actors; below 0 for the same actors, however they are told of.

    Each family of dates counts, but of the other sorts only the one in most conflict: a long report has dozens, and
    some differ by chance.
    """
    sums, tuning = scratch.sums, known.tuning
    degree = (
        tuning.wording * _cover(sums[WORDING]) - tuning.names * _cover(sums[NAME]) - tuning.facts * _cover(sums[FACT])
    )
    sums[:_FIRST_FAMILY] = 0
    weights = (tuning.dates, tuning.places, tuning.people, tuning.measures, tuning.hypernyms, tuning.lookup)
    worst = np.zeros(len(weights))
    for i in range(n_families):
        family = scratch.touched[i]
        if sums[family, 0] * sums[family, 2]:
            row, sort = sums[family], known.sort[family - _FIRST_FAMILY]
            if sort == DATES:
                worst[sort] += _conflict(row, 1.0, _FAMILY_DOUBT)
            elif sort == PEOPLE:  # one report may quote anyone; it takes several to show whom an event is about
                worst[sort] = _conflict(row, 0.8, _PEOPLE_DOUBT) * (1 - 1 / fewer)
            else:
                worst[sort] = max(worst[sort], _conflict(row, 1.0, _FAMILY_DOUBT))
        sums[family, 0] = sums[family, 1] = sums[family, 2] = sums[family, 3] = 0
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
