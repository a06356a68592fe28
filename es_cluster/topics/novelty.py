"""Orders the clusters of a list with no query by how unusual their words are in the whole index."""

import math
from functools import partial

from msgspec import structs

from es_cluster.results import Cluster, Clustering, Counts, Lookup, Pending
from es_cluster.text.corpus import Corpus

_CLUSTERS, _WORDS = 30, 4  # asked about: at most 120 words
_DOUBT = 1.5  # documents added to what the index predicts, so that two hits do not make news
_LARGE = 0.04  # of the list; beyond this, size makes a cluster no newer
_ORDINARY = 1.25  # how much commoner than usual a word may be by chance


def newest_first(result: Clustering, corpus: Corpus) -> Pending[Clustering]:
    """Asks the index how common the clusters' chief terms are."""
    words = list(dict.fromkeys(term.term for each in result.clusters[:_CLUSTERS] for term in each.terms[:_WORDS]))
    shares = [count / corpus.n_docs for count in corpus.document_counts(words)]
    here = {word: share for word, share in zip(words, shares, strict=True) if share}
    return Pending(Lookup(tuple(here)), partial(_reorder, result, here))


def _reorder(result: Clustering, here: dict[str, float], counts: Counts | None) -> Clustering:
    if counts is None or not counts.total:
        return result
    n = len(result.unclustered) + sum(cluster.size for cluster in result.clusters)
    surprise = {}
    for (word, share), count in zip(here.items(), counts.counts, strict=True):
        usual = count / counts.total + _DOUBT / n
        # What fills a tenth of the index is no news even in its season, so a word's rarity there counts most.
        surprise[word] = max(math.log(share / usual / _ORDINARY), 0) * math.log(usual) ** 2

    def news(cluster: Cluster) -> float:
        words = sum(surprise.get(term.term, 0) for term in cluster.terms[:_WORDS])
        return words * math.sqrt(min(cluster.size, _LARGE * n))

    ordered = sorted(result.clusters, key=news, reverse=True)  # stable: what is not new keeps its order
    ids: dict[str | None, str] = {cluster.id: str(number) for number, cluster in enumerate(ordered)}
    nodes = tuple(structs.replace(node, cluster=ids.get(node.cluster)) for node in result.graph.nodes)
    clusters = tuple(_with_id(cluster, ids[cluster.id]) for cluster in ordered)
    return structs.replace(result, clusters=clusters, graph=structs.replace(result.graph, nodes=nodes))


def _with_id(cluster: Cluster, new: str) -> Cluster:
    children = tuple(_with_id(child, f"{new}.{number}") for number, child in enumerate(cluster.clusters))
    return structs.replace(cluster, id=new, clusters=children)
