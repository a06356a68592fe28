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
_READ = 300  # characters of each line

_LEVEL = r"\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)[\]: |]"
_STAMPED = re.compile(
    rf".{{0,60}}?(?:\d:\d\d?:\d\d?|\d\d\.\d\d\.\d\d\.\d{{3}}|{_LEVEL})"
    r"|\[(?i:trace|debug|info|notice|warn|warning|error|fatal)\] "
)
_SAYS_SOMETHING = re.compile(rf"\b[a-z]{{3}}|{_LEVEL}|[a-z] [A-Z][a-z]+(?:ed|ing)\b")  # as a row of prices does not
_PERSONAL = re.compile(r"(?:\b(?:[Mm]y|me|[Oo]ur|[Yy]our?|[Tt]hanks?)|(?<!\d )\b[Ii])[ ']|\w\?(?:\s|$)")
_NOT_A_PERSON = re.compile(rf"\w ?= ?\w|\b0x|{_LEVEL}")  # in such a line, "my id" is the program's
_CODE = re.compile(
    r"\d\.\d+\.\d+\.\d|\b0x[\da-f]|\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8}|\b[a-z]{3,}[-:]\d"  # addresses and ids
    r"|\b1\d{9} \d|(?:\b(?:in|took|after) |: ?)[\d.]+ ?m?s\b"  # seconds since 1970, and durations
    r'|(?:^|\s)/\w+/|\w ?= ?\w|\w": ?["\d]|\w\(\)'  # paths, keys with values, and calls
    r"|[a-z]_\w|\b[a-z]{2,}[A-Z][a-z]{2}|[a-z]\.[a-z]+\.[a-zA-Z]"  # names from source code
)
_PROGRAMS_WORDS = re.compile(
    r"(?i)\b(?:start(?:ed|ing)|stopp(?:ed|ing)|paused|resumed|finished|completed|failed|failure|error|exception|warning"
    r"|(?:dis)?connect(?:ed|ing|ion)|timeout|timed out|retrying|initiali[sz]\w+|registered|loaded|created|deleted"
    r"|logged|session|interrupt|shutdown|bytes|invalid)\b"
)
_SHORT = 100  # characters; in a longer line, those words are no sign
_NUMBER = re.compile(r"(?<!\S)[^\s\d]*+\d\S*+")


def are_logs(documents: Sequence[Document]) -> bool:
    """Reads at most 100 lines, chosen without regard to the documents' order."""
    titles = [text for document in documents for text, weight in document.passages if weight > 1 and text]
    if len(titles) > len(documents) / 2:
        return False
    texts = sorted(filter(None, texts_of(documents)))
    if len(texts) < _FEWEST:
        return False
    texts = texts[:: 1 + (len(texts) - 1) // _LOOKED_AT]
    lines = [line_of(text)[:_READ] for text in texts]
    wordings = [_NUMBER.sub("0", line) for line in lines]
    examples = dict(zip(wordings, lines, strict=True))  # a line for each wording

    def share(flagged: set[str]) -> float:
        """Of the lines or of their wordings, whichever is larger: one statement may print most of the lines."""
        return max(len(flagged) / len(examples), sum(map(flagged.__contains__, wordings)) / len(lines))

    personal = sum(bool(_PERSONAL.search(line) and not _NOT_A_PERSON.search(line)) for line in examples.values())
    if sum(map(_is_stamped, texts, lines)) >= TUNING.stamped * len(lines):
        return personal <= 2 * TUNING.personal * len(examples)  # a chat has times too
    if personal > TUNING.personal * len(examples) or _repeated(wordings) < TUNING.repeated:
        return False
    coded = {wording for wording, line in examples.items() if _CODE.search(line)}
    if len(examples) <= TUNING.few_wordings * len(lines) and share(coded) >= TUNING.coded:
        return True
    worded = {wording for wording in examples if len(wording) <= _SHORT and _PROGRAMS_WORDS.search(wording)}
    return share(coded | worded) >= TUNING.machine_made


def _is_stamped(text: str, line: str) -> bool:
    return bool((_STAMPED.match(line) or _STAMPED.match(text)) and _SAYS_SOMETHING.search(line))


def _repeated(wordings: Sequence[str]) -> float:
    """The share of lines that begin or end as another does, in three words."""
    ends = [(("first", *words[:3]), ("last", *words[-3:])) for words in map(str.split, wordings)]
    uses = Counter(end for pair in ends for end in pair)
    return sum(uses[first] > 1 or uses[last] > 1 for first, last in ends) / len(ends)
