"""Mappings and queries that are particular to Elasticsearch."""

import json

import pytest

from es_cluster.client import Client
from es_cluster.search.catalogue import read_catalogue
from es_cluster.search.query import query_words
from tests.support import corpus


def listing(**fields):
    """A reply of `_field_caps`. Each field is its type and then any further keys; `__` stands for a dot."""
    listed = {
        name.replace("__", "."): {kind: {"type": kind, "searchable": True, **dict(*more)}}
        for name, (kind, *more) in fields.items()
    }
    return json.dumps({"fields": listed}).encode()


@pytest.mark.parametrize(
    "signs",
    [
        {"body": ("semantic_text",)},
        {"body": ("text",), "body__inference__chunks__embeddings": ("sparse_vector",)},
        {"body": ("text", {"inference": True})},
    ],
    ids=["8.17", "9.0", "9.5"],
)
def test_words_are_not_looked_for_in_semantic_text(signs):
    alone = read_catalogue(listing(title=("text", {"inference": False}), **signs))
    assert alone.searched_as(["title", "body"]) == ["title"]
    with_multi_field = read_catalogue(listing(body__words=("text",), **signs))
    assert with_multi_field.searched_as(["body"]) == ["body.words"]


def test_a_listing_that_lacks_some_indices_is_not_trusted():
    partial = json.loads(listing(title=("text",))) | {"failures": [{"indices": ["old"], "failure": {}}]}
    assert not read_catalogue(json.dumps(partial).encode()).fields


@pytest.mark.only_on("elasticsearch", "OpenSearch has no `subobjects`")
def test_a_field_beside_its_own_prefix_is_no_multi_field(opensearch, make_index):
    documents = [{"error": "E1", "error.message": document["text"]} for document in corpus.documents()]
    properties = {"error": {"type": "keyword"}, "error.message": {"type": "text"}}
    index = make_index(documents, {"subobjects": False, "properties": properties})
    found = Client(opensearch, word_vectors="off").search(index=index, clustering={})["ext"]["clustering"]
    assert found["fields"] == ["error.message"]
    corpus.assert_grouped_by_subject(found)


@pytest.mark.parametrize(
    "body",
    [
        {"retriever": {"rrf": {"query": "palm oil", "fields": ["title", "body"]}}},
        {"retriever": {"rescorer": {"retriever": {"linear": {"query": "palm oil", "normalizer": "minmax"}}}}},
        {"query": {"semantic": {"field": "body", "query": "palm oil"}}},
        {"knn": {"field": "v", "query_vector_builder": {"text_embedding": {"model_text": "palm oil"}}}},
    ],
)
def test_the_words_of_a_search_by_meaning(body):
    assert query_words(body) == "palm oil"
