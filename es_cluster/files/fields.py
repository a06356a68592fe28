"""Decides each field's type from all of its values, and converts values to that type."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, Literal

from es_cluster.files import dates, numbers
from es_cluster.files.source import DateOrder, FileError, Reading, quoted, usual_name
from es_cluster.files.table_rows import Table

Kind = Literal["text", "date", "long", "double", "boolean"]

_DATE_WORDS = "date|datetime|timestamp|published|created|updated|datum|fecha|дата"
_DATE_NAME = re.compile(rf"(?i:(^|[\W_])({_DATE_WORDS})(_utc)?|[_ ]at)$|[a-z](Date|At)$")
_NO_VALUE = frozenset({"", "-", "--", "—", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "unknown", "\\n"})
_LIKE_A_DATE = re.compile(
    r"(?:\d{1,4}|[^\W\d]{3,9})([-/]|[.,]? |\.(?=.*\d{4}))(?:\d\d?|[^\W\d]{3,9})\W{1,2}\d{2,4}\b.{0,25}"
)
_ID_NAME = re.compile(r"(?i:(^|[\W_])id)$|[a-z]I[dD]$")
_KEPT = "so the field is kept as text"
_SPELLINGS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class Field:
    """One field's values, seen one by one. In a `table`, every value comes as a string."""

    def __init__(self, path: str, first_line: int, reading: Reading, table: Table | None) -> None:
        self.path = path
        self.first_line = first_line
        self._separator = table.separator if table else None
        self._as_text = path in {*reading.as_text, *map(usual_name, reading.as_text)}
        self._as_date = path in {"date", *reading.as_date, *map(usual_name, reading.as_date)}
        self._date_expected = self._as_date or bool(_DATE_NAME.search(path))
        self._given_order = reading.date_order
        self._orders: list[DateOrder] = [reading.date_order] if reading.date_order else list(dates.ORDERS)
        self._kinds: Counter[Kind] = Counter()
        self._marks = list(numbers.MARKS)  # the decimal marks that fit every number so far
        self._commas_group = bool(table and table.from_kibana)  # it writes 1,234 for 1234
        self._fractions: set[numbers.Mark] = set()  # those by which some number has a fraction
        self._grouped = False  # some number has a comma and another mark, as 1.234,5 has
        self._like_numbers = self._like_dates = 0  # of the values that are text
        self._not_date: tuple[int, object] | None = None  # the first of each, with its line
        self._first_text: tuple[int, object] | None = None
        self._out_of_order: tuple[int, object] | None = None
        self._ambiguous: tuple[int, object] | None = None
        self._two_ways: tuple[int, object] | None = None
        self._first_error: tuple[int, object] | None = None

    def see(self, value: Any, line: int) -> None:
        if self._as_text or _is_missing(value):
            if not self._as_text and numbers.SPREADSHEET_ERROR.fullmatch(value):
                self._first_error = self._first_error or (line, value)
            return
        found = dates.readings(value, expected=self._date_expected) if self._could_be_date(value) else {}
        if not found:
            self._not_date = self._not_date or (line, value)
            self._kinds[kind := self._plain_kind(value, line)] += 1
            if kind == "text":
                self._first_text = self._first_text or (line, value)
                self._like_numbers += bool(numbers.LIKE_A_NUMBER.fullmatch(str(value)[:80]))
                self._like_dates += bool(_LIKE_A_DATE.fullmatch(str(value)[:80]))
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

    def _plain_kind(self, value: object, line: int) -> Kind:
        if isinstance(value, bool):
            return "boolean"
        if isinstance(value, int):
            return "long" if abs(value) < 2**63 else "text"  # a double would drop its last digits
        if isinstance(value, float):
            return "double"
        if not (self._separator and isinstance(value, str)) or self.path == "id":
            return "text"
        if value.lower() in ("true", "false"):
            return "boolean"
        found = numbers.readings(value)
        if not (marks := [mark for mark in self._marks if mark in found]):
            return "text"
        self._marks = marks
        self._fractions.update(mark for mark in marks if isinstance(found[mark], float))
        self._grouped |= "," in value and not value.lstrip("-").replace(",", "", 1).isdigit()
        if len(set(found.values())) > 1 or ("," in value and self._separator == ","):
            self._two_ways = self._two_ways or (line, value)
        return "long"  # `settle` knows the decimal mark, and so whether there are fractions

    def settle(self, notes: list[str]) -> tuple[Kind, Callable[[Any], Any] | None]:
        """The field's type, and the function that converts its values, if they need one."""
        kinds, total = set(self._kinds), self._kinds.total()
        if 2 * self._kinds["date"] > total or (self._as_date and kinds):
            order = self._date_order()
            self._note_errors(notes)
            return "date", _unless_missing(lambda value: dates.readings(value, expected=self._date_expected)[order])
        if kinds == {"boolean"}:
            return "boolean", _unless_missing(lambda value: str(value).lower() == "true")
        if kinds and kinds <= {"long", "double"}:
            return self._as_numbers(notes)
        if self._first_text and not _ID_NAME.search(self.path):
            if 2 * (self._kinds["date"] + self._like_dates) >= total:
                notes.append(self._about(self._first_text, f"is no date that can be read, {_KEPT}"))
            elif 2 * (self._kinds["long"] + self._kinds["double"] + self._like_numbers) >= total:
                fault = "is no plain number such as 1234.5" if self._separator else "is a string"
                notes.append(self._about(self._first_text, f"{fault}, {_KEPT}"))
        return "text", None

    def _as_numbers(self, notes: list[str]) -> tuple[Kind, Callable[[Any], Any] | None]:
        if not self._separator:
            self._note_errors(notes)
            return "double" if "double" in self._kinds else "long", _unless_missing(lambda value: value)
        # Where commas or tabs part the cells, 1.234 has a decimal point. Between semicolons it could be either.
        doubtful = self._separator == ";" or ("," in self._fractions and not self._commas_group)
        if self._two_ways and len(self._marks) > 1 and doubtful:
            notes.append(self._about(self._two_ways, f"could have decimals or thousands, {_KEPT}"))
            return "text", None
        if self._two_ways and self._separator == "," and self._marks == [","] and not self._grouped:
            notes.append(self._about(self._two_ways, f"could be a number or a list, {_KEPT}"))
            return "text", None
        self._note_errors(notes)
        mark = self._marks[0]
        if mark in self._fractions:
            return "double", _unless_missing(lambda cell: float(numbers.readings(cell)[mark]))
        return "long", _unless_missing(lambda cell: numbers.readings(cell)[mark])

    def _note_errors(self, notes: list[str]) -> None:
        if self._first_error:
            notes.append(self._about(self._first_error, "is a spreadsheet's error; such cells are left empty"))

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


def _is_missing(value: object) -> bool:
    if not isinstance(value, str) or len(value) >= 20:
        return False
    return value.strip().lower() in _NO_VALUE or bool(numbers.SPREADSHEET_ERROR.fullmatch(value))


def _unless_missing(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: None if _is_missing(value) else convert(value)
