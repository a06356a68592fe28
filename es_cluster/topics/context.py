"""The paper's additional query. It may list values ("Japan Canada"), name their kind ("country"), or name one thing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from es_cluster.arrays import Bools, Floats
from es_cluster.results import CONTEXT_UNMATCHED, Notice
from es_cluster.text.vectors import WordVectors
from es_cluster.topics.space import Space
from es_cluster.topics.things import (
    Thing,
    common_nouns,
    has_names,
    known_things,
    name_shares,
    of_kind,
    of_their_kind,
    unknown_things,
)
from es_cluster.topics.tuning import FEWEST, Tuning
from es_cluster.topics.values import Value, find_value, split_context

_MOST_VALUES = 100


@dataclass(frozen=True)
class Steering:
    space: Space  # with the context's terms weighted up
    start: Bools  # by column: the context's own terms, from which the graph grows
    focus: Value | None = None  # the one thing that the context names; or else
    subjects: Sequence[Value] = ()  # several subjects; or else
    names: Sequence[Thing] = ()  # names of one kind,
    n_given: int = 0  # of which the context lists the first so many
    warnings: tuple[Notice, ...] = ()


def steer(space: Space, context: str | Sequence[str], vectors: WordVectors | None, tuning: Tuning) -> Steering:
    terms = space.terms
    start = np.zeros(terms.n_columns, bool)
    given = [text for text in ([context] if isinstance(context, str) else context) if text.strip()]
    if not given:
        return Steering(space, start)
    texts = (split_context(terms.corpus, context) if isinstance(context, str) else given)[:_MOST_VALUES]
    named = name_shares(terms)
    things = known_things(terms, named)
    near = _nearness(space, texts, vectors)
    same = (near >= tuning.context_kin) & (near == near.max(0, initial=0))
    found = [find_value(terms, text, named, things, np.flatnonzero(row)) for text, row in zip(texts, same, strict=True)]
    values = [value for value in found if value.docs.any()]
    for value in values:
        start[value.columns[:1]] = True

    may_be_kind = len(found) == 1 and not found[0].is_name
    if may_be_kind and (by_kind := _by_kind(space, texts[0], list(things.values()), named, vectors, tuning)):
        return by_kind
    if not values:
        return Steering(space, start, warnings=(CONTEXT_UNMATCHED,))
    if len(found) == 1:
        prior = space.prior.copy()
        prior[values[0].columns] = 0  # it sets its documents apart, and must not also tie their subjects together
        return Steering(replace(space, prior=prior), start, focus=values[0])
    missing = ", ".join(f"[{value.text}]" for value in found if not value.docs.any())
    warnings = (Notice("context_unmatched", f"No document mentions {missing} of the context."),) if missing else ()
    related = np.append(near.max(0) >= tuning.context_nearness, np.zeros(terms.n_columns - near.shape[1], bool))
    own = np.concatenate([value.columns for value in values])
    if 2 * sum(value.is_name for value in values) <= len(values):
        related[own] = True
        return Steering(_for_subjects(space, related, named), start, subjects=values, warnings=warnings)
    # WordNet is the surer witness of what else is of their kind. It knows few companies or people; word vectors do.
    kin = of_their_kind(things.values(), [value.thing for value in values if value.thing])
    kin = kin or unknown_things(terms, named, related)
    peers = [thing for thing in kin if set(thing.columns).isdisjoint(own.tolist())]
    listed = [Thing(value.text, value.columns.tolist(), ()) for value in values]
    space, names = _with_kin(space, listed + _commonest(space, peers), named, vectors, tuning)
    return Steering(space, start, names=names, n_given=len(listed), warnings=warnings)


def _by_kind(
    space: Space, kind: str, things: list[Thing], named: Floats, vectors: WordVectors | None, tuning: Tuning
) -> Steering | None:
    """Steering by the things of this kind, if many documents mention them."""
    terms = space.terms
    start = np.zeros(terms.n_columns, bool)

    def columns_of(members: list[Thing], share: float) -> list[int]:
        columns = [column for thing in members for column in thing.columns if not space.asked[column]]
        mentions = np.count_nonzero(terms.counts[:, columns].sum(1))
        return columns if len(members) >= FEWEST and mentions >= share * terms.corpus.n_docs else []

    members = _commonest(space, of_kind(things, kind))
    if columns_of(members, 1 / 4):
        start[[thing.columns[0] for thing in members[:10]]] = True
        space, names = _with_kin(space, members, named, vectors, tuning)
        return Steering(space, start, names=names, n_given=0)
    if terms.corpus.language == "en" and has_names(kind):  # the names that WordNet does not know are the likeliest
        known = {column for thing in things for column in thing.columns}
        unknown = [thing for thing in unknown_things(terms, named, terms.df > 1) if thing.columns[0] not in known]
        if columns := columns_of(unknown, 1 / 4):
            return Steering(_for_names(space, columns, tuning), start)
    if columns := columns_of(of_kind(common_nouns(terms, named), kind), 1 / 2):
        return Steering(_for_names(space, columns, tuning), start)
    return None


def _with_kin(
    space: Space, things: list[Thing], named: Floats, vectors: WordVectors | None, tuning: Tuning
) -> tuple[Space, list[Thing]]:
    """Each thing takes the other names that word vectors put beside it: Tokyo for Japan. All then weigh more."""
    near = _nearness(space, [thing.label for thing in things], vectors) * (named[: space.terms.corpus.n_stems] > 0.5)
    own = [column for thing in things for column in thing.columns]
    near[:, [column for column in own if column < near.shape[1]]] = 0
    kin = (near >= tuning.context_kin) & (near == near.max(0))
    things = [
        replace(thing, columns=thing.columns + np.flatnonzero(row).tolist())
        for thing, row in zip(things, kin, strict=True)
    ]
    related = np.flatnonzero(near.max(0) >= tuning.context_nearness).tolist()
    return _for_names(space, own + related, tuning), things


def _nearness(space: Space, texts: list[str], vectors: WordVectors | None) -> Floats:
    """Texts by stems: the cosine of their word vectors."""
    terms, stems = space.terms, slice(space.terms.corpus.n_stems)
    near = np.zeros((len(texts), terms.corpus.n_stems), np.float32)
    if vectors and terms.corpus.language == "en" and texts:
        usable, lower = np.flatnonzero((terms.df[stems] > 0) & ~space.asked[stems]), [text.lower() for text in texts]
        near[:, usable] = vectors.of(lower) @ vectors.of(terms.spell(usable)).T
        near[vectors.rarity(lower) >= 1] = 0  # the pieces of an unknown word mean little
    return near


def _commonest(space: Space, things: list[Thing]) -> list[Thing]:
    unasked = [thing for thing in things if not space.asked[thing.columns].any()]
    return sorted(unasked, key=lambda thing: -space.terms.df[thing.columns].sum())[:_MOST_VALUES]


def _for_names(space: Space, columns: list[int], tuning: Tuning) -> Space:
    """A name is one word of a document, so it needs much weight to decide the document's group."""
    prior = space.prior.copy()
    prior[columns] *= tuning.context_weight
    return replace(space, prior=prior, meaning=None)


def _for_subjects(space: Space, related: Bools, named: Floats) -> Space:
    """Subjects cut across names. So their words count double, and names half."""
    return replace(space, prior=(space.prior * np.where(related, 2, 1 - named / 2)).astype(np.float32))
