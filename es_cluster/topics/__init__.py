"""Topic clusters from the Query-Summarize graph."""

from es_cluster.topics.method import find_topics

__all__ = ["find_topics"]
