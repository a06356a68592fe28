"""Search-result clustering and query expansion for Elasticsearch and OpenSearch."""

from importlib import import_module
from typing import TYPE_CHECKING

from es_cluster.api import cluster, expand
from es_cluster.options import OptionError
from es_cluster.results import Cluster, Clustering, Expansion

if TYPE_CHECKING:
    from es_cluster.client import Client
    from es_cluster.saved.file import Topic, TopicsError
    from es_cluster.saved.topic_set import TopicSet, learn

__version__ = "0.2.0"
__all__ = [
    "Client",
    "Cluster",
    "Clustering",
    "Expansion",
    "OptionError",
    "Topic",
    "TopicSet",
    "TopicsError",
    "cluster",
    "expand",
    "learn",
]
_HOMES = {
    "Client": "client",
    "Topic": "saved.file",
    "TopicsError": "saved.file",
    "TopicSet": "saved.topic_set",
    "learn": "saved.topic_set",
}


def __getattr__(name: str) -> object:
    """These names bring numpy or the HTTP libraries with them, so they load on first use."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
