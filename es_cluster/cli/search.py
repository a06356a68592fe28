"""Search an index or a file, and print the hits' clusters.

No proxy needs to be running. With no QUERY, it clusters a random sample of the index or the time span."""

import argparse
import difflib
from pathlib import Path

from es_cluster.cli import changes, documents, flags, question, report, upstream
from es_cluster.cli.terminal import Exit, Stop, complain, print_json, progress
from es_cluster.cli.upstream import Upstream
from es_cluster.search.wire import Json

EXAMPLES = """
    es-cluster search oil --upstream http://localhost:9200 --index news
    es-cluster search trade --file news.jsonl --context "Japan Canada Brazil"
    es-cluster search earthquake --file news.jsonl --method events
    es-cluster search --file news.jsonl --from 1987-10-19 --to 1987-10-20
    es-cluster search --file news.jsonl --from 1987-10-19 --to 1987-10-20 --baseline previous
    es-cluster search --file app.log
    es-cluster search '"oil spill" -tanker' --file news.jsonl --expand -o levels=2 --csv > clusters.csv
"""


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [QUERY] (--upstream URL --index NAME | --file DOCS) [options]"
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help='Words. Also "a phrase", -word, AND, OR, pre* and field:value.')
    add("--file", type=Path, metavar="DOCS", help="Search this file, on the embedded engine.")
    add("--index", metavar="NAME", help="The index, alias or pattern to search.")
    question.declare_matching(parser)
    add("--filter", action="append", default=[], metavar="QUERY", help="Such as section:sport. Repeatable.")

    grouping = parser.add_argument_group("clustering")
    add = grouping.add_argument
    add("--context", metavar="WORDS", help="Regroup the same hits along these words or names.")
    question.declare_method(grouping)
    add("--window", metavar="N", help="Hits to cluster. Default: 200, or 1,000 for a random sample.")
    add("--fields", metavar="A,B", help="Where text is searched and read, such as title^2,text. Default: found.")
    add("--date-field", metavar="FIELD", help="For --from, --to and events. Default: the evident one.")
    changes.declare(grouping)
    add("--expand", action="store_true", help="Add related terms to the query, and cluster what it then finds.")
    question.declare_options(grouping)

    output = parser.add_argument_group("output")
    form = output.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="Print the reply that the proxy would give.")
    form.add_argument("--csv", action="store_true", help="Print a row for each hit, with its cluster.")
    output.add_argument("--titles", type=flags.count, default=3, metavar="N", help="Hits named a cluster. Default: 3.")
    output.add_argument("--size", type=flags.count, default=10, metavar="N", help="Hits on the page of --json.")
    upstream.declare(parser, "word_vectors", "collection")
    documents.declare(parser)


def run(args: argparse.Namespace) -> Exit:
    from es_cluster.search.discovery import evident_date, mapped_dates

    clustering, expansion = question.read_options(args)
    span = question.read_span(args)
    clustering |= changes.read_baseline(args)
    settings = upstream.read_settings(args)
    with upstream.cluster_or_file(args, settings) as (source, index):
        catalogue = source.catalogue(index)
        dates = mapped_dates(catalogue) if span or args.csv else []
        dated = clustering.get("date_field") or evident_date(dates)
        if span and dated not in dates:
            advice = f"give --date-field with one of {', '.join(dates)}" if dates else f"[{index}] has none"
            retype = "; --as-date FIELD reads one as dates" if args.file else ""
            raise Stop(f"--from and --to need a date field: {advice}{retype}")
        query = question.build_query(
            args, clustering.get("fields"), {"range": {dated: span}} if span else None, catalogue
        )
        page: Json = {"query": query, "size": args.size if args.json else 0, "track_total_hits": True}
        with progress("Clustering (the first time on a machine takes half a minute)"), source.explaining():
            reply = source.client(settings).search(index=index, clustering=clustering, expansion=expansion, **page)
        if not reply["hits"]["total"]["value"]:
            _explain_no_match(source, index, question.named_fields(args, clustering.get("fields")))
            if span:
                _name_the_dates(source, index, str(dated))
        if args.json:
            print_json(reply)
        elif args.csv:
            report.write_csv(source, index, reply, [*filter(None, [dated]), *clustering.get("hit_fields", ())])
        else:
            report.show(source, index, reply, titles=args.titles)
            if question.matches_any_word(args) and reply["hits"]["total"]["value"]:
                complain("note", "a match needs only one of the words; --all-words asks for all")
    return Exit.FAILED if report.report_trouble(reply) else Exit.DONE


def _explain_no_match(source: Upstream, index: str, named: list[str]) -> None:
    """The engines take a mistyped field or index pattern for one that matches nothing."""
    known = source.catalogue(index).fields
    if not known:
        complain("warning", f"[{index}] has no fields, or matches no index{source.suggest_indices()}")
    for name in named if known else ():
        if name not in known and "*" not in name and not name.startswith("_"):
            hint = "".join(f"; did you mean [{near}]?" for near in difflib.get_close_matches(name, known, n=1))
            complain("warning", f"[{index}] has no field [{name}]{hint}")


def _name_the_dates(source: Upstream, index: str, field: str) -> None:
    ends = {end: {end: {"field": field, "format": "strict_date_optional_time"}} for end in ("min", "max")}
    found = source.json("POST", [index, "_search"], {"size": 0, "aggs": ends}).get("aggregations")
    if found and found["min"]["value"] is not None:
        first, last = (found[end]["value_as_string"].partition("T")[0] for end in ends)
        complain("note", f"the dates in [{index}] run from {first} to {last}")
