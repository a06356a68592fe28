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

from es_cluster.compiled import Ints, compiled, inlined
from es_cluster.text.numbering import empty_slots, number, slot_of

Fact = Callable[[list[str]], NDArray[Any]]  # a value, or a row, for each lower-case word

# Of the digests: nobody can then write a word that passes for another. As a plain int it would key the compile cache.
SEED: Any = np.int64(secrets.randbits(63))
_BATCH = 2_000
_CAPACITY = 250_000  # words; a full vocabulary gives way to an empty one, and lives on only in unfinished requests


@inlined
def mix(digest: int, char: int) -> int:
    """A word's digest is SEED, mixed with each of its lower-case characters."""
    return (digest ^ (digest >> 29) ^ char) * 0x5851F42D4C957F2D


class Vocabulary:
    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._words: list[str] = []
        self._slots, self._digests = empty_slots(capacity), np.zeros(capacity + 1, np.int64)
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
            new = _unknown(known, numbers)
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
        numbers, new = _find(digests, self._slots, self._digests)
        if len(new):
            count = len(self._words)
            self._words += spell(new)
            _insert(digests, new, count, numbers, self._slots, self._digests)
        return numbers


def enrol_digests(digests: Ints, spell: Callable[[Ints], list[str]]) -> tuple[Vocabulary, Ints]:
    """The vocabulary that now holds these distinct words, and their numbers in it. `spell` takes positions."""
    global _current
    with _lock:
        if _current is None or not _current.has_room(len(digests)):
            _current = Vocabulary(max(_CAPACITY, len(digests)))
        return _current, _current.add(digests, spell)


def enrol(words: list[str]) -> tuple[Vocabulary, Ints]:
    """As `enrol_digests`, for any lower-case words or phrases."""
    mixed = digests(words, SEED)
    word, first = number(mixed)
    vocabulary, numbers = enrol_digests(mixed[first], lambda new: [words[i] for i in first[new].tolist()])
    return vocabulary, numbers[word]


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.int32)


def digests(words: list[str], seed: int) -> Ints:
    return _digests(code_points("".join(words)), np.fromiter(map(len, words), np.int64, len(words)), seed)


@compiled
def _digests(chars: Ints, lengths: Ints, seed: int) -> Ints:
    digests, start = np.empty(len(lengths), np.int64), 0
    for word in range(len(lengths)):
        digest = seed
        for i in range(start, start + lengths[word]):
            digest = mix(digest, chars[i])
        digests[word], start = digest, start + lengths[word]
    return digests


@compiled
def _find(digests: Ints, slots: Ints, seen: Ints) -> tuple[Ints, Ints]:
    """Each word's number, and the positions of those that have none yet."""
    numbers, new, n = np.empty(len(digests), np.int64), np.empty(len(digests), np.int64), 0
    for word in range(len(digests)):
        numbers[word], new[n] = slots[slot_of(digests[word], slots, seen)] - 1, word
        n += numbers[word] < 0
    return numbers, new[:n]


@compiled
def _insert(digests: Ints, new: Ints, count: int, numbers: Ints, slots: Ints, seen: Ints) -> None:
    for word in new:
        numbers[word] = count
        count += 1
        slots[slot_of(digests[word], slots, seen)], seen[count] = count, digests[word]


@compiled
def _unknown(known: NDArray[np.bool_], numbers: Ints) -> Ints:
    new, n = np.empty(len(numbers), np.int64), 0
    for word in numbers:
        new[n] = word
        n += not known[word]
    return new[:n]


_lock = threading.Lock()
_current: Vocabulary | None = None
