"""Chooses the method for a list of documents, and runs it. Light to import: numpy loads on first use."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from os import environ
from typing import TYPE_CHECKING, TypeVar, cast

from msgspec import structs

from es_cluster.documents import MAX_CLUSTERED, Document, by_content, with_usable_vectors
from es_cluster.options import (
    DEFAULT_WORD_VECTORS,
    ClusterOptions,
    OptionError,
    Resources,
    SearchClusterOptions,
)
from es_cluster.results import Clustering, Counts, Notice, Pending
from es_cluster.text.models import ANY_WEIGHTS, ONNX, locate

if TYPE_CHECKING:
    from es_cluster.text.corpus import Corpus

Result = TypeVar("Result")
_OVERVIEW, _WIDE_SPAN = 12, 500  # clusters at most for a search with no words, from this many hits on


def settle(
    word_vectors: str = DEFAULT_WORD_VECTORS, collection: str | None = None, encoder: str | None = None
) -> Resources:
    """Find or download the models. If one cannot be had, the result says why.

    By default the encoder is the model that gives the word vectors, so there is one download, and "off" means none.
    """
    encoder = encoder or word_vectors
    encoder_folder, encoder_problem = locate(encoder, ONNX)
    both = encoder == word_vectors and encoder_folder
    folder, problem = (encoder_folder, None) if both else locate(word_vectors, ANY_WEIGHTS)
    return Resources(
        word_vectors=word_vectors,
        vectors_folder=folder,
        vectors_problem=problem,
        encoder=encoder,
        encoder_folder=encoder_folder,
        encoder_problem=encoder_problem,
        collection=collection,
    )


def named_resources(
    word_vectors: str | None = None, collection: str | None = None, encoder: str | None = None
) -> Resources:
    """`settle` for the library, done once. What is not given comes from the environment."""
    return _settled(
        word_vectors or environ.get("ES_CLUSTER_WORD_VECTORS") or DEFAULT_WORD_VECTORS,
        collection or environ.get("ES_CLUSTER_COLLECTION"),
        encoder or environ.get("ES_CLUSTER_ENCODER"),
    )


def start_clustering(
    documents: Sequence[Document], options: ClusterOptions, resources: Resources, *, ask_index: bool = True
) -> Clustering | Pending[Clustering]:
    """Cluster a search's hits, or get as far as a question for the index. Without `ask_index`, there is none."""
    if takes_for_logs(documents, options):
        return _find_statements(documents, options)
    if _wants_overview(documents, options):
        options = structs.replace(options, max_clusters=_OVERVIEW)
    return _cluster_prose(documents, options, resources, ask_index=ask_index)


def read_text(documents: Sequence[Document], options: ClusterOptions) -> "Corpus":
    from es_cluster.text.boilerplate import without_boilerplate
    from es_cluster.text.corpus import analyse

    corpus = analyse(
        documents,
        options.language,
        stop_words=options.stop_words,
        keep_words=options.keep_words,
        synonyms=options.synonyms,
        most_text=MAX_CLUSTERED,
    )
    return corpus if options.preset == "paper" else without_boilerplate(corpus)


def cluster_list(documents: list[Document], options: ClusterOptions, resources: Callable[[], Resources]) -> Clustering:
    """Logs need no model, so none is looked for until it is known that these are not logs."""
    if takes_for_logs(documents, options):
        return _find_statements(documents, options)
    if len(documents) > options.largest_window:
        raise OptionError(f"[documents]: at most {options.largest_window} for {options.method}, not {len(documents)}")
    return cast(Clustering, _cluster_prose(documents, options, resources(), ask_index=False))


def takes_for_logs(documents: Sequence[Document], options: ClusterOptions) -> bool:
    from es_cluster.logs import are_logs

    steered = options.context or options.context_field or options.vector_field or options.preset == "paper"
    return options.method == "logs" or (options.method == "auto" and not steered and are_logs(documents))


def _find_statements(documents: Sequence[Document], options: ClusterOptions) -> Clustering:
    from es_cluster.logs import find_statements

    return find_statements(documents, options)


def _wants_overview(documents: Sequence[Document], options: ClusterOptions) -> bool:
    """A wide time span, asked for with no word on size or detail, opens with as many topics as a person can scan."""
    return (
        isinstance(options, SearchClusterOptions)
        and len(documents) >= _WIDE_SPAN
        and (options.method, options.granularity) in (("auto", "normal"), ("topics", "normal"))
        and not (options.query_hint or options.context or options.context_field)
        and not (options.window or options.max_clusters or options.baseline)
    )


def _cluster_prose(
    documents: Sequence[Document], options: ClusterOptions, resources: Resources, *, ask_index: bool
) -> Clustering | Pending[Clustering]:
    """The methods get the documents in an order that follows from their content, so the given order changes nothing."""
    order = by_content(documents)
    documents, warnings = with_usable_vectors([documents[position] for position in order])
    corpus = read_text(documents, options)
    if options.method == "events":
        from es_cluster.events import find_events

        outcome = find_events(corpus, documents, options, resources, partial(read_text, documents, options))
    elif options.preset == "paper":
        from es_cluster.papers.summarize import group_by_paper
        from es_cluster.topics import find_topics

        outcome = find_topics(corpus, documents, options, resources, group_otherwise=group_by_paper)
    else:
        from es_cluster.topics import find_topics

        outcome = find_topics(corpus, documents, options, resources, ask_index=ask_index)
    if isinstance(outcome, Pending) and ask_index:
        return Pending(outcome.lookup, partial(_finish_as_given, outcome, order, warnings))
    return answer(outcome, corpus).at_positions(order, warnings)


def _finish_as_given(
    pending: Pending[Clustering], order: Sequence[int], warnings: tuple[Notice, ...], counts: Counts | None
) -> Clustering:
    return pending.finish(counts).at_positions(order, warnings)


def answer(outcome: Result | Pending[Result], corpus: "Corpus") -> Result:
    """With no index at hand, the documents given answer a lookup."""
    if not isinstance(outcome, Pending):
        return outcome
    return outcome.finish(Counts(corpus.n_docs, tuple(corpus.document_counts(outcome.lookup.phrases))))


_settled = cache(settle)
