"""From a document to the one line that says which statement printed it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec

from es_cluster.documents import Document, values_at

LONGEST = 1_000  # characters read of a line
OMITTED = " … "  # stands for the lines between a first line and its exception
_MESSAGE_KEYS = ("message", "msg", "@message", "@m", "Message", "MESSAGE", "log", "body", "event")
_LEVEL_KEYS = ("level", "log.level", "severity", "lvl", "levelname", "@l", "Level", "severityText")
_NUMBERED_LEVELS = {10: "trace", 20: "debug", 30: "info", 40: "warn", 50: "error", 60: "fatal"}  # pino's and bunyan's
_MESSAGE_PAIR = re.compile(r' (?:msg|message)=(?:"((?:[^"\\]|\\.)*)|(\S+))')
_LEVEL_PAIR = re.compile(r' (?:level|lvl|severity)="?(\w+)')
_OPENS_WITH_PAIR = re.compile(r"[\w.@]{1,11}=")
_EXCEPTION = re.compile(r"^(?:Caused by: )?[\w.$]*(?:Exception|Error)\b.*", re.MULTILINE)


def texts_of(documents: Sequence[Document]) -> list[str]:
    """Each document's text in the field that most of them fill, or failing that in another."""
    with suppress(ValueError):  # most often there is only one field
        return [text for document in documents for ((text, _),) in [document.passages]]
    rows = [document.passages for document in documents]
    columns = [[row[at][0] if at < len(row) else "" for row in rows] for at in range(max(map(len, rows)) or 1)]
    texts, *others = sorted(columns, key=lambda column: (column.count(""), -sum(map(len, column))))
    for other in others if "" in texts else ():
        texts = [text or fallback for text, fallback in zip(texts, other, strict=True)]
    return texts


def lines_of(texts: Sequence[str]) -> list[str]:
    """`line_of` each text. Most texts are a plain line already."""
    return [
        line_of(text)
        if text[:1] in "{ " or "\n" in text or len(text) > LONGEST or ("=" in text and "=" in text[:12])
        else text
        for text in texts
    ]


def line_of(text: str) -> str:
    """The first line, and a stack trace's exception. Of JSON or key=value pairs, only the level and the message."""
    text = text.strip()
    if text[:1] == "{":
        text = _from_json(text)
    elif ("msg=" in text or "message=" in text) and _OPENS_WITH_PAIR.match(text):
        text = _from_pairs(text)
    if "\n" not in text:
        return text[:LONGEST]
    first, _, rest = text.partition("\n")
    exception = _EXCEPTION.search(rest)
    return first[:LONGEST].rstrip() + (OMITTED + exception[0][:LONGEST].rstrip() if exception else "")


def _from_json(text: str) -> str:
    try:
        record = msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return text
    message = next((value for key in _MESSAGE_KEYS if isinstance(value := record.get(key), str)), None)
    if not message:
        return text.replace("\n", " ")
    level: Any = next((found[0] for key in _LEVEL_KEYS if (found := values_at(record, key))), None)
    return _with_level(_NUMBERED_LEVELS.get(level) if isinstance(level, int) else level, message.strip())


def _from_pairs(text: str) -> str:
    message, level = _MESSAGE_PAIR.search(" " + text), _LEVEL_PAIR.search(" " + text)
    if not message or not (message[1] or message[2]):
        return text
    return _with_level(level and level[1], (message[1] or message[2]).replace('\\"', '"'))


def _with_level(level: object, message: str) -> str:
    return f"[{level}] {message}" if isinstance(level, str) and level.isalpha() else message
