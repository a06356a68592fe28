"""Finds the names in a corpus, and tells which are places."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.events.cues import Cues
from es_cluster.events.salience import pair_ids
from es_cluster.text import lexicon, wordnet
from es_cluster.text.corpus import Corpus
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
    # By mention:
    first: Ints  # token
    last: Ints
    place: Bools
    region: Bools  # does it only say where the place before it is?


def share(ids: Ints, values: Bools | Floats) -> Floats:
    """For each entry, the mean of `values` over the entries that have its id."""
    return (np.bincount(ids, values) / np.maximum(np.bincount(ids), 1))[ids]


def find_names(corpus: Corpus, cues: Cues, entries: Entries) -> Names:
    named = _capitalised_by_choice(corpus, entries["common"])
    if corpus.language == "de":
        named &= ~_german_nouns(corpus, cues)
    particle, known_pair = _particles(corpus, cues, named)
    named |= particle | known_pair
    # "Ecuador's", "Police Chief" and "Ann Lee" are each a mention, even in a row.
    title = (entries["kind"] == wordnet.PERSON) & entries["common"] & (entries["shares"][:, 0] > 125)
    closes = cues["possessive"] | (title & np.roll(named, -1) & np.roll(named, -2))
    opens = named & ~(np.roll(named & ~closes, 1) & (corpus.tokens.gap <= SPACE))
    mention = np.where(named, np.cumsum(opens) - 1, -1)
    first = np.flatnonzero(opens)
    last = first + np.bincount(mention[named]) - 1

    area = entries["kind"] == wordnet.PLACE
    introduced = cues["locative"] | (cues["of"] & np.roll(area, 1))  # "in X", "the city of X"
    followed = area | np.roll(area & (corpus.tokens.gap <= SPACE), -1)  # "X County", "X province"
    evident = introduced[first - 1] | followed[last]
    evident |= known_pair[first] & (last - first == 1)
    # After "Ann Jackson", that report's "Jackson" is no city.
    full = (first < last) & ~entries["common"][first] & (corpus.term[first] >= 0)
    full &= share(corpus.stem[last], evident) <= _PLACE_SHARE
    at = np.flatnonzero(named)
    personal = np.zeros(len(named), bool)
    personal[at] = share(pair_ids(corpus.doc[at], corpus.stem[at])[0], full[mention[at]]) > 0
    known = (entries["name_kind"][first] == wordnet.PLACE) & (first == last) & ~personal[first]
    # "Hermitage, Tenn.": a town, and then its state.
    region = np.roll(last, 1) + 1 == first
    region &= (corpus.tokens.gap[first] == PUNCTUATION) & np.roll(evident | known | _datelines(corpus, first), 1)
    region &= known | (corpus.tokens.end[last] - corpus.tokens.start[first] <= _ABBREVIATION)
    evident |= known | np.roll(region, -1)
    core = named & ((~entries["common"] & (corpus.term >= 0)) | particle | known_pair | np.roll(known_pair, 1))
    return Names(mention, personal, core, first, last, share(corpus.stem[last], evident) > _PLACE_SHARE, region)


def _datelines(corpus: Corpus, first: Ints) -> Bools:
    dateline: Bools = (corpus.tokens.case[first] == UPPER) & (corpus.tokens.gap[first] >= SENTENCE)
    return dateline & (corpus.weight[first] <= 1)


def _particles(corpus: Corpus, cues: Cues, named: Bools) -> tuple[Bools, Bools]:
    """By token: is it the "de" of "Rio de Janeiro"? Does it begin a place that WordNet knows, such as "NEW YORK"?"""
    tokens = corpus.tokens
    leads_on = np.append((named & (tokens.gap <= SPACE))[1:], False) & corpus.english[corpus.doc]
    particle = leads_on & cues["particle"] & np.roll(named, 1) & (tokens.gap <= SPACE)
    known, at = np.zeros(len(named), bool), np.flatnonzero(leads_on & (tokens.case != LOWER))
    if len(at):
        ids, first = pair_ids(tokens.word[at], tokens.word[at + 1])
        pairs = zip(tokens.word[at[first]].tolist(), tokens.word[at[first] + 1].tolist(), strict=True)
        entries = wordnet.look_up([f"{tokens.words[a]} {tokens.words[b]}" for a, b in pairs])
        known[at] = entries["name_kind"][ids] == wordnet.PLACE
    return particle, known


def _capitalised_by_choice(corpus: Corpus, common: Bools) -> Bools:
    """A capital says nothing in a headline or at the head of a sentence.

    There, a word is a name if it is one elsewhere in the list, and failing that if it is no common word in WordNet.
    """
    tokens = corpus.tokens
    word = (corpus.term >= 0) & (corpus.kind <= lexicon.CODE)
    capital = word & (tokens.case != LOWER)
    opens = tokens.gap >= SENTENCE
    sentence, starts = np.cumsum(opens, dtype=np.int32) - 1, np.flatnonzero(opens)
    prose = np.add.reduceat(word & ~capital, starts, dtype=int) > 0.2 * np.add.reduceat(word, starts, dtype=int)
    if corpus.language == "de":  # whose headlines are written as its sentences are
        prose = np.logical_or.reduceat(tokens.case == LOWER, starts)
    telling = word & prose.take(sentence) & ~opens

    def by_stem(marked: Bools) -> Ints:
        return np.bincount(corpus.stem[marked], minlength=corpus.n_stems)

    guess = by_stem(capital & ~common & corpus.english[corpus.doc]) / by_stem(word).clip(1)
    usually = by_stem(telling & capital) + 0.5 * guess > 0.5 * (by_stem(telling) + 0.5)
    named: Bools = capital & (telling | usually[corpus.stem])
    return named


def _german_nouns(corpus: Corpus, cues: Cues) -> Bools:
    """German gives every noun a capital. Common ones follow an article, a number or an adjective; names seldom do."""
    tokens = corpus.tokens
    # "wurde" and "sagte" end as adjectives do, but follow no article or preposition.
    adjective = cues["German inflection"] & (tokens.case == LOWER) & np.roll(corpus.kind == lexicon.STOP, 1)
    determiner = cues["German determiner"] | (corpus.kind == lexicon.NUMBER)
    determined = np.roll(determiner | adjective, 1) & (tokens.gap <= SPACE)
    return cues["German noun"] | (share(corpus.stem, determined) > 0.15)
