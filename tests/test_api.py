"""What holds for every method, and how the library meets bad input."""

import copy
import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import es_cluster
from es_cluster import api, files
from tests.topics.lists import BICYCLES, TEA

SAMPLE = [json.loads(line) for line in files.SAMPLE.read_text("utf-8").splitlines()]
METHODS = pytest.mark.parametrize("method", [{}, {"preset": "paper"}, {"method": "events"}], ids=str)

_WORDS = ["tea", "pot", "Oak", "BAY", "the", "of", "7", "500", "B-52", "C++", "1.5", "u.s.", "l'eau", "火", "车", "を"]
_WORDS += ["パン", "น้ำ", "-", ".", ",", "\n", "<b>", "&amp;", "\ud800", "\x00"]
TEXTS = st.lists(st.sampled_from(_WORDS), max_size=12).map(" ".join) | st.text(max_size=20)
DOCUMENTS = st.lists(TEXTS | st.fixed_dictionaries({"title": TEXTS, "text": TEXTS | st.none()}), max_size=40)
PHRASES = st.lists(TEXTS.map(lambda text: text.replace("\ud800", "")), max_size=3)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "query": PHRASES.map(" ".join),
        "context": PHRASES | PHRASES.map(" ".join),
        "context_field": st.just("title"),
        "granularity": st.sampled_from(["coarse", "fine"]),
        "max_clusters": st.integers(1, 3),
        "min_size": st.integers(1, 3),
        "levels": st.integers(1, 3),
        "stop_words": PHRASES,
        "keep_words": PHRASES,
        "exclude_labels": PHRASES,
        "synonyms": st.lists(PHRASES, max_size=2),
        "similarity": st.sampled_from(["cosine", "cooccurrence", "vectors"]),
        "assignment": st.just("smooth"),
        "initial_seed": st.integers(1, 50),
        "word_vectors": st.just("off"),
    },
)


@METHODS
@given(DOCUMENTS, OPTIONS)
def test_every_document_is_in_one_named_cluster_or_none(method, documents, options):
    before = copy.deepcopy(documents)
    result = es_cluster.cluster(documents, **method, **options)
    placed = [member for cluster in result.clusters for member in cluster.members]
    assert sorted([*placed, *result.unclustered]) == list(range(len(documents)))
    assert len(result.clusters) <= options.get("max_clusters", len(documents))
    for number, cluster in enumerate(result.clusters):
        assert cluster.id == str(number)
        assert cluster.label.strip()
        assert cluster.size >= options.get("min_size", 1)
        assert 0 <= cluster.score <= 1
    assert documents == before


@METHODS
@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_few_documents_give_few_clusters(method, count):
    result = es_cluster.cluster(TEA[:count], "tea", **method)
    assert len(result.clusters) <= count
    assert len(result.unclustered) + sum(cluster.size for cluster in result.clusters) == count


@METHODS
def test_answers_repeat_across_threads_and_processes(method):
    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(lambda _: es_cluster.cluster(SAMPLE, **method), range(5))
    assert first.clusters
    assert all(other == first for other in others)
    program = "import sys, pickle, es_cluster; a, k = pickle.load(sys.stdin.buffer); "
    program += "pickle.dump(es_cluster.cluster(a, **k), sys.stdout.buffer)"
    environment, question = os.environ | {"PYTHONHASHSEED": "7"}, pickle.dumps((SAMPLE, method))
    answer = subprocess.run(
        [sys.executable, "-c", program], input=question, env=environment, capture_output=True, check=True
    )
    assert pickle.loads(answer.stdout) == first


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"granularty": "fine"}, r"unknown option \[granularty\]; did you mean \[granularity\]"),
        ({"granularity": "medium"}, r"\[granularity\]: must be one of coarse, normal, fine"),
        ({"min_size": 0}, r"\[min_size\].*>= 1"),
        ({"stop_words": 7}, r"\[stop_words\]: expected a list, got a whole number"),
        ({"min_size": "few"}, r"\[min_size\]: expected a whole number, got a string"),
        ({"window": 10}, r"\[window\] needs a search"),
        ({"fields": ["title^x"]}, r"\[fields\]: \[title\^x\]"),
        ({"fields": ["title^0.01"]}, r"\[fields\].*from 0.1"),
        ({"similarity": "collection"}, r"\[similarity\].*setting `collection`"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(es_cluster.OptionError, match=message):
        es_cluster.cluster(TEA + BICYCLES, **options)


def test_options_may_be_written_as_elasticsearch_allows():
    loose = es_cluster.cluster(TEA + BICYCLES, stop_words="tea", max_clusters="1", graph="false")
    assert loose == es_cluster.cluster(TEA + BICYCLES, stop_words=["tea"], max_clusters=1, graph=False)


@pytest.mark.parametrize("method", ["topics", "events"])
def test_a_phrase_among_synonyms_is_written_whole(method):
    texts = [
        f"Costs rise for {thing} in New Carrow" for thing in ("ferry fares", "school meals", "bus lanes", "tax bills")
    ]
    texts += ["Museum hours in NCW", "NCW", *TEA]
    result = es_cluster.cluster(texts, method=method, synonyms=[["NCW", "New Carrow"]])
    written = [text for c in result.clusters for text in (*c.phrases, *c.entities, *(term.term for term in c.terms))]
    assert {"New Carrow" in text for text in written if "Carrow" in text} == {True}
    assert es_cluster.cluster(["NCW warns", "New Carrow"], method=method, synonyms=[["NCW", "New Carrow"]]).language


@pytest.mark.parametrize("options", [{"method": "events"}, {"context_field": "kind"}])
def test_no_label_holds_an_excluded_word(options):
    records = [{"text": f"{kind} hits {place}", "kind": kind} for kind in ("Storm", "Flood") for place in ["Avel"] * 3]
    result = es_cluster.cluster(records, exclude_labels=["storms", "hit", "avel"], **options)
    assert {cluster.label for cluster in result.clusters} >= {"Flood"}
    assert not any("storm" in cluster.label.lower() for cluster in result.clusters)


def test_a_headline_that_never_ends_is_no_label():
    (cluster,) = es_cluster.cluster([{"title": "Police find " + "x" * 19_000}], method="events").clusters
    assert len(cluster.label) < 300


def test_half_a_character_in_a_headline_reaches_no_label():
    (cluster,) = es_cluster.cluster([{"title": "Police shut a\ud800 road"}], method="events").clusters
    assert cluster.label == "Police shut a\ufffd road"


def test_hits_are_read_by_their_source():
    hits = [{"_id": str(number), "_source": {"text": text}} for number, text in enumerate(TEA + BICYCLES)]
    assert es_cluster.cluster(hits) == es_cluster.cluster(TEA + BICYCLES)


@pytest.mark.parametrize(
    ("documents", "error", "message"),
    [
        ("one text", TypeError, "a list of documents"),
        (["tea", 7], TypeError, "document 1 must be a string or a mapping, not int"),
        ([{"body": "tea"}], es_cluster.OptionError, r"no document has any of \[title, text\]; the first has \[body\]"),
    ],
    ids=["string", "number", "keys"],
)
def test_wrong_documents_are_named(documents, error, message):
    with pytest.raises(error, match=message):
        es_cluster.cluster(documents)


def test_missing_word_vectors_are_a_warning(tmp_path):
    result = es_cluster.cluster(TEA + BICYCLES, word_vectors=str(tmp_path))
    assert len(result.clusters) == 2
    assert [(warning.type, "tokenizer.json" in warning.reason) for warning in result.warnings] == [
        ("no_word_vectors", True),
        ("no_encoder", True),
    ]


def test_the_default_word_vectors_can_be_had():
    resources = api.settle()
    if resources.vectors_problem:
        pytest.skip(resources.vectors_problem)
    assert api.settle(resources.vectors_folder).vectors_folder == resources.vectors_folder


def test_results_print_readably_and_safely():
    result = es_cluster.cluster([{"text": text, "kind": "<i>x</i>"} for text in TEA] + BICYCLES, context_field="kind")
    assert [line.split()[:2] for line in repr(result).splitlines()] == [["6", "<i>x</i>"], ["6", "bicycle"]]
    assert "&lt;i&gt;x" in result._repr_html_()
    assert "<i>" not in result._repr_html_()
