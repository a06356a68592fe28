"""From what the user typed to the search's query and options."""

import argparse
import contextlib
import json
import re
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from es_cluster.cli.terminal import Stop, complain
from es_cluster.files.dates import readings
from es_cluster.options import OptionError, SearchClusterOptions, SearchExpandOptions, parse, weighted_field
from es_cluster.search import syntax
from es_cluster.search.wire import Json

if TYPE_CHECKING:
    from es_cluster.search.catalogue import Catalogue

_NAMED_FLAGS = ("context", "method", "granularity", "window", "fields", "date_field")


def declare_matching(group: Any) -> None:
    add = group.add_argument
    add("--all-words", action="store_true", help="Match only documents that hold every word. Default: any.")
    add("--from", dest="start", metavar="DATE", help="The first day, month, year or moment; also now-7d.")
    add("--to", dest="end", metavar="DATE", help="The last one, itself included.")


def declare_method(group: Any) -> None:
    add = group.add_argument
    add(
        "--method",
        choices=("auto", "topics", "events", "logs"),
        help="Group by subject, news event or log statement. Default: logs for log lines, else topics.",
    )
    add("--granularity", choices=("coarse", "normal", "fine"), help="Sections, subjects (default), or stories.")


def declare_options(group: Any) -> None:
    others = ", ".join(SearchClusterOptions.__struct_fields__)
    expansions = ", ".join(SearchExpandOptions.__struct_fields__)
    group.add_argument(
        "-o",
        "--option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help=f"Any option; repeatable. VALUE is text, a list with commas, or JSON. Names: {others}; "
        f"and after `expansion.`: {expansions}.",
    )


def read_options(args: argparse.Namespace) -> tuple[Json, Json | None]:
    """The values of `ext.clustering`, and of `ext.expansion` if the search is expanded."""
    clustering: Json = {}
    expansion: Json = {}
    pairs = [(name, value) for name in _NAMED_FLAGS if (value := getattr(args, name, None)) is not None]
    for option in args.option:
        name, equals, value = option.partition("=")
        pairs.append((name.strip().replace("-", "_"), value if equals else "true"))
    for name, text in pairs:
        if name.startswith("expansion."):
            expansion |= _option(SearchExpandOptions, name.removeprefix("expansion."), text)
        else:
            clustering |= _option(SearchClusterOptions, name, text)
    parse(SearchClusterOptions, clustering)
    if not (getattr(args, "expand", False) or expansion):
        return clustering, None
    return clustering, {
        name: clustering[name] for name in ("context", "fields", "language") if name in clustering
    } | expansion


def _option(kind: type[Struct], name: str, text: str) -> Json:
    """A value is JSON, or else a string, or else a list with commas: the first of these that the option takes."""
    values: list[object] = [text, [item.strip() for item in text.split(",")]]
    if not text.startswith('"'):
        with contextlib.suppress(ValueError, RecursionError):
            values.insert(0, json.loads(text))
    errors = []
    for value in values:
        try:
            read = getattr(parse(kind, {name: value}), name)
            return {name: values[-1] if value is text and isinstance(read, tuple) else value}
        except OptionError as error:
            errors.append(error)
    raise errors[0]


def read_span(args: argparse.Namespace) -> Json:
    """The bounds of a range query. Both ends are included, to the end of the day, month or year given."""
    span = {
        key: _date(flag, text, args)
        for key, flag, text in (("gte", "--from", args.start), ("lte", "--to", args.end))
        if text
    }
    first, last = (span.get(key, "").partition("|")[0] for key in ("gte", "lte"))
    if first[:1].isdigit() and last[:1].isdigit() and first[: min(len(last), 10)] > last:
        raise Stop(f"--from {args.start} is after --to {args.end}")
    return span and span | {"format": "strict_date_optional_time"}


def _date(flag: str, text: str, args: argparse.Namespace) -> str:
    if re.fullmatch(r"now([+-]\d+[yMwdhHms]|/[yMwdhHms])*", text):
        return text
    found = readings(text, expected=True)
    meanings = {iso for order, iso in found.items() if args.date_order in (None, order)}
    if len(meanings) != 1:
        problem = "could be read in two ways" if meanings else "is not a date"
        raise Stop(f"{flag} {text} {problem}; write it as 2026-03-14, 2026-03, 2026-03-14T09:30 or now-7d")
    iso = meanings.pop()
    if re.fullmatch(r"\d{4}", text):
        return f"{text}||/y"
    if re.fullmatch(r"\d{4}-\d\d|[A-Za-z]+ \d{4}", text):
        return f"{iso[:7]}||/M"
    return iso if "T" in iso else f"{iso}||/d"


def build_query(
    args: argparse.Namespace, fields: list[str] | None, date_filter: Json | None, catalogue: "Catalogue | None" = None
) -> Json:
    """The query and the filters, read as the explorer reads its search box. Warns of a mistyped field."""
    from es_cluster.search.catalogue import Catalogue
    from es_cluster.search.typed import Typed, read_query

    def read(text: str, all_words: bool) -> Json:
        typed = Typed(q=text, operator="and" if all_words else "or", fields=tuple(fields or ()))
        found = read_query(typed, catalogue or Catalogue())
        for warning in found.warnings:
            complain("warning", warning.reason)
        return found.query

    query = read(" ".join(args.query), args.all_words)
    filters = [read(condition, False) for condition in args.filter] + ([date_filter] if date_filter else [])
    return {"bool": {"must": query, "filter": filters}} if filters else query


def matches_any_word(args: argparse.Namespace) -> bool:
    """Whether the query has several words with no operator between them, of which a document needs only one."""
    text = " ".join(args.query)
    each, every = (syntax.parse(text, all_words=flag, is_field=lambda _: True).tree for flag in (False, True))
    return not args.all_words and len(each.should) > 1 and not each.must and bool(every.must)


def named_fields(args: argparse.Namespace, fields: list[str] | None) -> list[str]:
    """The fields that `fields` speaks of."""
    return [weighted_field(field)[0] for field in fields or ()]
