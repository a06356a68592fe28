"""The worker's side of a clustered search: it clusters the window, says what to ask the index, and writes the reply."""

import pickle
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

from msgspec import Raw, Struct
from msgspec.structs import replace

from es_cluster.options import Resources, SearchClusterOptions
from es_cluster.results import Clustering, Notice
from es_cluster.search import counting, lookup, saved_topics
from es_cluster.search.baseline import Baseline
from es_cluster.search.cluster_reply import Draft, Side, Writer
from es_cluster.search.cluster_rules import rule_clauses
from es_cluster.search.counting import Tally
from es_cluster.search.filters import corrected
from es_cluster.search.hits import Listed, Window
from es_cluster.search.levels import read_levels, with_levels
from es_cluster.search.request import fits
from es_cluster.search.steps import Failure
from es_cluster.search.wire import Json, dumps

_MOST_LISTED = 10_000  # ids in all filters; up to this, listing the whole window in each is cheaper than a search
_SHORT_ENOUGH = 30  # hits, whose ids pack as short as a rule does, even if they are UUIDs


class Job(Struct, frozen=True):
    options: SearchClusterOptions
    baseline: Baseline | None  # whose sample is the window's second
    topics: str | None = None  # a file of saved topics


class Questions(Struct, frozen=True, kw_only=True):
    """What the index must be asked before a draft can be written. The draft stays pickled in the serving process."""

    rules: Sequence[Raw]
    window: Raw  # a clause for all its hits
    to_check: Sequence[tuple[Raw, int]]  # clauses for some of them, and how many each finds
    to_count: Sequence[tuple[int, int]]  # for each side, if there are counts: its matches, and those that were read
    doubted: Sequence[Sequence[int]]  # for each side: the rules for which a small estimate will not do
    unseen: Raw | None  # for logs: a clause for the lines that are of no known statement, which are worth a sample
    seed_field: str | None
    draft: bytes


class Written(Struct, frozen=True):
    reply: Json
    window: Raw | None  # a clause for the window's hits, if there are clusters to run `aggs` on


def start(job: Job, resources: Resources, window: Window) -> Written | Questions | lookup.Parked[Written | Questions]:
    options, documents = job.options, window.documents
    if job.baseline:
        from es_cluster.change import marked

        documents = marked(documents, *(side.read for side in _sides(window, job.baseline)))
    # With a baseline, that says what is unusual, and the index need not.
    ask_index = bool(window.scopes) and not job.baseline
    if options.topic_set:
        return Written(saved_topics.as_file(job.topics, window, options, resources), None)
    outcome = saved_topics.start_clustering(job.topics, documents, options, resources, ask_index=ask_index)
    if isinstance(outcome, Clustering):
        outcome = with_levels(outcome, read_levels(window))
    then = partial(_draft, job, replace(window, hits=()), _listed(window, options))
    return lookup.park(outcome, then, window.scopes, window.shards)


def _draft(
    job: Job, window: Window, listed: Sequence[Listed], result: Clustering, notices: Sequence[Notice]
) -> Written | Questions:
    sides = _sides(window, job.baseline)
    if job.baseline:
        from es_cluster.change import Span, prepare

        result = prepare(result, Span(sides[0].read), Span(sides[1].read))
    rules, whole = {}, all(side.whole for side in sides)
    if job.options.packed or not whole:
        rules = rule_clauses(result, window, _SHORT_ENOUGH if whole else 1, job.options.context_field)
    draft = Draft(
        options=job.options,
        window=replace(window, documents=()),
        listed=listed,
        sides=sides,
        result=result,
        rules=rules,
        warnings=notices,
        baseline=job.baseline,
    )
    return _questions(draft) or _write(draft, [], [])


def _sides(window: Window, baseline: Baseline | None) -> list[Side]:
    first = window.samples[0]
    if baseline is None:
        return [Side(frozenset(range(len(window.documents))), first.total, first.whole)]
    second, *further = window.samples[1:]
    dates = enumerate(document.date for document in window.documents)
    shared = frozenset(position for position, date in dates if date and date in baseline.shared)
    own = shared.union(first.positions, *(sample.positions for sample in further))
    return [Side(own, first.total, first.whole), Side(shared.union(second.positions), second.total, second.whole)]


def _questions(draft: Draft) -> Questions | None:
    rules, window = list(draft.rules.values()), draft.window
    to_count = _counts(draft) and not draft.whole
    to_check = rules and (draft.options.packed or len(rules) * len(draft.listed) > _MOST_LISTED)
    latest = window.samples[0 if len(window.samples) == len(draft.sides) else -1]
    to_sample = rules and draft.result.method == "logs" and window.sample == "random" and not latest.whole
    if not (to_count or to_check or to_sample):
        return None
    everything = Raw(dumps(draft.exact_filter(range(len(draft.listed)))))
    return Questions(
        rules=rules,
        window=everything,
        # A sample at a time, since no more hits than that may fit the index's `max_result_window`.
        to_check=[
            (Raw(dumps(draft.exact_filter(sample.positions))), len(sample.positions))
            for sample in window.samples
            if to_check and sample.positions
        ],
        to_count=[(side.total, len(side.read)) for side in draft.sides if to_count],
        doubted=[_doubted(draft, side) for side in draft.sides],
        unseen=Raw(dumps({"bool": {"must_not": corrected([*rules, everything])}})) if to_sample else None,
        seed_field=window.seed_field,
        draft=pickle.dumps(draft, pickle.HIGHEST_PROTOCOL),
    )


def _doubted(draft: Draft, side: Side) -> list[int]:
    """A rare statement's lines are what a reader of a log wants to know. One older report makes an event not new."""
    method, numbers = draft.result.method, {id: number for number, id in enumerate(draft.rules)}
    sizes = {one.id: len(side.read.intersection(one.members)) for one in draft.result.clusters if one.id in numbers}
    doubted = [id for id, size in sizes.items() if method == "logs" or (method == "events" and not size)]
    return [numbers[id] for id in sorted(doubted, key=sizes.__getitem__)]


def _counts(draft: Draft) -> bool:
    asked = draft.options.counts
    return bool(draft.baseline) or (draft.window.sample == "random" if asked is None else asked)


def finish(
    _: Resources, draft: bytes, checks: Sequence[bytes | Failure], tallies: Sequence[Tally | Failure]
) -> Written:
    return _write(pickle.loads(draft), checks, tallies)


def _write(draft: Draft, checks: Sequence[bytes | Failure], answers: Sequence[Tally | Failure]) -> Written:
    warnings, checked = list(draft.warnings), {}
    if refused := next((check for check in checks if isinstance(check, Failure)), None):
        # The index may refuse the rules themselves, so none is handed out.
        reason = f"each [broad_filter] finds only its cluster's hits, as its rule was not tried: {refused.reason}"
        warnings.append(Notice("rules_failed", reason))
        draft, answers = replace(draft, rules={}), [refused for _ in answers]
    else:
        checked = {
            hit: rules
            for check in checks
            if isinstance(check, bytes)
            for hit, rules in counting.read_check(check).items()
        }
    tallies = [answer for answer in answers if isinstance(answer, Tally)]
    if failure := next((answer for answer in answers if isinstance(answer, Failure)), None):
        warnings.append(Notice("counts_failed", f"the clusters were not counted among all matches: {failure.reason}"))
        tallies = []
    elif draft.whole and _counts(draft):
        tallies = [Tally([0] * len(draft.rules), 0) for _ in draft.sides]
    reply = Writer(replace(draft, warnings=warnings), checked, tallies).reply()
    aggregated = draft.options.aggs and draft.result.clusters
    return Written(reply, Raw(dumps(draft.exact_filter(range(len(draft.listed))))) if aggregated else None)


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
