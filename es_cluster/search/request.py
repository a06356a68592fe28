"""A caller's search, in the one form that extra searches are built from."""

import hashlib
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import quote

from msgspec import Struct

from es_cluster.search.steps import Fetch, Reply, Steps
from es_cluster.search.wire import Json, Refused, dumps

URI_QUERY = {
    "q": "query",
    "df": "default_field",
    "analyzer": "analyzer",
    "analyze_wildcard": "analyze_wildcard",
    "default_operator": "default_operator",
    "lenient": "lenient",
}
# Parameters that shape the caller's own page. Any other goes on extra searches too: a gateway may need it.
_PAGE_ONLY = {
    *URI_QUERY,
    *("_source", "_source_includes", "_source_excludes", "_source_exclude_vectors", "stored_fields", "docvalue_fields"),
    *("filter_path", "typed_keys", "rest_total_hits_as_int", "pretty", "human", "format", "error_trace", "phase_took"),
    *("size", "from", "sort", "scroll", "terminate_after", "timeout", "track_scores", "track_total_hits", "stats"),
    *("explain", "version", "seq_no_primary_term", "include_named_queries_score", "verbose_pipeline"),
    *("suggest_field", "suggest_mode", "suggest_size", "suggest_text", "force_synthetic_source"),
}
_SEARCH_ONLY = {
    *("routing", "preference", "search_type", "request_cache", "allow_partial_search_results", "search_pipeline"),
    *("batched_reduce_size", "max_concurrent_shard_requests", "pre_filter_shard_size", "ccs_minimize_roundtrips"),
    *("cancel_after_time_interval", "min_compatible_shard_node"),
}
_CARRIED = ("pit", "runtime_mappings", "derived", "timeout", "project_routing")


class SearchRequest(Struct, frozen=True):
    """`index` is the caller's own expression, empty for all. `body` includes what a URI search puts in the URL."""

    index: str
    params: Mapping[str, str]
    body: Json

    def path(self, endpoint: str) -> str:
        return path_to(self.index, endpoint)

    @property
    def index_params(self) -> dict[str, str]:
        """Those parameters that a request other than a search takes too."""
        return {name: value for name, value in self.params.items() if name not in _SEARCH_ONLY}

    def narrowed(self, clause: Any) -> "SearchRequest":
        """The same search, with one more filter."""
        query = {"bool": {"must": self.body.get("query") or {"match_all": {}}, "filter": clause}}
        return SearchRequest(self.index, self.params, {**self.body, "query": query})

    def search(self, body: Mapping[str, Any], *, optional: bool = False, **params: str) -> Steps[bytes]:
        """Run an extra search on what the caller searched, and return the reply. Raises `Refused` on an error."""
        carried = {key: self.body[key] for key in _CARRIED if key in self.body}
        step = Fetch(self.path("_search"), {**self.params, **params}, dumps({**carried, **body}), optional=optional)
        reply: Reply = yield step
        if reply.status != 200:
            raise Refused(reply)
        return reply.body


def path_to(index: str, endpoint: str) -> str:
    return f"/{quote(index, safe=',*:')}/{endpoint}" if index else f"/{endpoint}"


def with_query(path: str, params: Mapping[str, str]) -> str:
    pairs = [f"{quote(name, safe='')}={quote(value, safe=',*:')}" for name, value in params.items()]
    return f"{path}?{'&'.join(pairs)}" if pairs else path


def read_request(index: str, params: Mapping[str, str], body: Mapping[str, Any]) -> SearchRequest:
    """Fold the URL's parameters into the body as the upstream would, and pin the search to one copy of each shard."""
    body = dict(body)
    if "q" in params:
        given = {key: params[name] for name, key in URI_QUERY.items() if name in params}
        body["query"] = {"query_string": given}
    if params.get("sort"):
        orders = (part.rpartition(":") for part in params["sort"].split(","))
        body["sort"] = [*as_list(body.get("sort")), *({field: order} if field else order for field, _, order in orders)]
    for name in ("size", "from", "terminate_after"):
        if (value := params.get(name, "")).isdecimal() and len(value) < 12:
            body[name] = int(value)
    if "timeout" in params:
        body["timeout"] = params["timeout"]
    extra = {name: value for name, value in params.items() if name not in _PAGE_ONLY}
    if "pit" not in body and not extra.get("preference"):
        # Copies of a shard break ties differently, so the page and the window must be read from the same ones.
        extra["preference"] = hashlib.blake2b(dumps(body.get("query")), digest_size=8).hexdigest()
    return SearchRequest(index, extra, body)


def as_list(value: Any) -> list[Any]:
    """The DSL lets one item stand for a list of it."""
    return value if isinstance(value, list) else [] if value is None else [value]


def fits(name: str, pattern: str) -> bool:
    """Elasticsearch's patterns know only the star."""
    return fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]"))


def as_parameter(value: object) -> str:
    """A JSON value as a URL spells it."""
    parts = value if isinstance(value, tuple) else as_list(value)
    return ",".join(part if isinstance(part, str) else dumps(part).decode() for part in parts)


def is_set(params: Mapping[str, str], flag: str) -> bool:
    return params.get(flag, "false") != "false"
