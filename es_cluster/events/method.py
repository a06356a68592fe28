"""The steps of the event method, in order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from es_cluster.arrays import Floats, Ints
from es_cluster.documents import Document
from es_cluster.events import nouns
from es_cluster.events.clusters import as_days, build_clusters, rank_events
from es_cluster.events.episodes import join_episodes
from es_cluster.events.likeness import likeness, profiles
from es_cluster.events.linkage import agglomerate
from es_cluster.events.reports import Reports, concepts_of, read
from es_cluster.events.term_graph import term_graph
from es_cluster.events.tuning import BY_GRANULARITY, Tuning
from es_cluster.labels.naming import Namer
from es_cluster.options import ClusterOptions, Resources
from es_cluster.results import CONTEXT_UNMATCHED, Cluster, Clustering, Counts, Notice, Pending, TermGraph
from es_cluster.text.corpus import Corpus
from es_cluster.text.terms import term_matrix

_TOPICS_ONLY = {"levels": 1, "overlap": False, "assignment": None}  # with their defaults
_NO_PAIRS = np.zeros((0, 2), np.int64)


@dataclass(frozen=True)
class _Job:
    documents: Sequence[Document]
    options: ClusterOptions
    resources: Resources
    tuning: Tuning


def find_events(
    corpus: Corpus,
    documents: Sequence[Document],
    options: ClusterOptions,
    resources: Resources,
    reread: Callable[[], Corpus],
    *,
    tuning: Tuning | None = None,
) -> Clustering | Pending[Clustering]:
    """One cluster an event. A `Pending` asks whether some pairs of names are coordinate.

    They seldom are, so it holds the finished result and no arrays. If one is, the work is done again on the corpus
    that `reread` makes anew.
    """
    if not (corpus.term >= 0).any():
        unclustered = tuple(range(corpus.n_docs))
        return Clustering(
            method="events", language=corpus.language, clusters=(), unclustered=unclustered, warnings=corpus.warnings
        )
    tuning = tuning or BY_GRANULARITY[options.granularity]
    job = _Job(documents, options, resources, replace(tuning, noun_pairs=True) if options.preset == "paper" else tuning)
    result, question = _events(job, corpus, _NO_PAIRS)
    if not len(question.pairs):
        return result
    return Pending(question.lookup, partial(_revise, job, reread, result, question))


def _revise(
    job: _Job, reread: Callable[[], Corpus], result: Clustering, question: nouns.Question, counts: Counts | None
) -> Clustering:
    if counts is None or not nouns.found_both_ways(counts).any():
        return result
    corpus = reread()
    pairs = nouns.confirmed(corpus, question, counts)
    return _events(job, corpus, pairs)[0] if len(pairs) else result


def _events(job: _Job, corpus: Corpus, coordinate: Ints) -> tuple[Clustering, nouns.Question]:
    """`coordinate` are the pairs of concepts that the index has confirmed."""
    options, tuning, dates = job.options, job.tuning, [document.date for document in job.documents]
    query, day = corpus.find(options.query_hint or ""), as_days(dates)
    terms = term_matrix(corpus)
    reports = read(corpus, terms.names, query, tuning)
    link, about = likeness(reports, job.documents), profiles(reports)
    root = agglomerate(link, about, nouns.families(reports, coordinate), day, options.linkage, tuning)
    root = join_episodes(reports, root, link, day)
    question = nouns.ask(reports, root, link, about)
    root[terms.lengths == 0] = -1
    wanted = _about_context(reports, options.context)
    event, typical = rank_events(root, link, wanted, day, options)
    del link  # the largest array by far

    clusters: tuple[Cluster, ...] = ()
    graph = TermGraph()
    if event.max() >= 0:
        namer = Namer(terms, options.exclude_labels)
        clusters = build_clusters(reports, terms, namer, event, typical, dates, query, options)
        if options.graph:
            graph = term_graph(terms, event, query, namer, options, job.resources)
    return Clustering(
        method="events",
        language=corpus.language,
        clusters=clusters,
        unclustered=tuple(np.flatnonzero(event < 0).tolist()),
        graph=graph,
        warnings=corpus.warnings
        + _ignored(options)
        + ((CONTEXT_UNMATCHED,) if options.context and not wanted.any() else ()),
    ), question


def _about_context(reports: Reports, context: str | Sequence[str]) -> Floats:
    """By document: how much it says of the context, its opening most."""
    corpus = reports.corpus
    wanted = np.zeros(corpus.n_docs)
    found: list[Ints]
    if context and isinstance(context, str):
        meant = concepts_of(corpus, reports.concept, corpus.find(context))
        found = [np.flatnonzero(np.append(meant, False)[reports.concept])]
    else:
        found = [at[:, 0] for at in corpus.occurrences(context)]
    for at in found:
        np.maximum.at(wanted, corpus.doc[at], reports.tuning.in_opening + reports.lead[at])
    return wanted


def _ignored(options: ClusterOptions) -> tuple[Notice, ...]:
    names = ", ".join(f"[{name}]" for name, default in _TOPICS_ONLY.items() if getattr(options, name) != default)
    return (Notice("option_ignored", f"Events take no notice of {names}."),) if names else ()
