"""Chooses each group's label from its candidates."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from es_cluster.compiled import Floats, Ints
from es_cluster.labels.candidates import PHRASES, Candidates, find_candidates
from es_cluster.labels.spelling import Speller
from es_cluster.labels.wording import readability, telling_case
from es_cluster.results import Term
from es_cluster.text import lexicon
from es_cluster.text.terms import Terms

_OTHER_PHRASES = 3
_GOOD_WORD = 0.65  # the score of a word that names its group well alone
_MOST_PARTS = 3
_SNIPPET = 25  # terms; documents shorter than this share so few that a label may need three parts
_LONGEST_LIST = 4  # words in a label of several parts


class Name(Struct, frozen=True):
    label: str  # empty if the members share no word that could name them
    phrases: tuple[str, ...]
    terms: tuple[Term, ...]
    stems: frozenset[int]  # of the label
    cover: float  # the share of the members that have its most widely shared telling word


class _Choice(Struct, gc=False):
    slot: int
    stems: frozenset[int]  # but for stop words and the query's
    words: int
    score: float
    cover: float
    fit: float
    echoes: bool  # it repeats a word of the query


class Namer:
    """Holds what is known of one corpus's phrases, for any number of groupings of it."""

    def __init__(self, terms: Terms, exclude: Sequence[str] = (), rarity: Floats | None = None) -> None:
        """`rarity`, by stem, is the word's in the language at large: "unit" says less alone than "cocoa"."""
        self._specific = (
            1 if rarity is None else np.clip(0.62 + 0.8 * np.maximum(rarity, terms.named[: len(rarity)]), 0, 1)
        )
        self._terms, self._telling = terms, telling_case(terms)
        self._quality = readability(terms, self._telling)
        self.speller = Speller(terms.corpus, self._telling)
        n_stems = terms.corpus.n_stems
        self._worth = np.where(terms.vague[:n_stems], 0.15, 1) * (
            1 - np.clip(2 * (terms.aside + terms.bracketed)[:n_stems] - 0.3, 0, 0.9)
        )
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
        worth = self._worth * (1 if weight is None else weight)
        worth[asked] = 0
        found = find_candidates(
            self._terms, group, worth, np.sqrt(worth) * self._specific, self._quality, self._telling
        )
        length = self._terms.phrases.length[found.phrase]
        chosen, taken = [], set[frozenset[int]]()
        for choices in self._choices(found, length, worth):
            parts = _label(choices, taken, 3 if self._terms.length < _SNIPPET else 2)
            taken.add(frozenset().union(*(part.stems for part in parts)))
            chosen.append((parts, _others(choices, parts)))

        wanted = found.score > 0
        wanted[:, :PHRASES] = False
        for row, (parts, others) in enumerate(chosen):
            wanted[row, [choice.slot for choice in parts + others]] = True
        written = np.empty(wanted.shape, object)
        written[wanted] = self.speller.write(found.at[wanted], length[wanted])
        names, covers = [], (found.cover * (found.score > 0.1)).max(1).tolist()
        scores = found.score.astype(float).round(3).tolist()
        for (parts, others), texts, score, cover in zip(chosen, written.tolist(), scores, covers, strict=True):
            label = ", ".join(texts[part.slot] for part in parts)
            names.append(
                Name(
                    label=label,
                    phrases=(label, *(texts[other.slot] for other in others)),
                    terms=tuple(
                        [Term(*pair) for pair in zip(texts[PHRASES:], score[PHRASES:], strict=True) if pair[0]]
                    ),
                    stems=frozenset().union(*(part.stems for part in parts)),
                    cover=cover,
                )
            )
        return names

    def spell(self, phrases: Ints) -> list[str]:
        """Phrases, by their numbers, as the documents write them."""
        return self.speller.write(self._terms.phrases.first[phrases], self._terms.phrases.length[phrases])

    def _choices(self, found: Candidates, length: Ints, worth: Floats) -> list[list[_Choice]]:
        corpus = self._terms.corpus
        length = length[:, :PHRASES]
        offsets = np.arange(length.max())
        token = found.at[:, :PHRASES, None] + np.minimum(offsets, length[:, :, None] - 1)
        stems = corpus.stem[token]
        given = worth[stems] == 0
        echoes = given.any(2).tolist()
        stems = np.where(given | (corpus.kind[token] == lexicon.STOP), -1, stems)
        stems = np.where(stems < 0, stems.max(2, keepdims=True), stems)
        words = np.where(corpus.kind[found.at[:, :PHRASES]] == lexicon.SYLLABLE, (length + 1) // 2, length)
        rows = zip(
            stems.tolist(),
            words.tolist(),
            found.score.tolist(),
            found.cover.tolist(),
            found.fit.tolist(),
            echoes,
            strict=True,
        )
        return [
            [
                _Choice(slot, frozenset(held[slot]), n[slot], score[slot], cover[slot], fit[slot], echo[slot])
                for slot in range(PHRASES)
                if score[slot]
            ]
            for held, n, score, cover, fit, echo in rows
        ]


def _label(choices: list[_Choice], taken: set[frozenset[int]], most: int) -> list[_Choice]:
    """The best phrase that no sibling has. Others join it where it says little, or leaves much of the group unsaid."""
    parts: list[_Choice] = []
    said, room, fit = frozenset[int](), _LONGEST_LIST, 0.0
    for choice in choices:
        if (parts and (choice.words > room or (choice.echoes and parts[0].echoes))) or not said.isdisjoint(
            choice.stems
        ):
            continue
        if choice.stems in taken or said | choice.stems in taken:
            continue
        if parts:
            cover = parts[0].cover
            bare = parts[0].words == 1 and parts[0].score < _GOOD_WORD
            needed = 0.5 if cover < 0.6 or bare else 0.65 if cover < 0.85 or len(said) == 1 else 0.9
            needed += 0.1 * (len(parts) - 1) + 0.1 * (len(said) > 1)
            if choice.fit > fit + 0.05:  # it is truer than what is said
                needed = 0.28
            elif len(parts) == most:
                continue
            if choice.score < needed * parts[0].score:
                continue
        parts.append(choice)
        said, room, fit = said | choice.stems, room - choice.words, max(fit, choice.fit)
        if len(parts) == _MOST_PARTS or room <= 0:
            break
    return parts


def _others(choices: list[_Choice], parts: list[_Choice]) -> list[_Choice]:
    """Further good phrases, each with a word that is new."""
    said = set[int]().union(*(part.stems for part in parts))
    others: list[_Choice] = []
    for choice in choices:
        if len(others) < _OTHER_PHRASES and not choice.stems <= said and choice.score >= 0.4 * choices[0].score:
            others.append(choice)
            said |= choice.stems
    return others
