"""The file of saved topics, format 1. Light to import, so that a server can check the file before it starts."""

import os
import shutil
import uuid
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from es_cluster.options import ClusterOptions, OptionError, parse

KIND, FORMAT = "es-cluster topics", 1
MAX_LABEL = 200  # characters
_MAX_BYTES = 200 << 20

_Number = Annotated[float, Meta(ge=-1e6, le=1e6)]
_Count = Annotated[int, Meta(ge=0)]


class TopicsError(ValueError):
    """Saved topics cannot be read, written or used as asked. The message says why."""


class Centre(Struct, frozen=True, kw_only=True):
    """The mean of some documents of a topic."""

    terms: dict[str, _Number]  # words, and pairs of words, that several of the documents have
    vector: bytes = b""  # a signed byte for each dimension,
    scale: _Number = 0.0  # to be multiplied by this
    least: _Number = 0.0  # the likeness to it that a document needs


class Topic(Struct, frozen=True, kw_only=True):
    """`id` never changes. `size` is the estimated number of its documents, among those that it was learnt from."""

    id: str
    label: Annotated[str, Meta(min_length=1, max_length=MAX_LABEL)]
    size: _Count
    terms: tuple[str, ...] = ()
    named_by: Literal["es-cluster", "model", "person"] = "es-cluster"
    merged: tuple[str, ...] = ()  # the ids of the topics that were merged into it
    centres: Annotated[tuple[Centre, ...], Meta(min_length=1)]

    def __repr__(self) -> str:
        return f"Topic(id={self.id!r}, label={self.label!r}, size={self.size})"


class Encoder(Struct, frozen=True):
    name: str
    probe: tuple[_Number, ...]  # its vector for a fixed sentence, by which it is known under any name


class Space(Struct, frozen=True, kw_only=True):
    """How a document becomes numbers. An update leaves this alone, so that old topics keep their documents."""

    language: str
    keep_words: tuple[str, ...] = ()
    weights: dict[str, _Number]  # of the commoner terms
    rare_weight: _Number  # of any other
    pair: _Number  # a pair of words weighs this times as much
    vector_share: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    mean: tuple[_Number, ...] = ()  # taken from each vector; empty if documents are read by their words alone


class Saved(Struct, frozen=True, kw_only=True, eq=False):
    """The whole file. It is compared and hashed by identity, so that a cache can be keyed by it."""

    kind: str = KIND
    format: int = FORMAT
    encoder: Encoder | None  # None with a `space.mean`: the documents bring their own vectors
    options: dict[str, Any]  # of `cluster()`
    documents: _Count  # how many it was learnt from
    next_id: _Count
    topics: tuple[Topic, ...]
    space: Space

    def __post_init__(self) -> None:
        for key in ("id", "label"):
            if len({getattr(topic, key) for topic in self.topics}) < len(self.topics):
                raise ValueError(f"two topics have the same {key}")
        if any(topic.id.isdecimal() and int(topic.id) >= self.next_id for topic in self.topics):
            raise ValueError("`next_id` is not above every id")
        lengths = {len(centre.vector) for topic in self.topics for centre in topic.centres}
        if (lengths | ({len(self.encoder.probe)} if self.encoder else set())) - {len(self.space.mean)}:
            raise ValueError("its vectors differ in length")

    @property
    def chosen(self) -> ClusterOptions:
        return parse(ClusterOptions, self.options)


class _Header(Struct):
    kind: object = None
    format: object = None


def read(path: str | os.PathLike[str]) -> Saved:
    """Raises `TopicsError`."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(_MAX_BYTES + 1).removeprefix(b"\xef\xbb\xbf")  # some editors add this mark
    except OSError as error:
        raise TopicsError(f"cannot read the saved topics {path}: {error.strerror}") from None
    if len(content) > _MAX_BYTES:
        raise TopicsError(f"{path} is not a file of saved topics: it is larger than {_MAX_BYTES >> 20} MB")
    try:
        header = msgspec.json.decode(content, type=_Header)
        if isinstance(header.format, int) and header.format > FORMAT:
            raise TopicsError(
                f"{path} has format {header.format}, which is newer than the format {FORMAT} that this version reads; "
                "upgrade es-cluster"
            )
        if (header.kind, header.format) != (KIND, FORMAT):
            raise TopicsError(f"{path} is not a file of saved topics: it lacks their `kind` and `format`")
        saved = msgspec.json.decode(content, type=Saved)
        parse(ClusterOptions, saved.options)
    except (msgspec.DecodeError, OptionError, UnicodeError, RecursionError) as error:
        raise TopicsError(f"{path} is broken, or is not a file of saved topics: {error}") from None
    return saved


def latest(path: str) -> Saved:
    """`read`, but it gives the same object until the file is replaced. So a server follows an update by itself."""
    try:
        status = Path(path).stat()
    except OSError:
        return read(path)
    return _read_version(path, status.st_ino, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=16)
def _read_version(path: str, *_: int) -> Saved:
    return read(path)


def write(saved: Saved, path: str | os.PathLike[str]) -> None:
    """A reader finds the old file or the new one, whole, even if this process is killed. Raises `TopicsError`."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            file.write(msgspec.json.format(msgspec.json.encode(saved), indent=1) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise TopicsError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()
