import pytest

from tests.support.standin import as_elasticsearch, stand_in


@pytest.fixture(scope="module")
def elasticsearch(opensearch, engine_name):
    """A URL that the official clients accept: Elasticsearch's own, or OpenSearch's behind an adapter."""
    if engine_name == "elasticsearch":
        yield opensearch
        return
    with stand_in(as_elasticsearch(opensearch)) as adapter:
        yield adapter.url
