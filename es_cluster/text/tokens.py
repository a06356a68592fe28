"""Splits text into tokens, in any script. `shapes` has the rules.

Chinese characters and Thai syllable parts are tokens of their own: the phrases that recur are their words.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from es_cluster.arrays import Ints
from es_cluster.kernels.scanning import classify, scan
from es_cluster.text import shapes
from es_cluster.text.numbering import number, ranges
from es_cluster.text.vocabulary import SEED, Fact, Vocabulary, enrol, enrol_digests

# What lies before a token, weakest first. A phrase spans nothing stronger than SPACE.
GLUED, HYPHEN, SPACE, PUNCTUATION, DASH, SENTENCE, PASSAGE = range(7)
# A token's letter case. CAPITAL has a capital somewhere; UPPER has two or more, and no small letter.
LOWER, CAPITAL, UPPER = range(3)
LONGEST_WORD = 40  # characters; anything longer is an id

_GAPS = np.full(256, PUNCTUATION, np.uint8)  # by shape
_GAPS[list(b"~m- |!\f")] = GLUED, GLUED, HYPHEN, SPACE, DASH, SENTENCE, PASSAGE
_CASES = np.array([UPPER if "AA" in state else CAPITAL if "A" in state else LOWER for state in shapes.STATES], np.uint8)
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Tokens:
    """One entry a token, in reading order. `word` numbers the distinct spellings, whatever their case."""

    text: str
    chars: Ints  # its code points
    start: Ints  # offsets into `text`
    end: Ints
    gap: Ints
    case: Ints
    passage: Ints
    word: Ints
    vocabulary: Vocabulary
    numbers: Ints  # by word: its number there

    @cached_property
    def words(self) -> list[str]:
        """In lower case, and cut at one character past LONGEST_WORD."""
        return self.vocabulary.spell(self.numbers)

    def __getstate__(self) -> dict[str, Any]:
        """The vocabulary stays behind: it is this process's own, and holds the words of other requests."""
        return vars(self) | {"words": self.words, "vocabulary": None, "numbers": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vocabulary, numbers = enrol(state["words"])
        vars(self).update(state, vocabulary=vocabulary, numbers=numbers)

    def facts(self, fact: Fact) -> NDArray[Any]:
        """By word."""
        return self.vocabulary.look_up(fact, self.numbers)

    def span(self, first: int, last: int) -> str:
        """The text from one token to another, as written."""
        return " ".join(self.text[self.start[first] : self.end[last]].split())


def tokenise(passages: Sequence[str]) -> Tokens:
    text = "\n".join([*passages, "\n"])
    try:
        chars = np.frombuffer(text.encode("utf-32-le"), np.int32)
    except UnicodeEncodeError:  # half of a surrogate pair, which JSON allows but no reply could hold
        return tokenise([_SURROGATE.sub("\ufffd", passage) for passage in passages])
    table, lower = shapes.tables()
    shape, marks, contexts = classify(chars, table, shapes.DOUBTFUL)
    context, first = number(contexts)
    shape[marks] = np.fromiter(map(shapes.settle, contexts[first].tolist()), np.uint8, len(first)).take(context)
    bounds = np.zeros(len(passages) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, passages), np.int32, len(passages)) + 1, out=bounds[1:])
    shape[bounds - 1] = ord("\f")

    start, end, gap, state, digests = scan(chars, shape, shapes.STEPS, _GAPS, lower, SEED)
    passage = np.arange(len(passages), dtype=np.int32).repeat(np.diff(start.searchsorted(bounds)))
    word, first = number(digests)

    def spell(words: Ints) -> list[str]:
        """One decode and one split, which is far cheaper than a slice for each word."""
        at = first.take(words)
        length = np.minimum(end[at] - start[at], LONGEST_WORD + 1) + 1
        spelt = chars.take(ranges(start[at], length))
        spelt = np.where(spelt < len(lower), lower.take(spelt, mode="clip"), spelt)
        spelt[length.cumsum() - 1] = ord("\n")
        return str(spelt.data, "utf-32-le").split("\n")[:-1]

    vocabulary, numbers = enrol_digests(digests.take(first), spell)
    return Tokens(text, chars, start, end, gap, _CASES.take(state), passage, word, vocabulary, numbers)
