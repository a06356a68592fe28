"""What each word is and what it stems to, remembered between requests."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np
import Stemmer

from es_cluster.arrays import Bools, Ints
from es_cluster.text.languages import NAMES, stop_words
from es_cluster.text.tokens import LONGEST_WORD
from es_cluster.text.vocabulary import Fact, Vocabulary, digests

# A word's kind. Those up to SYLLABLE carry meaning on their own.
WORD = 0
CODE = 1  # letters with digits: B-52, MP3, 5G
SYLLABLE = 2  # a Chinese character, or part of a Thai word
NUMBER = 3  # short enough to be a version or a status, and so may count beside a word: 7, 500, 3.11
FIGURE = 4  # amounts, times, ids and addresses
STOP = 5
STOP_OR_ACRONYM = 6  # "us", "it", "who": only in `entries`, as a token's letter case settles it

_AMOUNT = re.compile(r"\d[\d.,:-]+")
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
_NEVER_ACRONYMS = frozenset(["and", "or", "not", "ok", "the"])
_KEY_SEED = 0x243F6A8885A308D3


def entries(vocabulary: Vocabulary, numbers: Ints, code: str) -> Ints:
    """Each word's kind, in the lowest three bits, and above them a key that words of one stem share in any process."""
    return vocabulary.look_up(_entries(code), numbers)


def keys(vocabulary: Vocabulary, numbers: Ints, code: str) -> Ints:
    """The keys of `entries` alone."""
    return entries(vocabulary, numbers, code) >> 3


def is_amount(kind: Ints) -> Bools:
    """Which of these kinds are a number or a figure?"""
    amount: Bools = (kind == NUMBER) | (kind == FIGURE)
    return amount


def bare(word: str) -> str:
    """A word without its possessive, elided article, web domain or the stops of an abbreviation."""
    if word.isalpha() or (word[:1].isdigit() and word[-1].isdigit()):
        return word
    if "'" in word:
        word = _ELISION.sub("", word).removesuffix("'s")
    word = (_DOMAIN.sub("", word) if "." in word else word).replace("\xad", "")
    return word.replace(".", "") if word[1:2] == "." and not word[0].isdigit() else word


@cache
def _entries(code: str) -> Fact:
    stem = _stemmer(code)
    stops = stop_words(code) | {"the", "of", "and"}  # English titles turn up in every language

    def fact(words: list[str]) -> Ints:
        roots, kinds = words.copy(), [WORD] * len(words)
        for i, word in enumerate(words):
            if word[:1].isdigit() and _AMOUNT.fullmatch(word):  # as half of the new words in news are
                kinds[i] = NUMBER if _NUMBER.fullmatch(word) else FIGURE
            elif word in stops or not (word.isalpha() and word.isascii() and 1 < len(word) <= LONGEST_WORD):
                root = bare(word)
                kind = _kind(word, root, stops)
                roots[i] = root if kind == WORD else root.replace("-", "")
                kinds[i] = STOP_OR_ACRONYM if kind == STOP and len(word) <= 3 and word not in _NEVER_ACRONYMS else kind
        stems = iter(stem([root for root, kind in zip(roots, kinds, strict=True) if kind == WORD]))
        roots = [next(stems) if kind == WORD else root for root, kind in zip(roots, kinds, strict=True)]
        mixed = digests(roots, _KEY_SEED)
        packed: Ints = ((mixed ^ mixed >> 32) & (1 << 56) - 1) << 3 | np.array(kinds, np.int64)
        return packed

    return fact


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


def _stemmer(code: str) -> Callable[[list[str]], list[str]]:
    if code == "ko":
        return lambda words: [KOREAN_ENDING.sub("", word) for word in words]
    snowball = Stemmer.Stemmer(NAMES[code] if NAMES[code] in Stemmer.algorithms() else "english", 0)
    # Not for two threads at once, which the vocabulary sees to.
    stem: Callable[[list[str]], list[str]] = snowball.stemWords
    return stem
