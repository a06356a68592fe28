"""Counting words in the index: bounded work, and no count that is silently wrong."""

import json

import pytest

from es_cluster.results import Counts, Lookup
from es_cluster.search import lookup
from es_cluster.search.request import read_request
from es_cluster.search.steps import Failure, Reply
from tests.support.http import fetched

SCOPES = [(None, ["text"])]


def count(answer, phrases, index="news", search=None, beside_query=False):
    steps = lookup.count(read_request(index, {}, search or {}), Lookup(phrases, beside_query), SCOPES, shards=1)
    try:
        step = next(steps)
        while True:
            step = steps.send(answer(step))
    except StopIteration as stop:
        return stop.value


def counted(*counts, **more):
    buckets = [{"doc_count": number} for number in (*counts, 0)]
    return Reply(200, json.dumps({"aggregations": {"counts": {"buckets": buckets}}, **more}).encode())


@pytest.fixture(scope="module")
def drinks(module_make_index):
    return module_make_index({"text": "green tea" if number % 2 else "black tea"} for number in range(1000))


@pytest.mark.parametrize("beside_query", [False, True])
def test_the_work_does_not_grow_with_the_index(opensearch, drinks, monkeypatch, beside_query):
    def green():
        search = {"query": {"match": {"text": "tea"}}}
        return count(lambda step: fetched(opensearch, step), ("green tea",), drinks, search, beside_query)

    assert green() == Counts(1000, (500,), sampled=False)
    monkeypatch.setattr(lookup, "_DOCUMENTS", 100)
    assert green() == Counts(100, (50,), sampled=True)


def test_the_frozen_tier_is_read_only_if_there_is_nothing_else():
    def tiers(others):
        def answer(step):
            if json.loads(step.body)["query"] == {"bool": {"must_not": {"term": {"_tier": "data_frozen"}}}}:
                return counted(*others, _shards={"total": 9, "skipped": 8})
            return counted(900, 90)

        return answer

    assert count(tiers((100, 10)), ("tea",)) == Counts(100, (10,), sampled=True)
    assert count(tiers((0, 0)), ("tea",)) == Counts(900, (90,))


@pytest.mark.parametrize(
    "trouble",
    [{"timed_out": True}, {"_shards": {"total": 2, "failed": 1}}, {"_clusters": {"total": 2, "successful": 1}}],
    ids=str,
)
def test_a_partial_count_is_a_failure(trouble):
    with pytest.raises(Failure, match="partial_results"):
        count(lambda _: counted(100, 10, **trouble), ("tea",))


def test_a_field_that_finds_none_of_its_own_words_gives_no_counts():
    with pytest.raises(Failure, match="semantic_text"):
        count(lambda _: counted(100, 0, 0), ("tea", "green"))
