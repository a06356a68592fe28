"""Reads what the library's callers give as documents."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any, cast

from es_cluster.documents import MAX_PASSAGE, TITLE_WEIGHT, Document, read_document, read_plain_documents, values_at
from es_cluster.options import ClusterOptions, OptionError, weighted_field

Record = str | Mapping[str, Any] | None
_DEFAULT_FIELDS = (("title", TITLE_WEIGHT), ("text", 1.0))


def read_records(records: Iterable[Record], options: ClusterOptions) -> list[Document]:
    """A document for each string, mapping, search hit, or row of a data frame. A missing value is an empty one."""
    if isinstance(records, str | Mapping):
        raise TypeError("`documents` must be a list of documents, not one")
    records, prose = _rows(records)
    fields = options.fields or prose
    weighted = [weighted_field(field) for field in fields] if fields else _DEFAULT_FIELDS
    dated = options.method == "events"
    if all(isinstance(record, Mapping) and isinstance(record.get("_source"), Mapping) for record in records):
        records = [cast(Mapping[str, Any], hit)["_source"] for hit in records]
    plain = not (dated or options.vector_field or options.language_field or options.context_field)
    if plain and all(type(record) is dict and "vector" not in record for record in records):
        documents = read_plain_documents(cast(list[Mapping[str, Any]], records), weighted)
    else:
        documents = [_document(record, position, weighted, options) for position, record in enumerate(records)]
    if not any(text for document in documents for text, _ in document.passages):
        _check_present(records, "fields", [name for name, _ in weighted])
    for option in ("context_field", "date_field", "language_field", "vector_field"):
        if name := getattr(options, option):
            _check_present(records, option, [name])
    return documents


def _rows(given: Any) -> tuple[list[Record], tuple[str, ...]]:
    """The records; and for a data frame with no `title` or `text`, the columns that hold several words."""
    if not hasattr(given, "columns"):
        return list(given), ()
    import narwhals

    frame = narwhals.from_native(given)
    rows: list[Any] = frame.lazy().collect().rows(named=True)
    if {"title", "text"} & set(frame.columns):
        return rows, ()

    def is_prose(column: str) -> bool:
        texts = [row[column] for row in rows if isinstance(row[column], str)]
        return sum(len(text.split(None, 3)) for text in texts) > 2 * len(texts) > 0

    return rows, tuple(column for column in frame.columns if isinstance(column, str) and is_prose(column))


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


def _check_present(records: Sequence[Record], option: str, names: Sequence[str]) -> None:
    """A field that no document has is more likely misspelt than empty."""
    mappings = [record for record in records if isinstance(record, Mapping) and record]
    if mappings and not any(name in record or name.split(".")[0] in record for record in mappings for name in names):
        keys = ", ".join(map(str, list(mappings[0])[:10]))
        raise OptionError(f"option [{option}]: no document has any of [{', '.join(names)}]; the first has [{keys}]")


def _date(record: Mapping[str, Any], field: str, position: int) -> datetime | None:
    value = next(iter(values_at(record, field)), None)
    if _is_missing(value) or value == "":
        return None
    try:
        return datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)
    except (TypeError, ValueError):
        raise ValueError(f"document {position}: [{field}] must be an ISO 8601 date, not {value!r}") from None
