"""The small words and endings that show what the words around them are."""

from collections import Counter
from string import ascii_lowercase

import numpy as np

from es_cluster.arrays import Bools, Ints
from es_cluster.text.corpus import Corpus

_LEGAL_FORMS = ("inc", "corp", "co", "cos", "ltd", "plc", "llc", "lp", "gmbh", "ag", "sa", "nv", "bv", "ab", "pty")
# Lower-case words, and after a hyphen the endings of longer ones.
_CUES = {
    "locative": "in near bei à en em w v в",
    "of": "of",
    "preposition": "after against amid as at before by despite during for from in on over under with",
    "particle": "de da do del van von bin al",
    "determiner": "a an the his her its their this of",
    "told": "told tells",
    "site": "-.com -.org -.net",
    "legal form": " ".join(f"{form} {form}'s" for form in _LEGAL_FORMS),
    "possessive": "-'s",
    "plural": "-s -men",
    "past": " ".join(f"-{letter}ed" for letter in ascii_lowercase if letter != "e"),
    "gerund": "-ing",
    "years": "year years",
    "old": "old",
    "weekday": "monday tuesday wednesday thursday friday saturday sunday "
    "montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "month": "january february march april june july august september october november december",
    "year": " ".join(map(str, range(1900, 2100))),
}
_BITS = {name: 1 << bit for bit, name in enumerate(_CUES)}
_OF_WORD = sum((Counter(dict.fromkeys(_CUES[name].split(), bit)) for name, bit in _BITS.items()), Counter[str]())
_ENDINGS = {word[1:]: bits for word, bits in _OF_WORD.items() if word[0] == "-"}
_TAILS = {ending[start:] for ending in _ENDINGS for start in range(len(ending))}


def _bits_of(word: str) -> int:
    bits, start = _OF_WORD.get(word, 0), len(word) - 1
    while start > 0 and (tail := word[start:]) in _TAILS:
        bits |= _ENDINGS.get(tail, 0)
        start -= 1
    return bits


def _all_bits(words: list[str]) -> Ints:
    return np.fromiter(map(_bits_of, words), np.int32, len(words))


class Cues:
    """`cues["weekday"]` says, by token, whether it is one."""

    def __init__(self, corpus: Corpus) -> None:
        self._bits: Ints = corpus.tokens.facts(_all_bits).take(corpus.tokens.word)

    def __getitem__(self, name: str) -> Bools:
        marked: Bools = (self._bits & _BITS[name]) != 0
        return marked
