"""JSON on the wire. What belongs to the caller or the upstream comes out value for value as it went in."""

import json
import re
import secrets
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from msgspec import Raw

from es_cluster.search.steps import Failure, Reply

T = TypeVar("T")
Json = dict[str, Any]

MAX_DEPTH = 200  # of objects and arrays; the engines stop at about 30 nested queries

_ESCAPE = re.compile(r"(\\ud[89ab]..\\ud[c-f]..|\\\\)|\\ud[89a-f]..", re.IGNORECASE)
_HIDDEN_ESCAPE = b"\\/" + secrets.token_hex(8).encode()


class _Number(float):
    """A float that remembers its spelling, which may have more digits than a float holds."""

    text: str


def _number(text: str) -> float:
    number = _Number(text)
    number.text = text
    return number


def _refuse(text: str) -> None:
    raise ValueError(f"{text} is not JSON")


def _object(pairs: list[tuple[str, Any]]) -> Json:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("duplicate key")
    return found


_REQUEST = json.JSONDecoder(parse_float=_number, parse_constant=_refuse, object_pairs_hook=_object)


def read_body(body: bytes) -> Json | None:
    """A request's JSON object. None if it is anything else, which the upstream can then judge for itself."""
    try:
        value = _REQUEST.decode(body.removeprefix(BOM_UTF8).decode()) if body.strip() else {}
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict) or (body.count(b"{") + body.count(b"[") > MAX_DEPTH and _too_deep(value)):
        return None
    return value


def ndjson_pairs(body: bytes) -> list[tuple[bytes, bytes]] | None:
    """The header and the body of each item of an `_msearch`. None if its lines do not pair up."""
    *lines, unfinished = body.split(b"\n")
    for end in (-1, 0):  # a blank line is an empty header, unless it is one too many
        if len(lines) % 2 and not lines[end].strip():
            del lines[end]
    return None if unfinished or len(lines) % 2 else list(zip(lines[::2], lines[1::2], strict=True))


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        inside = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        level = [item for item in inside if isinstance(item, dict | list)]
    return bool(level)


def _encodable(value: Any) -> Any:
    if isinstance(value, _Number):
        return Raw(value.text.encode())
    if hasattr(value, "tolist"):  # numpy's numbers and arrays
        return value.tolist()
    if hasattr(value, "to_dict"):  # the clients' query builders
        return value.to_dict()
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")


_ENCODER = msgspec.json.Encoder(enc_hook=_encodable)


def dumps(value: Any) -> bytes:
    try:
        return _ENCODER.encode(value)
    except UnicodeEncodeError:  # half of a surrogate pair, which only an escape can spell
        if isinstance(value, str):
            return json.dumps(value).encode()
        if isinstance(value, Mapping):
            return b"{" + b",".join(dumps(key) + b":" + dumps(item) for key, item in value.items()) + b"}"
        return b"[" + b",".join(map(dumps, value)) + b"]"


def loads(body: bytes | Raw, kind: type[T]) -> T:
    """Read a reply for our own use. An index can hold half a surrogate pair; it is read as U+FFFD."""
    try:
        try:
            return msgspec.json.decode(body, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError):
            text = bytes(body).decode(errors="replace")
            lenient = msgspec.json.Decoder(kind, float_hook=float)  # which reads 1e400 as infinity
            return lenient.decode(_ESCAPE.sub(lambda found: found[1] or "\ufffd", text))
    except (msgspec.DecodeError, RecursionError):
        raise Failure("bad_reply", "the upstream's reply is not the JSON that a search engine sends") from None


def members(body: bytes | Raw) -> dict[str, Raw]:
    """An object's values, byte for byte. Raises ValueError if it is no object."""
    try:
        return msgspec.json.decode(body, type=dict[str, Raw])
    except msgspec.DecodeError:
        hidden = msgspec.json.decode(_hide_escapes(body), type=dict[str, Raw])
        return {key: _show_escapes(value) for key, value in hidden.items()}


def elements(body: bytes | Raw) -> list[Raw]:
    """An array's values, byte for byte. Raises ValueError if it is no array."""
    try:
        return msgspec.json.decode(body, type=list[Raw])
    except msgspec.DecodeError:
        return [_show_escapes(value) for value in msgspec.json.decode(_hide_escapes(body), type=list[Raw])]


def _hide_escapes(body: bytes | Raw) -> bytes:
    """msgspec rejects half a surrogate pair even in a value that it only skips."""
    return bytes(body).replace(b"\\u", _HIDDEN_ESCAPE)


def _show_escapes(value: Raw) -> Raw:
    return Raw(bytes(value).replace(_HIDDEN_ESCAPE, b"\\u"))


def with_ext(body: bytes | Raw, ext: Mapping[str, Any]) -> bytes:
    """A search reply with our keys added to its `ext`."""
    reply = members(body)
    return dumps({**reply, "ext": {**(members(reply["ext"]) if "ext" in reply else {}), **ext}} if ext else reply)


def error_json(status: int, type: str, reason: str) -> Json:
    """An error in Elasticsearch's shape."""
    cause = {"type": type, "reason": reason}
    return {"error": {"root_cause": [cause], **cause}, "status": status}


def error_reply(status: int, type: str, reason: str) -> Reply:
    return Reply(status, dumps(error_json(status, type, reason)))


def reason_of(reply: Reply) -> str:
    """The most telling sentence of an upstream error."""
    error = (read_body(reply.body) or {}).get("error")
    if isinstance(error, dict):
        causes = error.get("root_cause")
        error = (causes[0] if isinstance(causes, list) and causes and isinstance(causes[0], dict) else error).get(
            "reason"
        )
    return (error if isinstance(error, str) else reply.body.decode(errors="replace"))[:500]


class Refused(Failure):
    """The upstream answered one of our extra requests with an error."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(
            "upstream_error", f"the upstream answered an extra search with {reply.status}: {reason_of(reply)}"
        )
        self.reply = reply
