"""Which request gets which answer. No sockets here."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from es_cluster.embedded.errors import Refusal, checked, unsupported
from es_cluster.embedded.index import Index
from es_cluster.embedded.search import PARAMETERS, SHARDS, search
from es_cluster.search.request import as_list, fits
from es_cluster.search.wire import Json

# These choose among shards, copies and closed indices, or bound a wait. With one index in memory they change nothing.
_IDLE = {"preference", "routing", "search_type", "request_cache", "timeout", "allow_partial_search_results"}
_IDLE |= {"ignore_unavailable", "allow_no_indices", "expand_wildcards", "ignore_throttled", "error_trace"}
_IDLE |= {"batched_reduce_size", "ccs_minimize_roundtrips", "max_concurrent_searches", "max_concurrent_shard_requests"}


def answer(
    index: Index, method: str, path: Sequence[str], parameters: Mapping[str, str], body: bytes
) -> tuple[int, Any]:
    """The status and the JSON for a request. `path` is the URL's decoded segments."""
    try:
        return 200, _route(index, method, list(path), parameters, body)
    except Refusal as refusal:
        return refusal.status, refusal.reply()
    except RecursionError:
        return 400, Refusal("the request is nested too deeply", "parsing_exception").reply()
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:  # JSON of the wrong shape
        cause = f"[{error.args[0]}] is missing" if isinstance(error, KeyError) else error
        return 400, Refusal(f"malformed request: {cause}", "parsing_exception").reply()


def _route(index: Index, method: str, path: list[str], parameters: Mapping[str, str], body: bytes) -> Any:
    whole = f"[{method} /{'/'.join(path)}]"
    target = path.pop(0) if path and (path[0] == "_all" or not path[0].startswith("_")) else None
    reads, searches = method in ("GET", "HEAD"), method in ("GET", "POST")

    def check(*allowed: str) -> None:
        checked(dict(parameters), "the URL", {*_IDLE, "pretty", "filter_path", *allowed})
        _check_target(index, target)

    match path:
        case ["_search"] if searches:
            check(*PARAMETERS)
            return search(index, msgspec.json.decode(body or b"{}"), parameters)
        case ["_count"] if searches:
            check("q", "df", "default_operator")
            request = checked(msgspec.json.decode(body or b"{}"), "count", {"query"})
            reply = search(index, request | {"size": 0, "track_total_hits": True}, parameters)
            return {"count": reply["hits"]["total"]["value"], "_shards": SHARDS}
        case ["_msearch"] if searches:
            check()
            return _multi_search(index, body)
        case ["_field_caps"] if searches:
            check("fields")
            patterns = (
                parameters["fields"].split(",") if "fields" in parameters else msgspec.json.decode(body)["fields"]
            )
            return _field_caps(index, as_list(patterns))
        case ["_doc", name] if reads and target:
            check()
            return _document(index, name)
        case ["_mapping"] if reads:
            check()
            return {index.name: {"mappings": index.mapping}}
        case [] if method == "HEAD" and target:
            check()
            return {}
        case ["_resolve", "index", pattern] if reads:
            check()
            found = [{"name": index.name, "attributes": ["open"]}] if _names(index, pattern) else []
            return {"indices": found, "aliases": [], "data_streams": []}
        case ["_cluster", "health"] if reads:
            return {"cluster_name": "embedded", "status": "green", "timed_out": False, "number_of_nodes": 1}
        case [] if reads and not target:
            version = {"distribution": "es-cluster-embedded", "number": "8.0.0"}  # the API that it imitates
            return {"name": "embedded", "cluster_name": "embedded", "version": version}
    raise unsupported(whole)


def _names(index: Index, expression: str) -> bool:
    named = False
    for part in expression.split(","):
        if part == "_all" or fits(index.name, part.removeprefix("-")):
            named = not part.startswith("-")
    return named


def _check_target(index: Index, target: str | None) -> None:
    parts = target.split(",") if target else []
    missing = [part for part in parts if "*" not in part and not _names(index, part)]
    if missing or (target and not _names(index, target)):
        reason = f"no such index [{missing[0] if missing else target}]; the embedded engine has only [{index.name}]"
        raise Refusal(reason, "index_not_found_exception", 404)


def _multi_search(index: Index, body: bytes) -> Json:
    lines = body.removeprefix(b"\n").splitlines()
    if not lines or len(lines) % 2 or not body.endswith(b"\n"):
        raise Refusal("[_msearch] needs a header line and a body line for each search, each ending in a newline")
    responses = []
    for head, search_body in zip(lines[::2], lines[1::2], strict=True):
        header = checked(msgspec.json.decode(head.strip() or b"{}"), "msearch", {"index", *_IDLE})
        target = ",".join(as_list(header.get("index"))) or "_all"
        status, reply = answer(index, "POST", [target, "_search"], {}, search_body)
        responses.append(reply | {"status": status})
    return {"took": sum(reply.get("took", 0) for reply in responses), "responses": responses}


def _field_caps(index: Index, patterns: list[str]) -> Json:
    fields = {
        field.name: {field.type: {"type": field.type, "searchable": True, "aggregatable": field.type != "text"}}
        for pattern in patterns
        for field in index.matching(pattern)
    }
    return {"indices": [index.name], "fields": fields}


def _document(index: Index, name: str) -> Json:
    if name not in index.positions:
        raise Refusal(f"no document has the id [{name}]", "resource_not_found_exception", 404)
    return {"_index": index.name, "_id": name, "found": True, "_source": index.sources[index.positions[name]]}
