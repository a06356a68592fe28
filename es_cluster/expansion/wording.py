"""Which phrases may be offered as terms, and how they are written."""

import re
from functools import lru_cache

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number
from es_cluster.text.phrases import Phrases
from es_cluster.text.tokens import CAPITAL, SPACE
from es_cluster.text.wordnet import word_classes

_LONGEST = 3  # words
_LONGEST_UNSPACED = 8  # syllables
_BOUND = 0.8  # a phrase is a fragment if this share of its uses continue in the same way
_POSSESSIVE = re.compile(r"['’][sS]$")


def whole(corpus: Corpus, phrases: Phrases, asked: Floats) -> Bools:
    """By phrase: it is short and no fragment, has no stop word, and says something that the query does not."""

    def holds(marked: Bools) -> Bools:
        before = np.append(0, np.cumsum(marked))
        found: Bools = before[phrases.first + phrases.length] > before[phrases.first]
        return found

    unspaced = corpus.kind[phrases.first] == lexicon.SYLLABLE  # a lone syllable is no word
    short = np.where(unspaced, (phrases.length > 1) & (phrases.length <= _LONGEST_UNSPACED), phrases.length <= _LONGEST)
    return (
        short
        & ~holds(corpus.term < 0)
        & holds(asked[corpus.stem] == 0)
        & ~_bound(corpus, phrases)
        & ~_miscut(corpus, phrases)
    )


def _bound(corpus: Corpus, phrases: Phrases) -> Bools:
    """By phrase: it is a fragment of a longer one, as "York Stock" is."""
    uses = np.bincount(phrases.phrase, minlength=len(phrases.length))
    longer = phrases.length[phrases.phrase] > 1
    phrase, at = phrases.phrase[longer].astype(np.int64), phrases.at[longer]
    after = at + phrases.length[phrase]
    term, gap = np.append(corpus.term, -1), np.append(corpus.tokens.gap, SPACE + 1)
    bound = np.zeros(len(uses), bool)
    for neighbour, joint in ((at - 1, at), (after, after)):
        joined = (term[neighbour] >= 0) & (gap[joint] <= SPACE)
        pair, first = number(phrase[joined] << 32 | term[neighbour[joined]])
        extended = phrase[joined][first]
        bound[extended[np.bincount(pair) >= _BOUND * uses[extended]]] = True
    return bound


def _miscut(corpus: Corpus, phrases: Phrases) -> Bools:
    """By phrase: a run of syllables that mostly begins or ends inside a word.

    Two syllables are tied as strongly as they keep to each other (Dice). A word's outer ties are weaker than its
    first and last, and those are not much weaker than the next one in.
    """
    unspaced = (corpus.kind[phrases.at] == lexicon.SYLLABLE) & (phrases.length[phrases.phrase] > 1)
    if not unspaced.any():
        return np.zeros(len(phrases.length), bool)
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


def find_names(corpus: Corpus, phrases: Phrases, among: Bools, asked: Floats) -> tuple[Ints, Ints]:
    """The names of two words with a word that is seldom without the other, as in "Hong Kong"; and those words."""
    uses = np.bincount(phrases.phrase, minlength=len(among))
    pairs = np.flatnonzero(among & (phrases.length == 2))
    places = np.flatnonzero(phrases.length[phrases.phrase] == 2)
    at, case = phrases.at[places], corpus.tokens.case
    named = np.bincount(phrases.phrase[places], (case[at] == CAPITAL) & (case[at + 1] == CAPITAL), len(among))
    parts = corpus.stem[phrases.first[pairs, None] + np.arange(2)]
    inside = (named[pairs, None] >= _BOUND * uses[parts]) & (asked[parts] == 0).all(1, keepdims=True)
    return pairs[inside.any(1)], parts[inside]


def spell(corpus: Corpus, phrases: Phrases, nodes: Ints, n_own: int) -> list[str]:
    """Each node's commonest form, in small letters if it is ever written so. The first `n_own` are spelt as in
    the first document, which is the query.
    """
    place = np.full(len(phrases.length), -1)
    place[nodes] = np.arange(len(nodes))
    node = place[phrases.phrase]
    at, node = phrases.at[node >= 0], node[node >= 0]
    last = at + phrases.length[nodes][node] - 1
    word, case = corpus.tokens.word.astype(np.int64), corpus.tokens.case
    form, _ = number(node << 48 | word[at] << 24 | word[last])
    uses = np.bincount(form)
    order = np.lexsort((case[at] + case[last], -uses[form], (node < n_own) != (corpus.doc[at] == 0), node))
    best = order[np.searchsorted(node[order], np.arange(len(nodes)))]
    text, start, end = (
        corpus.tokens.text,
        corpus.tokens.start[at[best]].tolist(),
        corpus.tokens.end[last[best]].tolist(),
    )
    spans = [text[a:b] for a, b in zip(start, end, strict=True)]
    return [span if span.isalpha() else _POSSESSIVE.sub("", " ".join(span.split())) for span in spans]


@lru_cache(maxsize=1 << 15)
def naming(term: str, language: str) -> float:
    """How well a term names a subject. 0 for an adverb, a particle such as "de", and a clause such as "PRICES FALL"."""
    *before, last = term.split()
    if len(last) <= 2 and last.isascii() and last.isalpha() and not last.isupper():
        return 0.0
    if language != "en" or last.istitle():
        return 1.0
    noun, verb, _, adverb = word_classes(last.lower()) or (1.0, 0.0, 0.0, 0.0)
    if before:
        return float(noun >= 0.5)
    return 0.0 if adverb > 0.8 else 1 - (verb + adverb) / 2
