"""How well each occurrence of a phrase would read as a label: a whole noun phrase, and a name uncut."""

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled, inlined
from es_cluster.text import lexicon
from es_cluster.text.corpus import Text
from es_cluster.text.phrases import Phrases
from es_cluster.text.terms import SHORT, Terms, is_amount
from es_cluster.text.tokens import CAPITAL, GLUED, HYPHEN, LOWER, PUNCTUATION, SENTENCE, SPACE
from es_cluster.text.wordnet import class_shares

# What a word can be in a noun phrase.
_UNKNOWN, _NOUN, _NOUN_OR_VERB, _ADJECTIVE, _PARTICIPLE, _VERB, _JOINER, _ARTICLE, _SHORTHAND = range(9)
_AS_HEAD = np.array([0.92, 1, 0.8, 0.25, 0.18, 0.12, 0, 0, 0.45], np.float32)
_AS_MODIFIER = np.array([0.95, 1, 0.9, 1, 0.65, 0.3, 0.85, 0.9, 0.6], np.float32)
_OPENING = np.array([1, 0.4, 0.65, 0.26, 0.3], np.float32)  # after nothing, an amount, a name, both, or a hyphen
_CLOSING = np.array([1, 0.9, 0.55, 0.3], np.float32)  # before nothing, a noun, the rest of its name, or a hyphen
_JOINERS = frozenset(["of", "&", "and", "for", "de", "la", "del", "van", "von", "der", "da", "di"])
_NUMERALS = frozenset(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve", "twenty"])
_VOWELS = frozenset("aeiou")
_SHORT_STOP_WORD = 3  # letters; in other languages these are the joiners


def _english_role(word: str, noun: float, verb: float, adjective: float, adverb: float) -> int:
    if word in _JOINERS or word == "the":
        return _ARTICLE if word == "the" else _JOINER
    if word.endswith(".com"):
        return _SHORTHAND
    if word in _NUMERALS:
        return _VERB  # as poor in a label, unless it is part of a name
    if not (noun or verb or adjective or adverb):
        return _SHORTHAND if word.isalpha() and _VOWELS.isdisjoint(word) and word.isascii() else _UNKNOWN
    if noun >= 0.15:
        return _NOUN if noun >= 0.5 else _ADJECTIVE if adjective > verb else _NOUN_OR_VERB
    if word.endswith(("ing", "ed")):
        return _PARTICIPLE
    return _ADJECTIVE if adjective > verb + adverb else _VERB


def _english_roles(words: list[str]) -> Ints:
    shares = class_shares(list(map(lexicon.bare, words))).T.tolist()
    return np.fromiter(map(_english_role, words, *shares), np.uint8, len(words))


def telling_case(terms: Terms) -> Bools:
    """By token: does its letter case tell anything? Not at a sentence's start, nor in a Headline Like This."""
    corpus, tokens = terms.corpus, terms.corpus.tokens
    return _telling_case(tokens.gap, tokens.case, corpus.kind)


def readability(terms: Terms, telling: Bools) -> Floats:
    """From 0 to 1, for each occurrence in `terms.phrases`."""
    corpus, tokens, phrases = terms.corpus, terms.corpus.tokens, terms.phrases
    if corpus.language == "en":
        recurring = _recurring_words(corpus.text, phrases.df, len(tokens.numbers))  # no other is in a phrase
        by_word = np.zeros(len(tokens.numbers), np.uint8)
        by_word[recurring] = tokens.vocabulary.look_up(_english_roles, tokens.numbers.compress(recurring))
        role = by_word.take(tokens.word)
    else:
        role = np.zeros(len(tokens.word), np.uint8)
        role[(corpus.kind == lexicon.STOP) & (tokens.end - tokens.start <= _SHORT_STOP_WORD)] = _JOINER
        role[(corpus.kind == lexicon.STOP) & (tokens.gap == GLUED)] = _ARTICLE
        if corpus.language == "de":  # every noun has a capital
            role[telling & (tokens.case == LOWER) & (corpus.kind == lexicon.WORD)] = _ADJECTIVE
    versioned = np.zeros(corpus.n_stems, bool)
    family = terms.left.compress(terms.version)
    versioned[family] = (terms.named.take(family) > 0.5) | (terms.titled.take(family) > 0.6) | (terms.length <= SHORT)
    capital = telling & (tokens.case != LOWER) if corpus.language != "de" else np.zeros_like(telling)
    return _readability(corpus.text, phrases, role, capital, versioned, terms.aside)


@compiled
def _recurring_words(text: Text, df: Ints, n_words: int) -> Bools:
    recurring = np.zeros(n_words, np.bool_)
    for token in range(len(text.word)):
        recurring[text.word[token]] |= (df[text.stem[token]] > 1) | (text.kind[token] == lexicon.STOP)
    return recurring


@compiled
def _telling_case(gap: Ints, case: Ints, kind: Ints) -> Bools:
    telling = np.zeros(len(gap), np.bool_)
    start = words = small = 0
    for token in range(len(gap) + 1):
        if token == len(gap) or gap[token] >= SENTENCE:
            telling[start + 1 : token] = 4 * small > words
            start, words, small = token, 0, 0
        if token < len(gap):
            words += kind[token] == lexicon.WORD
            small += (kind[token] == lexicon.WORD) & (case[token] == LOWER)
    return telling


@compiled
def _edges(text: Text, role: Ints, capital: Bools, aside: Floats) -> tuple[Ints, Ints]:
    """By token: what a phrase would cut off by beginning there, and by ending there, as places in the two tables."""
    gap, kind, stem = text.gap, text.kind, text.stem
    opening, closing = np.zeros(len(gap), np.uint8), np.zeros(len(gap), np.uint8)
    for before in range(len(gap) - 1):
        after = np.uint64(before + 1)
        spaced, hyphen, name = gap[after] == SPACE, gap[after] == HYPHEN, capital[before] & capital[after]
        amount = spaced & (is_amount(kind[before]) | (aside[stem[before]] > 0.6))
        cuts_name, cuts_word = spaced & name & (kind[before] == lexicon.WORD), hyphen & (kind[before] != lexicon.NUMBER)
        opening[after] = amount + 2 * cuts_name + 4 * cuts_word
        hyphen |= (gap[after] == PUNCTUATION) & is_amount(kind[before]) & is_amount(kind[after])  # 9/11
        goes_on = spaced & (kind[after] == lexicon.WORD)
        closing[before] = 3 * hyphen + goes_on * max(2 * name, int(role[after] == _NOUN))
    return opening, closing


@compiled
def _readability(text: Text, phrases: Phrases, role: Ints, capital: Bools, versioned: Bools, aside: Floats) -> Floats:
    """Longest phrases first, so that each knows how common the good phrases around it are."""
    gap, kind, stem = text.gap, text.kind, text.stem
    opening, closing = _edges(text, role, capital, aside)
    quality = np.zeros(len(phrases.at), np.float32)
    around, around_length = np.zeros(len(gap) + 1, np.float32), np.zeros(len(gap) + 1, np.uint8)
    phrase, at = phrases.phrase.view(np.uint32), phrases.at.view(np.uint32)
    for i in range(len(quality) - 1, -1, -1):
        first, n, df = at[i], phrases.length[phrase[i]], np.float32(phrases.df[phrase[i]])
        last = np.uint32(first + n - 1)
        good = max(_AS_HEAD[role[last]], np.float32(capital[last] & ((n > 1) | (role[last] != _ADJECTIVE))))
        if n > 1:
            if kind[last] == lexicon.NUMBER or kind[last] == lexicon.STOP:
                good = np.float32(0.9 * (kind[last] == lexicon.NUMBER and versioned[stem[last - 1]]))
            if good == 0:
                if around_length[first] == n + 1:  # "Food and" passes on what "Food and Drug" says of "Food"
                    around_length[first] = n
                continue
            for token in range(np.int64(first), np.int64(last)):
                good *= np.float32(_as_modifier(text, role, capital, versioned, token))
        before = first - 1 - ((first > 1) & (kind[first - 1] == lexicon.STOP) & (gap[first] <= SPACE))
        wider = around[first] * np.float32(around_length[first] == n + 1)
        wider = max(wider, around[before] * np.float32(around_length[before] == n + 1))
        around[first], around_length[first] = df * good, n
        unsaid = np.float32(1) - np.float32(0.6) * min(wider / df, np.float32(1)) ** 3
        quality[i] = good * unsaid * _OPENING[opening[first]] * _CLOSING[closing[last]]
    return quality


@inlined
def _as_modifier(text: Text, role: Ints, capital: Bools, versioned: Bools, token: int) -> float:
    """How well a token reads before a phrase's last."""
    gap, case, kind, stem = text.gap, text.case, text.kind, text.stem
    if kind[token] == lexicon.STOP and role[token] < _JOINER:
        in_name = kind[token + 1] == lexicon.WORD and case[token - 1] == case[token + 1] == CAPITAL
        return 0.8 if gap[token] == HYPHEN else 0.6 if in_name else 0.15
    if role[token] == _ARTICLE and kind[token - 1] != lexicon.STOP and gap[token] != GLUED:
        return 0.3
    if stem[token] == stem[token + 1] and kind[token] == lexicon.WORD:
        return 0.2
    if kind[token] == lexicon.NUMBER:
        return 0.8 if versioned[stem[token - 1]] else 0.1
    return float(max(_AS_MODIFIER[role[token]], np.float32(capital[token])))
