"""A message as words and variables, so far as one line can tell them apart."""

import re
from functools import lru_cache
from typing import NamedTuple

from es_cluster.logs.shapes import MARK
from es_cluster.logs.vocabulary import CALENDAR, TELLING_KEYS, UNIT

SLOT = "<*>"
Wording = tuple[str, ...]  # a message's words, with SLOT for each variable, and no punctuation

# A line and its shape are cut in the same places, because MARK counts as a letter here.
_PART, _IN_PATH = r"[\w\x01/\\$@%+#~-]", r"[^\s\"'<>,;()\[\]{}|]"
_TOKEN = re.compile(
    rf"((?:[\w\x01]++://|(?<![\w\x01])[A-Z]:\\|\.{{0,2}}+/){_IN_PATH}*(?<![.:])"  # an address or a path
    rf"|[-+$@#~]?[\w\x01]{_PART}*+(?:(?:\.|'(?=[a-z]{{1,2}}\b)){_PART}++)*+)"
)
_VALUE = re.compile(
    rf"{MARK}|^\.*/|://|\\|\w@\w|/.*[/.]"  # a number or id, a path, an address
    r"|^[a-f\d-]{8,}$|^[A-F\d-]{8,}$"  # hexadecimal that happens to have few digits
    r"|^[a-z-]+(?:\.[a-z-]+){2,}$"  # a host or a package
)
_BESIDE_VALUE = re.compile(rf"{CALENDAR}|{UNIT}")
_ASSIGNS = re.compile(r"(?: ?=| = | =  |= +(?=[\"'])|\": ?)[\"'\[]?\W?")
_HEX_PAIR = re.compile(r"[A-F]{2}|[a-f]{2}")
_BOOLEANS = frozenset(("true", "false", "True", "False"))


class Message(NamedTuple):
    """`pieces` are the punctuation and the tokens by turns, so `wording[i]` stands for `pieces[2 * i + 1]`."""

    pieces: list[str]
    wording: Wording


def cut(text: str) -> list[str]:
    return _TOKEN.split(text)


def read_message(shape: str) -> Message:
    pieces = cut(shape)
    wording = list(map(_word, pieces[1::2]))
    for at, word in enumerate(wording):
        if (
            word != SLOT
            and (pieces[2 * at] != " " or len(word) <= 4 or "." in word)
            and _is_variable(pieces, wording, at)
        ):
            wording[at] = SLOT
    if shape.count('"') > 1:
        _open_quotations(pieces, wording)
    return Message(pieces, tuple(wording))


def _open_quotations(pieces: list[str], wording: list[str]) -> None:
    """Several words in double quotes are a value, such as a user agent, unless they say what happened."""
    quotes = [at for at, punctuation in enumerate(pieces[::2]) for _ in range(punctuation.count('"'))]
    for start, end in zip(quotes[::2], quotes[1::2], strict=False):
        if start and end - start > 1 and not wording[start].isupper():  # as "GET /path" is
            key = wording[start - 1]
            if not (TELLING_KEYS.fullmatch(key) or key.lower() in ("err", "error", "reason")):
                wording[start:end] = [SLOT] * (end - start)


@lru_cache(maxsize=20_000)
def _word(token: str) -> str:
    return SLOT if _VALUE.search(token) else token


def _is_variable(pieces: list[str], wording: list[str], at: int) -> bool:
    """Whether what stands around a word shows it to be a value: user=ada, 'ada', 12 MB, Mar 5."""
    before, word, after = pieces[2 * at : 2 * at + 3]
    if at and _ASSIGNS.fullmatch(before) and not after.startswith("="):
        return not (word in _BOOLEANS or word[0].isdigit() or TELLING_KEYS.fullmatch(wording[at - 1]))
    if before[-1:] in ("'", '"', "`") and after[:1] == before[-1]:
        return not after.startswith('":')  # but a key of JSON
    if ":" in (before, after) and _HEX_PAIR.fullmatch(word):  # part of a hardware address
        return True
    if after == ":" and "." in word and wording[at + 1 : at + 2] == [SLOT] and word.islower():  # host.org:443
        return True
    if not _BESIDE_VALUE.fullmatch(word) or after.startswith("="):
        return False
    return SLOT in wording[max(at - 1, 0) : at + 3 if len(word) == 3 and word.istitle() else at]
