"""Finds the other things of a kind: from "Japan Canada", or from "country", to Brazil and Kenya."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Floats, Ints
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.terms import SHORT, Terms
from es_cluster.text.tokens import LOWER, SPACE
from es_cluster.text.wordnet import kinds_of, look_up, noun_senses
from es_cluster.topics.space import Space
from es_cluster.topics.values import MOST_VALUES, SAME_THING, Value

SURE = 0.7  # that a name is of the values' kind
_NEAR_KINDS = 8  # the nearest kinds in WordNet, among which values must meet
_SENSES = 2  # of a kind: "country" is a state or its land, but not any area
_FEWEST_MEMBERS = 3
_APART = 0.4  # of its uses, for a word to be a name by itself
_NAMED_KINDS = ("organization", "person", "location", "name", "product")


class _Name(NamedTuple):
    """A word, or a capitalised pair that holds it."""

    column: int
    is_pair: bool
    df: int
    is_noun: bool  # and not an adjective such as "British"
    known: bool  # to WordNet, as a name
    stands_alone: bool


def members_of(space: Space, kind: str) -> Ints:
    """The terms that are of this kind, commonest first, if there are enough to group by."""
    terms, senses = space.terms, set(noun_senses(kind.lower())[:_SENSES])
    kinds = _kinds(space) if senses else {}
    found = np.array([t for t, above in kinds.items() if not senses.isdisjoint(above)], int)
    names = found[terms.named[found] > 0.5]
    if len(names) < _FEWEST_MEMBERS and senses and _has_names(kind):
        # WordNet knows few companies or people. Names that it does not know at all are the likeliest.
        names = np.array([t for t, above in kinds.items() if not above and terms.named[t] > 0.7], int)
    found = names if len(names) >= _FEWEST_MEMBERS else found
    held = np.count_nonzero((terms.counts[:, found]).sum(1)) if len(found) else 0
    enough = len(found) >= _FEWEST_MEMBERS and held >= (0.25 if found is names else 0.5) * terms.corpus.n_docs
    return found[np.argsort(-terms.df[found], kind="stable")] if enough else found[:0]


def peers_of(space: Space, columns: Ints, values: Sequence[Value], names: bool) -> Floats:
    """By column, from 0 to 1: the values' own terms, the words near them, and further values of their kind."""
    terms, n_stems = space.terms, space.terms.corpus.n_stems
    peers = np.zeros(n_stems, np.float32)
    if space.meanings is not None:
        given = space.meanings.pairs(terms.left[columns[:20]], terms.right[columns[:20]])
        alike = space.meanings.directions @ given.T
        to_centre = alike.sum(1) / max(float(np.linalg.norm(given.sum(0))), 1e-9)
        peers = np.clip(np.maximum(to_centre - 0.2, alike.max(1) - 0.3) / 0.2, 0, 1)
    if values and names:
        known = _of_their_kind(space, columns)
        # WordNet is the surer witness. And among titles, where all words have capitals, vectors alone are none.
        peers *= 0.99 * SURE if known or terms.length <= SHORT else 1
        peers[known] = 1
    peers *= terms.named[:n_stems] if names else 1
    by_column: Floats = np.sqrt(peers[terms.left] * peers[terms.right])
    by_column[np.concatenate([columns, *(value.columns for value in values)])] = 1
    return by_column


def entities_among(space: Space, stems: Ints, values: Sequence[Value]) -> tuple[Ints, ...]:
    """The stems that the values leave over, gathered into the words for one thing: Britain, British, U.K."""
    terms = space.terms
    taken = {column for value in values for column in value.columns.tolist()}
    left = [t for t in stems[np.argsort(-terms.df[stems], kind="stable")].tolist() if t not in taken][:MOST_VALUES]
    meanings = np.zeros((len(left), 1)) if space.meanings is None else space.meanings.directions[left]
    held = (terms.counts[:, left] > 0).astype(np.float32)
    together = (held.T @ held).toarray() / terms.df[left]  # [a, b]: the share of b's documents that have a
    roots = [terms.words[t][:4] for t in left]
    same = ((meanings @ meanings.T >= SAME_THING) | np.equal.outer(roots, roots)) & (together >= 0.25)
    place = look_up([terms.words[t] for t in left])["name"]
    same |= np.equal.outer(place, place) & (place > 0)
    head = list(range(len(left)))
    for b in range(len(left)):
        head[b] = next((head[a] for a in range(b) if same[a, b] and head[a] == a), b)
    entities: dict[int, list[int]] = {}  # by label, which the halves of one name share
    names = _names(terms, left)
    for a in dict.fromkeys(head):
        if columns := _best_first([name for b, t in enumerate(left) if head[b] == a for name in names[t]]):
            entities.setdefault(columns[0], []).extend(columns)
    return tuple(map(np.array, entities.values()))


def _kinds(space: Space) -> dict[int, tuple[int, ...]]:
    """What WordNet says each recurring English term is, nearest kind first."""
    terms, n_stems = space.terms, space.terms.corpus.n_stems
    if terms.corpus.language != "en":
        return {}
    stems = np.flatnonzero((terms.df[:n_stems] > 1) & ~space.asked[:n_stems] & ~terms.vague[:n_stems])
    return {t: kinds_of(terms.words[t], name=bool(terms.named[t] > 0.5)) for t in stems.tolist()}


def _has_names(kind: str) -> bool:
    """Do things of this kind go by names, as companies and brands do?"""
    above = {*noun_senses(kind.lower())[:1], *kinds_of(kind.lower())}
    return any(not above.isdisjoint(noun_senses(word)) for word in _NAMED_KINDS)


def _of_their_kind(space: Space, columns: Ints) -> list[int]:
    """The terms of the narrowest WordNet kind that most of these columns, and some other term, are of."""
    kinds = _kinds(space)
    members = Counter(kind for above in kinds.values() for kind in above)
    shared = Counter(kind for word in space.terms.spell(columns) for kind in kinds_of(word, name=True)[:_NEAR_KINDS])
    wide = [kind for kind, count in shared.items() if count >= max(2, 0.6 * len(columns)) and members[kind] > 3 * count]
    kind = min(wide, key=members.__getitem__, default=None)
    return [t for t, above in kinds.items() if kind in above]


def _names(terms: Terms, stems: list[int]) -> dict[int, list[_Name]]:
    """What each of these stems might go by."""
    corpus, n_stems = terms.corpus, terms.corpus.n_stems
    wanted = np.isin(np.arange(n_stems), stems)
    is_pair = np.arange(terms.n_columns) >= n_stems
    columns = np.flatnonzero((wanted[terms.left] | wanted[terms.right]) & ((terms.named > 0.5) | ~is_pair))
    left, right, is_pair = terms.left[columns], terms.right[columns], is_pair[columns]
    spans = map(corpus.tokens.span, terms.phrases.first[columns], terms.phrases.first[columns] + is_pair)
    known, last = (
        look_up([span.lower() for span in spans])["name"] > 0,
        look_up([terms.words[t] for t in right.tolist()]),
    )
    is_noun = ~last["demonym"] & (last["shares"][:, 0] >= 2 * last["shares"][:, 2])
    alone = (_standing_apart(corpus)[left] > _APART) | (is_noun & ~last["common"] & ~last["shares"][:, 1:].any(1))
    facts = (values.tolist() for values in (columns, is_pair, terms.df[columns], is_noun, known, alone))
    names: dict[int, list[_Name]] = {t: [] for t in stems}
    for a, b, name in zip(left.tolist(), right.tolist(), map(_Name, *facts), strict=True):
        for t in {a, b} & names.keys():
            names[t].append(name)
    return names


def _best_first(names: list[_Name]) -> list[int]:
    """The columns of a thing's words and of the pairs that they mostly stand in, a whole noun first: Britain, or Soviet
    Union. None if the words are only ever parts of other names, as "Dutch" is of Royal Dutch."""
    fewest = 0.4 * max((name.df for name in names if not name.is_pair), default=0)
    names = sorted({name for name in names if not name.is_pair or name.df >= fewest})
    known = any(name.known for name in names)  # then a pair that WordNet does not know is something else

    def merit(name: _Name) -> float:
        fits = (name.known or not known) if name.is_pair else name.stands_alone
        return fits * name.df * (1 if name.is_noun else 0.1) * (1.7 if name.is_pair else 1)

    return [name.column for name in sorted(names, key=merit, reverse=True)] if any(map(merit, names)) else []


def _standing_apart(corpus: Corpus) -> Floats:
    """By stem: the share of its uses outside titles that have no capitalised word beside them."""
    capital = (corpus.tokens.case != LOWER) & (corpus.kind == lexicon.WORD)
    joined = capital[:-1] & capital[1:] & (corpus.tokens.gap[1:] <= SPACE)
    bound, running = np.append(joined, False) | np.append(False, joined), corpus.weight <= 1
    uses = np.bincount(corpus.stem, running, corpus.n_stems)
    return 1 - np.bincount(corpus.stem, bound & running, corpus.n_stems) / (uses + 0.5)
