import pytest

from tests.support.http import ok
from tests.support.standin import as_elasticsearch, stand_in


@pytest.fixture(scope="module")
def elasticsearch(opensearch, engine_name):
    """A URL that official clients of version 9 accept: that of Elasticsearch 9, or an adapter before another server."""
    if engine_name == "elasticsearch" and not ok(opensearch, "GET", "/")["version"]["number"].startswith("8."):
        yield opensearch
        return

    def answer(request):
        response = as_elasticsearch(opensearch)(request)
        del response.headers["X-Elastic-Product"]  # Elasticsearch 8 has sent one too
        response.headers["X-Elastic-Product"] = "Elasticsearch"
        return response

    with stand_in(answer) as adapter:
        yield adapter.url
