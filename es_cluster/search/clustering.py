"""`ext.clustering`: from a search to the object under that key in its reply.

A worker clusters the window and fits a rule to each cluster. The index is then asked what those rules find, and a
worker writes the reply. The serving process only carries bytes between them.
"""

import pickle
import time
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar

from msgspec import Raw, Struct
from msgspec.structs import replace

from es_cluster import api
from es_cluster.options import Resources, SearchClusterOptions
from es_cluster.results import Clustering, Notice
from es_cluster.search import cluster_aggs, counting, lookup
from es_cluster.search.cluster_reply import Draft, Writer
from es_cluster.search.cluster_rules import rule_clauses
from es_cluster.search.counting import Tally
from es_cluster.search.hits import Listed, Window
from es_cluster.search.query import named_context, query_words
from es_cluster.search.request import SearchRequest, fits
from es_cluster.search.steps import Failure, Steps, compute, together
from es_cluster.search.window import Wanted, open_window
from es_cluster.search.wire import Json, dumps

T = TypeVar("T")

_MOST_LISTED = 10_000  # ids in all filters; up to this, listing the whole window in each is cheaper than a search
_SHORT_ENOUGH = 50  # hits, whose ids pack as short as a rule does


class _Questions(Struct, frozen=True, kw_only=True):
    """What the index must be asked before a draft can be written. The draft stays pickled in the serving process."""

    rules: Sequence[Raw]
    to_check: Sequence[tuple[Raw, int]]  # clauses for some hits of the window, and how many each finds
    window: Raw  # a clause for all of them
    read: int
    total: int | None  # matches, if they are to be counted
    seed_field: str | None
    draft: bytes


class _Written(Struct, frozen=True):
    reply: Json
    window: Raw | None  # a clause for the window's hits, if there are clusters to run `aggs` on


def informed(options: SearchClusterOptions, body: Json) -> SearchClusterOptions:
    """The options, with what the search itself says. A dashboard's context filter overrides its panels' own."""
    hint = query_words(body) if options.query_hint is None else options.query_hint
    return replace(options, query_hint=hint, context=named_context(body) or options.context)


def cluster_search(
    request: SearchRequest, options: SearchClusterOptions, *, typed_keys: bool = False, with_rest: bool = False
) -> Steps[Json]:
    """The large values of the result are `Raw` JSON. `with_rest` gives `rest.broad_filter` even without counts."""
    started = time.perf_counter()
    cluster_aggs.check_size(options.aggs)
    options = informed(options, request.body)
    reader = yield from open_window(request, _wanted(options))
    outcome = yield from reader.read(partial(_cluster, options, with_rest))
    written = outcome if isinstance(outcome, _Written) else (yield from _ask(request, outcome))
    if options.aggs and written.window:
        yield from cluster_aggs.aggregate(request, written.reply, written.window, options.aggs, typed_keys)
    return written.reply | {"took": round((time.perf_counter() - started) * 1000)}


def _wanted(options: SearchClusterOptions) -> Wanted:
    return Wanted(
        size=options.window,
        sample=options.sample,
        fields=options.fields,
        dated=options.method == "events" or options.date_field is not None or options.excerpts > 0,
        date_field=options.date_field,
        vector_field=options.vector_field,
        language_field=options.language_field,
        context_field=options.context_field,
        hit_fields=options.hit_fields,
    )


def _ask(request: SearchRequest, questions: _Questions) -> Steps[_Written]:
    asked: list[Steps[Any]] = [counting.check(request, questions.rules, *hits) for hits in questions.to_check]
    if questions.total is not None:
        rules, window = questions.rules, questions.window
        asked.append(counting.count(request, rules, window, questions.total, questions.read, questions.seed_field))
    answers = yield from together([_or_failure(steps) for steps in asked])
    tally = answers.pop() if questions.total is not None else None
    return (yield from compute(_finish, questions.draft, answers, tally))


def _or_failure(steps: Steps[T]) -> Steps[T | Failure]:
    try:
        return (yield from steps)
    except Failure as failure:
        return Failure(failure.type, failure.reason)  # a plain one, which pickles


# What follows runs in a worker.


def _cluster(
    options: SearchClusterOptions, with_rest: bool, resources: Resources, window: Window
) -> _Written | _Questions | lookup.Parked[_Written | _Questions]:
    outcome = api.start_clustering(window.documents, options, resources, ask_index=bool(window.scopes))
    then = partial(_draft, options, with_rest, replace(window, hits=()), _listed(window, options))
    return lookup.park(outcome, then, window.scopes, window.shards)


def _draft(
    options: SearchClusterOptions,
    with_rest: bool,
    window: Window,
    listed: Sequence[Listed],
    result: Clustering,
    notices: Sequence[Notice],
) -> _Written | _Questions:
    whole = window.samples[0].whole
    if not whole:
        rules = rule_clauses(result, window)
    else:
        rules = rule_clauses(result, window, least_size=_SHORT_ENOUGH) if options.packed else {}
    draft = Draft(
        options=options,
        window=replace(window, documents=()),
        listed=listed,
        result=result,
        rules=rules,
        warnings=notices,
        with_rest=with_rest,
    )
    to_count = _counts(draft) and not whole
    to_check = bool(rules) and (options.packed or len(rules) * len(listed) > _MOST_LISTED)
    if not to_count and not to_check:
        return _write(draft, [], None)
    return _Questions(
        rules=list(rules.values()),
        to_check=[(Raw(dumps(draft.exact_filter(s.positions))), len(s.positions)) for s in window.samples if to_check],
        window=Raw(dumps(draft.exact_filter(range(len(listed))))),
        read=len(listed),
        total=window.total if to_count else None,
        seed_field=window.seed_field,
        draft=pickle.dumps(draft, pickle.HIGHEST_PROTOCOL),
    )


def _counts(draft: Draft) -> bool:
    return draft.window.sample == "random" if draft.options.counts is None else draft.options.counts


def _finish(_: Resources, draft: bytes, checks: Sequence[bytes | Failure], tally: Tally | Failure | None) -> _Written:
    return _write(pickle.loads(draft), checks, tally)


def _write(draft: Draft, checks: Sequence[bytes | Failure], tally: Tally | Failure | None) -> _Written:
    warnings, checked = list(draft.warnings), {}
    for check in checks:
        if isinstance(check, Failure):  # the index may refuse the rules themselves, so none is handed out
            reason = f"each [broad_filter] finds only its cluster's hits, as its rule was not tried: {check.reason}"
            warnings.append(Notice("rules_failed", reason))
            draft, tally = replace(draft, rules={}), tally and check
            break
        checked |= counting.read_check(check)
    if isinstance(tally, Failure):
        warnings.append(Notice("counts_failed", f"the clusters were not counted among all matches: {tally.reason}"))
        tally = None
    elif draft.whole and _counts(draft):
        tally = Tally([0] * len(draft.rules), 0)
    reply = Writer(replace(draft, warnings=warnings), checked if draft.rules else {}, tally).reply()
    aggregated = draft.options.aggs and draft.result.clusters
    return _Written(reply, Raw(dumps(draft.exact_filter(range(len(draft.listed))))) if aggregated else None)


def _listed(window: Window, options: SearchClusterOptions) -> list[Listed]:
    listed = [Listed(hit.index, hit.id, hit.routing) for hit in window.hits]
    if options.hit_fields:
        for entry, hit in zip(listed, window.hits, strict=True):
            entry.source = _pick(hit.source, options.hit_fields) or {}
    if options.excerpts:
        for entry, document in zip(listed, window.documents, strict=True):
            entry.add_excerpt(document, options.excerpts)
    return listed


@lru_cache(maxsize=4096)
def _included(path: str, patterns: Sequence[str]) -> bool:
    return any(fits(path, pattern) or path.startswith(pattern + ".") for pattern in patterns)


def _pick(value: Any, patterns: Sequence[str], path: str = "") -> Any:
    """The part of a `_source` that these patterns include."""
    if path and _included(path, patterns):
        return value
    if isinstance(value, dict):
        picked = {key: _pick(item, patterns, f"{path}.{key}" if path else key) for key, item in value.items()}
        return {key: item for key, item in picked.items() if item is not None} or None
    if isinstance(value, list):
        return [picked for item in value if (picked := _pick(item, patterns, path)) is not None] or None
    return None
