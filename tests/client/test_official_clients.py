"""The official clients, unchanged, through the proxy."""

import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from opensearchpy import OpenSearch, helpers

from tests.support import corpus
from tests.support.packages import from_npm, from_pypi

HERE = Path(__file__).parent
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


def run(*command, **variables):
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("major", [8, 9])
def test_python(front, make_index, major):
    folder = from_pypi(f"elasticsearch=={major}.*", f"elastic-transport=={major}.*")
    seen = run(
        sys.executable, HERE / "official_python.py", front, make_index(corpus.documents()), PYTHONPATH=str(folder)
    )
    assert seen == EXPECTED | {"version": major}


def test_javascript(front, make_index):
    folder = from_npm("@elastic/elasticsearch@9.1.1")
    seen = run("node", HERE / "official_javascript.cjs", front, make_index(corpus.documents()), NODE_PATH=str(folder))
    assert seen == EXPECTED


def test_opensearch_py(proxy, make_index):
    index = make_index(corpus.documents())
    client = OpenSearch(proxy, http_compress=True, sniff_on_start=True, sniff_timeout=60, timeout=100)
    assert {node.port for node in client.transport.connection_pool.connections} == {urlsplit(proxy).port}
    corpus.assert_grouped_by_subject(client.search(index=index, body=corpus.search_body())["ext"]["clustering"])
    assert helpers.bulk(client, ({"_index": index, "text": "more"} for _ in range(30)), refresh=True)[0] == 30
    assert sum(1 for _ in helpers.scan(client, index=index, size=7)) == 66
