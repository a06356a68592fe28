"""Replaces each use of `_topic` in a search by the filters of the clusters that it refers to."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Raw, Struct
from msgspec.structs import replace

from es_cluster.options import OptionError
from es_cluster.results import Notice
from es_cluster.search.catalogue import any_of
from es_cluster.search.facet import aggregation
from es_cluster.search.facet.clauses import FIELD, Choice, Condition, split, substituted, unsupported, user_of
from es_cluster.search.facet.terms import chosen
from es_cluster.search.query import query_words
from es_cluster.search.request import SearchRequest
from es_cluster.search.source import Source
from es_cluster.search.steps import Failure, Steps, compute
from es_cluster.search.wire import Json, dumps, loads

_MAX_CONDITIONS = 20  # each takes a clustering of its own
# The clusters do not depend on these, so that a chart and a sorted table of the same query agree.
_PAGE_ONLY = ("post_filter", "sort", "rescore", "collapse", "search_after", "slice", *aggregation.KEYS)
_UNREPEATABLE = ("partial_results", "lookup_failed", "rules_failed")  # the next request may get other filters
_WORTH_A_HEADER = ("no_word_vectors", "no_encoder", "missing_field", "window_shrunk")


class _Cluster(Struct):
    label: str
    broad_filter: Raw


class _Topics:
    """The clusters of one query, as a filter for each label. Clusters that share a label are one topic."""

    def __init__(self, clustering: Json) -> None:
        warnings = loads(dumps(clustering["warnings"]), list[Notice])
        if gap := next((notice for notice in warnings if notice.type in _UNREPEATABLE), None):
            raise Failure(gap.type, gap.reason)
        self.warnings = [notice.reason for notice in warnings if notice.type in _WORTH_A_HEADER]
        self.filters: dict[str, list[Raw]] = {}
        for cluster in loads(dumps(clustering["clusters"]), list[_Cluster]):
            self.filters.setdefault(cluster.label, []).append(cluster.broad_filter.copy())

    def named(self, label: str, ignore_case: bool) -> list[str]:
        return [known for known in self.filters if known == label or (ignore_case and known.lower() == label.lower())]

    def unknown(self, clause: Json) -> list[str]:
        choices = _choices(clause)
        return [label for c in choices for label in c.labels or () if not self.named(label, c.ignore_case)]


_NO_TOPICS = _Topics({"warnings": [], "clusters": []})


def _choices(clause: Any) -> list[Choice]:
    """What a clause asks of the field. Raises `OptionError` if that is not supported."""
    found: list[Choice] = []
    substituted(clause, found.append)
    return found


class Resolved(Struct, frozen=True):
    body: Json  # the keys of the search that change
    warnings: Sequence[str]
    failure: Failure | None  # why the aggregations have no buckets
    nodes: aggregation.Nodes
    buckets: aggregation.Buckets

    def turned_back(self, page: bytes | Raw, typed_keys: bool) -> bytes | Raw:
        return aggregation.turned_back(page, self.nodes, self.buckets, typed_keys) if self.buckets else page


class Facet:
    """One search's uses of the field. Making it raises `OptionError` for any that is not supported.

    `pinned` says that the request's `preference` is ours, not the caller's. `most_bytes` limits the filters put in.
    """

    def __init__(self, request: SearchRequest, source: Source, *, pinned: bool, most_bytes: int) -> None:
        body = request.body
        for key in ("sort", "collapse", "knn", "retriever", "rescore"):
            if user_of(body.get(key), key):
                unsupported(f"use in [{key}]")
        query, self._conditions = split(body.get("query"))
        if len(self._conditions) > _MAX_CONDITIONS:
            unsupported(f"more than {_MAX_CONDITIONS} clauses in one query: list several labels in one [terms] clause")
        self._post_filter = body.get("post_filter") if user_of(body.get("post_filter"), "post_filter") else None
        self._aggs_key = next((key for key in aggregation.KEYS if key in body), "aggs")
        self._aggs = body.get(self._aggs_key, {})
        self._nodes = aggregation.read_aggregations(self._aggs)
        late = _choices(self._post_filter)  # these clauses refer to the clusters of the whole query
        if self._nodes:
            aggregation.rewritten(self._aggs, self._nodes, {}, late.append)
        self._has_late_clauses = bool(late)
        # If it has clauses, the search cannot run without its clusters.
        self.has_clauses = bool(_choices([condition.clause for condition in self._conditions]) or late)

        plain = {key: value for key, value in body.items() if key != "query"} | ({"query": query} if query else {})
        if self._post_filter:
            del plain["post_filter"]
        # A click changes the query but not its words, so this picks the same copies of the shards before and after.
        words = hashlib.blake2b(query_words({"query": query}).encode(), digest_size=8).hexdigest()
        params = {**request.params, "preference": words} if pinned else request.params
        self.request = SearchRequest(request.index, params, plain)  # the search without its clauses on the field
        hint = source.options.query_hint
        self._source = replace(
            source,
            options=replace(
                source.options,
                query_hint=query_words({"query": query, "retriever": body.get("retriever")}) if hint is None else hint,
                hits_per_cluster=0,
                hit_fields=(),
                aggs=None,
                graph=False,
                counts=False,  # the page counts them
                packed=False,
                topic_set=False,
                excerpts=0,
            ),
        )
        self._known: dict[bytes, _Topics] = {}
        self._most_bytes, self._bytes = most_bytes, 0
        self._warnings: list[str] = []

    def resolve(self, query: Json | None, no_buckets: Failure | None) -> Steps[Resolved]:
        """`query` is that of `self.request`, or its expansion. Raises a `Failure` if a clause cannot be resolved."""
        self._bytes, self._warnings = 0, []
        narrowed = yield from self._narrowed(query)
        body = {"query": narrowed} if self._conditions else {}
        buckets: aggregation.Buckets = {}
        if not no_buckets and any(node.terms for node in aggregation.each_node(self._nodes)):
            before = self._bytes
            try:
                buckets = yield from self._buckets((yield from self._topics(narrowed)))
            except Failure as failure:
                no_buckets, self._bytes = failure, before
                if self._has_late_clauses:
                    raise
        filter_for = self._filters_of((yield from self._topics(narrowed)) if self._has_late_clauses else _NO_TOPICS)
        if self._post_filter:
            body["post_filter"] = substituted(self._post_filter, filter_for)
        if self._nodes:
            body[self._aggs_key] = aggregation.rewritten(self._aggs, self._nodes, buckets, filter_for)
        if no_buckets := no_buckets if self._nodes else None:
            self._warnings.append(f"the aggregation on [{FIELD}] has no buckets: {no_buckets.reason}")
        return Resolved(body, self._warnings, no_buckets, self._nodes, buckets)

    def _narrowed(self, query: Json | None) -> Steps[Json | None]:
        """Apply the conditions in order, each to the clusters of what the earlier ones left."""
        narrowed, left = query, list(self._conditions)
        filters: list[Json] = []
        while left:
            topics = yield from self._topics(narrowed)
            left.remove(condition := _next_condition(left, topics))
            filters = [*filters, substituted(condition.clause, self._filters_of(topics))]
            narrowed = {"bool": {"must": [query] if query else [], "filter": filters}}
        return narrowed

    def _topics(self, query: Json | None) -> Steps[_Topics]:
        key = hashlib.blake2b(dumps(query)).digest()
        if key not in self._known:
            body = {name: value for name, value in self.request.body.items() if name not in _PAGE_ONLY}
            request = replace(self.request, body=body | ({"query": query} if query else {}))
            self._known[key] = _Topics((yield from self._source.clusters(request)))
        self._warnings += self._known[key].warnings
        return self._known[key]

    def _filters_of(self, topics: _Topics) -> Callable[[Choice], Any]:
        def filter_for(choice: Choice) -> Any:
            labels = list(topics.filters) if choice.labels is None else []
            for label in dict.fromkeys(choice.labels or ()):
                labels += (known := topics.named(label, choice.ignore_case))
                if not known:
                    self._warnings.append(f"this search has no topic [{label[:100]}], so that label matches nothing")
            filters: list[Any] = [found for label in labels for found in topics.filters[label]]
            self._bytes += sum(map(len, filters))
            if self._bytes > self._most_bytes:
                raise Failure("too_many_topics", f"the topics' filters would take more than {self._most_bytes} bytes")
            return any_of(filters)

        return filter_for

    def _buckets(self, topics: _Topics) -> Steps[aggregation.Buckets]:
        filter_for, buckets = self._filters_of(topics), {}
        for node in aggregation.each_node(self._nodes):
            if terms := node.terms:
                if terms.missing in topics.filters:
                    raise OptionError(f"[missing]: [{terms.missing}] is the label of a topic")
                labels = [*topics.filters, *([] if terms.missing is None else [terms.missing])]
                if terms.has_patterns:
                    labels = yield from compute(chosen, terms, labels)
                else:
                    labels = chosen(None, terms, labels)
                filters = {label: filter_for(Choice((label,))) for label in labels if label in topics.filters}
                if terms.missing is not None and terms.missing in labels:
                    has_all = filters and len(filters) == len(topics.filters)
                    rest = aggregation.OTHERS if has_all else {"bool": {"must_not": [filter_for(Choice(None))]}}
                    filters[terms.missing] = rest
                if filters:
                    buckets[node.path] = filters
        return buckets


def _next_condition(left: Sequence[Condition], topics: _Topics) -> Condition:
    """The first, as a rule.

    A `bool` keeps exclusions in a list of their own, so it cannot say whether one came before or after a filter. If the
    first condition names a label that does not exist yet, the first of the other kind must have come before it.
    """
    other = next((condition for condition in left if condition.excludes != left[0].excludes), None)
    return other if other and topics.unknown(left[0].clause) and not topics.unknown(other.clause) else left[0]
