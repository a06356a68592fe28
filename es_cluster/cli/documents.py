"""For commands that take a file of documents: its flags, and the embedded engine over it."""

import argparse
import contextlib
import gc
import re
from collections.abc import Iterator
from pathlib import Path

from es_cluster import files
from es_cluster.cli.flags import count
from es_cluster.cli.terminal import Stop, complain, progress

# The languages that Elasticsearch, OpenSearch and the embedded engine can all stem.
ANALYZERS = (
    *("standard", "arabic", "danish", "dutch", "english", "finnish", "french", "german", "greek", "hungarian"),
    *("italian", "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish", "turkish"),
)


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading a file (JSON, CSV or plain lines, perhaps gzipped)").add_argument
    add(
        "--analyzer",
        choices=ANALYZERS,
        default="standard",
        metavar="LANGUAGE",
        help='Such as english, so that "spill" finds "spills". Default: whole words, in any language.',
    )
    add("--id-field", metavar="FIELD", help="The field that holds each document's id. Default: _id or id.")
    add("--new-ids", action="store_true", help="Use no field as the id.")
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="How to read a date such as 01/02/03.")
    add("--as-date", action="append", default=[], metavar="FIELD", help="Read a field as dates. Repeatable.")
    add("--as-text", action="append", default=[], metavar="FIELD", help="Keep a field as written. Repeatable.")
    add("--encoding", default=files.Reading().encoding, metavar="NAME", help="Such as cp1252. Default: UTF-8.")
    add("--separator", type=_separator, metavar="CHAR", help="Between cells. Default: found among , ; | and tab.")
    add("--header-line", type=count, metavar="N", help="The line that names the columns. Default: found.")
    add("--columns", metavar="A,B", help="Names for the columns of a table that has no header.")


def _separator(text: str) -> str:
    text = "\t" if text in ("tab", "\\t") else text
    if len(text) != 1 or text in '"\r\n':
        raise argparse.ArgumentTypeError("give one character that is not a quote, or `tab`")
    return text


def _reading(args: argparse.Namespace) -> files.Reading:
    return files.Reading(
        encoding=args.encoding,
        separator=args.separator,
        header_line=args.header_line,
        columns=tuple(name.strip() for name in args.columns.split(",")) if args.columns else (),
        date_order=args.date_order,
        as_date=tuple(args.as_date),
        as_text=tuple(args.as_text),
        id_field=args.id_field,
        new_ids=args.new_ids,
    )


def warn_of_unused_flags(args: argparse.Namespace) -> None:
    """For a command that was given no file. `--date-order` also serves `--from` and `--to`."""
    if args.analyzer != "standard" or _reading(args) != files.Reading(date_order=args.date_order):
        complain("warning", "--analyzer and the other flags for reading a file have no effect without --file")


def read(path: Path, args: argparse.Namespace) -> files.DocumentFile:
    if args.id_field and args.new_ids:
        raise Stop("give --id-field or --new-ids, not both")
    with progress(f"Checking {path.name}"):
        file = files.read(path, _reading(args))
    for note in file.notes:
        complain("note", f"{path}: {note}")
    return file


def index_name(given: str | None, path: Path) -> str:
    """The name of one index, never a pattern or a list. By default it is made from the file's."""
    if given is None:
        return re.sub(r"\W+", "-", path.name.partition(".")[0].lower()).strip("-_") or "documents"
    if given != given.lower() or given in (".", "..") or not re.fullmatch(r'(?![-_+])[^\\/*?"<>|,#:\s]{1,255}', given):
        raise Stop(
            f"[{given}] cannot name an index: use lower case, "
            'no spaces, none of \\ / * ? " < > | , # : and no - _ + at the start'
        )
    return given


@contextlib.contextmanager
def embedded_engine(file: files.DocumentFile, name: str, analyzer: str) -> Iterator[str]:
    """Index the documents in memory, and yield the URL at which they can be searched."""
    from es_cluster import embedded

    with progress(f"Indexing {file.path.name}", len(file)) as advance:
        index = embedded.Index(name, file, analyzer, lambda: advance(1))
    gc.freeze()  # the documents stay for good, so the collector need not walk them in every search
    with embedded.running(index) as url:
        yield url
