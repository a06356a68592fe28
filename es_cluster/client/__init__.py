"""Clustered and expanded searches without a proxy, and the way that the commands reach a cluster."""

from es_cluster.client.connection import UpstreamError, connect, upstream_errors
from es_cluster.client.searching import Client

__all__ = ["Client", "UpstreamError", "connect", "upstream_errors"]
