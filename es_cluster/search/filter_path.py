"""Elasticsearch's `filter_path`, for the parts of a reply that the upstream does not write."""

import functools

from msgspec import Raw

from es_cluster.search.request import fits
from es_cluster.search.wire import dumps, elements, members

_Paths = frozenset[tuple[str, ...]]


def filtered(body: bytes, filter_path: str | None) -> bytes:
    """Exclusions apply first. Objects and arrays that filtering leaves empty are dropped."""
    given = [path.strip() for path in (filter_path or "").split(",") if path.strip()]
    excludes = frozenset(tuple(path[1:].split(".")) for path in given if path.startswith("-"))
    includes = frozenset(tuple(path.split(".")) for path in given if not path.startswith("-"))
    for paths, keep_matches in ((excludes, False), (includes, True)):
        if paths:
            body = _filter(body, paths, keep_matches) or b"{}"
    return body


def _filter(value: bytes, paths: _Paths, keep_matches: bool) -> bytes | None:
    if () in paths or not paths:
        return value if bool(paths) == keep_matches else None
    opening = value.lstrip()[:1]
    if opening == b"[":
        items = [Raw(item) for raw in elements(value) if (item := _filter(bytes(raw), paths, keep_matches))]
        return dumps(items) if items else None
    if opening == b"{":
        found = {key: _filter(bytes(raw), _after(paths, key), keep_matches) for key, raw in members(value).items()}
        kept = {key: Raw(item) for key, item in found.items() if item}
        return dumps(kept) if kept else None
    return None if keep_matches else value


@functools.lru_cache(maxsize=1024)
def _after(paths: _Paths, key: str) -> _Paths:
    """What is left of each path once `key` has been entered. A key with dots in it is entered part by part."""
    for part in key.split("."):
        if () in paths:
            break
        rest = set()
        for path in paths:
            while path[:1] == ("**",):
                rest.add(path)
                path = path[1:]
            if not path or fits(part, path[0]):
                rest.add(path[1:])
        paths = frozenset(rest)
    return paths
