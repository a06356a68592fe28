"""Phrases, copies, boilerplate and the limit on text."""

import random
from collections import defaultdict

import numpy as np

from es_cluster.documents import Document
from es_cluster.text.boilerplate import without_boilerplate
from es_cluster.text.corpus import analyse
from es_cluster.text.duplicates import originals
from es_cluster.text.phrases import find_phrases
from es_cluster.text.terms import term_matrix


def read(texts, **limits):
    return analyse([Document(((text, 1.0),)) for text in texts], "en", **limits)


def test_phrases_are_the_sequences_that_two_documents_share():
    draw = random.Random(0)
    texts = [draw.choices(["red", "fox", "den", "oak"], k=8) for _ in range(12)]
    holders = defaultdict(set)
    for doc, words in enumerate(texts):
        for length in range(2, 6):
            for start in range(len(words) - length + 1):
                holders[" ".join(words[start : start + length])].add(doc)
    corpus = read(map(" ".join, texts))
    phrases = find_phrases(corpus)
    found = {
        corpus.tokens.span(first, first + length - 1): df
        for first, length, df in zip(phrases.first, phrases.length, phrases.df, strict=True)
        if length > 1
    }
    assert found == {phrase: len(docs) for phrase, docs in holders.items() if len(docs) > 1}


def test_near_copies_point_at_the_first():
    story = "harbour pilots guide tankers past sandbanks while tugs wait beside buoys under winter fog banks"
    texts = [story, "orchard frost", f"UPDATE 2: {story}", "", "", "harbour pilots strike", story.upper()]
    assert originals(term_matrix(read(texts))).tolist() == [0, 1, 0, 3, 4, 5, 0]


def test_too_much_text_cuts_the_longest_fields_and_says_so():
    corpus = read(["tea pot", "oak " * 100, "elm " * 200], most_text=103)
    assert np.bincount(corpus.doc).tolist() == [2, 12, 12]
    assert [warning.type for warning in corpus.warnings] == ["text_capped"]


def test_a_chinese_character_counts_for_more_towards_the_limit():
    corpus = read(["火车" * 100, "面包" * 100], most_text=1000)
    assert np.bincount(corpus.doc).tolist() == [50, 50]
    assert [warning.type for warning in corpus.warnings] == ["text_capped"]


def test_a_closing_line_goes_unless_it_goes_with_the_subject():
    subjects = {"printer jams": "The tray was emptied.", "laptop overheats": "The fan was cleaned."}
    places = ["attic", "cellar", "lobby", "garage", "kitchen", "library"]
    texts = [
        f"My {subject} in the {place}\n{step}\nSent from {['Orbit', 'Lumen'][number % 2]} Mail"
        for subject, step in subjects.items()
        for number, place in enumerate(places)
    ]
    corpus = without_boilerplate(read(texts))
    left = {corpus.tokens.words[word] for word in corpus.tokens.word[corpus.term >= 0]}
    assert {"tray", "fan", *places} <= left
    assert not {"orbit", "lumen", "mail"} & left


def test_a_name_after_a_figure_is_no_unit():
    terms = term_matrix(read(["the 737 Max carries 20 tonnes"] * 3))
    aside = dict(zip(terms.words, terms.aside.tolist(), strict=False))
    assert aside["max"] == 0 < aside["tonnes"]
