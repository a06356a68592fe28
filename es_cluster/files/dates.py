"""Dates in their common spellings. Nothing is guessed: a value has one reading for each order of day and month."""

import contextlib
import functools
import re
from datetime import UTC, datetime, timedelta

from es_cluster.files.source import DateOrder

ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
Readings = dict[DateOrder, str]  # ISO 8601

_ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_NUMERIC = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})((?:[T ,]+\d\d?:.*| \d\d? ?[AaPp][Mm])?)")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일] ?")
_MONTH_NAME = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)
_ZONES = {"UTC": 0, "UT": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}  # as in e-mail
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def readings(value: object, *, expected: bool) -> Readings:
    """What `value` means under each order that can read it. Where a date is `expected`, bare numbers are read too."""
    text = str(value).strip()
    if len(text) > 80:
        return {}
    try:
        if _ISO.fullmatch(text):
            datetime.fromisoformat(text)
            return dict.fromkeys(ORDERS, text)
        return _spelt(text, expected)
    except (ValueError, OverflowError):
        return {}


@functools.lru_cache(maxsize=4096)
def _spelt(text: str, expected: bool) -> Readings:
    text = _EAST_ASIAN.sub(r"\1-\2-\3 ", " ".join(text.replace(" @ ", " ").split())).strip()  # Kibana writes an @
    if numeric := _NUMERIC.fullmatch(text):
        first, mark, second, third, time = numeric.groups()
        if len(first) == 4:
            return dict.fromkeys(ORDERS, _parse(f"{first}-{second:0>2}-{third:0>2}{time}"))
        if mark == "." and len(third) < 4 and not expected:  # a version number
            return {}
        found: Readings = {}
        parts = ((third, second, first), (third, first, second), (first, second, third))
        for order, (year, month, day) in zip(ORDERS, parts, strict=True):
            if len(year) in (2, 4) and len(day) <= 2:
                with contextlib.suppress(ValueError):
                    date = datetime.strptime(f"{year} {month} {day}", "%Y %m %d" if len(year) == 4 else "%y %m %d")
                    found[order] = _parse(date.date().isoformat() + time)
        return found
    if _MONTH_NAME.search(text) and re.search(r"\b\d{4}\b|^(\d\d?[-/ ][A-Za-z]+|[A-Za-z]+/\d\d?)[-/ ]\d\d\b", text):
        return dict.fromkeys(ORDERS, _parse(re.sub(r"(?<=/\d{4}):", " ", text)))  # web servers write 2026:10:15:00
    if re.fullmatch(r"\d{8}T\d{4,6}(Z|[+-]\d{4})?", text) or (expected and re.fullmatch(r"[12]\d{7}", text)):
        return dict.fromkeys(ORDERS, _parse(text))
    if expected and (month_only := re.fullmatch(r"([12]\d{3})(?:-(\d\d))?", text)):
        return dict.fromkeys(ORDERS, _parse(f"{month_only[1]}-{month_only[2] or '01'}-01"))
    if expected and (epoch := re.fullmatch(r"(\d{9,10}|\d{12,13})(\.\d+)?", text)):
        seconds = float(text) / (1000 if len(epoch[1]) > 10 else 1)
        return dict.fromkeys(ORDERS, (_EPOCH + timedelta(seconds=seconds)).isoformat())
    return {}


def _parse(text: str) -> str:
    """A date whose order is plain, with any time and zone after it."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

        # dateutil reads GMT+1 as POSIX does, an hour behind, where people and JavaScript mean an hour ahead.
        text = re.sub(r"(GMT|UTC)(?=[+-]\d)|\([^()]*\)$", "", text)
        moment = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_zone)
    return moment.isoformat() if moment.tzinfo or ":" in text or moment.hour else moment.date().isoformat()


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        if name not in _ZONES:
            raise ValueError(f"unknown time zone {name}")
        return _ZONES[name] * 3600
    return offset
