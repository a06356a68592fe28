"""What is known of the documents before any grouping: the weights of their terms, and their vectors."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints, Sparse
from es_cluster.documents import Document
from es_cluster.kernels.products import sparse_product
from es_cluster.text.encoder import Encoder, openings
from es_cluster.text.terms import Terms
from es_cluster.text.vectors import WordVectors, own_vectors, unit
from es_cluster.topics.tuning import USUAL_LIST, Tuning

MOST_COMPARED = 3_000  # documents whose every pair is compared
# Encoding a text costs about as much as its characters plus _TEXT_COST. _BUDGET is under a second of one core, and is
# for a list of up to 1,000 documents. It grows with the root of a longer list's size.
_BUDGET, _TEXT_COST = 90_000, 30


@dataclass(frozen=True)
class Space:
    terms: Terms
    tf: Sparse  # documents by columns
    prior: Floats  # by column: its weight, but for what depends on which documents are being grouped
    asked: Bools  # by column: made of the query's words
    rarity: Floats  # by stem, from 0 to 1: in English, or a middling value where that is not known
    gist: Floats  # by document: the direction of the sum of its word vectors; no columns if there are none
    meaning: Floats | None  # by document: the encoder's vector or its own; zeros where it has none


def build_space(
    terms: Terms, query: Ints, vectors: WordVectors | None, meaning: Floats | None, tuning: Tuning
) -> Space:
    corpus, counts = terms.corpus, terms.counts
    tf = with_cells(counts, np.minimum(1 + np.log(np.maximum(counts.data, 1)), counts.data) ** tuning.repeats)
    asked = terms.made_of(query)
    rarity, gist = np.full(corpus.n_stems, 0.6, np.float32), np.zeros((corpus.n_docs, 0), np.float32)
    if vectors and corpus.language == "en":
        # Most new words stand in one document. Short texts need them all; articles have words enough without.
        needed = terms.df[: corpus.n_stems] >= (1 if terms.length < 50 else 2)
        stems = np.flatnonzero(needed & ~asked[: corpus.n_stems])
        words = corpus.tokens.vocabulary, corpus.tokens.numbers[terms.word[stems]]
        rarity[stems] = vectors.rarity_of(*words)
        gist = unit(sparse_product(tf[:, stems], vectors.look_up(*words)))
        gist[~corpus.english] = 0

    prior = ((terms.uses + 1) / (terms.df + 1)) ** tuning.burst
    prior *= ((rarity[terms.left] + 0.1) * (rarity[terms.right] + 0.1)) ** (tuning.rarity / 2)
    prior *= (1 + (tuning.name - 1) * terms.named) * (1 - terms.aside)
    prior[corpus.n_stems :] *= np.where(terms.version[corpus.n_stems :], 1, tuning.pair)
    prior[asked] = 0
    return Space(terms, tf, prior.astype(np.float32), asked, rarity, gist, meaning)


def read_meaning(documents: Sequence[Document], docs: Ints, encoder: Encoder | None) -> Floats | None:
    """By document: its own vector if the list has them, or else the encoder's, for as many of `docs` as time allows.

    The documents come in the order of their hashes, so the first are a fair sample.
    """
    own = own_vectors([document.vector for document in documents])
    if own is not None or encoder is None:
        return own
    # What grew since a baseline may be a few dozen texts, which a sample would lose.
    most, budget = (None, 2.5 * _BUDGET) if any(one.span for one in documents) else (MOST_COMPARED, _BUDGET)
    texts = openings([documents[doc] for doc in docs[:most].tolist()])
    spent = np.cumsum([len(text) + _TEXT_COST for text in texts])
    count = max(USUAL_LIST, int(np.count_nonzero(spent <= budget * max(1, len(docs) / 1_000) ** 0.5)))
    meaning = np.zeros((len(documents), encoder.dimensions), np.float32)
    meaning[docs[:count]] = encoder.encode(texts[:count])
    return meaning


def with_cells(matrix: Sparse, data: Floats) -> Sparse:
    """The same matrix with other values in its cells."""
    other = copy.copy(matrix)  # scipy's constructor would check the structure again
    other.data = data.astype(np.float32, copy=False)
    return other
