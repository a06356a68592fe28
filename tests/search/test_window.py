"""The window search, where Elasticsearch differs from what one would assume."""

import pytest

from es_cluster import Client
from es_cluster.search import counting
from tests.support import corpus
from tests.support.corpus import ids, window_ids
from tests.support.http import ok


@pytest.mark.only_on("elasticsearch", "OpenSearch's knn query is a plugin's, and always has a k")
@pytest.mark.parametrize(
    ("size", "more"), [(10, {}), (7, {"num_candidates": 30}), (20, {"num_candidates": 5}), (3, {"k": 12})]
)
def test_the_window_of_a_knn_query_holds_only_its_matches(opensearch, make_index, size, more):
    vectors = {"properties": {"v": {"type": "dense_vector", "dims": 2, "similarity": "l2_norm"}}}
    index = make_index(({"text": one["text"], "v": [one["number"], 1]} for one in corpus.documents(60)), vectors)
    query = {"bool": {"must": {"knn": {"field": "v", "query_vector": [0, 1], **more}}}}
    reply = Client(opensearch).search(index=index, query=query, size=size, clustering={"fields": ["text"]})
    found = reply["ext"]["clustering"]
    assert found["window"] == found["total"] == reply["hits"]["total"]["value"] < 60
    assert ids(reply["hits"]["hits"]) <= window_ids(found)


@pytest.mark.only_on("elasticsearch", "only there can sequence numbers be turned off")
@pytest.mark.parametrize("among_others", [False, True])
def test_an_index_without_sequence_numbers_is_sampled_by_its_dates(opensearch, make_index, monkeypatch, among_others):
    """Alone, the search fails. Among other indices only its shards do, and the status is 200."""
    monkeypatch.setattr(counting, "MAX_EXACT", 150)
    version = tuple(map(int, ok(opensearch, "GET", "/")["version"]["number"].split(".")[:2]))
    without = {"disable_sequence_numbers": True, "seq_no.index_options": "doc_values_only"} if version >= (9, 4) else {}
    index = [make_index(corpus.documents(300), corpus.MAPPINGS, without)]
    index += [make_index(corpus.documents(3), corpus.MAPPINGS)] if among_others else []
    client = Client(opensearch)
    first, again = (client.search(index=",".join(index), clustering={"window": 45})["ext"]["clustering"] for _ in "12")
    assert (first["total"], first["exact_counts"], first["warnings"]) == (300 + 3 * among_others, False, [])
    assert window_ids(first) == window_ids(again) and {int(id) // 100 for id in window_ids(first)} == {0, 1, 2}
