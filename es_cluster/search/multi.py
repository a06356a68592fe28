"""`_msearch`. The items go upstream together, as the caller sent them, less those that we answer with an error."""

import re
from collections.abc import Sequence

from msgspec import Raw, Struct
from msgspec.structs import replace

from es_cluster.options import OptionError
from es_cluster.search.answer import Answer, Asked, failure_reply, may_ask, warned
from es_cluster.search.facet import FIELD
from es_cluster.search.request import as_parameter, path_to
from es_cluster.search.routes import Incoming, not_json, unparsed
from es_cluster.search.run import TOO_LARGE, Search, run
from es_cluster.search.steps import Failure, Page, Reply, Steps
from es_cluster.search.wire import dumps, elements, members, ndjson_pairs, read_body

_MSEARCH_ONLY = ("max_concurrent_searches",)
_CAPITAL = re.compile("[A-Z]")


class _Item(Struct, frozen=True):
    header: bytes
    body: bytes
    search: Search | None  # None if it asks nothing of us

    @property
    def error(self) -> Reply | None:
        return self.search.error if self.search else None


def multi_search(incoming: Incoming) -> Steps[Answer] | None:
    if not may_ask(incoming.body) and not any(rule.cluster or rule.expand for rule in incoming.rules):
        return None
    items, taken = [], 0
    for header, body in ndjson_pairs(incoming.body) or ():
        if dumps(FIELD) in body and (read_body(header) is None or read_body(body) is None):
            return unparsed(incoming, "_msearch")
        asked = _read_item(incoming, header, body)
        is_work = isinstance(asked, Asked) and bool(asked.clustering or asked.expansion or asked.topics)
        if isinstance(asked, Asked) and is_work and (taken := taken + 1) > incoming.max_items:
            reason = f"only {incoming.max_items} items of one _msearch are clustered or expanded"
            asked = replace(asked, refusal=Failure("too_many_items", reason))
        items.append(_Item(header, body, None if asked is None else Search(asked)))
    return _multi_search(incoming, items) if any(item.search for item in items) else None


def _read_item(incoming: Incoming, header_line: bytes, body_line: bytes) -> Asked | OptionError | None:
    if not may_ask(body_line) and not incoming.rules:
        return None
    header, body = read_body(header_line), read_body(body_line)
    if header is None or body is None or not body_line.strip():
        return None
    # A header may say `searchType`, but the URL of an extra search must say `search_type`.
    given = {_CAPITAL.sub(r"_\g<0>", name).lower(): as_parameter(v) for name, v in header.items() if v is not None}
    params = incoming.without(*_MSEARCH_ONLY) | given
    index, indices = params.pop("index", None), params.pop("indices", None)
    try:
        return incoming.read(index or indices or incoming.index, params, body)
    except OptionError as error:
        return error


def _combined(incoming: Incoming, items: Sequence[_Item]) -> Page:
    lines = []
    for item in items:
        if item.search is None:
            lines += [item.header.strip() or b"{}", item.body]
        else:
            pinned = {name: value for name, value in item.search.params.items() if name == "preference"}
            lines += [dumps({**(read_body(item.header) or {}), **pinned}), dumps(item.search.sent.body)]
    return Page(path_to(incoming.index, "_msearch"), incoming.without("filter_path"), b"\n".join([*lines, b""]))


def _own_replies(sent: Sequence[_Item], reply: Reply) -> list[Reply]:
    try:
        pages = zip(sent, elements(members(reply.body)["responses"]), strict=True)
        return [_as_reply(page) for item, page in pages if item.search]
    except (ValueError, KeyError):
        return [reply for item in sent if item.search]


def _as_reply(page: Raw) -> Reply:
    found = members(page)
    return Reply(int(bytes(found.get("status", b"400"))) if "error" in found else 200, bytes(page))


def _multi_search(incoming: Incoming, items: Sequence[_Item]) -> Steps[Answer]:
    searches = [item.search for item in items if item.search]
    sent: list[_Item] = []

    def page_of() -> Page:
        sent[:] = [item for item in items if not item.error]
        return _combined(incoming, sent)

    ran = yield from run(searches, page_of, lambda reply: _own_replies(sent, reply))
    if ran is None:  # all of our items are errors, so only the others are left to send
        page = page_of()
        ran = page, (yield page) if sent else Reply(200, b'{"took":0,"responses":[]}')
    page, reply = ran
    warnings = [warning for search in searches for warning in search.warnings]
    if not reply.whole:
        if any(item.error for item in items):  # a streamed reply would have gaps in their places
            return Answer(failure_reply(TOO_LARGE))
        if page != (plain := replace(page_of(), params=incoming.params)):
            reply = yield replace(plain, streamed=True)
        return Answer(warned(reply, warnings), [search.work for search in searches])
    if reply.status != 200:
        return Answer(reply)
    try:
        whole = members(reply.body)
        pages = dict(zip(map(id, sent), elements(whole["responses"]), strict=True))
        responses = [_response(item, pages.get(id(item))) for item in items]
    except (ValueError, LookupError):
        return Answer(not_json(reply, searches))
    reply = incoming.filter(replace(reply, body=dumps({**whole, "responses": responses})))
    return Answer(warned(reply, warnings), [search.work for search in searches])


def _response(item: _Item, page: Raw | None) -> Raw | None:
    if error := item.error:
        return Raw(dumps({**(read_body(error.body) or {"error": "the upstream refused"}), "status": error.status}))
    if page is None or item.search is None or "error" in members(page):
        return page
    return Raw(item.search.answered(page))
