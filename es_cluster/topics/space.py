"""Documents as vectors: weighted terms, blended with word vectors or the documents' own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled, reduction
from es_cluster.graph.similarity import add_products
from es_cluster.text import lexicon
from es_cluster.text.rows import Rows
from es_cluster.text.terms import SHORT, Terms
from es_cluster.text.tokens import LOWER
from es_cluster.text.vectors import Meanings, WordVectors, own_vectors
from es_cluster.topics.tuning import Tuning

_OWN_SHARE = 0.5  # of the likeness, when documents bring their own vectors
_ASKED = 1e-4  # the weight of the query's terms: nothing in a document, but enough to keep their place in the graph


@dataclass(frozen=True)
class Space:
    """What is known of the terms before any grouping."""

    terms: Terms
    tf: Rows
    prior: Floats  # by column: its weight but for idf and topicality
    asked: Bools  # by column: made of the query's words
    meanings: Meanings | None  # by stem
    own: Floats | None  # by document
    blend: float  # the share of the likeness that comes from `meanings` or `own`


@dataclass(frozen=True)
class Points:
    """Some documents, placed. The likeness of two is the sum of the dot products of both parts."""

    lexical: Rows
    dense: Floats

    def likeness(self) -> Floats:
        """Documents by documents, with a zero diagonal."""
        alike = self.dense @ self.dense.T
        add_products(alike, *self.lexical.transposed(fewest=2)[:3])
        return alike

    def affinity(self, group: Ints, n_groups: int) -> Floats:
        """Documents by groups: the mean likeness to a group's other members. -1 in `group` is none."""
        member = (group[:, None] == np.arange(n_groups)).astype(np.float32)
        total, itself = _to_centres(
            self.lexical.data,
            self.lexical.indices,
            self.lexical.indptr,
            group.astype(np.int32),
            self.lexical.shape[1],
            n_groups,
        )
        total += self.dense @ (self.dense.T @ member)
        itself += np.einsum("ij,ij->i", self.dense, self.dense)
        mean: Floats = (total - member * itself[:, None]) / np.maximum(member.sum(0) - member, 1)
        return mean


def build_space(
    terms: Terms, query: Ints, vectors: WordVectors | None, own: Sequence[Sequence[float] | None], tuning: Tuning
) -> Space:
    corpus, n_stems = terms.corpus, terms.corpus.n_stems
    prior = ((terms.uses + 1) / (terms.df + np.float32(1))) ** tuning.burst
    prior *= (1 + tuning.title * terms.titled) * (1 + tuning.name * terms.named) * (1 - 0.9 * terms.aside)
    prior[terms.vague] *= 0.2
    prior[n_stems:] *= np.where(terms.version[n_stems:], 1, tuning.pair)
    if terms.length <= SHORT:  # in a product's title the model is the point
        prior[terms.version] *= 2
        prior[corpus.stem[(corpus.kind == lexicon.CODE) & (corpus.tokens.case != LOWER)]] *= 2
    meanings, blend = None, 0.0
    if vectors and corpus.language == "en":
        meanings = vectors.meanings(corpus.tokens.vocabulary, corpus.tokens.numbers[terms.word])
        factor = (meanings.rarity + 0.1) ** (tuning.rarity / 2)
        prior *= factor[terms.left] * factor[terms.right]
        blend = tuning.blend / (1 + (terms.length / tuning.half_blend_at) ** 2)
    asked = terms.made_of(query)
    prior[asked] = _ASKED
    counts = terms.rows.data
    tf = terms.rows._replace(data=np.minimum(1 + np.log(np.maximum(counts, 1)), counts) ** np.float32(tuning.repeats))
    placed = own_vectors(own)
    return Space(terms, tf, prior.astype(np.float32), asked, meanings, placed, blend if placed is None else _OWN_SHARE)


def place(space: Space, docs: Ints, tf: Rows, weight: Floats, gist_weight: Floats) -> Points:
    """`tf` is the rows of `space.tf` for `docs`; the weights are by column."""
    data = _unit_rows(tf.data, tf.indices, tf.indptr, weight.astype(np.float32), np.float32((1 - space.blend) ** 0.5))
    dense: Floats = np.zeros((len(docs), 0), np.float32)
    if space.own is not None:
        dense = space.own[docs]
    elif space.meanings is not None:
        terms = space.terms
        gist_weight = np.where(space.asked, 0, gist_weight * np.where(terms.vague, 0.2, 1 - terms.aside)).astype(
            np.float32
        )
        dense = space.meanings.sums(tf, gist_weight)
        dense[~terms.corpus.english[docs]] = 0
    if dense.size:
        _centre(dense, np.float32(space.blend**0.5))
    return Points(tf._replace(data=data), dense)


@reduction
def _centre(rows: Floats, length: np.float32) -> None:
    """Make each row its direction away from the rows' mean direction, at `length`. A row of zeros stays so."""
    mean, has = np.zeros(rows.shape[1], np.float32), np.zeros(len(rows), np.bool_)
    for again in (False, True):
        share = np.float32(again / (has.sum() + 1))
        for i in range(len(rows)):
            row, squares = rows[i], np.float32(0)
            if again and not has[i]:
                continue
            for j in range(len(row)):
                row[j] -= share * mean[j]
                squares += row[j] * row[j]
            has[i] = squares > 0
            factor = np.float32((length if again else 1) / np.sqrt(squares + 1e-18))
            for j in range(len(row)):
                row[j] *= factor
            for j in range(0 if again else len(row)):
                mean[j] += row[j]


@compiled
def _unit_rows(data: Floats, indices: Ints, indptr: Ints, weight: Floats, length: np.float32) -> Floats:
    """A row of only the query's words stays next to nothing."""
    scaled = np.empty_like(data)
    for row in range(len(indptr) - 1):
        squares = 100 * _ASKED
        for cell in range(indptr[row], indptr[row + 1]):
            scaled[cell] = data[cell] * weight[indices[cell]]
            squares += scaled[cell] ** 2
        factor = length / np.sqrt(squares)
        for cell in range(indptr[row], indptr[row + 1]):
            scaled[cell] *= factor
    return scaled


@compiled
def _to_centres(
    data: Floats, indices: Ints, indptr: Ints, group: Ints, n_columns: int, n_groups: int
) -> tuple[Floats, Floats]:
    """Each row's dot product with the sum of each group's rows, and with itself."""
    centres = np.zeros((n_columns, n_groups), np.float32)
    total, itself = np.zeros((len(group), n_groups), np.float32), np.zeros(len(group), np.float32)
    for row in range(len(group)):
        if group[row] >= 0:
            for cell in range(indptr[row], indptr[row + 1]):
                centres[indices[cell], group[row]] += data[cell]
    for row in range(len(group)):
        sums = total[row]
        for cell in range(indptr[row], indptr[row + 1]):
            value, centre = data[cell], centres[indices[cell]]
            itself[row] += value * value
            for g in range(n_groups):
                sums[g] += value * centre[g]
    return total, itself
