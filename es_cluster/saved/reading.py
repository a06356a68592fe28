"""Turns documents into points, each without regard to the others, so that its topic never depends on its company."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from msgspec.structs import replace

from es_cluster.arrays import Floats, Ints, Sparse
from es_cluster.documents import Document, with_usable_vectors
from es_cluster.saved.file import Space
from es_cluster.saved.sample import shortened
from es_cluster.text.corpus import Corpus, analyse
from es_cluster.text.encoder import Encoder, openings
from es_cluster.text.tokens import GLUED, SPACE
from es_cluster.text.vectors import own_vectors, unit
from es_cluster.topics.points import Points

PROBE = "Where is the parcel that I ordered last week?"


@dataclass(frozen=True)
class Counted:
    """The terms of some documents. A column is a stem, or a pair of neighbouring stems."""

    corpus: Corpus
    tf: Sparse  # documents by columns
    keys: Ints  # by column, ascending: the same in any list. Those of pairs are negative.
    first: Ints  # by column: a token at which it begins

    def spell(self, columns: Ints, *, as_written: bool = False) -> list[str]:
        """In lower case. A pair has a space in it, unless it is wanted `as_written` and has none there."""
        tokens, first = self.corpus.tokens, self.first[columns]
        second = np.minimum(first + 1, len(tokens.word) - 1)
        left, right = (tokens.vocabulary.spell(tokens.numbers[tokens.word[at]]) for at in (first, second))
        spaced = (tokens.gap[second] != GLUED) | (not as_written)
        parts = zip(left, right, (self.keys[columns] < 0).tolist(), spaced.tolist(), strict=True)
        return [f"{a}{' ' * space}{b}" if is_pair else a for a, b, is_pair, space in parts]


def count_terms(documents: Sequence[Document], language: str, keep_words: Sequence[str]) -> Counted:
    corpus = analyse([shortened(document) for document in documents], language, keep_words=keep_words)
    is_term, key = corpus.term >= 0, corpus.keys[corpus.stem]
    words = np.flatnonzero(is_term)
    pairs = np.flatnonzero(is_term[:-1] & is_term[1:] & (corpus.tokens.gap[1:] <= SPACE))
    at = np.append(words, pairs)
    keys, first, column = np.unique(
        np.append(key[words], _pair_keys(key[pairs], key[pairs + 1])), return_index=True, return_inverse=True
    )
    tf = sp.csr_array((corpus.weight[at], (corpus.doc[at], column)), shape=(len(documents), len(keys)))
    tf.data = np.minimum(1 + np.log(np.maximum(tf.data, 1)), tf.data)
    return Counted(corpus, tf, keys, at[first])


def keys_of(terms: Sequence[str], language: str) -> Ints:
    """The file holds words, not their keys, so that it outlasts a change of stemmer or hash."""
    corpus = analyse([Document(((term, 1.0),)) for term in terms], language)
    key = np.append(corpus.keys[corpus.stem], [0, 0])
    bounds = corpus.doc.searchsorted(np.arange(len(terms) + 1))
    start, length = bounds[:-1], np.diff(bounds)
    return np.select([length == 1, length == 2], [key[start], _pair_keys(key[start], key[start + 1])], 0)


def _pair_keys(left: Ints, right: Ints) -> Ints:
    keys: Ints = -1 - ((left.astype(np.int64) * 1_000_003 + right) & (1 << 62) - 1)
    return keys


def places(known: Ints, keys: Ints) -> Ints:
    """Where each of `keys` stands in the ascending `known`; `len(known)` if it is not there."""
    at = known.searchsorted(keys)
    return np.where(np.append(known, 0)[at] == keys, at, len(known))


def read_vectors(documents: Sequence[Document], encoder: Encoder | None) -> Floats | None:
    """The encoder's vectors, or else the documents' own if they have any. A blank text has zeros."""
    if encoder is None:
        return own_vectors([document.vector for document in with_usable_vectors(documents)[0]])
    texts = openings(documents)
    vectors: Floats = encoder.encode(texts) * np.array([any(map(str.isalpha, text)) for text in texts], bool)[:, None]
    return vectors


@dataclass(frozen=True)
class Reader:
    space: Space
    encoder: Encoder | None

    @cached_property
    def _weights(self) -> tuple[Ints, Floats]:
        keys, first = np.unique(keys_of(list(self.space.weights), self.space.language), return_index=True)
        return keys, np.append(np.array(list(self.space.weights.values()))[first], self.space.rare_weight)

    def read(self, documents: Sequence[Document]) -> tuple[Counted, Points]:
        counted = count_terms(documents, self.space.language, self.space.keep_words)
        return counted, self.points(counted, self._vectors(documents))

    def points(self, counted: Counted, vectors: Floats | None) -> Points:
        space, (known, weights) = self.space, self._weights
        weight = weights[places(known, counted.keys)] * np.where(counted.keys < 0, space.pair, 1)
        centred = np.zeros((counted.corpus.n_docs, len(space.mean)), np.float32)
        if vectors is not None:
            present = vectors.any(1)
            centred[present] = unit(vectors[present] - np.array(space.mean, np.float32)) * space.vector_share**0.5
        return Points.of(counted.tf, weight.astype(np.float32), centred)

    def _vectors(self, documents: Sequence[Document]) -> Floats | None:
        if not (length := len(self.space.mean)):
            return None
        if self.encoder is None:  # a vector of another length is from another model
            documents = [one if has_vector(one, length) else replace(one, vector=None) for one in documents]
        return read_vectors(documents, self.encoder)


def has_vector(document: Document, length: int) -> bool:
    return document.vector is not None and np.shape(np.asarray(document.vector, object)) == (length,)
