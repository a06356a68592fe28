"""Which words and phrases may be offered as terms."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints
from es_cluster.expansion.tuning import TUNING
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.languages import stop_words
from es_cluster.text.names import Names
from es_cluster.text.phrases import Phrases
from es_cluster.text.tokens import CAPITAL, LOWER
from es_cluster.text.vectors import WordVectors
from es_cluster.text.wordnet import class_shares, word_classes

_LONGEST = 3  # words
_LONGEST_UNSPACED = 8  # syllables


def offered(corpus: Corpus, phrases: Phrases, names: Names, asked: Bools) -> tuple[Bools, Bools]:
    """By phrase: is it fit to be a new term? Is it a name of several words that stands in for them?

    A term is short, has no stop word, says more than the query, and is no fragment such as "York Stock".
    """
    first, length = phrases.first, phrases.length
    uses = np.bincount(phrases.phrase, minlength=len(length))
    unbroken = (first >= 0) & (_how_many(corpus.term < 0, phrases) == 0)
    unspaced = corpus.kind[first] == lexicon.SYLLABLE  # a lone syllable is no word
    fit = unbroken & np.where(unspaced, (length > 1) & (length <= _LONGEST_UNSPACED), length <= _LONGEST)
    fit &= (_how_many(~asked[corpus.stem], phrases) > 0) & ~_fragments(corpus, phrases, unbroken, uses)
    if unspaced.any():
        fit &= ~_miscut(corpus, phrases)

    # "Hong Kong" is a name, and so is "Rio de Janeiro". A word that is seldom seen without its name is not offered.
    at, last = phrases.at, phrases.at + length[phrases.phrase] - 1
    case = corpus.tokens.case
    as_name = (last > at) & names.named[at] & names.named[last] & (case[at] == CAPITAL) & (case[last] == CAPITAL)
    as_name &= (last == at + 1) | (case[last - 1] == LOWER)
    (named,) = (fit & (np.bincount(phrases.phrase, as_name, len(length)) > 0)).nonzero()
    ends = corpus.stem[np.column_stack([first[named], first[named] + length[named] - 1])]
    bound = (uses[named, None] >= TUNING.inseparable * uses[ends]) & ~asked[ends].any(1, keepdims=True)
    is_name = np.zeros(len(length), bool)
    is_name[named], fit[ends[bound]] = bound.any(1), False
    return fit, is_name


def appeal(
    corpus: Corpus, phrases: Phrases, names: Names, chosen: Ints, asked: Sequence[str], vectors: WordVectors | None
) -> Floats:
    """For some phrases: how likely each is another way to say the `asked` words. It is 1 for an unrelated noun."""
    named = np.bincount(phrases.phrase, names.named[phrases.at] - 0.5, len(phrases.length))[chosen] > 0
    factor = np.where(named, TUNING.name, 1.0)
    (lone,) = (phrases.length[chosen] == 1).nonzero()
    if corpus.language != "en" or not len(lone):
        return factor
    tokens = corpus.tokens
    words = tokens.vocabulary.spell(tokens.numbers[tokens.word[phrases.first[chosen[lone]]]])
    factor[lone] *= 1 - (1 - TUNING.verb) * class_shares(words)[:, 1]
    if vectors and asked:
        single = [word.lower() for word in asked if " " not in word] or [""]
        meanings = vectors.of([" ".join(single), *words])
        usual, most = TUNING.kinship_range
        factor[lone] *= np.exp(
            TUNING.kinship / np.sqrt(len(single)) * (np.clip(meanings[1:] @ meanings[0], 0, most) - usual)
        )
    return factor


def _how_many(marked: Bools, phrases: Phrases) -> Ints:
    """By phrase: how many of its tokens are marked."""
    before = np.concatenate([[0], np.cumsum(marked)])
    counts: Ints = before[phrases.first + phrases.length] - before[phrases.first]
    return counts


def _fragments(corpus: Corpus, phrases: Phrases, unbroken: Bools, uses: Ints) -> Bools:
    """By phrase of several words: it nearly always has the same word before it, or after it."""
    starting = np.zeros((phrases.length.max(initial=0) + 1, len(corpus.doc)), np.int32)  # by length and first token
    starting[phrases.length[phrases.phrase], phrases.at] = phrases.phrase
    (longer,) = (unbroken & (phrases.length > 2)).nonzero()
    parts = starting[phrases.length[longer, None] - 1, phrases.first[longer, None] + np.arange(2)]
    fragment = np.zeros(len(uses), bool)
    fragment[parts[uses[longer, None] >= TUNING.inseparable * uses[parts]]] = True
    return fragment & (phrases.length > 1)


def _miscut(corpus: Corpus, phrases: Phrases) -> Bools:
    """By phrase: a run of syllables that mostly begins or ends inside a word.

    The tie between two syllables is how often they stand together (Dice). At each end of a word, the tie to the
    outside is weaker than the first tie inside, and that is not much weaker than the second.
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


@lru_cache(maxsize=1 << 15)
def names_something(term: str, language: str) -> bool:
    """False for an adverb, a particle such as "de", a clause such as "prices fall", and a padded name: "Acme Inc"."""
    *before, last = term.split()
    if len(last) <= 2 and last.isascii() and last.isalpha() and not last.isupper():
        return False
    if language != "en":
        return True
    if before and before[-1].istitle() and last.lower() in stop_words("en-vague"):
        return False
    if last.istitle():
        return True
    noun, _, _, adverb = word_classes(last.lower()) or (1.0, 0.0, 0.0, 0.0)
    return noun >= 0.5 if before else adverb <= 0.8
