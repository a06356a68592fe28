"""The text of a `query_string`: words, phrases, fields, groups, ranges, wildcards, boosts, AND, OR, NOT, + and -."""

import re
from collections import deque

from msgspec.structs import replace
from tantivy import Query

from es_cluster.embedded.errors import Refusal, unsupported
from es_cluster.embedded.leaves import Leaves, Matching, Weighted, best_of, boosted, combined, least_of

_FIRST = r'(?:\\.|[^\s+\-!():^\[\]"{}~\\/])'
_WORD = rf"{_FIRST}(?:{_FIRST}|[+-])*+"
_TOKEN = re.compile(
    rf"""(?P<join>(?:AND|OR|&&|\|\|)(?!{_FIRST}|[+-]))
    |(?P<stray>[+!-](?=\s))
    |(?P<sign>NOT(?!{_FIRST}|[+-])|[+!-])
    |(?P<field>{_WORD})\s*:
    |(?P<compare>[<>]=?)(?P<limit>{_WORD})
    |(?P<word>{_WORD})
    |"(?P<phrase>(?:\\.|[^"\\])*+)"
    |(?P<opens>[\[{{])\s*(?P<lower>[^\s\[\]{{}}]+)\s+TO\s+(?P<upper>[^\s\]}}]+)\s*(?P<closes>[\]}}])
    |\^(?P<boost>\d+(?:\.\d+)?)
    |~(?P<near>\d{{0,4}})
    |\S""",
    re.VERBOSE | re.DOTALL,
)
_COMPARISONS = {">": "gt", ">=": "gte", "<": "lt", "<=": "lte"}


class LuceneSyntax:
    def __init__(self, leaves: Leaves, text: str, how: Matching) -> None:
        self._leaves, self._text, self._least = leaves, text, how.minimum_should_match
        self._how = replace(how, minimum_should_match=None)
        self._tokens = deque(_TOKEN.finditer(text))

    def parse(self, fields: Weighted) -> Query | None:
        if self._text.strip() in ("*", "*:*"):
            return Query.all_query()
        query = self._group(fields, self._least) if self._tokens else None
        if self._tokens:
            raise self._error()
        return query

    def _group(self, fields: Weighted, least: int | str | None = None) -> Query | None:
        """Lucene's operators are no algebra: AND makes both of its neighbours required, and OR makes them optional."""
        clauses: list[tuple[str, Query]] = []
        usual = "must" if self._how.operator.lower() == "and" else "should"
        first = True
        while first or (self._tokens and self._tokens[0][0] != ")"):
            join = None if first else self._take("join")
            sign = self._take("sign")
            query = self._clause(fields, plain=not (join or sign), least=least if first else None)
            occur = usual if not join else "must" if join in ("AND", "&&") else "should"
            if join and clauses and clauses[-1][0] != "must_not" and occur != usual:
                clauses[-1] = (occur, clauses[-1][1])
            if query:
                clauses.append((occur if not sign else "must" if sign == "+" else "must_not", query))
            first = False
        if len(clauses) == 1 and clauses[0][0] != "must_not":
            return clauses[0][1]
        must, should, must_not = (
            [q for occur, q in clauses if occur == name] for name in ("must", "should", "must_not")
        )
        return combined(must, should, must_not, least_of(least, len(should))) if clauses else None

    def _clause(self, fields: Weighted, *, plain: bool, least: int | str | None) -> Query | None:
        if (name := self._take("field")) is not None:
            if name == "_exists_":
                return self._leaves.exists(self._leaves.index.matching(_unescaped(self._take("word") or "")))
            fields, plain = self._leaves.weighted([_unescaped(name)]), False
        if not self._tokens:
            raise self._error()
        if self._tokens[0][0] == "(":
            self._tokens.popleft()
            query = self._group(fields)
            if not self._tokens:
                raise self._error()
            self._tokens.popleft()
        elif plain and (words := self._run_of_words()):
            how = replace(self._how, minimum_should_match=None if self._tokens else least)
            query = self._leaves.text(fields, _unescaped(" ".join(words)), how)
        else:
            query = self._leaf(fields)
        boost = self._take("boost")
        return boosted(query, float(boost)) if query and boost else query

    def _run_of_words(self) -> list[str]:
        """Words with no operator on or between them, which are matched together, as `match` would."""
        words = []
        while self._tokens and (word := self._tokens[0]["word"]) and not _is_wild(word):
            if len(self._tokens) > 1 and self._tokens[1].lastgroup in ("join", "boost", "near"):
                break
            words.append(self._tokens.popleft()[0])
        return words

    def _leaf(self, fields: Weighted) -> Query | None:
        token = self._tokens[0]
        if token.lastgroup not in ("stray", "limit", "word", "phrase", "closes"):
            raise unsupported("regular expressions; escape a slash as \\/") if token[0] == "/" else self._error()
        self._tokens.popleft()
        near = self._take("near")
        if token["phrase"] is not None:
            how = replace(self._how, type="phrase", slop=int(near or 0))
            return self._leaves.text(fields, _unescaped(token["phrase"]), how)
        if token["compare"]:
            return self._range(fields, {_COMPARISONS[token["compare"]]: token["limit"]})
        if token["opens"]:
            lower, upper = "gte" if token["opens"] == "[" else "gt", "lte" if token["closes"] == "]" else "lt"
            return self._range(fields, {lower: token["lower"], upper: token["upper"]})
        if token[0] == "*":
            return self._leaves.exists(field for field, _ in fields)
        if _is_wild(token[0]):
            return self._leaves.typed_wildcard(fields, token[0], self._how.tie_breaker)
        how = self._how if near is None else replace(self._how, fuzziness=near or "AUTO")
        return self._leaves.text(fields, _unescaped(token[0]), how)

    def _range(self, fields: Weighted, bounds: dict[str, str]) -> Query:
        given = {key: _unescaped(value.strip('"')) for key, value in bounds.items() if value != "*"}
        return best_of(self._leaves.range(field, given) for field, _ in fields) or Query.empty_query()

    def _take(self, kind: str) -> str | None:
        return self._tokens.popleft()[kind] if self._tokens and self._tokens[0].lastgroup == kind else None

    def _error(self) -> Refusal:
        where = f"at [{self._tokens[0][0]}]" if self._tokens else "at its end"
        return Refusal(f"Failed to parse query [{self._text}] {where}", "query_shard_exception")


def _is_wild(word: str) -> bool:
    return bool(re.search(r"[*?]", re.sub(r"\\.", "", word)))


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)
