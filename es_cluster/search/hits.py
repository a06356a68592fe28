"""A window search's reply, read into documents. This runs where the computing does."""

import contextlib
import functools
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import zip_longest
from typing import Any, Literal

from msgspec import Struct, field

from es_cluster.documents import MAX_PASSAGE, Document, read_document, read_plain_documents, values_at
from es_cluster.results import Notice
from es_cluster.search import discovery
from es_cluster.search.catalogue import Catalogue, Scopes
from es_cluster.search.steps import Failure
from es_cluster.search.wire import Json, loads

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MAX_SEARCHED = 5  # fields that a phrase is looked for in; the clause limit counts phrases times fields


class Hit(Struct, gc=False):
    index: str = field(name="_index", default="")
    id: str = field(name="_id", default="")
    score: float | None = field(name="_score", default=None)
    routing: str | None = field(name="_routing", default=None)
    source: Json = field(name="_source", default_factory=dict)
    fields: dict[str, list[Any]] | None = None
    highlight: dict[str, list[str]] | None = None

    @property
    def key(self) -> tuple[str, str, str | None]:
        """What tells one document from another."""
        return self.index, self.id, self.routing


class Listed(Struct, omit_defaults=True, gc=False):
    """A hit as a cluster lists it."""

    index: str = field(name="_index")
    id: str = field(name="_id")
    routing: str | None = field(name="_routing", default=None)
    source: Json | None = field(name="_source", default=None)
    title: str = ""
    text: str = ""
    date: datetime | None = None

    @property
    def key(self) -> tuple[str, str, str | None]:
        return self.index, self.id, self.routing

    def add_excerpt(self, document: Document, length: int) -> None:
        """Show what was read, so that a caller need not know which fields hold it or how dates are written."""
        titles = [text[:length] for text, weight in document.passages if text and weight > 1]
        texts = [text[:length] for text, weight in document.passages if text and weight <= 1]
        self.title, self.text, self.date = " ".join(titles)[:length], "\n".join(texts)[:length], document.date


class Shards(Struct):
    total: int = 1
    failed: int = 0
    skipped: int = 0


class _Clusters(Struct):
    total: int = 0
    successful: int = 0


class _Total(Struct):
    value: int


class _Hits(Struct):
    hits: list[Hit] = []
    total: _Total | int | None = None


class Searched(Struct, kw_only=True):
    """What any search's reply says of how it went. A search that lost shards still has the status 200."""

    shards: Shards = field(name="_shards", default_factory=Shards)
    clusters: _Clusters = field(name="_clusters", default_factory=_Clusters)
    timed_out: bool = False

    def causes(self) -> list[str]:
        """Why some matches were not seen."""
        causes = [f"{self.shards.failed} of {self.shards.total} shards failed"] * bool(self.shards.failed)
        causes += ["a remote cluster did not answer in full"] * (self.clusters.successful < self.clusters.total)
        return causes + ["the search timed out"] * self.timed_out

    def gaps(self) -> list[Notice]:
        return [Notice("partial_results", f"{cause}, so some matches were not seen") for cause in self.causes()]

    def require_whole(self) -> None:
        if causes := self.causes():
            raise Failure("partial_results", causes[0])


class Found(Searched, kw_only=True):
    """What we read of a search's reply."""

    hits: _Hits

    @property
    def total(self) -> int:
        total = self.hits.total
        return max(total.value if isinstance(total, _Total) else total or 0, len(self.hits.hits))


class Plan(Struct, frozen=True, kw_only=True):
    """What a window search asked for, and so how to read its hits. Field names are paths in a hit's record."""

    catalogue: Catalogue
    sample: Literal["top", "random"]
    words: str  # the search's
    fields: Sequence[tuple[str, float]] | None  # None: discover them
    candidates: Sequence[str] | None  # where to discover them; None: anywhere
    dated: bool = False  # read the dates, rather than only name their field
    date_field: str | None = None
    vector_field: str | None = None
    language_field: str | None = None
    context_field: str | None = None
    hit_fields: Sequence[str] = ()
    # How the upstream is to hand over values:
    via: Literal["source", "stored", "highlight"] = "source"
    computed: Sequence[str] = ()  # through `fields`: aliases, runtime fields and others that are not in `_source`
    seed_field: str | None = "_seq_no"  # whose values a random order is drawn from
    notices: Sequence[Notice] = ()

    @property
    def text_paths(self) -> Sequence[str] | None:
        return self.candidates if self.fields is None else [name for name, _ in self.fields]

    @property
    def side_paths(self) -> list[str]:
        return [name for name in (self.vector_field, self.language_field, self.context_field) if name]


class Sample(Struct, frozen=True):
    """The hits that one search brought to a window."""

    positions: Sequence[int]
    total: int  # the search's matches
    whole: bool  # every one of them is there


class Window(Struct, frozen=True, kw_only=True):
    """`documents[i]` is the text of `hits[i]`. A hit stands once, however many of the samples hold it."""

    hits: Sequence[Hit]
    documents: Sequence[Document]
    samples: Sequence[Sample]  # the caller's own search comes first
    sample: Literal["top", "random"]
    seed_field: str | None
    catalogue: Catalogue
    fields: Sequence[tuple[str, float]]  # those read, with their weights
    date_field: str | None
    scopes: Scopes  # where to search for a phrase of these documents
    shards: int
    warnings: Sequence[Notice]

    @property
    def total(self) -> int:
        return self.samples[0].total

    @property
    def scores(self) -> list[float]:
        return [hit.score or 0.0 for hit in self.hits]


class Unread(Struct, frozen=True):
    """Why a window should be fetched again, differently."""

    why: Literal["unranked", "no_text", "not_in_source"]
    names: Sequence[str] = ()


def read_window(bodies: Sequence[bytes], plan: Plan, retries: frozenset[str]) -> Window | Unread:
    """`retries` are the reasons for which the caller is still willing to fetch again."""
    replies = [loads(body, Found) for body in bodies]
    hits, samples = _merged(replies)
    records = [hit.source for hit in hits]
    if plan.via != "source" or plan.computed:
        records = [{**hit.source, **(hit.fields or {}), **(hit.highlight or {})} for hit in hits]
    named = [*(name for name, _ in plan.fields or ()), *plan.side_paths]
    absent = [name for name in named if hits and not any(values_at(record, name) for record in records)]
    if absent and "not_in_source" in retries:
        return Unread("not_in_source", absent)

    anywhere = discovery.string_paths(records) if plan.text_paths is None else []
    fields = plan.fields if plan.fields is not None else discovery.prose_fields(plan.candidates or anywhere, records)
    if hits and all(name in absent for name, _ in fields):
        if "no_text" in retries:
            return Unread("no_text")
        where = f"in [{', '.join(name for name, _ in fields)}]" if fields else "that could be found"
        raise Failure("no_text", f"the hits have no text {where}; name its fields with the option [fields]")

    warnings = [*plan.notices, *dict.fromkeys(gap for found in replies for gap in found.gaps())]
    warnings += [Notice("missing_field", f"no hit has a value in [{name}]") for name in absent]
    date_field = plan.date_field or (None if plan.catalogue.fields else _evident_iso_date(hits, anywhere))
    dates = [_date_of(hit, date_field) for hit in hits] if plan.dated and date_field else []
    if dates and not any(dates):
        warnings.append(Notice("missing_field", f"no hit has a date in [{date_field}]"))
    documents = _documents(records, fields, dates, plan)
    tied = 1 < len(hits) < samples[0].total and hits[0].score == hits[-1].score
    if tied and "unranked" in retries and not _mostly_hold(documents[:20], plan.words):
        return Unread("unranked")
    if plan.via != "highlight":
        warnings += cut_texts(documents)
    return Window(
        hits=hits,
        documents=documents,
        samples=samples,
        sample=plan.sample,
        seed_field=plan.seed_field,
        catalogue=plan.catalogue,
        fields=fields,
        date_field=date_field,
        scopes=_scopes(plan.catalogue, tuple(fields)),
        shards=max(replies[0].shards.total - replies[0].shards.skipped, 1),
        warnings=warnings,
    )


def _merged(replies: Sequence[Found]) -> tuple[list[Hit], list[Sample]]:
    hits: list[Hit] = []
    samples = []
    for found in replies:
        known = {hit.key: position for position, hit in enumerate(hits)}
        positions = []
        for hit in found.hits.hits:
            positions.append(known.get(hit.key, len(hits)) if known else len(hits))
            if positions[-1] == len(hits):
                hits.append(hit)
        samples.append(Sample(positions, found.total, whole=len(positions) == found.total and not found.causes()))
    return hits, samples


@functools.lru_cache(maxsize=16)
def _scopes(catalogue: Catalogue, fields: Sequence[tuple[str, float]]) -> Scopes:
    return catalogue.scopes(catalogue.searched_as(name for name, _ in fields)[:_MAX_SEARCHED])


def _documents(
    records: Sequence[Json], fields: Sequence[tuple[str, float]], dates: Sequence[datetime | None], plan: Plan
) -> list[Document]:
    if not dates and not plan.side_paths:
        return read_plain_documents(records, fields)
    sides = {
        "vector_field": plan.vector_field,
        "language_field": plan.language_field,
        "context_field": plan.context_field,
    }
    return [read_document(record, fields, date=date, **sides) for record, date in zip_longest(records, dates)]


def _mostly_hold(documents: Sequence[Document], words: str) -> bool:
    """Whether the search was for words of the text, rather than for a value such as a log level."""
    starts = [word[:4] for word in words.lower().split()]
    texts = (" ".join(text for text, _ in document.passages).lower() for document in documents)
    return sum(any(start in text for start in starts) for text in texts) > 0.9 * len(documents)


def cut_texts(documents: Iterable[Document]) -> list[Notice]:
    cut = [len(text) for document in documents for text, _ in document.passages].count(MAX_PASSAGE)
    reason = f"only the first {MAX_PASSAGE} characters were read of {cut} long texts"
    return [Notice("text_truncated", reason)] if cut else []


def _evident_iso_date(hits: Sequence[Hit], paths: Sequence[str]) -> str | None:
    return discovery.evident_date([path for path in paths if any(map(_iso_date, values_at(hits[0].source, path)))])


def _date_of(hit: Hit, name: str) -> datetime | None:
    """A mapped date comes as epoch milliseconds. Any other field must hold ISO 8601, or seconds or milliseconds."""
    with contextlib.suppress(ValueError, OverflowError, TypeError):
        for value in (hit.fields or {}).get(name, ()):
            return _iso_date(value) or _EPOCH + timedelta(milliseconds=float(value))
        for value in values_at(hit.source, name):
            return _iso_date(value) or _EPOCH + timedelta(seconds=float(value) / (1000 if float(value) > 1e11 else 1))
    return None


def _iso_date(value: object) -> datetime | None:
    if isinstance(value, str) and value[4:5] == "-":
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(value)
    return None
