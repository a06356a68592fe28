"""The speller writes words and phrases as the documents usually do."""

import numpy as np
import pytest

from es_cluster.documents import Document
from es_cluster.text.corpus import analyse
from es_cluster.text.spelling import Speller
from es_cluster.text.terms import term_matrix


def spelling(texts, phrase):
    """How the column that holds `phrase` is spelt."""
    terms = term_matrix(analyse([Document(((text, 1.0),)) for text in texts]))
    (at,) = terms.corpus.occurrences([phrase])
    found = terms.phrases
    (number,) = found.phrase[(found.at == at[0, 0]) & (found.length[found.phrase] == at.shape[1])]
    return Speller(terms.corpus, terms.names).phrases(found, np.array([number]))[0]


@pytest.mark.parametrize(
    ("texts", "phrase", "usual"),
    [
        (["a deal with Energie Nord", "dear energy", "Energy is scarce", "we save energy"], "energy", "energy"),
        (["two banks", "one bank", "a bank", "my bank", "BANKS FALL"], "bank", "bank"),
        (["on Sharepoint lists", "in SharePoint sites", "for SharePoint users"], "sharepoint", "SharePoint"),
        (["NEW YORK WAKES", "snow in New York", "a new day", "a new hat"], "new york", "New York"),
        (["help us now", "tell us more", "they told us", "trade with the US grew"], "trade", "trade"),
        (["GAS PRICES RISE", "GAS PRICES FALL"], "gas prices", "Gas Prices"),
        (["OPEC MEETS AGAIN", "OPEC CUTS OUTPUT", "talks at OPEC failed"], "opec", "OPEC"),
        (["in Japan's ports", "on Japan's farms"], "japan", "Japan"),
        (["crude\noil rose", "crude\noil fell"], "crude oil", "crude oil"),
        (["北上的火车晚点了", "夜里没有火车"], "火车", "火车"),
    ],
)
def test_the_usual_spelling_wins_in_any_order(texts, phrase, usual):
    assert spelling(texts, phrase) == spelling(texts[::-1], phrase) == usual


def test_an_acronym_is_not_spelt_as_the_stop_word_with_its_letters():
    terms = term_matrix(analyse([Document((("trade with the US grew, they told us, and wrote to us", 1.0),))]))
    assert Speller(terms.corpus, terms.names).words(np.array([3, 7])) == ["US", "us"]


def test_a_headline_keeps_only_the_capitals_of_its_names():
    document = Document((("BRUNIA RAISES WHEAT TARIFFS", 2.0), ("Farmers in Brunia grow wheat.", 1.0)))
    terms = term_matrix(analyse([document]))
    speller = Speller(terms.corpus, terms.names)
    assert speller.write(np.array([0]), np.array([4])) == ["Brunia raises wheat tariffs"]
    assert speller.write(np.array([], int), np.array([], int)) == []
