import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from es_cluster.arrays import top_k
from es_cluster.kernels.ranking import top_k_by_group, top_k_by_row


@pytest.mark.parametrize("shape", [(0,), (7,), (900,), (0, 5), (3, 0), (40, 60)])
@pytest.mark.parametrize("k", [0, 1, 5, 1000])
def test_top_k_is_the_start_of_a_stable_sort(shape, k):
    scores = np.random.default_rng(0).integers(30, size=shape).astype(np.float32)
    scores[scores == 0] = -np.inf
    assert np.array_equal(top_k(scores, k), np.argsort(-scores, axis=-1, kind="stable")[..., :k])


@pytest.mark.parametrize("shape", [(0, 5), (3, 0), (1, 1), (40, 60)])
@pytest.mark.parametrize("k", [0, 1, 5, 1000])
def test_each_row_is_ranked_as_by_a_stable_sort(shape, k):
    scores = np.random.default_rng(0).integers(30, size=shape).astype(np.float32)
    scores[scores == 0] = -np.inf
    assert np.array_equal(top_k_by_row(scores, k), np.argsort(-scores, axis=-1, kind="stable")[:, :k])


@given(st.lists(st.tuples(st.integers(-2, 4), st.integers(-3, 3))), st.integers(0, 4))
def test_each_group_is_ranked_as_by_a_stable_sort(entries, k):
    group, scores = np.array(entries, int).reshape(-1, 2).T
    ranked = sorted(range(len(entries)), key=lambda at: -scores[at])
    expected = [at for own in range(5) for at in [at for at in ranked if group[at] == own][:k]]
    assert top_k_by_group(group, scores, k).tolist() == expected
