"""Coordinate events: the same kind of thing, happening to others."""

import numpy as np

from es_cluster.compiled import Floats, Ints
from es_cluster.events.arrays import split_by
from es_cluster.events.likeness import group_means, row_cosines
from es_cluster.events.reading import Reading

_LEAST_KINSHIP, _SURE_KINSHIP = 0.17, 0.35
_OF_BEST = 0.6  # next to the two events' closest kin: beside another arson, a mere fire is no sibling
_NEAREST = 10
_LEAD = 20
_BY_ROLE = np.array([1, 0.7, 0])


def find_siblings(reading: Reading, event: Ints) -> list[list[str]]:
    """Each event's siblings, most alike first. If one is among the other's nearest, each lists the other."""
    kinship = _kinship(reading, event)
    n = len(kinship)
    tenth = np.partition(kinship, n - _NEAREST)[:, n - _NEAREST] if n > _NEAREST else np.zeros(n)
    a, b = np.divmod(np.flatnonzero(kinship >= np.maximum(tenth, _LEAST_KINSHIP)[:, None]), n)
    best = np.sqrt(_OF_BEST * kinship.max(1))
    near = kinship[a, b] >= np.minimum(best[a] * best[b], _SURE_KINSHIP)
    a, b = a[near], b[near]
    near = np.arange(len(a)) - a.searchsorted(a) < _NEAREST  # ties
    a, b = np.divmod(np.union1d((a * n + b)[near], (b * n + a)[near]), n)
    b = b[np.lexsort((-kinship[a, b], a))]
    return split_by(a, np.array(list(map(str, range(n))), object)[b].tolist(), n)


def _kinship(reading: Reading, event: Ints) -> Floats:
    """Events by events: the cosine of what their reports open with, the query's words most of all."""
    weight = _BY_ROLE[reading.role] * (1 + reading.asked)
    means = group_means(reading.about(_LEAD, _LEAD, weight ** (1 / 1.5)), event)
    return row_cosines(means._replace(data=means.data * np.sqrt(means.data)))
