"""What changed between a baseline and now.

The documents of both spans are clustered together. So each cluster means the same in both, and a topic that has
vanished is found too. `comparison` then judges each cluster by its share of each span.
"""

from es_cluster.change.comparison import Span, compare, compare_lists, marked, place, prepare

__all__ = ["Span", "compare", "compare_lists", "marked", "place", "prepare"]
