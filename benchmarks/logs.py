"""The log method beside Drain3: grouping, speed, and whether anything else is taken for logs.

python -m benchmarks.logs quality DATA     DATA/logs/topics.jsonl.gz holds Loghub's samples
python -m benchmarks.logs speed DATA
python -m benchmarks.logs detection DATA   reads every DATA/*/topics.jsonl.gz
    python -m benchmarks.logs filters DATA --upstream URL    these two make indices there, and delete them
    python -m benchmarks.logs rare DATA --upstream URL
"""

import argparse
import gzip
import json
import random
import re
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

from drain3 import TemplateMiner
from drain3.masking import MaskingInstruction
from drain3.template_miner_config import TemplateMinerConfig
from sklearn.metrics import adjusted_rand_score

import es_cluster
from es_cluster.documents import Document
from es_cluster.logs import are_logs
from tests.support.fixtures import indices
from tests.support.http import ok

FITTED_ON = ("Android", "BGL", "HealthApp", "OpenStack")
PLANTED = {  # model-written, each with its number of lines
    "Jun 14 15:16:01 combo kernel: Out of memory: Killed process {} (httpd).": 1,
    "17/06/09 20:10:40 ERROR executor.Executor: Lost executor {} on the network partition": 3,
    "Jun 14 15:16:01 combo sshd[3]: Accepted password for ada from 192.0.2.{}": 7,
    "17/06/09 20:10:40 WARN storage.BlockManager: Replica {} is stale, fetching again": 12,
    "Jun 14 15:16:01 combo smartd[3]: Device temperature reached {} Celsius": 20,
}


def read_lists(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_systems(data):
    return {e["id"]: [doc["text"] for doc in e["docs"]] for e in read_lists(data / "logs" / "topics.jsonl.gz")}


def ours(lines):
    return [label or f"alone {position}" for position, label in enumerate(es_cluster.cluster(lines).labels)]


def drain(lines):
    """Drain3's defaults, with hexadecimal and other numbers masked."""
    config = TemplateMinerConfig()
    config.masking_instructions = [MaskingInstruction(r"0x[0-9a-fA-F]+", "HEX"), MaskingInstruction(r"\d+", "NUM")]
    miner = TemplateMiner(config=config)
    return [miner.add_log_message(line)["cluster_id"] for line in lines]


def exact(truth, found):
    """The share of lines whose cluster is exactly their true group."""
    true_sizes, found_sizes = Counter(truth), Counter(found)
    both = Counter(zip(truth, found, strict=True))
    return sum(size for (t, f), size in both.items() if size == true_sizes[t] == found_sizes[f]) / len(truth)


def quality(data):
    scores = {}
    print(f"{'':<20}exact    ARI   Drain3: exact    ARI")
    for entry in read_lists(data / "logs" / "topics.jsonl.gz"):
        lines, truth = zip(*((doc["text"], doc["labels"][0]) for doc in entry["docs"]), strict=True)
        results = (ours(lines), drain(lines))
        scores[entry["id"]] = row = [score(truth, found) for found in results for score in (exact, adjusted_rand_score)]
        print("{:<20}{:5.3f}  {:5.3f}  {:14.3f}  {:5.3f}".format(entry["id"], *row))
    for form in ("message", "line"):
        for title, wanted in (("fitted", {True}), ("held out", {False}), ("all", {True, False})):
            rows = [row for name, row in scores.items() if name.endswith(form) and name.startswith(FITTED_ON) in wanted]
            means = map(fmean, zip(*rows, strict=True))
            print("{:<20}{:5.3f}  {:5.3f}  {:14.3f}  {:5.3f}".format(f"{form}s, {title}", *means))


def speed(data):
    """Each system's 2,000 lines five times, with their digits drawn again; then 10,000 lines of five systems."""
    draw = random.Random(0)
    systems = read_systems(data)
    lists = {
        name: [re.sub(r"\d", lambda _: draw.choice("123456789"), line) for line in lines * 5]
        for name, lines in systems.items()
    }
    for form in ("message", "line"):
        lists[f"five-{form}"] = [line for name in systems if name.endswith(form) for line in systems[name]][:10_000]
    print(f"{'CPU ms':<20} ours  Drain3")
    totals = [0.0, 0.0]
    for name, lines in lists.items():
        times = [min(cpu_ms(method, lines) for _ in range(3)) for method in (es_cluster.cluster, drain)]
        totals = [total + taken for total, taken in zip(totals, times, strict=True)]
        print(f"{name:<20}{times[0]:5.0f}  {times[1]:6.0f}  {times[1] / times[0]:4.1f}x")
    print(f"{'all':<20}{totals[0]:5.0f}  {totals[1]:6.0f}  {totals[1] / totals[0]:4.1f}x")


def cpu_ms(method, lines):
    started = time.process_time()
    method(lines)
    return 1000 * (time.process_time() - started)


def detection(data):
    """Titles and texts are tried each by themselves, since a document with a title is never taken for a log line."""
    for path in sorted(data.glob("*/topics.jsonl.gz")):
        lists = [[doc[field] for doc in entry["docs"]] for entry in read_lists(path) for field in ("title", "text")]
        taken = [are_logs([Document(((text, 1.0),)) for text in texts]) for texts in lists if any(texts)]
        print(f"{path.parent.name:<20}{sum(taken):4} of {len(taken)} lists are taken for logs")


def clustered(upstream, index, **options):
    return es_cluster.Client(upstream).search(index=index, size=0, clustering=options)["ext"]["clustering"]


def filters(data, upstream):
    """Cluster from samples of 200. A line is right if just one `broad_filter` finds it, and that is its statement's."""
    for kind in ("text", "keyword"):
        shares = []
        for name, lines in read_systems(data).items():
            keys = {
                member: [cluster.key] for cluster in es_cluster.cluster(lines).clusters for member in cluster.members
            }
            found_by = {position: [] for position in keys}
            with indices(upstream) as make:
                index = make([{"message": line} for line in lines], {"properties": {"message": {"type": kind}}})
                for cluster in clustered(upstream, index, window=200)["clusters"]:
                    search = {"query": cluster["broad_filter"], "size": len(lines), "_source": False}
                    for hit in ok(upstream, "POST", f"/{index}/_search", search)["hits"]["hits"]:
                        found_by[int(hit["_id"])].append(cluster["key"])
            shares.append(fmean(found_by[position] == keys[position] for position in keys))
            print(f"{kind:<9}{name:<20}{shares[-1]:.3f}")
        print(f"{kind:<9}{'all':<20}{fmean(shares):.3f}")


def rare(data, upstream):
    """500,000 lines drawn from three systems, and five statements planted among them."""
    draw, systems = random.Random(0), read_systems(data)
    lines = draw.choices([line for name in ("BGL", "Linux", "Spark") for line in systems[f"{name}-line"]], k=500_000)
    lines += [statement.format(number) for statement, count in PLANTED.items() for number in range(count)]
    draw.shuffle(lines)
    with indices(upstream) as make:
        index = make()
        for start in range(0, len(lines), 10_000):
            bulk = [part for line in lines[start : start + 10_000] for part in ({"index": {}}, {"message": line})]
            ok(upstream, "POST", f"/{index}/_bulk?filter_path=errors", bulk)
        ok(upstream, "POST", f"/{index}/_refresh")
        for _ in range(2):  # the first loads the code
            found = clustered(upstream, index)
    print(f"{len(found['clusters'])} statements from {found['window']} lines in {found['took']} ms", found["warnings"])
    counts = {cluster["key"]: cluster["estimated_total"] for cluster in found["clusters"]}
    for statement, count in PLANTED.items():
        [alone] = es_cluster.cluster([statement.format(0)], method="logs").clusters
        print(f"{count:3} planted, {counts.get(alone.key, 'none')} found: {alone.template}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["quality", "speed", "detection", "filters", "rare"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--upstream", default="http://localhost:9200")
    args = parser.parse_args()
    if args.measure in ("filters", "rare"):
        {"filters": filters, "rare": rare}[args.measure](args.data, args.upstream)
    else:
        {"quality": quality, "speed": speed, "detection": detection}[args.measure](args.data)
