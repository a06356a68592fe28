"""The document that the methods read, and how one is drawn from a record such as a hit's `_source`."""

import math
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import repeat
from typing import Any

from msgspec import Struct, structs

from es_cluster.results import Notice

MAX_PASSAGE = 20_000  # characters read from one field; a text has shown its subject long before
MAX_CLUSTERED = 6_000_000  # characters read from a list; this bounds a worker's time and memory
TITLE_WEIGHT = 2.0


class Document(Struct, frozen=True, gc=False):
    """`passages` pair each field's text with its weight. One that weighs more than 1 is read as a title."""

    passages: tuple[tuple[str, float], ...]
    date: datetime | None = None  # always with a time zone
    vector: Sequence[float] | None = None
    language: str | None = None
    facets: tuple[str, ...] = ()  # the values of `context_field`
    span: int = 0  # with a baseline: 1 for a document of now, -1 for one of the baseline, 0 for one of both


def facet_label(value: str) -> str:
    """A value of `context_field`, as the label of its cluster."""
    return " ".join(value.split())[:100]


def by_content(documents: Sequence[Document]) -> list[int]:
    """The documents' positions in the order of a hash of their text. Any start of that order is a fair sample."""

    def key(position: int) -> tuple[object, ...]:
        each, digest = documents[position], 0
        for text, _ in each.passages:
            digest = zlib.crc32(text[:200].encode("utf-8", "replace"), digest)
        return digest, each.passages, str(each.date or ""), each.facets, each.language or "", each.span

    return sorted(range(len(documents)), key=key)


def with_usable_vectors(documents: Sequence[Document]) -> tuple[Sequence[Document], tuple[Notice, ...]]:
    """The documents, less each vector that is not a list of finite numbers of the usual length; and a warning."""
    lengths = {doc: _length(each.vector) for doc, each in enumerate(documents) if each.vector is not None}
    usual = max(Counter(filter(None, lengths.values())).items(), key=lambda item: item[::-1], default=(-1, 0))[0]
    unusable = {doc for doc, length in lengths.items() if length != usual}
    if not unusable:
        return documents, ()
    reason = f"{len(unusable)} of the vectors were left out: they are not lists of finite numbers of one length."
    kept = [structs.replace(each, vector=None) if doc in unusable else each for doc, each in enumerate(documents)]
    return kept, (Notice("unusable_vectors", reason),)


def _length(vector: Any) -> int:
    try:
        return len(vector) if 0 < math.hypot(*vector) < 1e18 else 0  # its square must fit a 32-bit float
    except (TypeError, ValueError, OverflowError):
        return 0


def values_at(record: object, path: str) -> list[Any]:
    """Every value under a dotted path, through lists of objects and through keys that themselves hold dots."""
    if isinstance(record, list | tuple):
        return [value for item in record for value in values_at(item, path)]
    if not path:
        return [] if record is None else [record]
    if not isinstance(record, Mapping):
        return []
    found = values_at(record.get(path), "")
    dot = path.find(".")
    while dot > 0:
        found += values_at(record.get(path[:dot]), path[dot + 1 :])
        dot = path.find(".", dot + 1)
    return found


def _strings_at(record: Mapping[str, Any], path: str | None) -> list[str]:
    values = values_at(record, path) if path else ()
    return [str(value) for value in values if isinstance(value, str | int | float) and value == value]  # not NaN


def text_at(record: Mapping[str, Any], path: str) -> str:
    """A field's text. The values of a list become paragraphs, so that no phrase spans two of them."""
    value = record.get(path)
    return value if isinstance(value, str) else "\n\n".join(_strings_at(record, path))


def read_plain_documents(records: Sequence[Mapping[str, Any]], fields: Sequence[tuple[str, float]]) -> list[Document]:
    """Documents with text alone. Going by field spares a Python call for each record."""
    columns = []
    for name, weight in fields:
        texts = [text if type(text := record.get(name)) is str else text_at(record, name) for record in records]
        columns.append(_passages(texts, weight))
    return list(map(Document, zip(*columns, strict=True) if columns else [()] * len(records)))


def read_plain_texts(texts: Sequence[str]) -> list[Document]:
    return list(map(Document, zip(_passages(texts, 1.0))))


def _passages(texts: Sequence[str], weight: float) -> Iterator[tuple[str, float]]:
    if max(map(len, texts), default=0) > MAX_PASSAGE:
        texts = [text[:MAX_PASSAGE] for text in texts]
    return zip(texts, repeat(weight))


def read_document(
    record: Mapping[str, Any],
    fields: Sequence[tuple[str, float]],
    *,
    date: datetime | None = None,
    vector_field: str | None = None,
    language_field: str | None = None,
    context_field: str | None = None,
) -> Document:
    """`fields` are names with weights. The caller reads the date, as only it knows how dates are stored."""
    return Document(
        passages=tuple([(text_at(record, name)[:MAX_PASSAGE], weight) for name, weight in fields]),
        date=date.replace(tzinfo=UTC) if date and date.tzinfo is None else date,
        vector=_vector_at(record, vector_field) if vector_field else None,
        language=next(iter(_strings_at(record, language_field)), None) if language_field else None,
        facets=tuple(_strings_at(record, context_field)) if context_field else (),
    )


def _vector_at(record: Mapping[str, Any], path: str) -> Sequence[float] | None:
    vector = record.get(path)
    return (values_at(record, path) or None) if vector is None else vector
