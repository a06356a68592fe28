import pytest

from es_cluster.text.wordnet import PLACE, kinds_of, look_up, noun_senses, word_classes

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


@pytest.mark.parametrize("word", ["japan", "japanese", "turkey", "china", "west germany", "u.s."])
def test_a_country_is_of_the_kind_country(word):
    assert set(kinds_of(word, name=True)) & set(noun_senses("countries"))


def test_a_common_noun_has_its_own_kinds_nearest_first():
    kinds = kinds_of("turkey")
    assert not set(kinds) & set(noun_senses("country"))
    assert kinds.index(noun_senses("bird")[0]) < kinds.index(noun_senses("animal")[0])
    assert kinds_of("qzxv") == noun_senses("qzxv") == ()


def test_entries_join_synonyms_coordinate_nouns_and_demonyms():
    words = ["quake", "earthquakes", "violin", "cello", "wounded", "injures", "brazilian", "brazil", "qzxv"]
    quake, earthquakes, violin, cello, wounded, injures, brazilian, brazil, unknown = look_up(words)
    assert quake["noun"] == earthquakes["noun"] != 0
    assert violin["noun"] != cello["noun"]
    assert violin["hypernym"] == cello["hypernym"]
    assert wounded["verbs"][0] == injures["verbs"][0] != 0
    assert brazilian["name"] == brazil["name"]
    assert (brazil["name_kind"], brazil["common"], brazilian["demonym"]) == (PLACE, False, True)
    assert not any(unknown.tobytes())
