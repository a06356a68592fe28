"""Removes what is not prose: tags, addresses and quoted replies."""

import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

import numpy as np
import regex

from es_cluster.compiled import Bools, Ints, compiled
from es_cluster.text.vocabulary import code_points

_INLINE = "a|abbr|b|big|cite|code|em|font|i|mark|q|s|small|span|strong|sub|sup|tt|u"
_BLOCK = (
    "article|aside|blockquote|body|br|button|center|dd|div|dl|dt|figcaption|figure|footer|h[1-6]|head|header|hr"
    "|html|img|li|main|nav|ol|p|pre|section|table|tbody|td|th|thead|title|tr|ul"
)
# Only what is surely a tag goes: news wires put tickers and company names in angle brackets.
_HIDDEN = re.compile(r"<(script|style)\b[^<]*+(?:<(?!/?\1)[^<]*+)*+</\1>|<!--(?:(?!<!--).)*?-->", re.DOTALL | re.I)
_FRAME = re.compile(r"<(nav|footer|aside|blockquote)\b[^<]*+(?:<(?!/?\1)[^<]*+)*+</\1>", re.IGNORECASE)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE})(?:\s[^<>=]*=[^<>]*)?>", re.IGNORECASE)
_OTHER_TAG = re.compile(rf"<(?:(?:{_BLOCK})\s*|[/!?][^<>]*|[a-z][^<>=]*=[^<>]*|[a-z][\w:-]*\s*/)>", re.IGNORECASE)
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
    """The prose of each text. A pattern runs only on the texts in which one pass over them all finds its trigger."""
    everything = code_points("\0".join([*texts, "\0" * _TRIGGERS.shape[1]]))
    found = _triggered(everything, np.fromiter(map(len, texts), np.int64, len(texts)), _TRIGGERS, _OPENINGS)
    texts = list(texts)
    for step, number in zip(*(places.tolist() for places in found.nonzero()), strict=True):
        texts[number] = _STEPS[step][1](texts[number])
    return texts


@compiled
def _triggered(everything: Ints, lengths: Ints, triggers: Ints, openings: Bools) -> Bools:
    """Triggers by texts. A trigger is a row of characters, padded with zeros; `openings` marks their first two."""
    found, chars = np.zeros((len(triggers), len(lengths)), np.bool_), np.empty(len(everything), np.uint8)
    for i in range(len(everything)):
        chars[i] = everything[i] if everything[i] < 127 else 127 * (everything[i] >= 0x300)
    start = 0
    for text in range(len(lengths)):
        rest = chars[start:]
        for i in range(lengths[text]):
            if openings[rest[i], rest[i + 1]] and not (rest[i] == 127 and found[-1, text]):
                for step in range(len(triggers)):
                    j = 0
                    while triggers[step, j] and triggers[step, j] == rest[i + j]:
                        j += 1
                    found[step, text] |= triggers[step, j] == 0
        start += lengths[text] + 1
    return found


def _composed(text: str) -> str:
    return text if unicodedata.is_normalized("NFC", text) else unicodedata.normalize("NFC", _MARK_RUN.sub("", text))


def _without_tags(text: str) -> str:
    if not _ANY_TAG.search(text):
        return text
    whole = _HIDDEN.sub(" ", text)
    main = _OTHER_TAG.sub("\n\n", _INLINE_TAG.sub("", _FRAME.sub("\n\n", whole)))
    return main if main.strip() else _OTHER_TAG.sub("\n\n", _INLINE_TAG.sub("", whole))


def _without_mail(text: str) -> str:
    """Cuts a signature or an earlier message off after the writer's own words, and drops the headers."""
    for tail in islice(_TAIL.finditer(text), 3):
        own = _MAIL_HEADER.sub("", text[: tail.start()])
        if len(own.split()) >= _OWN_WORDS and "Forwarded" not in text[: tail.start()][-60:]:
            return own
    return _MAIL_HEADER.sub("", text)


def _without_quotes(text: str) -> str:
    return _QUOTED.sub("", text).strip() or text


_STEPS: list[tuple[str, Callable[[str], str]]] = [
    ("<", _without_tags),
    ("&", lambda text: _composed(html.unescape(_HUGE_ENTITY.sub(" ", text)))),
    ("&lt;/", _without_tags),
    (",\n", partial(_GREETING.sub, "")),
    ("\n--", _without_mail),
    ("From: ", _without_mail),
    ("\n>", _without_quotes),
    *((trigger, partial(_ADDRESS.sub, ",")) for trigger in ("@", "://", "www.")),
    ("\x7f", _composed),  # stands for any character from the first combining mark on
]
_TRIGGERS = np.array([list(trigger.encode().ljust(8, b"\0")) for trigger, _ in _STEPS], np.uint8)
_OPENINGS = np.zeros((128, 128), bool)
_OPENINGS[_TRIGGERS[:, 0], _TRIGGERS[:, 1]] = _OPENINGS[_TRIGGERS[_TRIGGERS[:, 1] == 0, 0]] = True
