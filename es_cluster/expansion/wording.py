"""Which phrases may be offered as terms, and how they are written."""

import re
from functools import lru_cache

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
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


def whole(corpus: Corpus, phrases: Phrases, among: Bools, asked: Floats) -> Bools:
    """By phrase: it is `among` these, short and no fragment, has no stop word, and says more than the query does."""
    chosen = np.flatnonzero(among)
    first, length = phrases.first[chosen], phrases.length[chosen]
    unspaced = corpus.kind[first] == lexicon.SYLLABLE  # a lone syllable is no word
    short = np.where(unspaced, (length > 1) & (length <= _LONGEST_UNSPACED), length <= _LONGEST)
    offsets = np.arange(_LONGEST_UNSPACED if unspaced.any() else _LONGEST)[:, None]
    terms = corpus.term.take(first + np.minimum(offsets, length - 1))
    kept = np.zeros(len(among), bool)
    kept[chosen] = short & (terms >= 0).all(0) & (asked.take(terms) == 0).any(0)
    kept &= ~_bound(corpus, phrases, kept & (phrases.length > 1))
    return kept & ~_miscut(corpus, phrases) if unspaced.any() else kept


def _bound(corpus: Corpus, phrases: Phrases, among: Bools) -> Bools:
    """By phrase: it is a fragment of a longer one, as "York Stock" is."""
    places = np.flatnonzero(among.take(phrases.phrase))
    phrase, at = phrases.phrase[places].astype(np.int64), phrases.at[places]
    uses = np.bincount(phrase, minlength=len(among))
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


def find_names(corpus: Corpus, phrases: Phrases, among: Bools, asked: Floats) -> tuple[Bools, Ints]:
    """By phrase: is it a name with a word that is seldom without the rest, as "Hong Kong" is? And those words.

    A small word may stand inside, as in "Rio de Janeiro".
    """
    places = np.flatnonzero((among & (phrases.length > 1)).take(phrases.phrase))
    phrase, at, case = phrases.phrase[places], phrases.at[places], corpus.tokens.case
    last = at + phrases.length[phrase] - 1
    capitals = (case[at] != LOWER) & (case[last] != LOWER)
    written = (case[at] == CAPITAL) & (case[last] == CAPITAL) & ((last == at + 1) | (case[last - 1] == LOWER))
    names = np.flatnonzero(np.bincount(phrase, written, len(among)))
    first = phrases.first[names]
    parts = corpus.stem[np.column_stack([first, first + phrases.length[names] - 1])]
    uses = np.bincount(corpus.stem, minlength=corpus.n_stems)[parts]
    inside = (np.bincount(phrase, capitals, len(among))[names, None] >= _BOUND * uses) & (asked[parts] == 0).all(1)[
        :, None
    ]
    named = np.zeros(len(among), bool)
    named[names[inside.any(1)]] = True
    return named, parts[inside]


def spell(corpus: Corpus, phrases: Phrases, nodes: Ints, n_own: int) -> list[str]:
    """Each node's commonest form, in small letters if it is often written so. The first `n_own` are spelt as in
    the first document, which is the query.
    """
    place = np.full(len(phrases.length), -1)
    place[nodes] = np.arange(len(nodes))
    node = place.take(phrases.phrase)
    places = np.flatnonzero(node >= 0)
    at, node = phrases.at[places], node[places]
    last = at + phrases.length[nodes][node] - 1
    word, case = corpus.tokens.word, corpus.tokens.case[at] + corpus.tokens.case[last]
    form, _ = number(node << 48 | word[at].astype(np.int64) << 24 | word[last])
    cased = form * len(_BY_CASE) + case
    merit = np.bincount(form).take(form) * 1e3 + np.bincount(cased).take(cased) * _BY_CASE.take(case)
    merit += 1e12 * ((node < n_own) == (corpus.doc[at] == 0))
    top, best = np.zeros(len(nodes)), np.zeros(len(nodes), np.int64)
    np.maximum.at(top, node, merit)
    winners = np.flatnonzero(merit == top[node])[::-1]
    best[node[winners]] = winners
    text, start, end = (
        corpus.tokens.text,
        corpus.tokens.start[at[best]].tolist(),
        corpus.tokens.end[last[best]].tolist(),
    )
    spans = [text[a:b] for a, b in zip(start, end, strict=True)]
    return [span if span.isalpha() else _POSSESSIVE.sub("", " ".join(span.split())) for span in spans]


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
