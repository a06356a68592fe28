"""`Client` gives the proxy's answers with no proxy."""

import asyncio
from datetime import UTC, datetime

import opensearchpy
import pytest
from elasticsearch import AsyncElasticsearch, Elasticsearch, ElasticsearchWarning, NotFoundError

from es_cluster.client import Client, UpstreamError, connect
from es_cluster.options import OptionError
from tests.support.corpus import QUERY, search_body, timeless, warnings
from tests.support.http import ok
from tests.support.opensearch import free_port
from tests.support.standin import reply, stand_in

NOT_FOUND = {"elasticsearch": NotFoundError, "opensearch": opensearchpy.NotFoundError, "url": UpstreamError}


@pytest.fixture(params=list(NOT_FOUND))
def kind(request):
    return request.param


@pytest.fixture
def client(kind, opensearch, elasticsearch):
    wrapped = {
        "elasticsearch": Elasticsearch(elasticsearch, request_timeout=100),
        "opensearch": opensearchpy.OpenSearch(opensearch, timeout=100),
        "url": opensearch,
    }
    return Client(wrapped[kind], word_vectors="off")


def test_a_clustered_search_is_the_proxys(client, proxy, guides):
    options = {"aggs": {"n": {"max": {"field": "number"}}}, "hit_fields": ["title"]}
    found = client.search(
        index=[guides], query=QUERY, from_=2, size=3, source=False, request_cache=False, clustering=options
    )
    body = search_body({"query": QUERY, "from": 2, "size": 3, "_source": False}, **options)
    assert timeless(found) == timeless(ok(proxy, "POST", f"/{guides}/_search", body))
    assert found["ext"]["clustering"]["clusters"]


def test_expansion_is_the_proxys(client, proxy, guides):
    found = client.expand(index=guides, q="magma", max_terms=4, filter=QUERY)
    assert timeless(found) == timeless(
        ok(proxy, "POST", f"/{guides}/_expand", {"q": "magma", "max_terms": 4, "filter": QUERY})
    )
    assert found["terms"]
    widened = client.search(index=guides, q="magma", df="text", expansion={})
    assert widened["hits"]["total"]["value"] > widened["ext"]["expansion"]["original_total"]


def test_the_clients_own_spellings(client, guides):
    span = {"range": {"date": {"lt": datetime(2020, 1, 10, tzinfo=UTC)}}}
    found = client.search(
        index=guides, body={"query": span}, sort="number:desc", source_includes=["number"], clustering={}
    )
    assert [hit["_source"] for hit in found["hits"]["hits"]] == [{"number": n} for n in range(8, -1, -1)]
    assert found["ext"]["clustering"]["window"] == 9
    assert client.search(index=guides, size=0, filter_path=["hits.total.value"]) == {"hits": {"total": {"value": 36}}}


def test_errors(client, kind, guides):
    for call in (client.search, client.expand):
        with pytest.raises(NOT_FOUND[kind]):
            call(index=f"{guides}-absent", q="tea", **({"clustering": {}} if call == client.search else {}))
    with pytest.raises(OptionError, match="windw"):
        client.search(index=guides, clustering={"windw": 1})
    with pytest.raises(OptionError, match="aggs"):
        client.search(index=guides, clustering={"aggs": {"n": {"no_such_kind": {}}}})
    with pytest.raises(OptionError, match=r"pass it as clustering=\{'context'"):
        client.search(index=guides, q="tea", context="kettle")
    found = client.search(index=guides, clustering={"fields": ["absent"]})
    assert found["hits"]["hits"] and found["ext"]["clustering"]["error"]["type"] == "no_text"


def test_it_works_inside_an_event_loop(opensearch, guides):
    async def in_a_notebook():
        return Client(opensearch, word_vectors="off").search(index=guides, clustering={})

    assert asyncio.run(in_a_notebook())["ext"]["clustering"]["clusters"]


def test_the_word_vectors_are_those_that_the_environment_names(opensearch, guides, monkeypatch, tmp_path):
    monkeypatch.setenv("ES_CLUSTER_WORD_VECTORS", str(tmp_path))
    assert "no_word_vectors" in warnings(Client(opensearch).search(index=guides, clustering={})["ext"]["clustering"])


def test_rules(opensearch, guides):
    client = Client(opensearch, word_vectors="off", rules=[{"index": "*", "clustering": {"window": 5}}])
    assert client.search(index=guides, clustering={})["ext"]["clustering"]["window"] == 5


def test_a_url_logs_in_asks_for_plain_json_and_names_no_password():
    with stand_in(lambda _: reply()) as upstream:
        Client(upstream.url.replace("//", "//ann:secret@") + "/prefix").search(index="n")
        connect(upstream.url, api_key="abc").bulk(operations=[{}])
    sent = [
        (request.target, request.headers["Authorization"], request.headers["Content-Type"])
        for request in upstream.requests
    ]
    assert sent == [
        ("/prefix/n/_search", "Basic YW5uOnNlY3JldA==", "application/json"),
        ("/_bulk", "ApiKey abc", "application/x-ndjson"),
    ]
    with pytest.raises(UpstreamError) as raised:
        Client(f"http://ann:secret@127.0.0.1:{free_port()}").search(index="n", clustering={})
    assert raised.value.status is None and "secret" not in str(raised.value)


@pytest.mark.parametrize("kind", ["elasticsearch", "opensearch"])
def test_an_asynchronous_client_is_awaited(kind, opensearch, elasticsearch, guides):
    plain = Client(opensearch, word_vectors="off")
    search = {"index": guides, "query": QUERY, "clustering": {}}

    async def calls():
        async with (
            AsyncElasticsearch(elasticsearch, request_timeout=100)
            if kind == "elasticsearch"
            else opensearchpy.AsyncOpenSearch(opensearch, timeout=100)
        ) as wrapped:
            client = Client(wrapped, word_vectors="off")
            with pytest.raises(NOT_FOUND[kind]):
                await client.search(index=f"{guides}-absent", clustering={})
            return await asyncio.gather(
                client.search(**search), client.search(index=guides, size=0), client.expand(index=guides, q="magma")
            )

    expected = [plain.search(**search), plain.search(index=guides, size=0), plain.expand(index=guides, q="magma")]
    assert timeless(asyncio.run(calls())) == timeless(expected)


def test_the_field_topic_and_its_warnings(client, proxy, guides):
    search = {"query": QUERY, "aggs": {"topics": {"terms": {"field": "_topic"}}}}
    found = client.search(index=guides, **search)
    assert found["aggregations"]["topics"]["buckets"]
    assert timeless(found) == timeless(ok(proxy, "POST", f"/{guides}/_search", search))
    with pytest.warns(ElasticsearchWarning, match="no such label"):
        gone = client.search(index=guides, query=QUERY, post_filter={"term": {"_topic": "no such label"}})
    assert not gone["hits"]["hits"]
