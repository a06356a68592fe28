"""`_expand` and `ext.expansion`.

`keywords` finds a query's words, and the one clause, if any, that may be widened. `feedback` learns terms from the top
hits, `corrections` mends misspelt words, `rewriting` puts the terms into the query, and `routes` joins them.
`clicks` keeps a filter on a cluster from changing the terms.
"""

from es_cluster.search.expansion.clicks import with_named_filters
from es_cluster.search.expansion.routes import Expanded, expand_search, expand_words

__all__ = ["Expanded", "expand_search", "expand_words", "with_named_filters"]
