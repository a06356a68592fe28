"""A statement as it is shown, and as an index can be searched for it."""

import re
from collections.abc import Sequence
from itertools import groupby

from es_cluster.logs.lines import OMITTED
from es_cluster.logs.messages import SLOT, Message, Wording, cut
from es_cluster.logs.shapes import MARK
from es_cluster.logs.vocabulary import CALENDAR

_NAME_WITH_DIGIT = re.compile(r"[A-Za-z]+\d[A-Za-z_]*")  # ssh2, L3, jk2_init
_DATE_WORD = re.compile(CALENDAR)
_GOES_ON = re.compile(r"[/-]|\.?[\w\x01]")
_STEM = re.compile(r"[^\x01]{3,}[/._=-](?=[^/._=-])")  # "blk_" or "/api/orders/"
# Slots are shown as one if only spaces, or only the punctuation inside a time or an address, stands between them.
_SLOTS = re.compile(r"<\*>(?:(?: +|[:,.|=/#+*-]{1,2})<\*>)+")
_QUOTED_SLOTS = re.compile(r'(?<![\w>])"<\*>[^"\w]*"')


def write_template(message: Message, general: Wording, shapes: Sequence[str], lines: Sequence[str]) -> str:
    """The statement, with <*> for what varies. `message` is that of `lines[0]`, and `general` its opened wording.
    `shapes` are those of all its messages."""
    pieces = list(message.pieces)
    places = [2 * at + 1 for at, word in enumerate(general) if word == SLOT]
    written = (pieces + cut(lines[0]))[-len(pieces) :] if places else []  # the same pieces, with their digits
    for place in places:
        before, shape, value = message.pieces[place - 1], pieces[place], written[place]
        # A value that all the lines share is shown, unless it is a number, an id or part of a date.
        if MARK in shape:
            constant = bool(_NAME_WITH_DIGIT.fullmatch(value)) and _all_hold_whole(lines, before + value)
        else:
            constant = not _DATE_WORD.fullmatch(shape) and _all_hold_whole(shapes, before + shape)
            value = shape
        pieces[place] = value if constant else _stem(shape, before, shapes) + SLOT
    return " ".join(_SLOTS.sub(SLOT, _QUOTED_SLOTS.sub(f'"{SLOT}"', "".join(pieces))).split())


def _all_hold_whole(lines: Sequence[str], text: str) -> bool:
    """And not only as the start of something longer."""
    return _all_hold(lines, text) and not any(_GOES_ON.match(line.rpartition(text)[2]) for line in lines)


def _stem(shape: str, before: str, shapes: Sequence[str]) -> str:
    """The start of a value, so far as all the lines share it."""
    stem = _STEM.match(shape)
    while stem and not _all_hold(shapes, before + stem[0]):
        stem = _STEM.match(stem[0])
    return stem[0] if stem else ""


def fixed_text(message: Message, general: Wording, shapes: Sequence[str]) -> tuple[str, ...]:
    """The runs of text between the variables, in order. Every message holds each of them, letter for letter."""
    runs: list[str] = []
    for is_slot, group in groupby(range(len(general)), lambda at: general[at] == SLOT):
        if not is_slot:
            places = list(group)
            pieces = message.pieces[2 * places[0] : 2 * places[-1] + 3]  # with the punctuation at either end
            if _all_hold(shapes, run := "".join(pieces)) or _all_hold(shapes, run := "".join(pieces[1:-1])):
                runs.append(run)
            else:
                runs += [word for word in pieces[1::2] if _all_hold(shapes, word)]
    return tuple([part for run in runs for part in run.split(OMITTED) if part])


def _all_hold(texts: Sequence[str], part: str) -> bool:
    return part in texts[0] if len(texts) == 1 else all(part in text for text in texts)
