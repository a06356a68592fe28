"""A `terms` aggregation on `_topic` goes upstream as a `filters` aggregation, and its reply is turned back."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Raw, Struct

from es_cluster.search.facet.clauses import FIELD, Choice, substituted, unsupported, user_of
from es_cluster.search.facet.terms import Terms, read_terms, terms_reply
from es_cluster.search.request import as_list
from es_cluster.search.wire import Json, dumps, elements, members

KEYS = ("aggs", "aggregations")
OTHERS = object()  # as the last filter: whatever no other finds, which the upstream counts at no further cost

_OTHER_DOCUMENTS = ("global", "nested", "reverse_nested", "children", "parent")  # they leave the query's matches
_ONE_BUCKET = ("filter", "missing", "sampler", "diversified_sampler", "random_sampler")


class Node(Struct, frozen=True):
    """An aggregation that uses the field, or holds one that does. `path` is the names that lead to it."""

    path: tuple[str, ...]
    kind: str
    terms: Terms | None
    inside: "Mapping[str, Node]"


Nodes = Mapping[str, Node]
Buckets = Mapping[tuple[str, ...], Mapping[str, Any]]  # for each `terms` aggregation's path, its filters by label


def read_aggregations(aggs: Any, path: tuple[str, ...] = ()) -> Nodes:
    """Raises `OptionError` for any use of the field that is not supported."""
    if not user_of(aggs, "aggs"):
        return {}
    if not isinstance(aggs, dict):
        unsupported("[aggs] that is not an object")
    nodes = {name: _read(agg, (*path, name)) for name, agg in aggs.items() if user_of(agg, "aggregation")}
    topic_names = {node.path[-1] for node in each_node(nodes) if node.terms}
    for kind, settings in (item for agg in aggs.values() if isinstance(agg, dict) for item in agg.items()):
        paths = settings.get("buckets_path") if isinstance(settings, dict) and kind not in (*KEYS, "meta") else None
        for steps in paths.values() if isinstance(paths, dict) else as_list(paths):
            if topic_names.intersection(re.split(r"[>.\[]", str(steps))):
                unsupported(f"[{kind}] over its buckets")
    return nodes


def _read(agg: Any, path: tuple[str, ...]) -> Node:
    kinds = [key for key in agg if key not in (*KEYS, "meta")] if isinstance(agg, dict) else []
    if len(kinds) != 1 or not isinstance(settings := agg[kinds[0]], dict):
        unsupported(f"the malformed aggregation [{path[-1]}]")
    kind, inner = kinds[0], agg.get("aggs") or agg.get("aggregations") or {}
    if kind in _OTHER_DOCUMENTS:
        unsupported(f"use inside a [{kind}] aggregation")
    terms = read_terms(settings, inner) if kind == "terms" and settings.get("field") == FIELD else None
    if not terms and kind not in ("filter", "filters") and user_of(settings, kind):
        unsupported(f"the aggregation [{kind}]: use [terms], [filter] or [filters]")
    return Node(path, kind, terms, read_aggregations(inner, path))


def each_node(nodes: Nodes) -> Iterator[Node]:
    for node in nodes.values():
        yield node
        yield from each_node(node.inside)


def rewritten(aggs: Json, nodes: Nodes, buckets: Buckets, filter_for: Callable[[Choice], Any]) -> Json:
    """A `terms` aggregation without buckets stays one: on a field that is not mapped, the upstream finds none."""
    changed = dict(aggs)
    for name, node in nodes.items():
        agg = {k: rewritten(v, node.inside, buckets, filter_for) if k in KEYS else v for k, v in aggs[name].items()}
        settings = agg[node.kind]
        if node.terms and (filters := buckets.get(node.path)):
            del agg["terms"]
            agg["filters"] = {"filters": [found for found in filters.values() if found is not OTHERS]}
            if any(found is OTHERS for found in filters.values()):
                agg["filters"]["other_bucket"] = True
        elif node.terms:
            agg["terms"] = {key: value for key, value in settings.items() if key != "missing"}
        elif node.kind == "filter":
            agg["filter"] = substituted(settings, filter_for)
        elif node.kind == "filters" and isinstance(named := settings.get("filters"), dict):
            agg["filters"] = {**settings, "filters": {k: substituted(v, filter_for) for k, v in named.items()}}
        elif node.kind == "filters":
            agg["filters"] = {**settings, "filters": substituted(settings.get("filters"), filter_for)}
        changed[name] = agg
    return changed


def turned_back(page: bytes | Raw, nodes: Nodes, buckets: Buckets, typed_keys: bool) -> bytes:
    """A search's reply, with the aggregations that were asked for. Raises `ValueError` if it is not JSON."""

    def in_bucket(bucket: Raw, nodes: Nodes) -> Json:
        found: Json = {}
        for key, value in members(bucket).items():
            name = key.partition("#")[2] if typed_keys else key
            if (node := nodes.get(name)) is None:
                found[key] = value
            elif node.terms and (labels := buckets.get(node.path)):
                found[f"sterms#{name}" if typed_keys else name] = as_terms(value, node, node.terms, list(labels))
            else:
                found[key] = in_aggregation(value, node)
        return found

    def in_aggregation(value: Raw, node: Node) -> Json:
        agg = in_bucket(value, node.inside if node.kind in _ONE_BUCKET else {})
        if agg.get("meta") == Raw(b"{}"):  # OpenSearch adds this to an aggregation that has rewritten filters in it
            del agg["meta"]
        if node.kind in _ONE_BUCKET:
            return agg
        if bytes(agg["buckets"]).startswith(b"["):
            return {**agg, "buckets": [in_bucket(bucket, node.inside) for bucket in elements(agg["buckets"])]}
        return {**agg, "buckets": {k: in_bucket(bucket, node.inside) for k, bucket in members(agg["buckets"]).items()}}

    def as_terms(value: Raw, node: Node, terms: Terms, labels: Sequence[str]) -> Json:
        agg = in_aggregation(value, node)
        counted = dict(zip(labels, agg.pop("buckets"), strict=True))
        return agg | terms_reply(terms, counted, typed_keys)

    reply: Json = members(page)
    if "aggregations" in reply:  # a search of no index has none
        reply["aggregations"] = in_bucket(reply["aggregations"], nodes)
    return dumps(reply)
