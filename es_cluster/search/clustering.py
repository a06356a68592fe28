"""`ext.clustering`: from a search to the object under that key in its reply.

A worker clusters the window and fits a rule to each cluster. The index is then asked what those rules find, and a
worker writes the reply. The serving process, which runs this file, only carries bytes between them.
"""

import time
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from es_cluster.options import SearchClusterOptions
from es_cluster.results import Notice
from es_cluster.search import cluster_aggs, cluster_draft, counting
from es_cluster.search.baseline import Baseline, find_baseline
from es_cluster.search.catalogue import list_fields
from es_cluster.search.cluster_draft import Job, Questions, Written
from es_cluster.search.query import named_context, query_words, score_bound
from es_cluster.search.request import SearchRequest
from es_cluster.search.steps import Failure, Steps, compute, together
from es_cluster.search.window import Reader, Wanted, Work, open_window
from es_cluster.search.wire import Json

T = TypeVar("T")

FURTHER_SAMPLES = 3  # of a log
BASELINE_WINDOW = 2_000  # of each span; half as many misses a quarter of the subjects that grow to 2.5%


def informed(options: SearchClusterOptions, body: Json) -> SearchClusterOptions:
    """The options, with what the search itself says. A dashboard's context filter overrides its panels' own."""
    hint = query_words(body) if options.query_hint is None else options.query_hint
    return replace(options, query_hint=hint, context=named_context(body) or options.context)


def cluster_search(
    request: SearchRequest,
    options: SearchClusterOptions,
    *,
    typed_keys: bool = False,
    topics: str | None = None,
) -> Steps[Json]:
    """The large values of the result are `Raw` JSON."""
    started = time.perf_counter()
    cluster_aggs.check_size(options.aggs)
    options = informed(options, request.body)
    catalogue = yield from list_fields(request)
    baseline, searches = None, [request]
    if options.baseline is not None:
        baseline, moved = yield from find_baseline(request, options.baseline, options.date_field, catalogue)
        searches.append(moved)
    reader = yield from open_window(request, _wanted(request, options, baseline), catalogue)
    for search in searches[1:]:
        reader.add(search)

    job = Job(options, baseline, topics)
    outcome = yield from _draft(reader, job)
    outcome, warnings = yield from _sample_further(request, reader, job, outcome)
    written = outcome if isinstance(outcome, Written) else (yield from _ask(searches, outcome))
    written.reply["warnings"] += warnings
    if options.aggs and written.window:
        yield from cluster_aggs.aggregate(request, written.reply, written.window, options.aggs, typed_keys)
    return written.reply | {"took": round((time.perf_counter() - started) * 1000)}


def _wanted(request: SearchRequest, options: SearchClusterOptions, baseline: Baseline | None) -> Wanted:
    wanted = Wanted(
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
    if baseline is None:
        return wanted
    return replace(
        wanted,
        size=min(options.window or BASELINE_WINDOW, options.largest_window // 2),  # both spans are clustered together
        sample=options.sample or (None if score_bound(request.body) else "random"),
        dated=wanted.dated or bool(baseline.shared),
        date_field=baseline.field,
    )


def _draft(reader: Reader, job: Job) -> Steps[Written | Questions]:
    work: Work[Written | Questions] = partial(cluster_draft.start, job)
    return reader.read(work)


def _sample_further(
    request: SearchRequest, reader: Reader, job: Job, outcome: Written | Questions
) -> Steps[tuple[Written | Questions, list[Notice]]]:
    """A sample of a log holds its common statements. The rare ones are among the lines that those leave."""
    job = replace(job, options=replace(job.options, method="logs"))
    for _ in range(FURTHER_SAMPLES):
        if isinstance(outcome, Written) or outcome.unseen is None:
            break
        try:
            if not (yield from reader.extend(request.narrowed(outcome.unseen))):
                break
        except Failure as failure:
            return outcome, [Notice("sample_failed", f"rare statements may be missing: {failure.reason}")]
        outcome = yield from _draft(reader, job)
    return outcome, []


def _ask(searches: list[SearchRequest], questions: Questions) -> Steps[Written]:
    def count(side: int) -> Steps[counting.Tally]:
        search, rules, window = searches[side], questions.rules, questions.window
        tally = yield from counting.count(search, rules, window, *questions.to_count[side], questions.seed_field)
        return (yield from counting.recount(search, rules, window, tally, questions.doubted[side]))

    checks: list[Steps[Any]] = [counting.check(searches[0], questions.rules, *hits) for hits in questions.to_check]
    counts = map(count, range(len(questions.to_count)))
    asked = [_or_failure(steps) for steps in (*checks, *counts)]
    answers: list[Any] = (yield from together(asked)) if asked else []
    return (yield from compute(cluster_draft.finish, questions.draft, answers[: len(checks)], answers[len(checks) :]))


def _or_failure(steps: Steps[T]) -> Steps[T | Failure]:
    try:
        return (yield from steps)
    except Failure as failure:
        return Failure(failure.type, failure.reason)  # a plain one, which pickles
