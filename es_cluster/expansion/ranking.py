"""Grows the term graph on the trusted hits, and walks it from the query's terms."""

import numpy as np

from es_cluster.compiled import Floats
from es_cluster.expansion.candidates import Candidates
from es_cluster.graph.growth import grow
from es_cluster.graph.rank import term_rank
from es_cluster.graph.similarity import term_similarity
from es_cluster.options import Resources
from es_cluster.text.rows import Rows

_NEIGHBOURS = 30
_DAMPING = 0.8
_BLEND = 0.3  # the word vectors' share of an edge
_OWN_PAIR, _PHRASE = 0.6, 0.3  # their words may be terms too


def rank_terms(candidates: Candidates, rows: Floats, idf: Floats, similarity: str, resources: Resources) -> Floats:
    """By node: its TermRank, raised if it is rare. `rows` is hits by nodes, scaled by the root of each hit's trust."""
    rows = rows.astype(np.float32)
    words = [word.lower() for word in candidates.words]
    blend = _BLEND if candidates.language == "en" else 0.0
    hit, node = np.nonzero(rows)
    weights = Rows.summing(hit, node, rows[hit, node], (len(rows), len(words)))
    similar = term_similarity(similarity, weights, np.arange(len(words)), words, resources, blend)
    # Bare cosines would favour the terms of one or two hits, which always occur together.
    strength = np.sqrt(np.linalg.norm(rows, axis=0))
    similar = similar * strength * strength[:, None]
    similar /= max(similar.max(), np.float32(1e-12))
    restart = (candidates.asked + candidates.steers) * (strength > 0)
    graph = grow(similar, np.flatnonzero(restart), _NEIGHBOURS, _NEIGHBOURS)
    # With no term of the query among them, the hits matched through a synonym or a misspelling.
    rank = term_rank(graph, restart if restart.any() else strength, _DAMPING)
    pair = np.where(candidates.asked > 0, _OWN_PAIR, _PHRASE)
    ranked: Floats = rank * np.sqrt(idf) * candidates.naming * np.where(candidates.phrase, pair, 1)
    return ranked
