"""The fast arithmetic, against scipy's."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from es_cluster.events.likeness import row_cosines
from es_cluster.events.stages import _MOST_STAGES, _average_link
from es_cluster.text.rows import Rows


def test_cosines_over_common_and_rare_columns():
    rng = np.random.default_rng(0)
    dense = rng.random((60, 80)) * (rng.random((60, 80)) < np.linspace(0.02, 0.9, 80) ** 2)
    row, column = np.nonzero(dense)
    cosines = row_cosines(Rows.summing(row, column, dense[row, column], dense.shape))
    assert cosines == pytest.approx(squareform(1 - pdist(dense, "cosine")), abs=1e-5)


@pytest.mark.parametrize(("seed", "n", "lean"), [(0, 5, 0), (1, 30, 0), (2, 30, -0.5), (3, 60, 0.1)])
def test_stages_are_joined_by_average_link(seed, n, lean):
    pulls = (np.random.default_rng(seed).normal(lean, 0.3, n * (n - 1) // 2)).astype(np.float32)
    tree = linkage(2 - pulls.astype(float), "average")
    expected = fcluster(tree, max(2, tree[-_MOST_STAGES, 2] if n > _MOST_STAGES else 0), "distance")
    stage = np.arange(n)
    _average_link(squareform(pulls), stage)
    assert ((stage[:, None] == stage) == (expected[:, None] == expected)).all()
