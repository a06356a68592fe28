"""What WordNet 3.0 knows of English words, from tables built by scripts/build_wordnet.py.

WordNet is © 2006 Princeton University; its notice is in data/WORDNET-LICENSE.
"""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from es_cluster.text.lexicon import bare

# What a noun or a name stands for.
UNKNOWN, PLACE, PERSON, TIME, OTHER = range(5)

# A synset is known by its offset in WordNet's files, and 0 is none. Shares are in 250ths.
HALF = 125
ENTRY = np.dtype(
    [
        ("shares", np.uint8, 4),  # of noun, verb, adjective and adverb use
        ("common", np.bool_),  # is it usually written in lower case?
        # As a common noun:
        ("noun", np.int32),  # its commonest synset
        ("hypernym", np.int32),
        ("kind", np.uint8),
        ("happening", np.uint8),  # the share of its senses that are acts, events or phenomena
        # As a verb:
        ("verbs", np.int32, 2),  # its two commonest synsets
        # As a name:
        ("name", np.int32),  # for a demonym such as "japanese", the place's synset
        ("name_kind", np.uint8),
        ("demonym", np.bool_),
    ]
)


@cache
def _table(name: str) -> dict[str, NDArray[Any]]:
    """Sorted arrays, as a dict of this many words would take ten times as long to load."""
    with np.load(Path(__file__).parent / "data" / f"wordnet-{name}.npz") as arrays:
        return dict(arrays)


def _rows(known: NDArray[np.bytes_], words: list[str]) -> NDArray[np.intp]:
    """Each word's place among those `known`, or -1."""
    keys = np.array([word if len(word) <= known.itemsize and word.isascii() else "" for word in words], known.dtype)
    rows = known[:-1].searchsorted(keys)
    return np.where(known.take(rows) == keys, rows, -1)


def class_shares(words: list[str]) -> NDArray[np.float64]:
    """The shares of noun, verb, adjective and adverb use of lower-case words as written. Zeros for an unknown one."""
    table = _table("classes")
    rows = _rows(table["words"], words)
    shares = table["shares"].take(rows, axis=0)
    found: NDArray[np.float64] = shares * ((rows >= 0) / shares.sum(1))[:, None]
    return found


@lru_cache(maxsize=1 << 16)
def word_classes(word: str) -> tuple[float, float, float, float] | None:
    """As `class_shares`, for one word. None if it is unknown."""
    noun, verb, adjective, adverb = shares = class_shares([word])[0].tolist()
    return (noun, verb, adjective, adverb) if any(shares) else None


def noun_senses(word: str) -> tuple[int, ...]:
    """All the noun synsets of a lower-case word, plural or not, commonest first."""
    return tuple(map(abs, _signed_senses(word)))


@lru_cache(maxsize=1 << 16)
def kinds_of(word: str, name: bool = False) -> tuple[int, ...]:
    """The synsets above a lower-case word's commonest sense as a noun, or with `name` above all its senses as a name.

    The nearest come first. A demonym has its place's, and a word with no sense of the sort asked for has the other's.
    """
    senses = _signed_senses(word)
    proper, common = [-sense for sense in senses if sense < 0], [sense for sense in senses if sense > 0][:1]
    queue = (proper or common) if name else (common or proper)
    table = _table("nouns")
    above: dict[int, None] = {}
    for synset in queue:
        parents = [
            up for up in _ragged("parents", int(table["synsets"].searchsorted(np.int32(synset)))) if up not in above
        ]
        above |= dict.fromkeys(parents)
        queue += parents
    return tuple(above)


def _signed_senses(word: str) -> list[int]:
    (row,) = _rows(_table("nouns")["words"], [bare(word)])
    return [] if row < 0 else _ragged("senses", row)


def _ragged(name: str, row: int) -> list[int]:
    table = _table("nouns")
    return list(table[name][slice(*table[f"{name}_ends"][row : row + 2])].tolist())


def look_up(words: list[str]) -> NDArray[np.void]:
    """An `ENTRY` for each lower-case word as written, or place name of several words. An unknown one's is all 0."""
    known, entries = _senses()
    return entries.take(_rows(known, list(map(bare, words))))


@cache
def place_openers() -> frozenset[str]:
    """The first words of the places that have several: "new", "san"."""
    known = _senses()[0]
    return frozenset(name.split()[0].decode() for name in known[np.char.find(known, b" ") > 0].tolist())


@cache
def _senses() -> tuple[NDArray[np.bytes_], NDArray[np.void]]:
    columns = _table.__wrapped__("senses")
    words = columns.pop("words")
    entries = np.zeros(len(words) + 1, ENTRY)  # the last is for unknown words
    for field, column in columns.items():
        entries[field][:-1] = column
    return words, entries
