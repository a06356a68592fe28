"""Decides each field's type from all of its values, and converts values to that type."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, Literal

from es_cluster.files import dates
from es_cluster.files.source import DateOrder, FileError, Reading, quoted, usual_name

Kind = Literal["text", "date", "long", "double", "boolean"]

_DATE_WORDS = "date|datetime|timestamp|published|created|updated|datum|fecha|дата"
_DATE_NAME = re.compile(rf"(?i:(^|[\W_])({_DATE_WORDS})(_utc)?|[_ ]at)$|[a-z](Date|At)$")
_NO_VALUE = frozenset({"", "-", "--", "—", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "unknown", "\\n"})
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+([eE][+-]?[0-9]{1,2})?)?|-?[0-9][eE][+-][0-9]{2}")
_LIKE_A_NUMBER = re.compile(r"[-−]?(?!0\d)\d+([,.\s']\d{3})*([.,]\d+)?")
_DECIMAL_COMMA = re.compile(r"-?(0|[1-9][0-9]{0,17}),[0-9]+")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SPELLINGS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class Field:
    """One field's values, seen one by one. `separator` is set in a table, where every value comes as a string."""

    def __init__(self, path: str, first_line: int, reading: Reading, separator: str | None) -> None:
        self.path = path
        self.first_line = first_line
        self._separator = separator
        self._as_text = path in {*reading.as_text, *map(usual_name, reading.as_text)}
        self._as_date = path in {"date", *reading.as_date, *map(usual_name, reading.as_date)}
        self._date_expected = self._as_date or bool(_DATE_NAME.search(path))
        self._given_order = reading.date_order
        self._orders: list[DateOrder] = [reading.date_order] if reading.date_order else list(dates.ORDERS)
        self._kinds: Counter[Kind] = Counter()
        self._like_numbers = 0  # values such as 1,234, which countries read differently
        self._not_date: tuple[int, object] | None = None  # the first of each, with its line
        self._first_text: tuple[int, object] | None = None
        self._out_of_order: tuple[int, object] | None = None
        self._ambiguous: tuple[int, object] | None = None

    def see(self, value: Any, line: int) -> None:
        if self._as_text or _is_missing(value):
            return
        found = dates.readings(value, expected=self._date_expected) if self._could_be_date(value) else {}
        if not found:
            self._not_date = self._not_date or (line, value)
            self._kinds[kind := self._plain_kind(value)] += 1
            if kind == "text":
                self._first_text = self._first_text or (line, value)
                self._like_numbers += bool(self._separator and _LIKE_A_NUMBER.fullmatch(value))
            return
        self._kinds["date"] += 1
        if orders := [order for order in self._orders if order in found]:
            self._orders = orders
            if not self._ambiguous and len({found[order] for order in orders}) > 1:
                self._ambiguous = (line, value)
        else:
            self._out_of_order = self._out_of_order or (line, value)

    def _could_be_date(self, value: object) -> bool:
        return self._date_expected or isinstance(value, str)

    def _plain_kind(self, value: object) -> Kind:
        if isinstance(value, bool):
            return "boolean"
        if isinstance(value, int | float):
            if isinstance(value, int):
                return "long" if abs(value) < 2**63 else "text"  # a double would drop its last digits
            return "double"
        if self._separator and isinstance(value, str) and len(value) < 40 and self.path != "id":
            if value.lower() in ("true", "false"):
                return "boolean"
            # Semicolons part the cells where the comma is the decimal mark. There, 1.234 and 1,234 could be either.
            if self._separator == ";" and _THOUSANDS.fullmatch(value):
                return "text"
            if _NUMBER.fullmatch(value) or (self._separator == ";" and _DECIMAL_COMMA.fullmatch(value)):
                return "long" if value.lstrip("-").isdigit() else "double"
        return "text"

    def settle(self, notes: list[str]) -> tuple[Kind, Callable[[Any], Any] | None]:
        """The field's type, and the function that converts its values, if they need one."""
        kinds = set(self._kinds)
        if 2 * self._kinds["date"] > self._kinds.total() or (self._as_date and kinds):
            order = self._date_order()
            return "date", _unless_missing(lambda value: dates.readings(value, expected=self._date_expected)[order])
        if kinds == {"boolean"}:
            return "boolean", _unless_missing(lambda value: str(value).lower() == "true")
        if kinds == {"long"}:
            return "long", _unless_missing(int)
        if kinds and kinds <= {"long", "double"}:
            return "double", _unless_missing(_as_float if self._separator else lambda value: value)
        numbers = self._kinds["long"] + self._kinds["double"] + self._like_numbers
        if self._first_text and 2 * numbers > self._kinds.total() and self.path != "id":
            notes.append(
                self._about(self._first_text, "is no plain number such as 1234.5, so the field is kept as text")
            )
        return "text", None

    def _date_order(self) -> DateOrder:
        keep = f"keep the field as written with --as-text {quoted(self.path)}"
        if self._not_date:
            serial = re.fullmatch(r"\d{5}(\.\d+)?", str(self._not_date[1]))
            fix = "it may be a spreadsheet's day number: format the column as dates" if serial else "correct it"
            raise self._error(self._not_date, f"is not a date; {fix}, or {keep}")
        if self._out_of_order:
            rule = "--date-order says" if self._given_order else "the dates before it are"
            raise self._error(
                self._out_of_order, f"is not {_SPELLINGS[self._orders[0]]}, as {rule}; correct it, or {keep}"
            )
        if self._ambiguous and len(self._orders) > 1:
            spellings = " or ".join(_SPELLINGS[order] for order in self._orders)
            flags = " or ".join(f"--date-order {order}" for order in self._orders)
            raise self._error(self._ambiguous, f"could be {spellings}; say which with {flags}")
        return self._orders[0]

    def _about(self, place: tuple[int, object], remark: str) -> str:
        return f"line {place[0]}: {quoted(place[1])} in {quoted(self.path)} {remark}"

    def _error(self, place: tuple[int, object], cause: str) -> FileError:
        return FileError(self._about(place, cause))


def _as_float(cell: str) -> float:
    return float(cell.replace(",", "."))


def _is_missing(value: object) -> bool:
    return isinstance(value, str) and len(value) < 20 and value.strip().lower() in _NO_VALUE


def _unless_missing(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: None if _is_missing(value) else convert(value)
