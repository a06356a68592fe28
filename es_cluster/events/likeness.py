"""What the linkage works on: how alike the reports are, and a profile of each."""

from collections.abc import Sequence

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.documents import Document
from es_cluster.events.arrays import row_of
from es_cluster.events.reading import Reading
from es_cluster.events.tuning import UNSEEN, Tuning
from es_cluster.graph.similarity import add_products
from es_cluster.text.numbering import by_group
from es_cluster.text.rows import Rows
from es_cluster.text.vectors import own_vectors, unit

_ORDINARY, _FAMOUS = 0.3, 0.45  # the weights of names that pick out no one event: "School", "Tokyo"
_OWN_SHARE = 0.2  # of the likeness; an embedding sees the kind of event far better than which one it is

_COMMON = 12  # a column that one row in so many holds is multiplied sooner as part of a dense matrix


def row_cosines(rows: Rows) -> Floats:
    """Dense, rows by rows, with a zero diagonal."""
    n, row = rows.shape[0], row_of(rows)
    data = rows.data / np.sqrt(np.bincount(row, rows.data**2).clip(1e-12), dtype=np.float32).take(row)
    common = np.bincount(rows.indices) * _COMMON > n
    dense = rows._replace(data=data).dense(np.flatnonzero(common))
    products: Floats = dense @ dense.T
    columns = rows._replace(data=data * ~common.take(rows.indices)).transposed(fewest=2)
    add_products(products, columns.data, columns.indices, columns.indptr)
    return products


def group_means(rows: Rows, group: Ints) -> Rows:
    """The mean of each group's rows. Rows of group -1 are left out."""
    order, bounds = by_group(group)
    rows = rows.take(order)
    row = group[order].take(row_of(rows))
    return Rows.summing(row, rows.indices, rows.data / np.diff(bounds).take(row), (len(bounds) - 1, rows.shape[1]))


def likeness(reading: Reading, documents: Sequence[Document], tuning: Tuning) -> Floats:
    """Documents by documents: the cosine of their concepts, the query's aside.

    Rarity is counted as if the list had further, unrelated reports. Otherwise, in a list of one event, the names that
    all its reports share would weigh nothing.
    """
    df = np.bincount(reading.uses.indices, minlength=len(reading.role)).clip(1)
    rarity = np.log((len(documents) + UNSEEN) / df) * np.where(reading.asked, 1e-3, 1)
    link = row_cosines(reading.about(1.5 * tuning.lead, 1, rarity))
    own = own_vectors([document.vector for document in documents])
    if own is not None:
        given = own.any(1)
        apart = unit((own - own.sum(0) / max(given.sum(), 1)).astype(np.float32))  # from what all the reports share
        link += np.float32(_OWN_SHARE) * np.outer(given, given) * ((apart @ apart.T).clip(0) ** 2 - link)
        np.fill_diagonal(link, 0)
    if any(document.facets for document in documents):
        link *= _agree([document.facets for document in documents])
    return link


def profiles(reading: Reading, tuning: Tuning) -> Rows:
    """Documents by concepts, from 0 to 1: how far the report is about each. Its opening says who, where and when."""
    weight = np.where(reading.ordinary, _ORDINARY, np.where(reading.famous, _FAMOUS, 1)) * ~reading.asked
    return reading.about(7 * tuning.lead, 3, weight)


def _agree(facets: list[tuple[str, ...]]) -> Bools:
    """Documents by documents: do they share a value of `context_field`, or does one have none?"""
    values, column = np.unique([value for values in facets for value in values], return_inverse=True)
    sizes = np.array(list(map(len, facets)))
    doc = np.repeat(np.arange(len(facets)), sizes)
    shared = row_cosines(Rows.summing(doc, column, np.ones(len(doc)), (len(facets), len(values)))) > 0
    agree: Bools = shared | (sizes == 0) | (sizes == 0)[:, None]
    return agree
