"""Remembers facts about words between requests: a stem, a vector, a part of speech.

A word is looked up by its digest once a request, for its number. Every fact is then an array read, and only a word
that is new ever becomes a string.
"""

import secrets
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from es_cluster.arrays import Ints
from es_cluster.kernels.numbering import enter, number
from es_cluster.kernels.scanning import digest_words

Fact = Callable[[list[str]], NDArray[Any]]  # a value, or a row, for each lower-case word

SEED = secrets.randbits(63)  # of the digests; it is secret, so that nobody can write a word that passes for another
_BATCH = 2_000
_CAPACITY = 250_000  # words; a full vocabulary gives way to an empty one, and lives on only in unfinished requests


class Vocabulary:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._words: list[str] = []
        self._slots, self._digests = np.zeros(2 << capacity.bit_length(), np.int32), np.zeros(capacity + 2, np.int64)
        self._facts: dict[Fact, tuple[NDArray[Any], NDArray[np.bool_]]] = {}

    def spell(self, numbers: Ints) -> list[str]:
        return list(map(self._words.__getitem__, numbers.tolist()))

    def table(self, fact: Fact, numbers: Ints) -> NDArray[Any]:
        """The fact by word number, worked out for at least these; -1 is no word, and has zeros.

        `fact` must be the same function each time.
        """
        with _lock:
            if fact not in self._facts:
                like = fact(["a"])
                values = np.zeros((self._capacity + 1, *like.shape[1:]), like.dtype)
                self._facts[fact] = values, np.arange(self._capacity + 1) == self._capacity
            values, known = self._facts[fact]
            new = numbers[~known.take(numbers)]
            for start in range(0, len(new), _BATCH):
                batch = new[start : start + _BATCH]
                values[batch] = fact(self.spell(batch))
                known[batch] = True
        return values

    def look_up(self, fact: Fact, numbers: Ints) -> NDArray[Any]:
        return self.table(fact, numbers).take(numbers, axis=0)

    def has_room(self, n_words: int) -> bool:
        return len(self._words) + n_words <= self._capacity

    def add(self, digests: Ints, spell: Callable[[Ints], list[str]]) -> Ints:
        numbers, new = enter(digests, self._slots, self._digests, len(self._words))
        if len(new):
            self._words += spell(new)
        return numbers.astype(np.int64)


def enrol_digests(digests: Ints, spell: Callable[[Ints], list[str]]) -> tuple[Vocabulary, Ints]:
    """The vocabulary that now holds these distinct words, and their numbers in it. `spell` takes positions."""
    global _current
    with _lock:
        if _current is None or not _current.has_room(len(digests)):
            _current = Vocabulary(max(_CAPACITY, len(digests)))
        # If adding fails halfway, as when memory runs out, the half-filled vocabulary is not used again.
        vocabulary, _current = _current, None
        numbers = vocabulary.add(digests, spell)
        _current = vocabulary
    return vocabulary, numbers


def enrol(words: list[str]) -> tuple[Vocabulary, Ints]:
    """As `enrol_digests`, for any lower-case words or phrases."""
    mixed = digests(words, SEED)
    word, first = number(mixed)
    vocabulary, numbers = enrol_digests(mixed[first], lambda new: [words[i] for i in first[new].tolist()])
    return vocabulary, numbers[word]


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.int32)


def digests(words: list[str], seed: int) -> Ints:
    return digest_words(code_points("".join(words)), np.fromiter(map(len, words), np.int64, len(words)), seed)


_lock = threading.Lock()
_current: Vocabulary | None = None
