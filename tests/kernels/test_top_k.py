import numpy as np
import pytest

from es_cluster.arrays import top_k


@pytest.mark.parametrize("shape", [(0,), (7,), (900,), (0, 5), (3, 0), (40, 60)])
@pytest.mark.parametrize("k", [0, 1, 5, 1000])
def test_top_k_is_the_start_of_a_stable_sort(shape, k):
    scores = np.random.default_rng(0).integers(30, size=shape).astype(np.float32)
    scores[scores == 0] = -np.inf
    assert np.array_equal(top_k(scores, k), np.argsort(-scores, axis=-1, kind="stable")[..., :k])
