"""Query expansion: TermRank on the Query-Summarize graph of the top hits.

`counting`, `wording` and `candidates` pick the hits' terms that the index is asked about, and `feedback` weighs the
hits. `ranking` walks the graph from the query's terms, and `floor` says what lets a document match without them.
"""

from es_cluster.expansion.library import top_hits
from es_cluster.expansion.method import expand_query

__all__ = ["expand_query", "top_hits"]
