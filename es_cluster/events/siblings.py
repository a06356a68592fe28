"""Coordinate events: the same kind of thing, happening to others."""

import numpy as np

from es_cluster.arrays import Floats, Ints
from es_cluster.events.arrays import split_by
from es_cluster.events.likeness import averager, row_cosines
from es_cluster.events.reports import Reports
from es_cluster.kernels.ranking import top_k_by_row

_NEAREST = 10


def find_siblings(reports: Reports, event: Ints) -> list[list[str]]:
    """Each event's siblings, most alike first. If one is among the other's nearest, each lists the other."""
    tuning, kinship = reports.tuning, _kinship(reports, event)
    n, nearest = len(kinship), top_k_by_row(kinship, _NEAREST)
    a, b = np.arange(n).repeat(nearest.shape[1]), nearest.ravel()
    # Beside another arson, a mere fire is no sibling.
    closest = kinship.max(1)
    needed = (tuning.of_closest * np.sqrt(closest[a] * closest[b])).clip(tuning.least_kinship, tuning.sure_kinship)
    near = kinship[a, b] >= needed
    a, b = np.divmod(np.union1d((a * n + b)[near], (b * n + a)[near]), n)
    return split_by(a, list(map(str, b[np.lexsort((-kinship[a, b], a))].tolist())), n)


def _kinship(reports: Reports, event: Ints) -> Floats:
    """Events by events: the cosine of what their reports open with, the query's words most of all."""
    tuning = reports.tuning
    weight = np.array([1, tuning.kin_names, 0])[reports.role] * (1 + reports.asked)
    means = averager(event) @ reports.about(tuning.in_kinship, weight ** (1 / tuning.sharpness))
    means.data **= tuning.sharpness
    return row_cosines(means)
