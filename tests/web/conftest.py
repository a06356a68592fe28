import random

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


@pytest.fixture(scope="session")
def tickets(opensearch):
    """Two weeks of model-written messages on three subjects. Kettles are complained of only in the second week."""
    subjects = [
        ["refund for my invoice has not been paid", "still waiting for the invoice refund", "invoice refund is late"],
        ["parcel delivery was missed by the courier", "courier lost my parcel delivery", "parcel courier came late"],
        ["kettle leaks boiling water", "boiling water leaks from the kettle lid", "my kettle leaks water"],
    ]
    chance, documents = random.Random(3), []
    for day in range(1, 15):
        for texts in subjects[: 2 + (day > 7)] * 8:
            text = f"{chance.choice(['Hello', 'Sorry', 'Hi', 'Please help'])}, {chance.choice(texts)}"
            documents.append({"text": text, "date": f"2026-03-{day:02}T{chance.randrange(24):02}:30:00Z"})
    with indices(opensearch) as make:
        yield make(documents, {"properties": {"text": {"type": "text"}, "date": {"type": "date"}}})
