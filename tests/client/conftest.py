import pytest

from tests.support.standin import as_elasticsearch, stand_in


@pytest.fixture(scope="module")
def elasticsearch(opensearch):
    """The URL of OpenSearch behind an adapter with Elasticsearch's manners, which the official clients insist on."""
    with stand_in(as_elasticsearch(opensearch)) as adapter:
        yield adapter.url
