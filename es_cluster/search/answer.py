"""What a search asks of us, and the forms that our answers and errors take."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from es_cluster.options import OptionError, SearchExpandOptions, parse
from es_cluster.search import packed
from es_cluster.search.facet import FIELD, mentions_field
from es_cluster.search.request import SearchRequest, as_list, read_request
from es_cluster.search.rules import KEYS, Key, Rule, unasked_keys, with_defaults
from es_cluster.search.source import Source, source_for
from es_cluster.search.steps import Failure, Reply
from es_cluster.search.wire import Json, Refused, error_reply

log = logging.getLogger("es_cluster")

STATUS_TAG = "es_cluster.status"  # in `stats`, which a bare engine accepts too: a dashboard's way to find the proxy

_ESCAPED_LETTERS = (b"\\u005", b"\\u006", b"\\u007")
_HIDING = (b'"wrapper"', *_ESCAPED_LETTERS)  # base64 and escapes can spell our names too
_MARKS = (b'"clustering"', b'"expansion"', FIELD.encode(), packed.MARK, STATUS_TAG.encode(), *_HIDING)
_OUR_KEYS = re.compile(f'"(clustering|expansion|{packed.KEY})"\\s*:|"{FIELD}"'.encode())
# The field's name in JSON, in YAML, and after the byte that marks a key or text of its length in CBOR and SMILE.
_TOPIC_FIELD = re.compile(rb"""["']_topic["']|[\s{,]_topic *:|field *: *_topic\b|(?<![\w"' .-])[fE\x85]_topic""")
_MAX_WARNINGS = 10
# For a request that has no hits to fall back on. Any other failure is the upstream's: 502.
_STATUS = {
    **dict.fromkeys(("no_text", "window_too_large", "unsupported", "too_many_items", "too_many_topics"), 400),
    "overloaded": 429,
    "internal_error": 500,
    "worker_died": 503,
    "deadline_exceeded": 504,
}


class Asked(Struct, frozen=True, kw_only=True):
    """A search that has work for us. `params` and `body` are as the caller sent them, less our keys."""

    request: SearchRequest
    params: Mapping[str, str]
    body: Json
    explicit: frozenset[Key]  # keys that the request itself holds; rules added any other
    clustering: Source | None
    expansion: SearchExpandOptions | None
    quiet: bool = False  # what rules added does not show in `ext`
    topics: Source | None = None  # set if the search mentions `_topic`
    otherwise: "Asked | None" = None  # and then, what it asks if the index has a real field of that name
    unpacked: bool = False  # `body` has plain filters in place of packed ones
    refusal: Failure | None = None  # why none of the work will be done

    @property
    def has_work(self) -> bool:
        return bool(self.clustering or self.expansion or self.topics or self.unpacked or self.wants_status)

    @property
    def wants_status(self) -> bool:
        return STATUS_TAG in as_list(self.body.get("stats"))


class Answer(Struct, frozen=True):
    """A reply, and, for the metrics, the work done for each search in it."""

    reply: Reply
    added: Sequence[Json] = ()
    end: bytes = b""  # follows the rest of a reply that is not `whole`


def may_ask(body: bytes) -> bool:
    """A quick look that spares most searches from being parsed."""
    return any(mark in body for mark in _MARKS)


def names_our_key(body: bytes) -> bool:
    """Whether a body that is not parsed seems to be one that the upstream would refuse or misread."""
    return _OUR_KEYS.search(body) is not None


def names_topic_field(body: bytes) -> bool:
    """Whether a body that is not parsed seems to use `_topic`."""
    return FIELD.encode() in body and _TOPIC_FIELD.search(body) is not None


def read_search(
    index: str,
    params: Mapping[str, str],
    body: Mapping[str, Any],
    rules: Sequence[Rule],
    *,
    unasked: bool = True,
    reads_ext: bool = True,
) -> Asked | None:
    """None if the search is no business of ours. Raises `OptionError`.

    `unasked` lets rules add work. `reads_ext` is false for a client that fails on an `ext` that it did not ask for.
    """
    sent = dict(body)
    body = packed.unpacked(sent)
    unpacked = body is not sent
    ext = body.get("ext")
    given: dict[Key, object] = {key: ext[key] for key in KEYS if key in ext} if isinstance(ext, Mapping) else {}
    if given and (others := {key: value for key, value in body.pop("ext").items() if key not in KEYS}):
        body["ext"] = others
    by_rule = unasked_keys(rules, index) if unasked and "scroll" not in params and "pit" not in body else set()
    request = read_request(index, params, body)

    def asking(added: set[Key], quiet: bool) -> Asked:
        clustering = expansion = None
        for key in given.keys() | (added - {"clustering"} if quiet else added):
            try:
                if key == "clustering":
                    clustering = source_for(rules, index, given.get(key, {}))
                else:
                    expansion = parse(SearchExpandOptions, with_defaults(rules, index, key, given.get(key, {})))
            except OptionError as error:
                if key in given:
                    raise
                log.warning("rules that are each sound do not go together: %s", error)
        return Asked(
            request=request,
            params=params,
            body=body,
            explicit=frozenset(given),
            clustering=clustering,
            expansion=expansion,
            quiet=quiet,
            unpacked=unpacked,
        )

    has_hits = params.get("size", body.get("size")) not in (0, "0")
    asked = asking(by_rule if has_hits else set(), quiet=not reads_ext)
    if mentions_field(request.body):
        # A rule expands this search even if it has no hits, so that a bucket counts what its click finds.
        topics = source_for(rules, index, given.get("clustering", {}))
        return replace(asking(by_rule, quiet=True), topics=topics, otherwise=asked)
    return asked if asked.has_work else None


def warned(reply: Reply, warnings: Iterable[str]) -> Reply:
    """Add `Warning` headers. A warning may quote a label, so it is percent-encoded, as Elasticsearch's own are."""
    texts = [quote(text[:400], safe=" !#$&'()*+,/:;<=>?@[]^`{|}", errors="replace") for text in warnings]
    headers = [("Warning", f'299 es-cluster "{text}"') for text in dict.fromkeys(texts)]
    return replace(reply, headers=[*reply.headers, *headers[:_MAX_WARNINGS]])


def unreadable(reply: Reply) -> Reply:
    """The page as it is, when it is in a format that we cannot add to."""
    return warned(reply, ["nothing was added to this reply, as it is not JSON"])


def wrong_option(error: OptionError) -> Reply:
    return error_reply(400, "illegal_argument_exception", str(error))


def failure_reply(failure: Failure, context: str = "") -> Reply:
    """The error for a request that has no answer without the work that failed."""
    if isinstance(failure, Refused):
        return failure.reply
    return error_reply(_STATUS.get(failure.type, 502), failure.type, context + failure.reason)


def as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error.with_traceback(None)  # its frames may hold a window
    if isinstance(error, OptionError):
        return Failure("illegal_argument_exception", str(error))
    log.error("unexpected fault", exc_info=error)
    return Failure("internal_error", f"es-cluster met an unexpected {type(error).__name__}; its log has more")
