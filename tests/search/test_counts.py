"""A count is what its click finds, on a real engine."""

import json
import random
from collections import Counter

import pytest

from es_cluster import Client
from es_cluster.search import counting
from es_cluster.search.packed import unpacked
from tests.support import corpus, standin
from tests.support.corpus import ids, warnings, window_ids
from tests.support.fixtures import indices
from tests.support.http import ok, point_in_time

WORDS = [word for words in corpus.SUBJECTS.values() for word in words]
SPAN = {"range": {"number": {"gte": 100}}}


def untidy(count):
    """Texts that also hold other subjects' words: inflected, in markup, and past what is read."""
    dice = random.Random(0)
    for document in corpus.documents(count):
        strays = dice.choices(WORDS, k=3)
        text = " ".join(dice.sample(document["text"].split(), 8)) + f" {strays[0]}s <a title='{strays[1]}'>link</a>"
        if document["number"] % 50 == 0:
            text += " and" * 5_100 + " " + " ".join(WORDS)
        yield document | {"text": text}


@pytest.fixture(scope="module", params=["standard", "english"])
def index(request, opensearch):
    text = {"type": "text", "analyzer": request.param}
    with indices(opensearch) as make:
        yield make(
            untidy(1_500),
            {"properties": corpus.MAPPINGS["properties"] | {"title": text, "text": text}},
            {"number_of_shards": 2},
        )


def cluster(url, index, search=None, **options):
    found = Client(url).search(index=index, **(search or {"query": SPAN}), clustering=options)["ext"]["clustering"]
    assert "error" not in found, found["error"]
    return found


def clicked(url, index, clause, query=SPAN):
    body = {"size": 10_000, "_source": False, "query": {"bool": {"filter": [query, clause]}}}
    return ids(ok(url, "POST", f"/{index}/_search", body)["hits"]["hits"])


def every(clusters):
    for one in clusters:
        yield one
        yield from every(one.get("clusters", ()))


@pytest.mark.parametrize(
    "options",
    [
        {"window": 60},
        {"window": 600, "packed": True},
        {"window": 300, "levels": 2, "granularity": "coarse", "packed": True},
        {"window": 200, "overlap": True},
        {"window": 40, "method": "events"},
        {"window": 100, "sample": "top", "counts": True},
        {"window": 2_000, "packed": True},
    ],
)
def test_each_filter_finds_its_count_and_of_the_window_just_its_hits(opensearch, index, options):
    found = cluster(opensearch, index, **options)
    assert found["clusters"] and found["exact_counts"] is True
    for one in [*every(found["clusters"]), found["rest"] | {"hits": found["unclustered"]}]:
        matches = clicked(opensearch, index, one["broad_filter"])
        assert len(matches) == one["estimated_total"]
        assert matches & window_ids(found) == ids(one["hits"])
        if options.get("packed"):
            assert clicked(opensearch, index, unpacked(one["packed_filter"])) == matches
        if found["window"] == found["total"] and "filter" in one:
            assert one["broad_filter"] == one["filter"]
    reached = set().union(*(clicked(opensearch, index, one["broad_filter"]) for one in found["clusters"]))
    rest = clicked(opensearch, index, found["rest"]["broad_filter"])
    assert not reached & rest and len(reached | rest) == found["total"] == 1_400


def test_topics_hardly_overlap_and_find_their_subject(opensearch, index):
    found = cluster(opensearch, index, window=300, granularity="coarse", packed=True)
    times, right = Counter(), 0
    for one in found["clusters"]:
        matches = clicked(opensearch, index, one["broad_filter"])
        [(subject, _)] = Counter(int(id) % 3 for id in ids(one["hits"])).most_common(1)
        times.update(matches)
        right += sum(int(id) % 3 == subject for id in matches)
        assert len(json.dumps(one["packed_filter"])) < 2_000
    assert Counter(times.values())[1] > 0.85 * len(times) and right > 0.8 * max(times.total(), 1_400)


def test_the_top_hits_have_true_filters_and_no_counts_unless_asked(opensearch, index):
    found = cluster(opensearch, index, {"query": corpus.QUERY})
    assert not {"rest", "exact_counts"} & found.keys()
    for one in found["clusters"]:
        assert "estimated_total" not in one
        assert clicked(opensearch, index, one["broad_filter"], corpus.QUERY) & window_ids(found) == ids(one["hits"])
    assert "rest" not in cluster(opensearch, index, window=50, counts=False)


@pytest.mark.parametrize(
    "search",
    [
        {"query": corpus.QUERY, "post_filter": SPAN},
        {"query": {"match": {"text": "guide tea lava"}}, "min_score": 0.9},
        {"query": SPAN, "collapse": {"field": "number"}, "sort": ["date"]},
    ],
)
def test_counts_keep_the_meaning_of_the_search(opensearch, index, search):
    found = cluster(opensearch, index, search, window=80, counts=True)
    for one in [*found["clusters"], found["rest"]]:
        both = {"bool": {"filter": [search.get("post_filter", {"match_all": {}}), one["broad_filter"]]}}
        body = search | {"post_filter": both, "track_total_hits": True}
        assert ok(opensearch, "POST", f"/{index}/_search", body)["hits"]["total"]["value"] == one["estimated_total"]


def test_counts_under_a_point_in_time(opensearch, index):
    with point_in_time(opensearch, index) as pit:
        found = cluster(opensearch, None, {"query": SPAN, "pit": {"id": pit}}, window=80, packed=True)
    assert all(
        len(clicked(opensearch, index, one["broad_filter"])) == one["estimated_total"] for one in found["clusters"]
    )


def test_too_many_matches_are_estimated(opensearch, index, monkeypatch):
    monkeypatch.setattr(counting, "MAX_EXACT", 700)
    found = cluster(opensearch, index, window=100, granularity="coarse")
    assert found["exact_counts"] is False
    for one in [*found["clusters"], found["rest"]]:
        true = len(clicked(opensearch, index, one["broad_filter"]))
        assert abs(one["estimated_total"] - true) <= 4 * true**0.5 + 2


@pytest.mark.parametrize("mapping", [{"type": "keyword"}, {"type": "text", "fields": {"whole": {"type": "keyword"}}}])
def test_a_cluster_for_a_value_of_the_context_field_counts_that_value(opensearch, make_index, mapping):
    channels = ["chat", "Chat", "chat", "live chat", "phone", ["phone", "chat"], None]
    documents = [one | {"channel": channels[one["number"] % 7]} for one in corpus.documents(800)]
    index = make_index(documents, {"properties": {"channel": mapping}})
    found = cluster(opensearch, index, window=200, context_field="channel")
    totals = {one["label"]: one["estimated_total"] for one in found["clusters"] if "context" in one}
    assert totals == {"chat": 400, "live chat": 100, "phone": 100}
    assert sum(one["estimated_total"] for one in [*found["clusters"], found["rest"]]) < 710


def test_text_that_cannot_be_searched_has_exact_filters(opensearch, make_index):
    index = make_index(corpus.documents(200), {"dynamic": False, "properties": {"number": {"type": "integer"}}})
    found = cluster(opensearch, index, window=40)
    assert all(
        (one["broad_filter"], one["estimated_total"]) == (one["filter"], one["size"]) for one in found["clusters"]
    )
    assert found["rest"]["estimated_total"] == 60 + len(found["unclustered"])


@pytest.mark.parametrize(
    ("mark", "warning"),
    [(b'"other_bucket"', "counts_failed"), (b'"_name"', "rules_failed"), (b'"mine"', "aggs_failed")],
)
def test_an_extra_search_that_loses_a_shard_gives_no_numbers(opensearch, index, mark, warning):
    def answer(request):
        response = request.relay(opensearch, accept_encoding="identity")
        if mark in request.body:
            return standin.reply(200, response.json | {"_shards": {"total": 2, "successful": 1, "failed": 1}})
        return response

    with standin.stand_in(answer) as upstream:
        found = cluster(upstream.url, index, window=80, packed=True, aggs={"mine": {"max": {"field": "number"}}})
    assert found["clusters"] and warning in warnings(found)
    for one in found["clusters"]:
        assert ("aggregations" in one, "estimated_total" in one) == (warning != "aggs_failed", warning == "aggs_failed")
        assert clicked(opensearch, index, one["broad_filter"]) & window_ids(found) == ids(one["hits"])


def test_there_are_no_counts_where_a_filter_would_change_the_matches(opensearch, index):
    found = cluster(opensearch, index, {"query": SPAN, "terminate_after": 100}, window=50)
    assert "counts_failed" in warnings(found) and "rest" not in found
