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
from es_cluster.search.hits import Plan, Searched, Unread, Window, read_window
from es_cluster.search.levels import level_field
from es_cluster.search.query import query_words, score_bound, scores, sorted_by_score, without_inner_hits
from es_cluster.search.request import SearchRequest, as_list
from es_cluster.search.steps import Compute, Failure, Steps, TooLarge
from es_cluster.search.wire import Json, Refused, loads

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
    reader = yield from open_window(request, wanted, catalogue)
    return (yield from reader.read(work))


def open_window(request: SearchRequest, wanted: Wanted, catalogue: Catalogue | None = None) -> Steps["Reader"]:
    if "slice" in request.body and "pit" not in request.body:
        raise Failure("unsupported", "a sliced scroll has no window to read")
    if catalogue is None:
        catalogue = yield from list_fields(request)
    return Reader(request, wanted, catalogue)


class Reader:
    """Fetches a window, and fetches it again differently if it proves unreadable. More samples can be added to it."""

    def __init__(self, request: SearchRequest, wanted: Wanted, catalogue: Catalogue) -> None:
        self.plan = _plan(request, wanted, catalogue)
        self._request, self._wanted = request, wanted
        self._searches = [request]
        self._replies: list[bytes] = []
        self._retries = {"not_in_source"}
        if wanted.fields is None and self.plan.candidates:
            self._retries.add("no_text")
        if wanted.sample is None and self.plan.sample == "top" and not score_bound(request.body):
            self._retries.add("unranked")

    def add(self, search: SearchRequest) -> None:
        """From here on, the window also holds a sample of this search."""
        self._searches.append(search)
        self._retries.discard("unranked")

    def extend(self, search: SearchRequest) -> Steps[bool]:
        """Add a sample to a window that has been read, and say whether it has any hit. It leaves time to finish."""
        size = min(self._wanted.size or RANDOM_WINDOW, RANDOM_WINDOW)
        reply, self.plan = yield from _fetch(search, self.plan, size, optional=True)
        loads(reply, Searched).require_whole()
        self._searches.append(search)
        self._replies.append(reply)
        return b'"_id"' in reply

    def read(self, work: Work[T]) -> Steps[T]:
        while True:
            size = self._wanted.size or (RANDOM_WINDOW if self.plan.sample == "random" else TOP_WINDOW)
            for search in self._searches[len(self._replies) :]:
                reply, self.plan = yield from _fetch(search, self.plan, size)
                self._replies.append(reply)
            retries = frozenset(self._retries if self.plan.via == "source" else ())
            worked: _Worked[T] = yield Compute(_read_and_work, (tuple(self._replies), self.plan, retries, work))
            if not isinstance(worked.outcome, Unread):
                self._retries.clear()
                value: T = yield from lookup.finish(self._request, worked.outcome)
                return value
            yield from self._plan_again(worked.outcome)

    def _plan_again(self, unread: Unread) -> Steps[None]:
        self._replies.clear()
        self._retries.remove(unread.why)
        if unread.why == "unranked":  # all scores are equal, so the top hits are just the oldest
            self._wanted = replace(self._wanted, sample="random")
            self.plan = replace(self.plan, sample="random")
        elif unread.why == "not_in_source":
            self.plan = replace(self.plan, computed=unread.names)
        else:
            catalogue = yield from list_fields(self._request, fresh=True)
            self.plan = replace(_plan(self._request, self._wanted, catalogue), candidates=None)


class _Worked(Struct, Generic[T], frozen=True):
    """An outcome that keeps its window alive, so that a worker frees those many objects after it has replied."""

    outcome: T | lookup.Parked[T] | Unread
    window: Window | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Worked, (self.outcome,)


def _read_and_work(
    resources: Resources, replies: Sequence[bytes], plan: Plan, retries: frozenset[str], work: Work[T]
) -> _Worked[T]:
    window = read_window(replies, plan, retries)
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


def _fetch(request: SearchRequest, plan: Plan, size: int, optional: bool = False) -> Steps[tuple[bytes, Plan]]:
    """Run the window search, giving way to each limit that it meets. Returns the reply, and the plan that got it."""
    search = matching(request.body)
    shrunk = ""
    if (limit := _rank_window(search)) and limit < size:
        size, shrunk = limit, "the window of the search's own reranking"
    spellings, characters, fitting = list(_OFFSET_SPELLINGS), 0, 0
    while True:
        values = _values(request, plan, characters, spellings[0] if spellings else "")
        try:
            body = yield from request.search(
                {**_sampling(search, plan), **values, "size": size, "track_total_hits": True}, optional=optional
            )
            if not _lacks_seq_no(plan, body):
                break
            plan = _seeded_otherwise(plan)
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
            if _lacks_seq_no(plan, refusal.reply.body):
                plan = _seeded_otherwise(plan)
            elif refusal.reply.status != 400:
                raise
            elif (allowed := _RESULT_WINDOW.search(refusal.reason)) and 0 < int(allowed[1]) < size:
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


def matching(body: Mapping[str, Any]) -> Json:
    """The part of the caller's search that decides which hits there are, and in what order."""
    search = {key: value for key, value in body.items() if key not in _PAGE_ONLY}
    # The `k` of a nearest-neighbour search defaults to `size`, and the size of our searches must not change it.
    size = int(body["size"]) if str(body.get("size")).isdecimal() and int(body["size"]) else 10
    for key in ("query", "post_filter", "collapse", "knn", "retriever"):
        if key in search:
            search[key] = without_inner_hits(search[key])
    for key in ("query", "post_filter", "retriever"):
        if key in search:
            search[key] = _with_k(search[key], size)
    if "knn" in search:
        search["knn"] = [{"k": size, **knn} for knn in as_list(search["knn"])]
    return search


def _with_k(value: Any, size: int) -> Any:
    """A copy of a query in which each of Elasticsearch's `knn` clauses has a `k`."""
    if isinstance(value, list):
        return [_with_k(item, size) if isinstance(item, dict) else item for item in value]
    if not isinstance(value, dict):
        return value
    copy = {key: _with_k(item, size) for key, item in value.items()}
    if isinstance(knn := copy.get("knn"), dict) and isinstance(knn.get("field"), str):
        candidates = knn.get("num_candidates")
        knn.setdefault("k", min(size, candidates) if isinstance(candidates, int) else size)
    return copy


def unranked(search: Mapping[str, Any]) -> Json:
    return {key: value for key, value in search.items() if key not in _RANKING}


def _sampling(search: Json, plan: Plan) -> Json:
    if plan.sample == "top":
        return search
    return unranked(search) | {"query": random_order(search.get("query") or {"match_all": {}}, plan.seed_field)}


def random_order(query: Json, seed_field: str | None = "_seq_no", seed: int = 1) -> Json:
    """The same matches, shuffled. With a field to draw from, the order is the same each time and on each replica."""
    draw = {"seed": seed, "field": seed_field} if seed_field else {}
    return {"function_score": {"query": query, "random_score": draw, "boost_mode": "replace"}}


def _lacks_seq_no(plan: Plan, reply: bytes) -> bool:
    """Time-series indices may keep no sequence numbers. Among other indices, only their shards fail."""
    if plan.sample != "random" or plan.seed_field != "_seq_no":
        return False
    start = reply[: reply.find(b'"hits"')]  # an error, or the shards' failures; never a document's text
    return b"[_seq_no]" in start


def _seeded_otherwise(plan: Plan) -> Plan:
    if plan.date_field:
        return replace(plan, seed_field=plan.date_field)
    if not plan.catalogue.fields:
        return replace(plan, seed_field="@timestamp")  # every time-series index has it
    unseeded = Notice("sample_changed", "the index has no sequence numbers or dates, so each random sample differs")
    return replace(plan, seed_field=None, notices=[*plan.notices, unseeded])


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
    texts, others = plan.text_paths, [*plan.side_paths, *plan.hit_fields, *level_field(plan.catalogue)]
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
