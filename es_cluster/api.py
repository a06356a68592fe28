"""The library's calls, and the two-step forms that a server drives. Light to import: numpy loads on first use."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import cache, partial
from os import environ
from typing import TYPE_CHECKING, Any, TypeVar, cast

from msgspec import structs

from es_cluster.documents import MAX_PASSAGE, TITLE_WEIGHT, Document, read_document, read_plain_documents, values_at
from es_cluster.options import (
    DEFAULT_WORD_VECTORS,
    ClusterOptions,
    ExpandOptions,
    OptionError,
    Resources,
    parse,
    weighted_field,
)
from es_cluster.results import Clustering, Counts, Expansion, Pending
from es_cluster.text.models import ANY_WEIGHTS, ONNX, locate

if TYPE_CHECKING:
    from es_cluster.text.corpus import Corpus

Result = TypeVar("Result")
Record = str | Mapping[str, Any]
_MAX_CLUSTERED = 6_000_000  # characters in a list; this bounds a worker's time and memory
_DEFAULT_FIELDS = (("title", TITLE_WEIGHT), ("text", 1.0))


def cluster(
    documents: Iterable[Record],
    query: str = "",
    context: str | Sequence[str] = "",
    *,
    word_vectors: str | None = None,
    encoder: str | None = None,
    **options: Any,
) -> Clustering:
    """Group documents into named clusters.

    A document is a string, or a mapping with any of `title`, `text`, `date` (ISO 8601) and `vector`; a search's
    hits are read by their `_source`. `query` is what found them, and `context` a second query to regroup them along.
    `word_vectors` and `encoder` are each a hub name, a folder or "off". The other options are `ClusterOptions`.
    """
    chosen = parse(ClusterOptions, {"query_hint": query, "context": context or "", "graph": True} | options)
    read = _read(documents, chosen)
    if len(read) > chosen.largest_window:
        raise OptionError(f"[documents]: at most {chosen.largest_window} for {chosen.method}, not {len(read)}")
    corpus = _analyse(read, chosen)
    return _answer(
        _method(corpus, read, chosen, named_resources(word_vectors, encoder=encoder), ask_index=False), corpus
    )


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
    read = _read(documents, ClusterOptions(fields=chosen.fields))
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
    """Load the word vectors and the compiled code, compiling it if this machine has not yet."""
    from es_cluster.text.exercise import DOCUMENTS, LONG_LIST

    options = ClusterOptions(query_hint="report", context="harbour", graph=True)
    for outcome in (
        start_clustering(DOCUMENTS, options, resources),
        start_clustering(LONG_LIST, ClusterOptions(), resources),
        start_clustering(DOCUMENTS, structs.replace(options, method="events"), resources),
        start_expansion("harbour", DOCUMENTS, [1.0] * len(DOCUMENTS), ExpandOptions(context="ferries"), resources),
    ):
        if isinstance(outcome, Pending):
            outcome.finish(None)


def start_clustering(
    documents: Sequence[Document], options: ClusterOptions, resources: Resources, *, ask_index: bool = True
) -> Clustering | Pending[Clustering]:
    """Cluster a search's hits, or get as far as a question for the index."""
    return _method(_analyse(documents, options), documents, options, resources, ask_index=ask_index)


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


def _method(
    corpus: "Corpus", documents: Sequence[Document], options: ClusterOptions, resources: Resources, *, ask_index: bool
) -> Clustering | Pending[Clustering]:
    if options.method == "events":
        from es_cluster.events import find_events

        return find_events(corpus, documents, options, resources, partial(_analyse, documents, options))
    from es_cluster.topics import find_topics

    return find_topics(corpus, documents, options, resources, ask_index=ask_index)


def _answer(outcome: Result | Pending[Result], corpus: "Corpus") -> Result:
    """With no index at hand, the documents given answer a lookup."""
    if not isinstance(outcome, Pending):
        return outcome
    counts = tuple(len(set(corpus.doc[at[:, 0]].tolist())) for at in corpus.occurrences(outcome.lookup.phrases))
    return outcome.finish(Counts(corpus.n_docs, counts))


_settled = cache(settle)


def _read(records: Iterable[Record], options: ClusterOptions) -> list[Document]:
    if isinstance(records, str | Mapping):
        raise TypeError("`documents` must be a list of documents, not one")
    weighted = [weighted_field(field) for field in options.fields] if options.fields else _DEFAULT_FIELDS
    records, dated = list(records), options.method == "events"
    if all(isinstance(record, Mapping) and isinstance(record.get("_source"), Mapping) for record in records):
        records = [cast(Mapping[str, Any], hit)["_source"] for hit in records]
    plain = not (dated or options.vector_field or options.language_field or options.context_field)
    if plain and all(type(record) is dict and "vector" not in record for record in records):
        documents = read_plain_documents(cast(list[Mapping[str, Any]], records), weighted)
    else:
        documents = [_document(record, position, weighted, options) for position, record in enumerate(records)]
    if not any(text for document in documents for text, _ in document.passages):
        _check_present(records, "fields", [name for name, _ in weighted])
    for option in ("context_field", "date_field", "language_field", "vector_field"):
        if name := getattr(options, option):
            _check_present(records, option, [name])
    return documents


def _document(record: Record, position: int, fields: Sequence[tuple[str, float]], options: ClusterOptions) -> Document:
    if isinstance(record, str):
        return Document(((record[:MAX_PASSAGE], 1.0),))
    if not isinstance(record, Mapping):
        raise TypeError(f"document {position} must be a string or a mapping, not {type(record).__name__}")
    return read_document(
        record,
        fields,
        date=_date(record, options.date_field or "date", position) if options.method == "events" else None,
        vector_field=options.vector_field or ("vector" if "vector" in record else None),
        language_field=options.language_field,
        context_field=options.context_field,
    )


def _check_present(records: Sequence[Record], option: str, names: Sequence[str]) -> None:
    """A field that no document has is more likely misspelt than empty."""
    mappings = [record for record in records if isinstance(record, Mapping) and record]
    if mappings and not any(name in record or name.split(".")[0] in record for record in mappings for name in names):
        keys = ", ".join(map(str, list(mappings[0])[:10]))
        raise OptionError(f"option [{option}]: no document has any of [{', '.join(names)}]; the first has [{keys}]")


def _date(record: Mapping[str, Any], field: str, position: int) -> datetime | None:
    value = next(iter(values_at(record, field)), None)
    if not value or value != value:  # NaN and NaT are missing dates
        return None
    try:
        return datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)
    except (TypeError, ValueError):
        raise ValueError(f"document {position}: [{field}] must be an ISO 8601 date, not {value!r}") from None
