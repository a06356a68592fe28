"""The paper's additional query. It may list values ("Japan Canada"), name their kind ("country"), or name one thing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.graph.similarity import unit
from es_cluster.results import Notice
from es_cluster.text import lexicon
from es_cluster.text.terms import SHORT
from es_cluster.text.tokens import SPACE, tokenise
from es_cluster.text.vectors import WordVectors
from es_cluster.text.vocabulary import enrol
from es_cluster.text.wordnet import kinds_of, look_up, noun_senses
from es_cluster.topics.space import Space

_NOTHING = Notice("context_unmatched", "No document mentions the context, so it changed nothing.")
_MOST_VALUES = 100
_NAME_BOOST, _SUBJECT_BOOST = 8.0, 1.0  # a name is one word of a document; its subject is in many
_SAME_THING = 0.58  # the cosine of two words for one thing: Japan and Tokyo, car and vehicle
_NEAR_KINDS = 8  # the nearest kinds in WordNet, among which values must meet
_SURE = 0.7  # that a name is of the values' kind
_SENSES = 2  # of a kind: "country" is a state or its land, but not any area
_FEWEST_MEMBERS = 3
_NAMED_KINDS = ("organization", "person", "location", "name", "product")


@dataclass(frozen=True)
class Value:
    """One thing that the context names."""

    text: str  # as given
    columns: Ints  # its own term, first, and other words for it
    docs: Bools
    is_name: bool


@dataclass(frozen=True)
class Steering:
    space: Space  # with the terms of the context's kind weighted up
    start: Bools  # by column: the context's own terms, from which the graph grows
    focus: Bools | None = None  # by document: those about the one thing that the context names
    values: tuple[Value, ...] = ()  # or else the several that it names
    peers: tuple[Ints, ...] = ()  # further names of their kind: the columns for each, the best label first
    warnings: tuple[Notice, ...] = ()


def steer(space: Space, context: str | Sequence[str], vectors: WordVectors | None) -> Steering:
    start = np.zeros(space.terms.n_columns, bool)
    if not any(map(str.strip, [context] if isinstance(context, str) else context)):
        return Steering(space, start)
    vectors = vectors if space.meanings is not None else None
    space = _with_known_names(space)
    texts = (_split(space, context) if isinstance(context, str) else list(context))[:_MOST_VALUES]
    values = [value for value in _values(space, texts, vectors) if len(value.columns)]
    for value in values:
        start[value.columns[0]] = True

    members = _members(space, texts[0]) if len(texts) == 1 and not (values and values[0].is_name) else start[:0]
    if len(members):
        names = bool(np.median(space.terms.named[members]) > 0.5)
        known = bool(kinds_of(space.terms.words[members[0]], name=True))
        start[members[:10]] = True
        peers = _peers(space, members, [], names)
        return Steering(
            _boosted(space, peers, names), start, peers=_entities(space, members, []) if names and known else ()
        )
    if not values:
        return Steering(space, start, warnings=(_NOTHING,))
    if len(texts) == 1:
        return Steering(space, start, focus=values[0].docs)
    names = 2 * sum(value.is_name for value in values) > len(values)
    peers = _peers(space, np.array([value.columns[0] for value in values]), values, names)
    sure = np.flatnonzero((peers >= _SURE) & (space.terms.df > 1))
    others = _entities(space, sure[sure < space.terms.corpus.n_stems], values) if names else ()
    return Steering(_boosted(space, peers, names), start, values=tuple(values), peers=others)


def _with_known_names(space: Space) -> Space:
    """Titles and text in lower case do not show what is a name, so WordNet's word counts too."""
    terms = space.terms
    if terms.corpus.language != "en":
        return space
    known = look_up(terms.words)
    proper = (known["name"] > 0) & ~known["common"]
    return replace(space, terms=replace(terms, named=np.maximum(terms.named, proper[terms.left] & proper[terms.right])))


def _split(space: Space, context: str) -> list[str]:
    """Words stay together where the documents keep them together, so "Saudi Arabia Japan" is two values."""
    tokens, corpus = tokenise([context]), space.terms.corpus
    ((stems, kinds),) = corpus.read([context])
    if len(stems) != len(tokens.word):  # markup was dropped
        return context.split()
    spans = [tokens.span(i - 1, i) for i in range(1, len(stems))]
    uses = np.append(np.bincount(corpus.stem), 0)[stems]
    joined = [
        tokens.gap[i] < SPACE or (tokens.gap[i] == SPACE and len(at) > 0 and len(at) >= 0.1 * min(uses[i - 1], uses[i]))
        for i, at in enumerate(corpus.occurrences(spans), 1)
    ]
    texts, first = [], -1
    for i in range(len(stems)):
        if kinds[i] != lexicon.STOP:
            first = i if first < 0 else first
            if (
                i + 1 == len(stems)
                or not joined[i]
                or (kinds[i + 1] == lexicon.STOP and not any(joined[i + 1 : i + 2]))
            ):
                texts.append(tokens.span(first, i))
                first = -1
    return texts + ([tokens.span(first, int(np.flatnonzero(kinds != lexicon.STOP)[-1]))] if first >= 0 else [])


def _values(space: Space, texts: list[str], vectors: WordVectors | None) -> list[Value]:
    terms, corpus = space.terms, space.terms.corpus
    usable = (terms.df[: corpus.n_stems] > 0) & ~space.asked[: corpus.n_stems]
    alike: Floats = np.zeros((corpus.n_stems, len(texts)), np.float32)
    if vectors and space.meanings is not None:
        given = vectors.meanings(*enrol([text.lower() for text in texts]))
        alike = _directions(space) @ unit(given.rows(np.arange(len(texts)))).T
        alike *= given.rarity < 1  # the pieces of an unknown word mean little
    values = []
    for number, (text, at) in enumerate(zip(texts, corpus.occurrences(texts), strict=True)):
        own = _own_column(space, at)
        # The writer's capital counts too, unless it is on an ordinary word.
        capital = text != text.lower() and not (
            look_up(text.lower().split())["common"].all() and text.replace(" ", "").isalpha()
        )
        is_name = bool(own) and (capital or terms.named[own[0]] > (0.5 if text == text.lower() else 0.1))
        # "Boeing" is near "Airbus" too, but it is a rival. Another word for the same thing turns up beside it.
        others = np.flatnonzero(usable & (alike[:, number] >= _SAME_THING) & (alike.argmax(1) == number)).tolist()
        docs = np.bincount(corpus.doc[at[:, 0]], minlength=corpus.n_docs) > 0
        parts = [t for t in corpus.stem[at[0]].tolist() if usable[t] and terms.df[t] < 2 * docs.sum()] if own else []
        if is_name:
            others = parts + [t for t in others if len(texts) > 1 and terms.named[t] > 0.5]
            others += _derived(space, text.lower(), usable)
        columns = np.array(list(dict.fromkeys(own + others)), int)
        docs[corpus.doc[np.isin(corpus.term, others)]] = True
        values.append(Value(text, columns, docs, is_name))
    return values


def _directions(space: Space) -> Floats:
    """By stem: its word vector at length 1."""
    assert space.meanings
    return unit(space.meanings.rows(np.arange(space.terms.corpus.n_stems)))


def _own_column(space: Space, at: Ints) -> list[int]:
    """The column that best stands for a phrase found at these tokens: a pair of its words, or else its rarest."""
    if not len(at):
        return []
    terms = space.terms
    stems = terms.corpus.stem[at[0]]
    fits = terms.made_of(stems) & ~space.asked & (terms.df > 0)
    columns = np.flatnonzero(fits & (terms.df >= len(np.unique(terms.corpus.doc[at[:, 0]]))))
    return [int(columns[::-1][terms.df[columns[::-1]].argmin()])] if len(columns) else []


def _derived(space: Space, name: str, usable: Bools) -> list[int]:
    """Japanese for Japan, kanadisch for Kanada: words that begin with nearly all of the name."""
    root = name[: max(4, len(name) - 1)]
    words = space.terms.words
    return [t for t in np.flatnonzero(usable).tolist() if words[t].startswith(root)] if len(name) >= 4 else []


def _kinds(space: Space) -> dict[int, tuple[int, ...]]:
    """What WordNet says each recurring English term is, nearest kind first."""
    terms, n_stems = space.terms, space.terms.corpus.n_stems
    if terms.corpus.language != "en":
        return {}
    stems = np.flatnonzero((terms.df[:n_stems] > 1) & ~space.asked[:n_stems] & ~terms.vague[:n_stems])
    return {t: kinds_of(terms.words[t], name=bool(terms.named[t] > 0.5)) for t in stems.tolist()}


def _members(space: Space, kind: str) -> Ints:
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
    enough = len(found) >= _FEWEST_MEMBERS and held >= 0.5 * terms.corpus.n_docs
    return found[np.argsort(-terms.df[found], kind="stable")] if enough else found[:0]


def _has_names(kind: str) -> bool:
    """Do things of this kind go by names, as companies and brands do?"""
    above = {*noun_senses(kind.lower())[:1], *kinds_of(kind.lower())}
    return any(not above.isdisjoint(noun_senses(word)) for word in _NAMED_KINDS)


def _peers(space: Space, columns: Ints, values: Sequence[Value], names: bool) -> Floats:
    """By column, from 0 to 1: the values' own terms, the words near them, and further values of their kind."""
    terms, n_stems = space.terms, space.terms.corpus.n_stems
    peers = np.zeros(n_stems, np.float32)
    if space.meanings is not None:
        meanings = _directions(space)
        given = unit(meanings[terms.left[columns[:20]]] + meanings[terms.right[columns[:20]]])
        peers = np.maximum(meanings @ unit(given.mean(0, keepdims=True))[0] - 0.2, (meanings @ given.T).max(1) - 0.3)
        peers = np.clip(peers / 0.2, 0, 1)
    if values and names:
        known = _of_their_kind(space, columns)
        # WordNet is the surer witness. And among titles, where all words have capitals, vectors alone are none.
        peers *= 0.99 * _SURE if known or terms.length <= SHORT else 1
        peers[known] = 1
    peers *= terms.named[:n_stems] if names else 1
    by_column: Floats = np.sqrt(peers[terms.left] * peers[terms.right])
    by_column[np.concatenate([columns, *(value.columns for value in values)])] = 1
    return by_column


def _of_their_kind(space: Space, columns: Ints) -> list[int]:
    """The terms of the narrowest WordNet kind that most of these columns, and some other term, are of."""
    kinds = _kinds(space)
    members = Counter(kind for above in kinds.values() for kind in above)
    shared = Counter(kind for word in space.terms.spell(columns) for kind in kinds_of(word, name=True)[:_NEAR_KINDS])
    wide = [kind for kind, count in shared.items() if count >= max(2, 0.6 * len(columns)) and members[kind] > 3 * count]
    kind = min(wide, key=members.__getitem__, default=None)
    return [t for t, above in kinds.items() if kind in above]


def _entities(space: Space, stems: Ints, values: Sequence[Value]) -> tuple[Ints, ...]:
    """The stems that the values leave over, gathered into the words for one thing: Britain, British, U.K."""
    terms = space.terms
    taken = {column for value in values for column in value.columns.tolist()}
    left = [t for t in stems[np.argsort(-terms.df[stems], kind="stable")].tolist() if t not in taken][:_MOST_VALUES]
    meanings = np.zeros((len(left), 1)) if space.meanings is None else unit(space.meanings.rows(np.array(left, int)))
    held = (terms.counts[:, left] > 0).astype(np.float32)
    together = (held.T @ held).toarray() / terms.df[left]  # [a, b]: the share of b's documents that have a
    roots = [terms.words[t][:4] for t in left]
    same = ((meanings @ meanings.T >= _SAME_THING) | np.equal.outer(roots, roots)) & (together >= 0.25)
    place = look_up([terms.words[t] for t in left])["name"]
    same |= np.equal.outer(place, place) & (place > 0)
    head = list(range(len(left)))
    for b in range(len(left)):
        head[b] = next((head[a] for a in range(b) if same[a, b] and head[a] == a), b)
    entities: dict[int, list[int]] = {}  # by label, which the halves of one name share
    for a in dict.fromkeys(head):
        columns = _best_first(space, np.array(left)[np.equal(head, a)]).tolist()
        entities.setdefault(columns[0], []).extend(columns)
    return tuple(map(np.array, entities.values()))


def _best_first(space: Space, stems: Ints) -> Ints:
    """A thing's words and the pairs that they mostly stand in: a whole noun first, so Britain or Soviet Union."""
    terms, n_stems = space.terms, space.terms.corpus.n_stems
    columns = np.flatnonzero((np.isin(terms.left, stems) | np.isin(terms.right, stems)) & (terms.named > 0.5))
    columns = np.union1d(stems, columns[terms.df[columns] >= 0.4 * terms.df[stems].max()])
    last = [terms.words[t] for t in terms.right[columns].tolist()]
    known = look_up(last)
    nouns = ~known["demonym"] & (known["shares"][:, 0] >= 2 * known["shares"][:, 2])
    merit = terms.df[columns] * np.where(nouns, 1, 0.1) * np.where(columns >= n_stems, 1.7, 1)
    return columns[np.argsort(-merit, kind="stable")]


def _boosted(space: Space, peers: Floats, names: bool) -> Space:
    if names:
        return replace(space, prior=space.prior * (1 + _NAME_BOOST * peers), blend=space.blend / 2)
    # Subjects cut across names, and word vectors know which words a subject goes by.
    prior = space.prior * (1 + _SUBJECT_BOOST * peers) * (1 - 0.6 * space.terms.named * (peers < 1))
    return replace(space, prior=prior, blend=max(space.blend, 0.4) if space.meanings is not None else space.blend)
