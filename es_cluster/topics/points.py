"""Documents as vectors, whose dot product is their likeness: a sparse part for terms, and a dense one for meaning."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Floats, Ints, Sparse, row_of
from es_cluster.graph.similarity import column_products
from es_cluster.kernels.products import sparse_product
from es_cluster.text.vectors import unit
from es_cluster.topics.space import with_cells

_MOST_IN_COMMON = 0.15  # of the likeness, that the list's mean vector may give to every pair


@dataclass(frozen=True)
class Points:
    """Each document's two parts together have length 1."""

    words: Sparse
    vectors: Floats

    @classmethod
    def of(cls, tf: Sparse, weight: Floats, vectors: Floats) -> "Points":
        """The columns of `tf` are scaled by `weight`, and its rows to the length that `vectors` leave them."""
        data, n_cells = tf.data * weight[tf.indices], np.diff(tf.indptr)
        squares = np.bincount(row_of(tf), data * data, len(n_cells))
        scale = np.sqrt((1 - _squares(vectors)) / np.maximum(squares, 1e-18)).astype(np.float32)
        words = with_cells(tf, data * scale.repeat(n_cells)).copy()
        words.eliminate_zeros()
        return cls(words, vectors)

    def first(self, n: int) -> "Points":
        return Points(self.words[:n], self.vectors[:n])

    def likeness(self) -> Floats:
        """Documents by documents, with a zero diagonal."""
        like = column_products(self.words.T.tocsr(), onto=self.vectors @ self.vectors.T)
        np.fill_diagonal(like, 0)
        return like

    def affinity(self, group: Ints) -> Floats:
        """Documents by groups: the mean likeness to the group's other members. `group` is by document, or -1."""
        member = members_matrix(group)
        sums = sparse_product(self.words, self.words.T @ member)
        sums += self.vectors @ (self.vectors.T @ member)
        itself = with_cells(self.words, self.words.data**2).sum(1) + _squares(self.vectors)
        docs, size = np.flatnonzero(group >= 0), member.sum(0)
        to_own = (sums[docs, group[docs]] - itself[docs]) / np.maximum(size - 1, 1)[group[docs]]
        sums /= np.maximum(size, 1)
        sums[docs, group[docs]] = to_own
        return sums


def vector_part(vectors: Floats, centring: float, share: float) -> Floats:
    """Unit rows, less a share of their mean. Leaving some of it keeps a list on one subject from falling to bits.

    Some models put all texts close together. From their vectors, more is taken.
    """
    present = vectors.any(1)
    mean = vectors.sum(0) / max(int(present.sum()), 1)
    common = min(float(mean @ mean), 1.0)
    most_left = (_MOST_IN_COMMON / (1 - _MOST_IN_COMMON) * (1 - common) / max(common, 1e-9)) ** 0.5
    centred = vectors - (1 - min(1 - centring, most_left)) * mean.astype(np.float32)
    centred[~present] = 0
    scaled: Floats = unit(centred) * np.float32(share**0.5)
    return scaled


def members_matrix(group: Ints) -> Floats:
    """Documents by groups: 1 for a member."""
    member, docs = np.zeros((len(group), group.max(initial=-1) + 1), np.float32), np.flatnonzero(group >= 0)
    member[docs, group[docs]] = 1
    return member


def best_group(scores: Floats) -> Ints:
    """From documents by groups, each document's highest; -1 where none is above 0."""
    if not scores.size:
        return np.full(len(scores), -1)
    best = scores.argmax(1)
    return np.where(scores[np.arange(len(scores)), best] > 0, best, -1)


def renumbered(group: Ints, fewest: int = 1) -> Ints:
    """The groups numbered from 0 with no gaps. Those with under `fewest` members become -1."""
    kept = np.bincount(group + 1, minlength=1) >= max(fewest, 1)
    kept[0] = False
    numbers: Ints = np.where(kept, kept.cumsum() - 1, -1)[group + 1]
    return numbers


def neighbour_matrix(columns: Ints, weights: Floats) -> Sparse:
    """Documents by documents, from k columns and weights for each."""
    n, k = columns.shape
    return sp.csr_array((weights.astype(np.float32).ravel(), columns.ravel(), np.arange(n + 1) * k), shape=(n, n))


def _squares(rows: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->i", rows, rows)
    return squares
