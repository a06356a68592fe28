"""The compiled loops, against plain ones."""

import random
from collections import defaultdict
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from es_cluster.documents import Document
from es_cluster.text.corpus import analyse
from es_cluster.text.duplicates import originals
from es_cluster.text.numbering import by_group, number
from es_cluster.text.phrases import find_phrases
from es_cluster.text.rows import Rows
from es_cluster.text.terms import term_matrix


def read(texts, **limits):
    return analyse([Document(((text, 1.0),)) for text in texts], "en", **limits)


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 5)))
def test_keys_are_numbered_in_order_of_appearance(keys):
    ids, first = number(np.array(keys, np.int64))
    distinct = list(dict.fromkeys(keys))
    assert ids.tolist() == [distinct.index(key) for key in keys]
    assert first.tolist() == [keys.index(key) for key in distinct]


@given(st.lists(st.integers(-2, 6)))
def test_positions_are_sorted_by_group(group):
    members, bounds = by_group(np.array(group, np.int64))
    expected = [[at for at, own in enumerate(group) if own == g] for g in range(max(group, default=-1) + 1)]
    assert [members[start:end].tolist() for start, end in pairwise(bounds)] == expected


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-1, 6), st.integers(1, 9))).map(sorted))
def test_rows_agree_with_a_dense_matrix(cells):
    dense = np.zeros((5, 8))
    for row, column, weight in cells:
        dense[row, column] += weight
    dense = dense[:, :7]
    rows = Rows.summing(*np.array(cells, int).reshape(-1, 3).T, (5, 7))
    assert (rows.dense(np.array([6, 0, 3])) == dense[:, [6, 0, 3]]).all()
    assert (rows.columns(np.array([2, -1])).scipy().toarray() == dense[:, [2, 2]] * [1, 0]).all()
    assert (rows.take(np.array([4, 1, 1])).scipy().toarray() == dense[[4, 1, 1]]).all()
    assert (rows.transposed(fewest=2).scipy().toarray() == (dense * (np.count_nonzero(dense, 0) >= 2)).T).all()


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
