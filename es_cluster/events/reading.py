"""Reads reports as who, where, when and what: each token's concept, and each concept's role."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.events import verbs
from es_cluster.events.cues import Cues
from es_cluster.events.linkage import FACT, HYPERNYMS, MEASURES, NAME, PEOPLE, PLACES, WORDING
from es_cluster.events.names import Entries, Names, find_names
from es_cluster.events.tuning import Tuning
from es_cluster.text import lexicon, wordnet
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number, tally
from es_cluster.text.tokens import DASH, GLUED, LOWER, PASSAGE, PUNCTUATION

# A family's key is its sort in the high half and one of these, a hypernym or a unit in the low half.
_AGE, _WEEKDAY, _MONTH, _YEAR = range(4)

_NOUN, _VERB, _ADJECTIVE = range(3)
_HALF = 125  # of WordNet's shares
_LEAD = 60  # tokens over which the extra weight of a report's opening falls to a third


@dataclass(frozen=True)
class Reading:
    """A *concept* is a term, with its synonyms and like verbs folded in, or a figure or date."""

    corpus: Corpus
    cues: Cues
    names: Names
    # By token:
    concept: Ints  # or -1
    weight: Floats  # its field's
    lead: Floats  # 1 in a headline and at the head of a text, falling towards 0
    noun: Bools
    verb: Bools
    happening: Floats  # the share of its senses as a noun that are acts or events
    kind: Ints  # what it stands for as a noun, as in `wordnet`
    demonym: Bools
    # By concept:
    role: Ints
    family: Ints  # a key that coordinate concepts share, or -1
    famous: Bools  # a name that WordNet knows
    ordinary: Bools  # a common word in a name, such as "School"

    def concepts_of(self, stems: Ints) -> Bools:
        """By concept: does it have one of these stems?"""
        chosen, found = np.zeros(self.corpus.n_stems, bool), np.zeros(len(self.role) + 1, bool)
        chosen[stems] = True
        found[self.concept[chosen[self.corpus.stem]]] = True
        return found[:-1]

    def counts(self, lead: float, concept: Ints | None = None) -> "sp.csr_array[np.float32]":
        """Documents by concepts. A use at the head of a report counts `lead` more than one far down."""
        concept = self.concept if concept is None else concept
        shape = self.corpus.n_docs, max(len(self.role), int(concept.max()) + 1)
        return tally(self.corpus.doc, concept, self.weight * (1 + lead * self.lead), shape)


def read(corpus: Corpus, tuning: Tuning) -> Reading:
    entries, cues = _entries(corpus), Cues(corpus)
    names = find_names(corpus, cues, entries)
    named = names.mention >= 0
    plain = (corpus.term >= 0) & ~named
    shares = entries["shares"]
    determined = np.roll(cues["determiner"], 1) & (shares[:, _NOUN] > shares[:, _ADJECTIVE])
    # WordNet counts "wounded" as an adjective and lacks "tasered"; in news, both tell of an action.
    past = cues["past"] & corpus.english[corpus.doc]
    verb = plain & ~determined & ((shares[:, _VERB] >= _HALF) | past)
    noun = plain & ~verb & (determined | (shares[:, _NOUN] >= _HALF))
    family = _dates(corpus, cues, named)
    fact = (family >= 0) | (corpus.kind == lexicon.NUMBER) | (corpus.kind == lexicon.FIGURE)
    place = np.append(names.place, False)[names.mention] & ~entries["common"] & (corpus.term >= 0)

    key = _keys(corpus, family == _AGE)
    if tuning.wordnet:
        _fold(key, place & (entries["name_kind"] == wordnet.PLACE), entries["name"])
        _fold(key, noun & (shares[:, _NOUN] >= _HALF), entries["noun"])
        _fold(key, verb, entries["verbs"][:, 0])
        at = np.flatnonzero(noun & (entries["hypernym"] > 0))
        family[at] = HYPERNYMS << 32 | entries["hypernym"][at].astype(np.int64)
    family[names.personal & names.core] = PEOPLE << 32
    family[place] = PLACES << 32
    figures, units = _measures(corpus, fact & (family < 0))
    family[figures] = MEASURES << 32 | units.astype(np.int64)

    meant = np.flatnonzero((corpus.term >= 0) | fact)
    concept = np.full(len(key), -1, np.int32)
    concept[meant], first = number(key[meant])
    if tuning.noun_pairs:
        concept[meant] = verbs.by_noun_pairs(corpus, concept, verb, (noun | named) & (concept >= 0))[concept[meant]]
    uses = np.bincount(concept[meant], minlength=len(first))

    def often(marked: Bools, share: float = 0.5) -> Bools:
        return np.bincount(concept[meant[marked[meant]]], minlength=len(first)) > share * uses

    role = np.select([often(fact), often(named)], [FACT, NAME], WORDING)
    generic = ~names.core  # a name's first word picks it out, as in "Riverside High School", unless it is a title
    generic[names.first] &= entries["kind"][names.last] == wordnet.PERSON
    surname = names.last[names.last - names.first == 1]
    generic[surname] &= ~names.personal[surname]
    families = np.full(len(first), -1)
    at = meant[family[meant] >= 0]
    families[concept[at]] = family[at]
    return Reading(
        corpus=corpus,
        cues=cues,
        names=names,
        concept=concept,
        weight=np.where(_beside_headline(corpus), np.float32(0.1), corpus.weight),
        lead=np.where(corpus.weight > 1, 1, np.exp(-corpus.place / np.float32(_LEAD), dtype=np.float32)),
        noun=noun,
        verb=verb,
        happening=entries["happening"] / np.float32(2 * _HALF),
        kind=entries["kind"],
        demonym=entries["demonym"],
        role=role,
        family=np.where(often(family >= 0), families, -1),
        famous=(role == NAME) & often(named & (entries["name"] > 0) & ~names.personal, 0.75),
        ordinary=(role == NAME) & often(named & entries["common"] & generic),
    )


def _entries(corpus: Corpus) -> Entries:
    """WordNet's entry for each token of an English document; the others' are blank."""
    if corpus.english.any():
        by_word = np.append(corpus.tokens.facts(wordnet.look_up), np.zeros(1, wordnet.ENTRY))
    else:
        by_word = np.zeros(1, wordnet.ENTRY)
    word = np.where(corpus.english.take(corpus.doc), corpus.tokens.word, np.int64(-1))
    return {field: by_word[field].take(word, axis=0) for field in wordnet.ENTRY.names or ()}


def _dates(corpus: Corpus, cues: Cues, named: Bools) -> Ints:
    """By token, its family or -1. An age is "7-year-old", "7 years old" or "Ann Lee, 7,"."""
    tokens = corpus.tokens
    family = np.full(len(named), -1)
    set_off = np.roll(named, 1) & (tokens.gap == PUNCTUATION) & (np.roll(tokens.gap, -1) == PUNCTUATION)
    spelt_out = np.roll(cues["years"], -1) & np.roll(cues["old"], -2)
    family[(corpus.kind == lexicon.NUMBER) & (set_off | spelt_out) & (tokens.end - tokens.start <= 2)] = _AGE
    family[cues["weekday"]] = _WEEKDAY
    family[cues["month"] & (tokens.case != LOWER) & ~named] = _MONTH
    family[cues["year"]] = _YEAR
    return family


def _measures(corpus: Corpus, figure: Bools) -> tuple[Ints, Ints]:
    """The figures that have a unit, and its term: "12 miners", "6.9 on the Richter scale"."""
    at, terms = np.flatnonzero(figure), np.flatnonzero(corpus.term >= 0)
    at = at[at < terms.max(initial=0)]
    unit = terms[np.searchsorted(terms, at)]
    clause = np.cumsum(corpus.tokens.gap >= PUNCTUATION)
    near = (unit - at <= 3) & (clause[unit] == clause[at])
    return at[near], corpus.term[unit[near]]


def _beside_headline(corpus: Corpus) -> Bools:
    """By token: is it outside a title's longest part? "Boy shot - Channel 5 News | Weather" joins all of a site's."""
    tokens, at = corpus.tokens, np.flatnonzero(corpus.weight > 1)
    part = np.cumsum((tokens.gap[at] == PASSAGE) | (tokens.gap[at] == DASH))
    length, title = np.bincount(part)[part], tokens.passage[at]
    longest = np.zeros(tokens.passage[-1] + 1, np.int64)
    np.maximum.at(longest, title, length)
    beside = np.zeros(len(corpus.doc), bool)
    beside[at] = length < longest[title]
    return beside


def _keys(corpus: Corpus, age: Bools) -> Ints:
    """By token: its stem, except that an age is not the bare number, and Chinese is read two characters at a time."""
    key = corpus.stem.astype(np.int64)
    key[age] += corpus.n_stems
    syllable = (corpus.kind == lexicon.SYLLABLE) & (corpus.term >= 0)
    paired = np.flatnonzero(syllable & np.roll(syllable & (corpus.tokens.gap == GLUED), -1))
    key[paired] |= (key[paired + 1] + 1) << 32
    return key


def _fold(key: Ints, tokens: Bools, synset: Ints) -> None:
    """Give one key to all the stems whose `tokens` have one synset. A stem moves whole, as noun and as verb."""
    at = np.flatnonzero(tokens & (synset > 0))
    ids, first = number(synset[at].astype(np.int64))
    small = key < 1 << 32
    read_as = np.arange(key[small].max(initial=0) + 1)
    read_as[key[at]] = key[at[first]][ids]
    key[small] = read_as[key[small]]
