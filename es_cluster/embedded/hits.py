"""Putting matches in order, and writing them as hits."""

import heapq
from operator import itemgetter
from typing import Any

from msgspec import Struct

from es_cluster.embedded.dates import written
from es_cluster.embedded.errors import Refusal, checked, only_entry, unsupported
from es_cluster.embedded.index import Field, Index, Scored, values_of
from es_cluster.search.request import as_list, fits
from es_cluster.search.wire import Json

_LONG_MAX = 2**63 - 1
Ranked = list[tuple[int, float, list[Any]]]  # positions, with their scores and sort values


class SortKey(Struct, frozen=True):
    name: str
    descending: bool
    field: Field | None = None


def sort_keys(index: Index, sort: object) -> list[SortKey]:
    """Empty when the order is the usual one, by score."""
    keys = []
    for item in as_list(sort):
        name, how = (item, {}) if isinstance(item, str) else only_entry(item, "sort")
        how = checked({"order": how} if isinstance(how, str) else how, "sort", {"order", "unmapped_type"})
        order = how.get("order", "desc" if name == "_score" else "asc").lower()
        if order not in ("asc", "desc"):
            raise Refusal(f"the [order] of a sort must be [asc] or [desc], not [{order}]")
        if name not in (*index.fields, "_score", "_doc", "_seq_no", "_id") and "unmapped_type" not in how:
            raise Refusal(f"No mapping found for [{name}] in order to sort on", "query_shard_exception")
        keys.append(SortKey(name, order == "desc", index.fields.get(name)))
    return [] if keys == [SortKey("_score", True)] else keys


def ranked(index: Index, matches: Scored, keys: list[SortKey], after: list[Any] | None, limit: int) -> Ranked:
    """The first `limit` of `matches`, which come in the file's order; that breaks ties. `after` is `search_after`."""
    if after is not None and (not keys or len(after) != len(keys)):
        raise Refusal("[search_after] needs a [sort], and one value for each of its keys")
    if not keys:
        return [(position, score, []) for position, score in heapq.nlargest(limit, matches, key=itemgetter(1))]
    columns = [_sort_values(index, matches, key) for key in keys]
    for column, value in zip(columns, after or (), strict=False):
        column.append(value)  # one more row, which sorts behind every row that equals it
    order = list(range(len(columns[0])))
    for key, column in zip(reversed(keys), reversed(columns), strict=True):
        present = sorted(
            (row for row in order if column[row] is not None), key=column.__getitem__, reverse=key.descending
        )
        order = present + [row for row in order if column[row] is None]
    start = order.index(len(matches)) + 1 if after else 0
    return [(*matches[row], [column[row] for column in columns]) for row in order[start : start + limit]]


def _sort_values(index: Index, matches: Scored, key: SortKey) -> list[Any]:
    if key.name == "_score":
        return [score for _, score in matches]
    if key.name in ("_doc", "_seq_no", "_id"):
        return [index.ids[position] if key.name == "_id" else position for position, _ in matches]
    whole = key.field is None or key.field.type in ("date", "long")
    missing = (-_LONG_MAX - 1 if key.descending else _LONG_MAX) if whole else None
    if key.field is None:
        return [missing] * len(matches)
    column, pick = index.column(key.field), max if key.descending else min
    return [pick(column[position], default=missing) for position, _ in matches]


class HitWriter:
    """Writes the `_source` and `fields` that a search asks for."""

    def __init__(self, index: Index, body: Json) -> None:
        self._index = index
        source = body.get("_source", True)
        self._with_source = source is not False
        source = source if isinstance(source, dict) else {} if isinstance(source, bool) else {"includes": source}
        checked(source, "_source", {"includes", "excludes"})
        self._includes, self._excludes = as_list(source.get("includes")), as_list(source.get("excludes"))
        self._verdicts: dict[str, tuple[bool, bool]] = {}
        self._fields: list[tuple[Field, str | None]] = []
        for asked in as_list(body.get("fields")):
            asked = checked({"field": asked} if isinstance(asked, str) else asked, "fields", {"field", "format"})
            self._fields += [(field, asked.get("format")) for field in index.matching(asked["field"])]

    def write(self, position: int, score: float | None) -> Json:
        source = self._index.sources[position]
        hit: Json = {"_index": self._index.name, "_id": self._index.ids[position], "_score": score}
        if self._with_source:
            hit["_source"] = self._kept(source, "", not self._includes) if self._includes or self._excludes else source
        fields = {field.name: _shown(field, source, date_format) for field, date_format in self._fields}
        if fields := {name: values for name, values in fields.items() if values}:
            hit["fields"] = fields
        return hit

    def _kept(self, source: Json, prefix: str, included: bool) -> Json:
        kept = {}
        for key, value in source.items():
            named, excluded = self._verdict(prefix + key)
            if excluded:
                continue
            inside = included or named
            items = [
                self._kept(item, f"{prefix}{key}.", inside) if isinstance(item, dict) else item
                for item in (value if isinstance(value, list) else [value])
                if inside or isinstance(item, dict)
            ]
            items = [item for item in items if item != {}] if isinstance(value, list) or not inside else items
            if items or inside:
                kept[key] = items if isinstance(value, list) else items[0]
        return kept

    def _verdict(self, path: str) -> tuple[bool, bool]:
        if path not in self._verdicts:
            named, excluded = (
                any(fits(path, pattern) or fits(path, f"{pattern}.*") for pattern in patterns)
                for patterns in (self._includes, self._excludes)
            )
            self._verdicts[path] = named, excluded
        return self._verdicts[path]


def _shown(field: Field, source: Json, date_format: str | None) -> list[Any]:
    values = values_of(field, source)
    if field.type == "date":
        return [written(value, date_format) for value in values]
    if date_format:
        raise unsupported(f"a [format] on the {field.type} field [{field.name}]")
    return [bool(value) for value in values] if field.type == "boolean" else values
