"""What the linkage works on: how alike the reports are, and what each is about."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Bools, Floats, Ints, Sparse, row_of
from es_cluster.documents import Document
from es_cluster.events.reports import Reports
from es_cluster.text.numbering import tally
from es_cluster.text.vectors import own_vectors, unit

_COMMON = 12  # a column that one row in so many holds is multiplied sooner as part of a dense matrix


def row_cosines(rows: Sparse) -> Floats:
    """Dense, rows by rows, with a zero diagonal."""
    lengths = np.sqrt(np.bincount(row_of(rows), rows.data**2, rows.shape[0]).clip(1e-12), dtype=np.float32)
    df = np.bincount(rows.indices, minlength=rows.shape[1])
    common = df * _COMMON > rows.shape[0]
    dense, rare = rows[:, np.flatnonzero(common & (df > 1))].toarray(), rows[:, np.flatnonzero(~common & (df > 1))]
    products: Floats = dense @ dense.T + (rare @ rare.T).toarray()
    products /= np.outer(lengths, lengths)
    np.fill_diagonal(products, 0)
    return products


def averager(group: Ints) -> Sparse:
    """Groups by documents. It multiplies a matrix into the means of each group's rows; group -1 is left out."""
    docs = np.flatnonzero(group >= 0)
    size = np.bincount(group[docs])
    return sp.csr_array(((1 / size[group[docs]]).astype(np.float32), (group[docs], docs)), (len(size), len(group)))


def likeness(reports: Reports, documents: Sequence[Document]) -> Floats:
    """Documents by documents: the cosine of their concepts, the query's aside.

    Rarity is counted as if the list had further, unrelated reports. Otherwise, in a list of one event, the names that
    all its reports share would weigh nothing.
    """
    tuning = reports.tuning
    df = np.bincount(reports.uses.indices, minlength=len(reports.role)).clip(1)
    rarity = np.log((len(documents) + tuning.unseen) / df) * np.where(reports.asked, tuning.asked, 1)
    link = row_cosines(reports.about(tuning.in_likeness, rarity))
    own = own_vectors([document.vector for document in documents])
    if own is not None:
        given = own.any(1)
        apart = unit((own - own.sum(0) / max(given.sum(), 1)).astype(np.float32))  # from what all the reports share
        link += np.float32(tuning.own_vectors) * np.outer(given, given) * ((apart @ apart.T).clip(0) ** 2 - link)
        np.fill_diagonal(link, 0)
    if any(document.facets for document in documents):
        link *= _agree([document.facets for document in documents])
    return link


def profiles(reports: Reports) -> Sparse:
    """Documents by concepts, from 0 to 1: how far the report is about each. Its opening says who, where and when."""
    tuning = reports.tuning
    weight = np.select([reports.asked, reports.ordinary, reports.famous], [0, tuning.ordinary, tuning.famous], 1)
    return reports.about(tuning.in_profile, weight)


def _agree(facets: list[tuple[str, ...]]) -> Bools:
    """Documents by documents: do they share a value of `context_field`, or does one have none?"""
    values, column = np.unique([value for values in facets for value in values], return_inverse=True)
    sizes = np.array(list(map(len, facets)))
    doc = np.repeat(np.arange(len(facets)), sizes)
    shared = row_cosines(tally(doc, column, np.ones(len(doc)), (len(facets), len(values)))) > 0
    agree: Bools = shared | (sizes == 0) | (sizes == 0)[:, None]
    return agree
