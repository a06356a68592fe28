"""Times clustering by words beside warm Carrot2, from raw text to labelled clusters, on one core.

    python -m benchmarks.speed DATA_DIR [--plot FILE]

DATA_DIR holds `ambient`, `agnews-spans` and `reuters21578`. The sides take turns on each list. No document that
is timed was among those that warmed them, and each side gets its documents freshly decoded from JSON.
"""

import argparse
import gc
import json
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

import es_cluster
from benchmarks.memory import peak_mb
from benchmarks.peer import carrot2
from es_cluster import api
from es_cluster.evaluation.datasets import Doc, HitList, read_lines

# Kind, documents in a list, lists timed, and whether Lingo runs: it takes a minute on 10,000.
WORK = [
    ("snippets", 100, 40, True),
    ("snippets", 1_000, 9, True),
    ("snippets", 10_000, 3, False),
    ("articles", 200, 21, True),
    ("articles", 1_000, 7, True),
    ("articles", 10_000, 1, False),
]


def pools(folder):
    """Web results, news summaries and the openings of wire stories are the snippets; whole stories the articles."""
    stories = [doc.record() for doc in read_lines(folder / "reuters21578", "docs", Doc) if len(doc.text) > 300]
    lists = [hits for name in ("ambient", "agnews-spans") for hits in read_lines(folder / name, "topics", HitList)]
    snippets = list({doc.text: doc.record() for hits in lists for doc in hits.docs}.values())
    snippets += [story | {"text": story["text"][:160]} for story in stories[: 13_000 - len(snippets)]]
    return {"snippets": snippets, "articles": stories}


def ours(records, query=""):
    before = time.perf_counter()
    es_cluster.cluster(records, query, reading="words")
    return time.perf_counter() - before


def compare(folder):
    draw, pool = random.Random(0), pools(folder)
    searches = [
        ([doc.record() for doc in hits.docs], hits.query) for hits in read_lines(folder / "ambient", "topics", HitList)
    ]
    searched = {record["text"] for records, _ in searches for record in records}
    warming = {
        kind: [record for record in records[::5] if record["text"] not in searched] for kind, records in pool.items()
    }
    pool = {kind: [record for n, record in enumerate(records) if n % 5] for kind, records in pool.items()}
    rows = []
    gc.freeze()  # the collector need not walk the benchmark's own data
    with carrot2() as peer:
        for _ in range(300):  # compiles the JVM's hot code, and fills our caches of words
            records = draw.sample(warming["snippets"], 80) + draw.sample(warming["articles"], 20)
            ours(records), peer("STC", records), peer("Lingo", records)
        print(f"{'':<17}{'ours, ms':>10}{'STC':>10}{'Lingo':>10}{'STC/ours':>10}{'Lingo/ours':>12}")
        for kind, size, repeats, with_lingo in WORK:
            times = []
            for turn in range(repeats):
                real = (kind, size) == ("snippets", 100)  # whole results of real searches
                records, query = searches[turn] if real else (draw.sample(pool[kind], size), "")
                lingo = peer("Lingo", records, query)[0] if with_lingo else float("nan")
                times.append((ours(json.loads(json.dumps(records)), query), peer("STC", records, query)[0], lingo))
            us, stc, lingo = (1000 * statistics.median(column) for column in zip(*times, strict=True))
            line = f"{f'{size:,} {kind}':<17}{us:>10.1f}{stc:>10.1f}{lingo:>10.1f}{stc / us:>10.1f}{lingo / us:>12.1f}"
            print(line.replace("nan", "  -"), flush=True)
            rows.append((kind, size, us, stc, lingo))
    return rows


def largest(records):
    """For a new process, whose caches of words are empty, and which holds no other documents."""
    seconds = ours(records)
    peak = peak_mb()
    print(
        f"10,000 articles in a new process: {seconds:.2f} s; {peak:.0f} MB at the peak, the data and libraries included"
    )


def plot(rows, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.4), dpi=110, layout="constrained")
    for axes, kind in zip(figure.subplots(1, 2, sharey=True), ("snippets", "articles"), strict=True):
        sizes, *times = zip(*(row[1:] for row in rows if row[0] == kind), strict=True)
        for name, column in zip(("es-cluster", "Carrot2 STC", "Carrot2 Lingo"), times, strict=True):
            axes.loglog(sizes, column, "o-", label=name)
        axes.set(xlabel=kind.capitalize(), ylabel="Milliseconds" * (kind == "snippets"))
        axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DATA_DIR")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    parser.add_argument("--largest", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    api.warm_up(api.settle())
    with threadpool_limits(1):
        if args.largest:
            return largest(json.load(sys.stdin))
        rows = compare(args.folder)
    if args.plot:
        plot(rows, args.plot)
    articles = json.dumps(random.Random(1).sample(pools(args.folder)["articles"], 10_000)).encode()
    return subprocess.run(
        [sys.executable, "-m", "benchmarks.speed", args.folder, "--largest"], input=articles, check=True
    )


if __name__ == "__main__":
    main()
