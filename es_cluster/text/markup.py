"""Removes what is not prose: tags, addresses and quoted replies."""

import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

import numpy as np
import regex
from selectolax.lexbor import LexborHTMLParser

from es_cluster.arrays import Ints

_INLINE = "a|abbr|b|big|cite|code|em|font|i|mark|nobr|q|s|small|span|strike|strong|sub|sup|tt|u"
_BLOCK = (
    "article|aside|blockquote|body|br|button|center|dd|div|dl|dt|figcaption|figure|footer|h[1-6]|head|header|hr"
    "|html|img|li|main|nav|ol|p|pre|section|table|tbody|td|th|thead|title|tr|ul"
)
_HIDDEN, _FRAMES = ["script", "style"], ["nav", "footer", "aside", "blockquote"]
# Left open, these would take the rest of the text with them. They are then more likely its subject than its markup.
_SWALLOWERS = [(f"<{tag}", f"</{tag}") for tag in (*_HIDDEN, "iframe", "template", "textarea", "title")]
_SWALLOWERS += [("<!--", "-->")]
# Only what is surely a tag counts: news wires put tickers and company names in angle brackets.
_TAG = rf"(?:!--|(?:(?:{_BLOCK})\s*|[/!?][^<>]*|[a-z][^<>=]*=[^<>]*|[a-z][\w:-]*\s*/)>)"
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE})(?:[\s/][^<>=]*=[^<>]*|\s*/?)>", re.IGNORECASE)
_NO_TAG = re.compile(rf"<(?!{_TAG}|(?:script|style)>)|<(?=(?:{_INLINE})[\s/])", re.IGNORECASE)
_ANY_TAG = re.compile(rf"<(?:[/!?]|[^<>=/]*+[=/]|(?=\w++\s*>)(?i:{_INLINE}|{_BLOCK})\s*>)")  # a quick first look
_HUGE_ENTITY = re.compile(r"&#\d{8,}")
_ADDRESS = re.compile(r"(?<![\w.+-])(?:[a-z]{2,8}://[!-~]+|www\.[!-~]+|[\w.+-]+@[\w-]+\.[\w.-]+)", re.ASCII)
_QUOTED = re.compile(r"^(?:>.*|On .{5,200} wrote:\s?)$", re.MULTILINE)
_TAIL = re.compile(r"\n(?:-- ?\r?\n|-{3,9} ?Original [Mm]essage|From: .*\n(?:Sent|Date): )")
_MAIL_HEADER = re.compile(
    r"^(?:(?:From|To|Cc|Bcc|Sent|Date|Reply-To|Message-I[Dd]|M[Ii][Mm][Ee]-Version|(?:Content|X)-[\w-]+): .*|Subject:"
    r"|-{3,} ?(?:Original|Forwarded) [Mm]essage.*)",
    re.MULTILINE,
)
_GREETING = re.compile(r"\A\s{0,9}(?:Dear|Hi|Hello|Good (?:morning|afternoon|evening))\b[\w .]{0,40},\r?\n")
_MARK_RUN = regex.compile(r"(?<=\p{M}{12})\p{M}+")  # normalising a long run takes quadratic time
_OWN_WORDS = 5  # fewer before a quoted message, and the quotation is the message


def plain(texts: Sequence[str]) -> list[str]:
    """The prose of each text. A step runs only on the texts that hold its trigger, as most hold none."""
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    everything = "\0".join([*texts, "\0" * _LONGEST_TRIGGER]).encode("ascii", "replace")
    texts = list(texts)
    for trigger, step in _STEPS:
        if all(byte in everything for byte in trigger):
            for number in set(ends.searchsorted(_find(trigger, everything)).tolist()):
                texts[number] = step(texts[number])
    return texts


def _find(trigger: bytes, everything: bytes) -> Ints:
    """Where each occurrence ends."""
    chars = np.frombuffer(everything, np.uint8)
    found = chars[:-1] == trigger[0]
    if len(trigger) > 1:
        found &= chars[1:] == trigger[1]
    at: Ints = found.nonzero()[0]
    for offset in range(2, len(trigger)):
        at = at[chars[at + offset] == trigger[offset]]
    return at + len(trigger)


def _composed(text: str) -> str:
    return text if unicodedata.is_normalized("NFC", text) else unicodedata.normalize("NFC", _MARK_RUN.sub("", text))


def _without_tags(text: str) -> str:
    if not _ANY_TAG.search(text):
        return text
    # Inline tags go first. They part no words, and a parser copies unclosed ones into every later paragraph.
    text = _NO_TAG.sub("&lt;", _INLINE_TAG.sub("", text))
    lower = text.lower()
    for opener, closer in _SWALLOWERS:
        if opener in lower and closer not in lower:
            text = re.sub(opener, "&lt;" + opener[1:], text, flags=re.IGNORECASE)
    page = LexborHTMLParser(text.replace("<", "\n\n<"))  # a tag parts words, even one that is out of place
    page.strip_tags(_HIDDEN)
    whole = page.text()
    page.strip_tags([tag for tag in _FRAMES if f"</{tag}" in lower])
    main = page.text()
    return main if main.strip() else whole


def _without_mail(text: str) -> str:
    """Cuts a signature or an earlier message off after the writer's own words, and drops the headers."""
    for tail in islice(_TAIL.finditer(text), 3):
        own = _MAIL_HEADER.sub("", text[: tail.start()])
        if len(own.split()) >= _OWN_WORDS and "Forwarded" not in text[: tail.start()][-60:]:
            return own
    return _MAIL_HEADER.sub("", text)


def _without_quotes(text: str) -> str:
    return _QUOTED.sub("", text).strip() or text


_STEPS: list[tuple[bytes, Callable[[str], str]]] = [
    (b"<", _without_tags),
    (b"&", lambda text: _composed(html.unescape(_HUGE_ENTITY.sub(" ", text)))),
    (b"&lt;/", _without_tags),
    (b",\n", partial(_GREETING.sub, "")),
    (b"\n--", _without_mail),
    (b"From: ", _without_mail),
    (b"\n>", _without_quotes),
    *((trigger, partial(_ADDRESS.sub, ",")) for trigger in (b"@", b"://", b"www.")),
    (b"?", _composed),  # stands for any character that is not ASCII
]
_LONGEST_TRIGGER = max(len(trigger) for trigger, _ in _STEPS)
