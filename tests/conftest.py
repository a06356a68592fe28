"""The search engine that the tests run against, and the marker for tests that only one engine can run."""

import os
import shutil

import pytest
from hypothesis import settings

from tests.support import elasticsearch as elasticsearch_nodes
from tests.support import opensearch as opensearch_nodes
from tests.support.http import ok

pytest_plugins = ["tests.support.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

UPSTREAM = os.environ.get("ES_CLUSTER_TEST_UPSTREAM", "").rstrip("/")
_ENGINE = pytest.StashKey[str]()


def pytest_addoption(parser):
    parser.addoption(
        "--engine",
        choices=["opensearch", "elasticsearch-8", "elasticsearch-9"],
        default="opensearch",
        help="The server to start, unless ES_CLUSTER_TEST_UPSTREAM names one that is running.",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "only_on(engine, reason): needs `opensearch` or `elasticsearch`, and says why")
    config.addinivalue_line("markers", "server: set on every test that uses the search engine")
    config.addinivalue_line("markers", "browser: set on every test that uses the browser")
    if UPSTREAM:
        config.stash[_ENGINE] = ok(UPSTREAM, "GET", "/")["version"].get("distribution", "elasticsearch")
    else:
        config.stash[_ENGINE] = config.option.engine.partition("-")[0]


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses by marker
def pytest_collection_modifyitems(config, items):
    for item in items:
        for fixture, marker in (("opensearch", "server"), ("engine_name", "server"), ("browser", "browser")):
            if fixture in item.fixturenames:
                item.add_marker(marker)
    others = [item for item in items if _needed_engine(item) not in (None, config.stash[_ENGINE])]
    config.hook.pytest_deselected(items=others)
    items[:] = [item for item in items if item not in others]


def _needed_engine(item):
    if marker := item.get_closest_marker("only_on"):
        engine, _reason = (*marker.args, *marker.kwargs.values())
        assert engine in ("opensearch", "elasticsearch"), f"{item.nodeid}: there is no engine called {engine}"
        item.add_marker("server")
        return engine
    return None


@pytest.fixture(scope="session")
def engine_name(pytestconfig):
    """Which engine the tests run against: "opensearch" or "elasticsearch"."""
    return pytestconfig.stash[_ENGINE]


@pytest.fixture(scope="session")
def opensearch(engine_name, pytestconfig):
    """The URL of a real cluster, of either engine. Tests touch only indices that they made, `es-cluster-test-*`."""
    if UPSTREAM:
        yield UPSTREAM
        return
    for tool in ["micromamba"] + ["mvn"] * (engine_name == "elasticsearch"):
        if not shutil.which(tool):
            pytest.skip(f"needs a search engine: put {tool} on PATH, or set ES_CLUSTER_TEST_UPSTREAM")
    major = pytestconfig.option.engine.partition("-")[2]
    with elasticsearch_nodes.node(int(major)) if major else opensearch_nodes.node() as url:
        yield url


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"nothing may be skipped in CI: {report.longrepr}"
    return report
