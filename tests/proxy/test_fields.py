"""Where text and dates are found, on real OpenSearch."""

import json
from datetime import UTC, datetime

import pytest

from es_cluster.search.request import read_request
from es_cluster.search.steps import Fetch
from es_cluster.search.window import Wanted, over_window
from tests.support import corpus
from tests.support.corpus import assert_grouped_by_subject, clustering, search_body, warnings
from tests.support.http import fetched, ok, point_in_time

TEXTS = [document["text"] for document in corpus.documents()]
TEXT = {"type": "text"}


def test_only_the_message_of_a_dynamically_mapped_log_is_read(proxy, make_index):
    lines = ["Connection to {} timed out", "User {} logged in", "Disk quota exceeded on volume {}"]
    documents = [
        {
            "@timestamp": f"2024-05-01T10:{n:02}:00Z",
            "level": ["info", "error"][n % 2],
            "message": lines[n % 3].format(f"node-{n}"),
            "host": {"name": f"web server {n % 4}"},
            "service": "the checkout service of the shop",
            "user_agent": f"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.{n} (KHTML, like Gecko) Chrome/{n}.0",
            "client": f"Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:{n}.0) Gecko/20100101 Firefox/{n}.0",
            "url": f"/api/orders/{n}?expand=items",
            "trace_id": f"{n * 7919:032x}",
        }
        for n in range(60)
    ]
    found = clustering(proxy, make_index(documents), {})
    assert (found["fields"], found["date_field"]) == (["message"], "@timestamp")
    assert_grouped_by_subject(found)


@pytest.mark.parametrize(
    ("mappings", "wrap", "fields"),
    [
        ({}, lambda text: {"parts": [{"text": "An introduction"}, {"text": text}]}, ["parts.text"]),
        ({"properties": {"parts": {"type": "nested"}}}, lambda text: {"parts": [{"text": text}]}, ["parts.text"]),
        ({}, lambda text: {"inhalt": text, "sku": "AB-1234"}, ["inhalt"]),
        ({}, lambda text: {"article.body": text}, ["article.body"]),
        ({"properties": {"note": {"type": "keyword"}}}, lambda text: {"note": text}, ["note"]),
        ({"dynamic": False, "properties": {"title": TEXT}}, lambda text: {"prose": text}, ["prose"]),
        ({"properties": {"text": {**TEXT, "copy_to": "all"}, "all": TEXT}}, lambda text: {"text": text}, ["text"]),
        ({}, lambda text: {"body": text, "body_html": text}, ["body"]),
        (
            {"_source": {"enabled": False}, "properties": {"text": {**TEXT, "store": True}}},
            lambda text: {"text": text},
            ["text"],
        ),
    ],
)
def test_prose_is_found_however_it_is_mapped(proxy, opensearch, make_index, mappings, wrap, fields):
    index = make_index(map(wrap, TEXTS), mappings)
    found = clustering(proxy, index, {})
    assert found["fields"] == fields
    assert_grouped_by_subject(found)
    cluster = found["clusters"][0]
    alike = ok(opensearch, "POST", f"/{index}/_count", {"query": {"bool": {"filter": cluster["broad_filter"]}}})
    assert cluster["size"] / 2 <= alike["count"] <= 12


@pytest.mark.parametrize(
    ("field", "read"), [("text.english", "text"), ("te*", "text"), ("other_name^3", "other_name^3")]
)
def test_a_named_field_may_be_a_multi_field_a_pattern_or_an_alias(proxy, make_index, field, read):
    english = {"english": {"type": "text", "analyzer": "english"}}
    mappings = {"properties": {"text": {**TEXT, "fields": english}, "other_name": {"type": "alias", "path": "text"}}}
    found = clustering(proxy, make_index(({"text": text} for text in TEXTS), mappings), {}, fields=[field])
    assert found["fields"] == [read]
    assert_grouped_by_subject(found)


def test_a_field_without_values_is_reported(proxy, guides, make_index):
    assert "missing_field" in warnings(clustering(proxy, guides, fields=["text", "absent"]))
    for index, options in ((guides, {"fields": ["absent"]}), (make_index([{"n": 1}, {"n": 2}]), {})):
        found = ok(proxy, "POST", f"/{index}/_search", search_body({}, **options))
        assert found["hits"]["hits"] and found["ext"]["clustering"]["error"]["type"] == "no_text"


def test_context_language_and_vectors_are_read_from_fields(proxy, make_index):
    documents = [
        {
            "text": text,
            "brand": ["Acme", "Zenith"][n % 2],
            "lang": "de",
            "embedding": [float(n % 3 == k) for k in range(3)],
        }
        for n, text in enumerate(TEXTS)
    ]
    index = make_index(documents)
    branded = clustering(proxy, index, {}, context_field="brand.keyword")
    assert branded["clusters"] and all(
        len({int(hit["_id"]) % 2 for hit in c["hits"]}) == 1 for c in branded["clusters"]
    )
    assert clustering(proxy, index, {}, language_field="lang")["language"] == "de"
    embedded = clustering(proxy, index, {}, vector_field="embedding")
    assert_grouped_by_subject(embedded)
    assert "missing_field" not in warnings(embedded)


@pytest.mark.parametrize(
    ("mapping", "value", "options"),
    [
        ({"type": "date", "format": "dd/MM/yyyy HH:mm"}, "05/03/2021 10:30", {}),
        ({"type": "date", "format": "epoch_second"}, 1614940200, {}),
        ({"type": "date_nanos"}, "2021-03-05T11:30:00.000000001+01:00", {}),
        ({"type": "keyword"}, "2021-03-05T10:30:00Z", {"date_field": "when"}),
        ({"type": "long"}, 1614940200000, {"date_field": "when"}),
    ],
)
def test_dates_are_read_however_they_are_stored(opensearch, make_index, mapping, value, options):
    index = make_index([{"text": TEXTS[0], "when": value}], {"properties": {"when": mapping}})
    steps = over_window(read_request(index, {}, {}), Wanted(dated=True, **options), lambda _, window: window)
    step = next(steps)
    while isinstance(step, Fetch):
        step = steps.send(fetched(opensearch, step))
    [document] = step.function(None, *step.arguments).outcome.documents
    assert document.date == datetime(2021, 3, 5, 10, 30, tzinfo=UTC)


@pytest.mark.parametrize(("title", "text"), [("title", "text"), ("zeile", "zusammenfassung")])
def test_prose_is_found_among_over_a_thousand_strings(proxy, make_index, title, text):
    documents = [
        {f"attr{k}": f"value {k * n}" for k in range(1100)}
        | {title: f"Notes on {one['text'][11:45]}", text: one["text"] * 6}
        for n, one in enumerate(corpus.documents(12))
    ]
    found = clustering(proxy, make_index(documents, {"dynamic": False}), {})
    assert found["fields"] == [f"{title}^2", text]


def test_events_have_dates_and_stages(proxy, guides):
    events = clustering(proxy, guides, method="events", hits_per_cluster=1)["clusters"]
    assert events and all("2020-01-01T00:00:00Z" <= event["start"] <= event["end"] < "2020-03" for event in events)
    assert all(len(stage["hits"]) == 1 <= stage["size"] for event in events for stage in event["stages"])


def test_huge_documents_are_clustered_from_capped_text(start_proxy, opensearch, make_index):
    documents = [
        {"text": f"{corpus.sentence(subject, n)} " * 16_000} for n, subject in enumerate([*corpus.SUBJECTS] * 3)
    ]
    assert len(json.dumps(documents[0])) > 1_000_000
    index = make_index(documents, {"properties": {"text": {"type": "text", "index_options": "docs"}}})
    small = start_proxy(opensearch, max_window_bytes=3_000_000)
    search = {"size": 0}
    found = clustering(small, index, search)
    assert found["window"] == 9 and "text_truncated" in warnings(found)
    assert_grouped_by_subject(found)
    assert "text_truncated" in warnings(clustering(small, index, search, window=2))
    whole = clustering(small, index, search, hit_fields=["text"], hits_per_cluster=0)
    assert whole["window"] < 3 and "window_shrunk" in warnings(whole)


@pytest.mark.parametrize("kind", ["text", "keyword"])
@pytest.mark.parametrize(
    "lines", [["disk is full"], ["GET 200 {}", "PUT 503 {}"], ["ready", "stopped"], ["{} 17 0x3f"]]
)
def test_a_logs_message_is_read_however_dull_it_is(proxy, make_index, kind, lines):
    documents = [
        {"message": lines[n % len(lines)].format(n), "note": f"the shop's web server in rack {n}"} for n in range(30)
    ]
    index = make_index(documents, {"properties": {"message": {"type": kind}, "note": TEXT}})
    assert clustering(proxy, index, {}, method="logs")["fields"] == ["message"]


def test_an_unusable_vector_costs_only_a_warning(proxy, opensearch, make_index):
    documents = [{"text": text, "v": [float(n % 3 == k) for k in range(3)]} for n, text in enumerate(TEXTS)]
    index = make_index([*documents, {"text": TEXTS[0], "v": [1.0]}], {"dynamic": False, "properties": {"text": TEXT}})
    ok(opensearch, "PUT", f"/{index}/_doc/39?refresh=true", b'{"text": "Green tea", "v": [1e400, 0, 0]}')
    with point_in_time(opensearch, index) as pit:  # the whole `_source` is then fetched, as it was written
        found = ok(proxy, "POST", "/_search", search_body({"pit": {"id": pit}}, vector_field="v"))["ext"]["clustering"]
    assert found["window"] == 38 and found["clusters"] and "unusable_vectors" in warnings(found)
