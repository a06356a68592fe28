"""`Client` takes the same steps as the proxy, in the caller's process and through the caller's own client."""

import asyncio
import functools
import inspect
import warnings
from collections.abc import Coroutine, Iterable, Mapping, Sequence
from typing import Any

import msgspec
from elasticsearch import ElasticsearchWarning

from es_cluster import api
from es_cluster.client.connection import UpstreamError, connect, upstream_errors
from es_cluster.options import OptionError, SearchClusterOptions, SearchExpandOptions
from es_cluster.search import routes
from es_cluster.search.answer import Answer, read_search
from es_cluster.search.request import as_list, as_parameter, path_to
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
    *("timeout", "project_routing"),
}
_SPELLINGS = {
    "from_": "from",
    "source": "_source",
    "source_includes": "_source_includes",
    "source_excludes": "_source_excludes",
}


class Client:
    """Wraps an Elasticsearch or OpenSearch client, or a URL. If that client is asynchronous, await the methods.

    The wrapped client's login, retries and time-outs apply, and its own exception is raised if the search fails.
    """

    def __init__(
        self,
        client: Any,
        *,
        word_vectors: str | None = None,
        encoder: str | None = None,
        collection: str | None = None,
        rules: Iterable[Rule | Mapping[str, Any]] = (),
    ) -> None:
        self._given_a_url = isinstance(client, str)
        self._wrapped: Any = connect(client) if self._given_a_url else client
        if not hasattr(self._wrapped, "transport"):
            raise TypeError("Client needs an Elasticsearch or OpenSearch client, or a URL")
        self._asynchronous = inspect.iscoroutinefunction(self._wrapped.transport.perform_request)
        self._resources = functools.partial(api.named_resources, word_vectors, collection, encoder)
        self._rules = msgspec.convert(list(rules), tuple[Rule, ...])

    def search(
        self,
        *,
        index: str | Sequence[str] | None = None,
        body: Mapping[str, Any] | None = None,
        clustering: Mapping[str, Any] | None = None,
        expansion: Mapping[str, Any] | None = None,
        **search: Any,
    ) -> Any:
        """Search as the wrapped client does. Returns the proxy's reply, as a dict. Raises `OptionError`."""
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
        page = Page(path_to(expression, "_search"), params, encoded)
        return self._run(routes.answer_search(asked) if asked else _unchanged(page))

    def expand(self, *, index: str | Sequence[str] | None = None, q: str, **options: Any) -> Any:
        """The reply of `_expand`. It takes a `filter` clause, and the options of expansion. Raises `OptionError`."""
        body = dumps({name: value for name, value in {"q": q, **options}.items() if value is not None})
        incoming = routes.Incoming(index=as_parameter(index), params={}, body=body, rules=self._rules)
        return self._run(routes.expand(incoming))

    def _run(self, steps: Steps[Answer]) -> Any:
        call = _Call(self).result(steps)
        if self._asynchronous:
            return call
        if not self._given_a_url:
            return _without_event_loop(call)
        with upstream_errors():
            return _without_event_loop(call)


def _unchanged(page: Page) -> Steps[Answer]:
    return Answer((yield page))


def _without_event_loop(call: Coroutine[Any, Any, Json]) -> Any:
    """With a synchronous client nothing in the call ever waits, so one step runs it to its end."""
    try:
        call.send(None)
    except StopIteration as stop:
        return stop.value


class _Call:
    """Takes the steps of one call. For an asynchronous client it computes in a thread, to keep the event loop free."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._raised: dict[bytes, Exception] = {}  # the wrapped client's exceptions, by the reply behind each

    async def result(self, steps: Steps[Answer]) -> Json:
        reply = (await drive(steps, self._take)).reply
        if reply.status != 200:
            raise self._raised.get(reply.body) or _our_own_error(reply)
        for name, value in reply.headers:
            if name == "Warning":  # such as: 299 es-cluster "text"
                warnings.warn(value.partition('"')[2].removesuffix('"'), ElasticsearchWarning, stacklevel=5)
        return loads(reply.body, Json)

    async def _take(self, step: Step) -> Any:
        if isinstance(step, Compute):
            return await asyncio.to_thread(self._compute, step) if self._client._asynchronous else self._compute(step)
        if isinstance(step, Together):
            if self._client._asynchronous:
                return await asyncio.gather(*(drive(steps, self._take) for steps in step.each))
            return [await drive(steps, self._take) for steps in step.each]
        if isinstance(step, Beside):
            reply = await self._request(step.page)
            return reply, await drive(step.steps, self._take) if reply.status == 200 else None
        return await self._request(step)

    def _compute(self, step: Compute) -> Any:
        return step.function(self._client._resources(), *step.arguments)

    async def _request(self, step: Fetch | Page) -> Reply:
        try:
            response = _send(self._client._wrapped, step)
            response = await response if self._client._asynchronous else response
        except Exception as error:
            if reply := _as_reply(error):
                self._raised[reply.body] = error
                return reply
            if isinstance(step, Page):
                raise
            raise Failure("upstream_failed", f"an extra search got no answer ({type(error).__name__})") from error
        body = dumps(getattr(response, "body", response))
        if isinstance(step, Fetch) and len(body) > _MAX_BYTES:
            raise TooLarge(_MAX_BYTES, body[:_MAX_BYTES])
        return Reply(200, body)


def _send(client: Any, step: Fetch | Page) -> Any:
    """The client's response, or what an asynchronous client gives to await for it."""
    method, params, body = "POST" if step.body else "GET", dict(step.params), step.body or None
    if hasattr(client, "perform_request"):  # Elasticsearch's
        headers = {"accept": "application/json", **({"content-type": "application/json"} if body else {})}
        return client.perform_request(method, step.path, params=params, headers=headers, body=body)
    if body and "timeout" in params:  # OpenSearch's would take it for the time-out of its own socket
        body = dumps({**(read_body(body) or {}), "timeout": params.pop("timeout")})
    return client.transport.perform_request(method, step.path, params=params, body=body and body.decode())


def _our_own_error(reply: Reply) -> Exception:
    """The exception for an error reply that the steps made, as for an option that only proves wrong in use."""
    wrong_option = reply.status == 400 and b'"type":"illegal_argument_exception"' in reply.body
    return OptionError(reason_of(reply)) if wrong_option else UpstreamError(reason_of(reply), reply.status)


def _as_reply(error: Exception) -> Reply | None:
    """The error reply behind one of the clients' exceptions, if there was a reply."""
    status = getattr(error, "status_code", None) or getattr(error, "status", None)
    if not isinstance(status, int):
        return None
    content = getattr(error, "body", None) or getattr(error, "info", None)
    return Reply(status, dumps(content if isinstance(content, dict) else {"error": str(error)}))
