"""Everything that reaches the terminal goes through here, so that no text from outside acts as markup or control."""

import contextlib
import enum
import functools
import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

# Control characters, the marks that reverse the text after them, and halves of surrogate pairs.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")  # common in logs

LOG_INTERVAL = 3  # seconds

Part = str | tuple[str, str]  # text, perhaps with its style


class Exit(enum.IntEnum):
    DONE = 0
    FAILED = 1
    WRONG_INPUT = 2
    NO_UPSTREAM = 3
    INTERRUPTED = 130


class Stop(Exception):
    """Ends the command with this message."""

    def __init__(self, message: str, code: Exit = Exit.WRONG_INPUT) -> None:
        super().__init__(message)
        self.code = code


def _inert(text: str) -> str:
    return _UNSAFE.sub(" ", _COLOUR_CODE.sub("", text)).replace("\n", " ")


def one_line(value: object) -> str:
    return " ".join(_inert(str(value)).split())


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def styled(*parts: Part) -> "Text":
    from rich.text import Text

    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((_inert(text), style) for text, style in pairs))


@functools.cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(*parts: Part, cut: bool = False, stderr: bool = False) -> None:
    """Print a line. With `cut`, one too long for the terminal ends in an ellipsis."""
    line, out = styled(*parts), console(stderr=stderr)
    if cut:
        line.truncate(out.width if out.is_terminal else 120, overflow="ellipsis")
    if stderr:
        out.print(line, soft_wrap=True)  # above any progress bar
        return
    with out.capture() as captured:  # left to write it, rich would take a closed pipe for a failure
        out.print(line, soft_wrap=True)
    print(captured.get(), end="", flush=True)


def complain(kind: str, message: str) -> None:
    colour = {"note": "cyan", "warning": "yellow"}.get(kind, "red")
    say((f"{kind}: ", f"bold {colour}"), message, stderr=True)


def print_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2)
    print_data(_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n")


def print_data(text: str) -> None:
    """Output for another program is UTF-8, whatever the terminal's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())


@contextlib.contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a bar, or a spinner if there is no total. Yields the function that advances it."""
    if not console(stderr=True).is_terminal:
        yield _logged_progress(label, total) if total else lambda _: None
        return
    from rich import progress as bars

    counts = [bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()]
    columns = [bars.SpinnerColumn(), bars.TextColumn("{task.description}", markup=False)]
    columns += counts if total else [bars.TimeElapsedColumn()]
    with bars.Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task(one_line(label), total=total)
        yield functools.partial(display.advance, task)


def _logged_progress(label: str, total: int) -> Callable[[int], None]:
    """Where there is no terminal, a line now and then."""
    done, due = 0, time.monotonic() + LOG_INTERVAL

    def advance(steps: int) -> None:
        nonlocal done, due
        done += steps
        if time.monotonic() >= due:
            say(f"{label}: {done:,} of {total:,}", stderr=True)
            due = time.monotonic() + LOG_INTERVAL

    return advance
