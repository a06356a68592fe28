"""Scores a clustering method on a set of labelled hit lists."""

from collections.abc import Callable, Iterable
from typing import Any

from es_cluster import api
from es_cluster.evaluation.datasets import HitList
from es_cluster.evaluation.scores import Found, Scores, mean_scores, score

Method = Callable[[HitList], list[Found]]


def ours(**options: Any) -> Method:
    """`es_cluster.cluster` with these options, which go before a list's own context."""

    def method(hits: HitList) -> list[Found]:
        given: dict[str, Any] = {"context": hits.context, "graph": False} | options
        result = api.cluster([doc.record() for doc in hits.docs], hits.query, **given)
        return [(cluster.label, cluster.members) for cluster in result.clusters]

    return method


def score_lists(lists: Iterable[HitList], method: Method, advance: Callable[[int], None] = lambda _: None) -> Scores:
    rows = []
    for hits in lists:
        rows.append(score(hits, method(hits)))
        advance(1)
    return mean_scores(rows)
