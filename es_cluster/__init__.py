"""Search-result clustering and query expansion for Elasticsearch and OpenSearch."""

from es_cluster.api import cluster, expand
from es_cluster.options import OptionError
from es_cluster.results import Cluster, Clustering, Expansion

__version__ = "0.1.0"
__all__ = ["Cluster", "Clustering", "Expansion", "OptionError", "cluster", "expand"]
