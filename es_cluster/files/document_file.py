"""A file of documents. It is read twice: once to check it and type its fields, then to stream the documents."""

import contextlib
import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec

from es_cluster.files.fields import Field, Kind
from es_cluster.files.json_rows import json_rows
from es_cluster.files.source import FileError, Reading, Row, lines, quoted, suffix, usual_name
from es_cluster.files.table_rows import find_table, is_table, table_rows
from es_cluster.files.text_rows import text_rows

MAX_FIELDS = 1_000
MAX_DEPTH = 20
MAX_KEYWORD = 256  # characters; a longer string is searched by its words only
_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".parquet", ".zip", ".tar", ".bz2", ".xz", ".zst", ".pdf", ".docx", ".xml"}
_ABOUT_THE_HIT = {"_index", "_type", "_score", "_ignored", "_version", "_seq_no", "_primary_term"}
_MULTI_FIELDS = (".keyword", ".text", ".raw")
_RESERVED = {*_ABOUT_THE_HIT - {"_score"}, "_id", "_source", "_routing", "_field_names", "_doc_count", "_nested_path"}
_RESERVED |= {"_tier", "_tsid", "_feature", "_data_stream_timestamp"}
_LONGEST_ID = 512  # bytes


class Record(msgspec.Struct, frozen=True):
    id: str
    line: int
    source: dict[str, Any]
    routing: str | None = None


class DocumentFile:
    """`fields` maps each dotted path to its type. `notes` say what was skipped or assumed. Iterate for the records."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path = path
        self.notes: list[str] = []
        self.id_field: str | None = None
        self._reading = reading
        self._form = _form_of(path, reading)
        self._table = find_table(path, reading, self.notes) if self._form == "table" else None
        if self._form in ("text", "log"):
            self._reading = msgspec.structs.replace(reading, as_text=("message" if self._form == "log" else "text",))
        self._count = 0
        self._long_ids: dict[str | None, int] = {}  # for each field that could be the id, the first line of one
        settled = {name: field.settle(self.notes) for name, field in self._survey().items()}
        self.fields: dict[str, Kind] = {name: kind for name, (kind, _) in settled.items()}
        self._converters = {name: convert for name, (_, convert) in settled.items() if convert}

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Record]:
        """A record with no id gets one from its content, so that loading it again does not double it."""
        copies: Counter[str] = Counter()
        with _naming(self.path):
            for line, row in self._rows([]):
                own_id = _id_in(row, self.id_field)
                row.pop("_id", None)
                routing = row.pop("_routing", None)
                source = _mapped(row, "", self._convert, line)
                if own_id is None:
                    digest = hashlib.blake2b(msgspec.json.encode(source, order="sorted"), digest_size=10).hexdigest()
                    copies[digest] += 1
                    own_id = digest if copies[digest] == 1 else f"{digest}-{copies[digest]}"
                yield Record(own_id, line, source, None if routing in (None, "") else str(routing))

    def mapping(self, analyzer: str) -> dict[str, Any]:
        """Elasticsearch's mapping for these fields. Strings are mapped as it would map them: text, with `.keyword`."""
        exact = {"keyword": {"type": "keyword", "ignore_above": MAX_KEYWORD}}
        text = {"type": "text", "analyzer": analyzer, "fields": exact}
        return {"properties": {path: text if kind == "text" else {"type": kind} for path, kind in self.fields.items()}}

    def check_loadable(self) -> None:
        """Raise `FileError` for what the embedded engine can search but a cluster would refuse."""
        with _naming(self.path):
            for path in self.fields:
                parts = path.rstrip(".").split(".")
                if parts[0] in _RESERVED or not all(map(str.strip, parts)):
                    raise FileError(f"an index cannot have a field called {quoted(path)}; rename or remove it")
            if line := self._long_ids.get(self.id_field):
                raise FileError(f"line {line}: an id may have at most {_LONGEST_ID} bytes; give --new-ids")

    def _convert(self, path: str, value: Any, _line: int) -> Any:
        convert = self._converters.get(path)
        return convert(value) if convert else value

    def _rows(self, notes: list[str]) -> Iterator[Row]:
        encoding = self._reading.encoding
        if self._table:
            rows = table_rows(self.path, encoding, self._table, notes)
        elif self._form == "json":
            rows = json_rows(self.path, encoding)
        else:
            rows = text_rows(self.path, encoding, log=self._form == "log")
        left_out: set[str] = set()
        for line, row in rows:
            derived = {key for key in row if key in _ABOUT_THE_HIT or self._is_multi_field(key, row)}
            left_out |= derived
            yield line, {_name(key, row): value for key, value in row.items() if key not in derived}
        if left_out:
            notes.append(f"{', '.join(sorted(left_out))}: left out, as an index makes such fields itself")

    def _is_multi_field(self, key: str, row: dict[str, Any]) -> bool:
        """An export may list "message.keyword" beside "message". It is the same value, indexed another way."""
        if not key.endswith(_MULTI_FIELDS):
            return False
        parent = key.rpartition(".")[0]
        return row.get(parent) == row[key] or (key.endswith(".keyword") and parent in row)

    def _survey(self) -> dict[str, Field]:
        fields: dict[str, Field] = {}

        def see(path: str, value: Any, line: int) -> None:
            if path not in fields:
                if len(fields) == MAX_FIELDS:
                    raise FileError(f"line {line}: {quoted(path)} is one more than the limit of {MAX_FIELDS:,} fields")
                fields[path] = Field(path, line, self._reading, self._table)
            fields[path].see(value, line)

        chosen = self._reading.id_field
        names = [usual_name(chosen)] if chosen else [] if self._reading.new_ids else ["_id", "id"]
        ids: dict[str, dict[str, int]] = {name: {} for name in names}  # the line of each value
        repeats: dict[str, str] = {}
        for line, row in self._rows(self.notes):
            self._count += 1
            for name, seen in ids.items():
                if (value := _id_in(row, name)) in seen:
                    repeats.setdefault(name, f"line {line}: the {name} {quoted(value)} is also on line {seen[value]}")
                elif value is not None:
                    seen[value] = line
                    if len(value.encode()) > _LONGEST_ID:
                        self._long_ids.setdefault(name, line)
            row.pop("_id", None)
            row.pop("_routing", None)
            _mapped(row, "", see, line)
        if not fields:
            raise FileError("it holds no documents")
        self._choose_id(next((name for name, seen in ids.items() if seen), None), repeats)
        _check_nesting(fields)
        for flag, named in (("--as-date", self._reading.as_date), ("--as-text", self._reading.as_text)):
            if unknown := [name for name in named if usual_name(name) not in fields and name not in fields]:
                raise FileError(f"{flag} names {quoted(unknown[0])}, but the fields are {quoted(', '.join(fields))}")
        return fields

    def _choose_id(self, name: str | None, repeats: dict[str, str]) -> None:
        if self._reading.id_field and name is None:
            raise FileError(f"no document has the field {quoted(self._reading.id_field)} that --id-field names")
        if name not in repeats:
            self.id_field = name
        elif name == "id" and not self._reading.id_field:
            self.notes.append(f"{repeats[name]}, so every document is kept under a new id")
        else:
            raise FileError(f"{repeats[name]}; remove one, or name another field with --id-field")


def read(path: str | Path, reading: Reading | None = None) -> DocumentFile:
    """Check a file of JSON Lines, JSON, CSV or plain lines, perhaps gzipped. Any `FileError` is raised here."""
    path = Path(path)
    with _naming(path):
        if not path.is_file():
            other = path.exists() or str(path) == "-"
            raise FileError("not a file (a folder or a pipe cannot be read)" if other else "no such file")
        if suffix(path) in _OTHER_FORMATS:
            raise FileError(f"{suffix(path)} files cannot be read; save it as CSV, JSON or JSON Lines")
        return DocumentFile(path, reading or Reading())


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise FileError(f"{path}: {error}") from None


def _check_nesting(fields: dict[str, Field]) -> None:
    for path in fields:
        parts = path.split(".")
        if clash := next(filter(fields.__contains__, (".".join(parts[:n]) for n in range(1, len(parts)))), None):
            raise FileError(
                f"{quoted(clash)} is a plain value on line {fields[clash].first_line}, but has {quoted(path)} "
                f"under it on line {fields[path].first_line}; an index cannot hold both, so rename one"
            )


def _form_of(path: Path, reading: Reading) -> Literal["json", "table", "text", "log"]:
    start = next((line.lstrip() for line in lines(path, reading.encoding) if line.strip()), "")
    if not start:
        raise FileError("it holds no documents")
    if "\0" in start[:4]:
        raise FileError("this is not plain text; if it is UTF-16, give --encoding utf-16-le or utf-16-be")
    if suffix(path) in (".csv", ".tsv") or reading.columns or reading.separator or reading.header_line:
        return "table"
    if suffix(path) in (".json", ".jsonl", ".ndjson"):
        return "json"
    if re.search(r"(?i)\.log(\.[\d-]+|-\d+)?(\.gz)?$", path.name):  # rotated ones too
        return "json" if all(line.isspace() or line[0] == "{" for line in lines(path, reading.encoding)) else "log"
    if re.match(r'\{|\[\s*([{"\]]|$)', start):
        return "json"
    return "table" if is_table(path, reading) else "text"


def _name(key: str, row: dict[str, Any]) -> str:
    return key if (usual := usual_name(key)) in row else usual


def _id_in(row: dict[str, Any], name: str | None) -> str | None:
    value = row.get(name) if name else None
    if isinstance(value, dict):  # as MongoDB exports it
        value = value.get("$oid")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return (str(value).strip() or None) if isinstance(value, str | int | float) else None


def _mapped(value: Any, path: str, visit: Callable[[str, Any, int], Any], line: int, depth: int = 0) -> Any:
    """A copy of `value`, with `visit` applied to every leaf that is not null."""
    if not isinstance(value, dict | list):
        return None if value is None else visit(path, value, line)
    if depth > MAX_DEPTH:
        raise FileError(f"line {line}: {quoted(path)} is nested more than {MAX_DEPTH} deep")
    if isinstance(value, list):
        return [_mapped(item, path, visit, line, depth + 1) for item in value]
    prefix = f"{path}." if path else ""
    return {key: _mapped(item, prefix + key, visit, line, depth + 1) for key, item in value.items()}
