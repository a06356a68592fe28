"""How well each occurrence of a phrase would read as a label: a whole noun phrase, and a name uncut."""

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.text import lexicon
from es_cluster.text.terms import SHORT, Terms
from es_cluster.text.tokens import CAPITAL, GLUED, HYPHEN, LOWER, SENTENCE, SPACE
from es_cluster.text.wordnet import word_classes

# What a word can be in a noun phrase.
_UNKNOWN, _NOUN, _NOUN_OR_VERB, _ADJECTIVE, _PARTICIPLE, _VERB, _JOINER, _ARTICLE, _SHORTHAND = range(9)
_AS_HEAD = np.array([0.92, 1, 0.8, 0.25, 0.18, 0.12, 0, 0, 0.45], np.float32)
_AS_MODIFIER = np.array([0.95, 1, 0.9, 1, 0.65, 0.3, 0.85, 0.9, 0.6], np.float32)
_JOINERS = frozenset(["of", "&", "and", "for", "de", "la", "del", "van", "von", "der", "da", "di"])
_NUMERALS = frozenset(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve", "twenty"])
_VOWELS = frozenset("aeiou")
_SHORT_STOP_WORD = 3  # letters; in other languages these are the joiners


def _english_role(word: str) -> int:
    if word in _JOINERS or word == "the":
        return _ARTICLE if word == "the" else _JOINER
    if word.endswith(".com"):
        return _SHORTHAND
    if word in _NUMERALS:
        return _VERB  # as poor in a label, unless it is part of a name
    classes = word_classes(lexicon.bare(word))
    if classes is None:
        return _SHORTHAND if word.isalpha() and _VOWELS.isdisjoint(word) and word.isascii() else _UNKNOWN
    noun, verb, adjective, adverb = classes
    if noun >= 0.15:
        return _NOUN if noun >= 0.5 else _ADJECTIVE if adjective > verb else _NOUN_OR_VERB
    if word.endswith(("ing", "ed")):
        return _PARTICIPLE
    return _ADJECTIVE if adjective > verb + adverb else _VERB


def _english_roles(words: list[str]) -> Ints:
    return np.fromiter(map(_english_role, words), np.uint8, len(words))


def telling_case(terms: Terms) -> Bools:
    """By token: does its letter case tell anything? Not at a sentence's start, nor in a Headline Like This."""
    corpus, tokens = terms.corpus, terms.corpus.tokens
    return _telling_case(tokens.gap, tokens.case, corpus.kind)


def readability(terms: Terms, telling: Bools) -> Floats:
    """From 0 to 1, for each occurrence in `terms.phrases`."""
    corpus, tokens, phrases = terms.corpus, terms.corpus.tokens, terms.phrases
    if corpus.language == "en":
        recurs = np.zeros(len(tokens.words), bool)  # a word of one document is in no phrase
        recurs[tokens.word] = terms.df.take(corpus.stem) != 1
        by_word = np.zeros(len(tokens.words), np.uint8)
        by_word[recurs] = tokens.vocabulary.look_up(_english_roles, tokens.numbers[recurs])
        role = by_word.take(tokens.word)
    else:
        role = np.zeros(len(tokens.word), np.uint8)
        role[(corpus.kind == lexicon.STOP) & (tokens.end - tokens.start <= _SHORT_STOP_WORD)] = _JOINER
        role[(corpus.kind == lexicon.STOP) & (tokens.gap == GLUED)] = _ARTICLE
        if corpus.language == "de":  # every noun has a capital
            role[telling & (tokens.case == LOWER) & (corpus.kind == lexicon.WORD)] = _ADJECTIVE
    capital = telling & (tokens.case != LOWER) & (corpus.language != "de")
    versioned = np.zeros(corpus.n_stems, bool)
    versioned[terms.left[terms.version]] = True
    versioned &= (
        (terms.named[: corpus.n_stems] > 0.5) | (terms.titled[: corpus.n_stems] > 0.6) | (terms.length <= SHORT)
    )
    amount = (corpus.kind == lexicon.FIGURE) | (corpus.kind == lexicon.NUMBER) | (terms.aside > 0.6).take(corpus.stem)
    return _readability(
        phrases.phrase,
        phrases.at,
        phrases.length,
        phrases.df,
        role,
        capital,
        corpus.kind,
        tokens.gap,
        versioned.take(corpus.stem),
        tokens.case == CAPITAL,
        amount,
        corpus.stem,
    )


@compiled
def _telling_case(gap: Ints, case: Ints, kind: Ints) -> Bools:
    telling = np.zeros(len(gap), np.bool_)
    start = words = small = 0
    for token in range(len(gap) + 1):
        if token == len(gap) or gap[token] >= SENTENCE:
            if 4 * small > words:
                for i in range(start + 1, token):
                    telling[i] = True
            start, words, small = token, 0, 0
        if token < len(gap) and kind[token] == lexicon.WORD:
            words += 1
            small += case[token] == LOWER
    return telling


@compiled
def _readability(
    phrase: Ints,
    at: Ints,
    length: Ints,
    df: Ints,
    role: Ints,
    capital: Bools,
    kind: Ints,
    gap: Ints,
    versioned: Bools,
    titlecase: Bools,
    amount: Bools,
    stem: Ints,
) -> Floats:
    """Longest phrases first, so that each knows how common the good phrases around it are."""
    quality = np.zeros(len(phrase), np.float32)
    around, around_length = np.zeros(len(gap) + 1, np.float32), np.zeros(len(gap) + 1, np.int32)
    for i in range(len(phrase) - 1, -1, -1):
        first, n = at[i], length[phrase[i]]
        last = first + n - 1
        if kind[last] == lexicon.NUMBER:
            good = 0.9 * (n > 1 and versioned[last - 1])
        elif kind[last] == lexicon.STOP:
            good = 0
        else:
            good = 1 if capital[last] and (n > 1 or role[last] != _ADJECTIVE) else _AS_HEAD[role[last]]
        if good == 0:
            if around_length[first] == n + 1:  # "Food and" passes on what "Food and Drug" says of "Food"
                around_length[first] = n
            continue
        for token in range(first, last):
            if kind[token] == lexicon.STOP and role[token] < _JOINER:
                in_name = kind[token + 1] == lexicon.WORD and titlecase[token - 1] and titlecase[token + 1]
                good *= 0.8 if gap[token] == HYPHEN else 0.6 if in_name else 0.15
            elif role[token] == _ARTICLE and kind[token - 1] != lexicon.STOP and gap[token] != GLUED:
                good *= 0.3
            elif stem[token] == stem[token + 1] and kind[token] == lexicon.WORD:
                good *= 0.2
            elif kind[token] == lexicon.NUMBER:
                good *= 0.8 if versioned[token - 1] else 0.1
            elif not capital[token]:
                good *= _AS_MODIFIER[role[token]]
        before = first - 1 - (first > 1 and kind[first - 1] == lexicon.STOP and gap[first] <= SPACE)
        wider = around[first] * (around_length[first] == n + 1)
        wider = max(wider, around[before] * (around_length[before] == n + 1))
        around[first], around_length[first] = df[phrase[i]] * good, n
        good *= 1 - 0.6 * min(wider / df[phrase[i]], 1) ** 3
        if gap[first] == SPACE and amount[first - 1]:
            good *= 0.4
        if gap[first] == HYPHEN and kind[first - 1] != lexicon.NUMBER:
            good *= 0.3
        elif gap[first] == SPACE and capital[first] and capital[first - 1] and kind[first - 1] == lexicon.WORD:
            good *= 0.65
        if last + 1 < len(gap) and gap[last + 1] == HYPHEN:
            good *= 0.3
        elif last + 1 < len(gap) and gap[last + 1] == SPACE and kind[last + 1] == lexicon.WORD:
            if capital[last] and capital[last + 1]:
                good *= 0.55
            elif role[last + 1] == _NOUN:
                good *= 0.9
        quality[i] = good
    return quality
