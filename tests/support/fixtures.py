"""Fixtures for tests that speak HTTP. A `module_` fixture is the same as its namesake, and lasts for a module."""

import contextlib
import uuid

import pytest

from tests.support import corpus
from tests.support.http import call, ok
from tests.support.process import proxy_process


def index_name():
    return f"es-cluster-test-{uuid.uuid4().hex[:12]}"


@contextlib.contextmanager
def indices(url):
    """Yields `make(documents, mappings=None, settings=None, name=None) -> name`, and deletes what that made.

    A document's `_id` and `_routing` keys are taken as such; the default id is its position.
    """
    made = []

    def make(documents=(), mappings=None, settings=None, name=None):
        name = name or index_name()
        made.append(name)
        settings = {"number_of_shards": 1, "number_of_replicas": 0} | (settings or {})
        ok(url, "PUT", f"/{name}", {"settings": settings, "mappings": mappings or {}})
        lines = []
        for position, document in enumerate(documents):
            source = dict(document)
            action = {"_id": source.pop("_id", str(position))}
            if "_routing" in source:
                action["routing"] = source.pop("_routing")
            lines += [{"index": action}, source]
        if lines:
            loaded = ok(url, "POST", f"/{name}/_bulk?refresh=true", lines)
            assert not loaded["errors"], next(item for item in loaded["items"] if "error" in item["index"])
        return name

    try:
        yield make
    finally:
        for name in made:
            call(url, "DELETE", f"/{name}")


@contextlib.contextmanager
def _proxies():
    with contextlib.ExitStack() as stack:
        yield lambda upstream, **settings: stack.enter_context(proxy_process(upstream, **settings)).url


@pytest.fixture
def make_index(opensearch):
    """Makes a uniquely named index of documents, deleted afterwards; see `indices`."""
    with indices(opensearch) as make:
        yield make


@pytest.fixture(scope="module")
def module_make_index(opensearch):
    with indices(opensearch) as make:
        yield make


@pytest.fixture
def start_proxy():
    """`start_proxy(upstream, **settings)` gives the URL of a real proxy, stopped afterwards."""
    with _proxies() as start:
        yield start


@pytest.fixture(scope="module")
def module_start_proxy():
    with _proxies() as start:
        yield start


@pytest.fixture(scope="session")
def proxy(opensearch):
    """The URL of a real proxy in front of OpenSearch, shared by all tests."""
    with proxy_process(opensearch) as started:
        yield started.url


@pytest.fixture(scope="session")
def guides(opensearch):
    """An index of `corpus.documents()`, which no test may change."""
    with indices(opensearch) as make:
        yield make(corpus.documents(), corpus.MAPPINGS, {"number_of_shards": 2})
