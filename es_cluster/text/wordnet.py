"""What WordNet 3.0 knows of English words, from tables built by scripts/build_wordnet.py.

WordNet is © 2006 Princeton University; its notice is in data/WORDNET-LICENSE.
"""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


@cache
def _table(name: str) -> dict[str, NDArray[Any]]:
    """Sorted arrays, as a dict of this many words would take ten times as long to load."""
    with np.load(Path(__file__).parent / "data" / f"wordnet-{name}.npz") as arrays:
        return dict(arrays)


def _row(words: NDArray[np.bytes_], word: str) -> int | None:
    if not word.isascii() or len(word) > words.itemsize:
        return None
    key = word.encode()
    row = int(words.searchsorted(np.array(key, words.dtype)))
    return row if row < len(words) and words[row] == key else None


@lru_cache(maxsize=1 << 16)
def word_classes(word: str) -> tuple[float, float, float, float] | None:
    """The shares of noun, verb, adjective and adverb use of a lower-case word as written, or None if unknown."""
    table = _table("classes")
    row = _row(table["words"], word)
    if row is None:
        return None
    noun, verb, adjective, adverb = table["shares"][row].tolist()
    total = noun + verb + adjective + adverb
    return noun / total, verb / total, adjective / total, adverb / total
