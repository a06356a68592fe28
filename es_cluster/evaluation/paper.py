"""Reruns section 4 of Meina's paper, the structure of Query-Summarize graphs, on any dated collection."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import networkx
import numpy as np

from es_cluster.arrays import Ints
from es_cluster.documents import Document
from es_cluster.expansion import top_hits
from es_cluster.options import ClusterOptions, ExpandOptions, Resources
from es_cluster.papers.summarize import as_networkx, paper_graph
from es_cluster.text.corpus import analyse
from es_cluster.text.terms import Terms, term_matrix

SIZES = (100, 200, 500, 1000)
_RANDOM_QUERIES = 30
_LIKE = 0.5  # of the smaller module's terms, that two must share to be alike


@dataclass(frozen=True)
class Shape:
    """One graph, measured."""

    nodes: int
    edges: int
    clustering: float  # the average clustering coefficient
    random_clustering: float  # that of Barabási-Albert graphs of its size
    growth: Ints  # nodes after each step
    modules: list[frozenset[int]]


@dataclass(frozen=True)
class Analysis:
    table: dict[str, dict[int, Shape]]  # by series, then by number of documents
    random_queries: list[Shape]
    synonyms: dict[str, Shape]

    def size_variance(self) -> tuple[float, float]:
        """The shares of the variance in graph size that go with the query, and with the number of documents."""
        nodes = np.array([[shape.nodes for shape in row.values()] for row in self.table.values()], float)
        total = max(nodes.var(), 1e-9)
        return float(nodes.mean(1).var() / total), float(nodes.mean(0).var() / total)


def analyse_graphs(
    span: Sequence[Document], collection: Sequence[Document], queries: Sequence[str], synonyms: Sequence[str], seed: int
) -> Analysis:
    """`span` is a time-span search's result. The first of `queries` is also run as a keyword search."""
    options = ClusterOptions(initial_seed=seed)
    spans = {size: term_matrix(analyse(span[:size])) for size in SIZES}
    table = {f"{query}-ts": {size: _shape(terms, query, options) for size, terms in spans.items()} for query in queries}
    top, _ = top_hits(queries[0], analyse(collection), ExpandOptions(window=SIZES[-1]))
    hits = [collection[hit] for hit in top]
    table[f"{queries[0]}-{queries[0]}"] = {
        size: _shape(term_matrix(analyse(hits[:size])), queries[0], options) for size in SIZES
    }
    largest = spans[SIZES[-1]]
    common = np.flatnonzero(largest.df[: largest.corpus.n_stems] >= 5)
    drawn = np.random.default_rng(0).permutation(common)[:_RANDOM_QUERIES]
    return Analysis(
        table=table,
        random_queries=[_shape(largest, word, options) for word in largest.spell(drawn)],
        synonyms={word: _shape(largest, word, options) for word in synonyms},
    )


def like_modules(a: Shape, b: Shape) -> float:
    """The share of one graph's modules that have a like in the other."""
    likes = [
        any(len(mine & theirs) >= _LIKE * min(len(mine), len(theirs)) for theirs in b.modules) for mine in a.modules
    ]
    return sum(likes) / max(len(likes), 1)


def plot_growth(analysis: Analysis, path: Path) -> None:
    """The paper's Figure 1."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for number, shape in enumerate(analysis.random_queries):
        axes.plot(shape.growth, color="0.8", linewidth=0.8, label=None if number else "random words")
    for name, row in analysis.table.items():
        axes.plot(row[SIZES[-1]].growth, linewidth=2, label=name.replace("$", r"\$"))
    axes.set(xlabel="Step", ylabel="Nodes", title=f"Growth of the graph on {SIZES[-1]:,} documents")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path)


def _shape(terms: Terms, query: str, options: ClusterOptions) -> Shape:
    start = np.zeros(terms.corpus.n_stems, bool)
    start[terms.corpus.find(query)] = True
    if not start.any():
        raise LookupError(f"[{query}] is in none of the first {terms.corpus.n_docs} documents of its search")
    found = paper_graph(terms, start, options, Resources())
    graph = as_networkx(found.graph)
    nodes, edges = graph.number_of_nodes(), graph.number_of_edges()
    if nodes < 3:
        raise LookupError(f"[{query}] grows no graph in {terms.corpus.n_docs} documents")
    # With one edge a node the model makes trees, which have no triangles at all.
    randoms = [networkx.barabasi_albert_graph(nodes, max(2, round(edges / nodes)), seed) for seed in range(5)]
    return Shape(
        nodes=nodes,
        edges=edges,
        clustering=networkx.average_clustering(graph),
        random_clustering=float(np.mean([networkx.average_clustering(random) for random in randoms])),
        growth=np.cumsum(np.bincount(found.graph.step[found.graph.step >= 0])),
        modules=[frozenset(found.phrase[found.module == m].tolist()) for m in range(found.module.max() + 1)],
    )
