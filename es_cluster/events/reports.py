"""Reads reports as who, where, when and what: each token's concept, and each concept's role."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Bools, Floats, Ints, Sparse, after, before
from es_cluster.events import verbs
from es_cluster.events.concepts import FACT, HYPERNYMS, MEASURES, NAME, PEOPLE, PLACES, WORDING
from es_cluster.events.cues import Cues
from es_cluster.events.mentions import Entries, Mentions, find_mentions
from es_cluster.events.titles import read_titles
from es_cluster.events.tuning import Emphasis, Tuning
from es_cluster.text import lexicon, wordnet
from es_cluster.text.corpus import Corpus
from es_cluster.text.names import Names
from es_cluster.text.numbering import number, pair_ids, tally
from es_cluster.text.tokens import GLUED, LOWER, PUNCTUATION

# A family's key is its sort in the high half and one of these, a hypernym or a unit in the low half.
_AGE, _WEEKDAY, _MONTH, _YEAR = range(4)

_NOUN, _VERB, _ADJECTIVE = range(3)


@dataclass(frozen=True)
class Reports:
    """A *concept* is a term, with its synonyms and like verbs folded in, or a figure or date."""

    corpus: Corpus
    tuning: Tuning
    cues: Cues
    mentions: Mentions
    # Documents by concepts, with the same cells:
    uses: Sparse  # by their `weight`
    opening: Floats  # by their `weight` and `lead`
    # By token:
    concept: Ints  # or -1
    weight: Floats  # its field's
    lead: Floats  # 1 in a headline and at the head of a text, falling towards 0
    headline: Bools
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
    action: Bools  # a verb, or a noun such as "arrest"
    asked: Bools  # the query has it

    def about(self, emphasis: Emphasis, weight: Floats | Ints) -> Sparse:
        """Documents by concepts: a concept's `weight`, times how far the report is about it, from 0 to 1."""
        counts, columns = self.uses.data + np.float32(emphasis.opening) * self.opening, self.uses.indices
        data = counts / (counts + np.float32(emphasis.half)) * weight.astype(np.float32).take(columns)
        return sp.csr_array((data, columns.copy(), self.uses.indptr), self.uses.shape)


def concepts_of(corpus: Corpus, concept: Ints, stems: Ints) -> Bools:
    """By concept: does it have one of these stems? `concept` is by token."""
    chosen, found = np.zeros(corpus.n_stems, bool), np.zeros(concept.max() + 2, bool)
    chosen[stems] = True
    found[concept[chosen.take(corpus.stem)]] = True
    return found[:-1]


def read(corpus: Corpus, names: Names, query: Ints, tuning: Tuning) -> Reports:
    """`query` is stems."""
    english = corpus.english.take(corpus.doc)
    entries, cues = _entries(corpus, english), Cues(corpus)
    entries["common"] |= cues["legal form"]
    headline, beside, tag = read_titles(corpus, names.named, entries["happening"] > wordnet.HALF)
    mentions = find_mentions(corpus, names.named & ~tag, cues, entries, tuning)
    named = mentions.mention >= 0
    noun, verb = _word_classes(corpus, cues, entries, english, named)
    date = _dates(corpus, cues, named)
    fact = (date >= 0) | lexicon.is_amount(corpus.kind)
    place = np.append(mentions.place, False).take(mentions.mention) & ~entries["common"] & (corpus.term >= 0)

    key = corpus.stem + np.int32(corpus.n_stems) * (date == _AGE)  # an age is not the bare number
    if tuning.wordnet:
        key = _synonyms(key, 2 * corpus.n_stems, entries, place, noun, verb)
    meant = np.flatnonzero(((corpus.term >= 0) | fact) & ~tag)
    concept = np.full(len(key), -1, np.int32)
    concept[meant] = number(_in_pairs(corpus, key)[meant])[0]
    if tuning.noun_pairs:
        joined = verbs.by_noun_pairs(corpus, concept, verb & ~tag, (noun | named) & (concept >= 0), tuning)
        concept = np.append(joined, -1).astype(np.int32).take(concept)
    n_concepts = int(concept.max()) + 1
    uses = np.bincount(concept[meant], minlength=n_concepts)

    def often(marked: Bools, share: float = 0.5) -> Bools:
        return np.bincount(concept.compress(marked) + 1, minlength=n_concepts + 1)[1:] > share * uses

    role = np.select([often(fact), often(named)], [FACT, NAME], WORDING)
    family = _families(corpus, date, entries["hypernym"] * noun, mentions, place, fact)
    weight = np.where(beside, np.float32(tuning.beside_headline), corpus.weight)
    lead = np.maximum(np.exp(corpus.place.astype(np.float32) / -tuning.opening), corpus.weight > 1)
    return Reports(
        corpus=corpus,
        tuning=tuning,
        cues=cues,
        mentions=mentions,
        uses=tally(corpus.doc, concept, weight, (corpus.n_docs, n_concepts)),
        opening=tally(corpus.doc, concept, weight * lead, (corpus.n_docs, n_concepts)).data,
        concept=concept,
        weight=weight,
        lead=lead,
        headline=headline,
        noun=noun,
        verb=verb,
        happening=entries["happening"] / np.float32(2 * wordnet.HALF),
        kind=entries["kind"],
        demonym=np.bincount(corpus.stem.compress(entries["demonym"]), minlength=corpus.n_stems).take(corpus.stem) > 0,
        role=role,
        family=np.where(often(family >= 0), _commonest(concept, family, n_concepts), -1),
        famous=(role == NAME) & often(named & (entries["name"] > 0) & ~mentions.personal, tuning.famous_share),
        ordinary=(role == NAME) & often(named & entries["common"] & _generic(mentions, entries)),
        action=often(verb | (entries["happening"] > wordnet.HALF)),
        asked=concepts_of(corpus, concept, query),
    )


def _commonest(item: Ints, value: Ints, n_items: int) -> Ints:
    """By item: the value that most of its tokens have, or the lowest of several such. -1 is none."""
    at = np.flatnonzero((item >= 0) & (value >= 0))
    ids, first = pair_ids(item[at], number(value[at].astype(np.int64))[0])
    item, value = item[at[first]], value[at[first]]
    order = np.lexsort((value, -np.bincount(ids)))
    best = order[number(item[order].astype(np.int64))[1]]
    commonest = np.full(n_items, -1)
    commonest[item[best]] = value[best]
    return commonest


def _entries(corpus: Corpus, english: Bools) -> Entries:
    """WordNet's entry for each token of an English document; the others' are blank."""
    if corpus.english.any():
        by_word = np.append(corpus.tokens.facts(wordnet.look_up), np.zeros(1, wordnet.ENTRY))
    else:
        by_word = np.zeros(1, wordnet.ENTRY)
    word = np.where(english, corpus.tokens.word, np.int64(-1))
    return {field: by_word[field].take(word, axis=0) for field in wordnet.ENTRY.names or ()}


def _word_classes(corpus: Corpus, cues: Cues, entries: Entries, english: Bools, named: Bools) -> tuple[Bools, Bools]:
    """By token: is it a common noun? Is it a verb?"""
    plain, shares = (corpus.term >= 0) & ~named, entries["shares"]
    determined = before(cues["determiner"]) & (shares[:, _NOUN] > shares[:, _ADJECTIVE])
    # WordNet counts "wounded" as an adjective and lacks "tasered"; in news, both tell of an action.
    verb = plain & ~determined & ((shares[:, _VERB] >= wordnet.HALF) | (cues["past"] & english))
    return plain & ~verb & (determined | (shares[:, _NOUN] >= wordnet.HALF)), verb


def _generic(mentions: Mentions, entries: Entries) -> Bools:
    """By token: does it fail to pick a name out? The first word does, as in "Riverside High School", unless a title."""
    generic = ~mentions.core
    generic[mentions.first] &= entries["kind"][mentions.last] == wordnet.PERSON
    surname = mentions.last[mentions.last - mentions.first == 1]
    generic[surname] &= ~mentions.personal[surname]
    return generic


def _families(corpus: Corpus, date: Ints, hypernym: Ints, mentions: Mentions, place: Bools, fact: Bools) -> Ints:
    """By token: its family's key, or -1."""
    family, at = date.astype(np.int64), np.flatnonzero(hypernym > 0)
    family[at] = HYPERNYMS << 32 | hypernym[at].astype(np.int64)
    family[mentions.personal & mentions.core] = PEOPLE << 32
    family[place] = PLACES << 32
    figures, units = _measures(corpus, fact & (family < 0))
    family[figures] = MEASURES << 32 | corpus.keys[units] & 0xFFFFFFFF
    return family


def _dates(corpus: Corpus, cues: Cues, named: Bools) -> Ints:
    """By token, its family or -1. An age is "7-year-old", "7 years old" or "Ann Lee, 7,"."""
    tokens = corpus.tokens
    family = np.full(len(named), -1, np.int8)
    set_off = before(named) & (tokens.gap == PUNCTUATION) & (after(tokens.gap) == PUNCTUATION)
    spelt_out = after(cues["years"]) & after(cues["old"], 2)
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
    between = np.minimum(at[:, None] + np.arange(1, 4), unit[:, None])
    near = (unit - at <= 3) & ((unit == at) | (corpus.tokens.gap[between] < PUNCTUATION).all(1))
    return at[near], corpus.term[unit[near]]


def _in_pairs(corpus: Corpus, key: Ints) -> Ints:
    """Chinese is read two characters at a time."""
    key = key.astype(np.int64)
    syllable = (corpus.kind == lexicon.SYLLABLE) & (corpus.term >= 0)
    paired = np.flatnonzero(syllable & after(syllable & (corpus.tokens.gap == GLUED)))
    key[paired] |= (key[paired + 1] + 1) << 32
    return key


def _synonyms(key: Ints, n_keys: int, entries: Entries, place: Bools, noun: Bools, verb: Bools) -> Ints:
    """By token: one key for all the stems that have one synset. A stem moves whole, as noun and as verb."""
    for tokens, synset in (
        (place & (entries["name_kind"] == wordnet.PLACE), entries["name"]),
        (noun & (entries["shares"][:, _NOUN] >= wordnet.HALF), entries["noun"]),
        (verb, entries["verbs"][:, 0]),
    ):
        meaning = _commonest(key, np.where(tokens & (synset > 0), synset, -1), n_keys)
        ids, first = number(meaning)
        key = np.where(meaning >= 0, first[ids], np.arange(n_keys)).take(key)
    return key
