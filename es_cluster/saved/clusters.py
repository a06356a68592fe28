"""Saved topics as the clusters of a list of documents."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from es_cluster.arrays import Floats, Ints
from es_cluster.documents import Document, by_content
from es_cluster.labels.naming import Namer
from es_cluster.methods import cluster_list, read_text
from es_cluster.options import MAX_WINDOW, ClusterOptions, Resources
from es_cluster.results import Cluster, Clustering, TermGraph
from es_cluster.saved import learning
from es_cluster.saved.matching import Matcher
from es_cluster.saved.sample import draw
from es_cluster.text.terms import term_matrix

_FEWEST_FRESH = 3  # documents in a cluster that is no saved topic; two strays may meet by chance


def cluster_many(documents: Sequence[Document], options: ClusterOptions, resources: Resources) -> Clustering:
    """The clusters of a sample, each with all the documents that fit it."""
    learning.check_options(options)
    sample, total = draw(documents[start : start + MAX_WINDOW] for start in range(0, len(documents), MAX_WINDOW))
    sample, result = learning.cluster_sample(sample, options, resources)
    topic, likeness = Matcher(learning.learn(sample, result, total, options, resources), resources).match(documents)
    members = _members(topic, likeness, len(result.clusters))
    clusters = [replace(one, members=own) for one, own in zip(result.clusters, members, strict=True)]
    clusters = [cluster for cluster in clusters if cluster.size >= options.smallest_cluster]
    clusters.sort(key=lambda cluster: (cluster.context is None, -cluster.size))
    ids = {cluster.id: str(number) for number, cluster in enumerate(clusters)}
    nodes = tuple(replace(node, cluster=ids.get(node.cluster or "")) for node in result.graph.nodes)
    return _holding(replace(result, graph=replace(result.graph, nodes=nodes)), clusters, total)


def cluster_by_topics(
    matcher: Matcher, documents: Sequence[Document], options: ClusterOptions, resources: Resources
) -> Clustering:
    """The topics that these documents fall in, largest first, and then fresh clusters of the other documents.

    Of a topic, only the label and id are shown. Its terms come from the documents given, since whoever gave them may
    not be allowed to read those that it was learnt from.
    """
    order = by_content(documents)
    documents, saved = [documents[position] for position in order], matcher.saved
    options = replace(options, method="topics", levels=1, overlap=False)
    topic, likeness = matcher.match(documents)
    members = _members(topic, likeness, len(saved.topics))
    known = [
        Cluster(id="", label=one.label, phrases=(one.label,), key=one.id, members=own, score=_score(likeness, own))
        for one, own in zip(saved.topics, members, strict=True)
        if len(own) >= (options.min_size or 1)
    ]
    known = _with_terms(sorted(known, key=lambda cluster: -cluster.size), documents, options)

    rest = np.flatnonzero(topic < 0).tolist()
    strays = replace(options, graph=False, min_size=options.min_size or _FEWEST_FRESH)
    fresh = _cluster([documents[doc] for doc in rest], strays, resources).at_positions(rest)
    clusters = list(known)
    for cluster in fresh.clusters:
        label = learning.free_label(cluster.phrases or [cluster.label], [one.label for one in clusters])
        clusters.append(replace(cluster, label=label, phrases=tuple(dict.fromkeys([label, *cluster.phrases]))))
    result = replace(
        fresh,
        language=saved.space.language,
        reading="meaning" if saved.space.mean else "words",
        warnings=tuple(notice for notice in fresh.warnings if notice.type != "no_clear_groups" or not known),
    )
    result = _holding(result, clusters[: options.max_clusters], len(documents))
    if options.graph:
        result = replace(result, graph=_graph(_cluster(documents, options, resources), result.clusters))
    return result.at_positions(order)


def _cluster(documents: list[Document], options: ClusterOptions, resources: Resources) -> Clustering:
    if len(documents) > MAX_WINDOW:
        return cluster_many(documents, options, resources)
    return cluster_list(documents, options, lambda: resources)


def _members(topic: Ints, likeness: Floats, count: int) -> list[tuple[int, ...]]:
    """Each topic's documents, the nearest first."""
    order = np.lexsort((-likeness, topic))
    bounds = topic[order].searchsorted(np.arange(count + 1))
    return [tuple(order[bounds[number] : bounds[number + 1]].tolist()) for number in range(count)]


def _score(likeness: Floats, members: Sequence[int]) -> float:
    return round(float(likeness[list(members)].mean().clip(0, 1)), 3)


def _holding(result: Clustering, clusters: Sequence[Cluster], n_docs: int) -> Clustering:
    """The result with these clusters, numbered in order, and with every other document unclustered."""
    left = np.ones(n_docs, bool)
    for cluster in clusters:
        left[list(cluster.members)] = False
    numbered = tuple(replace(cluster, id=str(number)) for number, cluster in enumerate(clusters))
    return replace(result, clusters=numbered, unclustered=tuple(np.flatnonzero(left).tolist()))


def _with_terms(clusters: list[Cluster], documents: Sequence[Document], options: ClusterOptions) -> list[Cluster]:
    """The documents come in the order of their hashes, so the first are a fair sample."""
    group = np.full(len(documents), -1)
    for number, cluster in enumerate(clusters):
        group[list(cluster.members)] = number
    corpus = read_text(documents[:MAX_WINDOW], options)
    present, group = np.unique(np.append(-1, group[:MAX_WINDOW]), return_inverse=True)
    if len(present) == 1 or not (corpus.term >= 0).any():
        return clusters
    names = Namer(term_matrix(corpus), options.exclude_labels).name(
        group[1:] - 1, corpus.find(options.query_hint or "")
    )
    terms = {number: name.terms for number, name in zip(present[1:].tolist(), names, strict=False)}
    return [replace(cluster, terms=terms.get(number, ())) for number, cluster in enumerate(clusters)]


def _graph(fresh: Clustering, clusters: Sequence[Cluster]) -> TermGraph:
    """The graph of a fresh clustering. A term goes to the cluster that has it, or that has most of its old one."""
    holder = {member: cluster.id for cluster in clusters for member in cluster.members}
    heir = {old.id: Counter(map(holder.get, old.members)).most_common(1)[0][0] for old in fresh.clusters}
    listed = {term.term: cluster.id for cluster in reversed(clusters) for term in cluster.terms[:3]}
    nodes = (replace(node, cluster=listed.get(node.term) or heir.get(node.cluster or "")) for node in fresh.graph.nodes)
    return replace(fresh.graph, nodes=tuple(nodes))
