"""How alike documents are, once their nearest neighbours have had a say."""

import numpy as np

from es_cluster.arrays import Floats, Ints, Sparse, row_of
from es_cluster.graph.similarity import cosines
from es_cluster.kernels.products import sparse_product
from es_cluster.kernels.ranking import top_k_by_row
from es_cluster.topics.points import Points, neighbour_matrix
from es_cluster.topics.tuning import Tuning

_LEAST_TOPICALITY = 0.04


def term_weights(tf: Sparse, prior: Floats, vectors: Floats, tuning: Tuning) -> Floats:
    """By column, its weight among these documents. A term that only one of them has compares nothing, and gets 0."""
    n, df = tf.shape[0], np.bincount(tf.indices, minlength=len(prior))
    idf = np.log((n + 1) / np.arange(0.5, n + 1)) ** tuning.idf
    idf[:2] = 0
    weight: Floats = prior * idf.astype(np.float32)[df]
    if tuning.topicality:
        like = Points.of(tf, weight, vectors).likeness()
        weight *= _topicality(tf, df, like, tuning) ** tuning.topicality
    return weight


def diffuse(like: Floats, tuning: Tuning) -> Floats:
    """The cosines of the documents once each is mixed with its neighbours.

    Two documents on one subject then become alike, even if they share no word.
    """
    nearest, closeness = _neighbours(like, tuning)
    pull = closeness**tuning.pull
    pull *= tuning.diffusion / np.maximum(pull.sum(1, keepdims=True), 1e-12)
    itself, kept = np.arange(len(like)), np.full(len(like), 1 - tuning.diffusion)
    mix = neighbour_matrix(np.column_stack([itself, nearest]), np.column_stack([kept, pull]))
    mixed = like.copy()
    np.fill_diagonal(mixed, tuning.self_likeness)
    mixed = sparse_product(mix, mixed)  # the rows are mixed, and then the columns
    mixed = mixed.T.copy()
    mixed = sparse_product(mix, mixed)
    if tuning.beyond_chance:
        to_all = np.maximum(mixed.sum(1), 0)
        mixed -= np.outer(to_all, to_all / max(float(to_all.sum()), 1e-9))
    return cosines(mixed)


def _neighbours(like: Floats, tuning: Tuning) -> tuple[Ints, Floats]:
    """Each document's nearest, and how like it they are, or 0. In a short list a subject has few, so fewer count."""
    nearest = top_k_by_row(like, max(1, min(tuning.neighbours, len(like) // 4)))
    return nearest, np.take_along_axis(like, nearest, 1).clip(0)


def _topicality(tf: Sparse, df: Ints, like: Floats, tuning: Tuning) -> Floats:
    """By column: how much more often than chance the neighbours of a document that has the term have it too.

    "Cocoa" scores high. "Meeting", which is as rare but goes with any subject, does not.
    """
    nearest, closeness = _neighbours(like, tuning)
    (n, k), shared = nearest.shape, df[tf.indices] > 1
    doc, column = row_of(tf)[shared], tf.indices[shared]
    place = np.cumsum(df > 1)[column]  # among the shared columns, from 1
    holds = np.zeros((n + 1, place.max(initial=0) + 1), np.uint8)
    holds[doc, place] = 1
    echoes = np.zeros((n, holds.shape[1]), np.uint8)
    for neighbour in np.where(closeness > 0, nearest, n).T:
        echoes += holds[neighbour]
    share = np.bincount(column, echoes[doc, place], len(df)) / (k * (df + 2))
    excess: Floats = np.maximum(share - df / n, 0) + _LEAST_TOPICALITY
    return excess
