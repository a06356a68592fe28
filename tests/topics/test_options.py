"""Each option of the topic method does what the reference says."""

import json
import re
from unittest import mock

import numpy as np
import pytest

import es_cluster
from es_cluster import api, files
from es_cluster.documents import read_document
from es_cluster.options import ClusterOptions
from es_cluster.results import Counts
from es_cluster.topics import partition
from es_cluster.topics.descriptions import describe
from tests.topics.lists import BICYCLES, TEA, VOLCANOES, agreement, labels_of, member_sets, random_words, tickets

THREE = TEA + BICYCLES + VOLCANOES
SAMPLE = [json.loads(line) for line in files.SAMPLE.read_text("utf-8").splitlines()]

COUNTRIES = {"Japan": "Japanese", "Canada": "Canadian", "Brazil": "Brazilian", "Kenya": "Kenyan"}
SUBJECTS = [
    [
        "wheat harvest fell as drought hit farms",
        "farms expect a record wheat harvest",
        "rain delayed the wheat harvest",
    ],
    ["bank raised interest rates on loans", "interest rates fell at every bank", "bank loans carry new interest rates"],
    ["port workers began a strike over pay", "a strike by workers shut the port", "pay talks ended the port strike"],
]
FACETED = [
    {"text": f"In {country} the {line}, {people} {who} noted.", "country": country, "subject": subject}
    for country, people in COUNTRIES.items()
    for subject, lines in enumerate(SUBJECTS)
    for line, who in zip(lines, ["papers", "radio", "ministers"], strict=True)
]


def truth(key):
    return [document[key] for document in FACETED]


@pytest.mark.parametrize("vectors", [None, "off"])
class TestContext:
    def test_values_regroup_by_their_kind_and_come_first(self, vectors):
        result = es_cluster.cluster(FACETED, context="Kenya Brazil", word_vectors=vectors)
        assert agreement(result, truth("country")) == 1
        assert set(labels_of(result)[:2]) == {"Kenya", "Brazil"}
        assert set(labels_of(result)) == set(COUNTRIES)

    def test_a_kind_finds_its_values(self, vectors):
        assert set(labels_of(es_cluster.cluster(FACETED, context="country", word_vectors=vectors))) == set(COUNTRIES)

    def test_subjects_regroup_across_names(self, vectors):
        result = es_cluster.cluster(FACETED, context=["wheat", "interest rates"], word_vectors=vectors)
        assert agreement(result, truth("subject")) == 1

    def test_one_name_is_set_apart_and_the_rest_keep_their_groups(self, vectors):
        documents = [f"{text}, says Norvale" if doc % 6 < 2 else text for doc, text in enumerate(THREE)]
        about = {doc for doc in range(18) if doc % 6 < 2}
        result = es_cluster.cluster(documents, context="Norvale", word_vectors=vectors)
        leading = [cluster for cluster in result.clusters if about.intersection(cluster.members)]
        assert leading == list(result.clusters[: len(leading)])
        assert {member for cluster in leading for member in cluster.members} == about
        assert {frozenset(range(first + 2, first + 6)) for first in (0, 6, 12)} < member_sets(result)

    def test_a_context_that_matches_nothing_changes_nothing(self, vectors):
        result = es_cluster.cluster(THREE, context="xylograph Quorndon", word_vectors=vectors)
        assert result.clusters == es_cluster.cluster(THREE, word_vectors=vectors).clusters
        assert [warning.type for warning in result.warnings] == ["context_unmatched"]


def test_a_context_field_groups_by_values_that_the_text_need_not_hold():
    documents = [{"text": text, "brand": ["Acme", "ZENITH", "acme", "Acme"][doc % 4]} for doc, text in enumerate(THREE)]
    result = es_cluster.cluster(documents, context_field="brand")
    assert {cluster.label: cluster.size for cluster in result.clusters} == {"Acme": 13, "ZENITH": 5}


def test_granularity_orders_the_number_of_clusters():
    coarse, normal, fine = (
        len(es_cluster.cluster(SAMPLE, "jaguar mercury strike", granularity=g).clusters)
        for g in ("coarse", "normal", "fine")
    )
    assert coarse < normal < fine


def test_max_clusters_merges_rather_than_drops():
    plain, capped = es_cluster.cluster(SAMPLE), es_cluster.cluster(SAMPLE, max_clusters=8)
    assert len(capped.clusters) == 8 < len(plain.clusters)
    assert sum(c.size for c in capped.clusters) > sum(c.size for c in plain.clusters[:8])


def test_min_size_leaves_small_groups_out():
    result = es_cluster.cluster(TEA + BICYCLES + VOLCANOES[:3], min_size=4)
    assert (len(result.clusters), result.unclustered) == (2, (12, 13, 14))


def test_levels_nest_within_their_parents():
    result = es_cluster.cluster(SAMPLE, granularity="coarse", levels=2)
    parents = [cluster for cluster in result.clusters if cluster.clusters]
    assert parents
    for parent in parents:
        assert [child.id for child in parent.clusters] == [f"{parent.id}.{n}" for n in range(len(parent.clusters))]
        assert all(
            set(child.members) < set(parent.members) and child.label != parent.label for child in parent.clusters
        )


def test_overlap_lets_a_document_join_two_clusters():
    documents = [*THREE, "Tea by bicycle"]
    joined = [sum(18 in c.members for c in es_cluster.cluster(documents, overlap=on).clusters) for on in (False, True)]
    assert joined == [1, 2]


def test_word_lists():
    assert "tea" not in labels_of(es_cluster.cluster(THREE, stop_words=["teas"]))
    excluded = es_cluster.cluster(THREE, exclude_labels=["Tea"])
    assert frozenset(range(6)) in member_sets(excluded)
    assert not any("tea" in phrase.split() for cluster in excluded.clusters for phrase in cluster.phrases)
    bands = [f"The Who {rest}" for rest in ("tour", "album", "drummer", "reunion")]
    assert "Who" in labels_of(es_cluster.cluster(THREE + bands, keep_words=["who"]))
    joined = es_cluster.cluster(THREE, synonyms=[["tea", "volcano"]], word_vectors="off")
    assert frozenset([*range(6), *range(12, 18)]) in member_sets(joined)


def test_own_vectors_group_what_words_do_not():
    draw = np.random.default_rng(0)
    texts = [
        f"{colour} {thing}"
        for colour in ("amber", "teal")
        for thing in ("kite", "lamp", "drum", "vase", "sled", "harp")
    ]
    side = [doc % 6 < 3 for doc in range(12)]
    documents = [{"text": text, "vector": draw.normal(4 * s - 2, 0.1, 8)} for text, s in zip(texts, side, strict=True)]
    by_words = es_cluster.cluster(texts)
    assert agreement(es_cluster.cluster(documents), side) > agreement(by_words, side) + 0.3


@pytest.mark.parametrize("method", ["topics", "events"])
@pytest.mark.parametrize("odd", [[1.0], [1e400, 0], [1e30, 1], "1,2", [None, 1], [[1], [2]], 7])
def test_an_unusable_vector_is_left_out_with_a_warning(method, odd):
    documents = [{"text": text, "vector": [doc // 6, 1 - doc // 6]} for doc, text in enumerate(TEA + BICYCLES)]
    documents[3]["vector"] = odd
    result = es_cluster.cluster(documents, method=method)
    assert "unusable_vectors" in [warning.type for warning in result.warnings]
    assert method == "events" or {each - {3} for each in member_sets(result)} == {
        frozenset([0, 1, 2, 4, 5]),
        frozenset(range(6, 12)),
    }


def test_each_similarity_gives_its_own_graph_and_finds_plain_groups():
    documents, problems = tickets(signed=False)
    results = [
        es_cluster.cluster(documents, similarity=kind) for kind in ("blend", "cosine", "cooccurrence", "vectors")
    ]
    assert len({result.graph.edges for result in results}) == 4
    assert min(agreement(result, problems) for result in results) > 0.9


def test_strong_assignment_goes_by_a_document_s_own_terms():
    """The last document has no term of the graph, and reaches a module only by what it means."""
    texts = [*THREE, "Pedalling uphill tires cyclists"]
    seeds = {}

    def spy(*arguments):
        found, seeds[arguments[0].options.assignment] = describe(*arguments)
        return found, seeds[arguments[0].options.assignment].copy()

    with mock.patch.object(partition, "describe", spy):
        for way in ("strong", "smooth"):
            assert len(es_cluster.cluster(texts, assignment=way).clusters) == 3
    assert [np.count_nonzero(seeds[way] < 0) for way in ("strong", "smooth")] == [1, 0]


def test_the_graph_ties_terms_to_clusters():
    result = es_cluster.cluster([f"{text} in the park" for text in THREE], query="park")
    graph = result.graph.to_networkx()
    assert graph.nodes["park"]["cluster"] == ""
    assert graph.has_edge("tea", "leaves")
    for cluster in result.clusters:
        assert graph.nodes[cluster.terms[0].term]["cluster"] == cluster.id


def test_the_paper_preset_grows_from_the_query_and_joins_names():
    def graph(**options):
        return es_cluster.cluster(SAMPLE, preset="paper", **options).graph

    small, large = graph(query="jaguar", initial_seed=4), graph(query="jaguar", initial_seed=40)
    assert small.nodes[0].term.lower().startswith("jaguar")
    assert 1 < len(small.nodes) < len(large.nodes)
    assert any(re.fullmatch(r"[A-Z]\w+ [A-Z]\w+", node.term) for node in large.nodes)
    assert graph(query="jaguar", context="strike").nodes[0].term.lower().startswith("strike")


def test_smooth_assignment_reaches_documents_that_strong_leaves_out():
    strong, smooth = (
        es_cluster.cluster(SAMPLE, "jaguar", preset="paper", initial_seed=6, assignment=way)
        for way in ("strong", "smooth")
    )
    assert len(smooth.unclustered) < len(strong.unclustered)


def hits(texts):
    return [read_document({"text": text}, [("text", 1)]) for text in texts]


def test_a_list_without_a_query_puts_what_is_rare_in_the_index_first():
    pending = api.start_clustering(hits(THREE), ClusterOptions(graph=True), api.settle())
    plain = pending.finish(None)
    rare = plain.clusters[-1].label
    result = pending.finish(Counts(10_000, tuple(1 if word == rare else 4_000 for word in pending.lookup.phrases)))
    assert (result.clusters[0].label, result.clusters[0].id) == (rare, "0")
    assert member_sets(result) == member_sets(plain)
    assert [node.cluster for node in result.graph.nodes if node.term == rare] == ["0"]


def test_a_word_that_only_stands_in_other_names_is_no_value_of_a_kind():
    firms = [f"Shares of Royal Dutch Tugs {verb} in {country}" for verb in ("rose", "fell") for country in COUNTRIES]
    firms += [f"Then Royal Dutch Tugs {verb} a new barge" for verb in ("bought", "sank", "painted", "hired")]
    labels = labels_of(es_cluster.cluster([document["text"] for document in FACETED] + firms, context="country"))
    assert set(labels[:4]) == set(COUNTRIES)
    assert not {"Dutch", "Royal Dutch"} & set(labels)


def test_a_long_list_is_grouped_through_a_sample():
    texts = [text for seed in range(12) for text in tickets(signed=True, seed=seed)[0]]
    codes = [
        line for seed in range(8) for line in random_words(seed, vocabulary=20_000, length=4)
    ]  # so none are copies
    documents = [f"{code}. {text.removeprefix('Hi team,').strip()}" for code, text in zip(codes, texts, strict=False)]
    assert agreement(es_cluster.cluster(documents), [doc % 5 for doc in range(1440)]) > 0.85


@pytest.mark.parametrize("spell", [str.lower, str.title])
def test_names_steer_where_letter_case_shows_none(spell):
    result = es_cluster.cluster([{"title": spell(document["text"])} for document in FACETED], context="Japan Canada")
    assert agreement(result, truth("country")) == 1


def test_levels_nest_under_a_field_that_parts_copies():
    texts = tickets(signed=False)[0]
    result = es_cluster.cluster(
        [{"text": text, "desk": "ABC"[doc % 3]} for doc, text in enumerate(texts)], context_field="desk", levels=2
    )
    assert [len(cluster.clusters) for cluster in result.clusters] == [5, 5, 5]
    with pytest.raises(es_cluster.OptionError, match=r"\[context_field\]: no document has any of \[dsek\]"):
        es_cluster.cluster([{"text": text} for text in texts], context_field="dsek")


@pytest.mark.parametrize("word", ["jaguar", "mercury"])
def test_the_senses_of_an_ambiguous_word_are_apart(word):
    stories = [story for story in SAMPLE if word in f"{story['title']} {story['text']}".lower()]
    assert agreement(es_cluster.cluster(stories, word), [story["section"] for story in stories]) > 0.7


def test_a_name_takes_its_adjective_but_not_a_word_that_merely_begins_alike():
    documents = [*THREE, "Rain in India", "Rain on the Indian coast", "An individual choice", "Each individual case"]
    first = es_cluster.cluster(documents, context="India").clusters[0]
    assert set(first.members) == {18, 19}


def test_a_few_dozen_titles_are_not_taken_for_noise():
    titles = [story["title"] for story in SAMPLE if "jaguar" in f"{story['title']} {story['text']}".lower()]
    assert len(titles) > 30
    assert len(es_cluster.cluster(titles, "jaguar", word_vectors="off").clusters) > 1


def test_a_short_list_is_named_by_the_words_that_it_shares():
    titles = ["Jaguar cubs born in the rainforest", "A rainforest reserve for the jaguar"]
    titles += ["Jaguar unveils an electric car", "The new Jaguar sports car, tested"]
    assert es_cluster.cluster(titles, "jaguar").labels == ["rainforest", "rainforest", "car", "car"]


def test_the_graph_shows_no_units():
    texts = [f"{text}, for {doc + 2} mln dlrs" for doc, text in enumerate(TEA)] + BICYCLES + VOLCANOES
    shown = {node.term for node in es_cluster.cluster(texts, reading="words").graph.nodes}
    assert "tea" in shown
    assert not shown & {"mln", "dlrs"}
