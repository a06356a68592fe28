"""The window search: beside the caller's page, the hits and fields that a method needs."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from es_cluster.documents import MAX_PASSAGE
from es_cluster.options import Resources, weighted_field
from es_cluster.results import Notice
from es_cluster.search import discovery, lookup
from es_cluster.search.catalogue import Catalogue, list_fields
from es_cluster.search.hits import Plan, Unread, Window, read_window
from es_cluster.search.query import query_words, score_bound, scores, sorted_by_score, without_inner_hits
from es_cluster.search.request import SearchRequest, as_list
from es_cluster.search.steps import Compute, Failure, Steps, TooLarge
from es_cluster.search.wire import Json, Refused

T = TypeVar("T")
Work = Callable[[Resources, Window], T | lookup.Parked[T]]

TOP_WINDOW = 200
RANDOM_WINDOW = 1_000

_PAGE_ONLY = {
    *("aggs", "aggregations", "suggest", "profile", "highlight", "explain", "stats", "from", "size", "search_after"),
    *("_source", "fields", "docvalue_fields", "stored_fields", "script_fields", "version", "seq_no_primary_term"),
    *("track_scores", "include_named_queries_score", "verbose_pipeline"),
}
_RANKING = ("sort", "rescore", "indices_boost")
_RANK_WINDOWS = ("rrf", "linear", "text_similarity_reranker", "pinned", "diversify", "rule")
_RESULT_WINDOW = re.compile(r"(?:Result window is too large|Batch size is too large).*?\[(\d+)\]")
_SHORTEST_CUT = 500  # characters of each text; rather than cut to fewer, read fewer hits
_OFFSET_SPELLINGS = ("max_analyzed_offset", "max_analyzer_offset")  # Elasticsearch's, OpenSearch's


class Wanted(Struct, frozen=True, kw_only=True):
    """Which hits to read, and what of them. None means the default."""

    size: int | None = None
    sample: Literal["top", "random"] | None = None
    fields: Sequence[str] | None = None
    dated: bool = False  # read dates
    date_field: str | None = None
    vector_field: str | None = None
    language_field: str | None = None
    context_field: str | None = None
    hit_fields: Sequence[str] = ()


def over_window(request: SearchRequest, wanted: Wanted, work: Work[T], catalogue: Catalogue | None = None) -> Steps[T]:
    """Fetch the window and compute `work(resources, window)`, which must pickle, and may return `lookup.park(...)`."""
    if "slice" in request.body and "pit" not in request.body:
        raise Failure("unsupported", "a sliced scroll has no window to read")
    if catalogue is None:
        catalogue = yield from list_fields(request)
    plan = _plan(request, wanted, catalogue)
    retries = {"no_text"} if wanted.fields is None and plan.candidates else set()
    if wanted.sample is None and plan.sample == "top" and not score_bound(request.body):
        retries.add("unranked")
    retries.add("not_in_source")
    while True:
        size = wanted.size or (RANDOM_WINDOW if plan.sample == "random" else TOP_WINDOW)
        body, plan = yield from _fetch(request, plan, size)
        if plan.via != "source":
            retries.clear()
        worked: _Worked[T] = yield Compute(_read_and_work, (body, plan, frozenset(retries), work))
        outcome = worked.outcome
        if not isinstance(outcome, Unread):
            value: T = yield from lookup.finish(request, outcome)
            return value
        retries.remove(outcome.why)
        if outcome.why == "unranked":  # all scores are equal, so the top hits are just the oldest
            wanted = replace(wanted, sample="random")
            plan = replace(plan, sample="random")
        elif outcome.why == "not_in_source":
            plan = replace(plan, computed=outcome.names)
        else:
            catalogue = yield from list_fields(request, fresh=True)
            plan = replace(_plan(request, wanted, catalogue), candidates=None)


class _Worked(Struct, Generic[T], frozen=True):
    """An outcome that keeps its window alive, so that a worker frees those many objects after it has replied."""

    outcome: T | lookup.Parked[T] | Unread
    window: Window | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Worked, (self.outcome,)


def _read_and_work(resources: Resources, body: bytes, plan: Plan, retries: frozenset[str], work: Work[T]) -> _Worked[T]:
    window = read_window(body, plan, retries)
    return _Worked(window) if isinstance(window, Unread) else _Worked(work(resources, window), window)


def _plan(request: SearchRequest, wanted: Wanted, catalogue: Catalogue) -> Plan:
    body = request.body
    ranked = sorted_by_score(body) and (scores(body.get("query")) or "rescore" in body)
    sample = wanted.sample or ("top" if ranked else "random")
    notices = []
    if sample == "random" and (obstacle := score_bound(body)):
        sample = "top"
        if wanted.sample:
            notices.append(
                Notice("sample_changed", f"a search with [{obstacle}] has no random sample: read the top hits")
            )

    fields: dict[str, float] = {}
    for pattern, weight in map(weighted_field, wanted.fields or ()):
        for name in catalogue.matching(pattern) or [pattern]:
            fields.setdefault(catalogue.source_of(name), weight)

    def source_of(name: str | None) -> str | None:
        return name and catalogue.source_of(name)

    return Plan(
        catalogue=catalogue,
        sample=sample,
        words=query_words(body),
        fields=list(fields.items()) or None,
        candidates=None if fields else discovery.candidates(catalogue),
        dated=wanted.dated,
        date_field=wanted.date_field or discovery.evident_date(discovery.mapped_dates(catalogue)),
        vector_field=wanted.vector_field,
        language_field=source_of(wanted.language_field),
        context_field=source_of(wanted.context_field),
        hit_fields=wanted.hit_fields,
        notices=notices,
    )


def _fetch(request: SearchRequest, plan: Plan, size: int) -> Steps[tuple[bytes, Plan]]:
    """Run the window search, giving way to each limit that it meets. Returns the reply, and the plan that got it."""
    search = _matching(request.body, plan.sample)
    shrunk = ""
    if (limit := _rank_window(search)) and limit < size:
        size, shrunk = limit, "the window of the search's own reranking"
    spellings, characters, fitting = list(_OFFSET_SPELLINGS), 0, 0
    while True:
        values = _values(request, plan, characters, spellings[0] if spellings else "")
        try:
            body = yield from request.search({**search, **values, "size": size, "track_total_hits": True})
            break
        except TooLarge as overflow:
            fitting = min(overflow.hits - 1, size) * 4 // 5
            if plan.via == "source" and spellings and plan.text_paths:
                characters = max(min(overflow.limit // (4 * size), MAX_PASSAGE), _SHORTEST_CUT)
                plan = replace(plan, via="highlight")
            elif plan.via == "highlight" and characters > _SHORTEST_CUT and fitting > size // 8:
                characters = max(characters * fitting // size, _SHORTEST_CUT)
            elif fitting >= 1:
                size, shrunk = fitting, "the proxy's limit on bytes"
            else:
                raise
        except Refused as refusal:
            if refusal.reply.status != 400:
                raise
            if (allowed := _RESULT_WINDOW.search(refusal.reason)) and 0 < int(allowed[1]) < size:
                size, shrunk = int(allowed[1]), "the index's [max_result_window]"
            elif plan.via == "source" and "_source" in refusal.reason and "disabled" in refusal.reason:
                plan = replace(plan, via="stored")
            elif plan.via == "highlight":
                del spellings[0]
                if not spellings:
                    plan = replace(plan, via="source")
                    size, shrunk = max(fitting, 1), "the proxy's limit on bytes"
            else:
                raise
    notices = list(plan.notices)
    if shrunk and body.count(b'"_id"') >= size:
        notices.append(Notice("window_shrunk", f"only {size} hits were read, because of {shrunk}"))
    if plan.via == "highlight":
        notices.append(
            Notice("text_truncated", f"the hits are large, so {characters} characters of each text were read")
        )
    return body, replace(plan, notices=list(dict.fromkeys(notices)))


def _matching(body: Mapping[str, Any], sample: str) -> Json:
    """The part of the caller's search that decides which hits there are, and in what order."""
    search = {key: value for key, value in body.items() if key not in _PAGE_ONLY}
    for key in ("query", "post_filter", "collapse", "knn", "retriever"):
        if key in search:
            search[key] = without_inner_hits(search[key])
    if "knn" in search:  # `k` defaults to `size`, and the window's size must not change the ranking
        search["knn"] = [{"k": body.get("size") or 10, **knn} for knn in as_list(search["knn"])]
    if sample == "random":
        search = {key: value for key, value in search.items() if key not in _RANKING}
        search["query"] = random_order(search.get("query") or {"match_all": {}})
    return search


def random_order(query: Json) -> Json:
    """The same matches, shuffled the same way each time and on each copy of a shard."""
    draw = {"seed": 1, "field": "_seq_no"}
    return {"function_score": {"query": query, "random_score": draw, "boost_mode": "replace"}}


def _rank_window(body: Mapping[str, Any]) -> int | None:
    """The most hits that a rank fusion or a reranker may be asked for. Raising it would change the ranking."""
    rescorers = [rescorer for rescorer in as_list(body.get("rescore")) if "learning_to_rank" in rescorer]
    for kind, content in (body.get("retriever") or body.get("rank") or {}).items():
        if kind in _RANK_WINDOWS:
            return int(content.get("rank_window_size") or content.get("window_size") or 10)
        if kind == "rescorer":
            rescorers = as_list(content.get("rescore"))
    return min((int(rescorer.get("window_size") or 10) for rescorer in rescorers), default=None)


def _values(request: SearchRequest, plan: Plan, characters: int, offset_spelling: str) -> Json:
    """The part of a window search that says what to return of each hit."""
    texts, others = plan.text_paths, [*plan.side_paths, *plan.hit_fields]
    computed: list[Json] = [{"field": name} for name in plan.computed]
    dates: list[Json] = []
    if plan.dated and plan.date_field:
        if plan.date_field in (*discovery.mapped_dates(plan.catalogue), *request.body.get("runtime_mappings", ())):
            dates.append({"field": plan.date_field, "format": "epoch_millis"})
        else:
            others.append(plan.date_field)

    if plan.via == "stored":
        return {"stored_fields": [*(texts or ["*"]), *others], "docvalue_fields": dates}
    values: Json = {"fields": [*computed, *dates]} if computed or dates else {}
    if plan.via == "source":
        return {**values, "_source": True if texts is None else {"includes": [*texts, *others]}}
    # With nothing to mark, the highlighter returns the start of each text, and so cuts it upstream.
    highlight = {
        "fields": {name: {} for name in texts or ()},
        "highlight_query": {"match_none": {}},
        "no_match_size": characters,
        offset_spelling: characters,
    }
    return {**values, "_source": {"includes": others} if others else False, "highlight": highlight}
