"""Finds the names in a corpus, and tells which are places."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from es_cluster.compiled import Bools, Ints, compiled
from es_cluster.events.arrays import after, before, share
from es_cluster.events.cues import Cues
from es_cluster.text import lexicon, wordnet
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import pair_ids
from es_cluster.text.tokens import LOWER, PUNCTUATION, SENTENCE, SPACE, UPPER

Entries = dict[str, NDArray[Any]]  # each field of `wordnet.ENTRY`, by token

_ABBREVIATION = 5  # letters
_PLACE_SHARE = 0.2  # of a name's mentions that must show it to be a place


@dataclass(frozen=True)
class Names:
    """A *mention* is a run of name tokens, such as "Reynolds High School"."""

    mention: Ints  # by token: the mention that it is in, or -1
    personal: Bools  # by token: is it part of a person's or a firm's full name, somewhere in its report?
    core: Bools  # by token: is it the uncommon part of a name, as "Memphis" is of "Memphis Police"?
    paired: Bools  # by token: is it in a place of two words that WordNet knows, such as "NEW YORK"?
    # By mention:
    first: Ints  # token
    last: Ints
    place: Bools
    region: Bools  # does it only say where the place before it is?


def find_names(corpus: Corpus, cues: Cues, entries: Entries, english: Bools) -> Names:
    """`english` is by token."""
    named = _capitalised_by_choice(
        (corpus.term >= 0) & (corpus.kind <= lexicon.CODE), english & ~entries["common"], corpus.stem,
        corpus.tokens.case, corpus.tokens.gap, corpus.n_stems, corpus.language == "de",
    )  # fmt: skip
    if corpus.language == "de":
        named &= ~_german_nouns(corpus, cues)
    particle, known_pair = _particles(corpus, cues, named, english)
    named |= particle | known_pair
    # "Ecuador's", "Police Chief" and "Ann Lee" are each a mention, even in a row.
    title = (entries["kind"] == wordnet.PERSON) & entries["common"] & (entries["shares"][:, 0] > 125)
    closes = cues["possessive"] | (title & after(named) & after(named, 2))
    opens = named & ~(before(named & ~closes) & (corpus.tokens.gap <= SPACE))
    at, first = np.flatnonzero(named), np.flatnonzero(opens)
    mention = np.full(len(named), -1, np.int32)
    mention[at] = np.cumsum(opens[at]) - 1
    last = first + np.bincount(mention[at]) - 1

    area = entries["kind"] == wordnet.PLACE
    introduced = cues["locative"] | (cues["of"] & before(area))  # "in X", "the city of X"
    followed = area | after(area & (corpus.tokens.gap <= SPACE))  # "X County", "X province"
    evident = introduced[first - 1] | followed[last]
    evident |= known_pair[first] & (last - first == 1)
    # After "Ann Jackson", that report's "Jackson" is no city.
    full = (first < last) & ~entries["common"][first] & (corpus.term[first] >= 0)
    full &= share(corpus.stem[last], evident) <= _PLACE_SHARE
    personal = np.zeros(len(named), bool)
    personal[at] = share(pair_ids(corpus.doc[at], corpus.stem[at])[0], full[mention[at]]) > 0
    known = (entries["name_kind"][first] == wordnet.PLACE) & (first == last) & ~personal[first]
    # "Hermitage, Tenn.": a town, and then its state.
    region = before(last) + 1 == first
    region &= (corpus.tokens.gap[first] == PUNCTUATION) & before(evident | known | _datelines(corpus, first))
    region &= known | (corpus.tokens.end[last] - corpus.tokens.start[first] <= _ABBREVIATION)
    evident |= known | after(region)
    paired = known_pair | before(known_pair)
    core = named & ((~entries["common"] & (corpus.term >= 0)) | particle | paired)
    place = share(corpus.stem[last], evident) > _PLACE_SHARE
    return Names(mention, personal, core, paired, first, last, place, region)


def _datelines(corpus: Corpus, first: Ints) -> Bools:
    dateline: Bools = (corpus.tokens.case[first] == UPPER) & (corpus.tokens.gap[first] >= SENTENCE)
    return dateline & (corpus.weight[first] <= 1)


def _particles(corpus: Corpus, cues: Cues, named: Bools, english: Bools) -> tuple[Bools, Bools]:
    """By token: is it the "de" of "Rio de Janeiro"? Does it begin a place that WordNet knows, such as "NEW YORK"?"""
    tokens = corpus.tokens
    leads_on = np.append((named & (tokens.gap <= SPACE))[1:], False) & english
    particle = leads_on & cues["particle"] & before(named) & (tokens.gap <= SPACE)
    known, at = np.zeros(len(named), bool), np.flatnonzero(leads_on & (tokens.case != LOWER))
    if len(at):
        at = at[tokens.facts(_opens_a_place)[tokens.word[at]]]
        ids, first = pair_ids(tokens.word[at], tokens.word[at + 1])
        halves = (tokens.vocabulary.spell(tokens.numbers[tokens.word[at[first] + half]]) for half in range(2))
        known[at] = wordnet.look_up(list(map(" ".join, zip(*halves, strict=True))))["name_kind"][ids] == wordnet.PLACE
    return particle, known


def _opens_a_place(words: list[str]) -> Bools:
    return np.fromiter(map(wordnet.place_openers().__contains__, words), bool, len(words))


@compiled
def _capitalised_by_choice(
    word: Bools, uncommon: Bools, stem: Ints, case: Ints, gap: Ints, n_stems: int, german: bool
) -> Bools:
    """A capital says nothing in a headline or at the head of a sentence.

    There, a word is a name if it is one elsewhere in the list, and failing that if it is no common word in WordNet.
    """
    named, lean = np.zeros(len(word), np.bool_), np.zeros(n_stems)
    uses, guessed = np.zeros(n_stems), np.zeros(n_stems)
    start = words = small = any_small = 0
    for end in range(1, len(word) + 1):
        lower = case[end - 1] == LOWER
        words, small, any_small = words + word[end - 1], small + (word[end - 1] & lower), any_small + lower
        if end == len(word) or gap[end] >= SENTENCE:
            prose = any_small > 0 if german else small > 0.2 * words  # German headlines are written as sentences are
            for token in range(start, end):
                capital, telling = word[token] & (case[token] != LOWER), word[token] & prose & (token > start)
                named[token] = capital & telling
                lean[stem[token]] += telling * (capital - 0.5)
                uses[stem[token]] += word[token]
                guessed[stem[token]] += capital & uncommon[token]
            start, words, small, any_small = end, 0, 0, 0
    for token in range(len(word)):
        if case[token] != LOWER and word[token]:
            named[token] |= lean[stem[token]] + 0.5 * guessed[stem[token]] / uses[stem[token]] > 0.25
    return named


def _german_nouns(corpus: Corpus, cues: Cues) -> Bools:
    """German gives every noun a capital. Common ones follow an article, a number or an adjective; names seldom do."""
    tokens = corpus.tokens
    # "wurde" and "sagte" end as adjectives do, but follow no article or preposition.
    adjective = cues["German inflection"] & (tokens.case == LOWER) & before(corpus.kind == lexicon.STOP)
    determiner = cues["German determiner"] | (corpus.kind == lexicon.NUMBER)
    determined = before(determiner | adjective) & (tokens.gap <= SPACE)
    return cues["German noun"] | (share(corpus.stem, determined) > 0.15)
