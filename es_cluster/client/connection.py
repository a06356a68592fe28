"""The official Elasticsearch client, set up so that it serves OpenSearch and the embedded engine too."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

import elasticsearch
from elastic_transport import HttpHeaders, SerializationError, TransportError, Urllib3HttpNode
from elastic_transport.client_utils import url_to_node_config
from elasticsearch import Elasticsearch

from es_cluster.search.steps import Reply
from es_cluster.search.trust import client_context
from es_cluster.search.wire import dumps, reason_of

_VERSIONED_TYPE = re.compile(r"vnd\.elasticsearch\+([\w-]+);.*")
_TIMEOUT = 120  # seconds


class UpstreamError(Exception):
    """The engine answered with an error, or, if `status` is None, did not answer."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


class _AnyEngine(Urllib3HttpNode):
    """Lets the client talk to a server other than an Elasticsearch of its own version.

    The client asks for `application/vnd.elasticsearch+json; compatible-with=9`, which OpenSearch and Elasticsearch 8
    refuse, and it expects a product header, which OpenSearch does not send.
    """

    def perform_request(
        self, method: str, target: str, body: bytes | None = None, headers: Any = None, *more: Any, **options: Any
    ) -> Any:
        headers = HttpHeaders(headers)
        for name in ("accept", "content-type"):
            if name in headers:
                headers[name] = _VERSIONED_TYPE.sub(r"\1", headers[name])
        try:
            response = super().perform_request(method, target, body, headers, *more, **options)
        except TransportError as error:
            raise UpstreamError(f"cannot reach {self.base_url}: {error.message}") from None
        response.meta.headers["x-elastic-product"] = "Elasticsearch"
        return response


def connect(
    url: str,
    *,
    api_key: str | None = None,
    ca_certs: str | None = None,
    verify_certs: bool = True,
    client_cert: str | None = None,
    client_key: str | None = None,
) -> Elasticsearch:
    """A client for a URL, which may hold a login. It sends each request once. Use it inside `upstream_errors()`."""
    try:
        node = url_to_node_config(url, use_default_ports_for_scheme=True)
    except ValueError:
        raise UpstreamError("the upstream must be a URL such as http://localhost:9200") from None
    try:
        if node.scheme == "https":
            context = client_context(ca_certs, verify_certs)
            if client_cert:
                context.load_cert_chain(client_cert, client_key)
            node = node.replace(ssl_context=context, verify_certs=verify_certs, ssl_show_warn=False)
        return Elasticsearch([node], api_key=api_key, node_class=_AnyEngine, request_timeout=_TIMEOUT, max_retries=0)
    except (ValueError, OSError) as error:
        raise UpstreamError(f"the TLS settings cannot be used: {error}") from None


@contextlib.contextmanager
def upstream_errors() -> Iterator[None]:
    """Turns the client's exceptions into `UpstreamError`, with the engine's own reason."""
    try:
        yield
    except elasticsearch.ApiError as error:
        content = error.body if isinstance(error.body, dict) else {"error": str(error.body or "no reason given")}
        raise UpstreamError(reason_of(Reply(error.meta.status, dumps(content))), error.meta.status) from None
    except SerializationError:
        raise UpstreamError("the upstream does not answer as Elasticsearch or OpenSearch does") from None
