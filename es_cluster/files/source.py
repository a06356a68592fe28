"""What the readers share: how a file is opened, what the user may say about it, and the error they raise."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

MAX_LINE = 1 << 28  # characters; a JSON array is often one line
KNOWN_NAMES = frozenset({"id", "title", "text", "date"})  # read in any letter case

DateOrder = Literal["dmy", "mdy", "ymd"]
Row = tuple[int, dict[str, Any]]  # a record, and the line on which it starts


class FileError(ValueError):
    """A file cannot be read, or could be read in two ways. The message gives the line, the cause and the fix."""


class Reading(Struct, frozen=True, kw_only=True):
    """What settles a file that is ambiguous. Each is the command-line flag of the same name."""

    encoding: str = "utf-8-sig"
    separator: str | None = None
    header_line: int | None = None
    columns: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    as_date: tuple[str, ...] = ()
    as_text: tuple[str, ...] = ()
    id_field: str | None = None
    new_ids: bool = False


def usual_name(name: str) -> str:
    return known if (known := name.strip().lower()) in KNOWN_NAMES else name


def suffix(path: Path) -> str:
    """The file's extension in lower case, under any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def lines(path: Path, encoding: str) -> Iterator[str]:
    """The file's lines, each ending in a plain newline."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding) as file:
            while line := file.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise FileError(f"a line is longer than {MAX_LINE:,} characters; save the file as JSON Lines")
                yield line.lstrip("\ufeff")  # files joined end to end keep their marks
    except UnicodeError as error:
        raise FileError(
            f"this is not {encoding.removesuffix('-sig')} text ({getattr(error, 'reason', error)}); "
            "save it as UTF-8, or name its encoding, such as --encoding cp1252 or --encoding utf-16"
        ) from None
    except (OSError, EOFError, LookupError, zlib.error) as error:
        raise FileError(getattr(error, "strerror", None) or str(error)) from None


def quoted(value: object) -> str:
    """A value as a message shows it."""
    text = str(value)
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'
