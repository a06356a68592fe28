"""From what the user typed to the search's query and options."""

import argparse
import contextlib
import json
import re
from typing import Any

from msgspec import Struct

from es_cluster.cli.terminal import Stop
from es_cluster.files.dates import readings
from es_cluster.options import OptionError, SearchClusterOptions, SearchExpandOptions, parse, weighted_field
from es_cluster.search.wire import Json

# Plain words may hold "AC/DC", "C++", "note: this" or "why?", which Lucene's syntax would refuse or misread.
_SYNTAX = re.compile(r'"[^"]*"|\b(AND|OR|NOT)\b|(?<!\S)[+-][\w"(]|(?<!\S)[^\W\d][\w.]*:[^\s/]|\w\*|\w~\d?(?!\S)')
_NAMED_FLAGS = ("context", "method", "granularity", "window", "fields", "date_field")


def declare_method(group: Any) -> None:
    add = group.add_argument
    add("--method", choices=("topics", "events"), help="Group by subject (default), or by news event.")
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


def build_query(args: argparse.Namespace, fields: list[str] | None, date_filter: Json | None) -> Json:
    words = " ".join(args.query).strip()
    operator = "and" if args.all_words else "or"
    where = {"fields": fields} if fields else {}
    query: Json
    if words in ("", "*"):
        query = {"match_all": {}}
    elif _SYNTAX.search(words):
        query = {"query_string": {"query": words, "default_operator": operator, **where}}
    else:
        query = {
            "multi_match": {
                "query": words,
                "type": "cross_fields" if args.all_words else "most_fields",
                "operator": operator,
                **where,
            }
        }
    filters = [{"query_string": {"query": condition}} for condition in args.filter] + (
        [date_filter] if date_filter else []
    )
    return {"bool": {"must": query, "filter": filters}} if filters else query


def matches_any_word(args: argparse.Namespace) -> bool:
    """Whether the query is several plain words, of which a document needs only one."""
    words = " ".join(args.query)
    return len(words.split()) > 1 and not args.all_words and not _SYNTAX.search(words)


def named_fields(args: argparse.Namespace, fields: list[str] | None) -> list[str]:
    """The fields that the query, the filters and `fields` speak of."""
    typed = re.sub(r'"[^"]*"', '""', " ".join([*args.query, *args.filter]))
    return [weighted_field(field)[0] for field in fields or ()] + re.findall(
        r"(?<![\w:.])([^\W\d][\w.]*):[^\s/]", typed
    )
