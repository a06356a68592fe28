"""Reads labelled data: hit lists with their true groups."""

import gzip
from pathlib import Path
from typing import Any, TypeVar

import msgspec

Line = TypeVar("Line")


class DataError(ValueError):
    """A data folder or one of its lines is not as expected. The message says where."""


class Doc(msgspec.Struct, frozen=True):
    id: str | int = ""
    title: str | None = ""
    text: str | None = ""
    date: str | None = None
    labels: tuple[str, ...] = ()  # with none, it is clustered but not scored

    def record(self) -> dict[str, Any]:
        """What a method may see of it."""
        return {"title": self.title, "text": self.text, "date": self.date}


class HitList(msgspec.Struct, frozen=True, kw_only=True):
    id: str | int = ""
    query: str = ""
    context: str = ""
    labels: dict[str, str | None] = {}  # each true group's description
    docs: tuple[Doc, ...]

    def __post_init__(self) -> None:
        if not any(doc.labels for doc in self.docs):
            raise ValueError("no document has `labels`")


def data_file(folder: Path, name: str) -> Path | None:
    return next((path for path in (folder / f"{name}.jsonl.gz", folder / f"{name}.jsonl") if path.is_file()), None)


def data_sets(folder: Path) -> list[Path]:
    """The folder itself if it is a data set, or else those directly inside it."""
    if not folder.is_dir():
        raise DataError(f"{folder} is not a folder")
    for candidates in ([folder], sorted(folder.iterdir())):
        if found := [path for path in candidates if data_file(path, "topics") or (path / "qrels.txt").is_file()]:
            return found
    raise DataError(f"{folder} has neither topics.jsonl nor qrels.txt, nor do the folders in it")


def read_lines(folder: Path, name: str, kind: type[Line]) -> list[Line]:
    path = data_file(folder, name)
    if path is None:
        raise DataError(f"{folder} has no {name}.jsonl")
    records, decode = [], msgspec.json.Decoder(kind).decode
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    records += [decode(line)] if line.strip() else []
                except msgspec.DecodeError as error:
                    raise DataError(f"{path}, line {number}: {error}") from None
    except (OSError, EOFError, UnicodeError) as error:
        raise DataError(f"{path}: {error}") from None
    if not records:
        raise DataError(f"{path} is empty")
    return records
