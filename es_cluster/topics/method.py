"""The stages of the topic method, in order."""

from collections.abc import Callable, Sequence

from es_cluster.documents import Document
from es_cluster.labels.naming import Namer
from es_cluster.options import ClusterOptions, Resources
from es_cluster.results import Clustering, Notice, Pending, TermGraph
from es_cluster.text.corpus import Corpus
from es_cluster.text.duplicates import originals
from es_cluster.text.encoder import encoder_for
from es_cluster.text.terms import term_matrix
from es_cluster.text.vectors import missing_vectors, word_vectors
from es_cluster.topics.clusters import build_clusters, term_graph
from es_cluster.topics.context import steer
from es_cluster.topics.grouping import Grouping, copies_by_meaning, distinct_documents, group_by_text, regroup
from es_cluster.topics.growth import lift_growth
from es_cluster.topics.job import Job
from es_cluster.topics.novelty import newest_first
from es_cluster.topics.space import build_space, read_meaning
from es_cluster.topics.tuning import tuning_for

_NO_GROUPS = Notice("no_clear_groups", "These documents fall into no clear groups.")


def find_topics(
    corpus: Corpus,
    documents: Sequence[Document],
    options: ClusterOptions,
    resources: Resources,
    *,
    ask_index: bool = False,
    group_otherwise: Callable[[Job], Grouping] | None = None,
) -> Clustering | Pending[Clustering]:
    """The documents must be in the order of `documents.by_content`.

    With `ask_index`, the clusters of a list with no query are ordered by how unusual they are in the index.
    """
    warnings = corpus.warnings + missing_vectors(resources)
    if not (corpus.term >= 0).any():
        unclustered, warnings = tuple(range(corpus.n_docs)), (*warnings, _NO_GROUPS) if corpus.n_docs else warnings
        return Clustering(
            method="topics", language=corpus.language, clusters=(), unclustered=unclustered, warnings=warnings
        )
    terms, query = term_matrix(corpus), corpus.find(options.query_hint or "")
    original, vectors = originals(terms), word_vectors(resources)
    has_own = any(document.vector is not None for document in documents)
    reading = "words" if group_otherwise or has_own else options.reading
    encoder, no_encoder = encoder_for(reading, documents, corpus.language, resources)
    if encoder or has_own:
        original = copies_by_meaning(terms, documents, original)
    readable = distinct_documents(terms, original)
    meaning = read_meaning(documents, readable[corpus.english[readable] | (reading == "meaning")], encoder)

    tuning = tuning_for(options.granularity, by_meaning=meaning is not None)
    steering = steer(build_space(terms, query, vectors, meaning, tuning), options.context, vectors, tuning)
    job = Job(steering.space, steering.start | steering.space.asked, options, resources)
    if group_otherwise:
        grouping = group_otherwise(job)
    else:
        grouping = lift_growth(group_by_text(job, original), [document.span for document in documents])
        grouping = regroup(job, grouping, steering, [document.facets for document in documents])

    if encoder:
        namer = Namer(terms, options.exclude_labels, vectors=meaning, encode=encoder.encode)
    else:
        namer = Namer(terms, options.exclude_labels)
    clusters = build_clusters(job, grouping, namer, query)
    clustered = {member for cluster in clusters for member in cluster.members}
    too_few = len(clusters) < min(2, options.max_clusters or 2)
    result = Clustering(
        method="topics",
        language=corpus.language,
        reading="words" if meaning is None else "meaning",
        clusters=clusters,
        unclustered=tuple([doc for doc in range(corpus.n_docs) if doc not in clustered]),
        graph=term_graph(job, grouping.partition, clusters, namer) if options.graph else TermGraph(),
        warnings=warnings + no_encoder + steering.warnings + ((_NO_GROUPS,) if too_few else ()),
    )
    unsteered = not (options.query_hint or grouping.contexts or grouping.labels)
    return newest_first(result, corpus) if ask_index and unsteered and len(clusters) > 2 else result
