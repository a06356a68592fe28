"""The method's compiled loops, against the dense formulas that they stand for."""

import numpy as np
import pytest

from es_cluster.text.rows import Rows
from es_cluster.topics.neighbourhood import diffuse, holders_of, topicality
from es_cluster.topics.points import Points, with_products
from es_cluster.topics.tuning import NORMAL

N = 150  # more than one word of bits, and than one strip


@pytest.fixture(params=range(3))
def points(request):
    draw = np.random.default_rng(request.param)
    weights = np.maximum(draw.random((N, 90)) - 0.9, 0) * 3
    row, column = weights.nonzero()
    lexical = Rows.summing(row, column, weights[row, column], weights.shape)
    return Points(lexical, (0.1 * draw.normal(size=(N, 8))).astype(np.float32))


def likeness(points):
    whole = np.hstack([points.lexical.scipy().toarray(), points.dense])
    return whole @ whole.T * (1 - np.eye(N, dtype=np.float32))


def nearest_of(alike, k):
    return alike >= np.sort(alike)[:, -k, None]


def test_likeness_is_the_dot_product_of_both_parts(points):
    assert with_products(points.dense @ points.dense.T, points.lexical) == pytest.approx(likeness(points), abs=1e-3)


def test_affinity_is_the_mean_likeness_to_the_other_members(points):
    group = np.arange(N) % 6 - 1
    member = group[:, None] == np.arange(5)
    means = likeness(points) @ member / (member.sum(0) - member)
    assert points.affinity(group) == pytest.approx(means, abs=1e-5)
    assert points.typicality(np.arange(N), np.arange(N), group) == pytest.approx((means * member).sum(1), abs=1e-5)


def test_topicality_counts_the_neighbours_that_share_a_term(points):
    alike, has = likeness(points), points.lexical.scipy().toarray() > 0
    echoes, df = ((nearest_of(alike, 12) @ has.astype(int)) * has).sum(0), has.sum(0)
    expected = np.maximum(echoes / (12 * (df + 2)) - df / N, 0) + 0.04
    assert topicality(points.lexical, *holders_of(points.lexical), alike) == pytest.approx(expected, abs=1e-6)


def test_diffusion_mixes_each_document_with_its_neighbours(points):
    alike = likeness(points)
    near = nearest_of(alike, NORMAL.neighbours)
    pull = alike * near * np.where(near.T, 1, 1 - NORMAL.mutual)
    pull += pull.T
    total = pull.sum(1, keepdims=True)
    mixing = (1 - NORMAL.diffusion) * np.eye(N) + 1.5 * NORMAL.diffusion * pull / (total + 0.5 * total.mean())
    mixed = mixing @ (alike + NORMAL.own_likeness * np.eye(N)) @ mixing.T
    cosines = mixed / np.sqrt(np.outer(mixed.diagonal(), mixed.diagonal())) * (1 - np.eye(N))
    assert diffuse(alike, NORMAL) == pytest.approx(cosines, abs=1e-4)
