"""Turns tokens back into text, in the letter case that running text gives them."""

import re

import numpy as np

from es_cluster.compiled import Bools, Ints, compiled, inlined
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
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
        self._model = _models(tokens.word, tokens.case, tokens.start, tokens.end, telling, len(tokens.words))

    def write(self, first: Ints, length: Ints) -> list[str]:
        """The phrases that begin at the tokens `first`."""
        tokens = self._corpus.tokens
        chars = _write(
            first.astype(np.int32), length.astype(np.int32), tokens.chars, tokens.start, tokens.end,
            tokens.word, tokens.case, self._corpus.kind, self._telling, self._model,
        )  # fmt: skip
        text = str(chars.data, "utf-32-le")
        text = _FIRST.sub(lambda found: found[1].upper(), _MARKED.sub(_unshouted, text))
        if self._corpus.language == "ko":
            text = lexicon.KOREAN_ENDING.sub("", text)
        return [_CLITICS.sub("", line) if "'" in line or "’" in line else line for line in text.split("\n")[:-1]]


def _unshouted(found: re.Match[str]) -> str:
    """A short word that no dictionary has is likely an acronym."""
    word = found[1]
    return word.capitalize() if len(word) > 4 or word_classes(word.lower()) else word


@compiled
def _models(word: Ints, case: Ints, start: Ints, end: Ints, telling: Bools, n_words: int) -> Ints:
    """By word: the first token that shows its usual case, or -1. Failing running text, a headline will do."""
    lean, model = np.zeros(n_words, np.int32), np.full(n_words, -1, np.int32)
    for token in range(len(word)):
        lean[word[token]] += telling[token] * (3 if case[token] == LOWER else -2)
    for token in range(len(word)):
        w = word[token]
        if telling[token]:
            if (case[token] == LOWER) == (lean[w] > 0) and (model[w] < 0 or not telling[model[w]]):
                model[w] = token
        elif model[w] < 0 and (case[token] == LOWER or (case[token] == CAPITAL and end[token] - start[token] > 3)):
            model[w] = token
    return model


@inlined
def _put(out: Ints, filled: int, char: int) -> int:
    out[filled] = char
    return filled + 1


@compiled
def _write(
    firsts: Ints, lengths: Ints, chars: Ints, start: Ints, end: Ints,
    word: Ints, case: Ints, kind: Ints, telling: Bools, models: Ints,
) -> Ints:  # fmt: skip
    """The phrases, a line each."""
    room = 0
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
            marked = shouted and model < 0 and kind[token] == lexicon.WORD and end[token] - start[token] > 3
            if marked:
                filled = _put(out, filled, _ONLY_SHOUTED)
            for j in range(start[source], end[source]):
                filled = _put(out, filled, chars[j])
            if marked:
                filled = _put(out, filled, _ONLY_SHOUTED)
            for j in range(end[token], start[token + 1] if token < last else 0):
                blank = chars[j] <= 32 or chars[j] == 0xA0 or 0xD800 <= chars[j] <= 0xDFFF
                if not (blank and out[filled - 1] == 32):
                    filled = _put(out, filled, 32 if blank else chars[j])
        filled = _put(out, filled, 10)
    return out[:filled]
