"""A line's shape: the line with a mark in place of each number or id. Thousands of lines have a few hundred shapes,
so only this stage reads every line, and it reads them all at once."""

import re
from collections.abc import Sequence

import numpy as np

MARK = "\x01"
_LONG_NAME = 9  # characters; "flushV2Cache" is a name, for all its digit
_LETTER, _DIGIT = 1, 2
_CLASSES = bytes(_DIGIT if bytes([byte]).isdigit() else _LETTER * bytes([byte]).isalpha() for byte in range(256))
# An HTTP status that reports a server error is no mere number: those lines must not hide among the others.
_SERVER_ERROR = re.compile(rb"50[0-4]\b")
_BEFORE_STATUS = re.compile(rb'(?i)(?:(?:status|status_?code|returned|responded|HTTP/[\d.]+)"?[:=]? ?|[A-Z] /\S* )$')


def shapes_of(lines: Sequence[str]) -> list[str]:
    """Each run of ASCII letters and digits that holds a digit becomes one `MARK`. No line may hold a line break."""
    text = ("\n" + "\n".join(lines) + "\n").encode(errors="replace")
    classes = np.frombuffer(text.translate(_CLASSES), np.uint8)
    in_run = classes > 0
    edges = np.flatnonzero(in_run[1:] != in_run[:-1]) + 1
    starts, ends = edges[::2], edges[1::2]
    if not len(starts):
        return text.decode().split("\n")[1:-1]

    digits = np.add.reduceat(classes == _DIGIT, starts, dtype=np.int16)
    is_name = (digits == 1) & (ends - starts >= _LONG_NAME) & (classes[starts] + classes[ends - 1] == 2 * _LETTER)
    masked = (digits > 0) & ~is_name & ~np.isin(starts, _server_errors(text))
    starts, ends = starts[masked], ends[masked]

    shaped = np.frombuffer(text, np.uint8).copy()
    shaped[starts] = ord(MARK)
    flips = np.zeros(len(text), bool)  # where the part of a run that is left out begins, and where it ends
    flips[starts + 1] = True
    flips[ends] ^= True
    return shaped[~np.logical_xor.accumulate(flips)].tobytes().decode().split("\n")[1:-1]


def _server_errors(text: bytes) -> list[int]:
    places = (found.start() for found in _SERVER_ERROR.finditer(text))
    return [at for at in places if text[at - 1] in b" =:" and _BEFORE_STATUS.search(text[max(at - 80, 0) : at])]
