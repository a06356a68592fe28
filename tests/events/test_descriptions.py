"""What is said of each event: label, dates, entities, stages and siblings."""

from datetime import timedelta

import pytest

from tests.events.stories import FERRY, FERRY_STAGES, QUAKES, SHOOTINGS, START, STRIKE, report, undated


def stages(cluster):
    return [sorted(stage.members) for stage in cluster.stages]


def test_a_label_says_where_and_what(events):
    first, second = events(SHOOTINGS, "shooting").clusters
    assert (first.label, second.label) == ("Tarnwick shooting", "Pellam shooting")
    assert first.entities[:3] == ("Tarnwick", "Ellsmere High School", "Dorian Vask")
    assert first.phrases[0] == first.label
    assert (first.start, first.end) == (None, None)


def test_events_of_one_place_get_distinct_labels(events):
    labels = [cluster.label for cluster in events(QUAKES, "earthquake").clusters]
    assert labels == ["Japan earthquake, Minatora", "Japan earthquake, Sendomi"]


def test_a_deed_is_named_after_its_doer(events):
    reports = [
        report("Odile Marchbank resigns", "Odile Marchbank resigned in Tolmouth, saying that she was tired."),
        report("Marchbank resigns at last", "After nine years Odile Marchbank resigned, to the joy of her critics."),
    ]
    assert [cluster.label for cluster in events(reports).clusters] == ["Odile Marchbank resigns"]


def test_a_story_comes_back_in_its_four_stages(events):
    (ferry,) = events(FERRY, "ferry").clusters
    assert stages(ferry) == FERRY_STAGES
    for stage, word in zip(ferry.stages, ["capsiz", "toll", "arrest", "trial"], strict=True):
        assert word in stage.label
    assert (ferry.start, ferry.end) == (START, START + timedelta(days=123))
    assert (ferry.stages[2].start, ferry.stages[2].end) == (START + timedelta(days=9), START + timedelta(days=10))


def test_stages_do_not_depend_on_pauses_or_on_several_reports(events):
    daily = [report(one["title"], one["text"], day) for day, one in enumerate(FERRY)]
    assert stages(events(daily, "ferry").clusters[0]) == FERRY_STAGES
    (sparse,) = events(FERRY[::-3], "ferry").clusters
    assert stages(sparse) == [[3], [2], [1], [0]]


def test_without_dates_stages_are_found_and_the_retold_one_is_first(events):
    (ferry,) = events(undated(FERRY), "ferry").clusters
    assert sorted(stages(ferry)) == FERRY_STAGES
    assert stages(ferry)[0] == FERRY_STAGES[0]


def test_reports_of_the_same_news_are_one_stage(events):
    assert stages(events(FERRY[:3], "ferry").clusters[0]) == [[0, 1, 2]]


def test_siblings_are_events_of_one_kind(events):
    clusters = events(FERRY + STRIKE + SHOOTINGS + QUAKES).clusters
    first = {cluster.id: min(cluster.members) for cluster in clusters}
    siblings = {first[cluster.id]: [first[other] for other in cluster.siblings] for cluster in clusters}
    assert siblings == {0: [], 12: [], 14: [15], 15: [14], 18: [20], 20: [18]}


@pytest.mark.parametrize("excluded", ["Tarnwick", "shooting", "Tarnwick shooting", "student"])
def test_excluded_words_are_in_no_label(events, excluded):
    clusters = events(SHOOTINGS, "shooting", exclude_labels=[excluded]).clusters
    labels = [named.label for cluster in clusters for named in (cluster, *cluster.stages)]
    assert len(clusters) == 2
    assert all(label and excluded.lower() not in label.lower() for label in labels)
