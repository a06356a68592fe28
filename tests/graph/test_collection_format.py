"""A collection file that release 0.1.0 wrote must keep opening.

The file beside this test is the output of that release's `es-cluster collection`, for the 39 stories of the bundled
sample that mention a jaguar. Never write it again with a later release.
"""

from pathlib import Path

import numpy as np
import pytest

from es_cluster.graph.collection import from_collection

STORED = Path(__file__).with_name("collection-format-1.npz")


def test_a_file_of_the_first_release_gives_the_similarities_that_it_holds():
    with np.load(STORED) as file:
        word, nearest = file["words"][10], file["words"][file["nearest"][10, 1]]
        stored = file["cosine"][10, 1]
    similar = np.full((3, 3), -1, np.float32)
    from_collection(similar, [str(word), str(nearest), "volcano"], str(STORED))
    assert word != nearest and 0 < stored < 1
    assert similar[0, 1] == similar[1, 0] == pytest.approx(stored)
    assert (similar[2] == -1).all()  # the file does not know this word
