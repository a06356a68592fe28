"""Turns tokens back into text, in the letter case that running text gives them."""

import re

import numpy as np

from es_cluster.compiled import Bools, Ints, compiled, inlined
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus, Text
from es_cluster.text.tokens import CAPITAL, LOWER, UPPER
from es_cluster.text.wordnet import word_classes

_CLITICS = re.compile(rf"^{lexicon.ELIDED}['’](?=\w\w)|['’]s$", re.IGNORECASE)
# Marks in the compiled code's output, which no token holds: a word seen only in capitals, and a name's first letter.
_ONLY_SHOUTED, _RAISE = 1, 2
_MARKED = re.compile(r"\x01([^\x01]*)\x01")
_FIRST = re.compile(r"\x02(.)")


class Speller:
    """A word from a headline or a sentence's start is written as the documents mostly write it elsewhere."""

    def __init__(self, corpus: Corpus, telling: Bools) -> None:
        self._corpus, self._telling = corpus, telling
        tokens = corpus.tokens
        self._model = _models(tokens.word, tokens.case, tokens.start, tokens.end, telling, len(tokens.numbers))

    def write(self, first: Ints, length: Ints) -> list[str]:
        """The phrases that begin at the tokens `first`. One that stands for a synonym of several words has them all."""
        start = first if self._corpus.begins is None else self._corpus.begins.take(first)
        return self._spans(start, length + (first - start))

    def words(self, at: Ints) -> list[str]:
        """These tokens alone."""
        return self._spans(at, np.ones_like(at))

    def _spans(self, first: Ints, length: Ints) -> list[str]:
        tokens = self._corpus.tokens
        first, length = first.astype(np.int32, copy=False), length.astype(np.int32, copy=False)
        chars = _write(
            first, length, tokens.chars, tokens.start, tokens.end, self._corpus.text, self._telling, self._model
        )
        text = str(chars.data, "utf-32-le")
        text = _FIRST.sub(lambda found: found[1].upper(), _MARKED.sub(_unshouted, text))
        text = text.replace("'s\n", "\n")
        if self._corpus.language == "ko":
            text = lexicon.KOREAN_ENDING.sub("", text)
        lines = text.split("\n")[:-1]
        if "'" not in text and "’" not in text:
            return lines
        return [_CLITICS.sub("", line) if "'" in line or "’" in line else line for line in lines]


def _unshouted(found: re.Match[str]) -> str:
    """A short word that no dictionary has is likely an acronym. Of three letters, even many that it has are."""
    word = found[1]
    noun, *others = word_classes(word.lower()) or (0.0,)
    return word.capitalize() if len(word) > 4 or any(others) or (noun and len(word) == 4) else word


@compiled
def _models(word: Ints, case: Ints, start: Ints, end: Ints, telling: Bools, n_words: int) -> Ints:
    """By word: the first token that shows its usual case, or -1. Failing running text, a headline will do."""
    lean, model = np.zeros(n_words, np.int32), np.empty(n_words, np.int32)
    best = np.zeros(n_words, np.int64)
    for token in range(len(word)):
        lean[word[token]] += telling[token] * (5 * (case[token] == LOWER) - 2)
    for token in range(len(word)):
        usual = telling[token] & ((case[token] == LOWER) == (lean[word[token]] > 0))
        plain = (case[token] == LOWER) | ((case[token] == CAPITAL) & (end[token] - start[token] > 3))
        rank = 2 * usual + (plain & (not telling[token]))
        best[word[token]] = max(best[word[token]], (rank << 32) - token)
    for w in range(n_words):
        model[w] = -best[w] & 0xFFFFFFFF if best[w] else -1
    return model


@inlined
def _put(out: Ints, filled: int, char: int) -> int:
    out[filled] = char
    return filled + 1


@compiled
def _write(
    firsts: Ints, lengths: Ints, chars: Ints, start: Ints, end: Ints, text: Text, telling: Bools, models: Ints
) -> Ints:
    """The phrases, a line each."""
    word, case, kind, room = text.word, text.case, text.kind, 0
    for i in range(len(firsts)):
        room += end[firsts[i] + lengths[i] - 1] - start[firsts[i]] + 2 * lengths[i] + 2
    out, filled = np.empty(room, np.int32), 0
    for i in range(len(firsts)):
        first, last = firsts[i], firsts[i] + lengths[i] - 1
        capitals = uppers = 0
        for token in range(max(first - 1, 0), min(last + 2, len(case))):
            uppers += case[token] == UPPER
            capitals += case[token] == CAPITAL and first <= token <= last
        shouted = uppers > 1 and not capitals
        if shouted and first < last and (models[word[last]] < 0 or case[models[word[last]]] == CAPITAL):
            filled = _put(out, filled, _RAISE)  # it ends in a name, so it is one
        for token in range(first, last + 1):
            model, source = models[word[token]], token
            if model >= 0 and kind[model] == kind[token]:
                doubtful = shouted if case[token] == UPPER else telling[model] and not telling[token]
                if doubtful or first == last:
                    source = model
            marked = shouted and model < 0 and kind[token] == lexicon.WORD and end[token] - start[token] > 2
            if marked:
                filled = _put(out, filled, _ONLY_SHOUTED)
            for j in range(start[source], end[source]):
                filled = _put(out, filled, chars[j])
            if marked:
                filled = _put(out, filled, _ONLY_SHOUTED)
            for j in range(end[token], start[token + 1] if token < last else 0):
                blank = chars[j] <= 32 or chars[j] == 0xA0
                if not (blank and out[filled - 1] == 32):
                    filled = _put(out, filled, 32 if blank else chars[j])
        filled = _put(out, filled, 10)
    return out[:filled]
