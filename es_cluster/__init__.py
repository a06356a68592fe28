"""Search-result clustering and query expansion for Elasticsearch and OpenSearch."""

from typing import TYPE_CHECKING

from es_cluster.api import cluster, expand
from es_cluster.options import OptionError
from es_cluster.results import Cluster, Clustering, Expansion

if TYPE_CHECKING:
    from es_cluster.client import Client

__version__ = "0.1.0"
__all__ = ["Client", "Cluster", "Clustering", "Expansion", "OptionError", "cluster", "expand"]


def __getattr__(name: str) -> object:
    """`Client` brings the HTTP libraries with it, so it loads on first use."""
    if name != "Client":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from es_cluster.client import Client

    return Client
