"""How the engine says no. What it does not know, it refuses: an ignored key would be a silently wrong answer."""

from collections.abc import Collection
from typing import Any

from es_cluster.search.wire import Json, error_json


class Refusal(Exception):
    def __init__(self, reason: str, kind: str = "illegal_argument_exception", status: int = 400) -> None:
        super().__init__(reason)
        self.kind, self.status = kind, status

    def reply(self) -> Json:
        return error_json(self.status, self.kind, str(self))


def unsupported(what: str) -> Refusal:
    return Refusal(
        f"the embedded engine does not support {what}; "
        "for that, put the file into Elasticsearch or OpenSearch with `es-cluster load`",
        "unsupported_operation_exception",
    )


def checked(body: object, name: str, keys: Collection[str]) -> Json:
    """`body`, if it is an object that has only these keys."""
    if not isinstance(body, dict):
        raise Refusal(f"[{name}] must be an object", "parsing_exception")
    for key in body:
        if key not in keys:
            raise unsupported(f"[{key}] in [{name}]")
    return body


def only_entry(body: object, name: str) -> tuple[str, Any]:
    if not isinstance(body, dict) or len(body) != 1:
        raise Refusal(f"[{name}] must be an object with one key", "parsing_exception")
    return next(iter(body.items()))
