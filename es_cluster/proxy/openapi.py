"""The OpenAPI description of what the proxy adds."""

from es_cluster.search.wire import Json


def document() -> Json:
    return {}
