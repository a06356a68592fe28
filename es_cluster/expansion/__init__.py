"""Query expansion: TermRank on the Query-Summarize graph of the top hits. `method` lists the stages."""

from es_cluster.expansion.library import top_hits
from es_cluster.expansion.method import expand_query

__all__ = ["expand_query", "top_hits"]
