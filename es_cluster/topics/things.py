"""The things that a list names, each under all the words that it goes by: Britain, British and U.K. are one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from es_cluster.arrays import Bools, Floats
from es_cluster.text.terms import Terms
from es_cluster.text.wordnet import kinds_of, look_up, noun_senses

_NEAR_KINDS = 8  # the nearest kinds in WordNet, among which things must meet to be of one kind
_SENSES = 2  # of a kind: "country" is a state or its land, but not any area
_KINDS_WITH_NAMES = ("organization", "person", "location", "name", "product")


@dataclass(frozen=True)
class Thing:
    label: str
    columns: list[int]  # the terms that stand for it, the label's first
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
    spellings = _spellings(terms, named)
    entries = look_up([text.lower() for text in spellings.values()])
    synset = {column: name for column, name in zip(spellings, entries["name"].tolist(), strict=True) if name}
    adjectives = {column for column, demonym in zip(spellings, entries["demonym"].tolist(), strict=True) if demonym}

    # Where "Germany" mostly stands in "West Germany", it and "German" mean that.
    within = {
        synset[word]: synset[pair]
        for pair in synset
        if pair >= terms.corpus.n_stems
        for word in (int(terms.left[pair]), int(terms.right[pair]))
        if word in synset and word not in adjectives and 2 * terms.uses[pair] > terms.uses[word]
    }
    forms: dict[int, list[int]] = {}
    for column in sorted(synset, key=lambda c: (c in adjectives, synset[c] in within, -terms.df[c])):
        forms.setdefault(within.get(synset[column], synset[column]), []).append(column)
    return {
        thing: Thing(spellings[own[0]], own, kinds_of(spellings[own[0]].lower(), name=True))
        for thing, own in forms.items()
        if own[0] not in adjectives
    }


def unknown_things(terms: Terms, named: Floats, columns: Bools) -> list[Thing]:
    """A thing for each of these columns that is a name."""
    spellings = _spellings(terms, named)
    return [Thing(spellings[column], [column], ()) for column in np.flatnonzero(columns & (named > 0.5)).tolist()]


def _spellings(terms: Terms, named: Floats) -> dict[int, str]:
    """The pairs, and the stems that are ever names, written as names: the stem of "francs" is also "France"."""
    corpus, names = terms.corpus, terms.names
    at = np.flatnonzero((corpus.term >= 0) & (names.named | (named[corpus.stem] > 0.5)))
    at = at[np.argsort(names.telling[at], kind="stable")]  # so that running text has the last word
    spans = {stem: (token, token) for stem, token in zip(corpus.stem[at].tolist(), at.tolist(), strict=True)}
    pairs = enumerate(terms.phrases.first[corpus.n_stems : terms.n_columns].tolist(), corpus.n_stems)
    texts = {column: corpus.tokens.span(*span) for column, span in spans.items()}
    texts |= {column: corpus.tokens.span(token, token + 1) for column, token in pairs}
    return {column: " ".join(map(_calm, text.removesuffix("'s").split())) for column, text in texts.items()}


def _calm(word: str) -> str:
    return word.capitalize() if word.isalpha() and word.isupper() and len(word) > 3 else word


def of_kind(things: Iterable[Thing], kind: str) -> list[Thing]:
    senses = set(noun_senses(kind.lower())[:_SENSES])
    return [thing for thing in things if not senses.isdisjoint(thing.kinds)]


def common_nouns(terms: Terms, named: Floats) -> list[Thing]:
    """The recurring English words that are no names, as things."""
    stems = slice(terms.corpus.n_stems)
    nouns = (terms.df[stems] > 1) & (named[stems] <= 0.5) & ~terms.vague[stems] & (terms.corpus.language == "en")
    return [Thing(terms.words[stem], [stem], kinds_of(terms.words[stem])) for stem in np.flatnonzero(nouns).tolist()]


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
