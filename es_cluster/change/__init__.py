"""What changed between a baseline and now.

The documents of both spans are clustered together, by a method that does not know which is which. So each cluster
means the same in both, and a topic that has vanished is found too. `parts` then lifts out of the large topics whatever
grew inside them, and `comparison` judges each cluster by its share of each span.
"""

from es_cluster.change.comparison import Span, compare, compare_lists, place, pooled_options, prepare

__all__ = ["Span", "compare", "compare_lists", "place", "pooled_options", "prepare"]
