"""Numbers as countries write them. Nothing is guessed: a cell has one reading for each decimal mark that fits it."""

import re
from typing import Literal

Mark = Literal[".", ","]
MARKS: tuple[Mark, ...] = (".", ",")

_GROUPING = " '’\u00a0\u202f\u2009"
_WRITTEN = {
    mark: re.compile(
        rf"[-−]?(0|[1-9]\d{{0,17}}|[1-9]\d{{0,2}}([{other}{_GROUPING}])\d{{3}}(\2\d{{3}}){{0,4}})"
        rf"([{mark}]\d+([eE][+-]?\d\d?)?|(?<!\d\d)[eE][+-]\d\d)?",
        re.ASCII,
    )
    for mark, other in zip(MARKS, reversed(MARKS), strict=True)
}
_PLAIN = {
    mark: str.maketrans({mark: ".", "−": "-"} | dict.fromkeys(other + _GROUPING))
    for mark, other in zip(MARKS, reversed(MARKS), strict=True)
}
_ADDRESS = re.compile(r"\d{1,3}(\.[12]\d\d){3}")  # 10.100.200.100
# A number with a sign, a unit or a currency, which may mean more than the number: "$12", "(12)", "12%", "12 kg".
LIKE_A_NUMBER = re.compile(r"(?:[^\w\s]{0,3}|[A-Z]{3} )\s?\d[\d.,'’\s]*(?:\W{0,2}|\s?[^\W\d]{1,4})")
SPREADSHEET_ERROR = re.compile(r"#(?:DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!|ERROR!)")


def readings(cell: str) -> dict[Mark, int | float]:
    """What `cell` means with each decimal mark: "1,234" is 1234 with one, and 1.234 with the other."""
    found: dict[Mark, int | float] = {}
    for mark in MARKS:
        if len(cell) < 40 and _WRITTEN[mark].fullmatch(cell) and not _ADDRESS.fullmatch(cell):
            plain = cell.translate(_PLAIN[mark])
            found[mark] = int(plain) if plain.lstrip("-").isdigit() else float(plain)
    return found
