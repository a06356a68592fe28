"""Text to words, close to Unicode's word boundaries, which the `standard` analyzer follows.

"o'clock", "U.S" and "1,000" are one word each, and so is each Chinese character. tantivy has a tokenizer that takes a
pattern, but it takes several times as long as marking the boundaries here.
"""

import re

import regex
import tantivy
from tantivy import Filter

from es_cluster.embedded.errors import unsupported

_ALONE = regex.compile(r"[\p{Han}\p{Hiragana}]")
_INSIDE = regex.compile(r"[\p{L}\p{M}\d_'’.:,]")
_KATAKANA = re.compile(r"[ァ-ヺー-ヿㇰ-ㇿｦ-ﾝ]+")
_LOOSE_MARK = re.compile(r"['’.:,](?!(?<=[^\s\d_'’.:,]['’.:])[^\s\d_'’.:,]|(?<=\d[.,'])\d)")


class _Spacing(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = f" {character} " if _ALONE.match(character) else character if _INSIDE.match(character) else " "
        return self[code]


_SPACING = _Spacing()


def spaced(text: str) -> str:
    """The words of a text, with only spaces between them."""
    text = text.translate(_SPACING)
    return _LOOSE_MARK.sub(" ", text if text.isascii() else _KATAKANA.sub(r" \g<0> ", text))


def analyzer(name: str) -> tantivy.TextAnalyzer:
    """For text that is `spaced`. `name` is `standard`, or a language whose words are also stemmed."""
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).filter(Filter.lowercase())
    try:
        return (builder if name == "standard" else builder.filter(Filter.stemmer(name))).build()
    except ValueError:
        raise unsupported(f"the analyzer [{name}]") from None
