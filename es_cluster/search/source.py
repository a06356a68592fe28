"""The one place that a search's clusters come from, for `ext.clustering` and the field `_topic` alike."""

import contextlib
from collections.abc import Sequence

from msgspec import Struct

from es_cluster.options import OptionError, SearchClusterOptions, parse
from es_cluster.saved.file import TopicsError, latest
from es_cluster.search.clustering import cluster_search
from es_cluster.search.request import SearchRequest
from es_cluster.search.rules import Rule, topics_file, with_defaults
from es_cluster.search.saved_topics import wants_other_groups
from es_cluster.search.steps import Steps
from es_cluster.search.wire import Json

_HOW_TO_READ = ("fields", "vector_field", "language_field")  # the options that saved topics bring with them


class Source(Struct, frozen=True):
    options: SearchClusterOptions
    topics: str | None = None  # the file of saved topics that the clusters come from

    def clusters(self, request: SearchRequest, *, typed_keys: bool = False) -> Steps[Json]:
        """The object for `ext.clustering`. The field `_topic` reads only its warnings, labels and broad filters."""
        return cluster_search(request, self.options, typed_keys=typed_keys, topics=self.topics)


def source_for(rules: Sequence[Rule], index: str, given: object) -> Source:
    """`given` is the request's `ext.clustering`. Raises `OptionError`."""
    merged = with_defaults(rules, index, "clustering", given)
    options, topics = parse(SearchClusterOptions, merged), topics_file(rules, index)
    if options.topic_set and (options.method == "events" or options.context_field or options.baseline):
        raise OptionError("option [topic_set]: not together with events, [context_field] or [baseline]")
    if not topics or wants_other_groups(options):
        return Source(options)
    with contextlib.suppress(TopicsError):  # the worker reports it, and the caller still gets its hits
        learnt = {name: value for name, value in latest(topics).options.items() if name in _HOW_TO_READ}
        options = parse(SearchClusterOptions, learnt | merged)
    return Source(options, topics)
