"""What changed, in the library, and the arithmetic behind it."""

import random

import pytest
from scipy.stats import hypergeom

import es_cluster
from es_cluster.change.significance import Table, chance, growth, highest_passing
from es_cluster.options import OptionError
from tests.support.corpus import SUBJECTS


def about(subject, count, seed, more=""):
    dice, (first, *words) = random.Random(seed), SUBJECTS[subject]
    return ["The {} with {}, {} and {}{}.".format(first, *dice.sample(words, 3), more) for _ in range(count)]


def steady(seed):
    return [text for subject in SUBJECTS for text in about(subject, 200, seed)]


def test_what_grew_inside_a_large_topic_comes_out_as_its_own():
    now = about("bicycle", 30, 1, ", stolen from the station") + steady(2)
    result = es_cluster.cluster(now, baseline=steady(3), granularity="coarse", reading="words")
    first, *others = result.clusters
    assert first.change in ("new", "growing") and {cluster.change for cluster in others} == {"steady"}
    assert len(set(first.members) & set(range(30))) >= max(20, first.size / 2) and "stolen" in first.label
    assert sorted([*result.unclustered, *(member for one in result.clusters for member in one.members)]) == list(
        range(630)
    )
    assert sum(cluster.baseline_total for cluster in result.clusters) <= 600


def test_it_is_the_share_that_is_judged():
    result = es_cluster.cluster(steady(1) + steady(2), baseline=steady(3), granularity="coarse", reading="words")
    assert [(one.size, one.baseline_total, one.change) for one in result.clusters] == [(400, 200, "steady")] * 3


def test_the_order_of_the_documents_changes_nothing():
    def marks(now, before):
        return [
            (one.label, one.size, one.baseline_total, one.change)
            for one in es_cluster.cluster(now, baseline=before, reading="words").clusters
        ]

    now, before = steady(1)[150:], steady(2)[:450]
    assert marks(now, before) == marks(now[::-1], before[::-1])


def test_a_statement_never_seen_before_is_new():
    served = [f"INFO Served request {n} in {n % 90} ms" for n in range(200)]
    result = es_cluster.cluster(
        [*served, "WARN Replica 7 lost its lease"], baseline=[*served, "INFO Started 3 workers"], method="logs"
    )
    assert [(one.members[0], one.change, one.baseline_total) for one in result.clusters] == [
        (200, "new", 0),
        (0, "steady", 200),
    ]


@pytest.mark.parametrize("method", ["topics", "events", "logs"])
def test_an_empty_span(method):
    texts = about("tea", 5, 0) + about("volcano", 5, 0)
    assert es_cluster.cluster([], baseline=texts, method=method).clusters == ()
    result = es_cluster.cluster(texts, baseline=[], method=method)
    assert {one.change for one in result.clusters} == {"new"} and "baseline_empty" in {w.type for w in result.warnings}


def test_a_list_has_no_previous_span():
    with pytest.raises(OptionError, match="list of earlier documents"):
        es_cluster.cluster(steady(0), baseline="previous")


def test_the_chance_is_that_of_fishers_exact_test():
    dice = random.Random(0)
    for _ in range(30):
        sizes = [dice.randint(1, 40) for _ in range(4)]
        tables = [Table(dice.randint(0, a), a, dice.randint(0, b), b) for a, b in (sizes[:2], sizes[2:])]
        first, second = (hypergeom.pmf(range(41), t.of_now + t.of_before, t.now + t.before, t.of_now) for t in tables)
        seen = tables[0].now + tables[1].now
        sums = [(a + b, first[a] * second[b]) for a in range(41) for b in range(41)]
        tails = sum(p for total, p in sums if total <= seen), sum(p for total, p in sums if total >= seen)
        assert chance(tables) == pytest.approx(min(2 * min(tails), 1))
    assert chance([Table(3, 3, 0, 3)]) == pytest.approx(2 / 20)


def test_growth_and_the_allowance_for_many_clusters():
    assert growth([Table(30, 100, 20, 200), Table(0, 0, 500, 900)]) == pytest.approx(3)
    assert highest_passing([0.5, 0.02, 0.001, 0.04], 0.05) == 0.02
    assert highest_passing([0.02, 0.5, 0.6, 0.7], 0.05) < 0
