"""Which nouns are coordinate and which verbs alike, and the question put to the index."""

import pickle

import numpy as np
import pytest

from es_cluster.api import start_clustering
from es_cluster.documents import read_document
from es_cluster.events.reports import read
from es_cluster.events.tuning import Tuning
from es_cluster.options import ClusterOptions, Resources
from es_cluster.results import Counts, Pending
from es_cluster.text.corpus import analyse
from es_cluster.text.names import find_names
from tests.events.stories import RECALLS, RIVALS, groups


def documents(texts):
    return [read_document({"text": text}, [("text", 1.0)]) for text in texts]


def concepts(*texts, **switches):
    """The reading of some texts, and the concept of each word in them."""
    corpus = analyse(documents(texts))
    reading = read(corpus, find_names(corpus), np.zeros(0, int), Tuning(**switches))
    tokens = reading.corpus.tokens
    return reading, dict(zip(np.array(tokens.words)[tokens.word].tolist(), reading.concept.tolist(), strict=True))


def test_nouns_that_share_a_hypernym_are_of_one_family():
    reading, concept = concepts("The violin and the cello burned in Chile, and a tractor in Japan on Monday.")
    family = {word: reading.family[concept[word]] for word in ("violin", "cello", "tractor", "chile", "japan")}
    assert family["violin"] == family["cello"] != family["tractor"]
    assert family["chile"] == family["japan"] not in (-1, family["violin"])


def test_wordnet_synonyms_are_one_concept():
    texts = "The quake wounded ten in Japan.", "The earthquake injured a Japanese sailor."
    _, concept = concepts(*texts)
    _, without = concepts(*texts, wordnet=False)
    for one, other in (("quake", "earthquake"), ("wounded", "injured"), ("japan", "japanese")):
        assert concept[one] == concept[other]
        assert without[one] != without[other]


def test_verbs_between_the_same_nouns_are_one_concept():
    texts = [
        "The officer tasered the driver. The warden tasered the prisoner. The mayor praised the officer.",
        "The officer stunned the driver. The warden stunned the prisoner. The judge sentenced the prisoner.",
        "The officer arrested the driver.",
    ]
    _, concept = concepts(*texts, noun_pairs=True)
    assert concept["tasered"] == concept["stunned"]
    assert len({concept[verb] for verb in ("tasered", "praised", "sentenced", "arrested")}) == 4
    _, without = concepts(*texts)
    assert without["tasered"] != without["stunned"]


@pytest.fixture
def pending():
    outcome = start_clustering(documents(RECALLS), ClusterOptions(method="events", query_hint="recall"), Resources())
    assert isinstance(outcome, Pending)
    return pickle.loads(pickle.dumps(outcome))


def test_a_job_that_waits_for_the_index_is_not_much_larger_than_its_text():
    texts = [*RECALLS, "The choir toured the coast and sang in small halls. " * 300]
    outcome = start_clustering(documents(texts), ClusterOptions(method="events", query_hint="recall"), Resources())
    assert isinstance(outcome, Pending)
    assert len(pickle.dumps(outcome)) < 2 * sum(map(len, texts))


def test_the_index_is_asked_both_ways_round(pending):
    assert pending.lookup.beside_query
    assert set(pending.lookup.phrases[:2]) == {"Norvex and Talbrook", "Talbrook and Norvex"}


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((2, 1, 0), [[0], [1]]),
        ((2, 0, 0), [[0, 1]]),  # one way round is not enough
        ((2, 1, 1), [[0, 1]]),  # the control matched: this index reads "and" as any word
        (None, [[0, 1]]),
    ],
)
def test_names_found_both_ways_round_part_their_reports(pending, counts, expected):
    assert groups(pending.finish(counts and Counts(100, counts))) == expected


def test_the_library_answers_from_the_documents_given(events):
    def apart(rivals):
        return not any({0, 1} <= set(cluster.members) for cluster in events(RECALLS + rivals, "recall").clusters)

    assert apart(RIVALS)
    assert not apart([text.replace("Talbrook and Norvex", "Norvex and Talbrook") for text in RIVALS])


def test_nothing_is_asked_about_reports_that_are_apart_anyway():
    texts = [RECALLS[0], "The maker Talbrook will recall its bicycles, whose brakes fail on wet hills near Quenby."]
    outcome = start_clustering(documents(texts), ClusterOptions(method="events", query_hint="recall"), Resources())
    assert groups(outcome) == [[0], [1]]


def test_the_question_has_a_bound():
    names = [f"{a}{b}ek" for a in ("Bar", "Col", "Dun", "Fen", "Gor", "Hal", "Jor") for b in "bcdfgklmnprstvz"]
    texts = [
        f"The maker {name} will recall its faulty kettles: parts x{number // 2}, y{number // 2} and z{number // 2}."
        for number, name in enumerate(names)
    ]
    outcome = start_clustering(documents(texts), ClusterOptions(method="events"), Resources())
    assert 50 < len(outcome.lookup.phrases) <= 100
