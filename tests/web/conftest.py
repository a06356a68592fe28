import pytest

from es_cluster import files
from tests.support.browser import browser, page  # noqa: F401
from tests.support.fixtures import indices
from tests.support.http import ok
from tests.web.explorer import Explorer


@pytest.fixture(scope="session")
def stories():
    """The bundled sample, by id."""
    return {document.id: document.source for document in files.read(files.SAMPLE)}


@pytest.fixture(scope="session")
def news(opensearch, stories):
    """An index of the bundled sample."""
    text, keyword = {"type": "text", "analyzer": "english"}, {"type": "keyword"}
    fields = {"title": text, "text": text, "date": {"type": "date"}, "section": keyword, "place": keyword}
    with indices(opensearch) as make:
        yield make([{"_id": key, **story} for key, story in stories.items()], {"dynamic": False, "properties": fields})


@pytest.fixture
def ask(proxy, news):
    """The API's own answer to a search of the sample: what the page should show."""

    def clustering(words, **options):
        query = {"multi_match": {"query": words, "fields": ["title^2", "text"], "type": "most_fields"}}
        return ok(proxy, "POST", f"/{news}/_search", {"query": query, "ext": {"clustering": options}})["ext"][
            "clustering"
        ]

    return clustering


@pytest.fixture
def ui(page, proxy):  # noqa: F811
    """The explorer, on the real proxy. Breaking the content security policy, or calling elsewhere, fails the test."""
    faults = []
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    page.emulate_media(reduced_motion="reduce")
    yield Explorer(page, proxy)
    assert not faults
