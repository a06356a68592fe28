"""Kinds of list that have tripped clustering engines, with the right result for each."""

import itertools
import random
import re

import pytest

import es_cluster
from tests.topics.lists import (
    BICYCLES,
    TEA,
    VOLCANOES,
    agreement,
    dividend_notices,
    labels_of,
    member_sets,
    random_words,
    tickets,
)


@pytest.fixture(params=["default", "off"])
def cluster(request):
    """Every case holds with word vectors and without."""
    vectors = None if request.param == "default" else "off"
    return lambda *args, **options: es_cluster.cluster(*args, word_vectors=vectors, **options)


def test_every_element_of_a_list_of_objects_is_read(cluster):
    documents = [{"parts": [{"text": "A short note"}, {"text": text}]} for text in TEA + BICYCLES]
    result = cluster(documents, fields=["parts.text"])
    assert member_sets(result) == {frozenset(range(6)), frozenset(range(6, 12))}
    assert sorted(labels_of(result)) == ["bicycle", "tea"]


def test_wordless_documents_stay_out(cluster):
    result = cluster(TEA[:5] + BICYCLES[:5] + ["ok", "the", "...", "", "OK"] * 2)
    assert set(result.unclustered) == set(range(10, 20))
    assert sorted(labels_of(result)) == ["bicycle", "tea"]


def test_no_label_is_made_of_the_query_alone(cluster):
    result = cluster([f"Solar panels: {text}, by the solar panel" for text in TEA + BICYCLES], query="solar panel")
    assert len(result.clusters) == 2
    assert all(set(re.findall(r"\w+", label.lower())) - {"solar", "panel", "panels"} for label in labels_of(result))


def test_forms_of_a_word_meet_under_a_real_word(cluster):
    singular = [f"The battery {rest}" for rest in ("swelled", "leaks acid", "holds no charge", "overheats")]
    plural = [f"{start} batteries" for start in ("Recycling old", "Storing spare", "Shipping lithium", "Testing cheap")]
    result = cluster(singular + plural + TEA + BICYCLES)
    (found,) = [c for c in result.clusters if 0 in c.members]
    assert set(found.members) == set(range(8))
    assert found.label in ("battery", "batteries")


def test_markup_and_footers_stay_out_of_labels(cluster):
    footer = "<footer>Copyright Lantern Media Group. All rights reserved.</footer>"
    documents = [
        f'<div class="story"><p><em>{text}</em>&nbsp;&amp; more at https://example.org/story/archive</p></div>{footer}'
        for text in TEA + BICYCLES + VOLCANOES
    ]
    result = cluster(documents)
    assert sorted(labels_of(result)) == ["bicycle", "tea", "volcano"]
    shown = " ".join(term.term for found in result.clusters for term in found.terms).lower()
    assert not re.search(r"div|nbsp|example|archive|lantern|copyright", shown)


@pytest.mark.parametrize("seed", range(3))
def test_tickets_group_by_problem_whatever_their_signatures(cluster, seed):
    plain, truth = tickets(signed=False, seed=seed)
    signed, _ = tickets(signed=True, seed=seed)
    result = cluster(signed)
    assert agreement(result, truth) >= agreement(cluster(plain), truth) - 0.02
    assert agreement(result, truth) >= 0.9
    assert not re.search(r"Purchasing|Halvorsen|pocket|confidential|technician", " ".join(labels_of(result)))


def test_versions_and_languages_are_told_apart(cluster):
    phones = [
        f"{model} {item}"
        for model in ("Pixel 7", "Pixel 8")
        for item in ("case", "screen protector", "charger", "leather wallet", "car mount")
    ]
    books = [
        f"{kind} {name} {rest}"
        for name in ("C++", "C#")
        for kind, rest in (
            ("Modern", "cookbook"),
            ("Learning", "programming"),
            ("Effective", "patterns"),
            ("Advanced", "programming"),
            ("Practical", "exercises"),
        )
    ]
    result = cluster([{"title": title} for title in phones + books])
    assert agreement(result, [number // 5 for number in range(20)]) == 1
    for cluster_ in result.clusters:
        assert ["Pixel 7", "Pixel 8", "C++", "C#"][cluster_.members[0] // 5] in cluster_.label


@pytest.mark.parametrize(
    "documents",
    [random_words(), random_words(1, 300, 12), random_words(2, 5000, 80, zipf=1), dividend_notices()],
    ids=["words", "few words", "zipf", "dividends"],
)
def test_a_list_without_groups_says_so(cluster, documents):
    result = cluster(documents)
    assert len(result.clusters) <= 1
    assert "no_clear_groups" in [warning.type for warning in result.warnings]


def test_copies_make_neither_groups_nor_labels(cluster):
    story = (
        "Heirloom tea auction in Darrowmere sets a record as collectors bid for rare leaves, porcelain cups, "
        "silver strainers, carved caddies and embroidered cosies from the estate of a retired ship captain"
    )
    stray = (
        "Council planners approved a roundabout, two pedestrian crossings, brighter lamps, wider pavements, "
        "fresh signs, drainage repairs and a bus shelter beside the primary school gates"
    )
    result = cluster(TEA + BICYCLES + VOLCANOES + [f"{story} ({n})" for n in range(6)] + [stray] * 4)
    assert sorted(label.split()[0] for label in labels_of(result)) == ["bicycle", "tea", "volcano"]
    assert set(range(24, 28)) <= set(result.unclustered)


def test_names_stay_whole_and_headlines_lose_their_capitals(cluster):
    places = {"Port Anselm": "ferry", "New Carrow Bay": "oyster"}
    verbs = ["waits", "returns", "grows", "stalls", "recovers", "expands"]
    documents = [
        {"title": f"{place} {thing} {verb}".upper(), "text": f"Near {place} the {thing} trade {verb}, {extra} say."}
        for (place, thing), (verb, extra) in itertools.product(
            places.items(), zip(verbs, ["pilots", "cooks", "clerks", "bakers", "nurses", "tailors"], strict=True)
        )
    ]
    labels = labels_of(cluster(documents))
    assert len(labels) == 2
    assert not any(label.isupper() for label in labels)
    for word, name in (
        ("Anselm", "Port Anselm"),
        ("Port", "Port Anselm"),
        ("Carrow", "New Carrow Bay"),
        ("Bay", "New Carrow Bay"),
    ):
        assert all(name in label for label in labels if word in label)


@pytest.mark.parametrize("spell", [str, str.lower, lambda title: {"title": title}])
def test_product_titles_group_by_model(spell):
    draw, models = random.Random(0), ["Pixel 7", "Pixel 8", "Galaxy S23", "Galaxy S24"]
    truth = draw.choices(models, k=100)
    extras = [["128GB", "256GB"], ["Black", "Blue", "White"], ["Unlocked", "Renewed", "5G", "Dual SIM"]]
    result = es_cluster.cluster([spell(" ".join([model, *map(draw.choice, extras)])) for model in truth])
    assert (agreement(result, truth), result.language) == (1, "en")
    assert {label.lower() for label in labels_of(result)} == {model.lower() for model in models}


@pytest.mark.parametrize(
    "form",
    [
        "Subject: Help\nFrom: desk@example.org\nDate: Monday\nMessage-ID: <{n}>\n\n{text}",
        "FYI\n---------- Forwarded message ---------\nFrom: Front Desk\nDate: Monday\n\n{text}",
        "<nav>{site} pricing, {site} careers</nav><p>{text}</p><blockquote>{site} replied earlier</blockquote>",
        "{site} stores cookies in your browser and mails a weekly {site} newsletter.\n{text}",
    ],
)
def test_mail_headers_menus_and_banners_make_no_groups(form):
    texts, truth = tickets(signed=False)
    draw = random.Random(1)
    wrapped = [
        form.format(text=text[9:], n=n, site=draw.choice(["Orbit", "Lumen", "Zenith"])) for n, text in enumerate(texts)
    ]
    assert agreement(es_cluster.cluster(wrapped), truth) > 0.9


def test_a_word_that_is_a_stop_word_elsewhere_does_not_change_the_language():
    titles = [f"{thing} {rest}" for thing in ("Car", "Fire", "Dog") for rest in ("safety", "insurance", "photos")]
    assert es_cluster.cluster(titles).language == "en"
    assert es_cluster.cluster([*TEA, "駅で電車を待つ", "夜は電車が走らない"]).language == "en"


_DOINGS = ["met at dawn", "sent a letter", "raised a doubt", "hired a clerk", "moved house", "lost a vote"]


def test_short_words_of_headlines_lose_their_capitals_too(cluster):
    titles = [f"{thing} {doing}".upper() for thing in ("gas tax office", "jam pot maker") for doing in _DOINGS]
    words = {word for label in labels_of(cluster([{"title": title} for title in titles])) for word in label.split()}
    assert words & {"Gas", "Tax", "Jam", "Pot"}
    assert not any(word.isupper() for word in words)


def test_names_with_figures_make_clusters_under_their_whole_names(cluster):
    doings = ["grounded again", "order cancelled", "returns to service", "engine inspected", "pilots retrained"]
    others = ["sale approved", "squadron deployed", "radar upgraded", "intercepts drone", "crashes in exercise"]
    titles = [f"737 MAX {doing}" for doing in doings] + [f"F-16 {doing}" for doing in others]
    result = cluster([*titles, "Regulator reviews the 737 MAX", "Allies send the F-16"])
    assert member_sets(result) == {frozenset([0, 1, 2, 3, 4, 10]), frozenset([5, 6, 7, 8, 9, 11])}
    assert sorted(labels_of(result)) == ["737 MAX", "F-16"]


@pytest.mark.parametrize(
    "names", [["Padlock 250", "Padlock 320", "Padlock 500"], ["Spring 3", "Spring 3.0", "Spring 3"]]
)
def test_sizes_and_spellings_are_no_rival_models(cluster, names):
    extras = ["black", "steel", "twin pack", "compact"]
    titles = [f"{name} {extras[(a + b) % 4]}" for a, name in enumerate(names) for b in range(3)]
    titles += [f"Garden hose {extra}" for extra in ("green", "reel", "nozzle", "connector", "long", "flexible")]
    assert frozenset(range(9)) in member_sets(cluster(titles))
