"""A statement as it is shown, and as an index can be searched for it."""

import re
from collections.abc import Sequence
from itertools import groupby

from es_cluster.logs.messages import SLOT, Message, Wording, cut
from es_cluster.logs.shapes import MARK

_NAME_WITH_DIGIT = re.compile(r"[A-Za-z]+\d[A-Za-z_]*")  # ssh2, L3, jk2_init
_STEM = re.compile(r"[^\x01]{3,}[/._=-](?=[^/._=-])")  # "blk_" or "/api/orders/"
# Slots are shown as one if only spaces, or only the punctuation inside a time or an address, stands between them.
_SLOTS = re.compile(r"<\*>(?:(?: +|[:,.|=/#+*-]{1,2})<\*>)+")


def write_template(message: Message, general: Wording, lines: Sequence[str]) -> str:
    """The statement, with <*> for what varies. `message` is that of `lines[0]`, and `general` its opened wording."""
    pieces = list(message.pieces)
    written = cut(lines[0])[-len(pieces) :]
    for at, word in enumerate(general):
        if word == SLOT:
            place = 2 * at + 1
            pieces[place] = _shown(pieces[place], written[place], pieces[place - 1], lines)
    return " ".join(_SLOTS.sub(SLOT, "".join(pieces)).split())


def _shown(shape: str, value: str, before: str, lines: Sequence[str]) -> str:
    """As much of a value as all lines share, unless it is a number, an id or a date."""
    if len(value) == 3 and value.istitle():
        return SLOT
    if MARK not in shape or _NAME_WITH_DIGIT.fullmatch(value):
        whole = re.compile(re.escape(before + value) + r"(?![\w/-]|\.\w)") if _all_hold(lines, before + value) else None
        if whole and all(map(whole.search, lines)):
            return value
    stem = _STEM.match(shape)
    while stem and not _all_hold(lines, before + stem[0]):
        stem = _STEM.match(stem[0])
    return stem[0] + SLOT if stem else SLOT


def fixed_text(message: Message, general: Wording, lines: Sequence[str]) -> tuple[str, ...]:
    """The runs of text between the variables, in order. Every line holds each of them, letter for letter."""
    runs: list[str] = []
    for is_slot, group in groupby(range(len(general)), lambda at: general[at] == SLOT):
        if not is_slot:
            places = list(group)
            run = "".join(message.pieces[2 * places[0] + 1 : 2 * places[-1] + 2])
            runs += [run] if _all_hold(lines, run) else [general[at] for at in places if _all_hold(lines, general[at])]
    return tuple(runs)


def _all_hold(lines: Sequence[str], text: str) -> bool:
    return all(text in line for line in lines)
