"""Removes what is not prose: tags, addresses and quoted replies."""

import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

_INLINE = "a|abbr|b|big|cite|code|em|font|i|mark|q|s|small|span|strong|sub|sup|tt|u"
_BLOCK = (
    "article|blockquote|body|br|center|dd|div|dl|dt|footer|h[1-6]|head|header|hr|html|img|li|nav|ol|p|pre|section"
    "|table|tbody|td|th|thead|title|tr|ul"
)
# Only what is surely a tag goes: news wires put tickers and company names in angle brackets.
_HIDDEN = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE})(?:\s[^<>=]*=[^<>]*)?>", re.IGNORECASE)
_OTHER_TAG = re.compile(rf"<(?:(?:{_BLOCK})\s*|[/!?][^<>]*|[a-z][^<>=]*=[^<>]*|[a-z][\w:-]*\s*/)>", re.IGNORECASE)
_ANY_TAG = re.compile(r"<(?![A-Z]{3}[A-Z.]*>)|<DIV>")  # passes over most tickers at little cost
_HUGE_ENTITY = re.compile(r"&#\d{8,}")
_ADDRESS = re.compile(r"(?<![\w.+-])(?:[a-z]{2,8}://[!-~]+|www\.[!-~]+|[\w.+-]+@[\w-]+\.[\w.-]+)", re.ASCII)
_QUOTED = re.compile(r"^(?:>.*|On .{5,200} wrote:\s?)$", re.MULTILINE)
_TAIL = re.compile(r"\n(?:-- ?\r?\n|-{3,9} ?(?:Original|Forwarded) [Mm]essage|From: .*\n(?:Sent|Date): )")


def plain(texts: Sequence[str]) -> list[str]:
    """The prose of each text. A pattern runs only where a cheap test finds its trigger, first in the whole list."""
    texts, everything = list(texts), "\n".join(texts)
    for trigger, clean in _STEPS:
        if trigger in everything:
            texts = [clean(text) if trigger in text else text for text in texts]
    return texts if all(map(str.isascii, texts)) else [unicodedata.normalize("NFC", text) for text in texts]


def _without_tags(text: str) -> str:
    return _OTHER_TAG.sub("\n\n", _INLINE_TAG.sub("", _HIDDEN.sub(" ", text))) if _ANY_TAG.search(text) else text


def _without_tail(text: str) -> str:
    tail = _TAIL.search(text, 20)
    return text[: tail.start()] if tail else text


def _without_quotes(text: str) -> str:
    return (_QUOTED.sub("", text).strip() or text) if "\n>" in text or text[0] == ">" else text


_STEPS: list[tuple[str, Callable[[str], str]]] = [
    ("<", _without_tags),
    ("&", lambda text: html.unescape(_HUGE_ENTITY.sub(" ", text))),
    ("\n--", _without_tail),
    ("\nFrom: ", _without_tail),
    (">", _without_quotes),
    *((trigger, partial(_ADDRESS.sub, ",")) for trigger in ("@", "://", "www.")),
]
