"""Searches from end to end: what they ask of us, and what we add. The caller's hits survive any fault of ours."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from es_cluster.options import OptionError, Options, SearchClusterOptions, SearchExpandOptions, parse
from es_cluster.search.clustering import cluster_search, informed
from es_cluster.search.expansion import expand_search
from es_cluster.search.query import named_contexts
from es_cluster.search.request import URI_QUERY, SearchRequest, as_list, is_set, read_request
from es_cluster.search.rules import KEYS, Key, Rule, unasked_keys, with_defaults
from es_cluster.search.steps import Beside, Failure, Page, Reply, Steps, together
from es_cluster.search.wire import Json, dumps, error_reply, reason_of, with_ext

log = logging.getLogger("es_cluster")

STATUS_TAG = "es_cluster.status"  # in `stats`, which a bare engine accepts too: a dashboard's way to find the proxy

_MARKS = (b'"clustering"', b'"expansion"', STATUS_TAG.encode(), b"\\u006", b"\\u007")  # the last two: escaped letters


class Asked(Struct, frozen=True, kw_only=True):
    """A search that has work for us. `params` and `body` are the page's: as the caller sent them, less our keys."""

    request: SearchRequest
    params: Mapping[str, str]
    body: Json
    explicit: frozenset[Key]  # keys that the request itself holds; rules added any other
    clustering: SearchClusterOptions | None
    expansion: SearchExpandOptions | None
    refusal: Failure | None = None  # why none of the work will be done

    @property
    def page(self) -> Page:
        return Page(self.request.path("_search"), self.params, dumps(self.body) if self.body else b"")


class Answer(Struct, frozen=True):
    """A reply, and what we added to each search in it."""

    reply: Reply
    added: Sequence[Json] = ()


def may_ask(body: bytes) -> bool:
    """A quick look that spares most searches from being parsed."""
    return any(mark in body for mark in _MARKS)


def read_search(
    index: str, params: Mapping[str, str], body: Mapping[str, Any], rules: Sequence[Rule], *, unasked: bool = True
) -> Asked | None:
    """None if the search is no business of ours. Raises `OptionError`. `unasked` lets rules add our keys."""
    ext = body.get("ext")
    given: dict[Key, object] = {key: ext[key] for key in KEYS if key in ext} if isinstance(ext, Mapping) else {}
    explicit = frozenset(given)
    if (
        unasked
        and "scroll" not in params
        and "pit" not in body
        and params.get("size", body.get("size")) not in (0, "0")
    ):
        given = {key: {} for key in unasked_keys(rules, index)} | given
    if not given and STATUS_TAG not in as_list(body.get("stats")):
        return None
    body = dict(body)
    if explicit and (others := {key: value for key, value in body.pop("ext").items() if key not in KEYS}):
        body["ext"] = others

    def options(kind: type[Options], key: Key) -> Options | None:
        try:
            return parse(kind, with_defaults(rules, index, key, given[key])) if key in given else None
        except OptionError as error:
            if key in explicit:
                raise
            log.warning("rules that are each sound do not go together: %s", error)
            return None

    request = read_request(index, params, body)
    pinned = {"preference": request.params["preference"]} if "preference" in request.params else {}
    return Asked(
        request=request,
        params={**params, **pinned},
        body=body,
        explicit=explicit,
        clustering=options(SearchClusterOptions, "clustering"),
        expansion=options(SearchExpandOptions, "expansion"),
    )


class _Scan(Struct, frozen=True):
    """A search as it is to run, and what its expansion adds to the reply."""

    search: Asked
    added: Json | OptionError


def answer_each(
    searches: Sequence[Asked],
    page_of: Callable[[Sequence[Asked]], Page],
    replies_in: Callable[[Reply], Sequence[Reply]],
) -> Steps[tuple[Reply, list[Json | OptionError] | None]]:
    """Send the searches as one page. Returns its reply and, unless that is an error, what to add for each search."""
    scans = yield from together([_expanded(search) for search in searches])
    while True:
        page = page_of([scan.search for scan in scans])
        reply, added = yield Beside(page, together([_additions(scan) for scan in scans]))
        rewritten = [number for number, scan in enumerate(scans) if scan.search is not searches[number]]
        replies = replies_in(reply) if rewritten and reply.status == 200 else [reply] * len(scans)
        refused = [number for number in rewritten if replies[number].status != 200]
        if not refused:
            return reply, added
        for number in refused:
            reason = f"the upstream refused the expanded query: {reason_of(replies[number])}"
            scans[number] = _Scan(searches[number], _no_expansion(Failure("expansion_refused", reason)))


def answer(search: Asked) -> Steps[tuple[Reply, Json]]:
    """The page, and what to add to it. Raises `OptionError`, for an option that only proves wrong in use."""
    reply, added = yield from answer_each([search], lambda searches: searches[0].page, lambda reply: [reply])
    ext = added[0] if added else {}
    if isinstance(ext, OptionError):
        raise ext
    return reply, ext


def attach(reply: Reply, ext: Json) -> Reply:
    if reply.status != 200:
        return reply
    try:
        return Reply(200, with_ext(reply.body, ext), reply.headers)
    except ValueError:
        return unreadable(reply)


def unreadable(reply: Reply) -> Reply:
    """The page as it is, when it is in a format that we cannot add to."""
    warning = ("Warning", '299 es-cluster "nothing was added to this reply, as it is not JSON"')
    return Reply(reply.status, reply.body, [*reply.headers, warning])


def wrong_option(error: OptionError) -> Reply:
    return error_reply(400, "illegal_argument_exception", str(error))


def _expanded(search: Asked) -> Steps[_Scan]:
    if search.expansion is None:
        return _Scan(search, {})
    try:
        if search.refusal:
            raise search.refusal
        expanded = yield from expand_search(search.request, search.expansion)
    except Exception as error:
        if isinstance(error, OptionError) and "expansion" in search.explicit:
            return _Scan(search, error)
        return _Scan(search, _no_expansion(as_failure(error)))
    return _Scan(
        search if expanded.query is None else _with_query(search, expanded.query), {"expansion": expanded.reply}
    )


def _no_expansion(failure: Failure) -> Json:
    return {"expansion": {"error": failure.as_json(), "terms": [], "warnings": []}}


def _with_query(search: Asked, query: Json) -> Asked:
    """The added terms are no words that every hit shares, so labels may still be made of them."""
    original = search.request.body
    return replace(
        search,
        request=replace(search.request, body={**original, "query": query}),
        params={name: value for name, value in search.params.items() if name not in URI_QUERY},
        body={**search.body, "query": query},
        clustering=informed(search.clustering, original) if search.clustering else None,
    )


def _additions(scan: _Scan) -> Steps[Json | OptionError]:
    if isinstance(scan.added, OptionError):
        return scan.added
    search, added = scan.search, dict(scan.added)
    if search.clustering is not None:
        try:
            if search.refusal:
                raise search.refusal
            typed_keys = is_set(search.params, "typed_keys")
            added["clustering"] = yield from cluster_search(search.request, search.clustering, typed_keys=typed_keys)
        except Exception as error:
            if isinstance(error, OptionError) and "clustering" in search.explicit:
                return error
            added["clustering"] = {
                "error": as_failure(error).as_json(),
                "clusters": [],
                "unclustered": [],
                "warnings": [],
            }
    if STATUS_TAG in as_list(search.body.get("stats")):
        added["es_cluster"] = {"contexts": named_contexts(search.body)}
    return added


def as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, OptionError):
        return Failure("illegal_argument_exception", str(error))
    log.error("unexpected fault", exc_info=error)
    return Failure("internal_error", f"es-cluster met an unexpected {type(error).__name__}; its log has more")
