"""The one place that a search's clusters come from, for `ext.clustering` and the field `_topic` alike."""

from collections.abc import Sequence

from msgspec import Struct

from es_cluster.options import SearchClusterOptions, parse
from es_cluster.search.clustering import cluster_search
from es_cluster.search.request import SearchRequest
from es_cluster.search.rules import Rule, with_defaults
from es_cluster.search.steps import Steps
from es_cluster.search.wire import Json


class Source(Struct, frozen=True):
    options: SearchClusterOptions

    def clusters(self, request: SearchRequest, *, typed_keys: bool = False) -> Steps[Json]:
        """The object for `ext.clustering`. The field `_topic` reads only its warnings, labels and broad filters."""
        return cluster_search(request, self.options, typed_keys=typed_keys)


def source_for(rules: Sequence[Rule], index: str, given: object) -> Source:
    """`given` is the request's `ext.clustering`. Raises `OptionError`."""
    return Source(parse(SearchClusterOptions, with_defaults(rules, index, "clustering", given)))
