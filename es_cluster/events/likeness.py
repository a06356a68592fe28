"""What the linkage works on: how alike the reports are, and a profile of each."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Bools, Floats
from es_cluster.documents import Document
from es_cluster.events.reading import Reading
from es_cluster.events.tuning import UNSEEN, Tuning
from es_cluster.graph.similarity import add_products, unit
from es_cluster.text.vectors import own_vectors

_ORDINARY, _FAMOUS = 0.3, 0.45  # the weights of names that pick out no one event: "School", "Tokyo"
_OWN_SHARE = 0.2  # of the likeness; an embedding sees the kind of event far better than which one it is


def row_cosines(rows: "sp.csr_array[np.float32]") -> Floats:
    """Dense, rows by rows, with a zero diagonal."""
    columns, n = rows.tocsc(), rows.shape[0]
    row = columns.indices.astype(np.int32)
    unit_data = columns.data / np.sqrt(np.bincount(row, columns.data**2).clip(1e-12))[row]
    products = np.zeros((n, n), np.float32)
    add_products(products, unit_data.astype(np.float32), row, columns.indptr.astype(np.int32))
    return products


def likeness(reading: Reading, asked: Bools, documents: Sequence[Document], tuning: Tuning) -> Floats:
    """Documents by documents: the cosine of their concepts, the query's aside.

    Rarity is counted as if the list had further, unrelated reports. Otherwise, in a list of one event, the names that
    all its reports share would weigh nothing.
    """
    counts = reading.counts(1.5 * tuning.lead)
    df = np.bincount(counts.indices, minlength=len(asked)).clip(1)
    rarity = np.log((len(documents) + UNSEEN) / df) * np.where(asked, 1e-3, 1)
    counts.data = counts.data / (counts.data + 1) * rarity[counts.indices]
    link = row_cosines(counts)
    own = own_vectors([document.vector for document in documents])
    if own is not None:
        given = own.any(1)
        apart = unit((own - own.sum(0) / max(given.sum(), 1)).astype(np.float32))  # from what all the reports share
        link += np.float32(_OWN_SHARE) * np.outer(given, given) * ((apart @ apart.T).clip(0) ** 2 - link)
        np.fill_diagonal(link, 0)
    if any(document.facets for document in documents):
        link *= _agree([document.facets for document in documents])
    return link


def profiles(reading: Reading, asked: Bools, tuning: Tuning) -> "sp.csr_array[np.float32]":
    """Documents by concepts, from 0 to 1: how far the report is about each. Its opening says who, where and when."""
    counts = reading.counts(7 * tuning.lead)
    weight = np.select([reading.ordinary, reading.famous], [_ORDINARY, _FAMOUS], 1) * ~asked
    counts.data = (counts.data / (counts.data + 3) * weight[counts.indices]).astype(np.float32)
    return counts


def _agree(facets: list[tuple[str, ...]]) -> Bools:
    """Documents by documents: do they share a value of `context_field`, or does one have none?"""
    values, column = np.unique([value for values in facets for value in values], return_inverse=True)
    sizes = np.array(list(map(len, facets)))
    cells = np.ones(len(column), np.float32), (np.repeat(np.arange(len(facets)), sizes), column)
    shared = row_cosines(sp.csr_array(cells, shape=(len(facets), len(values)))) > 0
    agree: Bools = shared | (sizes == 0) | (sizes == 0)[:, None]
    return agree
