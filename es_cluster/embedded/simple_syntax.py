"""The text of a `simple_query_string`. As in Lucene, no text is an error, and operators apply from left to right."""

import re

from msgspec.structs import replace
from tantivy import Query

from es_cluster.embedded.errors import unsupported
from es_cluster.embedded.leaves import Leaves, Matching, Weighted, combined, least_of

_FLAGS = {"AND", "OR", "NOT", "PHRASE", "PRECEDENCE", "PREFIX", "ESCAPE", "WHITESPACE", "FUZZY", "NEAR", "SLOP"}
_STOPS = {"AND": "+", "OR": "|", "PHRASE": '"', "PRECEDENCE": "()", "WHITESPACE": r" \t\n\r"}
_MAX_DEPTH = 30


class SimpleSyntax:
    def __init__(self, leaves: Leaves, fields: Weighted, how: Matching, flags: str) -> None:
        asked = set(flags.upper().split("|")) - {"NONE"}
        if unknown := asked - _FLAGS - {"ALL"}:
            raise unsupported(f"the flag [{unknown.pop()}]")
        self._leaves, self._fields, self._least = leaves, fields, how.minimum_should_match
        self._how = replace(how, type="most_fields", minimum_should_match=None)
        self._flags = _FLAGS if "ALL" in asked else asked
        stops = "".join(marks for flag, marks in _STOPS.items() if flag in self._flags)
        escape = r"\\.|" if "ESCAPE" in self._flags else ""
        phrase = rf'"(?P<phrase>(?:{escape}[^"])*+)"(?:~(?P<slop>\d{{1,4}}))?|' if "PHRASE" in self._flags else ""
        minus = "(?!-)" if "NOT" in self._flags else ""
        self._token = re.compile(rf"{phrase}{minus}(?P<word>(?:{escape}[^{stops}\x00])+)|.", re.DOTALL)

    def parse(self, text: str) -> Query | None:
        if text.strip() == "*":
            return Query.all_query()
        tokens = list(self._token.finditer(text))
        return self._group(tokens, 0)

    def _group(self, tokens: list[re.Match[str]], depth: int) -> Query | None:
        parts: list[Query] = []
        joining, operator, negated, at = "", "", False, 0
        closing = _closing_brackets(tokens) if depth < _MAX_DEPTH else {}
        while at < len(tokens):
            token, query = tokens[at], None
            if at in closing:
                query, at = self._group(tokens[at + 1 : closing[at]], depth + 1), closing[at]
            elif token.lastgroup:
                query = self._leaf(token)
            elif token[0] in "+|" and parts:
                operator = operator or ("and" if token[0] == "+" else "or")
            if query:
                operator = operator or self._how.operator.lower()
                if len(parts) > 1 and operator != joining:
                    parts = [combined(must=parts) if joining == "and" else combined(should=parts)]
                parts.append(combined(must=[Query.all_query()], must_not=[query]) if negated else query)
                joining, operator = operator, ""
            negated = not negated if token[0] == "-" and not token.lastgroup else False
            at += 1
        if len(parts) < 2:
            return next(iter(parts), None)
        least = 0 if depth else least_of(self._least, len(parts))
        return combined(must=parts) if joining == "and" else combined(should=parts, least=least)

    def _leaf(self, token: re.Match[str]) -> Query | None:
        if (word := token["word"]) is None:
            how = replace(self._how, type="phrase", slop=int(token["slop"] or 0))
            return self._leaves.text(self._fields, self._unescaped(token["phrase"]), how)
        if "PREFIX" in self._flags and len(word) > 1 and word.endswith("*") and not word.endswith("\\*"):
            prefix = re.sub(r"([*?\\])", r"\\\1", self._unescaped(word[:-1]))
            return self._leaves.typed_wildcard(self._fields, prefix + "*", 1.0)
        fuzzy = re.fullmatch(r"(.*[^\\])~(\d?)", word) if "FUZZY" in self._flags else None
        how = replace(self._how, fuzziness=fuzzy[2] or 2) if fuzzy else self._how
        return self._leaves.text(self._fields, self._unescaped(fuzzy[1] if fuzzy else word), how)

    def _unescaped(self, text: str) -> str:
        return re.sub(r"\\(.)", r"\1", text) if "ESCAPE" in self._flags else text


def _closing_brackets(tokens: list[re.Match[str]]) -> dict[int, int]:
    """For each opening bracket that is closed, where."""
    closing, opened = {}, []
    for at, token in enumerate(tokens):
        if token[0] == "(" and not token.lastgroup:
            opened.append(at)
        elif token[0] == ")" and not token.lastgroup and opened:
            closing[opened.pop()] = at
    return closing
