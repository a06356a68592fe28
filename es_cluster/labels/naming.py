"""Names groups of documents: finds each group's candidates, chooses among them, and spells the choice."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, islice

import numpy as np
from msgspec import Struct

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.labels import UNCOUNTED
from es_cluster.labels.candidates import find_candidates
from es_cluster.labels.choice import choose
from es_cluster.labels.spelling import Speller
from es_cluster.labels.wording import readability, telling_case
from es_cluster.results import Term
from es_cluster.text.numbering import by_group
from es_cluster.text.rows import Rows
from es_cluster.text.terms import Terms

_SNIPPET = 25  # terms; documents shorter than this share so few that a label may need three parts


class Name(Struct, frozen=True, gc=False):
    label: str  # empty if the members share no word that could name them
    phrases: tuple[str, ...]  # the label first
    terms: tuple[Term, ...]
    stems: tuple[int, ...]  # of the label
    cover: float  # the share of the members that have its most widely shared telling word


class Namer:
    """Holds what is known of one corpus's phrases, for any number of groupings of it."""

    def __init__(self, terms: Terms, exclude: Sequence[str] = (), rarity: Floats | None = None) -> None:
        """`rarity`, by stem, is the word's in the language at large: "unit" says less alone than "cocoa"."""
        self._exclude = exclude
        self._terms, self._telling = terms, telling_case(terms)
        self._rarity = np.ones(terms.corpus.n_stems, np.float32) if rarity is None else rarity
        self._quality = readability(terms, self._telling)
        self.speller = Speller(terms.corpus, self._telling)
        phrases = terms.phrases
        for at in terms.corpus.occurrences(exclude) if exclude else ():
            if len(at):  # blank every occurrence that holds one of these whole
                following = np.append(at[:, -1], len(terms.corpus.doc))[np.searchsorted(at[:, 0], phrases.at)]
                self._quality[following < phrases.at + phrases.length[phrases.phrase]] = 0

    def name(self, group: Ints, asked: Ints, weight: Floats | None = None) -> list[Name]:
        """A name for each group; earlier groups choose first.

        No label is made of the `asked` stems alone. `weight`, by stem from 0 to 1, favours some words over others.
        """
        if group.max(initial=-1) < 0:
            return []
        terms, corpus = self._terms, self._terms.corpus
        favour = np.ones(corpus.n_stems, np.float32) if weight is None else weight.astype(np.float32)
        favour[asked] = 0
        worth, alone = _worth(favour, self._rarity, terms.vague, terms.named, terms.aside, terms.bracketed)
        found = find_candidates(terms, group, self._occurrences(group), worth, alone, self._quality, self._telling)
        letters = corpus.tokens.chars, corpus.tokens.start, corpus.tokens.end
        choice = choose(found, corpus.text, letters, corpus.keys, worth, 3 if terms.length < _SNIPPET else 2)
        texts = iter(self.speller.write(choice.at, choice.length))
        scores, stems, names = iter(choice.scores.tolist()), iter(choice.stems.tolist()), []
        for (n_parts, n_others, n_terms, n_stems), cover in zip(
            choice.counts.tolist(), choice.cover.tolist(), strict=True
        ):
            label = ", ".join(islice(texts, n_parts))
            phrases = (label, *islice(texts, n_others))
            words = tuple(map(Term, islice(texts, n_terms), scores))
            names.append(Name(label, phrases, words, tuple(islice(stems, n_stems)), cover))
        return names

    def spell(self, phrases: Ints) -> list[str]:
        """Phrases, by their numbers, as the documents write them."""
        return self.speller.write(self._terms.phrases.first.take(phrases), self._terms.phrases.length.take(phrases))

    def allows(self, label: str) -> bool:
        """Is a label from elsewhere free of the excluded phrases, in any inflection?"""
        keys = self._terms.corpus.keys_of(label) if self._exclude else []
        runs = (tuple(keys[start:end]) for start, end in combinations(range(len(keys) + 1), 2))
        return self._excluded_keys.isdisjoint(runs)

    @cached_property
    def _excluded_keys(self) -> set[tuple[int, ...]]:
        return {tuple(self._terms.corpus.keys_of(phrase)) for phrase in self._exclude}

    def _occurrences(self, group: Ints) -> Ints:
        """At least those in the documents that count. Naming within one cluster must not cost a pass over the list."""
        (counted,) = (group != UNCOUNTED).nonzero()
        if 2 * len(counted) > len(group):
            return np.arange(len(self._quality), dtype=np.int32)
        return self._by_document.take(counted).indices

    @cached_property
    def _by_document(self) -> Rows:
        corpus, at = self._terms.corpus, self._terms.phrases.at
        occurrences, bounds = by_group(corpus.doc.take(at).astype(np.int64))
        bounds = np.pad(bounds, (0, corpus.n_docs + 1 - len(bounds)), "edge")
        return Rows(self._quality.take(occurrences), occurrences, bounds, (corpus.n_docs, len(at)))


@compiled
def _worth(
    favour: Floats, rarity: Floats, vague: Bools, named: Floats, aside: Floats, bracketed: Floats
) -> tuple[Floats, Floats]:
    """By stem, from 0 to 1: its worth in a label, and how well it does alone."""
    worth, alone = np.empty_like(favour), np.empty_like(favour)
    for t in range(len(favour)):
        worth[t] = favour[t] * (0.15 if vague[t] else 1) * (1 - min(max(2 * (aside[t] + bracketed[t]) - 0.3, 0), 0.9))
        alone[t] = np.sqrt(worth[t]) * min(0.62 + 0.8 * max(rarity[t], named[t]), 1)
    return worth, alone
