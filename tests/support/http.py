"""HTTP that sends a path just as it is typed. `requests` would turn `DELETE /n/_doc/..` into `DELETE /n/`."""

import contextlib
import gzip
import http.client
import json
from dataclasses import dataclass
from email.message import Message
from urllib.parse import urlsplit

from es_cluster.search.request import with_query
from es_cluster.search.steps import Reply


@dataclass
class Response:
    status: int
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(gzip.decompress(self.body) if self.headers["Content-Encoding"] == "gzip" else self.body)


def connect(url, tls=None, timeout=120):
    parts = urlsplit(url)
    if parts.scheme == "https":
        return http.client.HTTPSConnection(parts.hostname, parts.port, timeout=timeout, context=tls)
    return http.client.HTTPConnection(parts.hostname, parts.port, timeout=timeout)


def call(url, method, path, body=None, headers=None, tls=None):
    """A dict is sent as JSON and a list as NDJSON; bytes go as they are, and an iterator of them chunked."""
    media_type = "application/x-ndjson" if isinstance(body, list) else "application/json"
    if isinstance(body, dict | list):
        body = (
            json.dumps(body) if isinstance(body, dict) else "".join(json.dumps(line) + "\n" for line in body)
        ).encode()
    headers = {**({} if body is None else {"Content-Type": media_type}), **(headers or {})}
    connection = connect(url, tls)
    try:
        connection.request(method, urlsplit(url).path + path, body, headers)
        response = connection.getresponse()
        return Response(response.status, response.headers, response.read())
    finally:
        connection.close()


def ok(url, method, path, body=None, **more):
    """The JSON of a call that must succeed."""
    response = call(url, method, path, body, **more)
    assert response.status < 300, response.body[:2000]
    return response.json


@contextlib.contextmanager
def point_in_time(url, index):
    """The id of a point in time, which each engine opens and closes in its own way."""
    if ok(url, "GET", "/")["version"].get("distribution") == "opensearch":
        route, key = "/_search/point_in_time", "pit_id"
    else:
        route, key = "/_pit", "id"
    pit = ok(url, "POST", f"/{index}{route}?keep_alive=5m")[key]
    try:
        yield pit
    finally:
        ok(url, "DELETE", route, {key: pit})


def fetched(url, step):
    """The `Reply` to a `Fetch` or `Page` step, for a test that takes a generator's steps itself."""
    response = call(url, "POST" if step.body else "GET", with_query(step.path, step.params), step.body or None)
    return Reply(response.status, response.body)
