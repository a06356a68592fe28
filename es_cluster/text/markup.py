"""Removes what is not prose: tags, addresses and quoted replies."""

import html
import re
import unicodedata

_INLINE = "a|abbr|b|big|cite|code|em|font|i|mark|q|s|small|span|strong|sub|sup|tt|u"
_BLOCK = (
    "article|blockquote|body|br|center|dd|div|dl|dt|footer|h[1-6]|head|header|hr|html|img|li|nav|ol|p|pre|section"
    "|table|tbody|td|th|thead|title|tr|ul"
)
# Only what is surely a tag goes: news wires put tickers and company names in angle brackets.
_HIDDEN = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE})(?:\s[^<>=]*=[^<>]*)?>", re.IGNORECASE)
_OTHER_TAG = re.compile(rf"<(?:(?:{_BLOCK})\s*|[/!?][^<>]*|[a-z][^<>=]*=[^<>]*|[a-z][\w:-]*\s*/)>", re.IGNORECASE)
_ADDRESS = re.compile(r"(?<![\w.+-])(?:[a-z]{2,8}://[!-~]+|www\.[!-~]+|[\w.+-]+@[\w-]+\.[\w.-]+)", re.ASCII)
_QUOTED = re.compile(r"^(?:>.*|On .{5,200} wrote:\s?)$", re.MULTILINE)
_TAIL = re.compile(r"\n(?:-- ?\r?\n|-{3,9} ?(?:Original|Forwarded) [Mm]essage|From: .*\n(?:Sent|Date): )")


def plain(text: str) -> str:
    """The prose of a field. Each pattern runs only if a cheap test finds its trigger."""
    if ">" in text:
        text = _OTHER_TAG.sub("\n\n", _INLINE_TAG.sub("", _HIDDEN.sub(" ", text)))
    if "&" in text:
        text = html.unescape(re.sub(r"&#\d{8,}", " ", text))
    if "\n" in text:
        if ("\n--" in text or "\nFrom: " in text) and (tail := _TAIL.search(text, 20)):
            text = text[: tail.start()]
        if ">" in text and ("\n>" in text or text[0] == ">"):
            text = _QUOTED.sub("", text).strip() or text
    if "@" in text or "://" in text or "www." in text:
        text = _ADDRESS.sub(",", text)
    return text if text.isascii() else unicodedata.normalize("NFC", text)
