"""The paper's additional query: which terms to group by, or which documents to set apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from es_cluster.compiled import Bools
from es_cluster.graph.similarity import unit
from es_cluster.results import Notice
from es_cluster.topics.space import Space


@dataclass(frozen=True)
class Steering:
    space: Space  # with the terms of the context's kind weighted up
    start: Bools  # by column: the context's own terms, from which the graph grows
    focus: Bools | None = None  # by document: those about the one thing that the context names
    named: Bools | None = None  # by document: those about one of the values that the context names
    warnings: tuple[Notice, ...] = ()


def steer(space: Space, context: str | Sequence[str], vectors: object) -> Steering:
    terms = space.terms
    stems = terms.corpus.find(context if isinstance(context, str) else "\n".join(context))
    start = terms.made_of(stems) & ~space.asked
    if not start.any():
        return Steering(space, start)
    boost = np.ones(terms.n_columns, np.float32)
    if space.meanings is not None:
        meanings = unit(space.meanings)
        close = meanings @ unit(meanings[stems].mean(0, keepdims=True))[0]
        boost[: len(close)] += 8 * np.clip((close - 0.2) / 0.2, 0, 1)
    boost[start] = 9
    return Steering(replace(space, prior=space.prior * boost), start)
