"""What is said of each event: label, dates, entities, stages and siblings."""

from datetime import timedelta

import pytest

from tests.events.stories import FERRY, FERRY_STAGES, QUAKES, SHOOTINGS, START, STRIKE, in_order, report, undated


def stages(cluster):
    return [sorted(stage.members) for stage in cluster.stages]


def test_a_label_says_where_and_what(events):
    first, second = in_order(events(SHOOTINGS, "shooting"))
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


def test_a_thing_that_was_searched_for_is_not_what_happened(events):
    reports = [
        report("Vardane cocoa crop rots", "Cocoa pods are rotting in Vardane, where cocoa growers fear ruin."),
        report("Cocoa crop rots across Vardane farms", "Rot has spread through the cocoa crop of Vardane."),
    ]
    assert [cluster.label for cluster in events(reports, "cocoa").clusters] == ["Vardane cocoa crop rots"]


def test_a_thing_that_was_searched_for_takes_what_happened_to_it(events):
    reports = [
        report("Ferry disaster off Skerrow", "A ferry sank off Skerrow. The ferry disaster was the worst in years."),
        report("Skerrow mourns ferry disaster", "The ferry disaster has stunned Skerrow, where the ferry was built."),
    ]
    assert [cluster.label for cluster in events(reports, "ferry").clusters] == ["Skerrow ferry disaster"]


def test_a_plant_is_no_planting(events):
    text = "Norvex will shut its plant in Tolmouth. The plant, its oldest plant, makes drills for planting."
    assert events([report("Norvex shuts plant", text)], "plant").clusters[0].label == "Norvex shuts plant"


def test_a_lone_report_is_not_named_after_a_passing_mention(events):
    aid = report("Pellam lends oil to its neighbour", "An earthquake next door has led Pellam to lend oil.")
    assert events([aid], "earthquake").clusters[0].label == "Pellam lends oil to its neighbour"


def test_a_firm_is_named_without_its_legal_form_or_ticker(events):
    text = "Shares rose in Tolmouth as Norvex Inc <NVX> faced a takeover. A buyer wants Norvex Inc, dealers said."
    (event,) = events([report("NORVEX <NVX> IN TAKEOVER", text)], "takeover").clusters
    assert (event.label, event.entities) == ("Norvex takeover", ("Norvex", "Tolmouth"))


def test_a_people_stands_for_its_country(events):
    vote = report("Australians vote in election", "Many Australians queued, as Australians do in an election.")
    wool = report("Wool piles up", "Sheds in Australia are full of Australian wool, and mills stand idle.")
    assert "Australia election" in [cluster.label for cluster in events([vote, wool], "election").clusters]


@pytest.mark.parametrize(
    ("title", "label"),
    [
        ("NORTHERN KETTLE <NK> SHUTS PERU PLANT IN APRIL", "Northern Kettle shuts Peru plant in April"),
        ("MILL SAYS IT MAY BUY A330 AT ONCE", "Mill says it may buy A330 at once"),
        ("B AND Q OPENS NEW YORK SHOP", "B and Q opens New York shop"),
        ("Mill to spend millions on new machines at its plant in the hills", "Mill to spend millions on new machines"),
        ("Mill owner is wounded by a loom, after years of warnings", "Mill owner is wounded by a loom"),
    ],
)
def test_a_headline_is_short_and_keeps_its_names(events, title, label):
    text = "The news came from Northern Kettle of New York, whose kettle works are the largest of the northern towns."
    assert events([report(title, text)]).clusters[0].label == label


def test_a_stage_has_its_own_headline_or_else_a_phrase(events):
    for stage in events(FERRY, "ferry").clusters[0].stages:
        assert stage.label in [FERRY[member]["title"] for member in stage.members]
    (untitled,) = events(
        [one | {"title": "", "text": f"{one['title']}. {one['text']}"} for one in FERRY], "ferry"
    ).clusters
    assert any("toll" in stage.label and len(stage.label.split()) <= 4 for stage in untitled.stages)


def test_a_story_comes_back_in_its_four_stages(events):
    (ferry,) = events(FERRY, "ferry").clusters
    assert stages(ferry) == FERRY_STAGES
    for stage, word in zip(ferry.stages, ["capsiz", "toll", "arrest", "trial"], strict=True):
        assert word in stage.label
    assert (ferry.start, ferry.end) == (START, START + timedelta(days=123))
    assert (ferry.stages[2].start, ferry.stages[2].end) == (START + timedelta(days=9), START + timedelta(days=10))


def test_reports_and_stages_come_in_the_order_of_time(events):
    hourly = [report(one["title"], one["text"], (7 * number % 12) / 5) for number, one in enumerate(FERRY)]
    for event in events(hourly, "ferry").clusters:
        assert [stage.start for stage in event.stages] == sorted(stage.start for stage in event.stages)
        for part in (event, *event.stages):
            dates = [hourly[member]["date"] for member in part.members]
            assert dates == sorted(dates)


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
