"""Times the event method on 200 and 2,000 news articles, and reports the process's peak memory.

    python -m benchmarks.events_speed DATA_DIR

DATA_DIR holds the folders gvc and reuters21578. Run it twice: compiling, the first time, adds to the peak.
"""

import argparse
import resource
import sys
import time
from pathlib import Path
from statistics import median

import es_cluster
from es_cluster.evaluation.datasets import Doc, HitList, read_lines


def measure(name: str, docs: list[Doc], query: str, runs: int) -> None:
    records, seconds = [doc.record() for doc in docs], []
    for _ in range(1 + runs):
        start = time.perf_counter()
        result = es_cluster.cluster(records, query, method="events", word_vectors="off")
        seconds.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"{name:<28}{len(result.clusters):>5} events  first {1000 * seconds[0]:>5.0f} ms  "
        f"then {1000 * median(seconds[1:]):>5.0f} ms  peak {peak:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    shootings = list(read_lines(data / "gvc", "topics", HitList)[0].docs)
    wire = [doc for doc in read_lines(data / "reuters21578", "docs", Doc) if len(doc.text or "") > 500][:2_000]
    measure("10 gvc, to load the code", shootings[-10:], "shooting", 1)
    measure("200 gvc", shootings[:200], "shooting", 9)
    measure("200 Reuters", wire[:200], "", 9)
    measure("2,000 Reuters", wire, "", 3)
    measure("2,000 gvc, with copies", (shootings * 4)[:2_000], "shooting", 3)
    measure("2,000 copies of one", shootings[:1] * 2_000, "shooting", 3)


if __name__ == "__main__":
    main()
