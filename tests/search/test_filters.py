"""The clauses that stand for a cluster, as a real engine reads them."""

import json
import random

import pytest

from es_cluster.results import Term
from es_cluster.search.filters import broad_filter, exact_filter
from es_cluster.search.hits import Listed
from tests.support.http import ok


def test_a_broad_filter_sums_weights_exactly_and_takes_terms_as_data(opensearch, make_index):
    description = [Term("red fox", 0.7), Term("den", 0.3), Term("cub:*", 0.6), Term("film", -0.5)]
    texts = ["red fox den", "fox red den", "red fox cub", "red fox cub film", "red fox den cub film", "film", "nothing"]
    index = make_index({"text": text} for text in texts)
    query = {"bool": {"filter": json.loads(bytes(broad_filter(description, ((None, ("text",)),))))}}
    assert {hit["_id"] for hit in ok(opensearch, "POST", f"/{index}/_search", {"query": query})["hits"]["hits"]} == {
        "0",
        "2",
        "4",
    }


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
