"""How far two groups of reports are coordinate: like actions, with other actors of the same kind."""

from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled, inlined
from es_cluster.events.concepts import DATES, FACT, NAME, PEOPLE, WORDING, Concepts
from es_cluster.events.tuning import UNSEEN, Tuning
from es_cluster.text.rows import Rows

_USUAL_COVER = 0.4
_ENOUGH = 1.25  # a concept is covered if the other group's reports have it nearly as often
_DOUBT, _FAMILY_DOUBT = 4.5, 0.4  # masses below which little is concluded; a rare word in an opening has about 8
_PEOPLE_DOUBT = 40.0  # on squared masses

_CONCEPT, _MASS, _HOLDERS = range(3)  # the columns of a group's profile, which has a row a concept
_FIRST_FAMILY = 4  # in the sums, after a row for each role and one for the concepts of no family
_DF, _ROLE, _FAMILY, _PERSON = range(4)


class Comparer(NamedTuple):
    concepts: Ints  # for each: how many documents hold it, its role, its family's row in `sums`, and 1 for a person
    sort: Ints  # by family
    log: Floats  # of 0, 1, 2... up to the number of reports, unseen ones included
    tuning: Tuning
    # Room to work in, all zeros between uses:
    other: Floats  # by concept: its mass and holders in one group
    sums: Floats  # by role or family: one group's mass and the part covered, then the other's
    touched: Ints  # rows of `sums`


def prepare(profiles: Rows, concepts: Concepts, tuning: Tuning) -> tuple[Comparer, Floats]:
    """What compares profiles; and the documents' own, one after another."""
    n, n_concepts = profiles.shape
    personal = np.append(concepts.sort, -1)[concepts.family] == PEOPLE
    df = np.bincount(profiles.indices, minlength=n_concepts)
    rows = np.ones((len(profiles.data), 3), np.float32)
    rows[:, _CONCEPT], rows[:, _MASS] = profiles.indices, profiles.data
    comparer = Comparer(
        concepts=np.column_stack([df, concepts.role, _FIRST_FAMILY + concepts.family, personal]).astype(np.uint32),
        sort=concepts.sort,
        log=np.log(np.arange(n + UNSEEN + 1).clip(1)),
        tuning=tuning,
        other=np.zeros((n_concepts, 2), np.float32),
        sums=np.zeros((_FIRST_FAMILY + len(concepts.sort), 4)),
        touched=np.empty(n_concepts + 1, np.int64),
    )
    return comparer, rows


@compiled
def _lay_out(profile: Floats, dense: Floats, factor: int) -> None:
    """Write a profile by concept; or, with a factor of 0, wipe it."""
    for row in range(len(profile)):
        concept = np.uint32(profile[row, _CONCEPT])
        dense[concept, 0], dense[concept, 1] = factor * profile[row, _MASS], factor * profile[row, _HOLDERS]


@compiled
def sum_of(first: Floats, second: Floats, dense: Floats) -> Floats:
    """The profile of two groups together."""
    total, filled = np.empty((len(first) + len(second), 3), np.float32), 0
    _lay_out(second, dense, 1)
    for row in range(len(total)):
        concept = int(first[row, _CONCEPT] if row < len(first) else second[row - len(first), _CONCEPT])
        total[filled, _CONCEPT] = concept
        total[filled, _MASS], total[filled, _HOLDERS] = dense[concept, 0], dense[concept, 1]
        dense[concept, 0] = dense[concept, 1] = 0
        if row < len(first):
            total[filled, _MASS] += first[row, _MASS]
            total[filled, _HOLDERS] += first[row, _HOLDERS]
        filled += total[filled, _HOLDERS] > 0
    return total[:filled]


@compiled
def _compare(first: Floats, size_a: int, second: Floats, size_b: int, comparer: Comparer) -> int:
    """Put in `sums` what each group says, and how much of that the other says too. Returns the families touched.

    A concept's weight is its mean in the group times its rarity outside both groups, squared so that the few things
    which all the members say outweigh the many that one says.
    """
    concepts, _, log, _, other, sums, touched = comparer
    per_outside, n_families = 1 / log[-1 - size_a - size_b], 0
    for side in range(2):
        own, size, theirs, their_size = (
            (first, size_a, second, size_b) if side == 0 else (second, size_b, first, size_a)
        )
        per_own, per_theirs, enough, column = 4 / size, 4 / their_size, _ENOUGH * size / their_size, np.uint32(2 * side)
        _lay_out(theirs, other, 1)
        for row in range(len(own)):
            concept, held = np.uint32(own[row, _CONCEPT]), own[row, _HOLDERS]
            their_held, role, family = other[concept, 1], concepts[concept, _ROLE], concepts[concept, _FAMILY]
            rarity = 1 - log[np.uint32(concepts[concept, _DF] - np.uint32(held + their_held) + 1)] * per_outside
            mass = (own[row, _MASS] * rarity * per_own) ** 2
            covered = mass * min(1.0, enough * their_held / held)
            sums[role, column] += mass
            sums[role, column + 1] += covered
            if concepts[concept, _PERSON]:  # of people only the main ones count, whom a passing mention does not cover
                mass = mass**2
                covered = min(mass, 2 * (other[concept, 0] * rarity * per_theirs) ** 4)
            touched[n_families] = family
            n_families += (sums[family, 0] + sums[family, 2] == 0) & (mass > 0)
            sums[family, column] += mass
            sums[family, column + 1] += covered
        _lay_out(theirs, other, 0)
    return n_families


@compiled
def coordinate_degree(
    first: Floats, size_a: int, second: Floats, size_b: int, fewer: float, comparer: Comparer
) -> float:
    """Above 0 for like actions with other actors; below 0 for the same actors, however they are told of.

    Each family of dates counts, but of the other sorts only the one in most conflict: a long report has dozens, and
    some differ by chance. `fewer` is the witnesses of the smaller group.
    """
    n_families = _compare(first, size_a, second, size_b, comparer)
    sums, tuning = comparer.sums, comparer.tuning
    degree = (
        tuning.wording * _cover(sums[WORDING]) - tuning.names * _cover(sums[NAME]) - tuning.facts * _cover(sums[FACT])
    )
    sums[:_FIRST_FAMILY] = 0
    weights = (tuning.dates, tuning.places, tuning.people, tuning.measures, tuning.hypernyms, tuning.lookup)
    worst = np.zeros(len(weights))
    for i in range(n_families):
        family = comparer.touched[i]
        if sums[family, 0] * sums[family, 2]:
            row, sort = sums[family], comparer.sort[family - _FIRST_FAMILY]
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
