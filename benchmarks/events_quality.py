"""Scores the event method on labelled news, and shows what each of its parts adds.

    python -m benchmarks.events_quality DATA_DIR [--parts]

DATA_DIR holds the folders ecbplus, gvc and reuters21578, in the formats of docs/quality.md.
"""

import argparse
import random
import re
from collections import Counter
from functools import cache
from itertools import combinations
from pathlib import Path
from statistics import fmean

from msgspec.structs import replace

from es_cluster import methods
from es_cluster.evaluation.datasets import Doc, HitList, read_lines
from es_cluster.evaluation.scores import score
from es_cluster.events import find_events
from es_cluster.events.tuning import NO_EPISODES, NO_FAMILIES, NO_PENALTY, NO_TIME, Emphasis, Tuning
from es_cluster.options import ClusterOptions, Resources
from es_cluster.records import read_records
from es_cluster.results import Clustering

SAMPLES = 10  # of each size
NO_OPENINGS = {name: Emphasis(0, getattr(Tuning, name).half) for name in ("in_likeness", "in_profile")}
PARTS = {
    "Everything": ({}, "average"),
    "No coordinate penalty": (NO_PENALTY, "average"),
    "No families of terms": (NO_FAMILIES, "average"),
    "No WordNet synonyms or kinds of noun": ({"wordnet": False, "hypernyms": 0.0}, "average"),
    "No question to the index": ({"lookup": 0.0}, "average"),
    "With the paper's step for verbs": ({"noun_pairs": True}, "average"),
    "No weight on openings": (NO_OPENINGS, "average"),
    "No allowance for size": ({"lopsided": 0.0}, "average"),
    "No joining of episodes": (NO_EPISODES, "average"),
    "No dates": (NO_TIME | NO_EPISODES, "average"),
    "Single link": ({}, "single"),
    "Complete link": ({}, "complete"),
}
STEP = 1.25  # between the cuts that are tried


def run(hits: HitList, tuning: Tuning | None = None, linkage: str = "average") -> Clustering:
    """As `es_cluster.cluster`, which has no way to set the constants."""
    options = ClusterOptions(method="events", query_hint=hits.query, linkage=linkage)
    documents = read_records([doc.record() for doc in hits.docs], options)
    corpus = methods.read_text(documents, options)
    return methods.answer(find_events(corpus, documents, options, Resources(), lambda: corpus, tuning=tuning), corpus)


def agreement(hits: HitList, result: Clustering) -> float:
    """ARI. For a list of one event, where that is 0 or 1, the share of the pairs of reports that stay together."""
    if len({doc.labels for doc in hits.docs}) == 1:
        pairs = sum(cluster.size * (cluster.size - 1) for cluster in result.clusters)
        return pairs / (len(hits.docs) * (len(hits.docs) - 1))
    return score(hits, [(cluster.label, cluster.members) for cluster in result.clusters])["ari"]


def with_dates(hits: HitList, share: float, rng: random.Random) -> HitList:
    return replace(hits, docs=tuple(doc if rng.random() < share else replace(doc, date=None) for doc in hits.docs))


def merged(topics: list[HitList]) -> HitList:
    return HitList(docs=tuple(doc for topic in topics for doc in topic.docs))


def of_event(hits: HitList, label: str) -> tuple[Doc, ...]:
    return tuple(doc for doc in hits.docs if label in doc.labels)


def hit_lists(topics: list[HitList], gvc: HitList) -> dict[str, list[HitList]]:
    rng = random.Random(0)
    lists = {
        "ecbplus": topics,
        "ecbplus, one event": [replace(t, docs=of_event(t, label)) for t in topics for label in t.labels],
        "ecbplus, three reports of each event": [
            replace(t, docs=tuple(doc for label in t.labels for doc in rng.sample(of_event(t, label), 3)))
            for t in topics
        ],
        "ecbplus, three topics merged": [merged(topics[first : first + 3]) for first in range(0, len(topics), 3)],
        "ecbplus, all topics merged": [merged(topics)],
    }
    samples = {"gvc": [gvc]}
    for size in (20, 50, 100, 200):
        samples[f"gvc, {size} by incident"] = [
            replace(gvc, docs=sum((of_event(gvc, label) for label in rng.sample(sorted(gvc.labels), size)), ())[:size])
            for _ in range(SAMPLES)
        ]
        samples[f"gvc, {size} at random"] = [
            replace(gvc, docs=tuple(rng.sample(gvc.docs, size))) for _ in range(SAMPLES)
        ]
    for name, sample in samples.items():
        for dates, share in (("", 1), (", most dates", 0.8), (", no dates", 0)):
            lists[name + dates] = [with_dates(hits, share, rng) for hits in sample]
    return lists


def print_siblings(topics: list[HitList]) -> None:
    """A true event is represented by the cluster that holds most of it."""

    def pairs(hits: HitList) -> list[tuple[bool, bool]]:
        clusters = run(hits).clusters
        held = Counter((hits.docs[member].labels[0], c.id) for c in clusters for member in c.members)
        main = {label: clusters[int(number)] for (label, number), _ in reversed(held.most_common())}
        return [(topic_of[a] == topic_of[b], main[b].id in main[a].siblings) for a, b in combinations(sorted(main), 2)]

    topic_of = {label: topic.id for topic in topics for label in topic.labels}
    alone = [found for topic in topics for _, found in pairs(topic)]
    print(f"siblings, each topic alone: {sum(alone)} of {len(alone)}")
    together = pairs(merged(topics))
    for name, kin in (("of one topic", True), ("of two topics", False)):
        found = [found for same, found in together if same == kin]
        print(f"siblings, all topics merged, pairs {name}: {sum(found)} of {len(found)}")


def print_reuters(docs: list[Doc], query: str, pattern: str) -> None:
    """The 200 stories that use the word most stand in for a search."""
    word = re.compile(rf"\b{query}\b", re.IGNORECASE)
    uses = {doc: 2 * len(word.findall(doc.title)) + len(word.findall(doc.text)) for doc in docs}
    found = tuple(replace(doc, labels=("",)) for doc in sorted(uses, key=uses.get, reverse=True)[:200] if uses[doc])
    print(f"Reuters, {query}:")
    for cluster in run(HitList(query=query, docs=found)).clusters:
        if any(re.search(pattern, found[member].title) for member in cluster.members):
            print(f"  {cluster.size:>3}  {cluster.label}, {cluster.start:%d %b} to {cluster.end:%d %b}")
            for stage in cluster.stages if len(cluster.stages) > 1 else ():
                print(f"       {len(stage.members):>3}  {stage.start:%d %b}  {stage.label}")


def print_parts(lists: dict[str, list[HitList]]) -> None:
    columns = ["ecbplus", "ecbplus, one event", "ecbplus, all topics merged", "gvc", "gvc, no dates"]
    print("| |", " | ".join(columns), "| cut |")

    @cache
    def scores(name: str, steps: int) -> tuple[float, ...]:
        changes, linkage = PARTS[name]
        tuning = Tuning(**changes, cut=Tuning().cut * STEP**steps)
        return tuple(fmean(agreement(hits, run(hits, tuning, linkage)) for hits in lists[key]) for key in columns)

    for name in PARTS:  # each climbs to its own best cut, so that none loses for a stale one
        steps = 0
        while (best := max((steps, steps - 1, steps + 1), key=lambda near: sum(scores(name, near)))) != steps:
            steps = best
        row = " | ".join(f"{value:.3f}" for value in scores(name, steps))
        print(f"| {name} | {row} | {STEP**steps:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", action="store_true", help="switch off each part in turn")
    arguments = parser.parse_args()
    topics = read_lines(arguments.data / "ecbplus", "topics", HitList)
    (gvc,) = read_lines(arguments.data / "gvc", "topics", HitList)
    lists = hit_lists(topics, gvc)
    if arguments.parts:
        print_parts(lists)
        return
    for name, sample in lists.items():
        print(f"{name:<44}{fmean(agreement(hits, run(hits)) for hits in sample):.3f}", flush=True)
    print(f"gvc, named: {score(gvc, [(c.label, c.members) for c in run(gvc).clusters])['named']:.3f}")
    print_siblings(topics)
    reuters = read_lines(arguments.data / "reuters21578", "docs", Doc)
    print_reuters(reuters, "earthquake", "JAPAN")
    print_reuters(reuters, "strike", "SEAM[AE]N")
    print_reuters(reuters, "seamen", "SEAM[AE]N")


if __name__ == "__main__":
    main()
