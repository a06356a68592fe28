"""Put a file's documents into an index or a data stream.

The whole file is checked first. An index that holds documents is left alone unless a flag says what to do."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from es_cluster.cli import documents, upstream
from es_cluster.cli.bulk import Loader, Tally
from es_cluster.cli.terminal import Exit, Stop, complain, counted, print_json, progress, say
from es_cluster.cli.upstream import Upstream
from es_cluster.documents import text_at
from es_cluster.files import DocumentFile, Record
from es_cluster.search.wire import Json

EXAMPLES = """
    es-cluster load news.jsonl.gz --upstream http://localhost:9200 --index news --analyzer english
    es-cluster load more.csv --upstream https://localhost:9200 --user elastic --index news --append
    es-cluster load tickets.csv --check
"""
_TIMESTAMP = "@timestamp"
_USUAL_FIELD_LIMIT = 1_000


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DOCS --upstream URL --index NAME [options]"
    add = parser.add_argument
    add("file", type=Path, metavar="DOCS", help="JSON Lines, JSON, CSV or plain lines (.log, .txt), perhaps gzipped.")
    add("--index", metavar="NAME", help="The index or data stream to fill. It is made if it does not exist.")
    add("--check", action="store_true", help="Only read the file, and show its fields and first document.")
    add("--json", action="store_true", help="Print the outcome as JSON.")
    add = parser.add_argument_group("if the index holds documents").add_mutually_exclusive_group().add_argument
    add("--append", action="store_true", help="Add the new ones; overwrite and double none.")
    add("--update", action="store_true", help="Also overwrite those that have the same ids.")
    add("--replace", action="store_true", help="Delete the index first, with its mapping and aliases.")
    upstream.declare(parser)
    documents.declare(parser)


def run(args: argparse.Namespace) -> Exit:
    if args.check:
        return _check(_read(args), args.json)
    if not args.index:
        raise Stop("give --index NAME, the index to fill")
    index = documents.index_name(args.index, args.file)
    cluster = upstream.connect(args, upstream.read_settings(args))
    cluster.version()
    with cluster.explaining():
        exists = _exists(cluster, index, may_hold_documents=args.append or args.update or args.replace)
        file = _read(args)
        is_stream = _prepare(cluster, index, file, args, exists=exists)
    records = _timestamped(file) if is_stream else file

    overwrite, appends_to_stream = args.update and not is_stream, is_stream and exists and not args.replace
    loader = Loader(cluster.elasticsearch, index, overwrite=overwrite, search_for_ids=appends_to_stream)
    tally = loader.tally
    try:
        with progress(f"Loading {index}", len(file)) as advance, cluster.explaining():
            loader.send(records, advance)
    except (Stop, KeyboardInterrupt):
        complain(
            "note", f"at least {counted(tally.loaded, 'document')} got in; --append loads the rest and doubles none"
        )
        raise
    try:
        with cluster.explaining():
            cluster.elasticsearch.indices.refresh(index=index)
    except Stop as refusal:  # a login that may write need not be one that may refresh
        complain("note", f"the documents will show in searches after the index's next refresh: {refusal}")
    _summarise(index, file, tally, args.json)
    return Exit.FAILED if tally.rejected else Exit.DONE


def _read(args: argparse.Namespace) -> DocumentFile:
    """What a cluster would refuse in the file must be found here, before an old index is deleted."""
    file = documents.read(args.file, args)
    file.check_loadable()
    return file


def _exists(cluster: Upstream, index: str, *, may_hold_documents: bool) -> bool:
    if not cluster.elasticsearch.indices.exists(index=index):
        return False
    if not may_hold_documents and (held := cluster.elasticsearch.count(index=index)["count"]):
        raise Stop(
            f"[{index}] already holds {counted(held, 'document')}; give --append to add the new ones, "
            "--update to also overwrite those with the same ids, or --replace to delete the index first",
            Exit.FAILED,
        )
    return True


def _prepare(cluster: Upstream, index: str, file: DocumentFile, args: argparse.Namespace, *, exists: bool) -> bool:
    """Make the index or data stream, if that is needed. Returns whether it is a data stream."""
    from elasticsearch import BadRequestError

    indices = cluster.elasticsearch.indices
    is_stream = exists and index in cluster.resolve(index)["data_streams"]
    if not is_stream and (args.replace or not exists):
        if exists:
            indices.delete(index=index)
        try:
            indices.create(index=index, **_definition(file, args.analyzer))
            return False
        except BadRequestError as refusal:
            if "creates data streams only" not in str(refusal.body):  # as Elasticsearch's template for logs-*-* does
                raise
        is_stream, exists = True, False
    if is_stream:
        if args.update and exists:
            raise Stop(f"[{index}] is a data stream, whose documents cannot be overwritten; give --append or --replace")
        _timestamp_field(file)  # a file without one must be refused before anything is deleted
        if exists and args.replace:
            indices.delete_data_stream(name=index)
        if args.replace or not exists:
            indices.create_data_stream(name=index)
    if args.analyzer != "standard":
        whose = "takes its mapping from an index template" if is_stream else "keeps its own mapping"
        complain("warning", f"[{index}] {whose}, so --analyzer has no effect")
    return is_stream


def _timestamp_field(file: DocumentFile) -> str:
    """The field that says when each document happened. A data stream needs that as `@timestamp`."""
    dates = [name for name, kind in file.fields.items() if kind == "date"]
    if _TIMESTAMP in file.fields:
        return _TIMESTAMP
    if len(dates) == 1 or "date" in dates:
        return "date" if "date" in dates else dates[0]
    advice = f"rename one of {', '.join(dates)}" if dates else "--as-date FIELD reads a field as dates"
    raise Stop(f"{file.path}: a data stream needs a {_TIMESTAMP} for each document; {advice}")


def _timestamped(file: DocumentFile) -> Iterator[Record]:
    if (field := _timestamp_field(file)) != _TIMESTAMP:
        complain("note", f"a data stream needs a {_TIMESTAMP}, so each document's {field} is copied there")
    for record in file:
        date = None if field == _TIMESTAMP else text_at(record.source, field)
        yield replace(record, source={**record.source, _TIMESTAMP: date}) if date else record


def _definition(file: DocumentFile, analyzer: str) -> Json:
    # Each path counts with its `.keyword` and the objects above it.
    fields = sum(2 + path.count(".") for path in file.fields)
    settings = {"index.mapping.total_fields.limit": 2 * fields} if fields > _USUAL_FIELD_LIMIT else {}
    return {"mappings": file.mapping(analyzer), "settings": settings}


def _check(file: DocumentFile, as_json: bool) -> Exit:
    first = next(iter(file))
    if as_json:
        print_json({"documents": len(file), "id_field": file.id_field, "fields": file.fields, "first": first.source})
        return Exit.DONE
    say(f"{counted(len(file), 'document')}, with ids from {file.id_field or 'their content'}. The first:")
    width = max(map(len, file.fields))
    for name, kind in file.fields.items():
        say((f"  {name:<{width}}", "bold"), (f"  {kind:<7}  ", "cyan"), text_at(first.source, name)[:400], cut=True)
    return Exit.DONE


def _summarise(index: str, file: DocumentFile, tally: Tally, as_json: bool) -> None:
    if as_json:
        print_json({"index": index, "documents": len(file), **msgspec.to_builtins(tally)})
        return
    say(("Loaded ", "green"), f"{tally.loaded:,} of {counted(len(file), 'document')} into ", (index, "bold"), ".")
    if tally.overwritten:
        say(f"{tally.overwritten:,} of them took the place of one with the same id.")
    if tally.skipped:
        say(f"Skipped {tally.skipped:,} that the index already holds.")
    if tally.rejected:
        say((f"Rejected {len(tally.rejected):,}, each named above.", "red"))
