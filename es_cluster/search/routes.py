"""The routes that hold one search. Each gives the steps that answer a request, or None to leave it alone."""

import re
import time
from collections.abc import Callable, Mapping, Sequence

from msgspec import Raw, Struct
from msgspec.structs import replace

from es_cluster.options import OptionError
from es_cluster.search.answer import (
    Answer,
    Asked,
    as_failure,
    failure_reply,
    may_ask,
    names_topic_field,
    read_search,
    unreadable,
    warned,
    wrong_option,
)
from es_cluster.search.expansion import expand_words
from es_cluster.search.facet import FIELD, has_real_field, listed_in, mentions_field
from es_cluster.search.filter_path import filtered
from es_cluster.search.request import as_list, fits, path_to, read_request
from es_cluster.search.rules import Rule, lists_topic_field, unasked_keys, with_defaults
from es_cluster.search.run import Search, run, shortfall
from es_cluster.search.steps import Failure, Page, Reply, Steps
from es_cluster.search.wire import Json, dumps, members, read_body

_ASYNC_ONLY = ("wait_for_completion_timeout", "keep_alive", "keep_on_completion", "return_intermediate_results")
_PARTIAL = re.compile(rb'"timed_out"\s*:\s*true|"_shards"\s*:\s*\{[^{}]*"failed"\s*:\s*[1-9]')
_OPENING = re.compile(rb'\s*\{(?=\s*")')


class Incoming(Struct, frozen=True, kw_only=True):
    """A request to one of our routes, and the config that bears on it. `body` is decompressed."""

    method: str = "POST"
    index: str
    params: Mapping[str, str]
    body: bytes
    rules: Sequence[Rule]
    max_items: int = 1
    reads_ext: bool = True  # false for a client that fails on an `ext` that it did not ask for
    has_room: Callable[[bytes], bool] = lambda _: True  # to hold this JSON, parsed

    @property
    def may_ask(self) -> bool:
        return may_ask(self.body) or FIELD in self.params.get("q", "")

    def read(self, index: str, params: Mapping[str, str], body: Json, *, unasked: bool = True) -> Asked | None:
        """`read_search`. Packed filters grow when they are unpacked, so it raises a `Failure` if there is no room."""
        asked = read_search(index, params, body, self.rules, unasked=unasked, reads_ext=self.reads_ext)
        if asked and asked.unpacked and not self.has_room(dumps(asked.body)):
            raise Failure("overloaded", "the proxy has no memory free to unpack the filters of this request")
        return asked

    def without(self, *names: str) -> dict[str, str]:
        return _without(self.params, *names)

    def filter(self, reply: Reply) -> Reply:
        """Apply `filter_path`, for a route that keeps it from the upstream. Errors stay whole."""
        return replace(reply, body=filtered(reply.body, self.params.get("filter_path")))

    def unchanged(self, endpoint: str) -> Page:
        return Page(path_to(self.index, endpoint), self.params, self.body, streamed=True)


def _without(params: Mapping[str, str], *names: str) -> dict[str, str]:
    return {name: value for name, value in params.items() if name not in names}


def starting_with(reply: Reply, added: Json) -> Reply:
    """Put keys first in a reply of which only the start has been read."""
    opening = _OPENING.match(reply.body)
    return replace(reply, body=dumps(added)[:-1] + b"," + reply.body[opening.end() :]) if opening and added else reply


def _page(search: Search, *hidden: str) -> Page:
    sent = search.sent
    return Page(sent.request.path("_search"), _without(search.params, *hidden), dumps(sent.body) if sent.body else b"")


def search(incoming: Incoming) -> Steps[Answer] | None:
    if not incoming.may_ask and not unasked_keys(incoming.rules, incoming.index):
        return None
    if (body := read_body(incoming.body)) is None:
        return unparsed(incoming, "_search")
    asked = incoming.read(incoming.index, incoming.params, body)
    return answer_search(asked) if asked else None


def answer_search(asked: Asked) -> Steps[Answer]:
    one, filter_path = Search(asked), asked.params.get("filter_path")

    def page_of() -> Page:
        if one.is_rewritten:
            return _page(one, "filter_path")
        return replace(_page(one), streamed=not (one.asked.clustering or one.ext or one.asked.wants_status))

    ran = yield from run([one], page_of, lambda reply: [reply])
    if one.error or ran is None:
        return _error(one)
    page, reply = ran
    if not reply.whole and not page.streamed and page != (plain := _page(one)):
        reply = yield replace(plain, streamed=True)
        page = plain
    if reply.status != 200:
        return Answer(reply)
    reply = warned(reply, one.warnings)
    try:
        if filter_path and "filter_path" not in page.params:
            reply = replace(reply, body=filtered(one.answered(reply.body), filter_path))
        elif filter_path or not reply.whole:  # the upstream has applied `filter_path` to the rest
            ours = members(filtered(dumps({"ext": one.ext} if one.ext else {}), filter_path))
            if reply.whole and ours:
                whole = members(reply.body)
                theirs = members(whole["ext"]) if "ext" in whole else {}
                reply = replace(reply, body=dumps({**whole, "ext": theirs | members(ours["ext"])}))
            elif "ext" not in one.sent.body:  # else the upstream may write an `ext` of its own
                reply = starting_with(reply, ours)
        else:
            reply = replace(reply, body=one.answered(reply.body))
    except (ValueError, LookupError):
        reply = not_json(reply, [one])
    return Answer(reply, [one.work])


def _error(one: Search) -> Answer:
    """The answer for a search that failed before or after its page was sent."""
    assert one.error
    return Answer(one.error, [{key: work for key, work in one.work.items() if key == FIELD}])


def not_json(reply: Reply, searches: Sequence[Search]) -> Reply:
    """What to answer when the upstream replied in a format, such as YAML, that we cannot add to."""
    if any(not search.error and search.has_buckets for search in searches):  # they would be in the wrong form
        return wrong_option(
            OptionError(f"an aggregation on [{FIELD}] needs a reply in JSON: check [format] and Accept")
        )
    return unreadable(reply)


def async_search(incoming: Incoming) -> Steps[Answer] | None:
    if incoming.method != "POST" or not incoming.may_ask:
        return None
    if (body := read_body(incoming.body)) is None:
        return unparsed(incoming, "_async_search")
    params = incoming.without(*_ASYNC_ONLY, "filter_path")
    asked = incoming.read(incoming.index, params, body, unasked=False)
    return _async_search(incoming, asked) if asked else None


def _async_search(incoming: Incoming, asked: Asked) -> Steps[Answer]:
    """Answered complete and with no `id`, so that no poll follows, which another replica might get.

    Kibana gives up on a request after 30 s. So a search that is slow by itself goes to the upstream's own
    `_async_search` instead, without our work, and its polls pass through.
    """
    started, one = round(time.time() * 1000), Search(asked)

    def page_of() -> Page:
        return replace(_page(one), impatient=True) if one.asked.has_work else incoming.unchanged("_async_search")

    ran = yield from run([one], page_of, lambda reply: [reply])
    if one.error or ran is None:
        return _error(one)
    page, reply = ran
    if page.streamed:  # the index has a real field `_topic`
        return Answer(reply)
    plain = replace(_page(one), streamed=True) if reply is Page.TOO_SLOW or not reply.whole else page
    if reply is Page.TOO_SLOW:
        params = {**plain.params, **{k: v for k, v in incoming.params.items() if k in (*_ASYNC_ONLY, "filter_path")}}
        reply = yield replace(plain, path=asked.request.path("_async_search"), params=params)
        return Answer(warned(reply, one.warnings), [one.work])
    if not reply.whole and plain.body != page.body:
        reply = yield plain
    if reply.status != 200:
        return Answer(reply)
    ended = round(time.time() * 1000)
    envelope = {
        "is_partial": bool(shortfall(reply.body) if reply.whole else _PARTIAL.search(reply.body)),
        "is_running": False,
        "start_time_in_millis": started,
        "expiration_time_in_millis": ended,
        "completion_time_in_millis": ended,
    }
    if not _OPENING.match(reply.body):
        return Answer(not_json(reply, [one]))
    reply = warned(replace(reply, headers=[*reply.headers, ("X-Elasticsearch-Async-Is-Running", "?0")]), one.warnings)
    if not reply.whole:
        response = starting_with(reply, {"ext": one.ext} if one.ext and "ext" not in one.sent.body else {}).body
        return Answer(replace(reply, body=dumps(envelope)[:-1] + b',"response":' + response), [one.work], end=b"}")
    try:
        body = dumps({**envelope, "response": Raw(one.answered(reply.body))})
    except (ValueError, LookupError):
        return Answer(not_json(reply, [one]))
    return Answer(incoming.filter(replace(reply, body=body)), [one.work])


def expand(incoming: Incoming) -> Steps[Answer]:
    if (body := read_body(incoming.body)) is None:
        raise OptionError("the body of [_expand] must be a JSON object")
    given = with_defaults(incoming.rules, incoming.index, "expansion", body)
    if "mode" not in body:
        given.pop("mode", None)  # a rule's, for searches
    if refusal := (yield from refusal_of_field(incoming, {"query": given.get("filter")}, "[_expand]")):
        return Answer(refusal)
    try:
        found = yield from expand_words(incoming.index, incoming.without("filter_path"), given)
    except OptionError:
        raise
    except Exception as error:
        failure = as_failure(error)
        return Answer(failure_reply(failure), [{"expansion": {"error": failure.as_json()}}])
    return Answer(incoming.filter(Reply(200, dumps(found))), [{"expansion": found}])


def count(incoming: Incoming) -> Steps[Answer] | None:
    """`_count`, which must find what a search with the same query finds."""
    if not incoming.may_ask:
        return None
    if (body := read_body(incoming.body)) is None:
        return unparsed(incoming, "_count")
    if body.keys() - {"query"}:
        return None
    asked = incoming.read(incoming.index, incoming.without("min_score"), body, unasked=False)
    return _count(incoming, Search(asked)) if asked else None


def _count(incoming: Incoming, one: Search) -> Steps[Answer]:
    def page_of() -> Page:
        return Page(path_to(incoming.index, "_count"), incoming.params, dumps(one.sent.body) if incoming.body else b"")

    ran = yield from run([one], page_of, lambda reply: [reply])
    return _error(one) if one.error or ran is None else Answer(warned(ran[1], one.warnings), [one.work])


def unparsed(incoming: Incoming, endpoint: str) -> Steps[Answer] | None:
    """A body that we cannot parse is left to the upstream, unless it uses `_topic`, which the upstream would ignore."""
    if not names_topic_field(incoming.body):
        return None
    return only_if_real(incoming, endpoint, "a body that is not plain JSON", incoming.index)


def only_if_real(incoming: Incoming, endpoint: str, what: str, index: str) -> Steps[Answer]:
    """Send the request on as it is if the index has a real field `_topic`, and refuse it otherwise."""
    return Answer((yield from unless_real(incoming, what, index)) or (yield incoming.unchanged(endpoint)))


def refusal_of_field(incoming: Incoming, search: Json, route: str) -> Steps[Reply | None]:
    """For a route that does not resolve `_topic`: the error, if the search uses that field."""
    return (yield from unless_real(incoming, route, incoming.index)) if mentions_field(search) else None


def unless_real(incoming: Incoming, what: str, index: str) -> Steps[Reply | None]:
    """The error that `_topic` does not support `what`, or None if the index has a real field of that name."""
    params = {k: v for k, v in incoming.params.items() if k in ("ignore_unavailable", "expand_wildcards")}
    try:
        is_real = yield from has_real_field(read_request(index, params, {}))
    except Exception as error:
        return failure_reply(as_failure(error))
    return None if is_real else wrong_option(OptionError(f"the field [{FIELD}] does not support {what}"))


def field_caps(incoming: Incoming) -> Steps[Answer] | None:
    if not lists_topic_field(incoming.rules, incoming.index):
        return None
    in_body = as_list((read_body(incoming.body) or {}).get("fields"))
    patterns = [part for names in (incoming.params.get("fields", ""), *in_body) for part in str(names).split(",")]
    has_type = "keyword" in incoming.params.get("types", "keyword").split(",")
    return _field_caps(incoming) if has_type and any(fits(FIELD, pattern) for pattern in patterns) else None


def _field_caps(incoming: Incoming) -> Steps[Answer]:
    reply: Reply = yield Page(path_to(incoming.index, "_field_caps"), incoming.without("filter_path"), incoming.body)
    if reply.status != 200:
        return Answer(reply)
    if not reply.whole:
        return Answer(warned(reply, [f"the list is too large for the proxy to add [{FIELD}] to it"]))
    try:
        return Answer(incoming.filter(replace(reply, body=listed_in(reply.body))))
    except ValueError:
        return Answer(unreadable(reply))
