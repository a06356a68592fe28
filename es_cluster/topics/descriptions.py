"""Descriptions come first: the term graph is grown and split into modules, and each document joins one."""

from dataclasses import dataclass, replace

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints, Sparse, top_k
from es_cluster.graph.growth import Graph, grow
from es_cluster.graph.modules import find_modules
from es_cluster.graph.similarity import cosines, term_similarity
from es_cluster.kernels.products import sparse_product
from es_cluster.topics.job import Job
from es_cluster.topics.points import best_group, members_matrix
from es_cluster.topics.tuning import USUAL_LIST, Tuning

_MOST_STARTS = 20
_SHARPNESS = 6  # an edge counts by this power of its weight, so that modules follow the strongest


@dataclass(frozen=True)
class Descriptions:
    """A term graph over some documents."""

    column: Ints  # by node: its term
    graph: Graph
    merit: Floats  # by node: where TermRank's walk restarts
    held: Floats  # documents by nodes: the term's weight in the document


def heaviest_terms(job: Job, words: Sparse, tuning: Tuning) -> Ints:
    """The columns that may be nodes: those from which the graph starts, and then the heaviest others."""
    mass = np.bincount(words.indices, words.data, words.shape[1])
    starts = np.flatnonzero(job.start & (job.space.terms.df > 0))[:_MOST_STARTS]
    mass[starts] = 0
    return np.append(starts, top_k(mass, min(tuning.nodes, int(np.count_nonzero(mass)))))


def describe(
    job: Job, docs: Ints, column: Ints, held: Floats, like: Floats, tuning: Tuning
) -> tuple[Descriptions, Ints]:
    """The graph, and each document's module or -1. `held` is `docs` by the terms in `column`.

    A term stands for its documents: two terms are alike if their documents are, even if none holds both.
    """
    holders = (held / np.maximum(held.sum(0), 1e-12)).T  # terms by documents, each row summing to 1
    reach = sparse_product(holders, like)  # terms by documents: the mean likeness to the term's documents
    n_starts = min(int(job.start[column].sum()), _MOST_STARTS)
    kept = _cohesive(holders, reach, tuning) | (np.arange(len(column)) < n_starts)
    column, held, holders, reach = column[kept], held[:, kept], holders[kept], reach[kept]
    # A word has several uses. Weighting its documents by how typical they are leaves its main one.
    holders *= np.maximum(reach, 1e-3) ** tuning.main_use
    holders /= np.maximum(holders.sum(1, keepdims=True), 1e-30)
    reach = sparse_product(holders, like)

    products = reach @ holders.T
    graph = grow(_similarity(job, docs, column, products), np.arange(n_starts), job.options.initial_seed)
    module = _modules(graph, job.options.similarity == "blend", tuning)
    member = members_matrix(np.where(held.any(0), module, -1))  # the query's terms weigh nothing, and describe nothing
    if job.options.assignment == "strong":
        scores = held @ member
    else:
        scores = reach.T @ member / np.sqrt(np.maximum(((products @ member) * member).sum(0), 1e-9))
    seed = best_group(scores)
    if job.options.assignment != "strong" and len(docs) <= USUAL_LIST:
        # In a short list, a subject may have no word that recurs. A document far from every module starts by itself.
        far = np.flatnonzero(scores.max(1, initial=0) < tuning.cohesion / 2)
        seed[far] = member.shape[1] + np.arange(len(far))
    return Descriptions(column, graph, held.sum(0), held), seed


def _cohesive(holders: Floats, reach: Floats, tuning: Tuning) -> Bools:
    """Which terms have documents that are like each other. At least half pass."""
    itself = (holders * holders).sum(1)
    cohesion = ((reach * holders).sum(1) - itself) / np.maximum(1 - itself, 1e-6)
    passes: Bools = cohesion >= np.sort(cohesion)[len(cohesion) // 2 :].min(initial=tuning.cohesion)
    return passes


def _similarity(job: Job, docs: Ints, column: Ints, products: Floats) -> Floats:
    space, kind = job.space, job.options.similarity
    if kind != "blend":
        return term_similarity(kind, space.tf[docs], column, space.terms.spell(column), job.resources)
    similar = cosines(products.copy())
    asked = np.flatnonzero(space.asked[column])
    if len(asked):  # the query's terms weigh nothing, so they are tied to the terms that they occur with
        together = term_similarity("cosine", space.tf[docs], column, [], job.resources)
        similar[asked], similar[:, asked] = together[asked] / 2, together[:, asked] / 2
    np.fill_diagonal(similar, 0)
    return similar


def _modules(graph: Graph, by_likeness: bool, tuning: Tuning) -> Ints:
    """Each node's module; a node with no strong edge is one by itself."""
    # The other similarities each have a scale of their own, so there the strongest quarter of the edges count.
    least = tuning.tie if by_likeness or not len(graph.weight) else np.quantile(graph.weight, 0.75)
    strong = replace(graph, weight=np.where(graph.weight >= least, graph.weight**_SHARPNESS, 0))
    module = find_modules(strong)
    alone = module < 0
    module[alone] = module.max(initial=-1) + 1 + np.arange(alone.sum())
    return np.random.default_rng(0).permutation(module) if tuning.shuffle_modules else module
