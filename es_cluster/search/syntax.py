"""The query syntax of the explorer's search box and of the command line: from typed text to a tree.

No text is an error. An open quote or bracket closes at the end, and an operator with nothing to work on is a word.
"""

import re
from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

_MAX_DEPTH = 8  # brackets inside this many others are ignored; the engines refuse deeply nested queries
_QUOTES = str.maketrans(dict.fromkeys("“”„‟«»＂", '"') | {"（": "(", "）": ")"})
_WORD = re.compile(r'(?:\\\S|[^\s()"|])*')
_TOKEN = re.compile(
    r"""(?P<sign>(?<![^\s(|])[+-](?=[\w"(@*]))
      | (?P<open>\() | (?P<close>\))
      | (?P<operator>\|\|?|(?:&&|AND|OR|NOT)(?![^\s("]))
      | (?P<field>(?:[^\W\d]|@)[\w.*@-]*+):(?=[^\s)])
      | "(?P<phrase>(?:\\"|[^"])*+)"?(?P<suffix>(?:[~^]\d{1,3}(?:\.\d+)?)*)
      | (?P<word>(?:\\\S|[^\s()"|])+)""",
    re.VERBOSE,
)
_VALUE = re.compile(
    r"[\[{] *[^\s\]}]++ +TO +[^\s\]}]++ *[\]}]|/[^/\s]++/(?![^\s)])"
)  # a range or a pattern, after `field:`
_SUFFIX = re.compile(r"(?<=\w)(?:~[012]?)?(?:\^\d{1,3}(?:\.\d+)?)?$")


class Words(Struct, frozen=True):
    """A word or a phrase to look for."""

    text: str
    kind: Literal["word", "phrase", "range"] = "word"  # a range, or a regular expression, is in Lucene's own syntax
    field: str | None = None
    suffix: str = ""  # such as ~2 or ^3


class Group(Struct, frozen=True):
    """As in a `bool` query: `should` is optional beside `must`, and otherwise one of them is needed."""

    must: tuple["Node", ...] = ()
    should: tuple["Node", ...] = ()
    must_not: tuple["Node", ...] = ()


Node = Words | Group


class Parsed(Struct, frozen=True):
    tree: Group
    unknown_fields: tuple[str, ...]  # names before a colon that are no fields, and so were read as words


def parse(text: str, *, all_words: bool, is_field: Callable[[str], bool]) -> Parsed:
    """`all_words` says whether words with no operator between them are all needed, or any one is enough."""
    parser = _Parser(text.translate(_QUOTES), all_words, is_field)
    return Parsed(parser.group(None, 0), tuple(dict.fromkeys(parser.unknown_fields)))


def wanted(node: Node) -> Iterator[Words]:
    """The words and phrases that are not excluded."""
    if isinstance(node, Words):
        yield node
    else:
        for inner in (*node.must, *node.should):
            yield from wanted(inner)


class _Parser:
    def __init__(self, text: str, all_words: bool, is_field: Callable[[str], bool]) -> None:
        self._text, self._all_words, self._is_field = text, all_words, is_field
        self._at = 0
        self.unknown_fields: list[str] = []

    def group(self, field: str | None, depth: int) -> Group:
        """Read up to the closing bracket. AND binds more tightly than OR.

        An exclusion after AND or OR belongs to its own side of an OR. Any other, as in `a OR b -c`, holds for both.
        """
        sides: list[tuple[list[Node], list[Node], list[Node]]] = [([], [], [])]
        excluded: list[Node] = []
        joiner, sign, scope, last_optional = "", "", field, False
        while token := _TOKEN.search(self._text, self._at):
            self._at = token.end()
            must, should, must_not = sides[-1]
            if token["close"]:
                if depth:
                    break
                continue
            if token["sign"] or (token["operator"] == "NOT" and self._has_operand()):
                sign = token["sign"] or "-"
                continue
            if token["operator"] and not joiner and (any(sides[-1]) or excluded) and self._has_operand():
                joiner = "AND" if token[0] in ("AND", "&&") else "OR"
                continue
            if token["field"] and scope == field and self._names_field(token):
                scope = token["field"]
                if not (value := _VALUE.match(self._text, self._at)):
                    continue
                self._at = value.end()
                node: Node | None = Words(value[0], "range", scope)
            else:
                node = self._operand(token, scope, depth)
            scope = field
            if node is None:
                continue
            if joiner == "OR":
                sides.append(([], [], []))
                must, should, must_not = sides[-1]
            elif joiner == "AND" and last_optional:
                must.append(should.pop())
            last_optional = not (sign or joiner == "AND" or self._all_words)
            if sign == "-":
                (must_not if joiner else excluded).append(node)
            else:
                (should if last_optional else must).append(node)
            joiner = sign = ""
        groups = [Group(*map(tuple, side)) for side in sides if any(side)]
        if len(groups) == 1:
            return Group(groups[0].must, groups[0].should, (*groups[0].must_not, *excluded))
        return Group(should=tuple(map(_unwrapped, groups)), must_not=tuple(excluded))

    def _has_operand(self) -> bool:
        return self._text[self._at :].lstrip()[:1] not in ("", ")")

    def _names_field(self, token: re.Match[str]) -> bool:
        if self._is_field(token["field"]):
            return True
        if self._text[self._at] not in "/\\:":  # else it is a URL, a path or a C++ name
            self.unknown_fields.append(token["field"])
        return False

    def _operand(self, token: re.Match[str], field: str | None, depth: int) -> Node | None:
        """None if there is nothing in it to search for."""
        if token["open"]:
            inner = self.group(field, depth + 1) if depth < _MAX_DEPTH else Group()
            return None if inner == Group() else _unwrapped(inner)
        if token["phrase"] is not None:
            phrase = _unescaped(token["phrase"])
            return Words(phrase, "phrase", field, token["suffix"]) if phrase.strip() else None
        word = token[0]
        if token["field"] and (rest := _WORD.match(self._text, self._at)):  # the word goes on past its colon
            word, self._at = word + rest[0], rest.end()
        suffix = found[0] if (found := _SUFFIX.search(word)) else ""
        word = _unescaped(word.removesuffix(suffix))
        return Words(word, "word", field, suffix) if field or word.strip("|&*") else None


def _unwrapped(group: Group) -> Node:
    inner = (*group.must, *group.should)
    return inner[0] if len(inner) == 1 and not group.must_not else group


def _unescaped(text: str) -> str:
    """A backslash keeps a quote or a bracket from being syntax. Before a letter, as in a path, it is itself."""
    return re.sub(r"\\([^\w\s])", r"\1", text)
