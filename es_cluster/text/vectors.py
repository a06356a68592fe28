"""Static English word vectors: rows of a sentence encoder's input table. No network is run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.options import OptionError, Resources
from es_cluster.results import Notice
from es_cluster.text.lexicon import bare
from es_cluster.text.rows import Rows
from es_cluster.text.vocabulary import Vocabulary, enrol

_DIMENSIONS = 192  # the principal ones; more cost time and group no better


class WordVectors:
    """A vector's length says how much its word matters: those of common words are short."""

    def __init__(self, folder: str) -> None:
        tokenizer = Tokenizer.from_file(str(Path(folder, "tokenizer.json")))
        tokenizer.padding = None
        self._encode = tokenizer.compile().encode
        with safe_open(str(Path(folder, "model.safetensors")), "numpy") as weights:
            names = [name for name in weights.keys() if name.endswith("word_embeddings.weight")]  # noqa: SIM118
            if not names:
                raise ValueError("model.safetensors has no word_embeddings table")
            table = weights.get_tensor(names[0])
        words = table[len(table) // 15 :: 4].astype(np.float32)  # the first rows are signs and spare slots
        mean = table[len(table) // 15 :].mean(0, np.float32)
        words -= mean
        axes = np.ascontiguousarray(np.linalg.eigh(words.T @ words)[1][:, -_DIMENSIONS:])
        self._table = table @ axes
        self._table -= mean @ axes
        rank = np.maximum(np.arange(len(table)) - len(table) // 15.3, 0)  # the table is in order of frequency
        self._rarity = (np.log1p(rank / 100) / np.log1p(len(table) / 100)).astype(np.float32)

    def of(self, words: list[str]) -> Floats:
        """A row for each lower-case word or phrase: the mean of its pieces."""
        return self.meanings(*enrol(words)).rows(np.arange(len(words)))

    def meanings(self, vocabulary: Vocabulary, numbers: Ints) -> "Meanings":
        entries = vocabulary.table(self._entries, numbers)
        scale, rarity = entries[numbers, -8:].view(np.float32).T
        return Meanings(entries, numbers, scale.copy(), rarity)

    def _entries(self, words: list[str]) -> NDArray[np.int8]:
        """A word's vector in bytes, a quarter of the memory to read, then its scale and its rarity as floats."""
        pieces = [self._encode(bare(word), add_special_tokens=False).ids for word in words]
        counts = np.fromiter(map(len, pieces), np.int32, len(pieces))
        flat = np.fromiter(chain.from_iterable(pieces), np.int32)
        rows = _means(self._table, flat, counts)
        scale = np.maximum(np.abs(rows).max(1), 1e-9) / 127
        rarity = np.where(counts == 1, self._rarity[np.append(flat, 0)[np.cumsum(counts) - counts]], 1)
        extras = np.stack([scale, rarity], axis=1).astype(np.float32).view(np.int8)
        return np.hstack([np.rint(rows / scale[:, None]).astype(np.int8), extras])


@dataclass(frozen=True)
class Meanings:
    """The vectors of some words, left where the vocabulary keeps them. Arrays but `entries` are by word."""

    entries: NDArray[np.int8]
    row: Ints
    scale: Floats
    rarity: Floats  # 0 for the commonest words of English, and 1 for those too rare to have a row of their own

    def rows(self, words: Ints) -> Floats:
        rows: Floats = self.entries[self.row[words], :-8] * self.scale[words, None]
        return rows

    def sums(self, counts: Rows, weight: Floats) -> Floats:
        """Each row's weighted sum of its words' vectors. Columns past the words, such as pairs, have none."""
        weight = weight[: len(self.row)] * self.scale
        return _sums(counts.data, counts.indices, counts.indptr, self.entries, self.row, weight.astype(np.float32))


def word_vectors(resources: Resources) -> WordVectors | None:
    return _load(resources.vectors_folder) if resources.vectors_folder else None


def own_vectors(own: Sequence[Sequence[float] | None]) -> Floats | None:
    """The documents' own vectors at length 1, with zeros for a document that has none. None if none has."""
    given = [doc for doc, vector in enumerate(own) if vector is not None]
    if not given:
        return None
    try:
        rows = np.array([own[doc] for doc in given], np.float32)
    except (TypeError, ValueError):
        rows = np.empty(0, np.float32)
    if rows.ndim != 2 or not np.isfinite(rows).all():
        raise OptionError("option [vector_field]: the vectors must be lists of finite numbers, all of one length")
    placed = np.zeros((len(own), rows.shape[1]), np.float32)
    placed[given] = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return placed


def missing_vectors(resources: Resources) -> tuple[Notice, ...]:
    """A warning if vectors were wanted and could not be had."""
    reason = f"Word vectors are missing, so short texts group less well: {resources.vectors_problem}"
    return (Notice("no_word_vectors", reason),) if resources.vectors_problem else ()


_load = cache(WordVectors)


@compiled
def _means(table: Floats, pieces: Ints, counts: Ints) -> Floats:
    rows, piece = np.zeros((len(counts), table.shape[1]), np.float32), 0
    for word in range(len(counts)):
        for _ in range(counts[word]):
            row, source, share = rows[word], table[pieces[piece]], np.float32(1 / counts[word])
            for j in range(len(row)):
                row[j] += share * source[j]
            piece += 1
    return rows


@compiled
def _sums(data: Floats, indices: Ints, indptr: Ints, entries: Ints, row: Ints, weight: Floats) -> Floats:
    sums = np.zeros((len(indptr) - 1, entries.shape[1] - 8), np.float32)
    for doc in range(len(sums)):
        total = sums[doc]
        for cell in range(indptr[doc], indptr[doc + 1]):
            if indices[cell] < len(row):
                factor, meaning = data[cell] * weight[indices[cell]], entries[row[indices[cell]]]
                for j in range(len(total)):
                    total[j] += factor * np.float32(meaning[j])
    return sums
