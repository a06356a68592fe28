"""Each part of the Q-S graph, against a library or a case small enough to check by hand."""

import community
import networkx
import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.metrics.pairwise import cosine_similarity

from es_cluster.graph.growth import Graph, grow
from es_cluster.graph.modules import find_modules
from es_cluster.graph.rank import term_rank
from es_cluster.graph.similarity import term_similarity
from es_cluster.options import Resources

NO_START = np.array([], int)


def weighted(seed):
    linked = networkx.planted_partition_graph(6, 15, 0.4, 0.03, seed=seed)
    source, target = np.array(linked.edges, np.int32).T.copy()
    weight = np.random.default_rng(seed).uniform(0.1, 1, len(source)).astype(np.float32)
    linked.add_weighted_edges_from(zip(source.tolist(), target.tolist(), weight.tolist(), strict=True))
    return Graph(source, target, weight, np.zeros(90, np.int32)), linked


def edges(graph):
    return {frozenset(edge) for edge in zip(graph.source.tolist(), graph.target.tolist(), strict=True)}


def test_similarities_are_cosines_or_shared_documents():
    weights = sp.csr_array(np.maximum(np.random.default_rng(0).random((40, 25), np.float32) - 0.7, 0))
    nodes, apart = np.array([3, 20, 7, 11]), 1 - np.eye(4)
    columns = weights.toarray()[:, nodes].T
    cosine = term_similarity("cosine", weights, nodes, [], Resources())
    assert cosine == pytest.approx(cosine_similarity(columns) * apart, abs=1e-6)
    shared = (columns > 0).astype(int) @ (columns > 0).T * apart
    assert term_similarity("cooccurrence", weights, nodes, [], Resources()) == pytest.approx(shared / shared.max())


def test_growth_follows_the_paper():
    """Six terms on a line, each most like the next. Every step adds one node, so k stays 2, and 5 is out of reach."""
    place = np.array([0, 1, 1.9, 2.7, 3.4, 20])
    similar = np.maximum(5 - abs(place[:, None] - place), 0).astype(np.float32) * (1 - np.eye(6, dtype=np.float32))
    graph = grow(similar, np.array([0, 1]), initial_seed=2, fewest=0, restart=False)
    assert graph.step.tolist() == [0, 0, 1, 2, 3, -1]
    assert edges(graph) == set(map(frozenset, [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (2, 4)]))


def test_growth_begins_again_where_it_stalls():
    similar = np.kron(np.eye(2), 1 - np.eye(3)).astype(np.float32)
    assert (grow(similar, NO_START, 30, restart=False).step >= 0).tolist() == [True] * 3 + [False] * 3
    assert len(edges(grow(similar, NO_START, 30))) == 6


@pytest.mark.parametrize("seed", range(5))
def test_modules_are_as_good_as_python_louvain_s(seed):
    graph, linked = weighted(seed)
    ours = community.modularity(dict(enumerate(find_modules(graph).tolist())), linked)
    assert ours >= community.modularity(community.best_partition(linked, random_state=seed), linked) - 0.02


def test_a_graph_without_edges_has_no_modules():
    assert find_modules(grow(np.zeros((3, 3), np.float32), NO_START, 30)).tolist() == [-1, -1, -1]


@pytest.mark.parametrize("damping", [0.3, 0.85])
def test_term_rank_is_personalised_pagerank(damping):
    graph, linked = weighted(0)
    restart = np.random.default_rng(1).random(90) ** 8
    witness = networkx.pagerank(linked, damping, dict(enumerate(restart)), tol=1e-12, max_iter=1000)
    assert term_rank(graph, restart, damping) == pytest.approx([witness[node] for node in range(90)], abs=1e-5)
