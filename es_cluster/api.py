"""The library's calls, and the two-step forms that a server drives. Light to import: numpy loads on first use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec import structs

from es_cluster.documents import Document
from es_cluster.methods import answer, cluster_list, named_resources, settle, start_clustering, takes_for_logs
from es_cluster.options import (
    ClusterOptions,
    ExpandOptions,
    OptionError,
    Resources,
    parse,
)
from es_cluster.records import Record, read_records
from es_cluster.results import Clustering, Expansion, Pending

__all__ = ["cluster", "expand", "named_resources", "settle", "start_clustering", "start_expansion", "warm_up"]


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
    query to regroup them along. `baseline` is an earlier list to compare with. Of more than 10,000 documents, a sample
    forms the clusters and the others join them.
    `word_vectors` and `encoder` are each a hub name, a folder or "off". The other options are `ClusterOptions`.
    """
    chosen = parse(ClusterOptions, {"query_hint": query, "context": context or "", "graph": True} | options)
    read = read_records(documents, chosen)
    resources = partial(named_resources, word_vectors, encoder=encoder)
    if baseline is None:
        return _cluster_any(read, chosen, resources)
    if isinstance(baseline, str | Mapping):
        raise OptionError("option [baseline]: here it is a list of earlier documents; a time span needs a search")
    from es_cluster import change

    earlier = read_records(baseline, chosen)
    spans = range(len(read)), range(len(read), len(read) + len(earlier))
    return change.compare_lists(_cluster_any(change.marked(read + earlier, *spans), chosen, resources), *spans)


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
    result = answer(
        start_expansion(
            query, [read[hit] for hit in top], scores, chosen, named_resources(word_vectors, encoder=encoder)
        ),
        corpus,
    )
    return structs.replace(result, warnings=tuple(dict.fromkeys(corpus.warnings + result.warnings)))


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


def start_expansion(
    query: str, documents: Sequence[Document], scores: Sequence[float], options: ExpandOptions, resources: Resources
) -> Expansion | Pending[Expansion]:
    """Expand from the query's top hits, as far as the question of how rare their words are."""
    from es_cluster.expansion import expand_query

    return expand_query(query, documents, scores, options, resources)


def _cluster_any(documents: list[Document], options: ClusterOptions, resources: Callable[[], Resources]) -> Clustering:
    """In a list that is too long to cluster whole, topics are learnt from a sample, and every document is assigned."""
    if len(documents) <= options.largest_window or options.method == "events" or takes_for_logs(documents, options):
        return cluster_list(documents, options, resources)
    from es_cluster.saved.clusters import cluster_many

    return cluster_many(documents, options, resources())
