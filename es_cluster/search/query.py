"""What a query says: its words, whether it ranks, and the context that a dashboard put in it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from es_cluster.documents import values_at
from es_cluster.search.dsl import clauses
from es_cluster.search.request import as_list

CONTEXT_NAME = "es_cluster.context:"
_MAX_WORDS = 2_000  # characters, as for the options that these words stand in for

_BY_FIELD = {  # {"match": {"text": "oil"}}, or {"match": {"text": {"query": "oil"}}}
    **dict.fromkeys(("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix", "common"), "query"),
    **dict.fromkeys(("term", "span_term", "fuzzy", "prefix"), "value"),
    **dict.fromkeys(("neural", "neural_sparse"), "query_text"),
}
_WITH_QUERY = ("multi_match", "combined_fields", "semantic", "sparse_vector", "rrf", "linear")
WITH_SYNTAX = ("query_string", "simple_query_string")
_SCORE_BOUND = ("min_score", "knn", "retriever", "rank", "sub_searches")
_UNRANKED = {
    *("match_all", "match_none", "constant_score", "range", "term", "terms", "ids", "exists"),
    *("prefix", "wildcard", "regexp", "script", "geo_bounding_box", "geo_distance", "geo_shape"),
}
_ONLY_COMBINING = ("bool", "dis_max", "nested")  # they rank only if a clause inside them does
_TOKEN = re.compile(
    r"""(?P<negation>(?<![^\s(:])(?:[-!]|NOT\b))
      | (?P<open>\() | (?P<close>\))
      | (?P<field>(?:[\w.*@]|\\.)[\w.*@\\-]{0,255}+:(?!//))
      | "(?P<phrase>(?:[^"\\]|\\.)*+)"?
      | (?P<value>[\[{][^\]}]*+[\]}]?|/[^/\s]*+/|[<>]=?[^\s()]++)
      | [~^][\d.]*+ | (?:AND|OR)\b | [&|+]
      | (?P<word>(?:[^\s()"~^|\\]|\\.)++)""",
    re.VERBOSE,
)


def clause_words(kind: str, content: Mapping[str, Any]) -> list[str]:
    """The words and phrases that one leaf clause looks for, free of query syntax."""
    if kind in _BY_FIELD:
        values = (value for field, value in content.items() if not field.startswith("_"))
        texts = [value.get(_BY_FIELD[kind]) if isinstance(value, dict) else value for value in values]
    elif kind == "knn":
        texts = values_at(content, "query_vector_builder.text_embedding.model_text")
    else:
        texts = [content.get("query")] if kind in (*_WITH_QUERY, *WITH_SYNTAX) else []
    words = [text[:_MAX_WORDS] for text in texts if isinstance(text, str)]
    return [word for text in words for word in _unparsed(text)] if kind in WITH_SYNTAX else words


def _unparsed(text: str) -> Iterator[str]:
    """The words and phrases of Lucene's syntax, without those negated, and without ranges and patterns."""
    ignored_groups = [False]
    ignore_next = False
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "negation" or (kind == "field" and token[0].startswith("_")):
            ignore_next = True
        elif kind == "close" and len(ignored_groups) > 1:
            ignored_groups.pop()
        elif kind in ("open", "phrase", "value", "word"):
            ignored, ignore_next = ignore_next or ignored_groups[-1], False
            if kind == "open":
                ignored_groups.append(ignored)
            elif kind != "value" and not ignored and (word := token[kind].replace("\\", "").strip("*?")):
                yield word


def query_words(body: Mapping[str, Any]) -> str:
    """The words that a search looks for, filters included."""
    nearest = [{"knn": search} for search in as_list(body.get("knn"))]
    leaves = clauses([body.get("query"), body.get("post_filter"), body.get("retriever"), *nearest])
    words = " ".join(dict.fromkeys(word for leaf in leaves for word in clause_words(*leaf)))
    return _clean(words)


def named_contexts(body: Mapping[str, Any]) -> list[str]:
    """The words, as written, of each clause named `es_cluster.context:WORDS`."""
    names = (content.get("_name") for _, content in clauses([body.get("query"), body.get("post_filter")]))
    return [name[len(CONTEXT_NAME) :] for name in names if isinstance(name, str) and name.startswith(CONTEXT_NAME)]


def named_context(body: Mapping[str, Any]) -> str:
    return _clean(" ".join(named_contexts(body)))


def _clean(words: str) -> str:
    return " ".join(words[:_MAX_WORDS].encode(errors="ignore").decode().split())


def sorted_by_score(body: Mapping[str, Any]) -> bool:
    first = next(iter(as_list(body.get("sort"))), "_score")
    if isinstance(first, dict) and "_score" in first:
        order = first["_score"]
        return str(order.get("order") if isinstance(order, dict) else order).lower() != "asc"
    return bool(first == "_score")


def score_bound(body: Mapping[str, Any]) -> str:
    """The feature, if any, under which a search with other scores would have other matches."""
    query = body.get("query")
    hybrid = "hybrid" if isinstance(query, dict) and "hybrid" in query else ""  # it must stay outermost
    return next((key for key in _SCORE_BOUND if key in body), hybrid)


def scores(query: Any) -> bool:
    """Whether the query can give one hit a higher score than another."""
    return any(
        kind not in (*_UNRANKED, *_ONLY_COMBINING) and (kind not in WITH_SYNTAX or clause_words(kind, content))
        for kind, content in clauses(query, scoring=True)
    )


def without_inner_hits(value: Any) -> Any:
    """A copy of a query that does not fetch the inner hits of each hit."""
    if isinstance(value, list):
        return [without_inner_hits(item) for item in value]
    if not isinstance(value, dict):
        return value
    joins = any(key in value for key in ("query", "field", "query_vector"))
    return {key: without_inner_hits(item) for key, item in value.items() if not (joins and key == "inner_hits")}
