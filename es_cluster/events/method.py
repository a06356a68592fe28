"""The steps of the event method, in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from es_cluster.compiled import Floats, Ints
from es_cluster.documents import Document
from es_cluster.events import nouns
from es_cluster.events.clusters import Dates, as_days, build_clusters, rank_events
from es_cluster.events.episodes import join_episodes
from es_cluster.events.likeness import likeness, profiles
from es_cluster.events.linkage import agglomerate
from es_cluster.events.reading import Reading, concepts_of, read
from es_cluster.events.term_graph import term_graph
from es_cluster.events.tuning import BY_GRANULARITY, Tuning
from es_cluster.labels.naming import Namer
from es_cluster.options import ClusterOptions, Resources
from es_cluster.results import Cluster, Clustering, Counts, Notice, Pending, TermGraph
from es_cluster.text.corpus import Corpus
from es_cluster.text.rows import Rows
from es_cluster.text.terms import term_matrix

_NO_CONTEXT = Notice("context_unmatched", "No document mentions the context, so it changed nothing.")
_TOPICS_ONLY = {"levels": 1, "overlap": False, "preset": "default", "assignment": "strong"}  # with their defaults


@dataclass(frozen=True)
class _Halfway:
    """All that is known before the index answers."""

    reading: Reading
    query: Ints  # stems
    link: Floats
    profiles: Rows
    question: nouns.Question
    dates: Dates
    options: ClusterOptions
    resources: Resources
    tuning: Tuning


def find_events(
    corpus: Corpus,
    documents: Sequence[Document],
    options: ClusterOptions,
    resources: Resources,
    *,
    tuning: Tuning | None = None,
) -> Clustering | Pending[Clustering]:
    """One cluster an event. A `Pending` asks whether some pairs of names are coordinate."""
    if not (corpus.term >= 0).any():
        unclustered = tuple(range(corpus.n_docs))
        return Clustering(
            method="events", language=corpus.language, clusters=(), unclustered=unclustered, warnings=corpus.warnings
        )
    tuning = tuning or BY_GRANULARITY[options.granularity]
    query = corpus.find(options.query_hint or "")
    reading = read(corpus, query, tuning)
    link, about = likeness(reading, documents, tuning), profiles(reading, tuning)
    question = nouns.ask(reading, link, about)
    dates = [document.date for document in documents]
    halfway = _Halfway(reading, query, link, about, question, dates, options, resources, tuning)
    return Pending(question.lookup, partial(_finish, halfway)) if len(question.pairs) else _finish(halfway, None)


def _finish(halfway: _Halfway, counts: Counts | None) -> Clustering:
    reading, options, corpus = halfway.reading, halfway.options, halfway.reading.corpus
    concepts = nouns.families(reading, nouns.confirmed(reading, halfway.question, counts))
    day = as_days(halfway.dates)
    root = agglomerate(halfway.link, halfway.profiles, concepts, day, options.linkage, halfway.tuning)
    root = join_episodes(reading, root, halfway.link, day, halfway.tuning)
    root[np.bincount(corpus.doc.compress(corpus.term >= 0), minlength=corpus.n_docs) == 0] = -1
    wanted = _about_context(reading, options.context)
    event, typical = rank_events(root, halfway.link, wanted, options)

    clusters: tuple[Cluster, ...] = ()
    graph = TermGraph()
    if event.max() >= 0:
        terms = term_matrix(corpus)
        namer = Namer(terms, options.exclude_labels)
        clusters = build_clusters(reading, terms, namer, event, typical, halfway.dates, halfway.query, options)
        if options.graph:
            graph = term_graph(terms, event, halfway.query, namer, options, halfway.resources)
    return Clustering(
        method="events",
        language=corpus.language,
        clusters=clusters,
        unclustered=tuple(np.flatnonzero(event < 0).tolist()),
        graph=graph,
        warnings=corpus.warnings + _ignored(options) + ((_NO_CONTEXT,) if options.context and not wanted.any() else ()),
    )


def _about_context(reading: Reading, context: str | Sequence[str]) -> Floats:
    """By document: how much it says of the context, its opening most."""
    corpus = reading.corpus
    wanted = np.zeros(corpus.n_docs)
    found: list[Ints]
    if context and isinstance(context, str):
        meant = concepts_of(corpus, reading.concept, corpus.find(context))
        found = [np.flatnonzero(np.append(meant, False)[reading.concept])]
    else:
        found = [at[:, 0] for at in corpus.occurrences(context)]
    for at in found:
        np.maximum.at(wanted, corpus.doc[at], 0.2 + reading.lead[at])
    return wanted


def _ignored(options: ClusterOptions) -> tuple[Notice, ...]:
    names = ", ".join(f"[{name}]" for name, default in _TOPICS_ONLY.items() if getattr(options, name) != default)
    return (Notice("option_ignored", f"Events take no notice of {names}."),) if names else ()
