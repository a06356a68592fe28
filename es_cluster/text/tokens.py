"""Splits text into tokens, in any script, in one compiled pass.

Chinese characters and Thai syllable parts are tokens of their own: the phrases that recur are their words.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from es_cluster.compiled import Ints, compiled, inlined
from es_cluster.text.numbering import number
from es_cluster.text.vocabulary import SEED, Fact, Vocabulary, code_points, enrol, enrol_digests, mix

# What lies before a token, weakest first. A phrase spans nothing stronger than SPACE.
GLUED, HYPHEN, SPACE, PUNCTUATION, DASH, SENTENCE, PASSAGE = range(7)
# A token's letter case. CAPITAL has a capital somewhere; UPPER has two or more, and no small letter.
LOWER, CAPITAL, UPPER = range(3)

# A character's class. Those that part tokens use the gap that they make, up to SENTENCE.
_NEWLINE, _MARK, _SMALL, _BIG, _DIGIT, _HAN, _HIRAGANA, _KATAKANA, _THAI, _THAI_VOWEL = range(6, 16)
LONGEST_WORD = 40  # characters; anything longer is an id
_TABLE_SIZE = 0x20001  # what lies beyond is rare Chinese characters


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
        return tokenise([re.sub("[\ud800-\udfff]", "\ufffd", passage) for passage in passages])
    lengths = np.fromiter(map(len, passages), np.int64, len(passages))
    classes, lower = _tables()
    start, end, gap, case, passage, digests = _scan(chars, lengths, classes, lower, SEED)
    word, first = number(digests)

    def spell(words: Ints) -> list[str]:
        return str(_spell(chars, start, end, first.take(words), lower).data, "utf-32-le").split("\n")[:-1]

    return Tokens(text, chars, start, end, gap, case, passage, word, *enrol_digests(digests.take(first), spell))


@cache
def _tables() -> tuple[Ints, Ints]:
    """Each code point's class, and its lower-case form."""
    by_category = {"Lu": _BIG, "Lt": _BIG, "Ll": _SMALL, "Lo": _SMALL, "Lm": _SMALL, "Nd": _DIGIT, "Zs": SPACE}
    by_category |= {"Mn": _MARK, "Mc": _MARK, "Cf": _MARK}
    everything = "".join(map(chr, range(_TABLE_SIZE)))
    classes = np.array([by_category.get(name, PUNCTUATION) for name in map(unicodedata.category, everything)], np.uint8)
    letters = classes == _SMALL
    for low, high, kind in (
        (0x3005, 0x3005, _HAN),
        (0x3400, 0x9FFF, _HAN),
        (0xF900, 0xFAFF, _HAN),
        (0x20000, 0x20000, _HAN),
        (0x3041, 0x309F, _HIRAGANA),
        (0x30A1, 0x30FF, _KATAKANA),
        (0xFF66, 0xFF9F, _KATAKANA),
        (0x0E01, 0x0E2E, _THAI),
        (0x0E2F, 0x0E46, _MARK),
        (0x0E40, 0x0E44, _THAI_VOWEL),
    ):
        classes[low : high + 1][letters[low : high + 1]] = kind
    for marks, kind in (("\t\r\u200b", SPACE), ("\n", _NEWLINE), ("|–—»·•", DASH), (".!?。！？।؟…", SENTENCE)):
        classes[list(map(ord, marks))] = kind
    classes[list(map(ord, "-\u2010\u2011"))] = HYPHEN
    lower = code_points(everything.replace("İ", "i").lower()).copy()
    lower[0xFF01:0xFF5F] = lower[0x21:0x7F]  # full-width forms
    lower[ord("’")] = ord("'")
    return classes, lower


@inlined
def _lookup(table: Ints, char: int) -> int:
    return int(table[min(char, _TABLE_SIZE - 1)])


@inlined
def _lowered(lower: Ints, char: int) -> int:
    return int(lower[char]) if char < _TABLE_SIZE else int(char)


@inlined
def _joins(char: int, before: int, after: int, has_digit: bool) -> bool:
    """Is this mark inside a word: don't, AT&T, node.js, 1,500.25, B-52, 10:30, user_id?"""
    if char == 46:  # a full stop, unless only its space is missing
        return not (after == _BIG and before != _BIG)
    if char == 44 or char == 58:
        return before == _DIGIT and after == _DIGIT
    if char == 45:
        return after == _DIGIT or (has_digit and before != _DIGIT and after != _BIG)
    return char == 39 or char == 0x2019 or char == 38 or char == 95


@compiled
def _scan(
    chars: Ints, lengths: Ints, classes: Ints, lower: Ints, seed: int
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    """`lengths` are the passages'. A newline follows each passage, and one more the text."""
    size = len(chars)  # pages that are never written cost nothing
    start, end, passage = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32)
    gaps, cases, digests = np.empty(size, np.uint8), np.empty(size, np.uint8), np.empty(size, np.int64)
    n = i = stop = 0
    for current in range(len(lengths)):
        gap, stop = PASSAGE, stop + lengths[current] + 1
        while i < stop:
            kind = _lookup(classes, chars[i])
            ampersand = chars[i] == 38 and gap == SPACE and chars[i + 1] == 32
            if kind <= _MARK and not ampersand:
                if kind == _NEWLINE:  # a line that starts small continues a wrapped sentence
                    kind = SPACE if _lookup(classes, chars[i + 1]) == _SMALL and chars[i - 1] != 10 else SENTENCE
                elif kind == HYPHEN and (gap != GLUED or _lookup(classes, chars[i + 1]) <= _MARK):
                    kind = DASH
                elif chars[i] == 46 and gap == GLUED and cases[n - 1] == CAPITAL and i - start[n - 1] <= 2:
                    kind = SPACE  # St. Louis
                elif kind == _MARK:
                    kind = GLUED
                gap = max(gap, kind)
                i += 1
                continue
            first, digest = i, mix(seed, _lowered(lower, chars[i]))
            i += 1
            mixed = i  # the digest is of the characters before this
            big, small, dots, has_digit = int(kind == _BIG), int(kind == _SMALL), 0, kind == _DIGIT
            if _SMALL <= kind <= _DIGIT:
                while True:
                    letters = i
                    while 97 <= chars[np.uint64(i)] <= 122:  # most of any English text
                        digest = mix(digest, chars[np.uint64(i)])
                        i += 1
                    kind, small, mixed = _SMALL if i > letters else kind, small + i - letters, i
                    if chars[i] == 32:
                        break
                    after = _lookup(classes, chars[i])
                    if _MARK <= after <= _DIGIT:
                        kind = after
                        big, small, has_digit = (
                            big + (kind == _BIG),
                            small + (kind == _SMALL),
                            has_digit or kind == _DIGIT,
                        )
                    else:
                        after = _lookup(classes, chars[i + 1])
                        if not (_SMALL <= after <= _DIGIT and _joins(chars[i], kind, after, has_digit)):
                            break
                        dots += chars[i] == 46
                    digest = mix(digest, _lowered(lower, chars[i]))
                    i += 1
                if chars[i] == 46 and dots and not has_digit and chars[i - 2] == 46:  # U.S.
                    i += 1
                elif big + small <= 3 and not has_digit and chars[i] == 43 and chars[i + 1] == 43:  # C++
                    i += 2
                elif i - first == 1 and not has_digit and chars[i] == 35:  # C#
                    i += 1
            elif _HIRAGANA <= kind <= _KATAKANA:
                while _lookup(classes, chars[i]) == kind:
                    i += 1
            elif kind >= _THAI:
                i += kind == _THAI_VOWEL and _lookup(classes, chars[i]) == _THAI
                while _lookup(classes, chars[i]) == _MARK:
                    i += 1
            for j in range(mixed, i):
                digest = mix(digest, _lowered(lower, chars[j]))
            start[n], end[n], gaps[n], passage[n], digests[n] = first, i, gap, current, digest
            cases[n] = LOWER if big == 0 else UPPER if big > 1 and small == 0 else CAPITAL
            n += 1
            gap = GLUED
            if chars[i] == 32:
                gap, i = SPACE, i + 1
    return start[:n], end[:n], gaps[:n], cases[:n], passage[:n], digests[:n]


@compiled
def _spell(chars: Ints, start: Ints, end: Ints, tokens: Ints, lower: Ints) -> Ints:
    """These tokens in lower case, a line each: one decode and split is far cheaper than a slice a word."""
    spelt = np.empty(min(len(chars) + len(tokens), len(tokens) * (LONGEST_WORD + 2)), np.int32)
    filled = 0
    for token in tokens:
        for i in range(start[token], min(end[token], start[token] + LONGEST_WORD + 1)):
            spelt[filled] = _lowered(lower, chars[i])
            filled += 1
        spelt[filled] = 10
        filled += 1
    return spelt[:filled]
