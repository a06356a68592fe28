"""The method, through the library call and through its two steps."""

import math
import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import es_cluster
from es_cluster.documents import Document
from es_cluster.expansion import expand_query, top_hits
from es_cluster.options import ExpandOptions, Resources
from es_cluster.results import Counts, Pending
from es_cluster.text.corpus import analyse
from tests.expansion import texts

DOCUMENTS = texts.documents()


def expand(query, documents=DOCUMENTS, **options):
    return es_cluster.expand(query, documents, word_vectors="off", **options)


def words(expansion, n=None):
    return [term.term for term in expansion.terms[:n]]


def warned(expansion):
    return [warning.type for warning in expansion.warnings]


def plain(texts):
    return [Document(((text, 1.0),)) for text in texts]


def start(query, hits, **options):
    return expand_query(query, plain(hits), [1.0] * len(hits), ExpandOptions(**options), Resources())


def mixed(vocabulary, joiner, n, seed, always=""):
    draw = random.Random(seed)
    return [joiner.join([always] * bool(always) + draw.sample(vocabulary, 5)) for _ in range(n)]


def test_the_subjects_own_words_lead_and_the_querys_are_not_among_them():
    expansion = expand("spill")
    assert set(words(expansion, 10)) == texts.vocabulary("spill")
    assert [term.term for term in expansion.query_terms] == ["spill"]
    weights = [term.weight for term in expansion.terms]
    assert weights == sorted(weights, reverse=True)
    assert sum(weights) + expansion.query_terms[0].weight == pytest.approx(1, abs=0.01)


def test_the_index_is_asked_about_few_terms_unless_more_are_wanted():
    vocabulary = [f"{a}{b}ek" for a in ("bar", "col", "dun", "fen", "gor", "hal", "jor") for b in "bcdfgklmnprstvz"]
    hits = [" and ".join(["menu", *random.Random(seed).sample(vocabulary, 40)]) for seed in range(20)]
    assert [len(start("menu", hits, max_terms=n).lookup.phrases) for n in (30, 100)] == [46, 101]


def test_max_terms_keeps_the_best():
    assert words(expand("spill", max_terms=3)) == words(expand("spill"), 3)


@pytest.mark.parametrize(("context", "subject"), [("car", "car"), (["rainforest"], "cat")])
def test_a_context_picks_the_sense(context, subject):
    assert set(words(expand("jaguar", context=context), 10)) == texts.vocabulary(subject)


def test_a_context_that_nothing_matches_is_ignored_with_a_warning():
    steered = expand("jaguar", context="zeppelin")
    assert steered.terms == expand("jaguar").terms
    assert warned(steered) == ["context_unmatched"]


@pytest.mark.parametrize(
    ("query", "warning"), [("zeppelin", "no_hits"), ("", "no_hits"), ("the", "no_hits"), ("airship", "too_few_hits")]
)
def test_without_enough_hits_there_are_no_terms(query, warning):
    expansion = expand(query, [*DOCUMENTS, "An airship over the reef"])
    assert (expansion.terms, warned(expansion)) == ((), [warning])


def test_two_hits_are_enough_to_suggest_from_but_not_to_widen():
    expansion = expand("airship", [*DOCUMENTS, "An airship over the reef", "The airship, a hangar and the reef"])
    assert (set(words(expansion)), expansion.floor) == ({"reef", "hangar"}, ())


def test_each_term_names_its_sense_and_both_senses_are_among_the_first():
    expansion = expand("jaguar", max_terms=20)
    senses = {term.sense: set() for term in expansion.terms[:6]}
    for term in expansion.terms:
        senses.get(term.sense, set()).add(term.term)
    assert all(name in members for name, members in senses.items())
    found = {(len(s & texts.vocabulary("car")) > 5, len(s & texts.vocabulary("cat")) > 5) for s in senses.values()}
    assert found == {(True, False), (False, True)}


def test_near_copies_count_as_one_voice():
    packs = [f"ocr language pack with trained files for tongue{n}" for n in range(60)]
    tools = mixed(
        ["scanner", "page", "image", "engine", "layout", "font", "fax", "photo", "print", "sheet"],
        " and ",
        15,
        0,
        "ocr",
    )
    assert not {"language", "pack", "trained", "files"} & set(words(expand("ocr", packs + tools + DOCUMENTS), 3))


def test_a_hit_of_stop_words_is_skipped_and_accented_words_stay():
    hits = ["the", *mixed(["crêpe", "café", "soufflé", "purée", "éclair", "brûlée"], " and ", 6, 0, "menu")]
    pending = start("menu", hits)
    expansion = pending.finish(Counts(100, (6,) * len(pending.lookup.phrases)))
    assert set(words(expansion)) == {"crêpe", "café", "soufflé", "purée", "éclair", "brûlée"}
    assert all(math.isfinite(term.weight) and term.weight > 0 for term in expansion.terms)


def test_a_term_that_the_index_cannot_find_is_dropped_unless_only_a_sample_was_counted():
    pending = start("spill", [document["text"] for document in DOCUMENTS if document["subject"] == "spill"])
    counts = tuple(0 if phrase == "tanker" else 20 for phrase in pending.lookup.phrases)
    assert "tanker" not in words(pending.finish(Counts(500, counts)))
    assert words(pending.finish(Counts(500, counts, sampled=True)))[0] == "tanker"


def test_a_failed_lookup_gives_terms_but_nothing_to_widen_by():
    pending = start("spill", [document["text"] for document in DOCUMENTS if document["subject"] == "spill"])
    expansion = pickle.loads(pickle.dumps(pending.finish))(None)
    assert "tanker" in words(expansion)
    assert expansion.floor == ()


def test_the_floor_admits_the_subject_and_nothing_else():
    expansion = expand("spill")
    passing = [
        document["subject"]
        for document in DOCUMENTS
        if not document["named"]
        and sum(t.weight for t in expansion.floor if t.term in f"{document['title']} {document['text']}".split()) >= 1
    ]
    assert passing == ["spill"] * texts.UNNAMED


def test_a_template_that_many_others_share_is_no_way_in():
    template = ["revenue", "profit", "shares", "quarter", "dividend", "payable"]
    tables = mixed(template, " and ", 5, 0, "Norvik") + mixed(template, " and ", 100, 1)
    expansion = expand("norvik", tables + DOCUMENTS * 5)
    assert set(words(expansion)) == set(template)
    assert expansion.floor == ()


def test_by_meaning_the_hits_that_mean_the_query_are_lifted_and_give_the_terms():
    meant = [
        f"{start} card was {end}" for start in ("My", "Our", "His") for end in ("taken by a thief", "stolen by a thief")
    ]
    others = [
        f"{start} card has a nice {end} design" for start in ("My", "Our", "His", "The") for end in ("blue", "red")
    ]
    documents = others + meant + [document["title"] for document in DOCUMENTS]
    by_meaning, by_words = (es_cluster.expand("card theft", documents, reading=way) for way in ("auto", "words"))
    assert (by_meaning.reading, by_words.reading, by_words.lifts) == ("meaning", "words", ())
    meaning, plainly = ({term.term: term.weight for term in each.terms} for each in (by_meaning, by_words))
    assert meaning["thief"] / meaning["design"] > plainly["thief"] / plainly["design"]
    assert sum(lift > 0.5 for lift in by_meaning.lifts) == len(meant)


def test_without_the_model_there_is_a_warning_for_each_thing_that_is_missing(tmp_path):
    titles = [document["title"] for document in DOCUMENTS]
    expansion = es_cluster.expand("spill", titles, word_vectors=str(tmp_path))
    assert (expansion.reading, warned(expansion)) == ("words", ["no_encoder", "no_word_vectors"])
    assert expansion.terms


def test_names_stay_whole_and_particles_and_signatures_stay_out():
    spills = [document["text"] for document in DOCUMENTS if document["subject"] == "spill"]
    chess = [document["text"] for document in DOCUMENTS if document["subject"] == "chess"]
    signature = "\nKind wishes, Odile Marchetti."
    hits = [f"Harbour crews at Puerto Anselmo, de facto. {text}" for text in spills]
    found = words(expand("harbour", [text + signature for text in hits] + chess))
    assert "Puerto Anselmo" in found
    assert not {"Puerto", "Anselmo", "de", "Odile", "Marchetti", "Odile Marchetti"} & set(found)


def test_a_name_weighs_as_much_as_a_word_that_is_said_as_often():
    hits = mixed(["Puerto Anselmo", "Quenby", "tanker", "slick", "reef"], " and ", 8, 0, "harbour")
    weight = {term.term: term.weight for term in expand("harbour", hits + DOCUMENTS).terms}
    assert weight["Puerto Anselmo"] == pytest.approx(weight["Quenby"])


def test_a_name_keeps_its_particle_and_its_capitals_but_not_its_legal_form():
    spills = [document["text"] for document in DOCUMENTS if document["subject"] == "spill"]
    mentions = [
        "The harbour of Porto da Vesna was sold to Norvex Inc, from Quenby.",
        "In Quenby, Norvex Inc bought a harbour at Porto da Vesna.",
        "At Porto da Vesna, Norvex runs the harbour for Quenby.",
        "Harbour dues go to Norvex, of quenby.",
    ]
    hits = [f"{mention} {text}" for mention, text in zip(mentions, spills, strict=False)]
    found = set(words(expand("harbour", hits + [document["text"] for document in DOCUMENTS])))
    assert {"Porto da Vesna", "Quenby", "Norvex"} <= found
    assert not {"Porto", "Vesna", "quenby", "Norvex Inc"} & found


def test_hits_with_one_word_of_two_do_not_lead_the_terms_astray():
    palm = mixed(["palm", "refinery", "cargo", "import", "tender", "tanker"], " and ", 30, 0, "oil")
    spills = mixed(["tanker", "slick", "reef", "booms", "hull"], " and ", 2, 0, "oil spill")
    expansion = expand("oil spill", palm + spills + mixed(sorted(texts.vocabulary("chess")), " and ", 99, 0))
    assert set(words(expansion)) == {"tanker", "slick", "reef", "booms", "hull"}
    assert (expansion.floor, warned(expansion)) == ((), ["few_full_matches"])


def test_a_long_text_is_read_around_the_querys_words():
    chess = " ".join(mixed(sorted(texts.vocabulary("chess")), " and ", 150, 0))
    spills = mixed(sorted(texts.vocabulary("spill")), " and ", 150, 1)
    long = [f"{chess} {' '.join(spills[n : n + 60])} Spills. {' '.join(spills[n + 60 :])}" for n in range(5)]
    found = set(start("spill", long).lookup.phrases)
    assert found >= texts.vocabulary("spill")
    assert not found & texts.vocabulary("chess")


def test_a_number_in_the_query_keeps_its_weight():
    phones = mixed(["camera", "screen", "battery", "sensor", "lens", "speaker"], " and ", 8, 0, "pixel 7")
    assert {"pixel", "7"} <= {term.term for term in expand("pixel 7", phones + DOCUMENTS).query_terms}


@pytest.mark.parametrize(
    ("query", "joiner", "subject", "other"),
    [
        ("Hafen", " und die ", "Schiffe Kräne Fähren Lotsen Werften Schleusen", "Äpfel Birnen Bäume Ernte Frost Blüte"),
        ("порт", " и ", "корабли краны паромы лоцманы верфи шлюзы", "яблоки груши деревья урожай мороз сады"),
        ("港口", "和", "轮船 起重机 渡轮 码头 货物 海关", "苹果 梨树 丰收 霜冻 果园 农民"),
        ("港湾", "の", "貨物船 クレーン フェリー 埠頭 税関 倉庫", "林檎 果樹園 収穫 農家 霜害 開花"),
    ],
)
def test_other_languages_give_whole_words(query, joiner, subject, other):
    documents = mixed(subject.split(), joiner, 10, 0, query) + mixed(other.split(), joiner, 20, 1)
    assert set(words(expand(query, documents))) == set(subject.split())


def test_the_first_scan_is_bm25():
    documents = ["tanker reef", "tanker tanker hull slick", "reef", "oven"]
    top, scores = top_hits("tankers", analyse(plain(documents)), ExpandOptions())
    idf = math.log(1 + 2.5 / 2.5)
    by_hand = [idf * count / (count + 2 * (0.25 + 0.75 * length / 2)) for count, length in ((2, 4), (1, 2))]
    assert top == [1, 0]
    np.testing.assert_allclose(scores, by_hand, rtol=1e-6)


_TEXT = st.lists(st.sampled_from(["reef", "Reef", "hull", "the", "7", "港", "口", "C++", "é", "'s", ".", "-", "\n"]))


@given(_TEXT, st.lists(_TEXT, max_size=8), _TEXT, st.integers(0, 50), st.booleans())
def test_any_text_gives_finite_weights_and_a_floor_among_the_terms(query, hits, context, count, sampled):
    outcome = start(" ".join(query), [" ".join(hit) for hit in hits], context=" ".join(context))
    if isinstance(outcome, Pending):
        outcome = outcome.finish(Counts(20, (count,) * len(outcome.lookup.phrases), sampled))
    assert all(0 < term.weight <= 1 for term in outcome.terms + outcome.query_terms)
    assert {term.term for term in outcome.floor} <= set(words(outcome))
    assert outcome.terms or outcome.warnings
