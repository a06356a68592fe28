"""A line's shape: the line with a mark in place of each number or id. Thousands of lines have a few hundred shapes,
so the later stages work on shapes, and only this one reads every line."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

MARK = "\x01"
_LONG_NAME = 9  # characters; "flushV2Cache" is a name, for all its digit
# An HTTP status that reports a failure is no mere number: those lines must not hide among the others.
_SERVER_ERROR = re.compile(r"50(?<=[ =:]50)[0-4]\b(?![.:]\d)")
_BEFORE_STATUS = re.compile(r'(?:(?i:status|status_?code|returned|responded|HTTP/[\d.]+)"?[:=]? ?|[A-Z] /\S* )$')
_REFUSED_REQUEST = re.compile(r'" (?<=HTTP/\d\.\d" )(4\d\d) ')  # in an access log
# While the other numbers are masked, a status is spelt in letters.
_SPARED = re.compile("\x02([a-j]{3})")
_TO_LETTERS, _TO_DIGITS = str.maketrans("0123456789", "abcdefghij"), str.maketrans("abcdefghij", "0123456789")


def lines_by_shape(lines: Sequence[str]) -> dict[str, list[int]]:
    """The positions of the lines of each shape. No line may hold a line break."""
    from es_cluster.kernels.masking import CLASSES, mask_runs  # numba is slow to load, and detection needs none

    text = _spare_statuses("\n".join([*lines, ""]))
    masked = mask_runs(np.frombuffer(text.encode(errors="replace"), np.uint8), CLASSES, ord(MARK), _LONG_NAME)
    positions = defaultdict(list)
    for position, shape in enumerate(masked.tobytes().split(b"\n")[:-1]):
        positions[shape].append(position)
    return {_with_statuses(shape.decode()): own for shape, own in positions.items()}


def _with_statuses(shape: str) -> str:
    return _SPARED.sub(lambda found: found[1].translate(_TO_DIGITS), shape) if "\x02" in shape else shape


def _spare_statuses(text: str) -> str:
    def spared(status: str) -> str:
        return "\x02" + status.translate(_TO_LETTERS)

    def if_status(found: re.Match[str]) -> str:
        before = text[max(found.start() - 80, 0) : found.start()]
        return spared(found[0]) if _BEFORE_STATUS.search(before) else found[0]

    marked = _SERVER_ERROR.sub(if_status, text)
    return _REFUSED_REQUEST.sub(lambda found: f'" {spared(found[1])} ', marked) if "HTTP/" in text else marked
