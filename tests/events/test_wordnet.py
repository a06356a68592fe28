import pytest

from es_cluster.text.wordnet import word_classes

NOUN, VERB, ADJECTIVE, ADVERB = range(4)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("prices", NOUN),
        ("children", NOUN),
        ("seamen", NOUN),
        ("rose", VERB),
        ("rising", VERB),
        ("killed", VERB),
        ("stopped", VERB),
        ("denies", VERB),
        ("larger", ADJECTIVE),
        ("sharply", ADVERB),
    ],
)
def test_inflected_words_get_their_usual_class(word, expected):
    shares = word_classes(word)
    assert shares.index(max(shares)) == expected
    assert sum(shares) == pytest.approx(1)


@pytest.mark.parametrize("word", ["", "qzxv", "größe", "zzzzzz", "price" * 20])
def test_unknown_words_have_no_class(word):
    assert word_classes(word) is None
