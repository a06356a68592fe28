"""The fast arithmetic, against scipy's."""

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import pdist, squareform

from es_cluster.events.likeness import averager, row_cosines
from es_cluster.events.stages import MOST_STAGES, average_link


def test_cosines_over_common_and_rare_columns():
    rng = np.random.default_rng(0)
    dense = rng.random((60, 80)) * (rng.random((60, 80)) < np.linspace(0.02, 0.9, 80) ** 2)
    assert row_cosines(sp.csr_array(dense, dtype=np.float32)) == pytest.approx(
        squareform(1 - pdist(dense, "cosine")), abs=1e-5
    )


def test_the_means_of_groups():
    assert (averager(np.array([1, -1, 0, 1])) @ np.array([2, 100, 5, 4])).tolist() == [5, 3]


def test_reports_join_while_their_mean_pull_is_positive():
    pull = squareform([[0, 0.5, 0.1, -1], [0.5, 0, -0.3, -1], [0.1, -0.3, 0, 0.05], [-1, -1, 0.05, 0]])
    assert average_link(pull, 4).tolist() == [0, 0, 2, 2]


def test_an_event_has_a_bounded_number_of_stages():
    assert len(set(average_link(-np.random.default_rng(0).random(190), 20))) == MOST_STAGES
