"""A line's shape: the line with a mark in place of each number or id. Thousands of lines have a few hundred shapes,
so the later stages work on shapes, and only this one reads every line."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

MARK = "\x01"
_LONG_NAME = 9  # characters; "flushV2Cache" is a name, for all its digit
# An HTTP status that reports a server error is no mere number: those lines must not hide among the others.
_SERVER_ERROR = re.compile(r"50(?<=[ =:]50)[0-4]\b(?![.:]\d)")
_BEFORE_STATUS = re.compile(r'(?:(?i:status|status_?code|returned|responded|HTTP/[\d.]+)"?[:=]? ?|[A-Z] /\S* )$')
_KEPT = "\x02"  # while the others are masked, a status is this and a letter for its last digit


def lines_by_shape(lines: Sequence[str]) -> dict[str, list[int]]:
    """The positions of the lines of each shape. No line may hold a line break."""
    from es_cluster.kernels.masking import CLASSES, mask_runs  # numba is slow to load, and detection needs none

    text = _SERVER_ERROR.sub(_spare_status, "\n".join([*lines, ""]))
    masked = mask_runs(np.frombuffer(text.encode(errors="replace"), np.uint8), CLASSES, ord(MARK), _LONG_NAME)
    text = re.sub(f"{_KEPT}([a-e])", lambda kept: f"50{'abcde'.index(kept[1])}", masked.tobytes().decode())
    positions = defaultdict(list)
    for position, shape in enumerate(text.split("\n")[:-1]):
        positions[shape].append(position)
    return positions


def _spare_status(found: re.Match[str]) -> str:
    before = found.string[max(found.start() - 80, 0) : found.start()]
    return _KEPT + "abcde"[int(found[0][-1])] if _BEFORE_STATUS.search(before) else found[0]
