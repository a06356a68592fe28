"""Documents as vectors: weighted terms, blended with word vectors or the documents' own."""

from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled, reduction
from es_cluster.graph.similarity import add_products
from es_cluster.text.numbering import by_group
from es_cluster.text.rows import Rows, cells
from es_cluster.topics.space import ASKED, Space


class Points(NamedTuple):
    """Some documents, placed. The likeness of two is the sum of the dot products of both parts."""

    lexical: Rows
    dense: Floats

    def affinity(self, group: Ints) -> Floats:
        """Documents by groups: the mean likeness to a group's other members. -1 in `group` is none."""
        members, bounds = by_group(group)
        total = self.dense @ _dense_centres(self.dense, members, bounds).T
        _affinity(total, self, group, members, bounds)
        return total

    def typicality(self, docs: Ints, row: Ints, group: Ints) -> Floats:
        """As `affinity`, to each document's own group alone, and for copies too; 0 where there is no other member.

        `docs` are the documents that were placed, and `row` is each document's place, or its original's, among them.
        """
        return _typicality(self, docs, row, group)


def lexical_part(space: Space, tf: Rows, weight: Floats) -> Rows:
    """`tf` is some rows of `space.tf`, and `weight` by column."""
    return Rows(_unit_rows(tf, weight, (1 - space.blend) ** 0.5), tf.indices, tf.indptr, tf.shape)


def dense_part(space: Space, docs: Ints, tf: Rows, weight: Floats) -> Floats:
    """`tf` is the rows of `space.tf` for `docs`, and `weight` by stem."""
    terms = space.terms
    if space.own is not None:
        dense, has = space.own[docs], np.ones(len(docs), bool)
    elif space.meanings is not None:
        dense = space.meanings.sums(tf, _gist_weight(weight, space.asked, terms.vague, terms.aside))
        has = terms.corpus.english.take(docs)
    else:
        return np.zeros((len(docs), 0), np.float32)
    _centre(dense, has, space.blend**0.5)
    return dense


def with_products(alike: Floats, lexical: Rows) -> Floats:
    """Add the documents' dot products to `alike`, and clear its diagonal."""
    # The query's words, which weigh next to nothing, would cost the most: every pair of documents shares them.
    add_products(alike, *lexical.transposed(fewest=2, least=10 * ASKED)[:3])
    return alike


@compiled
def _gist_weight(weight: Floats, asked: Bools, vague: Bools, aside: Floats) -> Floats:
    scaled = np.empty_like(weight)
    for t in range(len(weight)):
        scaled[t] = 0 if asked[t] else weight[t] * (0.2 if vague[t] else 1 - aside[t])
    return scaled


@reduction
def _centre(rows: Floats, has: Bools, length: float) -> None:
    """Make each row its direction away from the rows' mean direction, at `length`; or zeros, if it `has` none."""
    mean, count = np.zeros(rows.shape[1], np.float32), 0
    for again in (False, True):
        share = np.float32(again / (count + 1))
        for i in range(len(rows)):
            row, squares = rows[i], np.float32(0)
            for j in range(len(row)):
                row[j] -= share * mean[j]
                squares += row[j] * row[j]
            has[i] &= squares > 0
            count += has[i]
            factor = np.float32(has[i] * (length if again else 1) / np.sqrt(squares + 1e-18))
            for j in range(len(row)):
                row[j] *= factor
            for j in range(0 if again else len(row)):
                mean[j] += row[j]


@compiled
def _unit_rows(tf: Rows, weight: Floats, length: float) -> Floats:
    """A row of only the query's words stays next to nothing."""
    data, indices, indptr, _ = tf
    scaled = np.empty_like(data)
    for cell in range(len(data)):
        scaled[cell] = data[cell] * weight[indices[cell]]
    for row in range(len(indptr) - 1):
        squares = np.float32(100 * ASKED)
        for cell in cells(indptr, row):
            squares += scaled[cell] ** 2
        factor = np.float32(length / np.sqrt(squares))
        for cell in cells(indptr, row):
            scaled[cell] *= factor
    return scaled


@compiled
def _dense_centres(dense: Floats, members: Ints, bounds: Ints) -> Floats:
    centres = np.zeros((len(bounds) - 1, dense.shape[1]), np.float32)
    for g in range(len(centres)):
        for row in members[bounds[g] : bounds[g + 1]]:
            for j in range(dense.shape[1]):
                centres[g, j] += dense[row, j]
    return centres


@reduction
def _own_product(points: Points, row: int) -> np.float32:
    (data, _, indptr, _), dense = points
    total = np.float32(0)
    for cell in cells(indptr, row):
        total += data[cell] * data[cell]
    for j in range(dense.shape[1]):
        total += dense[row, j] * dense[row, j]
    return total


@reduction
def _affinity(total: Floats, points: Points, group: Ints, members: Ints, bounds: Ints) -> None:
    """Add to `total` each row's lexical product with the sum of each group's rows, and turn the sums into means."""
    data, indices, indptr, (n_rows, n_columns) = points.lexical
    n_groups = len(bounds) - 1
    slot, n_slots = np.zeros(n_columns, np.int32), 0  # by column; 0 for those that no member has
    for row in members:
        for cell in cells(indptr, row):
            new = slot[indices[cell]] == 0
            n_slots += new
            slot[indices[cell]] += new * n_slots
    width = -(-n_groups // 32) * 32  # whole SIMD blocks
    centres, sums = np.zeros((n_slots + 1, width), np.float32), np.empty(width, np.float32)
    for row in members:
        for cell in cells(indptr, row):
            centres[slot[indices[cell]], group[row]] += data[cell]
    for row in range(n_rows):
        sums[:] = 0
        for cell in cells(indptr, row):
            value, centre = data[cell], slot[indices[cell]]
            for g in range(width):
                sums[g] += value * centres[centre, g]
        own = group[row]
        if own >= 0:
            inside = (total[row, own] + sums[own] - _own_product(points, row)) / max(
                bounds[own + 1] - bounds[own] - 1, 1
            )
        for g in range(n_groups):
            total[row, g] = (total[row, g] + sums[g]) / np.float32(max(bounds[g + 1] - bounds[g], 1))
        if own >= 0:
            total[row, own] = inside


@reduction
def _typicality(points: Points, docs: Ints, row: Ints, group: Ints) -> Floats:
    (data, indices, indptr, (_, n_columns)), dense = points
    members, bounds = by_group(group)
    lexical_sum, dense_sum = np.zeros(n_columns, np.float32), np.zeros(dense.shape[1], np.float32)
    typical = np.zeros(len(group))
    for g in range(len(bounds) - 1):
        own, placed = members[bounds[g] : bounds[g + 1]], 0
        for doc in own:
            if docs[row[doc]] == doc:
                r, placed = row[doc], placed + 1
                for cell in cells(indptr, r):
                    lexical_sum[indices[cell]] += data[cell]
                for j in range(len(dense_sum)):
                    dense_sum[j] += dense[r, j]
        for doc in own[: len(own) * (placed > 1)]:
            r, total = row[doc], np.float32(0)
            itself = np.float32(group[docs[r]] == g)
            for cell in cells(indptr, r):
                total += data[cell] * (lexical_sum[indices[cell]] - itself * data[cell])
            for j in range(len(dense_sum)):
                total += dense[r, j] * (dense_sum[j] - itself * dense[r, j])
            typical[doc] = total / (placed - itself)
        for doc in own:
            for cell in cells(indptr, row[doc]):
                lexical_sum[indices[cell]] = 0
        dense_sum[:] = 0
    return typical
