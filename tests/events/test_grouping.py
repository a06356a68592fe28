"""Which reports are one event."""

import random

import pytest

from es_cluster.events.tuning import BY_GRANULARITY, Tuning
from tests.events.stories import FERRY, GERMAN, QUAKES, SEAMEN, SHOOTINGS, STRIKE, groups, in_order, report, undated

MIXED = FERRY + STRIKE + SHOOTINGS + QUAKES
MIXED_EVENTS = [list(range(12)), [12, 13], [14, 16], [15, 17], [18, 19], [20]]


@pytest.mark.parametrize("query", ["", "shooting", "school shooting"])
def test_like_wording_stays_apart_and_other_wording_joins(events, query):
    assert groups(events(SHOOTINGS, query)) == [[0, 2], [1, 3]]
    assert groups(events(SHOOTINGS[:2], query)) == [[0], [1]]
    assert groups(events(SHOOTINGS[::2], query)) == [[0, 1]]


def test_three_names_are_enough_to_part_two_reports_of_one_day(events):
    def shooting(town, school, gunman):
        text = (
            f"A gunman opened fire at {school} High School in {town}, killing one student and wounding two teachers, "
            f"police said. Officers arrested {gunman} at the scene, and the school was closed for the rest of the week."
        )
        return report(f"Shooting at {school} High School", text, 0)

    one, other = shooting("Tarnwick", "Riverside", "Dorian Vask"), shooting("Pellam", "Lincoln", "James Miller")
    assert groups(events([one, other, one], "shooting")) == [[0, 2], [1]]


@pytest.mark.parametrize("kept", [slice(None), slice(None, None, 2), slice(0)], ids=["all", "half", "none"])
def test_a_mixed_list_needs_no_dates(events, kept):
    reports = undated(MIXED[:-1])
    reports[kept] = MIXED[:-1][kept]
    assert groups(events(reports)) == MIXED_EVENTS[:-1]


def test_a_recurring_incident_is_a_new_event_and_a_long_story_is_not(events):
    assert groups(events(QUAKES, "earthquake")) == [[0, 1], [2]]
    assert groups(events(FERRY, "ferry")) == [list(range(12))]


def test_a_story_that_fills_the_list_is_one_event(events):
    assert groups(events(SEAMEN, "vardane port seamen strike")) == [list(range(6))]
    assert groups(events(SEAMEN, "vardane port seamen strike", granularity="fine")) == [[0, 1, 2], [3, 4, 5]]


def test_an_episode_must_follow_without_a_pause(events):
    later = [report(one["title"], one["text"], 90 + day) for day, one in enumerate(SEAMEN[3:])]
    assert groups(events(SEAMEN[:3] + later, "vardane port seamen strike")) == [[0, 1, 2], [3, 4, 5]]


def test_text_in_capitals(events):
    shouted = [{key: value.upper() for key, value in one.items()} for one in SHOOTINGS]
    result = events(shouted, "shooting")
    assert groups(result) == [[0, 2], [1, 3]]
    assert [cluster.label for cluster in in_order(result)] == ["Tarnwick shooting", "Pellam shooting"]


def test_headlines_alone_in_capitals(events):
    headlines = [
        "EARTHQUAKE SHAKES NORTHERN CHILE",
        "EARTHQUAKE SHAKES NORTHERN JAPAN",
        "CHILE MINES UNHARMED BY EARTHQUAKE",
        "JAPANESE TRAINS HALTED BY EARTHQUAKE",
    ]
    result = events([{"title": headline} for headline in headlines], "earthquake")
    assert groups(result) == [[0, 2], [1, 3]]
    assert [cluster.label for cluster in in_order(result)] == ["Chile earthquake", "Japan earthquake"]


def test_german_nouns_are_not_names(events):
    result = events(GERMAN, "Brand")
    assert (result.language, groups(result)) == ("de", [[0, 2], [1, 3]])
    assert [cluster.entities for cluster in in_order(result)] == [("Wendlau", "Korbach"), ("Ostrach", "Lindner")]
    assert [cluster.label for cluster in in_order(result)] == ["Wendlau: Brand", "Ostrach: Brand"]


def test_a_german_weekday_is_not_what_happened(events):
    text = "Am Montag ist in Wendlau eine Brücke eingestürzt. Seit dem Montag ist die Straße für den Verkehr gesperrt."
    assert "Montag" not in events([text], language="de").clusters[0].label


def test_a_script_without_capitals(events):
    reports = [
        "青川县发生地震，多座房屋倒塌，救援队连夜赶往灾区。",
        "白沙港码头工人罢工，要求提高工资，货轮无法卸货。",
        "青川县地震救援继续，救援队在倒塌房屋中找到幸存者。",
        "白沙港罢工结束，码头工人同意新的工资方案。",
    ]
    result = events(reports)
    assert groups(result) == [[0, 2], [1, 3]]
    assert all(cluster.label and all(stage.label for stage in cluster.stages) for cluster in result.clusters)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_list_does_not_matter(events, seed):
    order = random.Random(seed).sample(range(len(MIXED)), len(MIXED))
    result = events([MIXED[position] for position in order])
    assert sorted(sorted(order[position] for position in group) for group in groups(result)) == MIXED_EVENTS
    assert result.at_positions(order, ()) == events(MIXED)


@pytest.mark.parametrize("document", [str, lambda title: {"title": title}], ids=["text", "title"])
@pytest.mark.parametrize(
    "form", ["Live Updates: {}", "BBC News: {}", "[Video] {}", "{} - Daily Courier", "{} (Reuters)"]
)
def test_prefixes_and_outlets_join_nothing(events, form, document):
    tagged = ["Wildfire forces thousands from homes", "Senate votes on budget bill", "Cup final kicks off in Paris"]
    others = ["Firm unveils new laptop", "Drought hits farmers", "Museum returns stolen statues"]
    result = events(list(map(document, [*map(form.format, tagged), *others])))
    assert [cluster.label for cluster in in_order(result)] == tagged + others


def test_a_prefix_that_names_the_event_joins_its_reports(events):
    titles = ["Tarnwick ferry: toll rises again", "Tarnwick ferry: captain is held", "Museum returns stolen statues"]
    assert groups(events([{"title": title} for title in titles])) == [[0, 1], [2]]


def test_reports_of_one_day_that_share_several_rare_names_are_one_event(events, monkeypatch):
    monkeypatch.setitem(BY_GRANULARITY, "normal", Tuning(cut=0.2))  # too strict to join them by their likeness
    texts = [
        "Salvor Dan Korbeek of Quenby counted 463 aboard, as tugs and divers raced through a calm night towards "
        "the hull. The Marigrane, of Holvik Tessaly, sank off Skerrow.",
        "Minister Hal Decroix of Ostrane counted 345 rescued, and gave up hope for anyone still trapped in icy "
        "cabins. Holvik Tessaly sailed the Marigrane from Skerrow.",
        "Professor Ida Wennick of Darrow counted 12 earlier losses among ships with open car decks and wide bow "
        "doors. At Skerrow, Holvik Tessaly defended the Marigrane.",
    ]
    titles = ["Ferry reported sinking", "Hundreds feared dead", "Experts had warned of design"]
    reports = list(map(report, titles, texts, [0, 0.3, 0.6]))
    assert groups(events(reports, "ferry")) == [[0, 1, 2]]
    assert len(events(undated(reports), "ferry").clusters) == 3


@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
def test_every_linkage_keeps_coordinate_reports_apart(events, linkage):
    assert groups(events(SHOOTINGS + STRIKE, linkage=linkage)) == [[0, 2], [1, 3], [4, 5]]


def test_single_link_follows_a_chain_that_complete_link_breaks(events):
    names = ["Abrenna", "Bolvane", "Cardith", "Dunmere", "Elsport", "Farrowby", "Gilstane"]
    chain = [f"Floods reached {a}, {b} and {c}." for a, b, c in zip(names, names[1:], names[2:], strict=False)]
    assert len(events(chain, "floods reached", linkage="single").clusters) == 1
    assert len(events(chain, "floods reached", linkage="complete").clusters) > 1
