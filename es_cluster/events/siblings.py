"""Coordinate events: the same kind of thing, happening to others."""

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Floats, Ints
from es_cluster.events.likeness import row_cosines
from es_cluster.events.linkage import FACT, NAME
from es_cluster.events.reading import Reading

_LEAST_KINSHIP, _SURE_KINSHIP = 0.17, 0.35
_OF_BEST = 0.6  # next to the two events' closest kin: beside another arson, a mere fire is no sibling
_NEAREST = 10
_LEAD = 20


def find_siblings(reading: Reading, event: Ints, query: Ints) -> list[list[int]]:
    """For each event, its siblings, most alike first. If one is among the other's nearest, each lists the other."""
    kinship = _kinship(reading, event, query)
    n = len(kinship)
    tenth = np.partition(kinship, n - _NEAREST)[:, n - _NEAREST] if n > _NEAREST else np.zeros(n)
    best = np.sqrt(_OF_BEST * kinship.max(1))
    near = (kinship >= np.maximum(tenth, _LEAST_KINSHIP)[:, None]) & (
        kinship >= np.minimum(np.outer(best, best), _SURE_KINSHIP)
    )
    near &= near.cumsum(1, dtype=np.int16) <= _NEAREST  # ties
    a, b = np.nonzero(near | near.T)
    b = b[np.lexsort((-kinship[a, b], a))]
    return [row.tolist() for row in np.split(b, np.searchsorted(a, np.arange(1, n)))]


def _kinship(reading: Reading, event: Ints, query: Ints) -> Floats:
    """Events by events: the cosine of what their reports open with, the query's words most of all."""
    counts = reading.counts(_LEAD)
    counts.data = counts.data / (counts.data + _LEAD)
    docs = np.flatnonzero(event >= 0)
    share = 1 / np.bincount(event[docs])[event[docs]]
    mean = sp.csr_array((share, (event[docs], docs)), shape=(event.max() + 1, len(event))) @ counts
    weight = np.select([reading.role == FACT, reading.role == NAME], [0, 0.7], 1) * (1 + reading.concepts_of(query))
    mean.data = mean.data**1.5 * weight[mean.indices]
    return row_cosines(mean.tocsr().astype(np.float32))
