"""Rerun the structural analysis of Meina's Query-Summarize graph paper on a file of dated documents.

It prints the paper's Table 2 and its synonym comparison, and plots the graphs' growth."""

import argparse
import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING

from es_cluster.cli import documents, flags
from es_cluster.cli.terminal import Exit, Stop, complain, progress, say
from es_cluster.documents import TITLE_WEIGHT, read_document, text_at

if TYPE_CHECKING:
    from es_cluster.evaluation.paper import Analysis

EXAMPLES = """
    es-cluster paper reuters.jsonl.gz --from 1987-03-09 --queries oil bank japan --synonyms crude petroleum energy
"""
_PLOT = Path("growth.png")


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="DOCS", help="Documents with `title`, `text` and `date`.")
    add("--queries", nargs="+", required=True, metavar="WORD", help="To grow graphs from. The first is also searched.")
    add("--synonyms", nargs="+", default=[], metavar="WORD", help="Words whose graphs to compare with the first's.")
    add("--from", dest="start", default="", metavar="DATE", help="Where the time span begins, as 1987-03-09.")
    add("--initial-seed", type=flags.count, default=15, metavar="N", help="The paper's InitialSeed. Default: 15.")
    add("--plot", type=Path, metavar="FILE", help=f"Needs matplotlib. Default: {_PLOT}, if that is not taken.")
    documents.declare(parser)


def run(args: argparse.Namespace) -> Exit:
    from es_cluster.evaluation.paper import SIZES, analyse_graphs, plot_growth

    if not args.plot and _PLOT.exists():
        raise Stop(f"{_PLOT} exists; name another file with --plot, or this one to replace it")
    sources = sorted((record.source for record in documents.read(args.file, args)), key=lambda s: text_at(s, "date"))
    collection = [read_document(source, [("title", TITLE_WEIGHT), ("text", 1)]) for source in sources]
    span = [
        document for document, source in zip(collection, sources, strict=True) if text_at(source, "date") >= args.start
    ]
    if len(span) < SIZES[-1]:
        raise Stop(f"the time span needs {SIZES[-1]:,} documents, and {args.file} has {len(span):,} in it")
    try:
        with progress("Growing graphs"):
            analysis = analyse_graphs(span, collection, args.queries, args.synonyms, max(args.initial_seed, 1))
        _report(analysis)
        if importlib.util.find_spec("matplotlib"):
            plot_growth(analysis, plot := args.plot or _PLOT)
            say()
            say("The growth curves are in ", (str(plot), "bold"), ".")
        else:
            complain("warning", "the growth curves were not plotted: that needs `pip install matplotlib`")
    except (LookupError, OSError, ValueError) as error:
        raise Stop(str(error)) from None
    return Exit.DONE


def _report(analysis: "Analysis") -> None:
    from es_cluster.evaluation.paper import SIZES, like_modules

    say(("Average clustering coefficient (nodes); `ts` is the time span, `random` Barabási-Albert graphs", "bold"))
    say("Documents", *(f"{name:>16}" for name in [*analysis.table, "random"]))
    for size in SIZES:
        shapes = [row[size] for row in analysis.table.values()]
        random = sum(shape.random_clustering for shape in shapes) / len(shapes)
        say(f"{size:>9}", *(f"{f'{s.clustering:.2f} ({s.nodes})':>16}" for s in shapes), f"{random:>16.2f}")
    steps = sorted(len(shape.growth) - 1 for shape in analysis.random_queries)
    by_query, by_size = analysis.size_variance()
    say()
    say(f"Growth from random words takes {steps[len(steps) // 2]} steps at the median, {steps[-1]} at most.")
    say(f"Of the variance in graph size, {by_query:.0%} goes with the query and {by_size:.0%} with the result count.")
    if analysis.synonyms:
        first = next(iter(analysis.synonyms.values()))
        say()
        say((f"{'Query':<16}  nodes  edges  modules  like the first's", "bold"))
        for word, s in analysis.synonyms.items():
            say(f"{word:<16}{s.nodes:>7}{s.edges:>7}{len(s.modules):>9}{like_modules(first, s):>18.0%}")
