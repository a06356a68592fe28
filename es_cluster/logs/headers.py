"""Where a line's header (time, host, level, logger) ends and its message begins, learned from the lines.

The opening of a line is cut into fields, and each field is given a kind, written as one letter. The string of those
letters is the line's layout: "Mar 5 10:00:01 web sshd[12]: Accepted password" is "TVTWSWW". The header then grows a
field at a time, for as long as nearly all lines agree on what comes next. Lines that disagree may be of several
formats, and each goes on by itself.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from es_cluster.logs.shapes import MARK
from es_cluster.logs.tuning import TUNING
from es_cluster.logs.vocabulary import CALENDAR, LEVELS, is_error_level

TIME, LEVEL, VALUE, WORD = "T", "L", "V", "W"
BRACKETS = "B"  # [main]
DASH = "D"  # punctuation by itself
NAME = "N"  # a dotted name, or a word that is padded as a column is
TAG = "C"  # a word and a colon, which may as well begin the message
SOURCE = "S"  # a tag that can only be a program or a logger: sshd[12]: or dfs.DataNode:

_MOST_FIELDS = 14
_FIELD = re.compile(r"(?:\[(?:[^\[\]]|\[[^\[\]]*\])*+\]:?|[A-Z]{4,8}:[\w.\x01]+:|[^\s|]+|^)[\s|]*+")
_TIME = re.compile(
    rf"{MARK}:{MARK}:{MARK}|^\[?{MARK}([-/]){MARK}\1{MARK}\W*$|^\[{MARK}\S* {MARK}:{MARK}|^{CALENDAR},?$"
)
_LEVEL = re.compile(r"[\[<(]? *(?:\w+:(?=\w+\]))?([A-Za-z]+) *[\]>)]?:?|([A-Z]+):[\w.\x01]+:|([VDIWEF])/\S+")
_DOTTED = re.compile(r"[\w$\x01-]+(?:(?:\.|::)[\w$\x01-]+)+")
_KEYED = re.compile(r"=|^[A-Za-z]{3,}[:(,]")  # size=12 or size:12


class Headed(NamedTuple):
    """A shape without its header. `level` is the header's, as the line spells it."""

    level: str
    message: str


def split_headers(shapes: Iterable[str]) -> dict[str, Headed]:
    kind = cache(_kind)
    fields = {shape: _FIELD.findall(shape)[:_MOST_FIELDS] for shape in shapes}
    layouts = {shape: "".join(map(kind, found)) for shape, found in fields.items()}
    lengths = _header_lengths(Counter(layouts.values()))
    return {shape: _split(shape, fields[shape][: lengths[layout]], layout) for shape, layout in layouts.items()}


def _split(shape: str, header: list[str], layout: str) -> Headed:
    at = layout.find(LEVEL, 0, len(header))
    field = header[at].strip(" \t|") if at >= 0 else ""
    level = _level_in(field)
    # A bare word where the message could begin may be part of it: "ERROR IN CONTACTING RM", "Log file closed".
    if field == level and at == len(header) - 1 and layout[:at][-1:] in ("", TAG, SOURCE):
        level = level if level.isupper() and len(level) > 1 else ""
        header = header[:at] if not level or is_error_level(level) else header
    return Headed(level, shape[sum(map(len, header)) :])


def _level_in(field: str) -> str:
    found = _LEVEL.fullmatch(field)
    word = found[found.lastindex or 0] if found else ""
    return word if word.lower() in LEVELS and (len(word) > 1 or word.isupper()) else ""


def _kind(field: str) -> str:
    text = field.rstrip(" \t|")
    if _level_in(text):
        return LEVEL
    if _TIME.search(text):
        return TIME
    if not any(character.isalnum() or character == MARK for character in text):
        return DASH
    if text[0] == "[":
        return BRACKETS
    if text[-1] in ":]" and "=" not in text:
        return SOURCE if text.endswith("]:") or _DOTTED.fullmatch(text[:-1]) else TAG
    if field.endswith("|"):
        return NAME
    if MARK in text:
        return WORD if _KEYED.search(text) else VALUE
    return NAME if _DOTTED.fullmatch(text) or field[len(text) :] not in ("", " ") else WORD


def _header_lengths(layouts: Counter[str]) -> dict[str, int]:
    """For each layout, how many of its fields are header. The counts are of shapes, not of lines, so that a
    statement that is printed often has no more say than another."""
    lengths = dict.fromkeys(layouts, 0)
    # Each entry is a format: how far each of its layouts has been read, and the kinds of field found so far.
    formats = [(dict(lengths), "")]
    while formats:
        read, found = formats.pop()
        varied = len(read) >= TUNING.varied
        if TIME in found or LEVEL in found or (varied and found.count(VALUE) >= 3):
            lengths.update(read if found[-1] != VALUE or LEVEL not in found else {})
        options = [(kinds[0], _advanced(read, kinds, words)) for kinds, words in _usual_steps(found, varied).items()]
        needed = TUNING.usual * sum(layouts[layout] for layout in read)
        usual = [(kind, moved) for kind, moved in options if sum(layouts[layout] for layout in moved) >= needed]
        nearest = sorted(usual, key=lambda option: sum(option[1].values()) / len(option[1]))[:1]
        for kind, moved in nearest or _branches(read, found):
            formats.append((moved, found + kind))
            read = {layout: at for layout, at in read.items() if layout not in moved}
            if read:
                formats.append((read, found))
            break
    return lengths


def _branches(read: dict[str, int], found: str) -> list[tuple[str, dict[str, int]]]:
    return [(kind, moved) for kind, words in _sure_steps(found).items() if (moved := _advanced(read, kind, words))]


def _usual_steps(found: str, varied: bool) -> dict[str, int]:
    """The kinds of field that continue a header if nearly all lines have one next, and how many words may come first,
    as a host's name does."""
    if found[-1:] in (TAG, SOURCE):
        return _sure_steps(found)
    steps = dict.fromkeys((TIME, VALUE, BRACKETS, DASH, NAME), 0)
    if LEVEL in found:
        return steps | ({TAG + SOURCE: 0, DASH: int(varied)} if found != LEVEL else {NAME: 0, SOURCE: 0})
    if TIME in found:
        return steps | {TIME: 1, LEVEL: 3 if varied else 1, TAG + SOURCE: 2 if varied else 1, DASH: int(varied)}
    return steps | {TIME: 1, VALUE: 2 if varied and found else 0, LEVEL: 0}


def _sure_steps(found: str) -> dict[str, int]:
    """The same, for the kinds that continue a header however few lines have them."""
    level = {} if LEVEL in found else {LEVEL: 0}
    if found[-1:] in (TAG, SOURCE):
        return {TIME: 0} | level
    if TIME in found:
        return {TIME: 0, VALUE: 0, BRACKETS: 0, DASH: 0} | level | {SOURCE: 1 if level else 0}
    return {TIME: 0, VALUE: 0, DASH: 0, BRACKETS: 0} | level if level else {TIME: 0}


def _advanced(read: dict[str, int], kinds: str, words: int) -> dict[str, int]:
    """The layouts in which one of `kinds` comes next, or after a few other fields, each read past that field.
    The last field is always left for the message."""
    step = re.compile(f"[{WORD}{NAME}{VALUE}]{{0,{words}}}?[{kinds}](?=.)")
    return {layout: found.end() for layout, at in read.items() if (found := step.match(layout, at))}
