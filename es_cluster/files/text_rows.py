"""Records from a plain file of lines, such as a log."""

import re
from collections.abc import Iterator
from pathlib import Path

from es_cluster.files.source import Row, lines

_STACK_TRACE = re.compile(r"\s|Caused by: |Traceback \(|[\w.$]+(?:Exception|Error)(?::|$)")


def text_rows(path: Path, encoding: str, *, log: bool) -> Iterator[Row]:
    """A record for each line that is not blank. In a log, a stack trace stays with the line above it."""
    field, start, entry = "message" if log else "text", 0, list[str]()
    for number, line in enumerate(lines(path, encoding), 1):
        if not line.strip():
            continue
        if entry and not (log and _STACK_TRACE.match(line) and not entry[0][0].isspace()):
            yield start, {field: "".join(entry).strip()}
            entry = []
        start = start if entry else number
        entry.append(line)
    if entry:
        yield start, {field: "".join(entry).strip()}
