"""Joins the words of names into mentions, and tells which are places."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from es_cluster.arrays import Bools, Ints, after, before
from es_cluster.events.arrays import share
from es_cluster.events.cues import Cues
from es_cluster.events.tuning import Tuning
from es_cluster.text import wordnet
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import pair_ids
from es_cluster.text.tokens import LOWER, PUNCTUATION, SENTENCE, SPACE, UPPER

Entries = dict[str, NDArray[Any]]  # each field of `wordnet.ENTRY`, by token

_ABBREVIATION = 5  # letters


@dataclass(frozen=True)
class Mentions:
    """A *mention* is a run of name tokens, such as "Reynolds High School"."""

    mention: Ints  # by token: the mention that it is in, or -1
    personal: Bools  # by token: is it part of a person's or a firm's full name, somewhere in its report?
    core: Bools  # by token: is it the uncommon part of a name, as "Memphis" is of "Memphis Police"?
    # By mention:
    first: Ints  # token
    last: Ints
    place: Bools
    region: Bools  # does it only say where the place before it is?


def find_mentions(corpus: Corpus, named: Bools, cues: Cues, entries: Entries, tuning: Tuning) -> Mentions:
    """`named` is by token."""
    english = corpus.english.take(corpus.doc)
    particle, known_pair = _particles(corpus, cues, named, english)
    named = named | particle | known_pair
    # "Ecuador's", "Police Chief" and "Ann Lee" are each a mention, even in a row.
    title = (entries["kind"] == wordnet.PERSON) & entries["common"] & (entries["shares"][:, 0] > wordnet.HALF)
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
    full &= share(corpus.stem[last], evident) <= tuning.place_share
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
    place = share(corpus.stem[last], evident) > tuning.place_share
    return Mentions(mention, personal, core, first, last, place, region)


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
