"""Put a file's documents into an index.

The whole file is checked first. An index that holds documents is left alone unless a flag says what to do."""

import argparse
from pathlib import Path

import msgspec

from es_cluster.cli import documents, upstream
from es_cluster.cli.bulk import Tally, send_all
from es_cluster.cli.terminal import Exit, Stop, complain, counted, print_json, progress, say
from es_cluster.cli.upstream import Upstream
from es_cluster.documents import text_at
from es_cluster.files import DocumentFile
from es_cluster.search.wire import Json

EXAMPLES = """
    es-cluster load news.jsonl.gz --upstream http://localhost:9200 --index news --analyzer english
    es-cluster load more.csv --upstream https://localhost:9200 --user elastic --index news --append
    es-cluster load tickets.csv --check
"""
_USUAL_FIELD_LIMIT = 1_000
_RESERVED = {"_index", "_source", "_routing", "_version", "_seq_no", "_primary_term", "_ignored", "_field_names"}
_RESERVED |= {"_id", "_type", "_doc_count", "_nested_path", "_tier", "_tsid", "_feature", "_data_stream_timestamp"}


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DOCS --upstream URL --index NAME [options]"
    add = parser.add_argument
    add("file", type=Path, metavar="DOCS", help="JSON Lines, JSON or CSV, perhaps gzipped.")
    add("--index", metavar="NAME", help="The index to fill. It is made if it does not exist.")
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
        return _check(documents.read(args.file, args), args.json)
    if not args.index:
        raise Stop("give --index NAME, the index to fill")
    index = documents.index_name(args.index, args.file)
    cluster = upstream.connect(args, upstream.read_settings(args))
    cluster.version()
    exists = _exists(cluster, index, may_hold_documents=args.append or args.update or args.replace)
    file = documents.read(args.file, args)
    if args.replace or not exists:
        definition = _definition(file, args.analyzer)
        if exists:
            cluster.json("DELETE", [index])
        cluster.json("PUT", [index], definition)
    elif args.analyzer != "standard":
        complain("warning", f"[{index}] keeps its own mapping, so --analyzer has no effect")

    tally = Tally()
    try:
        with progress(f"Loading {index}", len(file)) as advance:
            send_all(cluster, index, file, "index" if args.update else "create", tally, advance)
    except (Stop, KeyboardInterrupt):
        complain(
            "note", f"at least {counted(tally.loaded, 'document')} got in; --append loads the rest and doubles none"
        )
        raise
    try:
        cluster.json("POST", [index, "_refresh"])
    except Stop as refusal:  # a login that may write need not be one that may refresh
        complain("note", f"the documents will show in searches after the index's next refresh: {refusal}")
    _summarise(index, file, tally, args.json)
    return Exit.FAILED if tally.rejected else Exit.DONE


def _exists(cluster: Upstream, index: str, *, may_hold_documents: bool) -> bool:
    if cluster.send("HEAD", [index], expect=[404])[0] == 404:
        return False
    if not may_hold_documents and (held := cluster.json("GET", [index, "_count"])["count"]):
        raise Stop(
            f"[{index}] already holds {counted(held, 'document')}; give --append to add the new ones, "
            "--update to also overwrite those with the same ids, or --replace to delete the index first",
            Exit.FAILED,
        )
    return True


def _definition(file: DocumentFile, analyzer: str) -> Json:
    """The new index. What a cluster would refuse in it must be found here, before an old index is deleted."""
    for path in file.fields:
        parts = path.rstrip(".").split(".")
        if parts[0] in _RESERVED or not all(map(str.strip, parts)):
            raise Stop(f'{file.path}: an index cannot have a field called "{path}"; rename or remove it')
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
