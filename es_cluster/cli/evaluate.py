"""Score the clustering on labelled hit lists.

DATA_DIR holds topics.jsonl (perhaps gzipped), or folders that do. docs/quality.md has the format and the scores."""

import argparse
from pathlib import Path

from es_cluster.cli import flags, question
from es_cluster.cli.terminal import Exit, Stop, complain, print_json, progress, say

EXAMPLES = """
    es-cluster evaluate my-lists
    es-cluster evaluate data --granularity coarse --json
    es-cluster evaluate data/incidents --method events -o linkage=complete
"""

_COLUMNS = ("ari", "b3", "found", "named", "label_fit", "covered", "strays_out", "clusters")


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DATA_DIR", help="A set of lists, or a folder of sets.")
    question.declare_method(parser)
    add("--context", metavar="WORDS", help="Use this context in place of each list's own.")
    add("--json", action="store_true", help="Print the scores as JSON.")
    question.declare_options(parser)
    flags.add_settings(parser, ["word_vectors"])


def run(args: argparse.Namespace) -> Exit:
    from es_cluster.evaluation.clustering import ours, score_lists
    from es_cluster.evaluation.datasets import DataError, HitList, data_file, data_sets, read_lines

    method = ours(word_vectors=args.word_vectors, **question.read_options(args)[0])
    results = {}
    try:
        for folder in data_sets(args.folder):
            if not data_file(folder, "topics") and folder != args.folder:
                complain("note", f"{folder} holds no hit lists, and is skipped")
                continue
            name, lists = folder.resolve().name, read_lines(folder, "topics", HitList)
            with progress(name, len(lists)) as advance:
                results[name] = {"lists": len(lists)} | score_lists(lists, method, advance)
    except DataError as error:
        raise Stop(str(error)) from None
    if args.json:
        print_json(results)
    else:
        _show(results)
    return Exit.DONE


def _show(results: dict[str, dict[str, float]]) -> None:
    width = max(map(len, results), default=0)
    say((f"{'':<{width}}  lists" + "".join(f"{name:>{max(len(name), 5) + 2}}" for name in _COLUMNS), "bold"))
    for name, scores in results.items():
        cells = [f"{scores[c]:.{1 if c == 'clusters' else 3}f}" if c in scores else "-" for c in _COLUMNS]
        row = "".join(f"{cell:>{max(len(c), 5) + 2}}" for c, cell in zip(_COLUMNS, cells, strict=True))
        say((f"{name:<{width}}", "cyan"), f"  {scores['lists']:>5}", row)
