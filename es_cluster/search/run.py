"""Searches from end to end. The caller's hits survive any fault of ours, unless they depend on a `_topic` clause."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Raw
from msgspec.structs import replace

from es_cluster.options import OptionError
from es_cluster.search.answer import Asked, as_failure, failure_reply, wrong_option
from es_cluster.search.clustering import informed
from es_cluster.search.expansion import expand_search, with_named_filters
from es_cluster.search.facet import FIELD, Facet, Resolved, has_real_field
from es_cluster.search.hits import Searched
from es_cluster.search.query import named_contexts
from es_cluster.search.request import URI_QUERY, is_set
from es_cluster.search.steps import Beside, Failure, Page, Reply, Steps, together
from es_cluster.search.wire import Json, loads, reason_of, with_ext

TOO_LARGE = Failure("overloaded", "the page needs more memory than the proxy has free for one request")
TOO_SLOW = Failure("deadline_exceeded", "the search itself took more than twice the deadline")

_FILTER_BYTES = 8 * 2**20  # of the filters that stand for `_topic`, over all the searches of one request
_LARGE_WINDOW = 2_000  # hits
_UNRESOLVED = f"a clause on [{FIELD}] could not be resolved: "


class Search:
    """One search, as it is to be sent and answered. The *page* is the caller's own search, and the reply to it.

    If the upstream refuses the page with our changes in it, they are taken out and it is sent again.
    """

    def __init__(self, asked: Asked | OptionError) -> None:
        self.error: Reply | None = None  # if set, this is the search's whole answer
        self.work: Json = {}  # the outcome of each kind of work, by its key
        if isinstance(asked, OptionError):
            self.error = wrong_option(asked)
            return
        self.asked = self.sent = asked
        self._facet: Facet | None = None
        self._resolved: Resolved | None = None
        self._expanded: Json | None = None  # the query, if an expansion changed it
        self._no_buckets = asked.refusal
        self._warnings: list[str] = []

    @property
    def params(self) -> Mapping[str, str]:
        """The page's URL parameters. Replicas break ties differently, so it is read from the window's."""
        pinned = (self._facet.request if self._facet else self.asked.request).params.get("preference")
        has_window = self.asked.clustering or self.asked.expansion or self._facet
        return {**self.sent.params, "preference": pinned} if pinned and has_window else self.sent.params

    @property
    def window(self) -> int:
        """The size that was asked for, or 0."""
        source = self.asked.clustering or self.asked.topics
        return (source.options.window or 0) if source else 0

    @property
    def is_rewritten(self) -> bool:
        """If so, we need the page's whole reply, whatever `filter_path` says."""
        return bool(self._expanded or self._resolved)

    @property
    def ext(self) -> Json:
        hidden = {FIELD, *({"expansion"} - self.asked.explicit if self.asked.quiet else ())}
        return {key: value for key, value in self.work.items() if key not in hidden}

    @property
    def warnings(self) -> list[str]:
        return [] if self.error else [*self._warnings, *(self._resolved.warnings if self._resolved else ())]

    def prepare(self, filter_bytes: int) -> Steps[None]:
        """All that must be done before the page is sent."""
        if not self.error:
            yield from self._read_facet(filter_bytes)
        if not self.error:
            yield from self._expand()
        if not self.error:
            yield from self._rewrite()

    def _read_facet(self, filter_bytes: int) -> Steps[None]:
        asked = self.asked
        if not (asked.topics and asked.otherwise):
            return
        unknown = None
        try:
            if (yield from has_real_field(asked.request)):
                self.asked = replace(asked.otherwise, refusal=asked.refusal)
                return
        except Exception as error:
            unknown = as_failure(error)
        try:
            pinned = not asked.params.get("preference") and "pit" not in asked.body
            self._facet = Facet(asked.request, asked.topics, pinned=pinned, most_bytes=filter_bytes)
        except OptionError as error:
            self.error = failure_reply(unknown) if unknown else wrong_option(error)
            return
        self._no_buckets = self._no_buckets or unknown
        if self._no_buckets and self._facet.has_clauses:
            self._fail(self._no_buckets)

    def _expand(self) -> Steps[None]:
        """Clauses on `_topic` are left out, so that a click does not change the added terms."""
        asked = self.asked
        if asked.expansion is None:
            return
        try:
            if asked.refusal:
                raise asked.refusal
            expanded = yield from expand_search(self._facet.request if self._facet else asked.request, asked.expansion)
            self._expanded, self.work["expansion"] = expanded.query, expanded.reply
        except Exception as error:
            if isinstance(error, OptionError) and "expansion" in asked.explicit:
                self.error = wrong_option(error)
            else:
                self._drop_expansion(as_failure(error))

    def _drop_expansion(self, failure: Failure) -> None:
        self._expanded = None
        self.work["expansion"] = {"error": failure.as_json(), "terms": [], "warnings": []}
        if "expansion" not in self.ext:
            self._warnings.append(f"the search was not expanded: {failure.reason}")

    def _rewrite(self) -> Steps[None]:
        asked, changes = self.asked, {"query": self._expanded} if self._expanded else {}
        if self._facet:
            try:
                query = self._expanded or self._facet.request.body.get("query")
                self._resolved = resolved = yield from self._facet.resolve(query, self._no_buckets)
            except OptionError as error:
                self.error = wrong_option(error)
                return
            except Exception as error:
                return self._fail(as_failure(error))
            changes |= resolved.body
            self.work[FIELD] = {"error": resolved.failure.as_json()} if resolved.failure else {}
        self.sent = asked
        if changes:
            # Labels avoid the words of the caller's query only. They may use the terms and filters that we added.
            source, original = asked.clustering, (self._facet.request if self._facet else asked.request).body
            self.sent = replace(
                asked,
                request=replace(
                    self._facet.request if self._facet else asked.request, body=asked.request.body | changes
                ),
                params={k: v for k, v in asked.params.items() if "query" not in changes or k not in URI_QUERY},
                body=asked.body | changes,
                clustering=source and replace(source, options=informed(source.options, original)),
            )

    def _fail(self, failure: Failure) -> None:
        self.error = failure_reply(failure, _UNRESOLVED)
        self.work[FIELD] = {"error": failure.as_json()}

    def add(self) -> Steps[None]:
        """The work that is done while the page is on its way."""
        sent = self.sent
        if sent.clustering:
            try:
                if sent.refusal:
                    raise sent.refusal
                typed_keys = is_set(sent.params, "typed_keys")
                found = yield from sent.clustering.clusters(sent.request, typed_keys=typed_keys)
                self.work["clustering"] = with_named_filters(found) if self._expanded else found
            except Exception as error:
                if isinstance(error, OptionError) and "clustering" in sent.explicit:
                    self.work["clustering"] = error
                else:
                    self._drop_clustering(as_failure(error))
        if sent.wants_status:
            self.work["es_cluster"] = {"contexts": named_contexts(self.asked.body)}

    def _drop_clustering(self, failure: Failure) -> None:
        self.work["clustering"] = {"error": failure.as_json(), "clusters": [], "unclustered": [], "warnings": []}

    def check(self, page: Reply) -> Steps[bool]:
        """Whether the page must be sent again, because our version of the search failed in whole or in part."""
        problem = _problem(page) if self.is_rewritten else ""
        if problem and self._expanded:
            self._drop_expansion(Failure("expansion_refused", f"the upstream refused the expanded query: {problem}"))
        elif problem and self._resolved and self._resolved.buckets:
            self._no_buckets = Failure("upstream_error", f"the upstream could not count the topics: {problem}")
        else:
            if problem and page.status == 200 and self._facet and self._facet.has_clauses:
                self._fail(Failure("partial_results", problem))
            return False
        yield from self._rewrite()
        return True

    def finish(self, page: Reply) -> None:
        """If an option proved wrong while clustering, answer with that error, unless the upstream has its own."""
        if isinstance(wrong := self.work.get("clustering"), OptionError):
            del self.work["clustering"]
            if page.status == 200:
                self.error = wrong_option(wrong)

    def make_plain(self, failure: Failure) -> Steps[None]:
        """Give up all work that needs the page's reply, which is going to be streamed."""
        if self.asked.clustering:
            self._drop_clustering(failure)
        if self._expanded:
            self._drop_expansion(failure)
        self._no_buckets = self._no_buckets or failure
        self._warnings.append(f"nothing was added to this reply: {failure.reason}")
        yield from self._rewrite()

    def answered(self, page: bytes | Raw) -> bytes:
        """The page's reply with our work in it. Raises `ValueError` if it is not JSON."""
        if self._resolved:
            page = self._resolved.turned_back(page, is_set(self.sent.params, "typed_keys"))
        return with_ext(page, self.ext) if self.ext else bytes(page)

    @property
    def has_buckets(self) -> bool:
        return bool(self._resolved and self._resolved.buckets)


def shortfall(page: bytes | Raw) -> str:
    """Why a reply with the status 200 does not cover the whole index. Empty if it does, or if it is not JSON."""
    try:
        return "; ".join(loads(page, Searched).causes())
    except Failure:
        return ""


def _problem(page: Reply) -> str:
    if page.status in (401, 403, 404):  # our version is not the cause, and a wrong login must not be tried twice
        return ""
    return shortfall(page.body) if page.status == 200 else reason_of(page)


def run(
    searches: Sequence[Search], page_of: Callable[[], Page], replies_in: Callable[[Reply], Sequence[Reply]]
) -> Steps[tuple[Page, Reply] | None]:
    """Send as one page the searches that have no `error`. Returns the last page and its reply, or None if none is left.

    `replies_in` gives the reply of each search that was sent. If the page's reply is not `whole`, or is `TOO_SLOW`, the
    searches have been made plain since it was sent.
    """
    sharing = sum(1 for search in searches if not search.error and search.asked.topics)
    large = any(search.window > _LARGE_WINDOW for search in searches if not search.error)
    yield from together([search.prepare(_FILTER_BYTES // max(sharing, 1)) for search in searches], large=large)
    stale = list(searches)
    while sent := [search for search in searches if not search.error]:
        page = page_of()
        reply, added = yield Beside(page, together([search.add() for search in sent if search in stale], large=large))
        if not reply.whole or reply is Page.TOO_SLOW:
            if not page.streamed:
                yield from together([search.make_plain(TOO_SLOW if reply.whole else TOO_LARGE) for search in sent])
            return page, reply
        replies = replies_in(reply) if reply.status == 200 else [reply] * len(sent)
        again = yield from together([search.check(own) for search, own in zip(sent, replies, strict=True)])
        if not any(again):
            for search, own in zip(sent, replies, strict=True):
                search.finish(own)
            return page, reply
        stale = [search for search, changed in zip(sent, again, strict=True) if changed or added is None]
        del reply, replies
    return None
