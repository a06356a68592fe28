"""How far two groups of reports are coordinate: like actions, with other actors of the same kind."""

from math import log

import numpy as np

from es_cluster.arrays import Floats, Sparse
from es_cluster.events.concepts import DATES, N_ROLES, PEOPLE, Concepts
from es_cluster.events.tuning import Tuning
from es_cluster.kernels.profiles import cover
from es_cluster.text.numbering import number

Profile = Floats  # of a group; a row for each concept: its number, its summed weight, and the reports that hold it


def own_profiles(about: Sparse) -> list[Profile]:
    """The profile of each report alone."""
    rows = np.column_stack([about.indices, about.data, np.ones(about.nnz)])
    return np.split(rows, about.indptr[1:-1])


def together(first: Profile, second: Profile) -> Profile:
    rows = np.concatenate([first, second])
    ids, at = number(rows[:, 0].astype(np.int64))
    total = rows.take(at, axis=0)
    total[:, 1], total[:, 2] = np.bincount(ids, rows[:, 1]), np.bincount(ids, rows[:, 2])
    return total


class Comparer:
    """Compares the groups of one list.

    A concept's *mass* in a group is its mean weight there times its rarity outside both groups, squared, so that the
    few things which all the members say outweigh the many that one says. The other group *covers* some of that mass.
    Of people only the main ones count, whom a passing mention does not cover.
    """

    def __init__(self, about: Sparse, concepts: Concepts, tuning: Tuning) -> None:
        n_docs, n_concepts = about.shape
        df = np.bincount(about.indices, minlength=n_concepts)
        family = np.where(concepts.family >= 0, N_ROLES + concepts.family, -1)
        personal = np.append(concepts.sort, -1)[concepts.family] == PEOPLE
        self._columns = np.column_stack([df, concepts.role, family, personal]).astype(np.int32)
        self._sort, self._tuning = concepts.sort.tolist(), tuning
        self._by_role = tuning.wording, -tuning.names, -tuning.facts
        self._by_sort = tuning.dates, tuning.places, tuning.people, tuning.measures, tuning.hypernyms, tuning.lookup
        self._logs, self._rarities = np.log(np.arange(1, n_docs + tuning.unseen + 1)), dict[int, Floats]()
        self._factors = np.array([tuning.mass_scale, tuning.enough, tuning.person_reach], float)
        self._room = np.zeros((n_concepts, 2)), np.zeros((N_ROLES + len(concepts.sort), 4))

    def degree(self, first: Profile, second: Profile, sizes: tuple[int, int], witnesses: float) -> float:
        """Above 0 for like actions with other actors; below 0 for the same actors, however they are told of.

        `witnesses` are those of the smaller group. Each family of dates counts, but of the other sorts only the family
        in most conflict: a long report has dozens, and some differ by chance.
        """
        tuning = self._tuning
        rows = cover(first, second, sizes, self._columns, self._rarity(sum(sizes)), self._factors, *self._room)
        degree, worst = 0.0, [0.0] * len(self._by_sort)
        for bucket, mass, covered, other_mass, other_covered in rows.tolist():
            if bucket < N_ROLES:
                agreement = _agreement(mass, covered, tuning) + _agreement(other_mass, other_covered, tuning)
                degree += self._by_role[int(bucket)] * agreement / 2
                continue
            # Two groups conflict as far as both fall short of full cover: each has members that the other lacks.
            sort = self._sort[int(bucket) - N_ROLES]
            full, doubt = (tuning.person_cover, tuning.person_doubt) if sort == PEOPLE else (1.0, tuning.family_doubt)
            own = (full * mass - covered) / (mass + doubt)
            other = (full * other_mass - other_covered) / (other_mass + doubt)
            conflict = own if own < other else other
            if sort == PEOPLE:  # one report may quote anyone; it takes several to show whom an event is about
                worst[sort] = conflict * (1 - 1 / witnesses)
            elif sort == DATES:
                worst[sort] += conflict
            elif conflict > worst[sort]:
                worst[sort] = conflict
        return degree + sum([weight * conflict for weight, conflict in zip(self._by_sort, worst, strict=True)])

    def _rarity(self, inside: int) -> Floats:
        """From 1 to 0, by how many reports hold a concept, besides the `inside` of the two groups."""
        if inside not in self._rarities:
            self._rarities[inside] = 1 - self._logs / self._logs[-1 - inside]
        return self._rarities[inside]


def _agreement(mass: float, covered: float, tuning: Tuning) -> float:
    """The logarithm of how far a group is covered, next to the usual; near 0 if it says little."""
    return log((covered / tuning.usual_cover + tuning.doubt) / (mass + tuning.doubt))
