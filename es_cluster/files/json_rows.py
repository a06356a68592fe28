"""Records from JSON: one a line, an array, a wrapped list, a search reply, an index dump or a bulk file."""

import json
import math
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from es_cluster.files.source import MAX_LINE, FileError, Row, lines, quoted, suffix

_SPACE = re.compile(r"\s*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_ACTION_KEYS = {"_index", "_id", "_type", "routing", "_routing", "pipeline"}
_KEPT = {"_id": "_id", "routing": "_routing", "_routing": "_routing"}  # of an action or a hit


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        twice = next(key for key, value in pairs if record.pop(key, pairs) is pairs)
        raise ValueError(f"the key {quoted(twice)} is given twice")
    return record


def _finite(number: str) -> float:
    if math.isinf(value := float(number)):
        raise ValueError(f"the number {quoted(number)} is too large")
    return value


# Python and pandas write a missing number as NaN. `strict=False` admits raw tabs and newlines in strings.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_float=_finite, parse_constant=lambda _: None, strict=False)


def json_rows(path: Path, encoding: str) -> Iterator[Row]:
    values = _values(path, encoding)
    first, second = next(values, None), next(values, None)
    if first and not second and suffix(path) not in (".jsonl", ".ndjson"):
        values = ((first[0], value) for value in _unwrapped(first[1]))
    else:
        values = chain(filter(None, (first, second)), values)
    action: dict[str, Any] = {}
    for line, value in values:
        if isinstance(value, str):
            value = {"text": value}
        if value is None:
            continue
        if not isinstance(value, dict):
            raise FileError(f"line {line}: a document must be an object or a string, not {quoted(value)}")
        if (asked := _bulk_action(value, line)) is not None:
            action = asked
            continue
        if isinstance(value.get("_source"), dict):
            action, value = value, value["_source"]
        elif "_index" in value and isinstance(value.get("fields"), dict):  # a hit as Kibana asks for it
            action, value = value, {name: _single(found) for name, found in value["fields"].items()}
        if value:
            yield line, {name: action[key] for key, name in _KEPT.items() if key in action} | value
        action = {}


def _single(values: Any) -> Any:
    return values[0] if isinstance(values, list) and len(values) == 1 else values


def _bulk_action(value: dict[str, Any], line: int) -> dict[str, Any] | None:
    if len(value) != 1:
        return None
    [(verb, details)] = value.items()
    if not isinstance(details, dict) or not details.keys() <= _ACTION_KEYS:
        return None
    if verb in ("update", "delete"):
        raise FileError(f"line {line}: a bulk {verb} is not a document; send this file to _bulk itself")
    return details if verb in ("index", "create") else None


def _values(path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    """The top-level values, arrays opened. JSON Lines are streamed; anything else is read whole."""
    numbered = ((number, line) for number, line in enumerate(lines(path, encoding), 1) if not line.isspace())
    first = next(numbered, (1, ""))
    if first[1].lstrip().startswith("{") and first[1].rstrip().endswith("}"):
        for number, line in chain([first], numbered):
            yield from _scan(line.rstrip(), number)
        return
    parts, size = [], 0
    for line in lines(path, encoding):
        parts.append(line)
        if (size := size + len(line)) > MAX_LINE:
            raise FileError(f"JSON of more than {MAX_LINE:,} characters must be saved as JSON Lines")
    yield from _scan("".join(parts), 1)


def _scan(text: str, first_line: int) -> Iterator[tuple[int, Any]]:
    """The values in `text`, one by one, so that each knows its line."""
    line, counted, at, in_array = first_line, 0, 0, False
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        if text[at] in (",]" if in_array else ",["):
            in_array ^= text[at] != ","
            at += 1
            continue
        try:
            value, end = _DECODER.raw_decode(text, at)
            if _SURROGATE_ESCAPE.search(text, at, end):  # half an emoji, left by a cut, cannot be sent as UTF-8
                halves = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass")
                value = json.loads(halves.decode("utf-16", "replace"))
        except json.JSONDecodeError as error:
            where = f"line {first_line + error.lineno - 1}, column {error.colno}"
            there = text[error.pos : error.pos + 20].partition("\n")[0]
            cause = f"{error.msg.removesuffix(' at')} at {quoted(there) if there else 'the end of the line'}"
            raise FileError(f"{where}: not valid JSON ({cause})") from None
        except ValueError as error:
            raise FileError(f"line {line}: {error}") from None
        except RecursionError:
            raise FileError(f"line {line}: the JSON is nested too deeply") from None
        yield line, value
        at = end
    if in_array:
        raise FileError(f"line {line}: the file ends before its array does; was it cut short?")


def _unwrapped(value: Any) -> list[Any]:
    """The documents in a file that holds one value, which may be a document or a wrapper around many."""
    if not isinstance(value, dict) or any(key.lower() in ("text", "_id") and _is_scalar(value[key]) for key in value):
        return [value]
    if isinstance(hits := value.get("hits"), dict) and isinstance(hits.get("hits"), list):
        return list(hits["hits"])
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):  # pandas, orient="split"
        rows = value["data"]
        if all(isinstance(row, list) and len(row) == len(value["columns"]) for row in rows):
            return [dict(zip(map(str, value["columns"]), row, strict=True)) for row in rows]
    if isinstance(value.get("schema"), dict) and isinstance(value.get("data"), list):  # pandas, orient="table"
        return list(value["data"])
    if len(value) > 1 and all(isinstance(part, dict) and all(map(str.isdigit, part)) for part in value.values()):
        keys = dict.fromkeys(key for column in value.values() for key in column)  # pandas, orient="columns"
        return [{name: column.get(key) for name, column in value.items()} for key in keys]
    parts = list(value.values())
    if len(parts) > 1 and all(isinstance(part, dict) and part.keys() & parts[0].keys() for part in parts):
        return [{"_id": key} | part for key, part in value.items()]
    lists = dict(_lists(value, "", depth=3))
    if len(lists) > 1:
        names = " and ".join(map(quoted, list(lists)[:2]))
        raise FileError(f"both {names} could be the documents; save the one you mean as an array or as JSON Lines")
    return next(iter(lists.values()), [value])


def _is_scalar(value: object) -> bool:
    return not isinstance(value, dict | list)


def _lists(value: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    for key, part in value.items():
        if isinstance(part, list) and part and (len(value) == 1 or isinstance(part[0], dict)):
            yield prefix + key, part
        elif isinstance(part, dict) and depth:
            yield from _lists(part, f"{prefix}{key}.", depth - 1)
