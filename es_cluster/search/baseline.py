"""The option `baseline`: the caller's search, moved to another span of time."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from es_cluster.options import OptionError
from es_cluster.search import discovery
from es_cluster.search.catalogue import Catalogue
from es_cluster.search.dsl import with_required
from es_cluster.search.hits import Searched
from es_cluster.search.query import score_bound
from es_cluster.search.request import SearchRequest
from es_cluster.search.steps import Steps
from es_cluster.search.wire import Json, Refused, loads, reason_of

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_KEYS = ("gte", "gt", "lte", "lt", "format", "time_zone")
_ROUNDED = re.compile(r"(?:now|.*\|\|).*/([yMwdhHms])")
_CLOCK = re.compile(r"[T ]\d\d(:\d\d)?(:\d\d)?([.,]\d+)?(?:Z|[+-]\d\d:?(?:\d\d)?)?$")


class Interval(Struct, frozen=True):
    """From `start` up to but not including `end`. None is no limit."""

    start: datetime | None
    end: datetime | None

    def __and__(self, other: "Interval") -> "Interval":
        starts, ends = filter(None, (self.start, other.start)), filter(None, (self.end, other.end))
        return Interval(max(starts, default=None), min(ends, default=None))

    def __bool__(self) -> bool:
        return not (self.start and self.end and self.start >= self.end)

    def __contains__(self, moment: datetime) -> bool:
        return (not self.start or self.start <= moment) and (not self.end or moment < self.end)

    def as_range(self) -> dict[str, str]:
        ends = {"gte": self.start, "lt": self.end}
        return {key: end.isoformat(timespec="milliseconds").replace("+00:00", "Z") for key, end in ends.items() if end}


class Baseline(Struct, frozen=True):
    field: str
    interval: Interval
    shared: Interval  # with the search's own span; as a rule it is empty


def find_baseline(
    request: SearchRequest, asked: str | Mapping[str, Any], date_field: str | None, catalogue: Catalogue
) -> Steps[tuple[Baseline, SearchRequest]]:
    """The baseline's span, and the search moved there. Raises `OptionError`."""
    if (obstacle := score_bound(request.body)) not in ("", "min_score"):
        raise _wrong(f"a search with [{obstacle}] cannot be moved to another time span")
    if not isinstance(asked, str) and (set(asked) - set(_KEYS) or not set(asked) & set(_KEYS[:4])):
        raise _wrong(
            f"a range needs [gte], [gt], [lte] or [lt], and may have [format] and [time_zone]; not {list(asked)}"
        )
    ranges = _required_ranges(request.body)
    name = date_field or _date_field(request.body, [name for name, _ in ranges], catalogue)
    own_ranges = [bounds for field, bounds in ranges if field == name]
    if asked == "previous" and not any(_bound(bounds, "gte", "gt", "from") for bounds in own_ranges):
        raise _wrong(
            "[previous] is the span before the search's own, but the search has no time span with a start. "
            f"Add a range filter{f' on [{name}]' if name else ''}, or give the baseline as a range"
        )
    if name is None:
        raise _wrong("there is no evident date field; name one with the option [date_field]")

    given = {"lt": "now"} if isinstance(asked, str) else asked
    interval, *own_intervals = yield from _resolve(request, name, [given, *own_ranges])
    own = Interval(None, None)
    for one in own_intervals:
        own &= one
    if asked == "previous" and own.start and (end := own.end or interval.end):
        interval = Interval(_moment(2 * _millis(own.start) - _millis(end)), own.start)
    if not interval:
        raise _wrong("the span ends before it starts")
    return Baseline(name, interval, interval & own), _moved(request, name, interval)


def _wrong(reason: str) -> OptionError:
    return OptionError(f"option [baseline]: {reason}")


def _date_field(body: Json, ranged: Sequence[str], catalogue: Catalogue) -> str | None:
    """A date field that the search has a range on, or else the index's evident one."""
    runtime = body.get("runtime_mappings") or {}
    dates = [*discovery.mapped_dates(catalogue), *(name for name in runtime if runtime[name].get("type") == "date")]
    ranged = list(dict.fromkeys(name for name in ranged if name in dates or not catalogue.fields))
    return discovery.evident_date(ranged or dates)


def _required_ranges(body: Json) -> list[tuple[str, Json]]:
    found: list[tuple[str, Json]] = []

    def note(name: str, bounds: Json) -> Json:
        found.append((name, bounds))
        return bounds

    _with_ranges([body.get("query"), body.get("post_filter")], note)
    return found


def _with_ranges(query: Any, change: Callable[[str, Json], Json]) -> Any:
    """A copy of a query, with `change(field, bounds)` in place of the bounds of each range that every hit meets."""

    def changed(kind: str, content: Json) -> Json:
        if kind != "range":
            return content
        return {name: change(name, bounds) if isinstance(bounds, dict) else bounds for name, bounds in content.items()}

    return with_required(query, changed)


def _moved(request: SearchRequest, name: str, interval: Interval) -> SearchRequest:
    bounds = interval.as_range() | {"format": "strict_date_optional_time"}
    body = dict(request.body)
    for key in body.keys() & {"query", "post_filter"}:
        body[key] = _with_ranges(body[key], lambda field, own: bounds if field == name else own)
    return replace(request, body=body).narrowed({"range": {name: bounds}})


def _bound(bounds: Mapping[str, Any], *keys: str) -> tuple[str, str] | None:
    """The first of these keys that has a value, with that value. `from` and `to` are given their newer names."""
    key = next((key for key in keys if bounds.get(key) is not None), None)
    if key is None:
        return None
    newer = {
        "from": "gte" if bounds.get("include_lower", True) else "gt",
        "to": "lte" if bounds.get("include_upper", True) else "lt",
    }
    value = bounds[key]
    return newer.get(key, key), str(int(value) if isinstance(value, float) else value)


def _next_after(date: str, date_format: str) -> tuple[str, int]:
    """Date math for the first moment after all that a date stands for, and milliseconds to add to it.

    `lte` and `gt` round up: "2024-03-10" means that day's last millisecond. A date in an aggregation never does.
    """
    if rounded := _ROUNDED.fullmatch(date):
        return f"{date}+1{rounded[1]}", 0
    if date.startswith("now") or "||" in date:
        return date, 1
    if re.fullmatch(r"-?[\d.]+", date) and (len(date) > 8 or "epoch" in date_format):
        return date, 1
    if clock := _CLOCK.search(date):
        return (date, 1) if clock[3] else (f"{date}||+1{'s' if clock[2] else 'm' if clock[1] else 'h'}", 0)
    return (date, 1) if ":" in date else (f"{date}||+1d", 0)


class _Bucket(Struct):
    start: float = field(name="from")


class _Buckets(Struct):
    buckets: list[_Bucket]


class _Resolved(Searched, kw_only=True):
    aggregations: dict[str, _Buckets]


def _resolve(request: SearchRequest, name: str, ranges: Sequence[Mapping[str, Any]]) -> Steps[list[Interval]]:
    """The upstream reads the dates, as only it knows the field's format and what time it is. No document is read."""
    aggs, added = {}, {}
    for number, bounds in enumerate(ranges):
        how = {key: bounds[key] for key in ("format", "time_zone") if bounds.get(key)}
        for side, keys in (("start", ("gte", "gt", "from")), ("end", ("lt", "lte", "to"))):
            if bound := _bound(bounds, *keys):
                key, date = bound
                date, more = _next_after(date, str(how.get("format"))) if key in ("gt", "lte") else (date, 0)
                aggs[f"{side}{number}"] = {"date_range": {"field": name, **how, "ranges": [{"from": date}]}}
                added[f"{side}{number}"] = more
    try:
        reply = yield from request.search({"size": 0, "query": {"match_none": {}}, "aggs": aggs})
    except Refused as refusal:
        if refusal.reply.status == 400:
            raise _wrong(reason_of(refusal.reply)) from None
        raise
    resolved = loads(reply, _Resolved)
    resolved.require_whole()
    moments = {key: _moment(found.buckets[0].start + added[key]) for key, found in resolved.aggregations.items()}
    return [Interval(moments.get(f"start{number}"), moments.get(f"end{number}")) for number in range(len(ranges))]


def _moment(millis: float) -> datetime:
    try:
        return _EPOCH + timedelta(milliseconds=millis)
    except OverflowError:
        raise _wrong("the span lies outside the years 1 to 9999") from None


def _millis(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(milliseconds=1)
