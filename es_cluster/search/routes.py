"""`_search`, `_async_search`, `_expand` and `_msearch`: steps that answer a request, or None to leave it alone."""

import time
from collections.abc import Mapping, Sequence
from functools import partial

from msgspec import Raw, Struct
from msgspec.structs import replace

from es_cluster.options import OptionError
from es_cluster.search.answer import (
    Answer,
    Asked,
    answer,
    answer_each,
    as_failure,
    attach,
    may_ask,
    read_search,
    unreadable,
    wrong_option,
)
from es_cluster.search.expansion import expand_words
from es_cluster.search.filter_path import filtered
from es_cluster.search.request import as_parameter, path_to
from es_cluster.search.rules import Rule, unasked_keys, with_defaults
from es_cluster.search.steps import Failure, Page, Reply, Steps
from es_cluster.search.wire import Json, Refused, dumps, elements, error_reply, members, read_body, with_ext

_ASYNC_ONLY = ("wait_for_completion_timeout", "keep_alive", "keep_on_completion", "return_intermediate_results")
_MSEARCH_ONLY = ("max_concurrent_searches",)
# `_expand` has no hits to fall back on. Any other failure is the upstream's: 502.
_EXPAND_STATUS = {
    "no_text": 400,
    "window_too_large": 400,
    "overloaded": 429,
    "internal_error": 500,
    "worker_died": 503,
    "deadline_exceeded": 504,
}


class Incoming(Struct, frozen=True, kw_only=True):
    """A request to one of our routes, and the config that bears on it. `body` is decompressed."""

    method: str = "POST"
    index: str
    params: Mapping[str, str]
    body: bytes
    rules: Sequence[Rule]
    max_items: int = 1

    def without(self, *names: str) -> dict[str, str]:
        return {name: value for name, value in self.params.items() if name not in names}

    def filter(self, reply: Reply) -> Reply:
        """Apply `filter_path`, for a route that keeps it from the upstream. Errors stay whole."""
        return replace(reply, body=filtered(reply.body, self.params.get("filter_path")))


def search(incoming: Incoming) -> Steps[Answer] | None:
    if not may_ask(incoming.body) and not unasked_keys(incoming.rules, incoming.index):
        return None
    body = read_body(incoming.body)
    asked = None if body is None else read_search(incoming.index, incoming.params, body, incoming.rules)
    return answer_search(asked) if asked else None


def answer_search(asked: Asked) -> Steps[Answer]:
    reply, added = yield from answer(asked)
    ext = added
    if filter_path := asked.params.get("filter_path"):  # the upstream has applied it to the rest
        kept = members(filtered(dumps({"ext": added}), filter_path))
        ext = dict(members(kept["ext"])) if kept else {}
    return Answer(attach(reply, ext), [added])


def async_search(incoming: Incoming) -> Steps[Answer] | None:
    if incoming.method != "POST" or not may_ask(incoming.body) or (body := read_body(incoming.body)) is None:
        return None
    params = incoming.without(*_ASYNC_ONLY, "filter_path")
    asked = read_search(incoming.index, params, body, incoming.rules, unasked=False)
    return _async_search(incoming, asked) if asked else None


def _async_search(incoming: Incoming, asked: Asked) -> Steps[Answer]:
    """Answered complete at once and with no `id`, so that no poll follows, which another replica might get."""
    started = round(time.time() * 1000)
    reply, added = yield from answer(asked)
    if reply.status != 200:
        return Answer(reply)
    try:
        response = with_ext(reply.body, added)
        page = members(reply.body)
        partial = page.get("timed_out") == Raw(b"true") or members(page["_shards"]).get("failed") != Raw(b"0")
    except (ValueError, KeyError):
        return Answer(unreadable(reply))
    ended = round(time.time() * 1000)
    envelope = {
        "is_partial": partial,
        "is_running": False,
        "start_time_in_millis": started,
        "expiration_time_in_millis": ended,
        "completion_time_in_millis": ended,
        "response": Raw(response),
    }
    headers = [*reply.headers, ("X-Elasticsearch-Async-Is-Running", "?0")]
    return Answer(incoming.filter(Reply(200, dumps(envelope), headers)), [added])


def expand(incoming: Incoming) -> Steps[Answer]:
    if (body := read_body(incoming.body)) is None:
        raise OptionError("the body of [_expand] must be a JSON object")
    given = with_defaults(incoming.rules, incoming.index, "expansion", body)
    if "mode" not in body:
        given.pop("mode", None)  # a rule's, for searches
    try:
        found = yield from expand_words(incoming.index, incoming.without("filter_path"), given)
    except OptionError:
        raise
    except Exception as error:
        failure = as_failure(error)
        status = _EXPAND_STATUS.get(failure.type, 502)
        reply = failure.reply if isinstance(failure, Refused) else error_reply(status, failure.type, failure.reason)
        return Answer(reply, [{"expansion": {"error": failure.as_json()}}])
    return Answer(incoming.filter(Reply(200, dumps(found))), [{"expansion": found}])


class _Item(Struct, frozen=True):
    """One search of an `_msearch`."""

    header: bytes
    body: bytes
    asked: Asked | OptionError | None


def multi_search(incoming: Incoming) -> Steps[Answer] | None:
    if not may_ask(incoming.body) and not any(rule.cluster or rule.expand for rule in incoming.rules):
        return None
    *lines, unfinished = incoming.body.split(b"\n")
    for end in (-1, 0):  # a blank line is an empty header, unless it is one too many
        if len(lines) % 2 and not lines[end].strip():
            del lines[end]
    if unfinished or len(lines) % 2:
        return None
    items, taken = [], 0
    for header, body in zip(lines[::2], lines[1::2], strict=True):
        asked = _read_item(incoming, header, body)
        if isinstance(asked, Asked) and (taken := taken + 1) > incoming.max_items:
            reason = f"only {incoming.max_items} items of one _msearch are clustered or expanded"
            asked = replace(asked, refusal=Failure("too_many_items", reason))
        items.append(_Item(header, body, asked))
    return _multi_search(incoming, items) if any(item.asked for item in items) else None


def _read_item(incoming: Incoming, header_line: bytes, body_line: bytes) -> Asked | OptionError | None:
    if not may_ask(body_line) and not incoming.rules:
        return None
    header, body = read_body(header_line), read_body(body_line)
    if header is None or body is None or not body_line.strip():
        return None
    given = {name: as_parameter(value) for name, value in header.items() if value is not None}
    params = incoming.without(*_MSEARCH_ONLY) | given
    index = params.pop("index", None) or params.pop("indices", None) or incoming.index
    try:
        return read_search(index, params, body, incoming.rules)
    except OptionError as error:
        return error


def _combined(incoming: Incoming, items: Sequence[_Item], searches: Sequence[Asked]) -> Page:
    lines, remaining = [], iter(searches)
    for item in items:
        if item.asked is None:
            lines += [item.header.strip() or b"{}", item.body]
        elif isinstance(item.asked, Asked):
            asked = next(remaining)
            pinned = {"preference": asked.params["preference"]} if "preference" in asked.params else {}
            lines += [dumps({**(read_body(item.header) or {}), **pinned}), dumps(asked.body)]
    return Page(path_to(incoming.index, "_msearch"), incoming.without("filter_path"), b"\n".join([*lines, b""]))


def _parted(items: Sequence[_Item], reply: Reply) -> list[Reply]:
    """The replies to our own items. Only whether each is an error matters."""
    sent = [item for item in items if not isinstance(item.asked, OptionError)]
    try:
        pages = [
            page for item, page in zip(sent, elements(members(reply.body)["responses"]), strict=True) if item.asked
        ]
        return [Reply(400 if "error" in members(page) else 200, bytes(page)) for page in pages]
    except (ValueError, KeyError):
        return [reply] * len(sent)


def _multi_search(incoming: Incoming, items: Sequence[_Item]) -> Steps[Answer]:
    """An item with a wrong option is answered here. The others go upstream together, as the caller sent them."""
    reply = Reply(200, b'{"took":0,"responses":[]}')
    added: list[Json | OptionError] | None = []
    if not all(isinstance(item.asked, OptionError) for item in items):
        searches = [item.asked for item in items if isinstance(item.asked, Asked)]
        reply, added = yield from answer_each(searches, partial(_combined, incoming, items), partial(_parted, items))
    if added is None:
        return Answer(reply)
    try:
        whole = members(reply.body)
        pages, additions = elements(whole["responses"])[::-1], added[::-1]
        responses = [_item_response(item, pages, additions) for item in items]
    except (ValueError, LookupError):
        return Answer(unreadable(reply))
    reply = incoming.filter(replace(reply, body=dumps({**whole, "responses": responses})))
    return Answer(reply, [ext for ext in added if isinstance(ext, dict)])


def _item_response(item: _Item, pages: list[Raw], additions: list[Json | OptionError]) -> Raw:
    """Takes the item's own from the ends of `pages` and `additions`."""
    if isinstance(item.asked, OptionError):
        return Raw(wrong_option(item.asked).body)
    page = pages.pop()
    if item.asked is None:
        return page
    ext = additions.pop()
    if "error" in members(page):
        return page
    return Raw(wrong_option(ext).body if isinstance(ext, OptionError) else with_ext(page, ext))
