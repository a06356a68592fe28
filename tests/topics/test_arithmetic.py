"""The method's formulas, against plain loops and libraries."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

from es_cluster.topics.likeness import diffuse
from es_cluster.topics.merging import merge
from es_cluster.topics.points import Points, vector_part
from es_cluster.topics.tuning import Tuning


def points(seed=0):
    draw = np.random.default_rng(seed)
    tf = sp.csr_array(np.maximum(draw.random((30, 40), np.float32) - 0.7, 0))
    vectors = vector_part(draw.normal(size=(30, 5)).astype(np.float32) / 3, 1, 0.4)
    found = Points.of(tf, draw.random(40, np.float32), vectors)
    return found, np.hstack([found.words.toarray(), found.vectors])


def test_likeness_is_the_cosine_of_both_parts_together():
    found, rows = points()
    assert np.linalg.norm(rows, axis=1) == pytest.approx(1, abs=1e-5)
    assert found.likeness() == pytest.approx(rows @ rows.T - np.eye(30), abs=1e-5)


def test_affinity_is_the_mean_likeness_to_the_other_members():
    (found, rows), group = points(), np.arange(30) % 4 - 1
    plain = [
        [np.mean([rows[doc] @ rows[other] for other in np.flatnonzero(group == g) if other != doc]) for g in range(3)]
        for doc in range(30)
    ]
    assert found.affinity(group) == pytest.approx(np.array(plain), abs=1e-5)


def test_diffusion_mixes_each_document_with_its_neighbours():
    found, rows = points()
    like, mixed = found.likeness(), []
    for doc in range(30):
        nearest = np.argsort(-like[doc])[:3]
        pull = like[doc, nearest] ** 2
        mixed.append(0.3 * rows[doc] + 0.7 * pull @ rows[nearest] / pull.sum())
    mixed /= np.linalg.norm(mixed, axis=1, keepdims=True)
    tuning = replace(Tuning(), neighbours=3, diffusion=0.7, pull=2, self_likeness=1)
    assert diffuse(like, tuning) == pytest.approx(mixed @ mixed.T, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_merging_with_a_fixed_cost_alone_is_average_linkage(seed):
    rows = points(seed)[1]
    like = rows @ rows.T
    tuning = replace(Tuning(), floor=0.25, tightness=0, shared_term=0)
    ours = merge(like, np.ones((30, 1), np.float32), np.ones(1), np.arange(30), tuning)
    theirs = fcluster(linkage(squareform(1 - like, checks=False), "average"), 0.75, "distance")
    assert 1 < len(set(theirs)) < 30
    assert adjusted_rand_score(ours, theirs) == 1
