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
_GOES_ON = re.compile(r"[\w/-]|\.\w")
_STEM = re.compile(r"[^\x01]{3,}[/._=-](?=[^/._=-])")  # "blk_" or "/api/orders/"
# Slots are shown as one if only spaces, or only the punctuation inside a time or an address, stands between them.
_SLOTS = re.compile(r"<\*>(?:(?: +|[:,.|=/#+*-]{1,2})<\*>)+")
_QUOTED_SLOTS = re.compile(r'(?<![\w>])"<\*>[^"\w]*"')


def write_template(message: Message, general: Wording, shapes: Sequence[str], lines: Sequence[str]) -> str:
    """The statement, with <*> for what varies. `message` is that of `lines[0]`, and `general` its opened wording.
    `shapes` are those of all its messages."""
    pieces = list(message.pieces)
    written = (pieces + cut(lines[0]))[-len(pieces) :]  # the same pieces, with their digits
    for at, word in enumerate(general):
        if word == SLOT:
            place = 2 * at + 1
            before, shape, value = message.pieces[place - 1], pieces[place], written[place]
            pieces[place] = value if _is_constant(shape, value, before, lines) else _stem(shape, before, shapes) + SLOT
    return " ".join(_SLOTS.sub(SLOT, _QUOTED_SLOTS.sub(f'"{SLOT}"', "".join(pieces))).split())


def _is_constant(shape: str, value: str, before: str, lines: Sequence[str]) -> bool:
    """A value that all the lines share is shown, unless it is a number, an id or part of a date."""
    if (MARK in shape and not _NAME_WITH_DIGIT.fullmatch(value)) or _DATE_WORD.fullmatch(value):
        return False
    text = before + value
    return all(text in line and not _GOES_ON.match(line.rpartition(text)[2]) for line in lines)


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
            choices = (["".join(pieces)], ["".join(pieces[1:-1])], pieces[1::2])
            runs += next((texts for texts in choices if all(_all_hold(shapes, text) for text in texts)), [])
    return tuple([part for run in runs for part in run.split(OMITTED) if part])


def _all_hold(shapes: Sequence[str], text: str) -> bool:
    return all(text in shape for shape in shapes)
