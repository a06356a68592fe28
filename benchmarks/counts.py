"""How true the clusters' `broad_filter`s are, and what counting costs, on a running engine.

`truth` indexes 10,000 labelled texts and clusters a random sample. Each class belongs to the cluster that holds most of
its sampled documents, and a filter is right to find the documents of its cluster's classes.
`cost` indexes Reuters, as many times over as asked, and times a search with and without counts.
"""

import argparse
import gzip
import json
import random
import time
from collections import Counter
from pathlib import Path
from statistics import fmean, median

from es_cluster import Client
from es_cluster.options import DEFAULT_WORD_VECTORS
from tests.support.fixtures import indices
from tests.support.http import ok
from tests.support.process import proxy_process


def read(folder, name):
    with gzip.open(folder / name / "docs.jsonl.gz", "rt") as lines:
        return list(map(json.loads, lines))


def texts(documents):
    return ({key: one[key] for key in ("title", "text") if one[key]} for one in documents)


def score(url, index, documents):
    found = Client(url).search(index=index, size=0, clustering={"packed": True})["ext"]["clustering"]
    clicks = []
    for cluster in found["clusters"]:
        body = {"query": cluster["broad_filter"], "size": 10_000, "_source": False}
        clicks.append({int(hit["_id"]) for hit in ok(url, "POST", f"/{index}/_search", body)["hits"]["hits"]})
        assert len(clicks[-1]) == cluster["estimated_total"]
    times = Counter(id for click in clicks for id in click)
    figures = {
        "clusters": len(clicks),
        "found by one only": Counter(times.values())[1] / len(times),
        "rest": found["rest"]["estimated_total"] / found["total"],
        "longest packed": max(len(json.dumps(cluster["packed_filter"])) for cluster in found["clusters"]),
    }
    classes = [one["labels"][0] if one.get("labels") else None for one in documents]
    held = Counter((classes[int(hit["_id"])], n) for n, one in enumerate(found["clusters"]) for hit in one["hits"])
    home = {label: number for (label, number), _ in reversed(held.most_common())}
    right = sum(home.get(classes[id]) == number for number, click in enumerate(clicks) for id in click)
    return figures | {"precision": right / times.total(), "recall": right / sum(label in home for label in classes)}


def truth(args):
    for name in ("banking77", "stackoverflow", "headlines", "reuters21578"):
        documents, rows = read(args.folder, name)[:10_000], []
        for seed, analyzer in enumerate(("standard", "english") * args.rounds):
            random.Random(seed).shuffle(documents)  # which changes the sample
            text = {"type": "text", "analyzer": analyzer}
            with indices(args.upstream) as make:
                index = make(texts(documents), {"properties": {"title": text, "text": text}})
                rows.append(score(args.upstream, index, documents))
        keys = list(rows[0])[: 4 if name == "reuters21578" else None]  # whose classes are not its subjects
        print(name, ", ".join(f"{key} {fmean(row[key] for row in rows):.2f}" for key in keys))


def cost(args):
    with indices(args.upstream) as make, proxy_process(args.upstream, word_vectors=DEFAULT_WORD_VECTORS) as proxy:
        index = args.index or make(mappings={"properties": {"title": {"type": "text"}, "text": {"type": "text"}}})
        lines = [line for one in texts(read(args.folder, "reuters21578")) for line in ({"index": {}}, one)]
        for _ in range(0 if args.index else args.copies):
            ok(args.upstream, "POST", f"/{index}/_bulk?refresh=true", lines)
        taken = {False: [], True: []}
        for round in range(3 + args.rounds):
            for counts, times in taken.items():
                # A new query each time, so that no cache of the engine's can answer.
                query = {"bool": {"must_not": {"ids": {"values": [f"{round}{counts}"]}}}}
                body = {"query": query, "ext": {"clustering": {"counts": counts}}}
                started = time.perf_counter()
                found = ok(proxy.url, "POST", f"/{index}/_search?request_cache=false", body)["ext"]["clustering"]
                times.append(1000 * (time.perf_counter() - started))
                assert ("rest" in found) == counts, found["warnings"]
        plain, counted = (median(times[3:]) for times in taken.values())
        print(f"{found['total']} matches, {len(found['clusters'])} clusters: {plain:.0f} ms, {counted:.0f} with counts")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=("truth", "cost"))
    parser.add_argument("folder", type=Path, metavar="DATA_DIR")
    parser.add_argument("--upstream", metavar="URL", required=True)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--copies", type=int, default=1, help="Of Reuters; 23 make about 500,000 articles.")
    parser.add_argument("--index", help="Time this index, which is already there.")
    args = parser.parse_args()
    {"truth": truth, "cost": cost}[args.what](args)


if __name__ == "__main__":
    main()
