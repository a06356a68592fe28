"""The rules for where a word begins and ends.

They read each character as its *shape*, one ASCII character that stands for its kind:

    a A 0 ~    a small letter (or one without case), a capital, a digit, a combining mark
    H h k      a Chinese character, hiragana, katakana
    t v m      a Thai consonant, a vowel written before one, a mark written after one
    - | ! ;    a hyphen, a dash, the end of a sentence, other punctuation
    _ $        punctuation that is inside a word, or that ends one

Punctuation that may be part of a word keeps a shape of its own until `settle` has seen its neighbours.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import filterfalse

import numpy as np

from es_cluster.arrays import Ints
from es_cluster.text.vocabulary import code_points

DOUBTFUL = np.isin(np.arange(256), list(b".,-'&+#\n"))  # by shape

_IN_WORD = "aA0~"
_TABLE_SIZE = 0x20001  # what lies beyond is rare Chinese characters
_BY_CATEGORY = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "a", "Lm": "a", "Nd": "0", "Zs": " "}
_BY_CATEGORY |= {"Mn": "~", "Mc": "~", "Cf": "~"}
_SCRIPTS = (  # the letters of these ranges
    (0x3005, 0x3005, "H"), (0x3400, 0x9FFF, "H"), (0xF900, 0xFAFF, "H"), (0x20000, 0x20000, "H"),
    (0x3041, 0x309F, "h"), (0x30A1, 0x30FF, "k"), (0xFF66, 0xFF9F, "k"),
    (0x0E01, 0x0E2E, "t"), (0x0E2F, 0x0E46, "m"), (0x0E40, 0x0E44, "v"),
)  # fmt: skip
_PUNCTUATION = {" ": "\t\r\u200b", "|": "|–—»·•", "!": "!?。！？।؟…", "-": "-\u2010\u2011", ",": ",:", "'": "'’_"}
_PUNCTUATION |= {mark: mark for mark in ".&+#\n"}


@cache
def tables() -> tuple[Ints, Ints]:
    """Each code point's shape, and its lower-case form."""
    everything = "".join(map(chr, range(_TABLE_SIZE)))
    spelt = "".join([_BY_CATEGORY.get(name, ";") for name in map(unicodedata.category, everything)])
    table = np.frombuffer(spelt.encode(), np.uint8).copy()
    letters = table == ord("a")
    for low, high, shape in _SCRIPTS:
        table[low : high + 1][letters[low : high + 1]] = ord(shape)
    for shape, marks in _PUNCTUATION.items():
        table[list(map(ord, marks))] = ord(shape)
    lower = code_points(everything.replace("İ", "i").lower()).copy()
    lower[0xFF01:0xFF5F] = lower[0x21:0x7F]  # full-width forms
    lower[ord("’")] = ord("'")
    return table, lower


def count_unspaced(texts: Sequence[str]) -> int:
    """How many characters are of scripts that are written without spaces."""
    shapes = (tables()[0].take(code_points(text), mode="clip") for text in filterfalse(str.isascii, texts))
    return sum(len(own) - len(own.tobytes().translate(None, b"Hhktv")) for own in shapes)


@lru_cache(maxsize=1 << 14)
def settle(context: int) -> int:
    """The final shape of a doubtful character, from the five shapes that `classify` packs into a number."""
    shapes = context.to_bytes(5).decode()
    return ord(_settled(shapes[:3], shapes[3], shapes[4]))


def _settled(before: str, mark: str, after: str) -> str:
    last = before[-1]
    inside = last in _IN_WORD and after in "aA0"
    short_word = before[len(before.rstrip(_IN_WORD)) :] if before.rstrip(_IN_WORD) else ""  # of one or two characters
    if mark == ".":
        if inside and (after != "A" or last == "A"):  # node.js, but not a sentence that only lacks its space
            return "_"
        if before in ("A.A", "a.a", "A.a"):  # U.S.
            return "$"
        return " " if short_word in ("A", "Aa") and before[-len(short_word) - 1] not in "'&" else "!"  # St. Louis
    if mark == "-":
        if inside and after == "0":  # B-52
            return "_"
        return "-" if last in "aA0~Hhktvm+#." and after in "aA0Hhktv" else "|"
    if mark == "\n":  # a line that starts small continues a wrapped sentence
        return " " if after == "a" and last != "\n" else "!"
    if mark == "," and last == after == "0":  # 1,500 and 10:30
        return "_"
    if mark in "'&" and inside:  # don't, user_id, AT&T
        return "_"
    if mark == "&" and last == after == " ":
        return "&"
    if mark == "+" and after == "+" and short_word.isalpha():  # C++
        return "_"
    if (mark == last == "+") or (mark == "#" and short_word in ("A", "a")):
        return "$"
    return ";"


# What a token has had so far: nothing; digits alone, or letters of these cases; the same and its end; another script.
_WORDS = ["0", "a", "A", "AA", "Aa"]
STATES = ["", *_WORDS, *(state + "$" for state in _WORDS), *"&Hhktv"]


def _step(state: str, shape: str) -> str:
    """A token's state after one more character, or "" if the character is not part of it."""
    if not state:
        return shape if shape in "aA0&Hhktv" else ""
    if state in _WORDS:
        if shape == "a":
            return "Aa" if "A" in state else "a"
        if shape == "A":
            return {"0": "A", "A": "AA", "AA": "AA"}.get(state, "Aa")
        return state + "$" if shape == "$" else state if shape in "0~m_" else ""
    if state in "hk":
        return state if shape == state else ""
    return "t" if (state in "tv" and shape in "~m") or (state, shape) == ("v", "t") else ""


STEPS = np.array([[STATES.index(_step(state, chr(shape))) for shape in range(128)] for state in STATES], np.uint8)
