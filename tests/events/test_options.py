"""Options, and the lists that are hardly lists."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import es_cluster
from tests.events.stories import FERRY, QUAKES, SHOOTINGS, STRIKE, groups

NEWS = FERRY + STRIKE + SHOOTINGS + QUAKES


def test_size_limits_leave_whole_events_out(events):
    assert events(NEWS).unclustered == ()
    assert events(NEWS, min_size=2).unclustered == (20,)
    assert groups(events(NEWS, max_clusters=1)) == [list(range(12))]
    assert events(NEWS, min_size=13).clusters == ()


def test_siblings_are_only_events_that_are_shown(events):
    quake = next(cluster for cluster in events(NEWS, min_size=2).clusters if 18 in cluster.members)
    assert quake.siblings == ()


def test_coarse_joins_siblings_and_fine_parts_a_story(events):
    assert groups(events(SHOOTINGS + STRIKE, granularity="coarse")) == [[0, 1, 2, 3], [4, 5]]
    assert len(events(FERRY, granularity="fine").clusters) > 1


@pytest.mark.parametrize("context", ["Pellam", ["Quarrin High School"]])
def test_a_context_brings_its_events_first(events, context):
    result = events(NEWS, context=context)
    assert sorted(result.clusters[0].members) == [15, 17]
    assert groups(result) == groups(events(NEWS))
    assert result.warnings == ()


def test_what_changed_nothing_is_reported(events):
    result = events(SHOOTINGS, context="zeppelin", levels=2)
    assert {warning.type for warning in result.warnings} == {"context_unmatched", "option_ignored"}


def test_reports_with_other_values_of_the_context_field_stay_apart(events):
    reports = [one | {"desk": desk} for one, desk in zip(STRIKE * 2, ["home", "home", "trade", "trade"], strict=True)]
    assert groups(events(reports)) == [[0, 1, 2, 3]]
    assert groups(events(reports, context_field="desk")) == [[0, 1], [2, 3]]


def test_the_graph_gives_each_term_to_its_event(events):
    result = events(SHOOTINGS + STRIKE, "shooting")
    owner = {node.term: node.cluster for node in result.graph.nodes}
    holder = {member: cluster.id for cluster in result.clusters for member in cluster.members}
    assert (owner["shooting"], owner["Tarnwick"], owner["Anselm"]) == (None, holder[0], holder[4])
    assert result.graph.edges
    assert events(SHOOTINGS, graph=False).graph.nodes == ()


def test_wordless_documents_are_unclustered(events):
    assert events([]).clusters == ()
    assert events(["", "the", "..."]).unclustered == (0, 1, 2)
    assert events(["12", *SHOOTINGS, "ok"]).unclustered == (0, 5)


WORDS = (
    "shooting Tarnwick Pellam High School NEW YORK police killed 7 year old 6.9 Tuesday the of and de - | . , 地 震 's"
)
TEXT = st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join)
REPORT = st.fixed_dictionaries({"title": TEXT, "text": TEXT}, optional={"date": st.dates().map(str)})


@given(st.lists(REPORT, max_size=12), TEXT, st.sampled_from([None, "de"]))
def test_any_list_gives_a_whole_and_repeatable_result(reports, query, language):
    def events():
        return es_cluster.cluster(reports, query, method="events", language=language, word_vectors="off")

    result = events()
    assert result == pickle.loads(pickle.dumps(events()))
    placed = [member for cluster in result.clusters for member in cluster.members]
    assert sorted([*placed, *result.unclustered]) == list(range(len(reports)))
    assert len({cluster.label for cluster in result.clusters}) == len(result.clusters)
    for cluster in result.clusters:
        assert cluster.label.strip()
        assert 0 <= cluster.score <= 1
        assert sorted(member for stage in cluster.stages for member in stage.members) == sorted(cluster.members)
        assert all(cluster.id in result.clusters[int(other)].siblings for other in cluster.siblings)
        assert cluster.id not in cluster.siblings


def test_the_documents_own_vectors_join_what_their_words_do_not(events):
    texts = ["The dam burst at dawn.", "Water poured through a broken barrier.", "The choir toured.", "Taxes rose."]
    vectors = [[1, 0, 0], [1, 0.1, 0], [0, 1, 0], [0, 0, 1]]
    assert len(events(texts).clusters) == 4
    placed = [{"text": text, "vector": vector} for text, vector in zip(texts, vectors, strict=True)]
    assert groups(events(placed)) == [[0, 1], [2], [3]]
