"""What is read from a search, and the window search made of it. What only Elasticsearch has is checked by shape."""

import json

import pytest

from es_cluster.search import discovery, wire
from es_cluster.search.query import query_words
from es_cluster.search.request import read_request
from es_cluster.search.rules import Rule, unasked_keys, with_defaults
from es_cluster.search.steps import Reply
from es_cluster.search.window import Wanted, over_window

OIL = {"match": {"text": "oil"}}
SPAN = {"range": {"date": {"gte": "2020"}}}
KNN = {"field": "v", "query_vector": [1, 0]}


def window_search(body, **params):
    steps = over_window(read_request("news", params, body), Wanted(), None)
    step = next(steps)
    return json.loads((steps.send(Reply(403, b"{}")) if step.body is None else step).body)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"match": {"text": {"query": "oil spill", "operator": "and"}}}, "oil spill"),
        (
            {
                "bool": {
                    "filter": [{"bool": {"should": [{"multi_match": {"query": "oil"}}]}}, SPAN],
                    "must_not": {"match": {"a": "gas"}},
                }
            },
            "oil",
        ),
        (
            {
                "nested": {
                    "path": "p",
                    "query": {"function_score": {"query": OIL, "functions": [{"filter": {"match": {"a": "b"}}}]}},
                }
            },
            "oil",
        ),
        (
            {
                "bool": {
                    "must": [OIL, OIL],
                    "filter": [{"term": {"_index": "news"}}, {"term": {"brand": {"value": "Acme"}}}],
                }
            },
            "oil Acme",
        ),
        (
            {
                "query_string": {
                    "query": 'title:(oil OR "north sea"~2)^3 AND NOT gas -(coal mine) +tank* n:[1 TO 5] n:>3'
                }
            },
            "oil north sea tank",
        ),
        ({"query_string": {"query": "_exists_:title covid-19 -tag:old !rumour"}}, "covid-19"),
        ({"simple_query_string": {"query": 'oil | gas + "price rise'}}, "oil gas price rise"),
        ({"query_string": {"query": "*"}}, ""),
    ],
)
def test_query_words(query, words):
    assert query_words({"query": query}) == words


@pytest.mark.parametrize(
    ("body", "random"),
    [
        ({"query": OIL}, False),
        ({"query": OIL, "sort": ["_score", "date"]}, False),
        ({"query": OIL, "sort": {"_score": {"order": "asc"}}}, True),
        ({"query": OIL, "sort": "date"}, True),
        ({"query": {"bool": {"must": [SPAN, {"query_string": {"query": "*"}}], "filter": OIL}}}, True),
        ({"query": {"bool": {"filter": SPAN, "should": OIL}}}, False),
        ({"query": {"more_like_this": {"like": "oil"}}}, False),
        ({"knn": KNN}, False),
        ({}, True),
    ],
)
def test_the_default_sample(body, random):
    assert ("random_score" in json.dumps(window_search(body))) == random


def test_a_larger_window_does_not_change_a_vector_search_or_a_rank_fusion():
    assert window_search({"knn": KNN}, size="7")["knn"] == [{**KNN, "k": 7}]
    assert window_search({"knn": [{**KNN, "k": 50, "inner_hits": {}}]})["knn"] == [{**KNN, "k": 50}]
    retrievers = [{"standard": {"query": OIL}}, {"knn": {**KNN, "k": 5}}]
    assert window_search({"retriever": {"rrf": {"retrievers": retrievers}}})["size"] == 10
    fused = {"retriever": {"rrf": {"retrievers": retrievers, "rank_window_size": 80}}}
    assert window_search(fused) == {**fused, "size": 80, "track_total_hits": True, "_source": True}
    assert query_words(fused) == "oil"
    model = {"learning_to_rank": {"model_id": "m"}, "window_size": 60}
    for reranked in (
        {"query": OIL, "rescore": model},
        {"retriever": {"rescorer": {"rescore": model, "retriever": retrievers[0]}}},
    ):
        assert window_search(reranked)["size"] == 60


def test_values_keep_their_spelling_both_ways():
    text = b'{"a":[9007199254740993.0,1e400,123456789012345678901234567890,"\\ud83d"]}'
    assert wire.dumps(wire.read_body(text)) == text
    reply = b'{"n":1.10,"s":"\\ud83d\\\\u","ext":{"theirs":[1.0]}}'
    assert wire.with_ext(reply, {"ours": 1}) == reply[:-2] + b',"ours":1}}'


@pytest.mark.parametrize(
    ("record", "fields"),
    [
        (
            {"productName": "Trail running shoe model {}", "brand": "Acme Sports Wear", "sku": "AB-{}"},
            {"productName": 2},
        ),
        ({"subject": "politics", "title_en": "Vote {} delayed", "author": "Ann B{} of Leeds"}, {"title_en": 2}),
        (
            {"kop": "Kort bericht over de {}", "tekst": "Een heel lang verhaal {} over van alles. " * 9},
            {"kop": 2, "tekst": 1},
        ),
        ({"正文": "今天的天气非常好我们去公园散步{}", "编号": "A{}"}, {"正文": 1}),
        ({"message": "ok", "message_id": "some words for {} here"}, {"message": 1}),
    ],
)
def test_prose_fields(record, fields):
    records = [{key: value.replace("{}", str(n)) for key, value in record.items()} for n in range(30)]
    assert dict(discovery.prose_fields(list(record), records)) == fields


def test_the_evident_date():
    assert discovery.evident_date(["updated_at", "meta.date", "publishedAt"]) == "publishedAt"
    assert discovery.evident_date(["arrival", "departure"]) is None


@pytest.mark.parametrize("index", [".kibana", "news,.tasks", "", "_all", "*", "remote:.security", "<.logs-{now/d}>"])
def test_rules_leave_alone_what_may_be_a_dot_index(index):
    rules = [Rule(index="*", cluster=True)]
    assert not unasked_keys(rules, index) and unasked_keys(rules, "news-*,-news-old") == {"clustering"}


@pytest.mark.parametrize("ruled", ["acme", ["acme"]])
@pytest.mark.parametrize("asked", ["widget", ["widget"]])
def test_word_lists_add_up_even_if_written_as_one_string(ruled, asked):
    rules = [Rule(index="*", clustering={"stop_words": ruled})]
    assert with_defaults(rules, "news", "clustering", {"stop_words": asked}) == {"stop_words": ["acme", "widget"]}
