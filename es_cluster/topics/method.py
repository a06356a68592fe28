"""The stages of the topic method, in order."""

from collections.abc import Sequence

from es_cluster.documents import Document
from es_cluster.labels.naming import Namer
from es_cluster.options import ClusterOptions, Resources
from es_cluster.results import Clustering, Notice, Pending, TermGraph
from es_cluster.text.corpus import Corpus
from es_cluster.text.duplicates import originals
from es_cluster.text.terms import term_matrix
from es_cluster.text.vectors import missing_vectors, word_vectors
from es_cluster.topics.clusters import build_clusters, term_graph
from es_cluster.topics.context import steer
from es_cluster.topics.grouping import group_documents
from es_cluster.topics.novelty import newest_first
from es_cluster.topics.partition import Job
from es_cluster.topics.space import build_space
from es_cluster.topics.tuning import BY_GRANULARITY, Tuning

_NO_GROUPS = Notice("no_clear_groups", "These documents fall into no clear groups.")


def find_topics(
    corpus: Corpus,
    documents: Sequence[Document],
    options: ClusterOptions,
    resources: Resources,
    *,
    ask_index: bool = False,
    tuning: Tuning | None = None,
) -> Clustering | Pending[Clustering]:
    """With `ask_index`, clusters get a `description`, and a list with no query is judged against the index."""
    warnings = corpus.warnings + missing_vectors(resources)
    if not (corpus.term >= 0).any():
        unclustered, warnings = tuple(range(corpus.n_docs)), (*warnings, _NO_GROUPS) if corpus.n_docs else warnings
        return Clustering(
            method="topics", language=corpus.language, clusters=(), unclustered=unclustered, warnings=warnings
        )
    tuning = tuning or BY_GRANULARITY[options.granularity]
    terms = term_matrix(corpus)
    query = corpus.find(options.query_hint or "")
    vectors = word_vectors(resources)
    space = build_space(terms, query, vectors, [document.vector for document in documents], tuning)
    steering = steer(space, options.context, vectors)
    job = Job(steering.space, steering.start | space.asked, options, resources, tuning, ask_index)
    namer = Namer(terms, options.exclude_labels, space.meanings.rarity if space.meanings else None)

    grouping = group_documents(job, originals(terms), steering, [document.facets for document in documents])
    clusters, shares = build_clusters(job, grouping, namer, query)

    clustered = {member for cluster in clusters for member in cluster.members}
    result = Clustering(
        method="topics",
        language=corpus.language,
        clusters=clusters,
        unclustered=tuple([doc for doc in range(corpus.n_docs) if doc not in clustered]),
        graph=term_graph(terms, grouping.partition, clusters, namer) if options.graph else TermGraph(),
        warnings=warnings
        + steering.warnings
        + ((_NO_GROUPS,) if len(clusters) < min(2, options.max_clusters or 2) else ()),
    )
    unsteered = not (options.query_hint or grouping.leading.any())
    return newest_first(result, shares) if ask_index and unsteered and len(clusters) > 2 else result
