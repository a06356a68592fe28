"""Walks the query DSL: which clauses hold other clauses, which of those every hit must match, and which give scores.

A clause is `{kind: content}`, such as `{"match": {"text": "oil"}}`. Anything of another shape is passed over, and is
left for the upstream to refuse.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from es_cluster.search.request import as_list
from es_cluster.search.wire import Json

Path = tuple[str | int, ...]  # the keys and positions that lead from a query to one of its clauses

# Where a compound clause keeps the clauses that a hit matches.
_INNER = {
    "bool": ("must", "filter", "should"),
    "boosting": ("positive",),
    "constant_score": ("filter",),
    "dis_max": ("queries",),
    "hybrid": ("queries",),
    **dict.fromkeys(("pinned", "rule"), ("organic", "retriever")),
    "span_near": ("clauses",),
    "span_or": ("clauses",),
    **dict.fromkeys(("function_score", "script_score", "nested", "has_child", "has_parent"), ("query",)),
    "standard": ("query", "filter"),  # retrievers
    "rrf": ("retrievers", "filter"),
    "linear": ("retrievers", "filter"),
    **dict.fromkeys(("text_similarity_reranker", "rescorer", "diversify"), ("retriever", "filter")),
}
_SCORED = {  # of those, the ones whose scores reach the compound clause's own
    "bool": ("must", "should"),
    "dis_max": ("queries",),
    "boosting": ("positive",),
    "pinned": ("organic",),
    **dict.fromkeys(("nested", "function_score"), ("query",)),
}
_REQUIRED = {  # and the ones that every hit must match
    "bool": ("must", "filter"),
    "boosting": ("positive",),
    "constant_score": ("filter",),
    **dict.fromkeys(("function_score", "script_score"), ("query",)),
}


def read_clause(clause: Any) -> tuple[str, Json]:
    """A clause's kind and content. Both are empty if it is not a clause."""
    if isinstance(clause, dict) and len(clause) == 1:
        ((kind, content),) = clause.items()
        if isinstance(content, dict):
            return kind, content
    return "", {}


def clauses(query: Any, *, scoring: bool = False) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The kind and content of every clause that is not negated, outermost first.

    With `scoring`, only of those that bear on the hits' scores.
    """
    for clause in as_list(query):
        for kind, content in clause.items() if isinstance(clause, dict) else ():
            if kind == "retriever":
                yield from clauses(content, scoring=scoring)
            elif isinstance(content, dict):
                yield kind, content
                for key in _scored_parts(kind, content) if scoring else _INNER.get(kind, ()):
                    yield from clauses(content.get(key), scoring=scoring)


def _scored_parts(kind: str, content: Mapping[str, Any]) -> tuple[str, ...]:
    """The keys under which a compound clause keeps the clauses whose scores reach its own."""
    if kind == "function_score" and str(content.get("boost_mode")).lower() == "replace":
        return ()
    return _SCORED.get(kind, ())


def _needed_should(content: Mapping[str, Any]) -> str:
    """A bool's `minimum_should_match` in effect; empty if its `should` clauses only add to the score."""
    default = 0 if content.get("must") or content.get("filter") else 1
    needed = str(content.get("minimum_should_match", default))
    return needed if content.get("should") and needed != "0" else ""


def with_required(query: Any, change: Callable[[str, Json], Json]) -> Any:
    """A copy of a query in which `change(kind, content)` is the content of each clause that every hit must match.

    A clause is changed before the clauses inside it.
    """
    if isinstance(query, list):
        return [with_required(clause, change) for clause in query]
    kind, content = read_clause(query)
    if not kind:
        return query
    content, required = change(kind, content), _REQUIRED.get(kind, ())
    if kind == "bool" and len(as_list(content.get("should"))) == 1 and _needed_should(content):
        required += ("should",)  # as Kibana writes a single condition
    return {kind: {key: with_required(part, change) if key in required else part for key, part in content.items()}}


def alternatives(query: Any) -> Iterator[tuple[str, Json]]:
    """The clauses of a list, where a `dis_max` or a `bool` that only offers a choice stands for its own clauses."""
    for kind, content in map(read_clause, as_list(query)):
        if kind == "dis_max" and "boost" not in content and content.get("queries"):
            yield from alternatives(content["queries"])
        elif kind == "bool" and content.keys() <= {"should", "minimum_should_match"} and _needed_should(content) == "1":
            yield from alternatives(content["should"])
        else:
            yield kind, content


def descent(query: Any, is_wanted: Callable[[Any], bool], path: Path = ()) -> Iterator[tuple[Any, Path]]:
    """The query, and then each required, scoring clause inside it, for as long as only one branch `is_wanted`."""
    yield query, path
    kind, content = read_clause(query)
    branches: list[tuple[Any, Path]] = []
    if isinstance(query, list):
        branches = [(query[0], (0,))] if len(query) == 1 else []
    elif kind == "bool":
        must, needed = content.get("must"), _needed_should(content)
        branches = [(must, (kind, "must"))]
        if isinstance(must, list):
            branches = [(clause, (kind, "must", position)) for position, clause in enumerate(must)]
        if needed and is_wanted(content["should"]):
            if needed != "1":  # several of them must match, so no one of them is the branch
                return
            branches.append((content["should"], (kind, "should")))
        branches = [branch for branch in branches if is_wanted(branch[0])]
    elif kind != "nested" and "min_score" not in content:
        branches = [(content.get(key), (kind, key)) for key in _scored_parts(kind, content)]
    if len(branches) == 1:
        yield from descent(branches[0][0], is_wanted, (*path, *branches[0][1]))


def replaced(query: Any, path: Path, make: Callable[[list[Json]], Json]) -> Any:
    """A copy in which `make(clauses)` stands for the clause, or the list of clauses, at the end of the path."""
    if not path:
        return [make(query)] if isinstance(query, list) else make([query])
    copy = query.copy()
    copy[path[0]] = replaced(query[path[0]], path[1:], make)
    return copy
