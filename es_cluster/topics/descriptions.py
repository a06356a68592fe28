"""Descriptions come first: the term graph's modules, and the one that each document answers to best."""

from dataclasses import dataclass

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.graph.growth import Graph, grow
from es_cluster.graph.modules import find_modules
from es_cluster.graph.similarity import term_similarity
from es_cluster.options import ClusterOptions, Resources
from es_cluster.text.rows import Rows, cells
from es_cluster.topics.space import Space
from es_cluster.topics.tuning import Tuning

_MOST_STARTS = 20
_SMALL_GRAPH = 80
_TERM_DIMENSIONS = 64  # enough to tell a term's few nearest


@dataclass(frozen=True)
class Descriptions:
    """Arrays but `seed` are by node."""

    column: Ints
    graph: Graph
    module: Ints  # -1 for none
    merit: Floats  # where TermRank's walk restarts
    held: Rows  # documents by nodes: the term's weight in the document, but for the query's terms
    seed: Ints  # by document: its module, or -1


def describe(
    space: Space,
    lexical: Rows,
    holders: Ints,
    df: Ints,
    topical: Floats,
    start: Bools,
    options: ClusterOptions,
    resources: Resources,
    tuning: Tuning,
) -> Descriptions:
    """Grow the graph from the `start` columns over the heaviest of those that recur, and split it."""
    terms = space.terms
    mass, keys, n_starts = _candidates(lexical, df, start, space.asked)
    keys.sort()
    n_nodes = n_starts + min(tuning.nodes, max(tuning.nodes // 2, len(lexical.data) // tuning.cells_a_node))
    column = keys[:n_nodes].astype(np.int32)
    blend = space.blend if space.meanings is not None and space.own is None else 0
    ends = terms.left.take(column), terms.right.take(column)
    meanings = space.meanings.pairs(*ends, _TERM_DIMENSIONS) if space.meanings else None
    words = terms.spell(column) if meanings is None or options.similarity == "collection" else []
    similar = term_similarity(options.similarity, lexical, column, words, resources, blend, meanings)
    graph = grow(similar, np.arange(n_starts), options.initial_seed)
    held = held_in(space, lexical, column)

    meeting = Graph(*_meeting(graph.source, graph.target, graph.weight, column, holders, space.asked), graph.step)
    module = find_modules(meeting, 1 + (tuning.resolution - 1) * len(column) / tuning.nodes)
    if tuning.shuffle_modules:
        module = np.random.default_rng(0).permutation(module)
    # Groups merge but never split. In a small graph one stray word can join two modules, so its terms seed alone.
    seeds = np.full_like(module, -1) if len(column) < _SMALL_GRAPH else module
    seed = _smooth_seeds(held, seeds, similar) if options.assignment == "smooth" else _seeds(held, seeds)
    return Descriptions(column, graph, module, (mass * topical).take(column), held, seed)


def held_in(space: Space, lexical: Rows, column: Ints) -> Rows:
    return lexical.columns(np.where(space.asked.take(column), np.int32(-1), column))


@compiled
def _candidates(lexical: Rows, df: Ints, start: Bools, asked: Bools) -> tuple[Floats, Ints, int]:
    """Each column's summed weight; the columns that may be nodes, under keys that sort the starts first and then the
    heaviest; and the number of starts."""
    mass = np.zeros(len(df), np.float32)
    for cell in range(len(lexical.data)):
        mass[lexical.indices[cell]] += lexical.data[cell]
    bits, keys = mass.view(np.int32), np.empty(len(df) + 1, np.int64)
    n = n_starts = 0
    for c in range(len(df)):
        starts = start[c] and mass[c] > 0 and n_starts < _MOST_STARTS
        keys[n] = c if starts else (2**31 - 1 - bits[c]) << 32 | c
        n, n_starts = n + (starts | ((df[c] > 1) & (not asked[c]))), n_starts + starts
    return mass, keys[:n], n_starts


@compiled
def _meeting(
    source: Ints, target: Ints, weight: Floats, column: Ints, holders: Ints, asked: Bools
) -> tuple[Ints, Ints, Floats]:
    """Word vectors say that "tea" is like "coffee". These are the edges whose terms also meet in a document."""
    sources, targets, weights, n = np.empty_like(source), np.empty_like(target), np.empty_like(weight), 0
    for edge in range(len(source)):
        a, b, both = column[source[edge]], column[target[edge]], 0
        for block in range(holders.shape[1]):
            both |= holders[a, block] & holders[b, block]
        sources[n], targets[n], weights[n] = source[edge], target[edge], weight[edge]
        n += (both != 0) & (not asked[a]) & (not asked[b])
    return sources[:n], targets[:n], weights[:n]


@compiled
def _seeds(held: Rows, module: Ints) -> Ints:
    """The module in which each document's terms weigh most. A node that is in none is one of its own."""
    data, indices, indptr, (n_docs, n_nodes) = held
    place = np.empty(n_nodes, np.int32)
    for node in range(n_nodes):
        place[node] = module[node] if module[node] >= 0 else n_nodes + node
    seed, answer = np.full(n_docs, -1), np.zeros(2 * n_nodes, np.float32)
    for doc in range(n_docs):
        most, best = np.float32(0), -1
        for cell in cells(indptr, doc):
            here = place[indices[cell]]
            answer[here] += data[cell]
            best, most = here if answer[here] > most else best, max(most, answer[here])
        for cell in cells(indptr, doc):
            answer[place[indices[cell]]] = 0
        seed[doc] = best
    return seed


def _smooth_seeds(held: Rows, module: Ints, similar: Floats) -> Ints:
    """As `_seeds`, with every term counting in a module as its nearest there."""
    reach = np.maximum(similar, np.eye(len(module), dtype=np.float32))
    columns = [reach[:, module == number].max(1) for number in range(module.max(initial=-1) + 1)]
    answers = held.scipy() @ np.column_stack([np.zeros(len(module)), *columns, reach[:, module < 0]])
    seed: Ints = answers.argmax(1) - 1
    return seed
