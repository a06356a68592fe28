"""The graph of the events' telling terms, for the option `graph`. The grouping does not use it."""

import numpy as np

from es_cluster.arrays import Ints, row_of
from es_cluster.events.arrays import best_of, ranked
from es_cluster.graph.drawing import drawn
from es_cluster.graph.growth import grow
from es_cluster.graph.similarity import term_similarity
from es_cluster.labels.naming import Namer
from es_cluster.options import ClusterOptions, Resources
from es_cluster.results import TermGraph
from es_cluster.text.numbering import pair_ids
from es_cluster.text.terms import Terms

_NODES = 200
_NODES_AN_EVENT = 20


def term_graph(
    terms: Terms, event: Ints, query: Ints, namer: Namer, options: ClusterOptions, resources: Resources
) -> TermGraph:
    """It grows from the query's terms. Any other term belongs to the event that holds most of its weight."""
    n_events, n_stems = int(event.max()) + 1, terms.corpus.n_stems
    weights = terms.counts.copy()
    rarity = np.log((len(event) + 1) / terms.df.clip(1), dtype=np.float32)
    weights.data = np.log1p(weights.data) * rarity.take(weights.indices)
    doc, stem = row_of(weights), weights.indices
    inside = np.flatnonzero((event >= 0).take(doc) & (stem < n_stems))
    stem, owner = stem[inside], event.take(doc[inside])
    cell, first = pair_ids(stem, owner)
    stem, owner, mass = stem[first], owner[first], np.bincount(cell, weights.data[inside]).astype(float)
    heaviest = best_of(stem, mass, n_stems)
    heaviest[query] = -1
    heaviest = heaviest[(heaviest >= 0) & (np.append(owner, 0)[heaviest] < _NODES)]
    most = min(_NODES_AN_EVENT, max(_NODES // n_events, 3))
    chosen = heaviest[ranked(owner[heaviest], mass[heaviest], most)[:_NODES]]
    start = query[terms.df[query] > 0][:_NODES_AN_EVENT]
    column = np.concatenate([start, stem[chosen]])
    if not len(column):
        return TermGraph()
    similar = term_similarity(options.similarity, weights, column, terms.spell(column), resources)
    graph = grow(similar, np.arange(len(start)), options.initial_seed)
    restart = np.concatenate([np.full(len(start), mass.max()), mass[chosen]])
    ids = [None] * len(start) + list(map(str, owner[chosen].tolist()))
    return drawn(graph, restart, namer.spell(column), ids)
