import pytest

from es_cluster.evaluation.datasets import Doc, HitList
from es_cluster.evaluation.scores import mean_scores, score


def test_scores_of_a_list_small_enough_to_check_by_hand():
    """Five on cats, two on cars and a stray. One cluster has four cats and a car; the rest are unclustered."""
    docs = [Doc(text="cat", labels=("cats",))] * 5 + [Doc(text="car", labels=("cars",))] * 2
    docs += [Doc(text="x", labels=("stray-1",)), Doc(text="cat")]
    hits = HitList(query="jaguar", labels={"cats": "Jaguar, a big cat", "cars": "Jaguar cars"}, docs=tuple(docs))
    precision, recall = (4 * 4 / 5 + 1 / 5 + 3) / 8, (4 * 4 / 5 + 1 / 5 + 1 / 2 + 1 / 2 + 1) / 8
    assert score(hits, [("Jaguar cats", [0, 1, 2, 3, 5])]) == pytest.approx(
        {
            "ari": (6 - 11 * 10 / 28) / (10.5 - 11 * 10 / 28),
            "b3": 2 * precision * recall / (precision + recall),
            "found": 1,
            "named": 1 / 2,
            "label_fit": 2 * 4 / (5 + 6),
            "covered": 5 / 7,
            "strays_out": 1,
            "clusters": 1,
        }
    )


def test_a_mean_is_over_the_lists_that_have_the_score():
    assert mean_scores([{"ari": 1}, {"ari": 0, "named": 0.25}]) == {"ari": 0.5, "named": 0.25}
