"""What each word is and what it stems to, remembered between requests."""

import re
from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from typing import Generic, TypeVar

import numpy as np
import Stemmer

from es_cluster.compiled import Ints
from es_cluster.text.languages import NAMES, stop_words
from es_cluster.text.tokens import LONGEST_WORD
from es_cluster.text.vocabulary import Fact, Vocabulary

Value = TypeVar("Value")

# A word's kind. Those up to SYLLABLE carry meaning on their own.
WORD = 0
CODE = 1  # letters with digits: B-52, MP3, 5G
SYLLABLE = 2  # a Chinese character, or part of a Thai word
NUMBER = 3  # short enough to be a version or a status, and so may count beside a word: 7, 500, 3.11
FIGURE = 4  # amounts, times, ids and addresses
STOP = 5

_NUMBER = re.compile(r"\d{1,4}(?:\.\d{1,2}){0,2}")
_CODE = re.compile(r"[^\W\d_]{1,12}-?\d{1,4}(?:\.\d{1,2}){0,2}[^\W\d_]{0,6}\d?|\d[^\W\d_]|2fa|\w+[+#]+")
_HEXADECIMAL = re.compile(r"[0-9a-f]{6,}")
ELIDED = "(?:[cdjlmnst]|qu|un|d[ae]ll|all|nell|sull)"  # French and Italian words that lean on the next
_ELISION = re.compile(rf"^{ELIDED}'(?=\w\w)")
_DOMAIN = re.compile(r"(?<=\w\w)\.(?:com|org|net|co\.uk)$")
_SYLLABLE = re.compile(r"[\u0e00-\u0e7f\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
# The Chinese stop list has hundreds of characters that are also halves of real words. These seldom are.
_PARTICLES = frozenset("的了是在和与與及或也都就被把将將从從而这這那之吗嗎呢啊很称稱")
KOREAN_ENDING = re.compile(
    r"(?<=\w\w)(?:들)?(?:에서는|에서도|으로는|했습니다|합니다|입니다|에서|에게|으로|부터|까지|보다|에는|했다|한다|하는|하고|"
    r"하여|된다|됐다|되는|이다|은|는|이|가|을|를|의|에|와|과|도|로)$",
    re.MULTILINE,
)
_CACHE_SIZE = 200_000


class WordCache(dict[str, Value], Generic[Value]):
    """Remembers a function of a word. A hit is a plain dictionary lookup, which `lru_cache` cannot match."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self._function = function

    def __missing__(self, word: str) -> Value:
        value = self._function(word)
        if len(self) >= _CACHE_SIZE:
            self.clear()
        if len(word) <= LONGEST_WORD:
            self[word] = value
        return value


def look_up(vocabulary: Vocabulary, numbers: Ints, code: str) -> tuple[Ints, Ints]:
    """Each word's key, which words of one stem share in every process, and its kind."""
    entries = vocabulary.look_up(_entries(code), numbers)
    return entries >> 3, (entries & 7).astype(np.uint8)


def bare(word: str) -> str:
    """A word without its possessive, elided article, web domain or the stops of an abbreviation."""
    if word.isalpha():
        return word
    word = _DOMAIN.sub("", _ELISION.sub("", word).removesuffix("'s")).replace("\xad", "")
    return word.replace(".", "") if word[1:2] == "." and not word[0].isdigit() else word


@cache
def _entries(code: str) -> Fact:
    stem = _stemmer(code)
    stops = stop_words(code) | {"the", "of", "and"}  # English titles turn up in every language

    def entry(word: str) -> int:
        plain = word.isascii() and word.isalpha() and 1 < len(word) <= LONGEST_WORD  # as nearly all are
        root = word if plain else bare(word)
        kind = (STOP if word in stops else WORD) if plain else _kind(word, root, stops)
        root = stem(root) if kind == WORD else root.replace("-", "")
        return int.from_bytes(blake2b(root.encode(), digest_size=7).digest()) << 3 | kind

    return lambda words: np.fromiter(map(entry, words), np.int64, len(words))


def _kind(word: str, root: str, stops: frozenset[str]) -> int:
    if len(word) > LONGEST_WORD:
        return FIGURE
    if _SYLLABLE.match(word):
        return STOP if word in _PARTICLES else SYLLABLE
    abbreviation = word.endswith(".") and root not in ("eg", "ie", "am", "pm")
    if (root in stops and not abbreviation) or len(root) < 2 - root.isdigit() or "\u3041" <= word[0] <= "\u309f":
        return STOP
    if not any(map(str.isdigit, root)) and word[-1] not in "+#":
        return WORD
    if _NUMBER.fullmatch(root):
        return NUMBER
    return CODE if _CODE.fullmatch(root) and not _HEXADECIMAL.fullmatch(root) else FIGURE


def _stemmer(code: str) -> Callable[[str], str]:
    if code == "ko":
        return lambda word: KOREAN_ENDING.sub("", word)
    snowball = Stemmer.Stemmer(NAMES[code] if NAMES[code] in Stemmer.algorithms() else "english", 0)
    stem: Callable[[str], str] = snowball.stemWord  # not for two threads at once, which the vocabulary sees to
    return stem
