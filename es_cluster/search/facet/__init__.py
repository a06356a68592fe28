"""The field `_topic`: a search's clusters as an ordinary facet.

`clauses` finds the query clauses on the field, and `aggregation` the `terms` aggregations. `resolve` replaces both by
the clusters' filters, so that the upstream does all the counting. `mapping` says whether an index has a real field of
that name, and lists ours in `_field_caps`.
"""

from es_cluster.search.facet.clauses import FIELD, mentions_field
from es_cluster.search.facet.mapping import has_real_field, listed_in
from es_cluster.search.facet.resolve import Facet, Resolved

__all__ = ["FIELD", "Facet", "Resolved", "has_real_field", "listed_in", "mentions_field"]
