"""Turns tokens back into text, spelt as the documents usually spell them."""

import re
from functools import cached_property
from itertools import pairwise

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints, after
from es_cluster.kernels.ranking import top_k_by_group
from es_cluster.kernels.scanning import sum_spans
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.languages import stop_words
from es_cluster.text.names import Names
from es_cluster.text.numbering import pair_ids, ranges
from es_cluster.text.phrases import Phrases
from es_cluster.text.tokens import CAPITAL, LOWER, SENTENCE, UPPER
from es_cluster.text.wordnet import word_classes

_CLITICS = re.compile(rf"^{lexicon.ELIDED}['’](?=\w\w)|['’]s$", re.IGNORECASE)
# What one use of a word says about its spelling. Writers add needless capitals more often than they omit needed ones.
_SMALL_VOTES = np.array([0.1, 1.2])  # where the writer had no choice of case, and in running text
_CHOSEN, _HEADLINE, _SHOUTED = range(3)
_VOTES = np.array([1.0, 1e-6, 1e-12])  # of a use with a capital
_LONGEST_ACRONYM = 4  # letters


class Speller:
    """A word from a headline, or from the start of a sentence, gets the letter case that running text gives it."""

    def __init__(self, corpus: Corpus, names: Names) -> None:
        self._corpus, self._named, self._shouted = corpus, names.named, _shouted(corpus)
        self._telling = names.telling & ~self._shouted

    def phrases(self, phrases: Phrases, numbers: Ints) -> list[str]:
        """These phrases, each in its commonest wording. A column of `Terms` is the phrase of the same number."""
        wanted = np.zeros(len(phrases.length), bool)
        wanted[numbers] = True
        uses = np.flatnonzero(wanted.take(phrases.phrase))
        number, first = phrases.phrase.take(uses), phrases.at.take(uses)
        usual = self.commonest(number, first, phrases.length.take(number))
        usual = usual.take(number.take(usual).searchsorted(numbers))
        return self.write(first.take(usual), phrases.length.take(numbers))

    def commonest(self, item: Ints, first: Ints, length: Ints, votes: Floats | None = None) -> Ints:
        """Of many uses of some items, picks for each item a use in its commonest wording.

        A use is `length` tokens from the token `first`. Returns positions among the uses, by ascending `item`.
        """
        tokens, telling, last = self._corpus.tokens, self._telling, first + length - 1
        wording = np.zeros(len(first), np.uint32)
        for offset in range(length.max(initial=0)):
            at = np.minimum(first + offset, last)
            wording = wording * np.uint32(1_000_003) + tokens.word.take(at).astype(np.uint32)
        # A name of several words shows its capitals only in running text. `write` settles those of a lone word.
        shown = telling.take(first) | (tokens.case.take(first) == LOWER)
        capitals = (length > 1) * (1 + shown + 2 * tokens.case.take(first) + 6 * tokens.case.take(last))
        votes = np.where(shown | (length == 1), 1, 0.3) * (1 if votes is None else votes)
        return _elected(item, wording * np.uint32(32) + capitals.astype(np.uint32), votes)[0]

    def words(self, at: Ints) -> list[str]:
        """These tokens, each alone."""
        return self._spans(at, np.ones_like(at))

    def write(self, first: Ints, length: Ints) -> list[str]:
        """The phrases of `length` tokens that begin at the tokens `first`. A synonym of several words has them all."""
        start = first if self._corpus.begins is None else self._corpus.begins.take(first)
        return self._spans(start, length + (first - start))

    def _spans(self, first: Ints, length: Ints) -> list[str]:
        tokens, at = self._corpus.tokens, ranges(first, length)
        phrase = np.arange(len(length)).repeat(length)
        ends, goes_on = length.cumsum(), np.ones(len(at), bool)
        goes_on[ends - 1] = False
        words = self._respelt(at, phrase, goes_on)
        left, right = tokens.end[at[goes_on]].tolist(), tokens.start[at[goes_on] + 1].tolist()
        for i, a, b in zip(goes_on.nonzero()[0].tolist(), left, right, strict=True):
            words[i] += tokens.text[a:b]
        return [self._trimmed("".join(words[a:b])) for a, b in pairwise([0, *ends.tolist()])]

    def _respelt(self, at: Ints, phrase: Ints, goes_on: Bools) -> list[str]:
        """The tokens of some phrases, each in the letter case that suits it there."""
        tokens, named = self._corpus.tokens, self._named.take(at)
        case, telling = tokens.case.take(at), self._telling.take(at)
        # In a phrase, a word stays as it is if the writer chose its case, or if it is an acronym or opens a name.
        kept = telling | (case == LOWER) | ((case == UPPER) & ~self._shouted.take(at))
        kept |= (case == CAPITAL) & goes_on & after(telling & named)  # "President Ito"
        kept &= np.bincount(phrase).take(phrase) > 1
        usual = self._models.take(self._word(at))
        small = np.where(kept, case == LOWER, usual < 0)
        model = np.where(kept | small, at, usual)
        bounds = zip(tokens.start[model].tolist(), tokens.end[model].tolist(), small.tolist(), strict=True)
        words = [tokens.text[a:b].lower() if lower else tokens.text[a:b] for a, b, lower in bounds]

        unseen = ~kept & ~small & ~self._telling.take(model)  # running text never has the word
        for i in np.flatnonzero(unseen & self._shouted.take(model)).tolist():
            words[i] = _unshouted(words[i])
        # Once a headline has lost some of its capitals, its other common words lose theirs.
        lowered = np.bincount(phrase, (case != LOWER) & small).take(phrase) > 0
        for i in np.flatnonzero(unseen & lowered & ~named).tolist():
            words[i] = words[i].lower() if words[i].istitle() and words[i].isalpha() else words[i]
        return words

    @cached_property
    def _models(self) -> Ints:
        """By `_word`: a token that shows how it is usually written, or -1 if that is in lower case."""
        tokens, n_words = self._corpus.tokens, 2 * len(self._corpus.tokens.numbers)
        uses = np.flatnonzero(tokens.case != LOWER)
        word = self._word(uses)
        sort = np.where(self._telling.take(uses), _CHOSEN, np.where(self._shouted.take(uses), _SHOUTED, _HEADLINE))
        # The sum of its characters tells "SharePoint" from "Sharepoint".
        spelling = sum_spans(tokens.chars, tokens.start.take(uses), tokens.end.take(uses))
        usual, votes = _elected(word, len(_VOTES) * spelling + sort, _VOTES.take(sort))
        uses, word = uses.take(usual), word.take(usual)

        # The uses in lower case have only one spelling, so they are just counted. The earlier use wins a tie.
        small = np.flatnonzero(tokens.case == LOWER)
        telling = self._telling.take(small)
        variant, first = 2 * self._word(small) + telling, np.zeros(2 * n_words, int)
        first[variant[::-1]] = small[::-1]
        against = np.bincount(variant, _SMALL_VOTES.take(telling), len(first))
        rivals = np.stack([2 * word, 2 * word + 1])
        wins = (votes > against[rivals]) | ((votes == against[rivals]) & (uses < first[rivals]))
        models = np.full(n_words, -1)
        models[word] = np.where(wins.all(axis=0), uses, -1)
        return models

    def _word(self, at: Ints) -> Ints:
        """A number for each token's word, by which "US" and "us" are two."""
        word: Ints = 2 * self._corpus.tokens.word.take(at) + (self._corpus.kind.take(at) == lexicon.STOP)
        return word

    def _trimmed(self, phrase: str) -> str:
        """Without line breaks, and without the grammar that clings to its ends: "l'eau", "Japan's"."""
        if self._corpus.language == "ko":
            phrase = lexicon.KOREAN_ENDING.sub("", " ".join(phrase.split()))
        phrase = " ".join(phrase.split())
        return _CLITICS.sub("", phrase) if "'" in phrase or "’" in phrase else phrase


def _elected(item: Ints, variant: Ints, votes: Floats) -> tuple[Ints, Floats]:
    """For each item in ascending order, the first use of the variant with the most votes; and those votes."""
    ids, first = pair_ids(item, variant)
    total = np.bincount(ids, votes).astype(float, copy=False)
    best = top_k_by_group(item.take(first), total, 1)
    return first.take(best), total.take(best)


def _shouted(corpus: Corpus) -> Bools:
    """By token: is it one of three words in capitals, or of two long ones? A lone one is likely an acronym."""
    tokens = corpus.tokens
    upper: Bools = tokens.case == UPPER
    (at,) = upper.nonzero()
    # A run goes on over figures and single letters, as far as the sentence does.
    breaks = (tokens.gap >= SENTENCE) | (~upper & (corpus.kind <= lexicon.CODE))
    run = breaks.nonzero()[0].searchsorted(at, "right")
    is_long = tokens.end.take(at) - tokens.start.take(at) > 3
    upper[at] = np.bincount(run, 1 + is_long / 2).take(run) >= 3
    return upper


def _unshouted(word: str) -> str:
    """A word that was seen only in capitals. A short one that no dictionary has is likely an acronym, and so are many
    of three letters that it has as nouns."""
    if not word.isalpha():
        return word
    if word.lower() in stop_words("en"):
        return word.capitalize()
    noun, *others = word_classes(word.lower()) or (0.0,)
    is_word = (
        len(word) > _LONGEST_ACRONYM or (any(others) and len(word) > 2) or (noun and len(word) == _LONGEST_ACRONYM)
    )
    return word.capitalize() if is_word else word
