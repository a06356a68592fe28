"""What labels say. The groups are given, so that nothing here depends on clustering. The texts are model-written."""

import random
import re

import numpy as np
import pytest

import es_cluster
from es_cluster.documents import Document
from es_cluster.labels import NONE, UNCOUNTED
from es_cluster.labels.choice import says_the_same
from es_cluster.labels.naming import Namer
from es_cluster.text.corpus import analyse
from es_cluster.text.terms import term_matrix

PHONES = [
    "I lost my phone on the bus",
    "My phone was stolen at a concert",
    "Help, I have lost my phone",
    "What do I do now that my phone was stolen?",
    "I think I lost my phone abroad",
    "Yesterday my phone was stolen",
]
PARCELS = [
    "My parcel hasn't arrived",
    "The parcel hasn't arrived and it is a gift",
    "Why has my parcel not arrived?",
    "It is two weeks, and the parcel hasn't arrived",
    "Where is my parcel?",
]
PASSWORDS = [
    "How do I reset my password?",
    "I need to reset the password",
    "Can you reset my password for me?",
    "The password is one that I cannot remember",
    "Please reset my password today",
]
UNRELATED = [
    "Harbour pilots vote to strike over pay, rosters and the state of their launches after talks fail again",
    "Orchard growers fear a late frost",
    "Museum returns bronze masks",
]


def as_document(text):
    return Document(((text, 1.0),) if isinstance(text, str) else ((text[0], 2.0), (text[1], 1.0)))


def names(*groups, rest=(), query="", exclude=(), meaning=None, **options):
    """Each of `groups` is a list of texts, or of titles with texts."""
    texts = [text for group in (*groups, rest) for text in group]
    corpus = analyse(list(map(as_document, texts)))
    group = np.repeat([*range(len(groups)), NONE], list(map(len, (*groups, rest))))
    namer = Namer(term_matrix(corpus), exclude, vectors=meaning and meaning(texts), encode=meaning)
    return namer.name(group, corpus.find(query), **options)


def labels(*groups, **options):
    return [name.label for name in names(*groups, **options)]


def test_a_label_states_the_matter():
    assert labels(PHONES, PARCELS, PASSWORDS) == ["lost or stolen phone", "parcel hasn't arrived", "reset password"]


def test_the_query_may_complete_a_label_but_not_make_one():
    assert labels(PHONES, PARCELS, query="stolen card")[0] == "lost or stolen phone"
    assert labels(["stolen card", "my stolen card", "the card was stolen"], rest=PARCELS, query="stolen card") == [""]


def test_a_verb_keeps_its_not():
    refunds = [f"I haven't received my refund {when}" for when in ("yet", "for May", "at all", "so far", "from you")]
    assert labels(refunds, PASSWORDS)[0] == "haven't received refund"


def test_a_phrase_that_every_document_has_names_no_group():
    signed = [[f"Customer query: {text}" for text in group] for group in (PHONES, PASSWORDS)]
    assert labels(*signed) == ["lost or stolen phone", "reset password"]


def test_terms_and_cover_tell_how_widely_the_words_are_shared():
    name = names(PASSWORDS, PHONES)[0]
    assert [(term.term, round(term.weight, 2)) for term in name.terms] == [("password", 1.0), ("reset", 0.89)]
    assert (name.cover, name.phrases[0], len(name.stems)) == (1, name.label, 2)


@pytest.mark.parametrize(
    "name", ["737 MAX", "F-16", "Food and Drug Administration", "Pixel 7", "New Carrow Bay", "Rolls-Royce"]
)
def test_names_stay_whole(name):
    forms = ["Doubts grow over the {}", "Why pilots like the {}", "A year with the {}", "Critics turn on the {}"]
    assert labels([form.format(name) for form in forms], rest=PARCELS + PHONES) == [name]


def test_tables_make_no_label():
    firms = ["ALDER", "BIRCH", "CEDAR", "DOGWOOD", "ELM", "FIR"]
    results = [
        (
            f"{firm} CORP <{firm[:3]}> NET PROFIT",
            f"Shr {n}1 cts vs {n}4 cts\nRevs {n}.4 mln vs {n}.9 mln\nAvg shrs 9,{n}00",
        )
        for n, firm in enumerate(firms, 1)
    ]
    prices = [
        f"{metal} FUTURES CLOSE\nSett APR7 41{n}5 MAY7 Untrd JUN7 42{n}0 JUL7 43{n}5 nil AUG7 44{n}0 nil"
        for n, metal in enumerate(["GOLD", "SILVER", "COPPER", "ZINC", "TIN"])
    ]
    found = labels(results, prices, rest=PARCELS)
    assert found[0].lower() == "net profit"
    assert "futures" in found[1].lower()
    assert not re.search(r"(?i)sett|apr7|untrd|nil|\d", found[1])


def test_handles_make_no_label():
    posts = [f"@orbit_help @QuillAir {text}" for text in PARCELS + UNRELATED]
    assert labels(posts[:5], posts[7:], rest=PHONES) == ["parcel hasn't arrived", "Museum returns bronze masks"]


def test_a_group_that_no_phrase_names_gets_its_most_typical_title():
    assert labels(UNRELATED, rest=PHONES, typical=np.array([1, 3, 2, *[0] * 6])) == [UNRELATED[1]]
    assert labels(UNRELATED, rest=PHONES) == ["Harbour pilots vote to strike over pay, rosters…"]


def test_a_long_title_loses_its_empty_opening_and_its_figures():
    assert labels(["Can someone please tell me how much I will be charged for a cash withdrawal?"], rest=PHONES) == [
        "charged for a cash withdrawal"
    ]
    assert labels(["Zinc futures close 4105 4200 4305 4400 4410 4420 4500"], rest=PHONES) == ["Zinc futures close"]


def test_siblings_never_share_a_label():
    found = labels(*[["Printer jam", "printer jam"]] * 6, PASSWORDS, taken=["Reset Password"])
    assert all(found)
    assert len({label.casefold() for label in found} - {"reset password"}) == 7


@pytest.mark.parametrize("excluded", ["phones", "stolen phone", "LOST", "phone stolen", "or"])
def test_no_label_or_phrase_holds_what_is_excluded(excluded):
    name = names(PHONES, PARCELS, exclude=[excluded])[0]
    assert name.label
    assert not any(re.search(rf"(?i)\b{excluded.rstrip('s')}\b", phrase) for phrase in name.phrases)


def test_meaning_chooses_among_good_phrases():
    texts = [f"The kettle {fault}, {n}" for n, fault in enumerate(["lid leaks"] * 3 + ["cord melts"] * 3)]

    def label_if_it_is_about(word):
        def encode(texts):
            return np.array([[1.0, 0.0] if word in text or "," in text else [0.0, 1.0] for text in texts])

        return labels(texts, rest=PARCELS, meaning=encode)[0]

    assert label_if_it_is_about("leaks") == "kettle lid leaks"
    assert label_if_it_is_about("melts") == "kettle cord melts"


def test_documents_that_are_not_counted_change_nothing():
    corpus = analyse(list(map(as_document, PHONES + PASSWORDS + PHONES * 5)))
    group = np.repeat([0, 1, UNCOUNTED], [6, 5, 30])
    found = Namer(term_matrix(corpus)).name(group, corpus.find(""))
    assert [(name.label, name.terms) for name in found] == [(n.label, n.terms) for n in names(PHONES, PASSWORDS)]


@pytest.mark.parametrize(
    ("texts", "word"),
    [
        (["北上的火车晚点了", "夜里火车晚点", "火车晚点两小时", "我们在站台等火车", "火车晚点怎么办"], "火车晚点"),
        ([f"Wir {verb} die deutsche Bahn nicht" for verb in ("mögen", "nehmen", "loben", "hören")], "deutsche Bahn"),
        ([f"Elle {verb} une pomme de terre" for verb in ("mange", "coupe", "plante", "achète")], "pomme de terre"),
    ],
)
def test_phrases_in_other_languages(texts, word):
    assert labels(texts, rest=["Brot und der Käse"]) == [word]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("United States", "U.S.", True),
        ("Stock Exchange", "NYSE", True),
        ("EC", "European Community", False),  # the second explains the first
        ("Fed", "Federal Reserve", True),
        ("Canadian wheat", "Canada", True),
        ("port", "portable", False),
        ("General Motors", "UAW", False),
    ],
)
def test_a_second_phrase_may_only_repeat_the_first(first, second, same):
    assert says_the_same(first, second) == same


def test_labels_do_not_depend_on_the_order_of_the_documents():
    texts, seen = PHONES + PARCELS + PASSWORDS + UNRELATED, set()
    for seed in range(5):
        result = es_cluster.cluster(random.Random(seed).sample(texts, len(texts)), word_vectors="off")
        seen.add(tuple((cluster.label, cluster.phrases, cluster.terms) for cluster in result.clusters))
    assert len(seen) == 1
    assert len(seen.pop()) >= 3


@pytest.mark.parametrize("seed", range(40))
def test_any_text_gets_distinct_labels_free_of_what_is_excluded(seed):
    draw = random.Random(seed)
    pieces = "tea Tea TEA's pot the not up of 7 3.50 B-52 @me <X> 火 车 ไฟ , . - ( \n & l'eau lost US"
    groups = [
        [" ".join(draw.choices(pieces.split(" "), k=draw.choice([0, 1, 3, 12, 40]))) for _ in range(draw.randint(1, 6))]
        for _ in range(draw.randint(1, 5))
    ]
    found = [label.casefold() for label in labels(*groups, exclude=["pot"] * (seed % 2)) if label]
    assert len(set(found)) == len(found)
    assert not any("\n" in label or (seed % 2 and "pot" in label) for label in found)


def test_no_words_and_no_groups():
    assert labels(["", "..."]) == [""]
    assert labels(rest=PHONES) == []
