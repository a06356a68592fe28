"""The protocol of the elasticsearch-carrot2 plugin. It has no window: the search's own hits are clustered."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from es_cluster import api
from es_cluster.documents import TITLE_WEIGHT, read_document, text_at
from es_cluster.options import ClusterOptions, OptionError, Resources, SearchClusterOptions, parse
from es_cluster.results import Cluster, Pending
from es_cluster.search.answer import Answer, as_failure, unreadable
from es_cluster.search.hits import Found, Hit, cut_texts
from es_cluster.search.request import path_to
from es_cluster.search.routes import Incoming, refusal_of_field, starting_with
from es_cluster.search.rules import with_defaults
from es_cluster.search.run import TOO_LARGE
from es_cluster.search.steps import Failure, Page, Reply, Steps, compute, done
from es_cluster.search.wire import Json, dumps, elements, loads, members, read_body

ALGORITHMS = ("Lingo", "STC", "Bisecting K-Means")
_OLD_ALGORITHMS = ("lingo", "stc", "kmeans")
_ROLES = ("title", "content", "language")
_ORIGINS = ("_source", "highlight", "fields")
_CAPS = ("desiredClusterCount", "maxClusters", "clusterCount")  # each algorithm's own name for it
_URL_OPTIONS = ("query_hint", "algorithm", "language", "create_ungrouped", "max_hits")


class _Request(Struct, kw_only=True):
    query_hint: str
    field_mapping: dict[str, list[str]]
    search_request: Json = {}
    algorithm: str | None = None
    attributes: Json = {}
    language: str | None = None
    create_ungrouped: bool = False
    max_hits: Annotated[int, Meta(ge=0)] | None = None


def algorithms(incoming: Incoming) -> Steps[Answer] | None:
    return None if incoming.index else done(Answer(incoming.filter(Reply(200, dumps({"algorithms": ALGORITHMS})))))


def search_with_clusters(incoming: Incoming) -> Steps[Answer]:
    started = time.perf_counter()
    request, params = _read(incoming)
    mapping = _mapping(request.field_mapping)
    options, ignored = _options(incoming, request)
    body = dumps(request.search_request) if request.search_request else b""
    if refusal := (yield from refusal_of_field(incoming, request.search_request, "[_search_with_clusters]")):
        return Answer(refusal)
    page: Reply = yield Page(path_to(incoming.index, "_search"), params, body)
    searched = time.perf_counter()
    if page.status != 200:
        return Answer(page)
    if not page.whole:
        ours = {"clusters": [], "info": {"error": f"{TOO_LARGE.type}: {TOO_LARGE.reason}"}}
        return Answer(starting_with(page, ours), [{"clustering": {"error": TOO_LARGE.as_json()}}])
    try:
        reply: Json = dict(members(page.body))
        hits = members(reply["hits"])
    except (ValueError, KeyError):
        return Answer(unreadable(page))
    if request.max_hits is not None:
        reply["hits"] = {**hits, "hits": elements(hits["hits"])[: request.max_hits]}

    info = {"algorithm": f"es-cluster {options.method}", "requested-algorithm": request.algorithm or ALGORITHMS[0]}
    added: Json = {}
    try:
        reply["clusters"], method, language, warnings = yield from compute(
            _cluster, page.body, mapping, options, request.create_ungrouped
        )
        info["algorithm"] = f"es-cluster {method}"
    except OptionError:
        raise
    except Exception as error:
        added["error"] = as_failure(error).as_json()
        reply["clusters"], language, warnings = [], "", []
        info["error"] = "{type}: {reason}".format(**added["error"])
    ended = time.perf_counter()
    spans = {"search": searched - started, "clustering": ended - searched, "total": ended - started}
    info |= {f"{name}-millis": str(round(seconds * 1000)) for name, seconds in spans.items()}
    info |= {"max-hits": "" if request.max_hits is None else str(request.max_hits), "languages": language}
    if warnings := [*warnings, *(f"attribute [{name}] was ignored" for name in ignored)]:
        info["warnings"] = "; ".join(warnings)
    return Answer(incoming.filter(Reply(200, dumps({**reply, "info": info}), page.headers)), [{"clustering": added}])


def _read(incoming: Incoming) -> tuple[_Request, dict[str, str]]:
    """The request, and the URL parameters that belong to its search."""
    params = incoming.without("filter_path")
    given: Json | None
    if incoming.method == "GET":
        if incoming.body:
            raise OptionError("a GET request to [_search_with_clusters] takes no body: use POST")
        given = {name: params.pop(name) for name in _URL_OPTIONS if name in params}
        given.setdefault("query_hint", params.get("q"))
        mapped = {role: params.pop(f"field_mapping_{role}", "") for role in _ROLES}
        given["field_mapping"] = {role: specs.split(",") for role, specs in mapped.items() if specs}
    elif not incoming.body or (given := read_body(incoming.body)) is None:
        raise OptionError("a POST request to [_search_with_clusters] needs a JSON object as its body")
    given = {name: value for name, value in given.items() if value is not None and (name, value) != ("max_hits", "")}
    try:
        request = msgspec.convert(given, _Request, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise OptionError(f"invalid clustering request: {error}") from None
    if request.algorithm not in (None, *ALGORITHMS, *_OLD_ALGORITHMS):
        raise OptionError(f"No such algorithm: {request.algorithm}")
    return request, params


def _mapping(given: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """For each role, dotted paths into a hit."""
    mapping = {role: [spec.strip() for key in (role, role.upper()) for spec in given.get(key, ())] for role in _ROLES}
    if not mapping["title"] and not mapping["content"]:
        raise OptionError("[field_mapping] must map at least one field to [title] or [content]")
    for specs in mapping.values():
        for spec in specs:
            origin, _, name = spec.partition(".")
            if origin not in _ORIGINS or not name:
                raise OptionError(
                    f"[field_mapping]: [{spec}] must start with one of {', '.join(f'{o}.' for o in _ORIGINS)}"
                )
    return mapping


def _options(incoming: Incoming, request: _Request) -> tuple[ClusterOptions, list[str]]:
    """Our own options may stand among the attributes. Returns the options, and the attributes that mean nothing."""
    attributes = dict(request.attributes)
    caps = [attributes.pop(name) for name in _CAPS if name in attributes]
    given = {"max_clusters": caps[0]} if caps else {}
    given |= {name: attributes.pop(name) for name in ClusterOptions.__struct_fields__ if name in attributes}
    given["query_hint"] = request.query_hint
    if request.language:
        given["language"] = request.language
    return parse(SearchClusterOptions, with_defaults(incoming.rules, incoming.index, "clustering", given)), [
        *attributes
    ]


def _record(hit: Hit, mapping: Mapping[str, Sequence[str]]) -> dict[str, str]:
    parts = {"_source": hit.source, "highlight": hit.highlight, "fields": hit.fields}
    texts = {role: [text for spec in specs if (text := text_at(parts, spec))] for role, specs in mapping.items()}
    return {role: "\n\n".join(found) for role, found in texts.items() if found}


def _cluster(
    resources: Resources, page: bytes, mapping: Mapping[str, Sequence[str]], options: ClusterOptions, ungrouped: bool
) -> tuple[list[Json], str, str, list[str]]:
    from es_cluster.text.languages import NAMES

    found = loads(page, Found)
    hits = found.hits.hits
    if len(hits) > options.largest_window:
        raise Failure("window_too_large", f"at most {options.largest_window} hits are clustered")
    fields = (("title", TITLE_WEIGHT), ("content", 1.0))
    documents = [read_document(_record(hit, mapping), fields, language_field="language") for hit in hits]
    result = api.start_clustering(documents, options, resources, ask_index=False)
    if isinstance(result, Pending):  # the plugin's protocol has one search, so the index is not asked
        result = result.finish(None)
    ids = count(1)
    groups = [_group(cluster, hits, ids) for cluster in result.clusters]
    if ungrouped:
        rest = Cluster(id="", label="Ungrouped documents", score=0.0, members=result.unclustered)
        groups.append({**_group(rest, hits, ids), "other_topics": True})
    warnings = [notice.reason for notice in (*found.gaps(), *cut_texts(documents), *result.warnings)]
    return groups, result.method, NAMES.get(result.language, result.language).title(), warnings


def _group(cluster: Cluster, hits: Sequence[Hit], ids: Iterator[int]) -> Json:
    """The plugin's label is its phrases joined, so there is just one phrase."""
    group: dict[str, Any] = {
        "id": next(ids),
        "score": round(cluster.score, 4),
        "label": cluster.label,
        "phrases": [cluster.label],
    }
    if cluster.members:
        group["documents"] = [hits[position].id for position in cluster.members]
    if cluster.clusters:
        group["clusters"] = [_group(inner, hits, ids) for inner in cluster.clusters]
    return group
