"""The same documents in the embedded engine and in a real cluster."""

import json

import pytest

from es_cluster import embedded, files
from tests.support.fixtures import index_name, indices
from tests.support.http import call, ok

NAME = index_name()


class Engine:
    def __init__(self, url, name):
        self.url, self.name = url, name

    def send(self, method, path, body=None):
        response = call(self.url, method, path, body.encode() if isinstance(body, str) else body)
        return response.status, response.json

    def search(self, body, parameters=""):
        return ok(self.url, "POST", f"/{self.name}/_search?{parameters}", body)

    def scores(self, query):
        hits = self.search({"query": query, "size": 500, "_source": False})["hits"]["hits"]
        return {hit["_id"]: hit["_score"] for hit in hits}


@pytest.fixture(scope="session")
def stories(tmp_path_factory):
    """The sample, with a field of every type added; some are missing from some documents."""
    path = tmp_path_factory.mktemp("embedded") / "stories.jsonl"
    with path.open("w") as file:
        for number, record in enumerate(files.read(files.SAMPLE)):
            extra = {"views": number * 37 % 101, "free": number % 3 == 0, "tags": ["a", "b", "c"][: number % 4]}
            if number % 5:
                extra |= {"rating": number % 9 / 2, "parts": [{"text": "first note", "n": 1}, {"text": "東京 café"}]}
            file.write(json.dumps(record.source | extra) + "\n")
    return files.read(path)


@pytest.fixture(scope="session")
def real(opensearch, stories):
    with indices(opensearch) as make:
        documents = [{"_id": record.id, **record.source} for record in stories]
        yield Engine(opensearch, make(documents, stories.mapping("standard"), name=NAME))


@pytest.fixture(scope="session")
def ours(stories):
    with embedded.running(embedded.Index(NAME, stories)) as url:
        yield Engine(url, NAME)


@pytest.fixture(params=["ours", "real"])
def engine(request):
    return request.getfixturevalue(request.param)
