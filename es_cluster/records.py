"""Reads what the library's callers give as documents."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from itertools import chain, islice
from typing import Any, cast

from es_cluster.documents import (
    MAX_PASSAGE,
    TITLE_WEIGHT,
    Document,
    read_document,
    read_plain_documents,
    read_plain_texts,
    values_at,
)
from es_cluster.options import ClusterOptions, OptionError, weighted_field

Record = str | Mapping[str, Any] | None
_DEFAULT_FIELDS = (("title", TITLE_WEIGHT), ("text", 1.0))
_FIELD_OPTIONS = ("context_field", "date_field", "language_field", "vector_field")
_BATCH = 5_000


def read_records(records: Iterable[Record], options: ClusterOptions) -> list[Document]:
    """A document for each string, mapping, search hit, or row of a data frame. A missing value is an empty one."""
    return list(chain.from_iterable(read_batches(records, options)))


def read_batches(records: Iterable[Record], options: ClusterOptions) -> Iterator[list[Document]]:
    """`read_records`, a few thousand at a time. It raises `OptionError` at the end, for a field that none has."""
    if isinstance(records, str | Mapping):
        raise TypeError("`documents` must be a list of documents, not one")
    rows, prose = _rows(records, options)
    fields = options.fields or prose
    weighted = [weighted_field(field) for field in fields] if fields else _DEFAULT_FIELDS
    unseen = {option: [name] for option in _FIELD_OPTIONS if (name := getattr(options, option))}
    unseen["fields"] = [name for name, _ in weighted]
    start, example = 0, None
    while batch := [record if type(record) is str else _source(record) for record in islice(rows, _BATCH)]:
        documents = _documents(batch, start, weighted, options)
        if any(text for document in documents for text, _ in document.passages):
            unseen.pop("fields", None)
        mappings = [record for record in batch if isinstance(record, Mapping) and record] if unseen else []
        unseen = {option: names for option, names in unseen.items() if not _has_any(mappings, names)}
        start, example = start + len(batch), example or next(iter(mappings), None)
        yield documents
    if unseen and example:  # such a field is more likely misspelt than empty
        (option, names), keys = unseen.popitem(), ", ".join(map(str, list(example)[:10]))
        raise OptionError(f"option [{option}]: no document has any of [{', '.join(names)}]; the first has [{keys}]")


def _source(record: Any) -> Any:
    """A search's hit is read by its `_source`."""
    if not isinstance(record, Mapping):
        return record
    return record["_source"] if "_source" in record and isinstance(record["_source"], Mapping) else record


def _documents(
    records: Sequence[Record], start: int, fields: Sequence[tuple[str, float]], options: ClusterOptions
) -> list[Document]:
    plain = not (options.method == "events" or options.vector_field or options.language_field or options.context_field)
    if plain and all(type(record) is dict and "vector" not in record for record in records):
        return read_plain_documents(cast(list[Mapping[str, Any]], records), fields)
    if set(map(type, records)) == {str}:
        return read_plain_texts(cast(list[str], records))
    return [_document(record, position, fields, options) for position, record in enumerate(records, start)]


def _rows(given: Any, options: ClusterOptions) -> tuple[Iterator[Record], tuple[str, ...]]:
    """The records; and for a data frame with no `title` or `text`, the columns that hold several words."""
    if not hasattr(type(given), "columns"):  # a series may have a value of that name, which its class has not
        return iter(given), ()
    import narwhals

    from es_cluster.text.shapes import count_unspaced

    frame = narwhals.from_native(given).lazy().collect()
    rows: Iterator[Any] = frame.iter_rows(named=True)
    if options.fields or {"title", "text"} & set(frame.columns):
        return rows, ()
    some = frame.gather_every(len(frame) // _BATCH + 1)

    def is_prose(column: str) -> bool:
        texts = [value for value in some.get_column(column).to_list() if isinstance(value, str)]
        return sum(max(len(text.split(None, 3)), count_unspaced([text]) // 2) for text in texts) > 2 * len(texts) > 0

    return rows, tuple(column for column in frame.columns if isinstance(column, str) and is_prose(column))


def _has_any(records: Sequence[Mapping[str, Any]], names: Sequence[str]) -> bool:
    return any(name in record or name.split(".")[0] in record for record in records for name in names)


def _is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)  # NaN and NaT
    except TypeError:  # pandas' NA is neither true nor false
        return True
    except ValueError:  # nor is an array
        return False


def _document(record: Record, position: int, fields: Sequence[tuple[str, float]], options: ClusterOptions) -> Document:
    if isinstance(record, str):
        return Document(((record[:MAX_PASSAGE], 1.0),))
    if not isinstance(record, Mapping):
        if _is_missing(record):
            return Document(())
        raise TypeError(f"document {position} must be a string or a mapping, not {type(record).__name__}")
    return read_document(
        record,
        fields,
        date=_date(record, options.date_field or "date", position) if options.method == "events" else None,
        vector_field=options.vector_field or ("vector" if "vector" in record else None),
        language_field=options.language_field,
        context_field=options.context_field,
    )


def _date(record: Mapping[str, Any], field: str, position: int) -> datetime | None:
    value: Any = next(iter(values_at(record, field)), None)
    if _is_missing(value) or value == "":
        return None
    try:
        return datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)
    except (TypeError, ValueError):
        raise ValueError(f"document {position}: [{field}] must be an ISO 8601 date, not {value!r}") from None
