"""Static English word vectors: rows of a sentence encoder's input table. No network is run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from es_cluster.compiled import Floats, Ints, compiled, reduction
from es_cluster.options import OptionError, Resources
from es_cluster.results import Notice
from es_cluster.text.lexicon import bare
from es_cluster.text.models import ANY_WEIGHTS, first_present
from es_cluster.text.rows import Rows, add_rows, cells
from es_cluster.text.vocabulary import Vocabulary, enrol

_DIMENSIONS = 192  # the principal ones; more cost time and group no better


class WordVectors:
    """In a sum, a vector's length says how much its word matters: those of common words are short."""

    def __init__(self, folder: str) -> None:
        tokenizer = Tokenizer.from_file(str(Path(folder, "tokenizer.json")))
        tokenizer.padding = None
        self._encode = tokenizer.compile().encode
        table = _input_table(folder)
        words = table[len(table) // 15 :: 4].astype(np.float32)  # the first rows are signs and spare slots
        mean = table[len(table) // 15 :].mean(0, np.float32)
        words -= mean
        axes = np.ascontiguousarray(np.linalg.eigh(words.T @ words)[1][:, -min(_DIMENSIONS, table.shape[1] // 4 * 4) :])
        table = table @ axes
        table -= mean @ axes
        rank = np.maximum(np.arange(len(table)) - len(table) // 15.3, 0)  # the table is in order of frequency
        rarity = (np.log1p(rank / 100) / np.log1p(len(table) / 100)).astype(np.float32)
        self._pieces = _meanings(_packed(table, rarity), np.arange(len(table)))

    def of(self, words: list[str]) -> Floats:
        """A row for each lower-case word or phrase: the mean of its pieces, at length 1."""
        return self.meanings(*enrol(words)).directions

    def meanings(self, vocabulary: Vocabulary, numbers: Ints) -> "Meanings":
        return _meanings(vocabulary.table(self._entries, numbers), numbers)

    def _entries(self, words: list[str]) -> NDArray[np.int8]:
        encode, known = self._encode, self._pieces
        pieces = [encode(word if word.isalpha() else bare(word), add_special_tokens=False).ids for word in words]
        counts = np.fromiter(map(len, pieces), np.int32, len(pieces))
        shares, rarity = _shares(np.fromiter(chain.from_iterable(pieces), np.int32), counts, known.rarity)
        return _packed(_sums(shares, known.entries, known.row, known.scale), rarity)


def _input_table(folder: str) -> Floats:
    """A row for each of the tokenizer's pieces. An 8-bit table's offset and scale drop out when it is centred."""
    path = first_present(folder, ANY_WEIGHTS)
    if path and path.suffix == ".onnx":
        import onnx

        tables = [each for each in onnx.load(path).graph.initializer if len(each.dims) == 2]
        return onnx.numpy_helper.to_array(max(tables, key=lambda each: each.dims[0])).astype(np.float32)
    with safe_open(str(path), "numpy") as weights:
        names = [name for name in weights.keys() if name.endswith("word_embeddings.weight")]  # noqa: SIM118
        if not names:
            raise ValueError("model.safetensors has no word_embeddings table")
        table: Floats = weights.get_tensor(names[0])
    return table


@dataclass(frozen=True)
class Meanings:
    """The vectors of some words, left where the vocabulary keeps them. Arrays but `entries` are by word."""

    entries: NDArray[np.int8]  # a vector in bytes, a quarter of the memory to read; then its scale and rarity as floats
    row: Ints
    scale: Floats
    rarity: Floats  # 0 for the commonest words of English, and 1 for those too rare to have a row of their own

    @cached_property
    def directions(self) -> Floats:
        """Every word's vector at length 1."""
        words = np.arange(len(self.row), dtype=np.int32)
        return self.pairs(words, words)

    def pairs(self, left: Ints, right: Ints, n_dimensions: int = _DIMENSIONS) -> Floats:
        """The direction of each pair of words together, in the leading dimensions."""
        return _pairs(self.entries, self.row, self.scale, left, right, n_dimensions)

    def sums(self, counts: Rows, weight: Floats) -> Floats:
        """Each row's weighted sum of its words' vectors. Columns past the words, such as pairs, have none."""
        return _sums(counts, self.entries, self.row, weight[: len(self.row)] * self.scale)


def _meanings(entries: NDArray[np.int8], row: Ints) -> Meanings:
    return Meanings(entries, row, *_extras(entries.view(np.float32), row))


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
    placed[given] = unit(rows)
    return placed


def unit(rows: Floats) -> Floats:
    """Rows scaled to length 1; a row of zeros stays so."""
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return scaled


def missing_vectors(resources: Resources) -> tuple[Notice, ...]:
    """A warning if vectors were wanted and could not be had."""
    reason = f"Word vectors are missing, so short texts group less well: {resources.vectors_problem}"
    return (Notice("no_word_vectors", reason),) if resources.vectors_problem else ()


_load = cache(WordVectors)


@compiled
def _shares(pieces: Ints, counts: Ints, piece_rarity: Floats) -> tuple[Rows, Floats]:
    """Words by pieces, each row summing to 1, and each word's rarity."""
    share, ends = np.empty(len(pieces), np.float32), np.zeros(len(counts) + 1, np.int32)
    rarity = np.empty(len(counts), np.float32)
    for word in range(len(counts)):
        ends[word + 1] = ends[word] + counts[word]
        rarity[word] = piece_rarity[pieces[ends[word]]] if counts[word] == 1 else 1
        for cell in range(ends[word], ends[word + 1]):
            share[cell] = 1 / counts[word]
    return Rows(share, pieces, ends, (len(counts), len(piece_rarity))), rarity


@reduction
def _packed(vectors: Floats, rarity: Floats) -> NDArray[np.int8]:
    entries = np.empty((len(vectors), vectors.shape[1] + 8), np.int8)
    extras = entries.view(np.float32)
    for word in range(len(vectors)):
        most = np.float32(1e-9)
        for j in range(vectors.shape[1]):
            most = max(most, abs(vectors[word, j]))
        scale = most / np.float32(127)
        for j in range(vectors.shape[1]):
            entries[word, j] = np.int32(np.rint(vectors[word, j] / scale))
        extras[word, -2], extras[word, -1] = scale, 1 - rarity[word]  # so that a row of zeros is a rare word
    return entries


@compiled
def _extras(entries: Floats, row: Ints) -> tuple[Floats, Floats]:
    scale, rarity = np.empty(len(row), np.float32), np.empty(len(row), np.float32)
    for word in range(len(row)):
        scale[word], rarity[word] = entries[row[word], -2], 1 - entries[row[word], -1]
    return scale, rarity


@reduction
def _pairs(entries: Ints, row: Ints, scale: Floats, left: Ints, right: Ints, n_dimensions: int) -> Floats:
    first = max(entries.shape[1] - 8 - n_dimensions, 0)  # the leading ones come last
    sums = np.empty((len(left), entries.shape[1] - 8 - first), np.float32)
    for i in range(len(left)):
        a, b, p, q = entries[row[left[i]], first:], entries[row[right[i]], first:], scale[left[i]], scale[right[i]]
        squares = np.float32(1e-18)
        for j in range(sums.shape[1]):
            sums[i, j] = p * np.float32(a[j]) + q * np.float32(b[j])
            squares += sums[i, j] ** 2
        factor = 1 / np.sqrt(squares)
        for j in range(sums.shape[1]):
            sums[i, j] *= np.float32(factor)
    return sums


@reduction
def _sums(counts: Rows, entries: Ints, row: Ints, weight: Floats) -> Floats:
    data, indices, indptr, (n_rows, _) = counts
    sums = np.zeros((n_rows, entries.shape[1] - 8), np.float32)
    source, factor = np.empty(len(data) + 4, np.uint32), np.empty(len(data) + 4, np.float32)
    for doc in range(n_rows):
        n = 0
        for cell in cells(indptr, doc):
            word = min(indices[cell], len(row) - 1)
            source[n], factor[n] = row[word], data[cell] * weight[word]
            n += (word == indices[cell]) & (weight[word] != 0)
        for i in range(n, n + 3):
            source[i], factor[i] = 0, 0
        add_rows(sums[doc], entries, source, factor, 0, n)
    return sums
