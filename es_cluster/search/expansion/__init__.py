"""`_expand` and `ext.expansion`.

`keywords` finds a query's words and the one clause, if any, that may be widened. `feedback` learns terms from its top
hits, `rewriting` puts them into the query, and `routes` joins the three.
"""

from es_cluster.search.expansion.routes import Expanded, expand_search, expand_words

__all__ = ["Expanded", "expand_search", "expand_words"]
