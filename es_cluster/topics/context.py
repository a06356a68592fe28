"""The paper's additional query. It may list values ("Japan Canada"), name their kind ("country"), or name one thing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.results import CONTEXT_UNMATCHED, Notice
from es_cluster.text.vectors import WordVectors
from es_cluster.text.wordnet import kinds_of, look_up
from es_cluster.topics.kinds import SURE, entities_among, members_of, peers_of
from es_cluster.topics.space import Space
from es_cluster.topics.values import MOST_VALUES, Value, find_values, split_context

_NAME_BOOST, _SUBJECT_BOOST = 8.0, 1.0  # a name is one word of a document; its subject is in many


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
    texts = (split_context(space, context) if isinstance(context, str) else list(context))[:MOST_VALUES]
    values = [value for value in find_values(space, texts, vectors) if len(value.columns)]
    for value in values:
        start[value.columns[0]] = True

    members = members_of(space, texts[0]) if len(texts) == 1 and not (values and values[0].is_name) else start[:0]
    if len(members):
        names = bool(np.median(space.terms.named[members]) > 0.5)
        known = bool(kinds_of(space.terms.words[members[0]], name=True))
        start[members[:10]] = True
        peers = peers_of(space, members, [], names)
        return Steering(
            _boosted(space, peers, names), start, peers=entities_among(space, members, []) if names and known else ()
        )
    if not values:
        return Steering(space, start, warnings=(CONTEXT_UNMATCHED,))
    if len(texts) == 1:
        return Steering(space, start, focus=values[0].docs)
    names = 2 * sum(value.is_name for value in values) > len(values)
    peers = peers_of(space, np.array([value.columns[0] for value in values]), values, names)
    sure = np.flatnonzero((peers >= SURE) & (space.terms.df > 1))
    others = entities_among(space, sure[sure < space.terms.corpus.n_stems], values) if names else ()
    return Steering(_boosted(space, peers, names), start, values=tuple(values), peers=others)


def _with_known_names(space: Space) -> Space:
    """Titles and text in lower case do not show what is a name, so WordNet's word counts too."""
    terms = space.terms
    if terms.corpus.language != "en":
        return space
    known = terms.corpus.tokens.facts(look_up).take(terms.word)
    proper = (known["name"] > 0) & ~known["common"]
    return replace(space, terms=replace(terms, named=np.maximum(terms.named, proper[terms.left] & proper[terms.right])))


def _boosted(space: Space, peers: Floats, names: bool) -> Space:
    if names:
        return replace(space, prior=(space.prior * (1 + _NAME_BOOST * peers)).astype(np.float32), blend=space.blend / 2)
    # Subjects cut across names, and word vectors know which words a subject goes by.
    prior = space.prior * (1 + _SUBJECT_BOOST * peers) * (1 - 0.6 * space.terms.named * (peers < 1))
    prior = prior.astype(np.float32)
    return replace(space, prior=prior, blend=max(space.blend, 0.4) if space.meanings is not None else space.blend)
