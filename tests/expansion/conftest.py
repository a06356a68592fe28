import pytest

from tests.expansion import texts
from tests.support.http import ok


@pytest.fixture(scope="module")
def news(module_make_index):
    return module_make_index(texts.documents(), texts.MAPPINGS)


@pytest.fixture
def search(proxy, news):
    """An expanded search through the proxy. Keywords join the body, but `options` are the expansion's."""

    def search(query, options=None, *, index=news, url="", **body):
        body = {"size": 200, "query": query, "ext": {"expansion": options or {}}} | body
        reply = ok(
            proxy, "POST", f"/{index}/_search{url}", {key: item for key, item in body.items() if item is not None}
        )
        assert "error" not in reply["ext"]["expansion"], reply["ext"]
        return reply

    return search


@pytest.fixture
def direct(opensearch, news):
    def direct(query, *, index=news, **body):
        return ok(opensearch, "POST", f"/{index}/_search", {"size": 200, "query": query} | body)

    return direct
