"""Where a line's header (time, host, level, logger) ends and its message begins, learned from the lines.

The opening of a line is cut into fields, and each field is given a kind, written as one letter. The string of those
letters is the line's layout: "Mar 5 10:00:01 web sshd[12]: Accepted password" is "TVTWSWW". The header then grows a
field at a time, for as long as nearly all lines agree on what comes next. Lines that disagree may be of several
formats, and each goes on by itself.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from statistics import fmean
from typing import NamedTuple

from es_cluster.logs.shapes import MARK
from es_cluster.logs.tuning import TUNING
from es_cluster.logs.vocabulary import CALENDAR, LEVELS, is_error_level

TIME, LEVEL, VALUE, WORD = "T", "L", "V", "W"
FAINT_LEVEL = "K"  # a level that may as well be a word: Error, I
BRACKETS = "B"  # [main]
DASH = "D"  # punctuation by itself
NAME = "N"  # a dotted name, or a word that is padded as a column is
TAG = "C"  # a word and a colon, which may as well begin the message
SOURCE = "S"  # a tag that can only be a program or a logger: sshd[12]: or dfs.DataNode:

_MOST_FIELDS = 14
_MOST_COLUMNS = 8
_TIME_WITHIN = 5  # fields
_FIELD = re.compile(r"(?:\[(?:[^\[\]]|\[[^\[\]]*\])*+\]:?|[A-Z]{4,8}:[\w.\x01]+:|[^\s|]+|^)[\s|]*+")
_TIME = re.compile(
    rf"{MARK}:{MARK}:{MARK}|^\[?{MARK}([-/]){MARK}\1{MARK}\W*$|^\[{MARK}\S* {MARK}:{MARK}|^{CALENDAR},?$"
)
_LEVEL = re.compile(r"[\[<(]? *(?:\w+:(?=\w+\]))?([A-Za-z]+) *[\]>)]?:?|([A-Z]+):[\w.\x01]+:|([VDIWEF])/\S+")
_DOTTED = re.compile(r"[\w$\x01-]+(?:(?:\.|::)[\w$\x01-]+)+")
_LETTER = re.compile(r"[^\W_]|\x01")
_KEYED = re.compile(r"=|^[A-Za-z]{3,}[:(,]")  # size=12 or size:12


class Headed(NamedTuple):
    """A shape without its header. `level` is the header's, as the line spells it."""

    level: str
    message: str


def split_headers(shapes: Iterable[str]) -> dict[str, Headed]:
    kind = cache(_kind)
    fields = {shape: _FIELD.findall(shape)[:_MOST_FIELDS] for shape in shapes}
    # Lines that write the time differently are of different formats, so each spelling is learned by itself.
    by_spelling: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for shape, found in fields.items():
        layout = "".join(map(kind, found))
        at = layout.find(TIME, 0, _TIME_WITHIN)
        spelling = "" if at < 0 else f"{at} {found[at] if MARK in found[at] else 'by name'}".rstrip()
        by_spelling[spelling][shape] = layout
    split = {}
    for spelling, layouts in by_spelling.items():
        counts = Counter(layouts.values())
        lengths = (not spelling and _numbered_header_lengths(counts)) or _header_lengths(counts)
        for shape, layout in layouts.items():
            split[shape] = _split(shape, fields[shape][: lengths[layout]], layout[: lengths[layout]])
    return split


def _split(shape: str, header: list[str], layout: str) -> Headed:
    at = layout.find(LEVEL if LEVEL in layout or TIME not in layout else FAINT_LEVEL)
    field = header[at].strip(" \t|") if at >= 0 else ""
    level = _level_in(field)
    # A word where the message could begin may be part of it: "ERROR IN CONTACTING RM", "Log file closed".
    if at >= 0 and at == len(header) - 1 and layout[:at][-1:] in ("", TAG, SOURCE):
        if layout[at] == FAINT_LEVEL:
            header, level = header[:at], ""
        elif field == level and is_error_level(level):
            header = header[:at]
    return Headed(level, shape[sum(map(len, header)) :])


def _level_in(field: str) -> str:
    found = _LEVEL.fullmatch(field)
    word = found[found.lastindex or 0] if found else ""
    return word if word.lower() in LEVELS and (len(word) > 1 or word.isupper()) else ""


def _kind(field: str) -> str:
    text = field.rstrip(" \t|")
    if level := _level_in(text):
        return FAINT_LEVEL if text.rstrip(":") == level and not (level.isupper() and len(level) > 1) else LEVEL
    if _TIME.search(text):
        return TIME
    if not _LETTER.search(text):
        return DASH
    if text[0] == "[":
        return BRACKETS
    if text[-1] in ":]" and "=" not in text:
        return SOURCE if text.endswith("]:") or _DOTTED.fullmatch(text[:-1]) else TAG
    if field.endswith(("|", "\t")):
        return NAME
    if MARK in text:
        return WORD if _KEYED.search(text) else VALUE
    return NAME if _DOTTED.fullmatch(text) or field.endswith("  ") else WORD


def _numbered_header_lengths(layouts: Counter[str]) -> dict[str, int]:
    """A header with no time of day shows by its columns of numbers: the first, and two or more others."""
    needed = TUNING.usual * layouts.total()
    columns = [
        at
        for at in range(_MOST_COLUMNS)
        if sum(n for kinds, n in layouts.items() if kinds[at:-1][:1] == VALUE) >= needed
    ]
    if len(layouts) < TUNING.varied or len(columns) < 3 or columns[0] > 0:
        return {}
    if sum(count for layout, count in layouts.items() if LEVEL in layout) >= needed:
        return {}  # a level shows better where the header is
    return {layout: min(columns[-1] + 1, len(layout) - 1) for layout in layouts}


def _header_lengths(layouts: Counter[str]) -> dict[str, int]:
    """For each layout, how many of its fields are header. The counts are of shapes, not of lines, so that a
    statement that is printed often has no more say than another."""
    lengths = dict.fromkeys(layouts, 0)
    # Each entry is a format: how far each of its layouts has been read, and the kinds of field found so far.
    formats = [(dict(lengths), "")]
    while formats:
        read, found = formats.pop()
        kind, moved, usual = _next_field(read, found, layouts)
        if not moved:
            continue
        formats.append((moved, found + kind))
        if others := {layout: at for layout, at in read.items() if layout not in moved}:
            formats.append((others, found))
        # A value may be the message's first, unless many different messages all follow one.
        doubtful = kind == VALUE and not (usual and len(moved) >= TUNING.varied)
        if not doubtful and (TIME in found + kind or LEVEL in found + kind):
            lengths.update(moved)
    return lengths


def _next_field(read: dict[str, int], found: str, layouts: Counter[str]) -> tuple[str, dict[str, int], bool]:
    """The nearest kind of field that nearly all these lines have next, or else one that is a header's in any line.
    Also returns the layouts that have it, each read past it, and whether they are nearly all."""
    needed = TUNING.usual * sum(map(layouts.__getitem__, read))
    usual = []
    for kinds, skips in _usual_steps(found, varied=len(read) >= TUNING.varied).items():
        moved = _advanced(read, kinds, skips)
        if sum(map(layouts.__getitem__, moved)) >= needed:
            usual.append((kinds[0], moved, True))
    if usual:
        return min(usual, key=lambda step: fmean(at - read[layout] for layout, at in step[1].items()))
    for kinds, skips in _sure_steps(found).items():
        if moved := _advanced(read, kinds, skips):
            return kinds[0], moved, False
    return "", {}, False


def _usual_steps(found: str, *, varied: bool) -> dict[str, int]:
    """The kinds of field that continue a header if nearly all lines have one next, and how many other fields, such as
    a host's name, may come first. If the lines are not `varied`, what they share may be one statement's words."""
    sure = _sure_steps(found)
    if found[-1:] in (TAG, SOURCE):
        return sure
    if found == LEVEL:
        return sure | {BRACKETS: 0, DASH: 0, SOURCE: 0}
    if LEVEL in found:
        return sure | {NAME: 0, TAG + SOURCE: 0, DASH: int(varied)}
    if TIME in found:
        return sure | {NAME: 0, TIME: 1, TAG + SOURCE: 2 if varied else 1, DASH: 3 if varied else 0}
    return sure | {NAME: 0, TIME: 3 if varied else 1}


def _sure_steps(found: str) -> dict[str, int]:
    """The same, for the kinds that continue a header however few lines have them."""
    level = {} if LEVEL in found else {LEVEL + FAINT_LEVEL: 0}
    if found[-1:] in (TAG, SOURCE):
        return {TIME: 0} | (level if TIME in found else {})
    near = {TIME: 0, VALUE: 0, BRACKETS: 0, DASH: 0}
    if TIME not in found:
        return {TIME: 0} if LEVEL in found else near | {LEVEL: 0}
    return near | (level | {SOURCE: 1, LEVEL: 3} if level else {SOURCE: 0})


def _advanced(read: dict[str, int], kinds: str, skips: int) -> dict[str, int]:
    """The layouts in which one of `kinds` comes next, or after a few other fields, each read past that field.
    The last field is always left for the message."""
    step = re.compile(f"[{WORD}{NAME}{VALUE}{DASH}{FAINT_LEVEL}]{{0,{skips}}}?[{kinds}](?=.)")
    return {layout: found.end() for layout, at in read.items() if (found := step.match(layout, at))}
