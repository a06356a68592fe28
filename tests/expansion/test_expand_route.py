"""`_expand`, through the proxy on real OpenSearch and on the embedded engine."""

import pytest

from es_cluster import embedded, files
from es_cluster.client import Client
from tests.expansion import texts
from tests.expansion.replies import expansion, ids, sources, terms, warned
from tests.support.http import call, ok


def test_the_query_is_ready_to_run(proxy, direct, news):
    reply = ok(proxy, "GET", f"/{news}/_expand?q=spill")
    assert set(terms(reply, 10)) == texts.vocabulary("spill")
    assert sources(direct(reply["query"]), "subject") == ["spill"] * (texts.NAMED + texts.UNNAMED)


def test_options_come_in_the_url_or_the_body(proxy, news):
    in_url = ok(proxy, "GET", f"/{news}/_expand?q=jaguar&context=car&max_terms=4&weight=0.5&fields=title%5E2,text")
    options = {"q": "jaguar", "context": "car", "max_terms": 4, "weight": 0.5, "fields": ["title^2", "text"]}
    assert in_url | {"took": 0} == ok(proxy, "POST", f"/{news}/_expand", options) | {"took": 0}
    assert len(set(terms(in_url)) & texts.vocabulary("car")) == 4


def test_the_filter_holds_for_the_feedback_and_for_the_query(proxy, direct, news):
    reply = ok(proxy, "POST", f"/{news}/_expand", {"q": "jaguar", "filter": {"term": {"subject": "cat"}}})
    assert not set(terms(reply)) & texts.vocabulary("car")
    assert set(sources(direct(reply["query"]), "subject")) == {"cat"}


def test_q_is_words_not_syntax(proxy, news):
    reply = ok(proxy, "POST", f"/{news}/_expand", {"q": 'spill: (what "of / it?'})
    assert "tanker" in terms(reply)


def test_with_no_hits_the_query_is_the_plain_one(proxy, direct, news):
    reply = ok(proxy, "GET", f"/{news}/_expand?q=zeppelin")
    assert (terms(reply), warned(reply), ids(direct(reply["query"]))) == ([], ["no_hits"], [])


@pytest.mark.parametrize("kind", ["text", "keyword"])
def test_a_name_is_found_in_a_field_of_authors_and_is_not_widened(proxy, direct, make_index, kind):
    by = {True: ["Ona Gambitt", "B. Lund"], False: ["Ona Vesk"]}
    documents = [d | {"authors": by[d["subject"] == "spill" and d["named"]]} for d in texts.documents()]
    index = make_index(documents, {"properties": {"authors": {"type": kind}}})
    reply = ok(proxy, "GET", f"/{index}/_expand?q=Ona+Gambitt")
    assert "spill" in terms(reply, 3)
    assert warned(reply) == ["not_widened"]
    assert sources(direct(reply["query"], index=index), "subject") == ["spill"] * texts.NAMED


def test_text_inside_nested_objects_is_expanded(proxy, direct, make_index):
    mappings = {"properties": {"parts": {"type": "nested", "properties": {"text": {"type": "text"}}}}}
    index = make_index([{"parts": [{"text": d["text"]}], "subject": d["subject"]} for d in texts.documents()], mappings)
    reply = ok(proxy, "GET", f"/{index}/_expand?q=gambit")
    found = sources(direct(reply["query"], index=index), "subject")
    assert set(found) == {"chess"}
    assert len(found) > texts.NAMED


def test_a_long_query_on_an_index_of_many_fields_stays_under_the_clause_limit(proxy, direct, make_index):
    labels = {f"label_{chr(97 + n // 26)}{chr(97 + n % 26)}x": "none" for n in range(90)}
    index = make_index([document | labels for document in texts.documents()])
    reply = ok(proxy, "POST", f"/{index}/_expand", {"q": "spill " + " ".join(f"word{n}" for n in range(20))})
    assert set(sources(direct(reply["query"], index=index), "subject")) == {"spill"}


@pytest.mark.parametrize(
    ("url", "body", "named"),
    [
        ("", None, "[q]"),
        ("?q=+", None, "[q]"),
        ("", {"q": ["spill"]}, "[q]"),
        ("", {"q": "spill " * 2_000}, "[q]"),
        ("", {"q": "spill " * 600}, "[q]: too many words"),
        ("?q=spill&similarity=collection", None, "[similarity]"),
        ("?q=spill&max_terms=many", None, "[max_terms]"),
        ("?q=spill&weight=2", None, "[weight]"),
        ("?q=spill&max_term=2", None, "[max_term]"),
        ("", {"q": "spill", "mode": "widen"}, "[mode]"),
        ("", {"q": "spill", "filter": "region:north"}, "[filter]"),
        ("", {"q": "spill", "filter": {"tern": {"region": "north"}}}, "[tern]"),
    ],
)
def test_bad_input_is_a_400_that_names_it(proxy, news, url, body, named):
    response = call(proxy, "POST", f"/{news}/_expand{url}", body)
    assert response.status == 400
    assert named in response.body.decode()


def test_a_missing_index_is_the_upstreams_404(proxy):
    response = call(proxy, "GET", "/es-cluster-test-missing/_expand?q=spill")
    assert (response.status, response.json["error"]["type"]) == (404, "index_not_found_exception")


def test_the_embedded_engine_gives_what_opensearch_does(opensearch, make_index):
    sample = files.read(files.SAMPLE)
    index = make_index([{"_id": record.id, **record.source} for record in sample], sample.mapping("english"))
    search = {"index": index, "size": 500, "query": {"match": {"text": "strike"}}, "expansion": {}}
    real = Client(opensearch, word_vectors="off").search(**search)
    with embedded.running(embedded.Index(index, files.read(files.SAMPLE), "english")) as url:
        ours = Client(url, word_vectors="off").search(**search)
    assert expansion(ours)["mode"] == "widen"
    assert len(set(terms(ours, 10)) & set(terms(real, 20))) >= 8
    assert expansion(ours)["original_total"] == expansion(real)["original_total"]
    assert len(set(ids(ours)) & set(ids(real))) >= 0.85 * len(set(ids(ours)) | set(ids(real)))


def test_a_misspelt_word_is_corrected_where_there_is_no_suggester():
    with embedded.running(embedded.Index("sample", files.read(files.SAMPLE), "english")) as url:
        assert terms(Client(url, word_vectors="off").expand(index="sample", q="floood")) == ["flood"]
