"""One file's documents in memory: tantivy finds and scores them, and plain lists hold their values.

A document's *position* is its place in the file. Fields are typed as `es-cluster load` would map them.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

import tantivy
from msgspec import Struct
from tantivy import Document, FieldType, Order, Query

from es_cluster.documents import values_at
from es_cluster.embedded import words
from es_cluster.embedded.dates import stored_millis
from es_cluster.embedded.errors import Refusal
from es_cluster.files import MAX_KEYWORD, DocumentFile
from es_cluster.search.request import fits
from es_cluster.search.wire import Json

POSITION, PRESENT = "position", "present"  # tantivy's fields for a document's position, and for the fields that it has

_MAX_REMEMBERED = 50 << 20  # bytes
_ADD: dict[str, Callable[[Document, str, Any], None]] = {"keyword": Document.add_text, "double": Document.add_float}

Scored = list[tuple[int, float]]  # positions with their scores


class Field(Struct, frozen=True):
    name: str
    type: str  # Elasticsearch's name for it
    path: str  # where its values are in a source
    slot: str  # its name in tantivy, which allows fewer names


class Index:
    """`analyzer` is `standard`, or a language whose words are also stemmed. `advance` is called for each document."""

    def __init__(
        self, name: str, file: DocumentFile, analyzer: str = "standard", advance: Callable[[], object] = lambda: None
    ) -> None:
        self.name = name
        self.fields = {field.name: field for field in _fields(file)}
        self.mapping = file.mapping(analyzer)
        self._analyzer = words.analyzer(analyzer)
        self.schema = _schema(self.fields.values())
        self.ids: list[str] = []
        self.sources: list[Json] = []
        self._columns: dict[str, list[list[Any]]] = {}
        self._remembered: dict[bytes, Sequence[int]] = {}
        self._remembered_bytes = 0
        index = tantivy.Index(self.schema)
        index.register_tokenizer("words", self._analyzer)
        # One thread and a large budget make one segment, in which ties keep the file's order.
        writer = index.writer(heap_size=2_000_000_000, num_threads=1)
        for position, record in enumerate(file):
            self.ids.append(record.id if file.id_field else str(position + 1))
            self.sources.append(record.source)
            writer.add_document(self._document(position, record.source))
            advance()
        writer.commit()
        writer.wait_merging_threads()
        index.config_reader("manual")
        self._searcher = index.searcher()
        self.positions = {name: position for position, name in enumerate(self.ids)}

    def _document(self, position: int, source: Json) -> Document:
        document = Document()
        document.add_integer(POSITION, position)
        present = []
        for field in self.fields.values():
            for value in (values := values_of(field, source)):
                if field.type == "text":
                    document.add_text(field.slot, words.spaced(value))
                else:
                    _ADD.get(field.type, Document.add_integer)(document, field.slot, value)
            if values:
                present.append(field.slot)
        document.add_text(PRESENT, " ".join(present))
        return document

    def words(self, text: str) -> list[str]:
        return self._analyzer.analyze(words.spaced(text))

    def matching(self, pattern: str) -> list[Field]:
        if "*" not in pattern:
            return [self.fields[pattern]] if pattern in self.fields else []
        return [field for name, field in self.fields.items() if fits(name, pattern)]

    def count(self, query: Query) -> int:
        return int(self._searcher.search(query, 1).count)  # type: ignore[attr-defined]

    def top(self, query: Query, limit: int) -> tuple[Scored, int]:
        """The best matches, and how many there are in all."""
        result = self._searcher.search(query, max(limit, 1))
        hits = result.hits[:limit]
        positions: list[Any] = self._searcher.fast_field_values(POSITION, [address for _, address in hits])
        return list(zip(positions, [score for score, _ in hits], strict=True)), result.count  # type: ignore[attr-defined]

    def every(self, query: Query) -> Scored:
        """All matches, in the file's order."""
        return sorted(self.top(query, self.count(query))[0], key=itemgetter(0))

    def positions_of(self, query: Query) -> list[int]:
        """All matches, in the file's order, without scoring them."""
        found = self._searcher.search(query, self.count(query) or 1, False, POSITION, order=Order.Asc)
        return [int(position) for position, _ in found.hits]

    def scoring_at_least(self, query: Query, least: float) -> list[int]:
        """The matches with this score or more. They are usually few, so the best are fetched until one fails."""
        limit = max(len(self.ids) // 16, 1)
        while len(hits := self._searcher.search(query, limit, False).hits) == limit and hits[-1][0] >= least:
            limit *= 4
        found: list[Any] = self._searcher.fast_field_values(POSITION, [at for score, at in hits if score >= least])
        return found

    def remembered(self, key: bytes, find: Callable[[], Iterable[int]]) -> Sequence[int]:
        """The positions that `find` gives. A cluster's filter is sent again and again, and the index never changes."""
        if key not in self._remembered:
            found = array("I", find())
            if self._remembered_bytes > _MAX_REMEMBERED:
                self._remembered, self._remembered_bytes = {}, 0
            self._remembered[key] = found
            self._remembered_bytes += len(key) + found.itemsize * len(found)
        return self._remembered[key]

    def first(self, query: Query, limit: int) -> Query:
        """`query`, less its matches after the first `limit` in the file."""
        found = self._searcher.search(query, 1, order_by_field=POSITION, order=Order.Asc, offset=limit - 1)
        early = Query.range_query(self.schema, POSITION, FieldType.Integer, 0, found.hits[0][0])
        return query.and_must_match(Query.const_score_query(early, 0))

    def at(self, positions: Iterable[int]) -> Query:
        return Query.term_set_query(self.schema, POSITION, list(positions))

    def column(self, field: Field) -> list[list[Any]]:
        """Each document's values, for sorting and aggregating."""
        if field.type == "text":
            raise Refusal(f"[{field.name}] is a text field; sort or aggregate on [{field.name}.keyword]")
        if field.name not in self._columns:
            self._columns[field.name] = [values_of(field, source) for source in self.sources]
        return self._columns[field.name]


def values_of(field: Field, source: Json) -> list[Any]:
    """A field's values as they are indexed: dates and booleans are whole numbers."""
    if isinstance(value := source.get(field.path), str) and field.type in ("text", "keyword"):
        return [value] if field.type == "text" or len(value) <= MAX_KEYWORD else []
    values = [value for value in values_at(source, field.path) if not isinstance(value, dict)]  # such as {}
    if field.type == "text":
        return [as_text(value) for value in values]
    if field.type == "keyword":
        return [text for value in values if len(text := as_text(value)) <= MAX_KEYWORD]
    convert: Callable[[Any], Any] = stored_millis if field.type == "date" else float if field.type == "double" else int
    return [convert(value) for value in values]


def as_text(value: object) -> str:
    if isinstance(value, dict | list) or value is None:
        raise Refusal(f"expected a string, a number or a boolean, not [{value}]", "parsing_exception")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _fields(file: DocumentFile) -> Iterator[Field]:
    for number, (path, kind) in enumerate(file.fields.items()):
        yield Field(path, kind, path, f"f{number}")
        if kind == "text":
            yield Field(f"{path}.keyword", "keyword", path, f"k{number}")


def _schema(fields: Iterable[Field]) -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field(POSITION, indexed=True, fast=True)
    builder.add_text_field(PRESENT, tokenizer_name="whitespace", index_option="basic")
    for field in fields:
        if field.type == "text":
            builder.add_text_field(field.slot, tokenizer_name="words")
        elif field.type == "keyword":
            builder.add_text_field(field.slot, tokenizer_name="raw", index_option="basic")
        elif field.type == "double":
            builder.add_float_field(field.slot, indexed=True)
        else:
            builder.add_integer_field(field.slot, indexed=True)
    return builder.build()
