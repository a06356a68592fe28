"""Compute term similarities from a sample of an index, for `similarity: "collection"`.

Name the file that it writes in the setting `collection`. It holds words of the index, so guard it as well."""

import argparse
from pathlib import Path

from es_cluster.cli import documents, flags, upstream
from es_cluster.cli.terminal import Exit, Stop, counted, progress, say
from es_cluster.documents import read_document, text_at
from es_cluster.options import MAX_WINDOW, weighted_field

EXAMPLES = """
    es-cluster collection news.npz --upstream http://localhost:9200 --index news
    es-cluster serve --upstream http://localhost:9200 --collection news.npz
"""


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s OUTPUT (--upstream URL --index NAME | --file DOCS) [options]"
    add = parser.add_argument
    add("output", type=Path, metavar="OUTPUT", help="The file to write, such as news.npz.")
    add("--file", type=Path, metavar="DOCS", help="Read this file, not an index.")
    add("--index", metavar="NAME", help="The index, alias or pattern to sample.")
    add("--sample", type=flags.count, default=MAX_WINDOW, metavar="N", help="Documents to read, 10,000 at most.")
    add("--fields", metavar="A,B", help="Where text is read, such as title^2,text. Default: found.")
    add("--language", metavar="CODE", help="Default: detected.")
    add("--force", action="store_true", help="Replace OUTPUT if it exists.")
    upstream.declare(parser)
    documents.declare(parser)


def run(args: argparse.Namespace) -> Exit:
    from es_cluster.graph.collection import write_collection
    from es_cluster.search.discovery import candidates, prose_fields, string_paths
    from es_cluster.search.window import random_order
    from es_cluster.text.corpus import analyse

    if args.output.exists() and not args.force:
        raise Stop(f"{args.output} exists; give --force to replace it")
    if not 0 < args.sample <= MAX_WINDOW:
        raise Stop(f"--sample must be from 1 to {MAX_WINDOW:,}")
    given = [weighted_field(name.strip()) for name in args.fields.split(",")] if args.fields else []
    with upstream.cluster_or_file(args, upstream.read_settings(args)) as (source, index), progress("Sampling"):
        paths = [name for name, _ in given] or candidates(source.catalogue(index))
        search = {"query": random_order({"match_all": {}}), "size": args.sample, "_source": paths or True}
        records = [hit.get("_source", {}) for hit in source.json("POST", [index, "_search"], search)["hits"]["hits"]]
    if absent := [name for name, _ in given if not any(text_at(record, name) for record in records)]:
        raise Stop(f"no sampled document has text in [{absent[0]}]")
    fields = given or prose_fields(paths or string_paths(records), records)
    try:
        with progress("Comparing terms"):
            corpus = analyse([read_document(record, fields) for record in records], args.language)
            n_terms = write_collection(corpus, args.output)
    except (OSError, ValueError) as error:
        raise Stop(f"{args.output} was not written: {error}", Exit.FAILED) from None
    say(("Wrote ", "green"), f"{args.output}: {counted(n_terms, 'term')} from {counted(len(records), 'document')}.")
    return Exit.DONE
