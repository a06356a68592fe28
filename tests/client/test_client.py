"""`Client` gives the proxy's answers with no proxy."""

import asyncio
from datetime import UTC, datetime

import opensearchpy
import pytest
from elasticsearch import AsyncElasticsearch, Elasticsearch, NotFoundError

from es_cluster.client import Client, Connection, UpstreamError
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


def test_a_connection_logs_in_and_names_no_password():
    with stand_in(lambda _: reply()) as upstream:
        Connection(upstream.url.replace("//", "//ann:secret@") + "/prefix").send("GET", "/_doc/..")
        Connection(upstream.url, api_key="abc").send("GET", "/", {"a&": "b c+é,*"})
    sent = [(request.target, request.headers["Authorization"]) for request in upstream.requests]
    assert sent == [("/prefix/_doc/..", "Basic YW5uOnNlY3JldA=="), ("/?a%26=b%20c%2B%C3%A9,*", "ApiKey abc")]
    with pytest.raises(UpstreamError) as raised:
        Client(f"http://ann:secret@127.0.0.1:{free_port()}").search(index="n", clustering={})
    assert raised.value.status is None and "secret" not in str(raised.value)


def test_an_async_client_is_refused():
    with pytest.raises(TypeError, match="synchronous"):
        Client(AsyncElasticsearch("http://127.0.0.1:1"))
