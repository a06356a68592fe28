"""Fixtures that every part of the suite shares."""

import os
import shutil

import pytest
from hypothesis import settings

from tests.support import opensearch as nodes

pytest_plugins = ["tests.support.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def opensearch():
    """The URL of a real cluster. Tests touch only indices that they made, named `es-cluster-test-*`."""
    if url := os.environ.get("ES_CLUSTER_TEST_UPSTREAM"):
        yield url.rstrip("/")
    elif shutil.which("micromamba"):
        with nodes.node() as url:
            yield url
    else:
        pytest.skip("needs OpenSearch: put micromamba on PATH, or set ES_CLUSTER_TEST_UPSTREAM")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"nothing may be skipped in CI: {report.longrepr}"
    return report
