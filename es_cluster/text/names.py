"""Finds the words that are names, from their capitals."""

from dataclasses import dataclass

import numpy as np

from es_cluster.arrays import Bools, run_lengths
from es_cluster.text import lexicon, wordnet
from es_cluster.text.corpus import Corpus
from es_cluster.text.tokens import LOWER, SENTENCE, SPACE

_PROSE = 5  # a sentence with at most one word in so many in lower case is a Headline Like This
_DETERMINED = 0.15  # a German word is a common noun if this share of its uses follow an article or an adjective
_INFLECTIONS = ("e", "em", "en", "er", "es")
_DETERMINERS = frozenset(
    "der die das den dem des im am ins ans zum zur vom beim zwei drei vier fünf sechs sieben acht neun zehn".split()  # noqa: SIM905
    + [stem + ending for stem in ("ein", "kein", "sein", "ihr") for ending in ("", *_INFLECTIONS)]
)
_NOUN_ENDINGS = (
    "ung", "ungen", "heit", "heiten", "keit", "keiten", "schaft", "schaften", "ion", "ionen", "tät", "täten",
    "nis", "nisse", "nissen", "ismus",
)  # fmt: skip


@dataclass(frozen=True)
class Names:
    """Both arrays are by token."""

    telling: Bools  # did the writer choose its letter case? Not at a sentence's start, nor in a headline.
    named: Bools  # is it a name, or a word of one?


def find_names(corpus: Corpus) -> Names:
    """A capital in running text makes a name.

    In a headline or at the start of a sentence, a word is a name if running text mostly gives it a capital. If that
    does not settle it, it is a name unless WordNet knows it as a common word.
    """
    tokens, n_stems = corpus.tokens, corpus.n_stems
    word = (corpus.term >= 0) & (corpus.kind <= lexicon.CODE)
    small = tokens.case == LOWER
    telling = _telling(corpus, word, small)
    at = np.flatnonzero(word & ~small)
    stem, chosen = corpus.stem.take(at), telling.take(at)
    for_name = np.bincount(stem, chosen, n_stems).take(stem)
    against = np.bincount(corpus.stem.compress(word & small & telling), minlength=n_stems).take(stem)
    named = np.zeros(len(word), bool)
    named[at] = chosen | (for_name > against)

    unsettled = at[(for_name == against) & ~chosen & corpus.english.take(corpus.doc.take(at))]
    named[unsettled] = ~tokens.vocabulary.look_up(_is_common, tokens.numbers.take(tokens.word.take(unsettled)))
    return Names(telling, named & ~_german_nouns(corpus) if corpus.language == "de" else named)


def _telling(corpus: Corpus, word: Bools, small: Bools) -> Bools:
    starts = np.flatnonzero(corpus.tokens.gap >= SENTENCE)
    if corpus.language == "de":  # headlines are written as sentences are
        prose = np.logical_or.reduceat(small, starts)
    else:
        lean = _PROSE * (word & small).view(np.int8) - word.view(np.int8)
        prose = np.add.reduceat(lean, starts, dtype=np.int32) > 0
    telling: Bools = prose.repeat(run_lengths(starts, len(word)))
    telling[starts] = False
    return telling


def _is_common(words: list[str]) -> Bools:
    common: Bools = wordnet.look_up(words)["common"]
    return common


def _german_nouns(corpus: Corpus) -> Bools:
    """German gives every noun a capital. Common ones follow an article, a number or an adjective; names seldom do."""
    tokens = corpus.tokens
    determiner, inflected, noun = tokens.facts(_german_cues).take(tokens.word, axis=0).T
    # "wurde" and "sagte" end as adjectives do, but follow no article or preposition.
    adjective = inflected & (tokens.case == LOWER) & np.roll(corpus.kind == lexicon.STOP, 1)
    determined = np.roll(determiner | adjective | (corpus.kind == lexicon.NUMBER), 1) & (tokens.gap <= SPACE)
    usually = np.bincount(corpus.stem, determined) > _DETERMINED * np.bincount(corpus.stem)
    nouns: Bools = noun | usually.take(corpus.stem)
    return nouns


def _german_cues(words: list[str]) -> Bools:
    return np.array(
        [(word in _DETERMINERS, word.endswith(_INFLECTIONS), word.endswith(_NOUN_ENDINGS)) for word in words]
    )
