"""Turns tokens back into text, in the letter case that running text gives them."""

import re

import numpy as np

from es_cluster.compiled import Bools, Ints
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.tokens import CAPITAL, LOWER, UPPER
from es_cluster.text.wordnet import word_classes

_CLITICS = re.compile(r"^(?:[cdjlmnst]|qu|un|d[ae]ll|all|nell|sull)['’](?=\w\w)|['’]s$", re.IGNORECASE)


class Speller:
    """A word from a headline or a sentence's start is written as the documents mostly write it elsewhere."""

    def __init__(self, corpus: Corpus, telling: Bools) -> None:
        self._corpus, self._telling = corpus, telling
        tokens = corpus.tokens
        at = np.flatnonzero(telling)[::-1]
        word, small = tokens.word[at], tokens.case[at] == LOWER
        mostly_small = np.bincount(word, small - 0.4, len(tokens.words)) > 0
        usual = small == mostly_small[word]
        self._model = np.full(len(tokens.words), -1)  # by word: a token that shows its usual case
        unshouted = np.flatnonzero((tokens.case != UPPER) & ((tokens.end - tokens.start > 3) | (tokens.case == LOWER)))[
            ::-1
        ]
        self._model[tokens.word[unshouted]] = unshouted
        self._model[word[usual]] = at[usual]

    def write(self, first: Ints, length: Ints) -> list[str]:
        """The phrases that begin at the tokens `first`."""
        tokens, text = self._corpus.tokens, self._corpus.tokens.text
        model, kind = self._model[tokens.word[first]], self._corpus.kind
        first = np.where((length == 1) & (model >= 0) & (kind[model] == kind[first]), model, first)
        last = first + length - 1
        as_it_stands = (self._telling[first] & (tokens.case[last] != UPPER)) | (
            (tokens.case[first] == LOWER) & (tokens.case[last] == LOWER)
        )
        written = [text[a:b] for a, b in zip(tokens.start[first].tolist(), tokens.end[last].tolist(), strict=True)]
        for i in np.flatnonzero(~as_it_stands).tolist():
            written[i] = self._recased(int(first[i]), int(last[i]))
        return [phrase if phrase.isalpha() else _CLITICS.sub("", " ".join(phrase.split())) for phrase in written]

    def _recased(self, first: int, last: int) -> str:
        tokens, text = self._corpus.tokens, self._corpus.tokens.text
        around = slice(max(first - 1, 0), last + 2)
        shouted = not (tokens.case[first : last + 1] == CAPITAL).any() and (tokens.case[around] == UPPER).sum() > 1
        parts = []
        for token in range(first, last + 1):
            model = self._model[tokens.word[token]]
            keep = model < 0 or (tokens.case[token] != UPPER and (self._telling[token] or not self._telling[model]))
            keep = keep or (tokens.case[token] == UPPER and not shouted)
            source = token if keep or self._corpus.kind[model] != self._corpus.kind[token] else model
            word = text[tokens.start[source] : tokens.end[source]]
            unknown = shouted and model < 0 and tokens.case[token] == UPPER and self._corpus.kind[token] != lexicon.CODE
            if unknown and (len(word) > 4 or (len(word) > 3 and word_classes(word.lower()))):
                word = word.capitalize()
            parts += [word, text[tokens.end[token] : tokens.start[token + 1]] if token < last else ""]
        if shouted and parts[-2].istitle():  # it ends in a name, so it is one
            parts[0] = parts[0][:1].upper() + parts[0][1:]
        return "".join(parts)
