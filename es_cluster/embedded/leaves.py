"""tantivy queries on fields, scored as Elasticsearch scores them. Text that holds no word gives None."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from tantivy import FieldType, Occur, Query

from es_cluster.embedded.dates import asked_millis
from es_cluster.embedded.errors import Refusal, unsupported
from es_cluster.embedded.index import PRESENT, Field, Index, as_text
from es_cluster.search.wire import Json

MAX_TERMS = 65_536  # in one request
_DEAR = 64
Weighted = Sequence[tuple[Field, float]]


class Matching(Struct, frozen=True, kw_only=True):
    """How text is matched. The names are those of `multi_match`."""

    type: str = "best_fields"
    operator: str = "or"
    minimum_should_match: int | str | None = None
    tie_breaker: float = 0.0
    slop: int = 0
    fuzziness: int | str = 0
    lenient: bool = False


def combined(
    must: Iterable[Query] = (), should: Iterable[Query] = (), must_not: Iterable[Query] = (), least: int = 0
) -> Query:
    required, optional = list(must), list(should)
    if least > len(optional):
        return Query.empty_query()
    if not (required or optional):
        required = [constant(Query.all_query(), 0)]
    groups = ((Occur.Must, required), (Occur.Should, optional), (Occur.MustNot, must_not))
    clauses = [(occur, query) for occur, queries in groups for query in queries]
    return Query.boolean_query(clauses, least if required else max(least, 1))


def constant(query: Query, score: float = 1) -> Query:
    return Query.const_score_query(query, score)


def boosted(query: Query, boost: float) -> Query:
    if boost < 0:
        raise Refusal("a [boost] cannot be negative")
    return query if boost == 1 else Query.boost_query(query, boost)


def best_of(queries: Iterable[Query | None], tie_breaker: float = 0.0) -> Query | None:
    found = [query for query in queries if query]
    return Query.disjunction_max_query(found, tie_breaker) if len(found) > 1 else next(iter(found), None)


def least_of(asked: int | str | None, optional: int) -> int:
    """`minimum_should_match`: a number or a percentage, of those that must match or, if negative, may be missing."""
    if not (parts := re.fullmatch(r"(-?)(\d+)(%?)", str(asked or 0).strip())):
        raise unsupported(f"the [minimum_should_match] of [{asked}]")
    number = optional * int(parts[2]) // 100 if parts[3] else int(parts[2])
    return max(optional - number, 0) if parts[1] else number


class Leaves:
    """Builds the leaves of one request's queries."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._terms = 0

    def weighted(self, patterns: Iterable[str]) -> Weighted:
        """The fields that names such as `title^2` and `*` stand for."""
        weights: dict[Field, float] = {}
        for name, _, weight in (pattern.partition("^") for pattern in patterns):
            for field in self.index.matching(name):
                weights[field] = weights.get(field, 1) * float(weight or 1)
        return list(weights.items())

    def _spend(self, terms: int) -> None:
        self._terms += terms
        if self._terms > MAX_TERMS:
            reason = f"the request has more than {MAX_TERMS:,} terms; a wildcard or fuzzy one counts {_DEAR} or more"
            raise Refusal(reason, "too_many_clauses")

    def term(self, field: Field, value: object) -> Query:
        self._spend(1)
        if field.type in ("text", "keyword"):
            return Query.term_query(self.index.schema, field.slot, as_text(value), "freq")
        return self.range(field, {"gte": value, "lte": value})

    def range(self, field: Field, bounds: Json) -> Query:
        def bound(inclusive: str, exclusive: str) -> tuple[Any, bool]:
            key = exclusive if bounds.get(exclusive) is not None else inclusive
            value = bounds.get(key)
            return (None, True) if value is None else (_comparable(field, value, key, bounds), key == inclusive)

        (lower, with_lower), (upper, with_upper) = bound("gte", "gt"), bound("lte", "lt")
        if field.type in ("text", "keyword"):
            raise unsupported(f"a range on the {field.type} field [{field.name}]")
        if lower is None and upper is None:
            return self.exists([field])
        if field.type != "double":  # a fraction bounds whole numbers at the next one inside it
            lower, with_lower = (
                (int(-(-lower // 1)), True) if isinstance(lower, float) and lower % 1 else (lower, with_lower)
            )
            upper, with_upper = (
                (int(upper // 1), True) if isinstance(upper, float) and upper % 1 else (upper, with_upper)
            )
        kind, number = (FieldType.Float, float) if field.type == "double" else (FieldType.Integer, int)
        lower, upper = (None if value is None else number(value) for value in (lower, upper))
        return constant(
            Query.range_query(self.index.schema, field.slot, kind, lower, upper, with_lower, with_upper, True)
        )

    def exists(self, fields: Iterable[Field]) -> Query:
        return constant(Query.term_set_query(self.index.schema, PRESENT, [field.slot for field in fields]))

    def wildcard(self, field: Field, pattern: str, *, any_case: bool = False) -> Query:
        if field.type not in ("text", "keyword"):
            raise Refusal(f"[{field.name}] is a {field.type} field, which has no prefixes or wildcards")
        self._spend(_DEAR + len(pattern))
        parts = re.findall(r"\\.|.", pattern, re.DOTALL)
        body = "".join({"*": ".*", "?": "."}.get(part) or f"\\x{{{ord(part[-1]):x}}}" for part in parts)
        return constant(Query.regex_query(self.index.schema, field.slot, f"(?s{'i' * any_case}){body}"))

    def typed_wildcard(self, fields: Weighted, pattern: str, tie_breaker: float) -> Query | None:
        """A wildcard in a query string, which is put in lower case as the text was."""
        queries = (
            boosted(self.wildcard(field, pattern.lower() if field.type == "text" else pattern), weight)
            for field, weight in fields
            if field.type in ("text", "keyword")
        )
        return best_of(queries, tie_breaker) or Query.empty_query()

    def text(self, fields: Weighted, text: str, how: Matching) -> Query | None:
        tokens = self.index.words(text)
        if not tokens and any(field.type == "text" for field, _ in fields):
            return None
        if how.type == "cross_fields":
            prose = [(field, weight) for field, weight in fields if field.type == "text"]
            words = [
                best_of((boosted(self.term(field, token), weight) for field, weight in prose), how.tie_breaker)
                for token in tokens
            ]
            across = [_joined([word for word in words if word], how)] if prose else []
            fields = [pair for pair in fields if pair not in prose]
        elif how.type in ("best_fields", "most_fields", "phrase", "phrase_prefix"):
            across = []
        else:
            raise unsupported(f"the [multi_match] type [{how.type}]")
        each = [boosted(self._in_field(field, text, tokens, how), weight) for field, weight in fields]
        return best_of(across + each, 1.0 if how.type == "most_fields" else how.tie_breaker) or Query.empty_query()

    def _in_field(self, field: Field, text: str, tokens: list[str], how: Matching) -> Query:
        if field.type != "text":
            try:
                return self.term(field, text)
            except (Refusal, ValueError, OverflowError):
                if how.lenient and field.type != "keyword":
                    return Query.empty_query()
                raise
        words: list[Any] = tokens
        self._spend(len(words) * how.type.startswith("phrase"))
        if how.type == "phrase_prefix":
            if len(words) == 1:
                return self.wildcard(field, words[0] + "*")
            return Query.phrase_prefix_query(self.index.schema, field.slot, words)
        if how.type == "phrase" and len(words) > 1:
            return Query.phrase_query(self.index.schema, field.slot, words, how.slop)
        return _joined([self._word(field, token, str(how.fuzziness)) for token in tokens], how)

    def _word(self, field: Field, token: str, fuzziness: str) -> Query:
        exact = self.term(field, token)
        edits = (len(token) > 2) + (len(token) > 5) if fuzziness.upper() == "AUTO" else min(int(fuzziness), 2)
        if not edits:
            return exact
        self._spend(_DEAR)
        return Query.disjunction_max_query([exact, Query.fuzzy_term_query(self.index.schema, field.slot, token, edits)])


def _joined(words: list[Query], how: Matching) -> Query:
    if how.operator.lower() not in ("and", "or"):
        raise Refusal(f"[operator] must be [and] or [or], not [{how.operator}]")
    if len(words) == 1:
        return words[0]
    if how.operator.lower() == "and":
        return combined(must=words)
    return combined(should=words, least=least_of(how.minimum_should_match, len(words)))


def _comparable(field: Field, value: Any, key: str, bounds: Json) -> Any:
    if field.type == "date":
        round_up = key in ("gt", "lte")
        return asked_millis(value, round_up=round_up, formats=bounds.get("format"), zone=bounds.get("time_zone"))
    text = as_text(value)
    if field.type == "boolean" and text in ("true", "false"):
        return int(text == "true")
    if field.type in ("long", "double") and re.fullmatch(r"-?\d+(\.\d+)?([eE][+-]?\d+)?", text):
        return int(text) if text.lstrip("-").isdigit() else float(text)
    if field.type in ("text", "keyword"):
        return text
    raise Refusal(f"[{text}] is not a value of the {field.type} field [{field.name}]")
