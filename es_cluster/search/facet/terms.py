"""The parameters of a `terms` aggregation on `_topic`, with the meaning that they have on a keyword field."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from es_cluster.options import OptionError, Resources
from es_cluster.search.facet.clauses import FIELD, unsupported
from es_cluster.search.request import as_list
from es_cluster.search.wire import Json, dumps, loads

# These trade accuracy for speed on a real field. Here every bucket is counted in full, so they change nothing.
_HINTS = ("field", "shard_size", "shard_min_doc_count", "collect_mode", "execution_hint", "value_type")
# Upstream they would see the buckets before `size` and `order` have been applied.
_ACROSS_BUCKETS = ("bucket_selector", "bucket_sort", "normalize", "cumulative_sum", "derivative", "moving_fn")
_OWN_ORDERS = ("_count", "_key")
_Labels = Annotated[str, Meta(max_length=1_000)] | list[str] | None  # a regular expression, or the labels themselves
_PATTERN_TOKEN = re.compile(r'\\.|\[\^?(?:\\.|[^\]])+\]|"[^"]*"|[?*+]+|.', re.DOTALL)


class Terms(Struct, kw_only=True):
    size: Annotated[int, Meta(ge=1)] = 10
    min_doc_count: Annotated[int, Meta(ge=0)] = 1
    order: list[dict[str, str]] = []
    include: _Labels = None
    exclude: _Labels = None
    missing: str | None = None  # the key of a bucket for the matches that are in no topic
    show_term_doc_count_error: bool = False

    @property
    def has_patterns(self) -> bool:
        return isinstance(self.include, str) or isinstance(self.exclude, str)


def read_terms(settings: Json, inner: Any) -> Terms:
    """`inner` is the sub-aggregations. Raises `OptionError`."""
    given = {name: value for name, value in settings.items() if name not in _HINTS}
    for name, value in given.items():
        if name not in Terms.__struct_fields__:
            unsupported(f"[{name}] in a [terms] aggregation")
        if name == "include" and isinstance(value, dict):
            unsupported("[include] with [partition]")
    try:
        terms = msgspec.convert({**given, "order": as_list(given.get("order"))}, Terms, strict=False)
        inner = msgspec.convert(inner, dict[str, Json])
    except (msgspec.ValidationError, UnicodeError) as error:
        raise OptionError(f"a [terms] aggregation on [{FIELD}]: {error}") from None
    for kind in (kind for agg in inner.values() for kind in agg if kind in _ACROSS_BUCKETS):
        unsupported(f"the sub-aggregation [{kind}]")
    for path, direction in (item for order in terms.order for item in order.items()):
        if direction.lower() not in ("asc", "desc") or not (path in _OWN_ORDERS or _leads_to_a_value(path, inner)):
            unsupported(f"the [order] [{path}: {direction}]: give [_count], [_key] or a metric, and [asc] or [desc]")
    for pattern in (terms.include, terms.exclude):
        if isinstance(pattern, str):
            _compiled(pattern)
    return terms


def _steps(path: str) -> tuple[list[str], str]:
    """The aggregations that an order's path goes through, and its key: `a>b.max` and `a>b[max]` give a, b and max."""
    *names, last = path.split(">")
    name, _, key = last.removesuffix("]").partition("[") if last.endswith("]") else last.partition(".")
    return [*names, name], key


def _leads_to_a_value(path: str, aggs: Any) -> bool:
    names, key = _steps(path)
    for name in names:
        agg = aggs.get(name) if isinstance(aggs, dict) else None
        if not isinstance(agg, dict) or any(re.search("terms|histogram|range|grid|filters|hits", k) for k in agg):
            return False
        aggs = agg.get("aggs") or agg.get("aggregations")
    return bool(key) or not any(re.search("stats|percentile", kind) for kind in agg or ())


def _compiled(pattern: str) -> re.Pattern[str]:
    """Lucene's regular expressions have no anchors, and have quoted strings and a few operators of their own."""
    translated = ""
    for token in _PATTERN_TOKEN.findall(pattern):
        if token in ("#", "&", "<", "~", '"'):
            unsupported(f"the operator [{token}] in [include] or [exclude]: put a backslash before it")
        elif token[0] == '"':
            translated += f"(?:{re.escape(token[1:-1])})"
        elif token in ("^", "$") or (token[0] == "\\" and token[1:] not in tuple("dDsSwW")):
            translated += re.escape(token[-1])
        elif token[0] in "?*+":  # a run of them is one repetition, where Python would read it as lazy or possessive
            translated += token[0] if len(set(token)) == 1 else "*"
        else:
            translated += ".*" if token == "@" else token
    try:
        return re.compile(translated, re.DOTALL | re.ASCII)
    except (re.error, OverflowError, RecursionError):
        unsupported(f"[{pattern}] in [include] or [exclude], which is not a regular expression")


def chosen(_: Resources | None, terms: Terms, labels: Sequence[str]) -> list[str]:
    """The labels that `include` and `exclude` leave. A pattern can take very long, so it is matched in a worker."""

    def among(label: str, given: str | list[str]) -> bool:
        return bool(_compiled(given).fullmatch(label)) if isinstance(given, str) else label in given

    included = [label for label in labels if terms.include is None or among(label, terms.include)]
    return [label for label in included if terms.exclude is None or not among(label, terms.exclude)]


def terms_reply(terms: Terms, counted: Mapping[str, Json], typed_keys: bool) -> Json:
    """`counted` has the bucket of each label."""
    counts = {label: int(bytes(bucket["doc_count"])) for label, bucket in counted.items()}
    labels = sorted(label for label, count in counts.items() if count >= terms.min_doc_count)
    orders = [item for order in terms.order for item in order.items()] or [("_count", "desc")]
    for path, direction in reversed(orders):  # each sort is stable, so the first order decides most
        values: Mapping[str, Any] = counts
        if path == "_key":
            values = {label: label for label in labels}
        elif path != "_count":
            values = {label: _metric(counted[label], path, typed_keys) for label in labels}
        valued = [label for label in labels if values[label] is not None]
        valued.sort(key=values.__getitem__, reverse=direction.lower() == "desc")
        labels = valued + [label for label in labels if values[label] is None]
    error = {"doc_count_error_upper_bound": 0}
    in_each = error if terms.show_term_doc_count_error else {}
    return {
        **error,
        "sum_other_doc_count": sum(counts[label] for label in labels[terms.size :]),
        "buckets": [
            {"key": label, "doc_count": counts[label], **in_each, **counted[label]} for label in labels[: terms.size]
        ],
    }


def _metric(bucket: Mapping[str, Raw], path: str, typed_keys: bool) -> float | None:
    """None where a bucket has no value, which sorts last in either direction."""
    names, key = _steps(path)
    found: Any = loads(dumps(bucket), Json)
    for name in names:
        found = next(value for k, value in found.items() if (k.partition("#")[2] if typed_keys else k) == name)
    if "top" in found:  # `top_metrics`
        metrics = found["top"][0]["metrics"] if found["top"] else {}
        value = metrics.get(key) if key else next(iter(metrics.values()), None)
    elif isinstance(values := found.get("values"), dict | list):  # percentiles, whose keys are numbers
        pairs = values.items() if isinstance(values, dict) else [(entry["key"], entry["value"]) for entry in values]
        value = next((value for at, value in pairs if str(at) in (key, f"{key}.0")), None)
    else:
        value = found.get(key) if key else found.get("value", found.get("doc_count"))
    return value if isinstance(value, int | float) else None
