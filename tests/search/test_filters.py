"""The clauses that stand for a cluster, as a real engine reads them."""

import json
import random

import pytest

from es_cluster.membership import Word
from es_cluster.options import OptionError
from es_cluster.search import packed
from es_cluster.search.filters import corrected, exact_filter, rule_clause
from es_cluster.search.hits import Listed
from es_cluster.search.wire import dumps
from tests.support.http import call, ok

TEXT = ((None, ("text",)),)


def found(url, index, *clauses):
    hits = ok(url, "POST", f"/{index}/_search", dumps({"query": {"bool": {"filter": clauses}}}))["hits"]["hits"]
    return {int(hit["_id"]) for hit in hits}


@pytest.mark.parametrize("analyzer", ["standard", "english"])
def test_a_rule_sums_weights_exactly_and_takes_words_as_data(opensearch, make_index, analyzer):
    rule = (Word(("fox", "foxes"), 0.7), Word(("den",), 0.3), Word(("cub:*",), 0.6), Word(("film", "films"), -0.31))
    texts = ["fox den", "fox foxes", "foxes cub", "fox cub films", "fox den cub film", "film", "nothing"]
    index = make_index(
        ({"text": text} for text in texts), {"properties": {"text": {"type": "text", "analyzer": analyzer}}}
    )
    clause = rule_clause(rule, TEXT)
    assert found(opensearch, index, clause) == {0, 2, 4}
    hits = [exact_filter([Listed(index, id) for id in ids], routed=False) for ids in ("5", "056")]
    assert found(opensearch, index, corrected([clause], *hits)) == {2, 4, 5}


def test_any_number_of_filters_fit_under_the_clause_limit(opensearch, make_index):
    index = make_index([{"text": "fox"}, {"text": "den"}])
    rules = [(Word(("fox",), 1), *(Word((f"w{n}x{k}",), -0.5) for k in range(80))) for n in range(30)]
    assert found(opensearch, index, *(corrected([rule_clause(rule, TEXT)]) for rule in rules)) == {0}


def test_a_packed_filter_is_unpacked_wherever_it_stands_and_a_bare_engine_refuses_it(opensearch, guides):
    clause = json.loads(dumps(corrected([rule_clause((Word(("thé",), 1),), TEXT)])))
    short = packed.pack(clause)

    def search(filter):
        return {"query": {"bool": {"must_not": [filter]}}, "aggs": {"a": {"filter": filter}}}

    assert packed.unpacked(search(short)) == search(clause)
    plain = {"query": {"term": {packed.KEY: "a field of that name"}}}
    assert packed.unpacked(plain) is plain
    assert call(opensearch, "POST", f"/{guides}/_search", {"query": short}).status == 400


def test_a_filter_that_a_dashboard_stored_still_unpacks():
    assert packed.unpacked({"query": {packed.KEY: {"packed": "ePmmuqcZqyYqgvNSy4txRLI5NOIAnM8ZDg"}}}) == {
        "query": {"bool": {"filter": [{"term": {"_index": "news"}}, {"ids": {"values": ["7"]}}]}}
    }


def test_a_damaged_or_huge_packed_filter_is_refused():
    whole = packed.pack({"ids": {"values": list(map(str, range(100)))}})[packed.KEY]["packed"]
    for damaged in (whole[:-8], whole[:20] + "AAAA" + whole[24:], "", "é", 7, None):
        with pytest.raises(OptionError, match="damaged"):
            packed.unpacked({"query": {packed.KEY: {"packed": damaged}}})
    large = packed.pack({"ids": {"values": ["a" * (packed.MAX_UNPACKED // 2)]}})
    with pytest.raises(OptionError, match="at most"):
        packed.unpacked({"query": {"bool": {"filter": [large, large]}}})


@pytest.mark.parametrize("tenants", [5, 700])
def test_a_filter_is_exact_however_many_indices_and_routings_share_ids(opensearch, make_index, tenants):
    documents = [{"_id": str(n // 2), "_routing": f"tenant-{n % tenants}"} for n in range(1400)]
    documents += [{"_id": str(n)} for n in range(0, 700, 10)]
    both = ",".join(make_index(documents, settings={"number_of_shards": 3}) for _ in range(2))

    def matches(clause):
        body = {"size": 5000, "query": {"bool": {"filter": clause}}}
        hits = ok(opensearch, "POST", f"/{both}/_search", body)["hits"]["hits"]
        return {(hit["_index"], hit["_id"], hit.get("_routing")) for hit in hits}

    everything = sorted(matches([]), key=str)
    chosen = random.Random(0).sample(everything, len(everything) * 4 // 5)
    assert tenants == 5 or len({(index, routing) for index, _, routing in chosen}) > 1024
    assert matches(exact_filter([Listed(*hit) for hit in chosen], routed=True)) == set(chosen)
