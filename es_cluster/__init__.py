"""Search-result clustering and query expansion for Elasticsearch and OpenSearch."""

__version__ = "0.1.0"
