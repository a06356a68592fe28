"""A filter in a short form, for a dashboard that keeps its filters in its URL. Only the proxy reads it."""

import base64
import binascii
import zlib
from typing import Any

from es_cluster.options import OptionError
from es_cluster.search.filters import Clause
from es_cluster.search.wire import Json, dumps, read_body

KEY = "es_cluster_filter"  # no engine has such a query, so a bare cluster refuses it
MARK = KEY.encode()
SHORT = 1_000  # characters; a dashboard's URL has room for ten filters of this length, each of which it holds twice
MAX_UNPACKED = 2_000_000  # bytes, for all the packed filters of one search

# What most filters hold, which compression may then refer to. Dashboards store packed filters: never change it.
_COMMON = (
    b'{"bool":{"filter":[{"term":{"_index":""}},{"ids":{"values":["","'
    b'{"function_score":{"functions":[{"filter":"]}}]}},"weight":1},{"filter":"weight":2}],'
    b'"score_mode":"first","boost_mode":"replace","min_score":2}}'
    b'{"function_score":{"query":{"bool":{"must":{"bool":{"should":[{"constant_score":{"filter":{"multi_match":'
    b'{"query":"","fields":["title","text","message"],"lenient":true,"type":"phrase"}},"boost":0.'
    b'}},{"constant_score":{"filter":{"bool":{"must_not":[{"multi_match":{"query":"'
)


def pack(clause: Clause) -> Json:
    compressor = zlib.compressobj(9, zdict=_COMMON)
    packed = compressor.compress(dumps(clause)) + compressor.flush()
    return {KEY: {"packed": base64.urlsafe_b64encode(packed).rstrip(b"=").decode()}}


def unpacked(body: Json) -> Json:
    """A search with each packed filter replaced by its clause; the same object if it has none. Raises `OptionError`."""
    room = MAX_UNPACKED

    def walk(value: Any) -> Any:
        nonlocal room
        if isinstance(value, list):
            return [walk(item) for item in value]
        if not isinstance(value, dict):
            return value
        content = value.get(KEY)
        if len(value) == 1 and isinstance(content, dict) and "packed" in content:
            clause, size = _unpack(content["packed"], room)
            room -= size
            return clause
        return {key: walk(item) for key, item in value.items()}

    result: Json = walk(body)
    return body if room == MAX_UNPACKED else result


def _unpack(packed: object, room: int) -> tuple[Json, int]:
    """The clause, and its size in bytes."""
    decompressor = zlib.decompressobj(zdict=_COMMON)
    try:
        text = decompressor.decompress(base64.urlsafe_b64decode(f"{packed}=="), room + 1)
    except (binascii.Error, ValueError, zlib.error):
        text = b""
    if len(text) > room:
        raise OptionError(f"[{KEY}]: the packed filters of one search may stand for at most {MAX_UNPACKED} bytes")
    if not decompressor.eof or not (clause := read_body(text)):
        raise OptionError(f"[{KEY}]: the packed filter is damaged or cut short; remove it, and choose the topic again")
    return clause, len(text)
