"""The library's calls, and the two-step forms that a server drives. Light to import: numpy loads on first use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from os import environ
from typing import TYPE_CHECKING, Any, TypeVar, cast

from msgspec import structs

from es_cluster.documents import Document, by_content, with_usable_vectors
from es_cluster.options import (
    DEFAULT_WORD_VECTORS,
    ClusterOptions,
    ExpandOptions,
    OptionError,
    Resources,
    SearchClusterOptions,
    parse,
)
from es_cluster.records import Record, read_records
from es_cluster.results import Clustering, Counts, Expansion, Notice, Pending
from es_cluster.text.models import ANY_WEIGHTS, ONNX, locate

if TYPE_CHECKING:
    from es_cluster.text.corpus import Corpus

Result = TypeVar("Result")
_MAX_CLUSTERED = 6_000_000  # characters in a list; this bounds a worker's time and memory
_OVERVIEW, _WIDE_SPAN = 14, 500  # clusters at most for a search with no words, from this many hits on


def cluster(
    documents: Iterable[Record],
    query: str = "",
    context: str | Sequence[str] = "",
    *,
    baseline: Iterable[Record] | None = None,
    word_vectors: str | None = None,
    encoder: str | None = None,
    **options: Any,
) -> Clustering:
    """Group documents into named clusters.

    A document is a string, or a mapping with any of `title`, `text`, `date` (ISO 8601) and `vector`; a search's
    hits are read by their `_source`, and a data frame by its rows. `query` is what found them, and `context` a second
    query to regroup them along. `baseline` is an earlier list to compare with.
    `word_vectors` and `encoder` are each a hub name, a folder or "off". The other options are `ClusterOptions`.
    """
    chosen = parse(ClusterOptions, {"query_hint": query, "context": context or "", "graph": True} | options)
    read = read_records(documents, chosen)
    resources = partial(named_resources, word_vectors, encoder=encoder)
    if baseline is None:
        return _cluster_list(read, chosen, resources)
    if isinstance(baseline, str | Mapping):
        raise OptionError("option [baseline]: here it is a list of earlier documents; a time span needs a search")
    from es_cluster import change

    earlier = read_records(baseline, chosen)
    spans = range(len(read)), range(len(read), len(read) + len(earlier))
    return change.compare_lists(_cluster_list(change.marked(read + earlier, *spans), chosen, resources), *spans)


def expand(
    query: str,
    documents: Iterable[Record],
    *,
    word_vectors: str | None = None,
    encoder: str | None = None,
    **options: Any,
) -> Expansion:
    """Find terms to add to a query.

    `documents` is the whole collection: BM25 ranks it, and it says how rare a term is. The options are those of
    `ExpandOptions`.
    """
    from es_cluster.expansion import top_hits
    from es_cluster.text.corpus import analyse

    if not isinstance(query, str):
        raise TypeError(f"`query` must be a string, not {type(query).__name__}")
    chosen = parse(ExpandOptions, options)
    read = read_records(documents, ClusterOptions(fields=chosen.fields))
    corpus = analyse(read, chosen.language)
    top, scores = top_hits(query, corpus, chosen)
    result = _answer(
        start_expansion(
            query, [read[hit] for hit in top], scores, chosen, named_resources(word_vectors, encoder=encoder)
        ),
        corpus,
    )
    return structs.replace(result, warnings=tuple(dict.fromkeys(corpus.warnings + result.warnings)))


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


def warm_up(resources: Resources) -> None:
    """Load the models and the compiled code, compiling it if this machine has not yet."""
    from es_cluster.membership.fitting import fit_rules
    from es_cluster.membership.words import read_holdings
    from es_cluster.text.exercise import DOCUMENTS

    options = ClusterOptions(query_hint="report", context="harbour", graph=True)
    for method in ("topics", "events", "logs"):
        start_clustering(DOCUMENTS, structs.replace(options, method=method), resources, ask_index=False)
    fit_rules(read_holdings(DOCUMENTS, None), [[0, 1], [2, 3]])
    outcome = start_expansion("harbour", DOCUMENTS, [1.0] * len(DOCUMENTS), ExpandOptions(context="ferries"), resources)
    if isinstance(outcome, Pending):
        outcome.finish(None)


def start_clustering(
    documents: Sequence[Document], options: ClusterOptions, resources: Resources, *, ask_index: bool = True
) -> Clustering | Pending[Clustering]:
    """Cluster a search's hits, or get as far as a question for the index. Without `ask_index`, there is none."""
    if _takes_for_logs(documents, options):
        return _find_statements(documents, options)
    if _wants_overview(documents, options):
        options = structs.replace(options, max_clusters=_OVERVIEW)
    return _cluster_prose(documents, options, resources, ask_index=ask_index)


def start_expansion(
    query: str, documents: Sequence[Document], scores: Sequence[float], options: ExpandOptions, resources: Resources
) -> Expansion | Pending[Expansion]:
    """Expand from the query's top hits, as far as the question of how rare their words are."""
    from es_cluster.expansion import expand_query

    return expand_query(query, documents, scores, options, resources)


def _analyse(documents: Sequence[Document], options: ClusterOptions) -> "Corpus":
    from es_cluster.text.boilerplate import without_boilerplate
    from es_cluster.text.corpus import analyse

    corpus = analyse(
        documents,
        options.language,
        stop_words=options.stop_words,
        keep_words=options.keep_words,
        synonyms=options.synonyms,
        most_text=_MAX_CLUSTERED,
    )
    return corpus if options.preset == "paper" else without_boilerplate(corpus)


def _cluster_list(documents: list[Document], options: ClusterOptions, resources: Callable[[], Resources]) -> Clustering:
    """Logs need no model, so none is looked for until it is known that these are not logs."""
    if _takes_for_logs(documents, options):
        return _find_statements(documents, options)
    if len(documents) > options.largest_window:
        raise OptionError(f"[documents]: at most {options.largest_window} for {options.method}, not {len(documents)}")
    return cast(Clustering, _cluster_prose(documents, options, resources(), ask_index=False))


def _takes_for_logs(documents: Sequence[Document], options: ClusterOptions) -> bool:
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
    corpus = _analyse(documents, options)
    if options.method == "events":
        from es_cluster.events import find_events

        outcome = find_events(corpus, documents, options, resources, partial(_analyse, documents, options))
    elif options.preset == "paper":
        from es_cluster.papers.summarize import group_by_paper
        from es_cluster.topics import find_topics

        outcome = find_topics(corpus, documents, options, resources, group_otherwise=group_by_paper)
    else:
        from es_cluster.topics import find_topics

        outcome = find_topics(corpus, documents, options, resources, ask_index=ask_index)
    if isinstance(outcome, Pending) and ask_index:
        return Pending(outcome.lookup, partial(_finish_as_given, outcome, order, warnings))
    return _answer(outcome, corpus).at_positions(order, warnings)


def _finish_as_given(
    pending: Pending[Clustering], order: Sequence[int], warnings: tuple[Notice, ...], counts: Counts | None
) -> Clustering:
    return pending.finish(counts).at_positions(order, warnings)


def _answer(outcome: Result | Pending[Result], corpus: "Corpus") -> Result:
    """With no index at hand, the documents given answer a lookup."""
    if not isinstance(outcome, Pending):
        return outcome
    counts = tuple(len(set(corpus.doc[at[:, 0]].tolist())) for at in corpus.occurrences(outcome.lookup.phrases))
    return outcome.finish(Counts(corpus.n_docs, counts))


_settled = cache(settle)
