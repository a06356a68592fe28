"""Finds the other things of a kind: from "Japan Canada", or from "country", to Brazil and Kenya."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from es_cluster.compiled import Floats, Ints
from es_cluster.graph.similarity import unit
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.terms import SHORT
from es_cluster.text.tokens import LOWER, SPACE
from es_cluster.text.wordnet import kinds_of, look_up, noun_senses
from es_cluster.topics.space import Space
from es_cluster.topics.values import MOST_VALUES, SAME_THING, Value, directions

SURE = 0.7  # that a name is of the values' kind
_NEAR_KINDS = 8  # the nearest kinds in WordNet, among which values must meet
_SENSES = 2  # of a kind: "country" is a state or its land, but not any area
_FEWEST_MEMBERS = 3
_APART = 0.4  # of its uses, for a word to be a name by itself
_NAMED_KINDS = ("organization", "person", "location", "name", "product")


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
        meanings = directions(space)
        given = unit(meanings[terms.left[columns[:20]]] + meanings[terms.right[columns[:20]]])
        peers = np.maximum(meanings @ unit(given.mean(0, keepdims=True))[0] - 0.2, (meanings @ given.T).max(1) - 0.3)
        peers = np.clip(peers / 0.2, 0, 1)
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
    meanings = np.zeros((len(left), 1)) if space.meanings is None else unit(space.meanings.rows(np.array(left, int)))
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
    apart = _standing_apart(terms.corpus)
    for a in dict.fromkeys(head):
        if columns := _best_first(space, np.array(left)[np.equal(head, a)], apart).tolist():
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


def _best_first(space: Space, stems: Ints, apart: Floats) -> Ints:
    """A thing's words and the pairs that they mostly stand in, a whole noun first: Britain, or Soviet Union.

    Empty if the words are only ever parts of other names, as "Dutch" is of Royal Dutch.
    """
    terms, n_stems = space.terms, space.terms.corpus.n_stems
    columns = np.flatnonzero((np.isin(terms.left, stems) | np.isin(terms.right, stems)) & (terms.named > 0.5))
    columns = np.union1d(stems, columns[terms.df[columns] >= 0.4 * terms.df[stems].max()])
    pair, first = columns >= n_stems, terms.phrases.first[columns]
    whole = look_up([terms.corpus.tokens.span(at, at + more).lower() for at, more in zip(first, pair, strict=True)])
    last = look_up([terms.words[t] for t in terms.right[columns].tolist()])
    nouns = ~last["demonym"] & (last["shares"][:, 0] >= 2 * last["shares"][:, 2])
    merit = terms.df[columns] * np.where(nouns, 1, 0.1) * np.where(pair, 1.7, 1)
    known = whole["name"] > 0  # if WordNet knows the thing, a pair that it does not know is something else
    merit *= np.where(pair, known | ~known.any(), (apart[terms.left[columns]] > _APART) | (nouns & ~last["common"]))
    return columns[np.argsort(-merit, kind="stable")] if merit.any() else columns[:0]


def _standing_apart(corpus: Corpus) -> Floats:
    """By stem: the share of its uses outside titles that have no capitalised word beside them."""
    capital = (corpus.tokens.case != LOWER) & (corpus.kind == lexicon.WORD)
    joined = capital[:-1] & capital[1:] & (corpus.tokens.gap[1:] <= SPACE)
    bound, running = np.append(joined, False) | np.append(False, joined), corpus.weight <= 1
    uses = np.bincount(corpus.stem, running, corpus.n_stems)
    return 1 - np.bincount(corpus.stem, bound & running, corpus.n_stems) / (uses + 0.5)
