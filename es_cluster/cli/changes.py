"""`--baseline`: how it is typed, and how what changed is shown."""

import argparse
from collections.abc import Iterator
from typing import Any

from es_cluster.cli import question
from es_cluster.cli.terminal import Part, Stop
from es_cluster.search.wire import Json

_COLOURS = {"new": "bold red", "growing": "bold yellow", "shrinking": "blue", "steady": "dim"}


def declare(group: Any) -> None:
    group.add_argument(
        "--baseline",
        metavar="SPAN",
        help="Say what is new, growing or shrinking since another time span: "
        "`previous` (as long as --from to --to, and just before it), one date, or FIRST..LAST.",
    )


def read_baseline(args: argparse.Namespace) -> Json:
    """The clustering options that `--baseline` stands for."""
    if args.baseline is None:
        return {}
    if args.baseline == "previous":
        if not args.start:
            raise Stop("--baseline previous is the span before the search's own, so it needs --from")
        return {"baseline": "previous"}
    first, dots, last = (part.strip() for part in args.baseline.partition(".."))
    ends = argparse.Namespace(start=first, end=last if dots else first, date_order=args.date_order)
    try:
        span = question.read_span(ends)
    except Stop:
        span = {}
    if not span:
        raise Stop(f"--baseline {args.baseline}: write previous, a date such as 2026-02, or 2026-02-01..2026-02-07")
    return {"baseline": span}


def summary(found: Json) -> str:
    """What the reply was compared with, to follow the line that says what was clustered."""
    if "baseline" not in found:
        return ""
    baseline = found["baseline"]
    ends = {key: end.removesuffix("T00:00:00.000Z") for key, end in baseline["range"].items()}
    span = [f"{word} {ends[key]}" for key, word in (("gte", "from"), ("lt", "until")) if key in ends]
    return f", against {baseline['total']:,} {' '.join(span)}"


def mark(cluster: Json) -> Iterator[Part]:
    """Such as "growing: 12 → 58"."""
    if change := cluster.get("change"):
        yield f"  {change}: {cluster['baseline_total']:,} → {cluster['estimated_total']:,}", _COLOURS[change]
