"""The things that a list names, each under all the words that it goes by: Britain, British and U.K. are one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from es_cluster.arrays import Floats
from es_cluster.text.terms import Terms
from es_cluster.text.wordnet import kinds_of, look_up, noun_senses

_NEAR_KINDS = 8  # the nearest kinds in WordNet, among which things must meet to be of one kind
_SENSES = 2  # of a kind: "country" is a state or its land, but not any area
_KINDS_WITH_NAMES = ("organization", "person", "location", "name", "product")


@dataclass(frozen=True)
class Thing:
    columns: list[int]  # the best label first
    kinds: tuple[int, ...]  # the WordNet synsets above it, nearest first


def name_shares(terms: Terms) -> Floats:
    """By column, from 0 to 1: is it a name? Text in lower case does not show that, so WordNet's word counts too."""
    if terms.corpus.language != "en":
        return terms.named
    known = terms.corpus.tokens.facts(look_up)[terms.word]
    proper = (known["name"] > 0) & ~known["common"]
    shares: Floats = np.maximum(terms.named, proper[terms.left] & proper[terms.right])
    return shares


def known_things(terms: Terms, named: Floats) -> dict[int, Thing]:
    """The names that WordNet knows, by synset. One that is only ever an adjective, as in "Royal Dutch", is left out."""
    if terms.corpus.language != "en":
        return {}
    is_pair = np.arange(terms.n_columns) >= terms.corpus.n_stems
    columns = np.flatnonzero((terms.df > 0) & ((named > 0.5) | is_pair))
    entries = look_up(terms.spell(columns))
    columns, entries = columns[entries["name"] > 0], entries[entries["name"] > 0]
    synset = dict(zip(columns.tolist(), entries["name"].tolist(), strict=True))
    adjectives = set(columns[entries["demonym"]].tolist())

    # Where "Germany" mostly stands in "West Germany", it and "German" mean that.
    within = {
        synset[word]: synset[pair]
        for pair in columns[is_pair[columns]].tolist()
        for word in (int(terms.left[pair]), int(terms.right[pair]))
        if word in synset and word not in adjectives and 2 * terms.uses[pair] > terms.uses[word]
    }
    forms: dict[int, list[int]] = {}
    for column in sorted(synset, key=lambda c: (c in adjectives, synset[c] in within, -terms.df[c])):
        forms.setdefault(within.get(synset[column], synset[column]), []).append(column)
    return {
        thing: Thing(own, kinds_of(terms.spell(np.array(own[:1]))[0], name=True))
        for thing, own in forms.items()
        if own[0] not in adjectives
    }


def of_kind(things: Iterable[Thing], kind: str) -> list[Thing]:
    senses = set(noun_senses(kind.lower())[:_SENSES])
    return [thing for thing in things if not senses.isdisjoint(thing.kinds)]


def common_nouns(terms: Terms, named: Floats) -> list[Thing]:
    """The recurring English words that are no names, as things."""
    stems = slice(terms.corpus.n_stems)
    nouns = (terms.df[stems] > 1) & (named[stems] <= 0.5) & ~terms.vague[stems] & (terms.corpus.language == "en")
    return [Thing([stem], kinds_of(terms.words[stem])) for stem in np.flatnonzero(nouns).tolist()]


def of_their_kind(things: Iterable[Thing], given: list[Thing]) -> list[Thing]:
    """The things of the narrowest kind that most of those `given`, and some other thing, are of."""
    things = list(things)
    members = Counter(kind for thing in things for kind in thing.kinds)
    shared = Counter(kind for thing in given for kind in thing.kinds[:_NEAR_KINDS])
    common = [kind for kind, count in shared.items() if count > max(1, len(given) / 2) and members[kind] > count]
    # A narrow kind may hold them by chance: Canada and Britain are both in the Commonwealth.
    wide = [kind for kind in common if members[kind] > 3 * shared[kind]]
    kind = min(wide, key=members.__getitem__) if wide else max(common, key=members.__getitem__, default=None)
    return [thing for thing in things if kind in thing.kinds]


def has_names(kind: str) -> bool:
    """Do things of this kind go by names, as companies and brands do?"""
    above = {*noun_senses(kind.lower())[:1], *kinds_of(kind.lower())}
    return any(not above.isdisjoint(noun_senses(word)) for word in _KINDS_WITH_NAMES)
