"""The small words and endings that show what the words around them are."""

import re

import numpy as np

from es_cluster.compiled import Bools, Ints
from es_cluster.text.corpus import Corpus

# Each matches a whole lower-case word.
_PATTERNS = {
    "locative": "in|near|bei|à|en|em|w|v|в",
    "of": "of",
    "particle": "de|da|do|del|van|von|bin|al",
    "determiner": "a|an|the|his|her|its|their|this|of",
    "told": "told|tells",
    "site": r".+\.(com|org|net)",
    "possessive": ".+'s",
    "plural": ".+(s|men)",
    "past": ".+[^e]ed",
    "gerund": ".+ing",
    "years": "years?",
    "old": "old",
    "weekday": "(mon|tues|wednes|thurs|fri|satur|sun)day",
    "month": "january|february|march|april|june|july|august|september|october|november|december",
    "year": r"(19|20)\d\d",
    "German determiner": "d(er|ie|as|en|em|es)|[ia]m|[ia]ns|zu[mr]|vom|beim|(k?ein|sein|ihr)(e[mnrs]?)?"
    "|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn",
    "German inflection": ".+e[mnrs]?",
    "German noun": ".+((ung|heit|keit|schaft|ion|tät)(en)?|nis(sen?)?|ismus)",
}
_BITS = {name: 1 << bit for bit, name in enumerate(_PATTERNS)}
_MATCHER = re.compile("".join(f"(?=(?P<g{bit}>(?:{_PATTERNS[name]})$)?)" for name, bit in _BITS.items()))


def _bits_of(word: str) -> int:
    match = _MATCHER.match(word)
    return sum(int(group[1:]) for group, text in match.groupdict().items() if text) if match else 0


def _all_bits(words: list[str]) -> Ints:
    return np.fromiter(map(_bits_of, words), np.int32, len(words))


class Cues:
    """`cues["weekday"]` says, by token, whether it is one."""

    def __init__(self, corpus: Corpus) -> None:
        self._bits: Ints = corpus.tokens.facts(_all_bits).take(corpus.tokens.word)

    def __getitem__(self, name: str) -> Bools:
        return (self._bits & _BITS[name]).astype(bool)
