"""Scores topic clustering beside Carrot2, and with each step of the method taken out. Prints Markdown tables.

python -m benchmarks.quality DATA_DIR
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from unittest import mock

import numpy as np
from sklearn.metrics import adjusted_rand_score

import es_cluster
from benchmarks.peer import carrot2
from es_cluster import api
from es_cluster.documents import TITLE_WEIGHT, read_document
from es_cluster.evaluation.clustering import ours, score_lists
from es_cluster.evaluation.datasets import Doc, HitList, read_lines
from es_cluster.expansion import top_hits
from es_cluster.options import ClusterOptions, ExpandOptions
from es_cluster.text.corpus import analyse
from es_cluster.text.terms import term_matrix
from es_cluster.text.vectors import word_vectors
from es_cluster.topics import partition
from es_cluster.topics.space import build_space
from es_cluster.topics.tuning import BY_GRANULARITY, NORMAL

# Name, folder, the lists' id prefix, our options, and Carrot2's language (it has no Chinese without an add-on).
SETS = [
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
    ("No lending along the graph's edges", {"lending": 0}, {}),
    ("No cores", {"core_fit": 2}, {}),
    ("No merging by a shared term", {"shared_term": 0, "described": 0, "floor": 0.3}, {}),
    ("No topicality", {"topicality": 0}, {}),
    ("No diffusion", {"diffusion": 0, "own_likeness": 1, "floor": 0.15}, {}),
    ("No word vectors", {}, {"word_vectors": "off"}),
    ('`preset: "paper"`', {}, {"preset": "paper"}),
]
SEARCHES = ["oil", "bank", "trade", "strike", "gold", "japan", "wheat", "dollar", "steel", "debt", "merger", "tax"]


def row(*cells):
    print("| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else cell for cell in cells) + " |", flush=True)


def head(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def beside_carrot2(lists):
    head("Set", "es-cluster", "Lingo", "STC", "k-means")
    details = []
    with carrot2() as peer:
        for name, _, _, options, language in SETS:
            methods = {"es-cluster": ours(**options)}
            for algorithm in ("Lingo", "STC", "k-means") if language else ():
                methods[algorithm] = lambda hits, a=algorithm, language=language: peer(
                    a, [doc.record() for doc in hits.docs], hits.query, language
                )[1]
            scores = {who: score_lists(lists[name], method) for who, method in methods.items()}
            row(name, *(found["ari"] for found in scores.values()), *["-"] * (4 - len(scores)))
            details.append((name, scores))
    names = ("b3", "found", "named", "label_fit", "covered", "strays_out")
    head("Set (Lingo in brackets)", *names)
    for name, scores in details[:4]:
        us, lingo = scores["es-cluster"], scores["Lingo"]
        row(name, *(f"{us[score]:.3f} ({lingo[score]:.2f})" if score in us else "-" for score in names))


def steps(lists):
    head("Variant", "ambient", "reuters-spans", "reuters-skewed", "reuters-skewed, found")
    for name, constants, options in VARIANTS:
        with mock.patch.dict(BY_GRANULARITY, normal=replace(NORMAL, **constants)):
            scores = [score_lists(lists[s], ours(**options)) for s in ("ambient", "reuters-spans", "reuters-skewed")]
        row(name, *(found["ari"] for found in scores), scores[-1]["found"])


def calm(records, corpus):
    """The top 200 hits of a search, and again with 5 of them replaced by the next 5."""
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


def broad(documents, corpus):
    """Each cluster's rule, tried on up to 1,000 further matches, against the cluster that each of those would join."""
    precision, recall, resources = [], [], api.settle()
    for query in SEARCHES:
        top = [documents[hit] for hit in top_hits(query, corpus, ExpandOptions(window=1200))[0]]
        if len(top) < 250:
            continue
        options = ClusterOptions(query_hint=query)
        clusters = api.start_clustering(top[:200], options, resources).clusters
        group = np.full(200, -1)
        for number, cluster in enumerate(clusters):
            group[list(cluster.members)] = number
        both = analyse(top)
        space = build_space(term_matrix(both), both.find(query), word_vectors(resources), [], NORMAL)
        with mock.patch.object(partition, "_sample", return_value=np.arange(200)):
            job = partition.Job(space, space.asked, options, resources, NORMAL)
            points = partition.partition(job, np.arange(len(top))).points
        joins = partition.join(points, np.arange(200), group, NORMAL)[200:, None] == np.arange(len(clusters))
        words = [set() for _ in top]
        for doc, word in zip(both.doc.tolist(), both.tokens.word.tolist(), strict=True):
            words[doc].add(both.tokens.words[word])
        sums = [[sum(t.weight for t in c.description if t.term in held) for c in clusters] for held in words[200:]]
        found = np.array(sums).reshape(joins.shape) >= 1
        precision.append((found & joins).sum() / found.sum())
        recall.append((found & joins).sum() / joins.sum())
    print(f"`broad_filter` outside the window: precision {fmean(precision):.2f}, recall {fmean(recall):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DATA_DIR")
    folder = parser.parse_args().folder
    lists = {
        name: [hits for hits in read_lines(folder / source, "topics", HitList) if str(hits.id).startswith(prefix)]
        for name, source, prefix, _, _ in SETS
    }
    beside_carrot2(lists)
    steps(lists)
    records = [doc.record() for doc in read_lines(folder / "reuters21578", "docs", Doc)]
    documents = [read_document(record, [("title", TITLE_WEIGHT), ("text", 1)]) for record in records]
    corpus = analyse(documents)
    calm(records, corpus)
    broad(documents, corpus)


if __name__ == "__main__":
    main()
