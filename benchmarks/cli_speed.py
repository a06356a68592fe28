"""Times the command line's start, reading a file, `load` and the embedded engine, on a file and on ten copies of it.

    python -m benchmarks.cli_speed DOCS [--upstream URL]

DOCS needs the fields `title`, `text` and `date`. With --upstream, a scratch index is made there and deleted.
"""

import argparse
import gc
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from es_cluster import embedded, files
from es_cluster.client import Connection
from es_cluster.embedded.search import search

COMMAND = [sys.executable, "-m", "es_cluster"]


def timed(label, work, repeats=1):
    """Prints the median wall-clock and CPU time of `work`, its child processes included."""

    def cpu():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(repeats):
        started = time.perf_counter(), cpu()
        result = work()
        times.append((time.perf_counter() - started[0], cpu() - started[1]))
    wall, used = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    print(f"  {label:<34}{wall:>10.1f} ms{used:>10.1f} ms CPU", flush=True)
    return result


def command(*arguments):
    return lambda: subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)


def searches(words):
    holds = [{"multi_match": {"query": word, "type": "phrase", "fields": ["title", "text"]}} for word in words]
    window = {"size": 200, "track_total_hits": True, "_source": {"includes": ["title", "text"]}}
    weighted = [{"filter": clause, "weight": 0.4} for clause in holds[:10]]
    broad = {"function_score": {"functions": weighted, "score_mode": "sum", "boost_mode": "replace", "min_score": 1.1}}
    return {
        "top 200 of a word": window | {"query": holds[0]},
        "top 200 of 150 words": window | {"query": {"bool": {"should": holds}}},
        "random 1,000 of all": window | {"size": 1000, "query": {"function_score": {"random_score": {"seed": 1}}}},
        "newest 10 of all": {"sort": [{"date": "desc"}]},
        "a broad filter": {"query": {"bool": {"filter": broad}}},
        "counts of 150 words": {"size": 0, "terminate_after": 20_000, "aggs": {"n": {"filters": {"filters": holds}}}},
        "first date": {"size": 0, "aggs": {"n": {"min": {"field": "date"}}}},
    }


def measure(path, upstream):
    corpus = timed("check the file", lambda: files.read(path))
    index = timed("index it in memory", lambda: embedded.Index("news", corpus))
    gc.freeze()  # as the commands do
    words = list(dict.fromkeys(word for source in index.sources[:200] for word in source["title"].split()))[:150]
    for label, body in searches(words).items():
        timed(label, lambda body=body, index=index: search(index, body, {}), repeats=5)
    print(f"  peak memory so far: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
    if upstream:
        name = f"es-cluster-test-{uuid.uuid4().hex[:12]}"
        try:
            timed("load", command("load", path, "--upstream", upstream, "--index", name))
        finally:
            Connection(upstream).send("DELETE", f"/{name}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("documents", type=Path)
    parser.add_argument("--upstream")
    args = parser.parse_args()
    print("start")
    timed("--help", command("--help"), repeats=9)
    timed("search --file, on the sample", command("search", "jaguar", "--file", files.SAMPLE), repeats=3)
    corpus = files.read(args.documents)
    for copies in (1, 10):
        print(f"{copies * len(corpus):,} documents")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "documents.jsonl")
            with path.open("w") as file:
                for copy in range(copies):
                    file.writelines(
                        json.dumps(record.source | {"id": f"{copy}-{record.id}"}) + "\n" for record in corpus
                    )
            measure(path, args.upstream)


if __name__ == "__main__":
    main()
