"""Grows the term graph on the trusted hits, and weighs the terms by a walk from the query's."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Floats, Ints, top_k
from es_cluster.expansion.candidates import Candidates
from es_cluster.expansion.tuning import TUNING
from es_cluster.graph.growth import Graph, grow
from es_cluster.graph.modules import find_modules
from es_cluster.graph.rank import term_rank
from es_cluster.graph.similarity import term_similarity
from es_cluster.options import Resources


def walk(candidates: Candidates, rows: Floats, similarity: str, resources: Resources) -> tuple[Graph, Floats]:
    """The graph, and each node's TermRank. `rows` is hits by nodes, scaled by the root of each hit's trust."""
    rows = rows.astype(np.float32)
    words = [word.lower() for word in candidates.words]
    similar = term_similarity(similarity, sp.csr_array(rows), np.arange(len(words)), words, resources)
    # Bare cosines would favour the terms of one or two hits, which always occur together.
    strength = np.linalg.norm(rows, axis=0)
    similar = similar * strength * strength[:, None]
    similar /= max(similar.max(), np.float32(1e-12))
    restart = (candidates.asked + candidates.steers) * (strength > 0)
    graph = grow(similar, np.flatnonzero(restart), TUNING.neighbours, TUNING.neighbours)
    # If no hit has a term of the query, the hits matched through a synonym or another field.
    return graph, term_rank(graph, restart if restart.any() else strength, TUNING.damping) * (strength > 0)


def weigh(candidates: Candidates, rank: Floats, idf: Floats, df: Floats, trusted: Floats) -> Floats:
    """By node: its rank, raised if it is rare, or likely to be another way to say the query.

    A word that is hardly commoner in the hits than in the index, as "company" is in business news, keeps little.
    """
    expected = np.exp(-idf) / np.maximum(trusted @ (candidates.counts > 0), 1e-9)
    rank = rank * np.where(candidates.new, np.clip(1 - expected, 0.05, 1) * df / (df + TUNING.rare), 1)
    pair = np.where(candidates.new, TUNING.new_phrase, TUNING.own_pair)
    weight: Floats = rank * np.sqrt(idf) * candidates.appeal * np.where(candidates.phrase, pair, 1)
    return weight


def senses(candidates: Candidates, graph: Graph) -> Ints:
    """By node: its module, in the graph without the query's terms, which are tied to every sense."""
    kept = candidates.new[graph.source] & candidates.new[graph.target]
    module = find_modules(
        replace(graph, source=graph.source[kept], target=graph.target[kept], weight=graph.weight[kept])
    )
    return np.where(module < 0, len(module) + np.arange(len(module)), module)


def spread(weight: Floats, sense: Ints) -> Floats:
    """Lower each term for the heavier ones of its sense, so that one sense does not fill the list."""
    ahead = ((sense == sense[:, None]) & (weight > weight[:, None])).sum(1)
    lowered: Floats = weight * TUNING.crowding**ahead
    return lowered


def agreement(candidates: Candidates, weight: Floats, trusted: Floats) -> float:
    """From 0 to 1: how far the trusted hits agree on the best new terms."""
    best = top_k(weight * candidates.new, 3)
    return min(1.0, float(trusted @ candidates.counts[:, best].any(1)) / TUNING.agreeing)
