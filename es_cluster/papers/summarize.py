"""`preset: "paper"`: the published method, as literally as it can run.

Three gaps are closed. The recursion for P has no base case, so it restarts at the term. The growth loop's condition
is inverted, so it runs while there is something to visit. And k would reach zero, so it stays at 1.
"""

from dataclasses import dataclass

import community
import networkx
import numpy as np
from nltk.stem import PorterStemmer

from es_cluster.arrays import Bools, Floats, Ints, Sparse
from es_cluster.graph.growth import Graph, grow
from es_cluster.graph.similarity import term_similarity
from es_cluster.kernels.numbering import number
from es_cluster.options import ClusterOptions, Resources
from es_cluster.text.numbering import tally
from es_cluster.text.terms import Terms
from es_cluster.text.tokens import LOWER
from es_cluster.topics.descriptions import Descriptions
from es_cluster.topics.grouping import Grouping
from es_cluster.topics.job import Job
from es_cluster.topics.partition import Partition
from es_cluster.topics.points import Points

_MOST_TERMS = 3_000  # their similarities are a dense matrix
_LONGEST_NAME = 4
_NAME_SHARE = 0.75  # of an n-gram's uses in running text that must be capitalised


@dataclass(frozen=True)
class PaperGraph:
    """Arrays are by term, heaviest first; the graph holds those that growth reached."""

    phrase: Ints  # a phrase that spells it
    weights: Sparse  # documents by terms: tf-idf
    similar: Floats
    graph: Graph
    module: Ints  # -1 outside the graph


def paper_graph(terms: Terms, start: Bools, options: ClusterOptions, resources: Resources) -> PaperGraph:
    """Section 3 of the paper. `start` is by stem: the words of the query, or of the additional query."""
    corpus = terms.corpus
    term, phrase = _paper_terms(terms)
    counts = tally(corpus.doc, term, np.ones(len(term)), (corpus.n_docs, len(phrase)))
    df = np.bincount(counts.indices, minlength=len(phrase))
    counts.data *= np.log((corpus.n_docs + 1) / np.maximum(df, 1))[counts.indices]
    begins = np.zeros(len(phrase), bool)
    begins[term[start[corpus.stem] & (term >= 0) & (terms.phrases.length[phrase[term]] == 1)]] = True
    mass = np.bincount(counts.indices, counts.data, len(phrase))
    kept = np.lexsort((-mass, df < 2, ~begins))[: min(_MOST_TERMS, max(1, np.count_nonzero((df > 1) | begins)))]
    phrase, weights = phrase[kept], counts[:, kept]
    ends = terms.phrases.first[phrase] + terms.phrases.length[phrase] - 1
    words = [corpus.tokens.span(a, b).lower() for a, b in zip(terms.phrases.first[phrase], ends, strict=True)]
    kind = "cosine" if options.similarity == "blend" else options.similarity
    similar = term_similarity(kind, weights, np.arange(len(kept)), words, resources)
    graph = grow(similar, np.flatnonzero(begins[kept]), options.initial_seed, fewest=1, restart=False)
    module = np.full(len(kept), -1)
    found = community.best_partition(as_networkx(graph), random_state=0) if len(graph.source) else {}
    module[list(found)] = list(found.values())
    return PaperGraph(phrase, weights, similar, graph, module)


def as_networkx(graph: Graph) -> "networkx.Graph[int]":
    linked: networkx.Graph[int] = networkx.Graph()
    linked.add_weighted_edges_from(
        zip(graph.source.tolist(), graph.target.tolist(), graph.weight.tolist(), strict=True)
    )
    return linked


def group_by_paper(job: Job) -> Grouping:
    """Section 5: each document joins the module whose description it scores highest on."""
    terms, options = job.space.terms, job.options
    context = job.start & ~job.space.asked
    found = paper_graph(
        terms, (context if context.any() else job.start)[: terms.corpus.n_stems], options, job.resources
    )
    counts = np.zeros((len(found.module), found.module.max() + 2), np.float32)  # what a term counts for in a module
    for module in range(found.module.max() + 1):
        inside = np.flatnonzero(found.module == module)
        belonging = _correspondence(found, inside)
        if options.assignment == "smooth":
            nearest = found.similar[:, inside]
            counts[:, module] = belonging[nearest.argmax(1)] * (nearest.max(1) > 0)
        counts[inside, module] = belonging
    answers = (found.weights > 0).astype(np.float32) @ counts
    group = np.where(answers.any(1), answers.argmax(1), -1)

    points = Points.of(found.weights, np.ones(len(found.module), np.float32), np.zeros((len(group), 0), np.float32))
    reached = found.graph.step >= 0
    nodes, graph = np.flatnonzero(reached), found.graph.among(reached)
    descriptions = Descriptions(found.phrase[nodes], graph, np.ones(len(nodes)), points.words[:, nodes].toarray())
    docs = np.arange(len(group))
    return Grouping(group, docs, Partition(docs, group, points, descriptions))


def _paper_terms(terms: Terms) -> tuple[Ints, Ints]:
    """Each token's term, or -1, and each term's phrase. English words get Porter's stems, and a recurring n-gram
    that running text capitalises is one term."""
    corpus, phrases = terms.corpus, terms.phrases
    same = np.arange(len(phrases.df))
    if corpus.language == "en":
        stem, seen = PorterStemmer().stem, dict[str, int]()
        for t in np.flatnonzero(terms.df[: corpus.n_stems]).tolist():
            same[t] = seen.setdefault(stem(terms.words[t]), t)
    unit = np.where(corpus.term >= 0, same[corpus.term], -1)
    telling = terms.names.telling
    capitals = np.append(0, np.cumsum((corpus.tokens.case != LOWER) & (corpus.term >= 0)))
    length = phrases.length[phrases.phrase]
    named = capitals[phrases.at + length] - capitals[phrases.at] == length
    uses = np.bincount(phrases.phrase, telling[phrases.at])
    is_name = np.bincount(phrases.phrase, named & telling[phrases.at]) >= np.maximum(_NAME_SHARE * uses, 2)
    free = np.ones(len(unit), bool)
    for i in np.flatnonzero(is_name[phrases.phrase] & (length > 1) & (length <= _LONGEST_NAME))[::-1].tolist():
        span = slice(phrases.at[i], phrases.at[i] + length[i])  # the longest come first
        if free[span].all():
            free[span], unit[span] = False, -1
            unit[span.start] = phrases.phrase[i]
    live = np.flatnonzero(unit >= 0)
    term = np.full(len(unit), -1)
    term[live], first = number(unit[live].astype(np.int64))
    return term, unit[live[first]]


def _correspondence(found: PaperGraph, inside: Ints) -> Floats:
    """P(t) in the context of t itself, for each term of a module.

    The paper has P(x) = Σ sim(t, y) w(x, y) P(y) / |N(x)| over the neighbours y of x. With a restart at t that is a
    linear system, and halving the sum keeps it solvable where terms always occur together.
    """
    graph, place = found.graph, np.full(len(found.module), -1)
    place[inside] = np.arange(len(inside))
    a, b = place[graph.source], place[graph.target]
    within = (a >= 0) & (b >= 0)
    edges = np.zeros((len(inside), len(inside)))
    edges[a[within], b[within]] = edges[b[within], a[within]] = graph.weight[within]
    step = 0.5 * edges / np.maximum(np.count_nonzero(edges, axis=1), 1)[:, None]
    identity = np.eye(len(inside))
    context = np.maximum(found.similar[np.ix_(inside, inside)], identity)
    belonging = identity  # row t is P in the context of t
    for _ in range(20):
        belonging = identity + (belonging * context) @ step.T
    return belonging.diagonal().astype(np.float32)
