"""The official clients, unchanged, through the proxy."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from opensearchpy import OpenSearch, helpers

from es_cluster import files
from tests.support import corpus
from tests.support.http import ok
from tests.support.packages import built_with_go, from_maven, from_npm, from_pypi
from tests.support.process import ROOT

HERE = Path(__file__).parent
JAVASCRIPT = "@elastic/elasticsearch@9.1.1"
JAVA = "co.elastic.clients:elasticsearch-java:9.5.6"
GO = "github.com/elastic/go-elasticsearch/v9@v9.5.3"
COMPILES_GO = pytest.mark.timeout(900)  # the first build of the typed client takes two minutes of one core
EXPECTED = {
    "window": 36,
    "bulk": 30,
    "scan": 66,
    "msearch": 36,
    "async": 36,
    "error": "illegal_argument_exception",
    "sniffed": True,
}


@pytest.fixture(scope="module")
def front(module_start_proxy, elasticsearch):
    return module_start_proxy(elasticsearch)


def printed_by(*command, **variables):
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run(*command, **variables):
    return json.loads(printed_by(*command, **variables))


def command_for(source):
    """How to run a program that uses the official client of its language."""
    if source.suffix == ".java":
        return ["java", "-XX:TieredStopAtLevel=1", "-cp", from_maven(JAVA), source]
    if source.suffix == ".go":
        return [built_with_go(source, GO)]
    return (
        ["env", f"NODE_PATH={from_npm(JAVASCRIPT)}", "node", source]
        if source.suffix == ".js"
        else [sys.executable, source]
    )


@pytest.mark.parametrize("major", [8, 9])
def test_python(front, make_index, major):
    folder = from_pypi(f"elasticsearch=={major}.*", f"elastic-transport=={major}.*")
    seen = run(
        sys.executable, HERE / "official_python.py", front, make_index(corpus.documents()), PYTHONPATH=str(folder)
    )
    assert seen == EXPECTED | {"version": major}


def test_javascript(front, make_index):
    folder = from_npm(JAVASCRIPT)
    seen = run("node", HERE / "official_javascript.cjs", front, make_index(corpus.documents()), NODE_PATH=str(folder))
    assert seen == EXPECTED


def test_opensearch_py(proxy, make_index):
    index = make_index(corpus.documents())
    client = OpenSearch(proxy, http_compress=True, sniff_on_start=True, sniff_timeout=60, timeout=100)
    assert {node.port for node in client.transport.connection_pool.connections} == {urlsplit(proxy).port}
    corpus.assert_grouped_by_subject(client.search(index=index, body=corpus.search_body())["ext"]["clustering"])
    assert helpers.bulk(client, ({"_index": index, "text": "more"} for _ in range(30)), refresh=True)[0] == 30
    assert sum(1 for _ in helpers.scan(client, index=index, size=7)) == 66


@pytest.fixture(scope="module")
def front_with_a_rule(module_start_proxy, elasticsearch):
    return module_start_proxy(elasticsearch, rules=[{"index": "es-cluster-test-*", "cluster": True, "expand": True}])


@COMPILES_GO
@pytest.mark.parametrize("program", ["OfficialJava.java", "official_go.go"])
def test_a_typed_client_that_asks_for_nothing_works_even_under_a_rule(
    front, front_with_a_rule, make_index, tmp_path, program
):
    command = command_for(Path(shutil.copy(HERE / program, tmp_path)))
    index = make_index(corpus.documents(), corpus.MAPPINGS)
    assert "clustering" in ok(front_with_a_rule, "POST", f"/{index}/_search", {"query": corpus.QUERY})["ext"]
    expected = {"bulk": 30, "get": "more", "total": 36, "hits": 10, "buckets": 3, "msearch": 36}
    for proxy in (front, front_with_a_rule):
        assert run(*command, proxy, index) == expected | {"error": "index_not_found_exception"}


@pytest.fixture(scope="module")
def news(module_make_index):
    sample = files.read(files.SAMPLE)
    return module_make_index([{"_id": record.id, **record.source} for record in sample], sample.mapping("english"))


@COMPILES_GO
@pytest.mark.parametrize(("language", "suffix"), [("python", "py"), ("js", "js"), ("java", "java"), ("go", "go")])
def test_the_manuals_example_gets_the_facet_a_click_and_the_full_reply(front, news, tmp_path, language, suffix):
    code, *_ = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs/clients.md").read_text("utf-8"), re.S | re.M)
    source = tmp_path / f"Topics.{suffix}"
    source.write_text(code.replace("http://localhost:9280", front).replace("news", news))

    search = {"query": {"match": {"text": "mercury"}}, "aggs": {"topics": {"terms": {"field": "_topic"}}}}
    reply = ok(front, "POST", f"/{news}/_search", search)
    topics = reply["aggregations"]["topics"]["buckets"]
    assert len(topics) > 1
    assert printed_by(*command_for(source)).splitlines() == [
        *(f"{topic['doc_count']} {topic['key']}" for topic in topics),
        f"The first topic has {topics[0]['doc_count']} hits",
        f"Clustered {reply['hits']['total']['value']} hits",
    ]
