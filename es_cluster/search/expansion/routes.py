"""From a request to its expanded query and its reply."""

import time
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from es_cluster.options import ExpandOptions, OptionError, Resources, SearchExpandOptions, parse, written_field
from es_cluster.results import Notice
from es_cluster.search.catalogue import Catalogue, any_of, holds, list_fields
from es_cluster.search.expansion.clicks import without_clicks
from es_cluster.search.expansion.feedback import learn
from es_cluster.search.expansion.fields import any_word, likely_prose, name_fields, weighted_scopes
from es_cluster.search.expansion.keywords import Keywords, Leaf, Mode, Slot, choose_mode, count_words, find_keywords
from es_cluster.search.expansion.rewriting import CLAUSE_LIMIT, bonuses, count_clauses, rewrite, within_limit
from es_cluster.search.hits import Window
from es_cluster.search.query import named_context
from es_cluster.search.request import SearchRequest, as_list, read_request
from es_cluster.search.steps import Steps
from es_cluster.search.window import Wanted, over_window
from es_cluster.search.wire import Json

_MAX_Q = 10_000  # characters
_LONGEST_NAME = 5  # words
_HELD_BACK = {
    "rerank": ("not_widened", "The search was only reranked, because {}."),
    "suggest": ("not_expanded", "The search ran unchanged, because {}."),
}


class Expanded(Struct, frozen=True):
    query: Json | None  # for the page; None if the search is to run as it is
    reply: Json  # for `ext.expansion`


def expand_search(request: SearchRequest, options: SearchExpandOptions) -> Steps[Expanded]:
    """`ext.expansion`, learn the terms, and write the query that the caller's search is then sent with."""
    started = time.perf_counter()
    options = replace(options, context=named_context(request.body) or options.context)
    body, clicks = without_clicks(request.body)
    request = replace(request, body=body)
    catalogue = yield from list_fields(request)
    reply = yield from _expand(
        request, find_keywords(request.body, catalogue), options, options.mode, catalogue, started
    )
    changed = reply["mode"] != "suggest" and reply["terms"] and reply["query"] is not request.body.get("query")
    if clicks:
        reply["query"] = {"bool": {"must": [reply["query"]], "filter": clicks}}
    return Expanded(reply["query"] if changed else None, reply)


def expand_words(index: str, params: Mapping[str, str], body: Mapping[str, Any]) -> Steps[Json]:
    """`_expand`. `q` is plain words, never query syntax. An option in the URL goes before one in the body."""
    started = time.perf_counter()
    in_url = params.keys() & {"q", *ExpandOptions.__struct_fields__}
    ours = {name: params[name].split(",") if name == "fields" else params[name] for name in sorted(in_url)}
    given, params = {**body, **ours}, {name: value for name, value in params.items() if name not in ours}
    words, filters = given.pop("q", None), as_list(given.pop("filter", None))
    options = parse(ExpandOptions, given)
    if not isinstance(words, str) or not words.strip() or len(words) > _MAX_Q:
        raise OptionError(f"option [q]: must be the words to expand, in at most {_MAX_Q} characters")
    if not all(isinstance(clause, Mapping) for clause in filters):
        raise OptionError("option [filter]: must be a query clause, or a list of them")
    words = words.encode(errors="ignore").decode()

    request = read_request(index, params, {"query": {"bool": {"filter": filters}}})
    catalogue = yield from list_fields(request)
    fields = likely_prose(options.fields, catalogue)
    if not options.fields and not 0 < len(fields) * count_words(words) <= CLAUSE_LIMIT // 2:
        fields = yield from over_window(request, Wanted(size=options.window, sample="top"), _prose_fields, catalogue)
    if len(fields) * count_words(words) > CLAUSE_LIMIT:
        raise OptionError(f"option [q]: too many words; {len(fields)} fields allow {CLAUSE_LIMIT // len(fields)}")
    names = name_fields(fields, catalogue) if not options.fields and count_words(words) <= _LONGEST_NAME else []
    clauses = any_word(words, weighted_scopes(fields or ["*"], catalogue))
    clause = any_of(clauses + any_word(words, weighted_scopes(names, catalogue), operator="and"))
    request = read_request(index, params, {"query": {"bool": {"must": [clause], "filter": filters}}})
    # The clause is ours, so it may be widened even where it is nested.
    leaves = [Leaf(words, [*fields, *names] or ["*"], boost=1, strict=False, syntax=False)]
    slot = Slot(("bool", "must", 0), leaves)
    keywords = replace(
        find_keywords({"query": clause}, catalogue), words=words, leaves=leaves, slot=slot, never_widen=""
    )
    mode: Mode = "rerank" if keywords.rather_not_rerank else "widen"
    return (yield from _expand(request, keywords, options, mode, catalogue, started))


def _prose_fields(_: Resources, window: Window) -> list[str]:
    return [name for _, names in window.scopes for name in names]


def _expand(
    request: SearchRequest,
    keywords: Keywords,
    options: ExpandOptions,
    asked: Mode | None,
    catalogue: Catalogue,
    started: float,
) -> Steps[Json]:
    feedback = yield from learn(request, keywords, options, catalogue)
    if not feedback.in_prose:
        keywords = replace(
            keywords, never_widen=keywords.never_widen or "its words are not known to be matched in prose"
        )
    mode, reason = choose_mode(keywords, asked)
    query = request.body.get("query", {"match_all": {}})
    raised = bonuses(keywords, feedback.expansion, feedback.top, feedback.scopes, options.weight)
    expansion = within_limit(feedback.expansion, feedback.scopes, count_clauses([query, *raised], catalogue))
    if expansion.terms and feedback.scopes and options.weight and not keywords.never_rerank:
        # What is only suggested is the query that the default mode would run under a sort by score.
        widen = mode == "widen" or (mode == "suggest" and not (keywords.never_widen or keywords.rather_not_widen))
        query = rewrite(query, keywords, expansion, feedback.scopes, options.weight, widen=widen)
        query = {"bool": {"must": [query], "should": raised}} if raised else query
    warnings = list(expansion.warnings)
    if reason and expansion.terms:
        kind, sentence = _HELD_BACK[mode]
        warnings.append(Notice(kind, sentence.format(reason)))
    terms: list[Json] = [{"term": term.term, "weight": term.weight, "sense": term.sense} for term in expansion.terms]
    if mode == "suggest":  # for a dashboard, where a click on a term adds a filter
        plain = [(nested, [field.partition("^")[0] for field in fields]) for nested, fields in feedback.scopes]
        terms = [
            {**entry, "filter": holds(term.term, plain)} for entry, term in zip(terms, expansion.terms, strict=True)
        ]
    return {
        "took": round((time.perf_counter() - started) * 1000),
        "mode": mode,
        "original_total": feedback.total,
        "window": len(feedback.top.hits),
        "fields": [written_field(name, weight) for name, weight in feedback.fields],
        "language": expansion.language,
        "reading": expansion.reading,
        "terms": terms,
        "query": query,
        "warnings": warnings,
    }
