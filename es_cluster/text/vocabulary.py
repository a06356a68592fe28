"""Remembers facts about words between requests: a stem, a vector, a part of speech.

A word is looked up by its spelling once a request, for its number. Every fact is then an array read.
"""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from es_cluster.compiled import Ints

Fact = Callable[[list[str]], NDArray[Any]]  # a value, or a row, for each lower-case word

_BATCH = 2_000
_CAPACITY = 250_000  # words; a full vocabulary gives way to an empty one, and lives on only in unfinished requests


class Vocabulary(dict[str, int]):
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._words: list[str] = []
        self._facts: dict[Fact, tuple[NDArray[Any], NDArray[np.bool_]]] = {}

    def __missing__(self, word: str) -> int:
        number = self[word] = len(self._words)
        self._words.append(word)
        return number

    def table(self, fact: Fact, numbers: Ints) -> NDArray[Any]:
        """The fact by word number, worked out for at least these. `fact` must be the same function each time."""
        with _lock:
            if fact not in self._facts:
                like = fact(["a"])
                self._facts[fact] = (
                    np.zeros((self.capacity, *like.shape[1:]), like.dtype),
                    np.zeros(self.capacity, bool),
                )
            values, known = self._facts[fact]
            new = numbers[~known.take(numbers)]
            for start in range(0, len(new), _BATCH):
                batch = new[start : start + _BATCH]
                values[batch] = fact(list(map(self._words.__getitem__, batch.tolist())))
                known[batch] = True
        return values

    def look_up(self, fact: Fact, numbers: Ints) -> NDArray[Any]:
        return self.table(fact, numbers).take(numbers, axis=0)


def enrol(words: list[str]) -> tuple[Vocabulary, Ints]:
    """The vocabulary that now holds these words, and their numbers in it."""
    global _current
    with _lock:
        if len(_current) + len(words) > _current.capacity:
            _current = Vocabulary(max(_CAPACITY, len(words)))
        return _current, np.fromiter(map(_current.__getitem__, words), np.int32, len(words))


_lock = threading.Lock()
_current = Vocabulary(_CAPACITY)
