"""Which phrases may be offered as terms, and how they are written."""

import re
from functools import lru_cache

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.expansion.counting import QUERY
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus, Text
from es_cluster.text.languages import stop_words
from es_cluster.text.numbering import number
from es_cluster.text.phrases import Phrases
from es_cluster.text.tokens import CAPITAL, LOWER, SPACE
from es_cluster.text.wordnet import word_classes

_LONGEST = 3  # words
_LONGEST_UNSPACED = 8  # syllables
_BOUND = 0.8  # a phrase is a fragment if this share of its uses continue in the same way
_BY_CASE = np.array([1, 0.6, 0.4, 0.1, 0.05])  # by the sum of the first and last word's
_POSSESSIVE = re.compile(r"['’][sS]$")


def offered(corpus: Corpus, phrases: Phrases, among: Bools, asked: Floats) -> tuple[Bools, Bools]:
    """By phrase: is it `among` these, and fit to be a term? Is it a name that stands in for one of its words?"""
    kept = _whole(corpus.text, phrases, among, asked)
    if (corpus.kind == lexicon.SYLLABLE).any():
        kept &= ~_miscut(corpus, phrases)
    return kept, _take_names(corpus.text, phrases, kept, asked)


@compiled
def _whole(text: Text, phrases: Phrases, among: Bools, asked: Floats) -> Bools:
    """By phrase: it is short, has no stop word, says more than the query, and is no fragment such as "York Stock"."""
    kept = np.zeros(len(among), np.bool_)
    for phrase in range(len(among)):
        first, length = phrases.first[phrase], phrases.length[phrase]
        if among[phrase]:
            unspaced = text.kind[first] == lexicon.SYLLABLE  # a lone syllable is no word
            fit, new = 1 < length <= _LONGEST_UNSPACED if unspaced else length <= _LONGEST, False
            for token in range(first, first + length):
                fit, new = fit and text.term[token] >= 0, new or asked[text.stem[token]] == 0
            kept[phrase] = fit and new
    # On each side: the neighbour that most uses have, if any does (Boyer and Moore's vote), and then its count.
    shape, uses = (len(among), 2), np.zeros(len(among), np.int64)
    leader, lead, agree = np.zeros(shape, np.int64), np.zeros(shape, np.int64), np.zeros(shape, np.int64)
    for counting in range(2):
        for i in range(len(phrases.at)):
            phrase, at = phrases.phrase[i], phrases.at[i]
            if phrases.length[phrase] > 1 and kept[phrase]:
                uses[phrase] += counting
                for side in range(2):
                    joint = at + side * phrases.length[phrase]
                    term = text.term[joint + side - 1] if joint < len(text.gap) and text.gap[joint] <= SPACE else -1
                    if counting:
                        agree[phrase, side] += term >= 0 and term == leader[phrase, side]
                    else:
                        leader[phrase, side] = leader[phrase, side] if lead[phrase, side] else term
                        lead[phrase, side] += 1 if term == leader[phrase, side] else -1
    for phrase in range(len(among)):
        kept[phrase] &= not uses[phrase] or max(agree[phrase, 0], agree[phrase, 1]) < _BOUND * uses[phrase]
    return kept


def _miscut(corpus: Corpus, phrases: Phrases) -> Bools:
    """By phrase: a run of syllables that mostly begins or ends inside a word.

    Two syllables are tied as strongly as they keep to each other (Dice). A word's outer ties are weaker than its
    first and last, and those are not much weaker than the next one in.
    """
    unspaced = (corpus.kind[phrases.at] == lexicon.SYLLABLE) & (phrases.length[phrases.phrase] > 1)
    uses = np.bincount(phrases.phrase, minlength=len(phrases.length))
    phrase, first = phrases.phrase[unspaced], phrases.at[unspaced]
    last = first + phrases.length[phrase] - 1
    pair = (last == first + 1) & (corpus.term[last] >= 0)
    tie = np.zeros(len(corpus.doc) + 1)  # by token: to the one before it
    tie[last[pair]] = 2 * uses[phrase[pair]] / (uses[corpus.stem[first[pair]]] + uses[corpus.stem[last[pair]]])
    inward = np.minimum(last - first - 1, 1)
    opens = (tie[first] < tie[first + 1]) & (2 * tie[first + 1] >= tie[first + 1 + inward])
    closes = (tie[last + 1] < tie[last]) & (2 * tie[last] >= tie[last - inward])
    return 2 * np.bincount(phrase, ~(opens & closes), len(uses)) > uses


@compiled
def _take_names(text: Text, phrases: Phrases, kept: Bools, asked: Floats) -> Bools:
    """By phrase: is it a name with a word that is seldom without the rest? Such words are no longer `kept`.

    "Hong Kong" is one, and a small word may stand inside, as in "Rio de Janeiro".
    """
    uses, capitals, named = np.zeros(len(kept)), np.zeros(len(kept)), np.zeros(len(kept), np.bool_)
    for i in range(len(phrases.at)):
        phrase, at = phrases.phrase[i], phrases.at[i]
        last = at + phrases.length[phrase] - 1
        uses[phrase] += 1
        if last > at and kept[phrase]:
            capitals[phrase] += text.case[at] != LOWER and text.case[last] != LOWER
            if text.case[at] == text.case[last] == CAPITAL and (last == at + 1 or text.case[last - 1] == LOWER):
                named[phrase] = True
    for phrase in range(len(kept)):
        if named[phrase]:
            first = phrases.first[phrase]
            ends, named[phrase] = (text.stem[first], text.stem[first + phrases.length[phrase] - 1]), False
            for stem in ends:
                if capitals[phrase] >= _BOUND * uses[stem] and not (asked[ends[0]] or asked[ends[1]]):
                    named[phrase], kept[stem] = True, False
    return named


def spell(corpus: Corpus, phrases: Phrases, nodes: Ints, n_own: int) -> list[str]:
    """Each node's commonest form, in small letters if it is often written so; the first `n_own` as in the query."""
    first, tokens = _commonest(corpus.text, phrases, nodes, n_own), corpus.tokens
    start, end = tokens.start[first].tolist(), tokens.end[first + phrases.length[nodes] - 1].tolist()
    spans = [tokens.text[a:b] for a, b in zip(start, end, strict=True)]
    return [span if span.isalpha() else _POSSESSIVE.sub("", " ".join(span.split())) for span in spans]


@compiled
def _commonest(text: Text, phrases: Phrases, nodes: Ints, n_own: int) -> Ints:
    """By node: the token where the use that `spell` wants begins."""
    place = np.zeros(len(phrases.length), np.int64)  # + 1
    for node in range(len(nodes)):
        place[nodes[node]] = node + 1
    keys, uses, n = np.zeros(len(phrases.at), np.int64), np.zeros(len(phrases.at), np.int64), 0
    for i in range(len(phrases.at)):
        node, at = place[phrases.phrase[i]] - 1, phrases.at[i]
        if node >= 0 and (node < n_own) == (text.doc[at] == QUERY):
            last = at + phrases.length[phrases.phrase[i]] - 1
            keys[n], uses[n], n = node << 48 | np.int64(text.word[at]) << 24 | text.word[last], i, n + 1
    form, _ = number(keys[:n])
    by_form, by_case = np.zeros(n), np.zeros((n, len(_BY_CASE)))
    best, merit = np.zeros(len(nodes), np.int64), np.zeros(len(nodes))
    for judging in range(2):
        for use in range(n):
            phrase, at = phrases.phrase[uses[use]], phrases.at[uses[use]]
            node, case = place[phrase] - 1, text.case[at] + text.case[at + phrases.length[phrase] - 1]
            if not judging:
                by_form[form[use]] += 1e3
                by_case[form[use], case] += _BY_CASE[case]
            elif by_form[form[use]] + by_case[form[use], case] > merit[node]:
                best[node], merit[node] = at, by_form[form[use]] + by_case[form[use], case]
    return best


@lru_cache(maxsize=1 << 15)
def naming(term: str, language: str) -> float:
    """How well a term names a subject.

    0 for an adverb, a particle such as "de", a clause such as "PRICES FALL", and a padded name such as "Acme Inc".
    """
    *before, last = term.split()
    if len(last) <= 2 and last.isascii() and last.isalpha() and not last.isupper():
        return 0.0
    if before and before[-1].istitle() and language == "en" and last.lower() in stop_words("en-vague"):
        return 0.0
    if language != "en" or last.istitle():
        return 1.0
    noun, verb, _, adverb = word_classes(last.lower()) or (1.0, 0.0, 0.0, 0.0)
    if before:
        return float(noun >= 0.5)
    return 0.0 if adverb > 0.8 else 1 - (verb + adverb) / 2
