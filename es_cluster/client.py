"""Clustered and expanded searches without a proxy: the same steps, driven in this process."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import msgspec

from es_cluster import api
from es_cluster.options import OptionError, SearchClusterOptions, SearchExpandOptions
from es_cluster.search import routes
from es_cluster.search.answer import Answer, read_search
from es_cluster.search.request import as_list, as_parameter, path_to, with_query
from es_cluster.search.rules import Rule
from es_cluster.search.steps import Beside, Compute, Failure, Fetch, Page, Reply, Step, Steps, Together, TooLarge, drive
from es_cluster.search.wire import Json, dumps, loads, read_body, reason_of
from es_cluster.settings import Settings

_MAX_BYTES = Settings().max_window_bytes
_BODY_KEYS = {
    *("query", "post_filter", "knn", "retriever", "rank", "rescore", "min_score", "indices_boost", "collapse", "slice"),
    *("from", "size", "sort", "search_after", "pit", "aggs", "aggregations", "suggest", "highlight", "ext", "stats"),
    *("_source", "fields", "docvalue_fields", "stored_fields", "script_fields", "runtime_mappings", "derived"),
    *("explain", "profile", "version", "seq_no_primary_term", "track_scores", "track_total_hits", "terminate_after"),
    "timeout",
}
_SPELLINGS = {
    "from_": "from",
    "source": "_source",
    "source_includes": "_source_includes",
    "source_excludes": "_source_excludes",
}


class UpstreamError(Exception):
    """The engine answered with an error, or, if `status` is None, did not answer."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


class Connection:
    """Plain HTTP to a URL that may be either engine; each official client refuses the other's server or headers."""

    def __init__(
        self,
        url: str,
        *,
        api_key: str | None = None,
        ca_certs: str | None = None,
        verify_certs: bool = True,
        client_cert: str | None = None,
        client_key: str | None = None,
        timeout: float = 120,
    ) -> None:
        from elastic_transport import Urllib3HttpNode
        from elastic_transport.client_utils import url_to_node_config

        try:
            config = url_to_node_config(url, use_default_ports_for_scheme=True)
        except ValueError:
            raise UpstreamError("the upstream must be a URL such as http://localhost:9200") from None
        try:
            headers = {**config.headers, **({"authorization": f"ApiKey {api_key}"} if api_key else {})}
            secure = {"ca_certs": ca_certs, "verify_certs": verify_certs, "ssl_show_warn": False}
            secure |= {"client_cert": client_cert, "client_key": client_key}
            config = config.replace(
                headers=headers, request_timeout=timeout, **(secure if config.scheme == "https" else {})
            )
            self._node = Urllib3HttpNode(config)
        except (ValueError, OSError) as error:
            raise UpstreamError(f"the TLS settings cannot be used: {error}") from None

    def send(
        self,
        method: str,
        path: str,
        params: Mapping[str, str] | None = None,
        body: bytes | None = None,
        content_type: str = "application/json",
    ) -> Reply:
        """Send one request, once. An error status is returned like any other."""
        from elastic_transport import HttpHeaders, TransportError

        headers = HttpHeaders({"accept": "application/json", "content-type": content_type})
        try:
            meta, data = self._node.perform_request(method, with_query(path, params or {}), body, headers)
        except TransportError as error:
            raise UpstreamError(f"cannot reach {self._node.base_url}: {error.message}") from None
        return Reply(meta.status, data)


_Send = Callable[[str, str, Mapping[str, str], bytes | None], bytes]


def _through_connection(
    connection: Connection, method: str, path: str, params: Mapping[str, str], body: bytes | None
) -> bytes:
    reply = connection.send(method, path, params, body)
    if reply.status != 200:
        raise UpstreamError(reason_of(reply), reply.status)
    return reply.body


def _through_elasticsearch(client: Any, method: str, path: str, params: Mapping[str, str], body: bytes | None) -> bytes:
    headers = {"accept": "application/json", **({"content-type": "application/json"} if body else {})}
    return dumps(client.perform_request(method, path, params=params, headers=headers, body=body).body)


def _through_opensearch(client: Any, method: str, path: str, params: Mapping[str, str], body: bytes | None) -> bytes:
    params = dict(params)
    if body and "timeout" in params:  # that client would take it for its own socket's
        body = dumps({**(read_body(body) or {}), "timeout": params.pop("timeout")})
    return dumps(client.transport.perform_request(method, path, params=params, body=body and body.decode()))


def _as_reply(error: Exception) -> Reply | None:
    """The error reply behind one of the clients' exceptions, if there was a reply."""
    status = getattr(error, "status_code", None) or getattr(error, "status", None)
    if not isinstance(status, int):
        return None
    content = getattr(error, "body", None) or getattr(error, "info", None)
    return Reply(status, dumps(content if isinstance(content, dict) else {"error": str(error)}))


class Client:
    """Wraps an `Elasticsearch` or `OpenSearch` client, a `Connection`, or a URL.

    The wrapped client's login, retries and time-outs apply, and its own exception is raised if the search fails.
    """

    def __init__(
        self,
        client: Any,
        *,
        word_vectors: str | None = None,
        collection: str | None = None,
        rules: Iterable[Rule | Mapping[str, Any]] = (),
    ) -> None:
        client = Connection(client) if isinstance(client, str) else client
        if type(client).__name__.startswith("Async") or not (
            isinstance(client, Connection) or hasattr(client, "transport")
        ):
            raise TypeError("Client needs a synchronous Elasticsearch or OpenSearch client, or a URL")
        through = _through_elasticsearch if hasattr(client, "perform_request") else _through_opensearch
        self._send: _Send = functools.partial(
            _through_connection if isinstance(client, Connection) else through, client
        )
        self._resources = functools.partial(api.named_resources, word_vectors, collection)
        self._rules = msgspec.convert(list(rules), tuple[Rule, ...])

    def search(
        self,
        *,
        index: str | Sequence[str] | None = None,
        body: Mapping[str, Any] | None = None,
        clustering: Mapping[str, Any] | None = None,
        expansion: Mapping[str, Any] | None = None,
        **search: Any,
    ) -> Json:
        """Search as the wrapped client does, and return the reply that the proxy would. Raises `OptionError`."""
        given = {_SPELLINGS.get(name, name): value for name, value in search.items() if value is not None}
        body = {**(body or {}), **{name: value for name, value in given.items() if name in _BODY_KEYS}}
        params = {name: as_parameter(value) for name, value in given.items() if name not in _BODY_KEYS}
        for key, kind in (("clustering", SearchClusterOptions), ("expansion", SearchExpandOptions)):
            if name := next((name for name in params if name in kind.__struct_fields__), None):
                raise OptionError(f"[{name}] is an option of {key}: pass it as {key}={{{name!r}: ...}}")
        if any(isinstance(order, str) and ":" in order for order in as_list(body.get("sort"))):
            params["sort"] = as_parameter(body.pop("sort"))  # `date:desc` is the URL's syntax
        ours = {
            key: value for key, value in (("clustering", clustering), ("expansion", expansion)) if value is not None
        }
        if ours:
            body["ext"] = {**body.get("ext", {}), **ours}
        expression, encoded = as_parameter(index), dumps(body)
        plain = read_body(encoded)
        asked = None if plain is None else read_search(expression, params, plain, self._rules)
        if asked is None:
            return loads(self._send("POST", path_to(expression, "_search"), params, encoded), Json)
        return loads(_Run(self).result(routes.answer_search(asked)), Json)

    def expand(self, *, index: str | Sequence[str] | None = None, q: str, **options: Any) -> Json:
        """The reply of `_expand`. It takes a `filter` clause, and the options of expansion. Raises `OptionError`."""
        body = dumps({name: value for name, value in {"q": q, **options}.items() if value is not None})
        incoming = routes.Incoming(index=as_parameter(index), params={}, body=body, rules=self._rules)
        return loads(_Run(self).result(routes.expand(incoming)), Json)


class _Run:
    """Drives the steps of one call."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._raised: dict[bytes, Exception] = {}  # the wrapped client's exceptions, by the reply behind each

    def result(self, steps: Steps[Answer]) -> bytes:
        try:
            drive(steps, self._take).send(None)  # nothing in it waits on an event loop, so it runs to its end
        except StopIteration as stop:
            reply: Reply = stop.value.reply
        if reply.status != 200:
            raise self._raised.get(reply.body) or UpstreamError(reason_of(reply), reply.status)
        return reply.body

    async def _take(self, step: Step) -> Any:
        if isinstance(step, Compute):
            return step.function(self._client._resources(), *step.arguments)
        if isinstance(step, Together):
            return [await drive(steps, self._take) for steps in step.each]
        if isinstance(step, Beside):
            reply = self._request(step.page)
            return reply, await drive(step.steps, self._take) if reply.status == 200 else None
        return self._request(step)

    def _request(self, step: Fetch | Page) -> Reply:
        try:
            body = self._client._send("POST" if step.body else "GET", step.path, step.params, step.body or None)
        except Exception as error:
            if reply := _as_reply(error):
                self._raised[reply.body] = error
                return reply
            if isinstance(step, Page):
                raise
            raise Failure("upstream_failed", f"an extra search got no answer ({type(error).__name__})") from error
        if isinstance(step, Fetch) and len(body) > _MAX_BYTES:
            raise TooLarge(_MAX_BYTES, body[:_MAX_BYTES])
        return Reply(200, body)
