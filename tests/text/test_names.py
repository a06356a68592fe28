import pytest

from es_cluster.documents import Document
from es_cluster.text.corpus import analyse
from es_cluster.text.names import find_names


def names(*texts, language="en"):
    corpus = analyse([Document(((text, 1.0),)) for text in texts], language)
    return [corpus.tokens.span(at, at) for at in find_names(corpus).named.nonzero()[0]]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([], []),
        (["Storms closed the port of Tarnwick today"], ["Tarnwick"]),
        (["STORMS CLOSE TARNWICK PORT"], ["TARNWICK"]),
        (["Apple Cuts Prices", "shares in Apple fell"], ["Apple", "Apple"]),
        (["Apple Cuts Prices", "she ate an apple today"], []),
    ],
)
def test_a_capital_counts_where_the_writer_chose_it(texts, expected):
    assert names(*texts) == expected


def test_german_nouns_are_not_names():
    assert names("Gestern ist in Wendlau eine Brücke nach langer Sperrung eingestürzt", language="de") == ["Wendlau"]
