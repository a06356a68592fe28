"""Whether documents are log lines. Product titles and price tables also repeat and hold numbers, so that is not
enough: the lines must begin as a log's do, or show other signs that a program wrote them."""

import re
from collections import Counter
from collections.abc import Sequence

from es_cluster.documents import Document
from es_cluster.logs.lines import line_of, texts_of
from es_cluster.logs.tuning import TUNING

_LOOKED_AT = 100
_FEWEST = 3
_PROSE = 400  # characters in a first line
_STAMPED = re.compile(
    r".{0,60}?(?:\d:\d\d?:\d\d?|\d\d\.\d\d\.\d\d\.\d{3}|\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b[\]: |])"
    r"|\[(?i:trace|debug|info|notice|warn|warning|error|fatal)\] "
)
_PERSONAL = re.compile(r"(?:\b(?:[Mm]y|me|[Oo]ur|[Yy]our?|[Tt]hanks?)|(?<!\d )\b[Ii])[ ']|\w\?(?:\s|$)")
_MACHINE = re.compile(
    r"\d\.\d+\.\d+\.\d|\b0x[\da-f]|\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8}|\d:\d\d:\d\d"  # addresses, ids, times
    r"|\b1\d{9} \d|(?:\b(?:in|took|after) |: ?)[\d.]+ ?m?s\b"  # seconds since 1970, durations
    r"|(?:^|\s)/\w+/|\w ?= ?\w|\w\(\)|[a-zA-Z]_\w|\b[a-z]{2,}[A-Z][a-z]{2}|[a-z]\.[a-z]+\.[a-zA-Z]"  # code
    r"|^(?=.{0,100}$).*?"  # a program's own words, in a short line
    r"(?i:\b(?:start(?:ed|ing)|stopp(?:ed|ing)|paused|resumed|finished|completed|failed|failure|error|exception"
    r"|(?:dis)?connect(?:ed|ing|ion)|timeout|timed out|retrying|received|initiali[sz]\w+|registered|loaded|created"
    r"|deleted|logged|session|request|interrupt|shutdown|bytes|invalid|warning|expired|unavailable)\b)"
)
_CODE = re.compile(r"\w ?= ?\w|\b0x|\b(?:INFO|DEBUG|WARN)\b")  # in such a line, "my id" is the program's
_NUMBER = re.compile(r"\S*\d\S*")


def are_logs(documents: Sequence[Document]) -> bool:
    """Reads at most 100 lines, chosen without regard to the documents' order."""
    titled = sum(1 for document in documents for text, weight in document.passages if text and weight > 1)
    texts = sorted(filter(None, texts_of(documents)))
    if len(texts) < _FEWEST or titled > len(documents) / 2:
        return False
    texts = texts[:: 1 + (len(texts) - 1) // _LOOKED_AT]
    lines = [line_of(text)[:_PROSE] for text in texts]
    wordings = [_NUMBER.sub("0", line) for line in lines]
    distinct = dict(zip(wordings, lines, strict=True))
    personal = sum(bool(_PERSONAL.search(line) and not _CODE.search(line)) for line in distinct.values()) / len(
        distinct
    )
    stamped = sum(bool(_STAMPED.match(line) or _STAMPED.match(text)) for line, text in zip(lines, texts, strict=True))
    if stamped >= TUNING.stamped * len(lines):
        return personal <= 2 * TUNING.personal  # a chat has times too
    if personal > TUNING.personal:
        return False
    machine_made = max(_share(lines, _MACHINE), _share(list(distinct.values()), _MACHINE))
    needed = TUNING.machine_made / (2 if len(distinct) <= TUNING.few_wordings * len(lines) else 1)
    return machine_made >= needed and _repeated(wordings) >= TUNING.repeated


def _share(lines: Sequence[str], sign: re.Pattern[str]) -> float:
    return sum(1 for line in lines if sign.search(line)) / len(lines)


def _repeated(wordings: Sequence[str]) -> float:
    """The share of lines that begin or end as another does, in three words."""
    ends = [(("first", *words[:3]), ("last", *words[-3:])) for words in map(str.split, wordings)]
    uses = Counter(end for pair in ends for end in pair)
    return sum(uses[first] > 1 or uses[last] > 1 for first, last in ends) / len(ends)
