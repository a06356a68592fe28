"""A read-only search engine over one file. It speaks just enough of Elasticsearch's API to be the proxy's upstream."""

from es_cluster.embedded.index import Index
from es_cluster.embedded.server import running

__all__ = ["Index", "running"]
