"""The steps that a generator in this package may ask of its driver.

A generator yields a step and is sent its outcome. If a `Fetch` or `Compute` fails, the driver throws the exception
into the generator instead: as a rule a `Failure`, or the `OptionError` that a computed function raised.
"""

from collections.abc import Awaitable, Callable, Generator, Mapping, Sequence
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeAlias, TypeVar

from msgspec import Struct

from es_cluster.options import Resources

T = TypeVar("T")
P = ParamSpec("P")


class Failure(Exception):
    """We cannot do what was asked. The caller gets its hits, and this as the `error` under our key."""

    def __init__(self, type: str, reason: str) -> None:
        super().__init__(type, reason)
        self.type = type
        self.reason = reason

    def as_json(self) -> dict[str, str]:
        return {"type": self.type, "reason": self.reason}


class TooLarge(Failure):
    """A reply outgrew the byte limit. `hits` is about how many had arrived by then."""

    def __init__(self, limit: int, start: bytes) -> None:
        super().__init__("window_too_large", f"the hits hold more than the limit of {limit} bytes")
        self.limit = limit
        self.hits = start.count(b'"_id":')


class Reply(Struct, frozen=True):
    """What the upstream answered, whatever its status."""

    status: int
    body: bytes
    headers: Sequence[tuple[str, str]] = ()
    whole: bool = True  # if not, `body` is the start of a page that the driver has no room for, and will stream


class Fetch(Struct, frozen=True):
    """Make an extra read-only request, as the caller. It is a POST if it has a body. Outcome: a `Reply`."""

    path: str  # percent-encoded
    params: Mapping[str, str]
    body: bytes | None = None
    reusable: bool = False  # a reply that this caller got a moment ago will do
    optional: bool = False  # there is an answer without it, so it must not use up the deadline
    vital: bool = False  # the caller's own search needs it, so it is sent even when the driver is overloaded


class Page(Struct, frozen=True):
    """Send the caller's own search. The deadline does not apply. Outcome: a `Reply`, which may not be `whole`."""

    TOO_SLOW: ClassVar[Reply] = Reply(504, b"{}")

    path: str
    params: Mapping[str, str]
    body: bytes
    streamed: bool = False  # nothing will be added to the reply, so it need not be held
    impatient: bool = False  # the driver may give up at twice its deadline; the outcome is then `TOO_SLOW`


class Compute(Struct, frozen=True):
    """Call `function(resources, *arguments)`, perhaps in another process: all of it must pickle. Outcome: its value."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class Beside(Struct, frozen=True):
    """Send a page while other steps run. Outcome: its `Reply`, and their value if the page is a whole 200."""

    page: Page
    steps: "Steps[Any]"


class Together(Struct, frozen=True):
    """Run several generators, at once if the driver can. Outcome: the list of their values."""

    each: "Sequence[Steps[Any]]"
    large: bool = False  # each needs much memory, so they should run one after another


Step: TypeAlias = Fetch | Page | Compute | Beside | Together
Steps: TypeAlias = Generator[Step, Any, T]


async def drive(steps: Steps[T], take: Callable[[Step], Awaitable[Any]]) -> T:
    """The value of `steps`, with each step carried out by `take`. It needs an event loop only if `take` does."""
    try:
        step = next(steps)
        while True:
            try:
                outcome = await take(step)
            except Exception as error:
                if not isinstance(step, Fetch | Compute):
                    raise
                step = steps.throw(error)
            else:
                step = steps.send(outcome)
    except StopIteration as stop:
        value: T = stop.value
        return value


def compute(function: Callable[Concatenate[Resources, P], T], *arguments: P.args, **_: P.kwargs) -> Steps[T]:
    """`yield from` this for a typed `Compute`. Arguments are positional."""
    outcome: T = yield Compute(function, arguments)
    return outcome


def together(each: Sequence[Steps[T]], *, large: bool = False) -> Steps[list[T]]:
    if len(each) == 1:
        return [(yield from each[0])]
    values: list[T] = yield Together(each, large)
    return values


def done(value: T) -> Steps[T]:
    """Steps with nothing left to do."""
    yield from ()
    return value
