"""Dates as Elasticsearch reads and writes them. Inside the engine, a date is milliseconds since 1970."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from es_cluster.embedded.errors import Refusal, unsupported

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_UNITS = {"y": "years", "M": "months", "w": "weeks", "d": "days", "h": "hours", "H": "hours", "m": "minutes"}
_UNITS["s"] = "seconds"
_ISO_FORMATS = {"date_optional_time", "date_optional_time_nanos", "date_time", "date", "yyyy-MM-dd"}
_ISO = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:T(\d\d)(?::(\d\d)(?::(\d\d)(?:\.(\d+))?)?)?(Z|[+-]\d\d:?\d\d)?)?)?)?")
_MATH = re.compile(r"(?:([+-]\d+)|/)([yMwdhHms])")
_LENGTHS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
_CALENDAR = {"minute": "m", "hour": "h", "day": "d", "week": "w", "month": "M", "year": "y"}
_CALENDAR |= {f"1{unit}": unit for unit in _CALENDAR.values()}


def stored_millis(iso: str) -> int:
    moment = datetime.fromisoformat(iso)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MILLISECOND


def asked_millis(value: object, *, round_up: bool, formats: str | None = None, zone: str | None = None) -> int:
    """A date in a query, date math included. With `round_up`, a time that is left out is the last possible."""
    names = {name.removeprefix("strict_") for name in (formats or "date_optional_time||epoch_millis").split("||")}
    if not names <= _ISO_FORMATS | {"epoch_millis", "epoch_second"}:
        raise unsupported(f"the date format [{formats}]")
    text, local = str(value), _zone(zone)
    start, bars, math = ("now", "", text[3:]) if text.startswith("now") else text.partition("||")
    if start == "now":
        moment = datetime.now(local)
    elif names & _ISO_FORMATS and isinstance(value, str) and (iso := _ISO.fullmatch(start)):
        moment = _from_iso(iso, local, round_up and not bars)
    elif names - _ISO_FORMATS and re.fullmatch(r"-?\d+(\.\d+)?", start):
        moment = (_EPOCH + float(start) * (1000 if "epoch_second" in names else 1) * _MILLISECOND).astimezone(local)
    else:
        raise Refusal(f"failed to parse the date [{text}]", "parse_exception")
    if _MATH.sub("", math):
        raise Refusal(f"failed to parse the date math [{math}]", "parse_exception")
    for amount, unit in _MATH.findall(math):
        if amount:
            moment += _span(int(amount), unit)
        else:
            moment = _floor(moment, unit) + _span(1, unit) - _MILLISECOND if round_up else _floor(moment, unit)
    return (moment - _EPOCH) // _MILLISECOND


def written(millis: float, date_format: str | None = None) -> str:
    if date_format == "epoch_millis":
        return str(int(millis))
    text = (_EPOCH + millis * _MILLISECOND).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    name = (date_format or "date_time").removeprefix("strict_")
    if name not in _ISO_FORMATS:
        raise unsupported(f"the date format [{date_format}]")
    return text[:10] if name in ("date", "yyyy-MM-dd") else text


class Intervals:
    """The buckets of a `date_histogram`, in UTC."""

    def __init__(self, fixed: str | None, calendar: str | None, offset: str | None) -> None:
        if calendar is not None and calendar not in _CALENDAR:
            raise unsupported(f"the [calendar_interval] of [{calendar}]")
        self._unit, self._length = _CALENDAR.get(calendar or ""), _length(fixed or "0ms")
        self.offset = _length(offset or "0ms")
        if bool(self._unit) == bool(fixed) or (fixed and self._length <= 0):
            raise Refusal("[date_histogram] needs either a [calendar_interval] or a positive [fixed_interval]")

    def start_of(self, millis: int) -> int:
        if self._unit is None:
            return millis - (millis - self.offset) % self._length
        return (_floor(self._moment(millis), self._unit) - _EPOCH) // _MILLISECOND + self.offset

    def starts(self, start: int, last: int) -> Iterator[int]:
        while start <= last:
            yield start
            if self._unit is None:
                start += self._length
            else:
                start = (self._moment(start) + _span(1, self._unit) - _EPOCH) // _MILLISECOND + self.offset

    def _moment(self, millis: int) -> datetime:
        return _EPOCH + (millis - self.offset) * _MILLISECOND


def _length(text: str) -> int:
    if not (parts := re.fullmatch(r"([+-]?\d+)(ms|s|m|h|d)", text)):
        raise Refusal(f"[{text}] is not a length of time, such as 30m or 7d")
    return int(parts[1]) * _LENGTHS[parts[2]]


def _from_iso(iso: re.Match[str], local: tzinfo, round_up: bool) -> datetime:
    missing = (1, 1, 1, 23, 59, 59) if round_up else (1, 1, 1, 0, 0, 0)
    year, month, day, hour, minute, second = (int(a or b) for a, b in zip(iso.groups()[:6], missing, strict=True))
    millis = int(iso[7][:3].ljust(3, "0")) if iso[7] else 999 * round_up
    return datetime(year, month, day, hour, minute, second, millis * 1000, _zone(iso[8]) if iso[8] else local)


def _zone(name: str | None) -> tzinfo:
    if name and name[0] in "+-":
        return datetime.strptime(name, "%z").tzinfo or UTC
    return UTC if name in (None, "Z") else ZoneInfo(str(name))


def _span(amount: int, unit: str) -> relativedelta:
    length: dict[str, Any] = {_UNITS[unit]: amount}
    return relativedelta(**length)


def _floor(moment: datetime, unit: str) -> datetime:
    if unit == "w":
        moment, unit = moment - timedelta(days=moment.weekday()), "d"
    smaller = [("month", 1), ("day", 1), ("hour", 0), ("minute", 0), ("second", 0), ("microsecond", 0)]
    reset: dict[str, Any] = dict(smaller["yMdhms".index(unit.replace("H", "h")) :])
    return moment.replace(**reset)
