"""Records from CSV and its kin: finds the separator and the header, then reads the rows under it."""

import contextlib
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median_low
from typing import Any

from msgspec import Struct

from es_cluster.files.source import KNOWN_NAMES, FileError, Reading, Row, lines, quoted

MAX_CELL = 1 << 24  # characters
_WHOLE_LINE = "\x1f"  # a separator that text does not hold, for a table of one column
_SAMPLE_ROWS = 200
_PREAMBLE_ROWS = 20
_NUMBER_OR_DATE = re.compile(r"-?\d[\d.,:/ TZ+-]*")
_NO_UNIT = re.compile(r"-?|[(\[].{0,20}[)\]]")
_KIBANA_DATE = re.compile(r"\w{3} \d\d?, \d{4} @ [\d:.]+")

Cells = tuple[int, list[str]]


class Table(Struct, frozen=True):
    """How a file is laid out. `header_line` is 0 when the user named the columns."""

    separator: str
    raw_quotes: bool  # quotes are ordinary characters, as in most tab-separated files
    header_line: int
    header: tuple[str, ...]  # as written, in lower case
    names: tuple[str, ...]  # a name that repeats is a list
    units_line: int  # a row of units under the header, or 0
    from_kibana: bool


def find_table(path: Path, reading: Reading, notes: list[str]) -> Table:
    csv.field_size_limit(MAX_CELL)
    head = list(islice(lines(path, reading.encoding), 20 * _SAMPLE_ROWS))
    if declared := re.fullmatch(r'"?sep=(.)"?\W*', head[0], re.IGNORECASE):  # Excel's own hint
        head[0] = "\n"
    given = reading.separator or (declared and declared[1])
    choices = [given] if given else [",", ";", "\t", "|", _WHOLE_LINE]
    fits = [fit for separator in choices if (fit := _fit(head, separator, reading))]
    if not fits:
        raise FileError("no header was found; give its line with --header-line, or name the columns with --columns")
    _, separator, (line, header), skipped = max(fits, key=lambda fit: fit[0])
    if not (reading.columns or reading.header_line):
        _check_is_header(line, header)
        if skipped:
            notes.append(f"line {line} is the header; what is above it was skipped")
    body = [row for row in islice(_rows(head, separator, strict=False), _SAMPLE_ROWS) if row[0] > line]
    if units_line := _units_line(body):
        notes.append(f"line {units_line} gives units, and was skipped")
    names = _names(line, header)
    return Table(
        separator=separator,
        raw_quotes=separator in ("\t", _WHOLE_LINE) and _has_raw_quotes(path, reading, separator),
        header_line=line,
        header=tuple(cell.lower() for cell in header[: len(names)]),
        names=names,
        units_line=units_line,
        from_kibana=any(name in ("_index", "@timestamp") or name.endswith(".keyword") for name in names)
        or any(_KIBANA_DATE.fullmatch(cell) for _, cells in body[:1] for cell in cells),
    )


def is_table(path: Path, reading: Reading) -> bool:
    """Whether a file that could as well hold plain lines has a header, and rows that fit it."""
    try:
        table = find_table(path, reading, [])
    except FileError:
        return False
    if _known(list(table.names)) >= min(2, len(table.names)) or table.names == ("message",):
        return True
    rows = list(islice(_rows(lines(path, reading.encoding), table.separator, strict=False), _SAMPLE_ROWS))
    widths = {len(cells) for line, cells in rows if line >= table.header_line}
    return len(table.names) > 1 and len(widths) == 1 and 2 * table.header_line <= rows[-1][0]


def _units_line(body: list[Cells]) -> int:
    """The first row's line, if it has only short words above numbers and dates, and nothing above the text."""
    if len(body) < 2:
        return 0
    (line, first), others = body[0], body[1:]
    measured = False
    for position, cell in enumerate(first):
        below = [cells[position] for _, cells in others if position < len(cells) and cells[position]]
        if below and 2 * sum(bool(_NUMBER_OR_DATE.fullmatch(value)) for value in below) > len(below):
            if len(cell) > 20 or re.match(r"[-+]?\d(?!/[a-z])", cell):
                return 0
            measured |= bool(cell)
        elif not _NO_UNIT.fullmatch(cell):
            return 0
    return line if measured else 0


def table_rows(path: Path, encoding: str, table: Table, notes: list[str]) -> Iterator[Row]:
    width, short = len(table.names), 0
    header = list(table.header)
    lists = {name for name, count in Counter(table.names).items() if count > 1}
    empty = ("", "-", "'-", "(empty)") if table.from_kibana else ("",)
    for line, cells in _rows(lines(path, encoding), table.separator, raw_quotes=table.raw_quotes):
        if line <= (table.units_line or table.header_line) or (
            cells[0].lower() == header[0] and _repeats(cells, header)
        ):
            continue
        if any(cells[width:]):
            raise FileError(
                f"line {line}: {_span(cells)} cells under a header of {width}; "
                f"a cell that holds {quoted(table.separator)} must be in double quotes"
            )
        if len(cells) < width and (short := short + 1) == 1:
            notes.append(f"line {line} has only {len(cells)} of {width} cells; the last columns are taken as empty")
        if (
            width > 1
            and cells[0].lower() in ("total", "totals", "sum")
            and all(map(_NUMBER_OR_DATE.fullmatch, filter(None, cells[1:])))
        ):
            notes.append(f"line {line} is a total, and was skipped")
            continue
        filled = [(name, cell) for name, cell in zip(table.names, cells, strict=False) if cell not in empty]
        row: dict[str, Any] = dict(filled)
        for name in lists & row.keys():
            row[name] = [cell for other, cell in filled if other == name]
        yield line, row


def _repeats(cells: list[str], header: list[str]) -> bool:
    """Files joined end to end repeat their header."""
    return [cell.lower() for cell in cells[: len(header)]] == header


def _rows(text: Iterable[str], separator: str, *, raw_quotes: bool = False, strict: bool = True) -> Iterator[Cells]:
    """The rows that are not empty, with trimmed cells."""
    reader = csv.reader(
        text,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if raw_quotes else csv.QUOTE_MINIMAL,
        skipinitialspace=separator != " ",
        strict=strict,
    )
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise FileError(
            f"line {line}: {error}; a quoted cell must end at its closing quote, and a quote inside it must be doubled"
        ) from None


def _has_raw_quotes(path: Path, reading: Reading, separator: str) -> bool:
    with contextlib.suppress(FileError):
        for _ in _rows(lines(path, reading.encoding), separator):
            pass
        return False
    return True


def _fit(head: list[str], separator: str, reading: Reading) -> tuple[tuple[float, ...], str, Cells, bool] | None:
    """How well a separator explains the file's start, the header that it gives, and whether rows precede that."""
    rows = list(islice(_rows(head, separator, strict=False), _SAMPLE_ROWS))
    if reading.columns:
        header: Cells | None = (reading.header_line or 0, list(reading.columns))
    elif reading.header_line:
        header = next((row for row in rows if row[0] == reading.header_line), None)
    else:
        header = _header(rows)
    if header is None:
        return None
    width = _span(header[1])
    body = [cells for line, cells in rows if line > header[0]]
    even = sum(_span(cells) <= width <= len(cells) for cells in body) / len(body) if body else 0
    skipped = bool(rows) and rows[0][0] < header[0]
    # Any text is an even table of one column, so that reading needs a known name, or no rival.
    evenness = even if width > 1 else 0.3 + 0.1 * (separator == _WHOLE_LINE)
    return (_known(header[1]), evenness - 0.05 * skipped, width), separator, header, skipped


def _header(rows: list[Cells]) -> Cells | None:
    """The first row as wide as the table, unless a near one has the usual names. Titles and notes are narrower."""
    if not rows:
        return None
    top = rows[:_PREAMBLE_ROWS]
    width = median_low([_span(cells) for _, cells in rows[len(rows) // 2 :]])
    wide = (row for row in top if _span(row[1]) >= width and 2 * sum(map(bool, row[1])) > width)
    first = next((row for row in wide if not (row[1][0].startswith("# ") and _span(row[1]) == 1)), None)
    named = max(top, key=lambda row: _known(row[1]))
    return named if _known(named[1]) >= min(2, width) or first is None else first


def _span(cells: list[str]) -> int:
    return max((position for position, cell in enumerate(cells, 1) if cell), default=0)


def _known(cells: list[str]) -> int:
    return len(KNOWN_NAMES.intersection(map(str.lower, cells)))


def _check_is_header(line: int, cells: list[str]) -> None:
    for cell in () if _known(cells) else cells:
        sentence = len(cell.split()) > (3 if cell.endswith((".", "!")) else 6) or len(cell) > 80 or cell.endswith("。")
        if _NUMBER_OR_DATE.fullmatch(cell) or (sentence and "?" not in cell):
            raise FileError(
                f"line {line}: {quoted(cell)} looks like data, not a column's name; name the columns, "
                f"as in --columns title,text, or confirm the header with --header-line {line}"
            )


def _names(line: int, cells: list[str]) -> tuple[str, ...]:
    """Issue trackers repeat a column for each of its values. pandas renames such repeats to "Labels.1" and so on."""
    names = [" ".join(cell.split()) or f"column_{position}" for position, cell in enumerate(cells[: _span(cells)], 1)]
    names = [base if (base := re.sub(r"\.\d+$", "", name)) in names else name for name in names]
    spellings: dict[str, str] = {}
    for name, count in Counter(names).items():
        if spellings.setdefault(name.lower(), name) != name or (count > 1 and name.lower() in ("id", "_id")):
            raise FileError(
                f"{f'line {line}' if line else '--columns'}: two columns are called {quoted(name)}; rename one"
            )
    return tuple(names)
