"""Scores topic clustering beside Carrot2, and with each step of the method taken out. Prints Markdown tables.

python -m benchmarks.quality DATA_DIR [carrot2] [steps] [calm]
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from unittest import mock

from sklearn.metrics import adjusted_rand_score

import es_cluster
from benchmarks.peer import carrot2
from es_cluster.evaluation.clustering import ours, score_lists
from es_cluster.evaluation.datasets import Doc, HitList, read_lines
from es_cluster.expansion import top_hits
from es_cluster.options import ClusterOptions, ExpandOptions
from es_cluster.records import read_records
from es_cluster.text.corpus import analyse
from es_cluster.topics import partition
from es_cluster.topics.tuning import tuning_for

# Name, folder, the lists' id prefix, our options, and Carrot2's language (it has no Chinese without an add-on).
SETS = [
    ("banking77", "banking77", "", {}, "English"),
    ("stackoverflow", "stackoverflow", "", {}, "English"),
    ("headlines", "headlines", "", {}, "English"),
    ("ambient", "ambient", "", {}, "English"),
    ("ambient-strays", "ambient-strays", "", {}, "English"),
    ("reuters-spans", "reuters-spans", "", {}, "English"),
    ("reuters-skewed", "reuters-skewed", "", {}, "English"),
    ("reuters-facets, by subject", "reuters-facets", "subject", {}, "English"),
    ("reuters-facets, by country", "reuters-facets", "country", {}, "English"),
    ('reuters-facets, context "country"', "reuters-facets", "country", {"context": "country"}, "English"),
    ("agnews-spans, coarse", "agnews-spans", "", {"granularity": "coarse"}, "English"),
    ("10kgnad-spans, coarse", "10kgnad-spans", "", {"granularity": "coarse"}, "German"),
    ("thucnews-spans, coarse", "thucnews-spans", "", {"granularity": "coarse"}, None),
]
# Name, changes to the constants, and options.
VARIANTS = [
    ("Default", {}, {}),
    ("Random modules in place of the graph's", {"shuffle_modules": True}, {}),
    ("No diffusion", {"diffusion": 0, "self_likeness": 1, "floor": 0.03}, {}),
    ("No topicality", {"topicality": 0}, {}),
    ("No merging by a shared term", {"shared_term": 0}, {}),
    ('`reading: "words"`', {}, {"reading": "words"}),
    ("No model at all", {}, {"word_vectors": "off"}),
    ('`preset: "paper"`', {}, {"preset": "paper"}),
]
SEARCHES = ["oil", "bank", "trade", "strike", "gold", "japan", "wheat", "dollar", "steel", "debt", "merger", "tax"]


def row(*cells):
    print("| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else cell for cell in cells) + " |", flush=True)


def head(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def scores(lists):
    names = ("ari", "b3", "found", "named", "label_fit", "covered", "strays_out")
    head("Set", *names)
    for name, _, _, options, _ in SETS:
        found = score_lists(lists[name], ours(**options))
        row(name, *(found.get(score, "-") for score in names))


def of_carrot2(lists):
    head("Set", "Lingo", "STC", "k-means")
    with carrot2() as peer:
        for name, _, _, _, language in SETS:
            methods = [
                lambda hits, a=algorithm, language=language: peer(
                    a, [doc.record() for doc in hits.docs], hits.query, language
                )[1]
                for algorithm in ("Lingo", "STC", "k-means")
            ]
            row(name, *(score_lists(lists[name], method)["ari"] if language else "-" for method in methods))


def steps(lists):
    sets = [name for name, *_ in SETS[:7]]
    head("Variant", *sets, "Mean")
    for name, constants, options in VARIANTS:
        with mock.patch.object(partition, "tuning_for", lambda *asked, c=constants: replace(tuning_for(*asked), **c)):
            found = [score_lists(lists[each], ours(**options))["ari"] for each in sets]
        row(name, *found, fmean(found))


def calm(records):
    """The top 200 hits of a search, and again with 5 of them replaced by the next 5."""
    corpus = analyse(read_records(records, ClusterOptions()))
    agreement, labels, draw = [], [], random.Random(0)
    for query in SEARCHES * 3:
        top, _ = top_hits(query, corpus, ExpandOptions(window=205))
        gone = draw.sample(top[:200], 5)
        windows = top[:200], [hit for hit in top if hit not in gone]
        results = [es_cluster.cluster([records[hit] for hit in window], query) for window in windows]
        groups = [
            {window[member]: cluster.id for cluster in result.clusters for member in cluster.members}
            for window, result in zip(windows, results, strict=True)
        ]
        both = [hit for hit in windows[0] if hit not in gone]
        agreement.append(adjusted_rand_score(*([group.get(hit, f"alone {hit}") for hit in both] for group in groups)))
        before, after = ({cluster.label for cluster in result.clusters} for result in results)
        labels.append(len(before & after) / len(before))
    print(
        f"\nReplacing 5 of 200 hits: ARI {fmean(agreement):.2f}; {fmean(labels):.0%} of the labels stay word for word"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DATA_DIR")
    parser.add_argument("parts", nargs="*", help="carrot2, steps or calm; our own scores come first in any case")
    args = parser.parse_args()
    folder = args.folder
    lists = {
        name: [hits for hits in read_lines(folder / source, "topics", HitList) if str(hits.id).startswith(prefix)]
        for name, source, prefix, _, _ in SETS
    }
    scores(lists)
    if "carrot2" in args.parts:
        of_carrot2(lists)
    if "steps" in args.parts:
        steps(lists)
    if "calm" in args.parts:
        calm([doc.record() for doc in read_lines(folder / "reuters21578", "docs", Doc)])


if __name__ == "__main__":
    main()
