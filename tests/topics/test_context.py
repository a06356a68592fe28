"""How the words of a context are found in the documents."""

import pytest

import es_cluster
from tests.topics.lists import BICYCLES, TEA, VOLCANOES, labels_of

DOINGS = ["raised a tariff", "signed a treaty", "bought more wheat", "cut its rates"]
NAMES = ["the United States", "the U.S.", "Japan", "Japan", "Canada", "Canada"]
NEWS = [f"On day {day} {name} {DOINGS[day % 4]}" for day, name in enumerate(NAMES * 3)]


def members(result, context):
    return {member for cluster in result.clusters if cluster.context == context for member in cluster.members}


def about(*names):
    return {doc for doc, text in enumerate(NEWS) if any(name in text for name in names)}


@pytest.mark.parametrize("name", ["United States", "US", "U.S.", "USA"])
@pytest.mark.parametrize("form", ["{}, Japan", "{} Japan", "{}"])
def test_a_country_is_one_value_under_all_its_names(name, form):
    result = es_cluster.cluster(NEWS, context=form.format(name), reading="words")
    assert members(result, name) == about("United States", "U.S.")
    assert not result.warnings


def test_a_misspelt_value_is_named_in_a_warning():
    result = es_cluster.cluster(NEWS, context="Japn Canada", reading="words")
    assert members(result, "Canada") >= about("Canada")
    assert [(warning.type, "[Japn]" in warning.reason) for warning in result.warnings] == [("context_unmatched", True)]


def test_a_phrase_matches_its_words_in_any_order():
    result = es_cluster.cluster([*TEA, "Someone has stolen my phone", "My phone was stolen"], context=["stolen phone"])
    assert members(result, "stolen phone") == {6, 7}
    assert not result.warnings


def test_each_cluster_says_which_subject_it_is_for():
    result = es_cluster.cluster(TEA + BICYCLES + VOLCANOES, context="volcano bicycle")
    assert {cluster.context for cluster in result.clusters[:2]} == {"volcano", "bicycle"}
    assert [cluster.context for cluster in result.clusters[2:]] == [None]
    assert "tea" in labels_of(result)[2]
