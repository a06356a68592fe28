"""The same documents in the embedded engine and in a real cluster."""

import json
import uuid

import pytest
import urllib3

from es_cluster import embedded, files

NAME = f"es-cluster-test-{uuid.uuid4().hex}"


class Engine:
    name = NAME

    def __init__(self, url):
        self.url = url

    def send(self, method, path, body=None, content_type="application/json"):
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        reply = urllib3.request(method, self.url + path, body=text, headers={"Content-Type": content_type}, timeout=120)
        return reply.status, reply.json() if reply.data else None

    def search(self, body, parameters=""):
        status, reply = self.send("POST", f"/{NAME}/_search?{parameters}", body)
        assert status == 200, reply
        return reply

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
def ours(stories):
    with embedded.running(embedded.Index(NAME, stories)) as url:
        yield Engine(url)


@pytest.fixture(scope="session")
def real(opensearch, stories):
    engine = Engine(opensearch)
    assert engine.send("PUT", f"/{NAME}", {"mappings": stories.mapping("standard")})[0] == 200
    lines = (json.dumps(part) + "\n" for record in stories for part in ({"index": {"_id": record.id}}, record.source))
    assert not engine.send("POST", f"/{NAME}/_bulk?refresh", "".join(lines), "application/x-ndjson")[1]["errors"]
    yield engine
    engine.send("DELETE", f"/{NAME}")


@pytest.fixture(params=["ours", "real"])
def engine(request):
    return request.getfixturevalue(request.param)
