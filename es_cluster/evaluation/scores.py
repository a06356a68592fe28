"""How well a clustering of one labelled list agrees with its labels. docs/quality.md defines each score."""

import calendar
import re
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import numpy as np
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics import adjusted_rand_score

from es_cluster.arrays import Bools
from es_cluster.evaluation.datasets import HitList

Scores = dict[str, float]
Found = tuple[str, Sequence[int]]  # a cluster's label and members

# Scoring reads text with a plain stemmer and a third party's stop list, so that it does not share the method's view.
_STEMMER = Stemmer.Stemmer("english")
_NO_EVIDENCE = ENGLISH_STOP_WORDS.union(map(str.lower, calendar.month_name))
_LABEL_WORDS = 4


def score(hits: HitList, clusters: Sequence[Found]) -> Scores:
    """Scores that the list gives no ground for, such as `named` without descriptions, are left out."""
    names = sorted({name for doc in hits.docs for name in doc.labels})
    judged = np.array([bool(doc.labels) for doc in hits.docs])
    truth = np.array([[name in doc.labels for name in names] for doc in hits.docs])[judged]
    member = np.zeros((len(hits.docs), len(clusters)), bool)
    for number, (_, members) in enumerate(clusters):
        member[list(members), number] = True
    shown = member[judged]
    padded = np.hstack([shown, np.diag(~shown.any(1))])  # an unclustered document is a cluster of one
    stray = np.array([doc.labels[0].startswith("stray") for doc in hits.docs if doc.labels])

    query = _stems(hits.query)
    said = [_stems(" ".join(label.split()[:_LABEL_WORDS])) - query for label, _ in clusters]
    sizes, f1 = truth.sum(0), _f1(truth, shown)
    best = f1.max(1, initial=0)
    wanted = [_stems(hits.labels.get(name) or "") - query for name in names]
    samples: dict[str, Iterable[float]] = {
        "ari": [adjusted_rand_score(truth.argmax(1), padded.argmax(1))],
        "b3": [_b_cubed(truth, padded)],
        "found": best[sizes >= 5] >= 0.5,
        "named": [
            best[group] >= 0.4 and not stems.isdisjoint(said[f1[group].argmax()])
            for group, stems in enumerate(wanted)
            if stems and sizes[group] >= 2
        ],
        "label_fit": np.repeat(_label_fits(hits, said, member), member.sum(0)),
        "covered": shown[~stray].any(1),
        "strays_out": ~shown[stray].any(1),
        "clusters": [len(clusters)],
    }
    return {name: fmean(map(float, values)) for name, sample in samples.items() if (values := list(sample))}


def mean_scores(rows: Sequence[Mapping[str, float]]) -> Scores:
    """Each score's mean over the lists that have it."""
    names = dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)
    return {name: fmean(row[name] for row in rows if name in row) for name in names}


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[^\W\d]{2,}", text.lower())) - _NO_EVIDENCE
    return set(_STEMMER.stemWords(list(words)))


def _f1(a: Bools, b: Bools) -> np.ndarray:
    """Between each column of `a` and each of `b`."""
    f1: np.ndarray = 2 * (a.T.astype(float) @ b) / np.maximum(np.add.outer(a.sum(0), b.sum(0)), 1)
    return f1


def _b_cubed(truth: Bools, found: Bools) -> float:
    """Extended B-cubed F (Amigó and others, 2009), in which a pair may share several groups."""
    shared = [sets.astype(np.float32) @ sets.T.astype(np.float32) for sets in (truth, found)]
    right = np.minimum(*shared)
    recall, precision = (np.mean(np.mean(right / np.maximum(pairs, 1), axis=1, where=pairs > 0)) for pairs in shared)
    return float(2 * precision * recall / (precision + recall))


def _label_fits(hits: HitList, said: list[set[str]], member: Bools) -> list[float]:
    texts = [_stems(f"{doc.title} {doc.text}") for doc in hits.docs]
    holders = (np.array([[stem in text for stem in stems] for text in texts], bool) for stems in said)
    return [float(_f1(holds, member[:, [number]]).max(initial=0)) for number, holds in enumerate(holders)]
