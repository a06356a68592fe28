"""The graph of the events' telling terms, for the option `graph`. The grouping does not use it."""

import numpy as np

from es_cluster.compiled import Ints
from es_cluster.events.salience import best_of, pair_ids, ranked
from es_cluster.graph.drawing import drawn
from es_cluster.graph.growth import grow
from es_cluster.graph.similarity import term_similarity
from es_cluster.labels.naming import Namer
from es_cluster.options import ClusterOptions, Resources
from es_cluster.results import TermGraph
from es_cluster.text.terms import Terms

_NODES = 200
_NODES_AN_EVENT = 20


def term_graph(
    terms: Terms, event: Ints, query: Ints, namer: Namer, options: ClusterOptions, resources: Resources
) -> TermGraph:
    """It grows from the query's terms. Any other term belongs to the event that holds most of its weight."""
    n_events, n_stems = int(event.max()) + 1, terms.corpus.n_stems
    weights = terms.counts[:, :n_stems]
    weights.data = np.log1p(weights.data) * np.log((len(event) + 1) / terms.df[weights.indices]).astype(np.float32)
    cells = weights.tocoo()
    doc, stem = cells.coords
    inside = event[doc] >= 0
    stem, owner = stem[inside], event[doc[inside]]
    cell, first = pair_ids(stem, owner)
    stem, owner, mass = stem[first], owner[first], np.bincount(cell, cells.data[inside]).astype(float)
    heaviest = best_of(stem, mass, n_stems)
    heaviest[query] = -1
    heaviest = heaviest[(heaviest >= 0) & (np.append(owner, 0)[heaviest] < _NODES)]
    most = min(_NODES_AN_EVENT, max(_NODES // n_events, 3))
    rows = ranked(owner[heaviest], mass[heaviest], n_events, most)
    chosen = heaviest[[position for row in rows for position in row][:_NODES]]
    start = query[terms.df[query] > 0][:_NODES_AN_EVENT]
    column = np.concatenate([start, stem[chosen]])
    if not len(column):
        return TermGraph()
    similar = term_similarity(options.similarity, weights, column, terms.spell(column), resources)
    graph = grow(similar, np.arange(len(start)), options.initial_seed)
    restart = np.concatenate([np.full(len(start), mass.max()), mass[chosen]])
    ids = [None] * len(start) + list(map(str, owner[chosen].tolist()))
    return drawn(graph, restart, namer.spell(column), ids)
