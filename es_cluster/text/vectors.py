"""Static English word vectors: rows of a sentence encoder's input table. No network is run."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.options import OptionError, Resources
from es_cluster.results import Notice
from es_cluster.text.lexicon import WordCache, bare

_DIMENSIONS = 192  # the principal ones; more cost time and group no better
_END = (-1).to_bytes(4, "little", signed=True)


class WordVectors:
    """A vector's length says how much its word matters: those of common words are short."""

    def __init__(self, folder: str) -> None:
        tokenizer = Tokenizer.from_file(str(Path(folder, "tokenizer.json")))
        tokenizer.padding = None
        encode = tokenizer.compile().encode
        with safe_open(str(Path(folder, "model.safetensors")), "numpy") as weights:
            names = [name for name in weights.keys() if name.endswith("word_embeddings.weight")]  # noqa: SIM118
            if not names:
                raise ValueError("model.safetensors has no word_embeddings table")
            table = weights.get_tensor(names[0]).astype(np.float32, copy=False)
        words = table[len(table) // 15 :]  # the first rows are signs and spare slots
        table -= words.mean(0)
        axes = np.linalg.eigh(words[::4].T @ words[::4])[1][:, -_DIMENSIONS:]
        self._table = table @ np.ascontiguousarray(axes)
        rank = np.maximum(np.arange(len(table)) - len(table) // 15.3, 0)  # the table is in order of frequency
        self._rarity = (np.log1p(rank / 100) / np.log1p(len(table) / 100)).astype(np.float32)
        self._pieces = WordCache(
            lambda word: np.array(encode(bare(word), add_special_tokens=False).ids, "<i4").tobytes() + _END
        )

    def of(self, words: list[str]) -> Floats:
        """A row for each lower-case word or phrase: the mean of its pieces."""
        return _means(self._table, self._read(words), len(words))

    def with_rarity(self, words: list[str]) -> tuple[Floats, Floats]:
        """Also each word's rarity: 0 for the commonest in English, and 1 for those with no row of their own."""
        pieces = self._read(words)
        ends = np.flatnonzero(pieces < 0)
        whole = (pieces[ends - 2] < 0) if len(pieces) > 1 else False
        return _means(self._table, pieces, len(words)), np.where(whole, self._rarity[pieces[ends - 1]], 1)

    def _read(self, words: list[str]) -> Ints:
        return np.frombuffer(b"".join(map(self._pieces.__getitem__, words)), "<i4")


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
def _means(table: Floats, pieces: Ints, n_words: int) -> Floats:
    rows = np.zeros((n_words, table.shape[1]), np.float32)
    word = count = 0
    for piece in pieces:
        row = rows[word]
        if piece >= 0:
            source = table[piece]
            for j in range(len(row)):
                row[j] += source[j]
            count += 1
        else:
            if count > 1:
                for j in range(len(row)):
                    row[j] *= np.float32(1 / count)
            word, count = word + 1, 0
    return rows
