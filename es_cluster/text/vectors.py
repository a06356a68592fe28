"""Static English word vectors, which are rows of a sentence encoder's input table; and the documents' own vectors."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from es_cluster.arrays import Floats, Ints
from es_cluster.options import Resources
from es_cluster.results import Notice
from es_cluster.text.lexicon import bare
from es_cluster.text.models import ANY_WEIGHTS, TOKENIZER, first_present
from es_cluster.text.vocabulary import Vocabulary, enrol

_DIMENSIONS = 192  # the principal ones; more cost time and group no better
_FIRST_WORD = 1 / 15.3  # of BERT's table: signs and spare slots come first, then words in order of frequency


class WordVectors:
    """In a sum, a vector's length says how much its word matters: those of common words are short."""

    def __init__(self, folder: str) -> None:
        tokenizer = Tokenizer.from_file(str(Path(folder, TOKENIZER)))
        tokenizer.padding = None
        self._encode = tokenizer.compile().encode
        table = _input_table(folder)
        first = int(_FIRST_WORD * len(table))
        table -= table[first:].mean(0)
        some = table[first::4]
        self._pieces = table @ np.linalg.eigh(some.T @ some)[1][:, -_DIMENSIONS:]
        rank = np.maximum(np.arange(len(table)) - first, 0)
        self._piece_rarity = (np.log1p(rank / 100) / np.log1p(len(table) / 100)).astype(np.float32)

    def of(self, words: list[str]) -> Floats:
        """A row of length 1 for each lower-case word or phrase."""
        return unit(self.look_up(*enrol(words)))

    def rarity(self, words: list[str]) -> Floats:
        """0 for the commonest words of English, and 1 for those too rare to have a row of their own in the table."""
        return self.rarity_of(*enrol(words))

    def look_up(self, vocabulary: Vocabulary, numbers: Ints) -> Floats:
        """The vectors of a vocabulary's words, at their own length."""
        table = vocabulary.table(self._entries, numbers)
        vectors: Floats = table["vector"][numbers] * table["scale"][numbers, None]
        return vectors

    def rarity_of(self, vocabulary: Vocabulary, numbers: Ints) -> Floats:
        rarity: Floats = vocabulary.table(self._entries, numbers)["rarity"][numbers]
        return rarity

    def _entries(self, words: list[str]) -> NDArray[np.void]:
        """A word's vector is the mean of its pieces'. It is kept as bytes and a scale, in a quarter of the memory."""
        split = [self._encode(word if word.isalpha() else bare(word), add_special_tokens=False).ids for word in words]
        counts, pieces = np.array(list(map(len, split))), np.fromiter(chain.from_iterable(split), np.int32)
        cells = (1 / counts.repeat(counts)).astype(np.float32), pieces, np.append(0, counts.cumsum())
        shares = sp.csr_array(cells, shape=(len(words), len(self._pieces)))
        vectors = shares @ self._pieces
        entries = np.empty(len(words), [("vector", np.int8, vectors.shape[1]), ("scale", "f4"), ("rarity", "f4")])
        entries["scale"] = np.maximum(abs(vectors).max(1), 1e-9) / 127
        entries["vector"] = np.rint(vectors / entries["scale"][:, None])
        entries["rarity"] = np.where(counts == 1, shares @ self._piece_rarity, 1)
        return entries


def _input_table(folder: str) -> Floats:
    """A row for each of the tokenizer's pieces. An 8-bit table's offset drops out when it is centred."""
    path = first_present(folder, ANY_WEIGHTS)
    if path and path.suffix == ".onnx":
        import onnx

        tables = [each for each in onnx.load(path).graph.initializer if len(each.dims) == 2]
        return onnx.numpy_helper.to_array(max(tables, key=lambda each: each.dims[0])).astype(np.float32)
    with safe_open(str(path), "numpy") as weights:
        names = [name for name in weights.keys() if name.endswith("word_embeddings.weight")]  # noqa: SIM118
        if not names:
            raise ValueError("model.safetensors has no word_embeddings table")
        return np.array(weights.get_tensor(names[0]), np.float32)


def word_vectors(resources: Resources) -> WordVectors | None:
    return _load(resources.vectors_folder) if resources.vectors_folder else None


def missing_vectors(resources: Resources) -> tuple[Notice, ...]:
    """A warning if vectors were wanted and could not be had."""
    reason = f"Word vectors are missing, so short texts group less well: {resources.vectors_problem}"
    return (Notice("no_word_vectors", reason),) if resources.vectors_problem else ()


def own_vectors(own: Sequence[Sequence[float] | None]) -> Floats | None:
    """The documents' own vectors at length 1, with zeros for a document that has none. None if none has.

    They must have passed `documents.with_usable_vectors`.
    """
    given = [doc for doc, vector in enumerate(own) if vector is not None]
    if not given:
        return None
    rows = unit(np.array([own[doc] for doc in given], np.float32))
    placed = np.zeros((len(own), rows.shape[1]), np.float32)
    placed[given] = rows
    return placed


def unit(rows: Floats) -> Floats:
    """Rows scaled to length 1; a row of zeros stays so."""
    scaled: Floats = rows / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-12)[:, None]
    return scaled


_load = cache(WordVectors)
