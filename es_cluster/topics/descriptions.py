"""Descriptions come first: the term graph's modules, and how well each document answers to each."""

from dataclasses import dataclass

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.graph.growth import Graph, grow
from es_cluster.graph.modules import find_modules
from es_cluster.graph.similarity import term_similarity
from es_cluster.options import ClusterOptions, Resources
from es_cluster.text.rows import Rows
from es_cluster.topics.space import Space
from es_cluster.topics.tuning import Tuning

_MOST_STARTS = 20


@dataclass(frozen=True)
class Descriptions:
    """Arrays are by node."""

    column: Ints
    graph: Graph
    module: Ints  # -1 for the query's terms
    merit: Floats  # where TermRank's walk restarts
    held: Floats  # documents by nodes: the term's weight in the document
    answers: Floats  # documents by modules


def describe(
    space: Space,
    lexical: Rows,
    eligible: Bools,
    topical: Floats,
    start: Bools,
    options: ClusterOptions,
    resources: Resources,
    tuning: Tuning,
) -> Descriptions:
    """Grow the graph from the `start` columns over the heaviest `eligible` ones, and split it."""
    terms = space.terms
    mass = np.bincount(lexical.indices, lexical.data, terms.n_columns)
    first = np.flatnonzero(start & (mass > 0))[:_MOST_STARTS]
    eligible = eligible & ~space.asked
    eligible[first] = False
    rest = np.flatnonzero(eligible)
    column = np.concatenate([first, rest[np.argsort(-mass[rest], kind="stable")[: tuning.nodes]]])
    blend = space.blend if space.meanings is not None and space.own is None else 0
    meanings = space.meanings.rows(terms.left[column]) if space.meanings else None
    if space.meanings and meanings is not None:
        pairs = np.flatnonzero(column >= terms.corpus.n_stems)
        meanings[pairs] += space.meanings.rows(terms.right[column[pairs]])
    words = terms.spell(column) if meanings is None or options.similarity == "collection" else []
    similar = term_similarity(options.similarity, lexical, column, words, resources, blend, meanings)
    graph = grow(similar, np.arange(len(first)), options.initial_seed)
    held = lexical.dense(column)
    held[:, : len(first)] *= ~space.asked[first]
    # Word vectors say that "tea" is like "coffee". A module's terms must also meet in the documents.
    holders = np.packbits(held.T > 0, axis=1)
    meet = (holders[graph.source] & holders[graph.target]).max(1, initial=0) > 0
    module = find_modules(graph.only(meet), 1 + (tuning.resolution - 1) * len(column) / tuning.nodes)
    lone = (module < 0) & ~space.asked[column]
    module[lone] = module.max(initial=-1) + 1 + np.arange(np.count_nonzero(lone))
    if tuning.shuffle_modules:
        module = np.random.default_rng(0).permutation(module)
    reach = (module[:, None] == np.arange(module.max(initial=0) + 1)).astype(np.float32)
    if options.assignment == "smooth":
        for number in range(reach.shape[1]):
            reach[:, number] = np.maximum(reach[:, number], similar[:, module == number].max(1, initial=0))
    return Descriptions(column, graph, module, mass[column] * topical[column], held, held @ reach)
