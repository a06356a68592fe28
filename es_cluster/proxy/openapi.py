"""The OpenAPI description of what the proxy adds. The options' schemas derive from their declarations."""

import functools

import msgspec

import es_cluster
from es_cluster.options import ExpandOptions, SearchClusterOptions, SearchExpandOptions
from es_cluster.results import AddedTerm, Notice, Term, TermGraph
from es_cluster.search.typed import Typed
from es_cluster.search.wire import Json

_STRING: Json = {"type": "string"}
_INTEGER: Json = {"type": "integer"}
_NUMBER: Json = {"type": "number"}
_BOOLEAN: Json = {"type": "boolean"}
_OBJECT: Json = {"type": "object"}
_DATE: Json = {"type": ["string", "null"], "format": "date-time"}


def _ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def _list(item: Json) -> Json:
    return {"type": "array", "items": item}


def _object(required: Json, optional: Json | None = None, *, closed: bool = True) -> Json:
    """Objects that the upstream also writes in are open."""
    properties = {**required, **(optional or {})}
    return {"type": "object", "required": list(required), "properties": properties, "additionalProperties": not closed}


def _replies() -> Json:
    hits, strings, warnings = _list(_ref("Hit")), _list(_STRING), _list(_ref("Notice"))
    return {
        "Hit": _object(
            {"_index": _STRING, "_id": _STRING},
            {"_routing": _STRING, "_source": _OBJECT, "title": _STRING, "text": _STRING, "date": _DATE},
        ),
        "Stage": _object({"label": _STRING, "start": _DATE, "end": _DATE, "size": _INTEGER, "hits": hits}),
        "Cluster": _object(
            {"id": _STRING, "label": _STRING, "size": _INTEGER, "score": _NUMBER, "phrases": strings}
            | {"terms": _list(_ref("Term")), "hits": hits, "filter": _OBJECT, "broad_filter": _OBJECT},
            {"estimated_total": _INTEGER, "clusters": _list(_ref("Cluster")), "aggregations": _OBJECT}
            | {"start": _DATE, "end": _DATE, "entities": strings, "stages": _list(_ref("Stage")), "siblings": strings}
            | {"short": _OBJECT}
            | {"packed_filter": _OBJECT, "context": _STRING, "baseline_total": _INTEGER, "change": _STRING}
            | {"template": _STRING, "key": _STRING, "level": _STRING, "error": _BOOLEAN, "rare": _BOOLEAN},
        ),
        "Clustering": _object(
            {"clusters": _list(_ref("Cluster")), "unclustered": hits, "warnings": warnings},
            {"topic_set": _OBJECT}
            | {"method": _STRING, "took": _INTEGER, "window": _INTEGER, "total": _INTEGER, "sample": _STRING}
            | {
                "fields": strings,
                "date_field": _STRING,
                "query_hint": _STRING,
                "context": {"anyOf": [_STRING, strings]},
            }
            | {"language": _STRING, "graph": _ref("TermGraph"), "error": _ref("Notice")}
            | {"reading": _STRING, "exact_counts": _BOOLEAN, "rest": _ref("Rest"), "baseline": _OBJECT},
        ),
        "Rest": _object(
            {"broad_filter": _OBJECT},
            {"estimated_total": _INTEGER, "packed_filter": _OBJECT, "baseline_total": _INTEGER},
        ),
        "Expansion": _object(
            {"terms": _list(_ref("AddedTerm")), "warnings": warnings},
            {"took": _INTEGER, "mode": _STRING, "original_total": _INTEGER, "window": _INTEGER, "fields": strings}
            | {"language": _STRING, "reading": _STRING, "query": _OBJECT, "error": _ref("Notice")},
        ),
        "ParsedQuery": _object(
            {"query": _OBJECT, "words": strings, "fields": strings, "warnings": warnings},
            {"date_field": {"type": ["string", "null"]}}
            | dict.fromkeys(("source_fields", "unsearched_fields", "keyword_fields", "date_fields"), strings),
        ),
        "SearchReply": _with_ext("Clustering", "Expansion"),
        "MultiSearchReply": _object({"responses": _list(_ref("SearchReply"))}, closed=False),
        "AsyncSearchReply": _object(
            {"is_running": _BOOLEAN, "is_partial": _BOOLEAN}, {"response": _ref("SearchReply")}, closed=False
        ),
        "Carrot2Reply": _object({"clusters": _list(_OBJECT), "info": _OBJECT}, closed=False),
        "Error": _object({"error": {"type": ["object", "string"]}, "status": _INTEGER}, closed=False),
    }


def _with_ext(clustering: str, expansion: str) -> Json:
    ext = _object({}, {"clustering": _ref(clustering), "expansion": _ref(expansion)}, closed=False)
    return _object({}, {"ext": ext}, closed=False)


def _requests(expand_options: Json) -> Json:
    clauses = {"anyOf": [_OBJECT, _list(_OBJECT)]}
    return {
        "Search": _with_ext("SearchClusterOptions", "SearchExpandOptions"),
        "ExpandRequest": _object({"q": _STRING}, {"filter": clauses, **expand_options}),
        "Carrot2Request": _object(
            {"query_hint": _STRING, "field_mapping": {"type": "object", "additionalProperties": _list(_STRING)}},
            {"search_request": _OBJECT, "algorithm": _STRING, "attributes": _OBJECT, "language": _STRING}
            | {"create_ungrouped": _BOOLEAN, "max_hits": _INTEGER},
            closed=False,
        ),
    }


def _operation(
    summary: str,
    reply: Json,
    body: Json | None = None,
    *,
    sent: str = "application/json",
    answered: str = "application/json",
) -> Json:
    responses = {
        "200": {"description": summary, "content": {answered: {"schema": reply}}},
        "default": {"description": "An error", "content": {"application/json": {"schema": _ref("Error")}}},
    }
    request = {"requestBody": {"content": {sent: {"schema": body}}}} if body else {}
    return {"summary": summary, **request, "responses": responses}


def _paths(expand_options: Json) -> Json:
    in_url = [
        {"name": name, "in": "query", "schema": schema, "explode": False} for name, schema in expand_options.items()
    ]
    words = {"name": "q", "in": "query", "required": True, "schema": _STRING}
    expansion = "Terms that expand a query, and the expanded query"
    on_index = {
        "_search": {"post": _operation("A search, clustered or expanded", _ref("SearchReply"), _ref("Search"))},
        "_msearch": {
            "post": _operation(
                "Searches, each on its own", _ref("MultiSearchReply"), _STRING, sent="application/x-ndjson"
            )
        },
        "_async_search": {"post": _operation("A search, complete at once", _ref("AsyncSearchReply"), _ref("Search"))},
        "_expand": {
            "get": _operation(expansion, _ref("Expansion")) | {"parameters": [words, *in_url]},
            "post": _operation(expansion, _ref("Expansion"), _ref("ExpandRequest")),
        },
        "_parse_query": {"post": _operation("The query for what a person typed", _ref("ParsedQuery"), _ref("Typed"))},
        "_search_with_clusters": {
            "post": _operation(
                "A search in the Carrot2 plugin's protocol", _ref("Carrot2Reply"), _ref("Carrot2Request")
            )
        },
    }
    index = {"name": "index", "in": "path", "required": True, "schema": _STRING}
    return {
        **{f"/{{index}}/{endpoint}": {"parameters": [index], **methods} for endpoint, methods in on_index.items()},
        **{f"/{endpoint}": methods for endpoint, methods in on_index.items()},
        "/_algorithms": {
            "get": _operation("The Carrot2 algorithm names accepted", _object({"algorithms": _list(_STRING)}))
        },
        "/_es_cluster/health": {"get": _operation("The proxy's state", _OBJECT)},
        "/_es_cluster/ready": {"get": _operation("The same, with 503 unless it can serve", _OBJECT)},
        "/_es_cluster/metrics": {"get": _operation("Prometheus metrics", _STRING, answered="text/plain")},
        "/_es_cluster/ui": {"get": _operation("The explorer", _STRING, answered="text/html")},
    }


@functools.cache
def document() -> Json:
    declared = (SearchClusterOptions, SearchExpandOptions, ExpandOptions, AddedTerm, Notice, Term, TermGraph, Typed)
    _, schemas = msgspec.json.schema_components(declared, ref_template="#/components/schemas/{name}")
    expand_options = schemas.pop("ExpandOptions")["properties"]
    description = "What es-cluster adds to Elasticsearch's API. Any other request is passed on untouched."
    return {
        "openapi": "3.1.0",
        "info": {"title": "es-cluster", "version": es_cluster.__version__, "description": description},
        "paths": _paths(expand_options),
        "components": {"schemas": schemas | _requests(expand_options) | _replies()},
    }
