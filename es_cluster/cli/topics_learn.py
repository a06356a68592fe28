"""`topics learn` and `topics update`: where the documents come from, and what is printed."""

import argparse
import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from es_cluster.cli import documents, flags, question, topics_namer, upstream
from es_cluster.cli.terminal import Exit, Stop, complain, counted, progress, say
from es_cluster.options import MAX_WINDOW, ClusterOptions, parse, weighted_field, written_field
from es_cluster.saved import file
from es_cluster.search.wire import Json
from es_cluster.settings import Settings

_GLANCE = 2_000  # documents of a file in which the text fields are looked for


class Found(NamedTuple):
    records: Iterable[Json]
    total: int  # that they stand for
    fields: list[str]


def declare(parser: argparse.ArgumentParser, *, first_time: bool) -> None:
    parser.usage = "%(prog)s FILE [QUERY] (--upstream URL --index NAME | --file DOCS) [options]"
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help="Read only the documents that match, as `search` does.")
    add("--file", type=Path, metavar="DOCS", help="Read this file, not an index.")
    add("--index", metavar="NAME", help="The index, alias or pattern to read.")
    question.declare_matching(parser)
    add("--date-field", dest="dated", metavar="FIELD", help="For --from and --to. Default: the evident one.")
    add("--filter", action="append", default=[], metavar="QUERY", help="Such as queue:billing. Repeatable.")
    add("--fields", metavar="A,B", help="Where text is read, such as title^2,text. Default: as before, or found.")
    add(
        "--sample", type=flags.count, default=MAX_WINDOW, metavar="N", help="Matches of a search to read; up to 10,000."
    )
    if first_time:
        add("--granularity", choices=("coarse", "normal", "fine"), help="Sections, subjects (default), or stories.")
        meaning = "An option of clustering, such as max_clusters=20. Repeatable."
        add("-o", "--option", action="append", default=[], metavar="NAME=VALUE", help=meaning)
        add("--force", action="store_true", help="Replace FILE if it exists.")
    else:
        parser.set_defaults(option=[])
    topics_namer.declare(parser)
    upstream.declare(parser, "word_vectors", "encoder")
    documents.declare(parser)


def run(args: argparse.Namespace) -> Exit:
    from es_cluster.saved.topic_set import TopicSet, learn

    settings, namer = upstream.read_settings(args), topics_namer.chosen(args)
    options = question.read_options(args)[0]
    parse(ClusterOptions, options)
    if args.action == "update":
        old = TopicSet.load(args.topics, word_vectors=settings.word_vectors, encoder=settings.encoder)
        options = old.saved.options | options
    elif args.topics.exists() and not args.force:
        raise Stop(f"{args.topics} exists; `topics update` adds to it, and --force replaces it")
    if not os.access(args.topics.absolute().parent, os.W_OK):
        raise Stop(f"cannot write {args.topics}: its folder is missing or read-only")

    with _documents(args, settings, options) as (records, total, fields), progress("Learning", total) as advance:
        records = _advancing(records, advance)
        if args.action == "update":
            new = old.update(records, fields=fields, namer=namer, total=total, progress=False)
            added = new.topics[len(old) :]
        else:
            options |= {"fields": fields, "word_vectors": settings.word_vectors, "encoder": settings.encoder}
            new = learn(records, _words(args), namer=namer, total=total, progress=False, **options)
            added = new.topics
    for warning in new.warnings:
        complain("warning", warning.reason)
    if not new.topics:
        raise Stop(f"no topics were found in {counted(total, 'document')}, so nothing was written", Exit.FAILED)
    if args.action == "update" and file.read(args.topics).topics != old.topics:
        raise Stop(f"{args.topics} was changed meanwhile, so nothing was written; run this again", Exit.FAILED)
    new.save(args.topics)
    list_topics(added)
    outcome = f"{counted(len(added), 'new topic')} from {counted(total, 'document')}"
    say(("Wrote ", "green"), f"{args.topics}: {outcome}" + (f", {len(new)} in all." if len(new) > len(added) else "."))
    return Exit.DONE


def list_topics(topics: Sequence[file.Topic]) -> None:
    if topics:
        say((f"{'id':>4} {'documents':>10}  {'label':<36}  terms", "bold"))
    for topic in topics:
        numbers, terms = f"{topic.id:>4} {topic.size:>10,}  ", ", ".join(topic.terms[:5])
        say(numbers, (f"{topic.label:<36}  ", "cyan"), (terms, "dim"), cut=True)


def text_fields(named: Sequence[str] | None, paths: Sequence[str] | None, records: Sequence[Json]) -> list[str]:
    """The fields that were `named`, if these records have text there; or else the prose among `paths`."""
    from es_cluster.documents import text_at
    from es_cluster.search.discovery import prose_fields, string_paths

    fields = list(named or (written_field(*field) for field in prose_fields(paths or string_paths(records), records)))
    names = [weighted_field(field)[0] for field in fields]
    if records and not any(text_at(record, name) for record in records for name in names):
        where = f"in [{', '.join(names)}]" if names else "that could be found"
        raise Stop(f"the documents have no text {where}; name its fields with --fields")
    return fields


def source_paths(options: Json, fields: Sequence[str]) -> list[str]:
    """What must be fetched of a document."""
    others = [options[name] for name in ("vector_field", "language_field") if options.get(name)]
    return [weighted_field(field)[0] for field in fields] + others


@contextlib.contextmanager
def _documents(args: argparse.Namespace, settings: Settings, options: Json) -> Iterator[Found]:
    """A whole file is streamed. Anything else is a search, of which the engine draws a random sample."""
    from es_cluster.search.discovery import candidates, evident_date, mapped_dates
    from es_cluster.search.window import random_order

    named, span = options.get("fields"), question.read_span(args)
    if not 0 < args.sample <= MAX_WINDOW:
        raise Stop(f"--sample must be from 1 to {MAX_WINDOW:,}")
    if args.file and not (args.query or args.filter or span or args.upstream):
        stored = documents.read(args.file, args)
        fields = text_fields(named, None, [record.source for record in islice(stored, _GLANCE)])
        yield Found((without_stray_vector(record.source, options) for record in stored), len(stored), fields)
        return
    with upstream.cluster_or_file(args, settings) as (source, index), progress("Sampling"):
        catalogue = source.catalogue(index)
        dates = mapped_dates(catalogue)
        if span and (dated := args.dated or evident_date(dates)) not in dates:
            advice = f"give --date-field with one of {', '.join(dates)}" if dates else f"[{index}] has none"
            raise Stop(f"--from and --to need a date field: {advice}")
        query = question.build_query(args, named, {"range": {dated: span}} if span else None, catalogue)
        paths = named or candidates(catalogue)
        search = {"query": random_order(query), "size": args.sample, "track_total_hits": True}
        reply = source.json("POST", [index, "_search"], search | {"_source": not paths or source_paths(options, paths)})
    if reply.get("timed_out") or reply["_shards"].get("failed"):
        raise Stop(f"some shards of [{index}] did not answer, so nothing was written", Exit.FAILED)
    if not (records := [without_stray_vector(hit.get("_source", {}), options) for hit in reply["hits"]["hits"]]):
        raise Stop("no documents match, so nothing was written", Exit.FAILED)
    yield Found(records, reply["hits"]["total"]["value"], text_fields(named, paths, records))


def without_stray_vector(record: Json, options: Json) -> Json:
    """The library takes a key `vector` for the document's embedding. Here only `vector_field` names one."""
    if "vector" not in record or options.get("vector_field"):
        return record
    return {name: value for name, value in record.items() if name != "vector"}


def _words(args: argparse.Namespace) -> str:
    """The query's plain words, which all the documents share."""
    return " ".join(word for word in " ".join(args.query).split() if ":" not in word and not word.startswith("-"))


def _advancing(records: Iterable[Json], advance: Callable[[int], None]) -> Iterator[Json]:
    remaining = iter(records)
    while batch := list(islice(remaining, 1_000)):
        yield from batch
        advance(len(batch))
