import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from es_cluster.text import vocabulary
from es_cluster.text.markup import plain
from es_cluster.text.tokens import DASH, HYPHEN, PASSAGE, SENTENCE, SPACE, tokenise


def written(text):
    tokens = tokenise([text])
    return [tokens.span(i, i) for i in range(len(tokens.word))]


@pytest.mark.parametrize(
    "word", ["U.S.", "don't", "AT&T", "node.js", "B-52", "C++", "C#", "1,500.25", "10:30", "user_id", "naïve", "हिन्दी"]
)
def test_a_word_stays_whole(word):
    assert written(f"near {word} today") == ["near", word, "today"]


def test_scripts_without_spaces_are_split():
    assert written("東京でコーヒーを飲む") == ["東", "京", "で", "コーヒー", "を", "飲", "む"]
    assert written("เมืองไทย") == ["เมื", "อ", "ง", "ไท", "ย"]


def test_gaps_tell_what_lies_between():
    tokens = tokenise(["St. Louis sea-wall fell.Then a\nwrapped line - Site", "next"])
    assert tokens.gap.tolist() == [PASSAGE, SPACE, SPACE, HYPHEN, SPACE, SENTENCE, SPACE, SPACE, SPACE, DASH, PASSAGE]


@given(st.lists(st.text(st.characters(codec=None) | st.sampled_from("aB1 .-'&+#\nเ东"), max_size=30), max_size=4))
def test_tokens_lie_in_order_within_their_passages(passages):
    tokens = tokenise(passages)
    assert (tokens.start < tokens.end).all()
    assert (tokens.end[:-1] <= tokens.start[1:]).all()
    assert len(set(tokens.words)) == len(tokens.words)
    assert [vocabulary.enrol([word])[1][0] for word in tokens.words] == tokens.numbers.tolist()
    for start, end, passage in zip(tokens.start, tokens.end, tokens.passage, strict=True):
        assert tokens.text[start:end] in passages[passage]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<p>One</p><p>t<b>w</b>o&nbsp;&amp;<br/>three</p><script>var x</script>", "One two & three"),
        ("Acme <ACM> buys <Zenith Widgets Ltd>", "Acme <ACM> buys <Zenith Widgets Ltd>"),
        ("see https://example.org/a?b=c or write to desk@example.org now", "see , or write to , now"),
        ("It still fails.\nOn Monday the desk wrote:\n> Try again\n> later", "It still fails."),
        ("The lift is stuck on floor two.\n-- \nFacilities", "The lift is stuck on floor two."),
        ("> only\n> a quotation", "> only > a quotation"),
        ("The <script> tag breaks checkout", "The <script> tag breaks checkout"),
        ("cafe\u0301 and cafe&#769;", "café and café"),
        ("<nav><nav>Home</nav>About</nav><!-- <p>old</p> --><p>Acme <ACM> grows</p>", "Acme <ACM> grows"),
        ("<footer>All there is</footer>", "All there is"),
        ("<p>Why does <script src=a.js> not load", "Why does <script src=a.js> not load"),
        ("<p>The <script> tag breaks checkout</p>", "The <script> tag breaks checkout"),
        ("<p>if a < b and c <d then</p>", "if a < b and c <d then"),
        ("<td>One</td><td>two</td>", "One two"),
        ("&lt;p&gt;Escaped&lt;/p&gt;", "Escaped"),
    ],
)
def test_only_prose_is_left(text, words):
    assert " ".join(plain([text])[0].split()) == words


def test_half_a_surrogate_pair_is_replaced():
    assert tokenise(["a\ud800 road"]).span(0, 1) == "a\ufffd road"


def test_pickled_tokens_carry_no_word_of_another_text():
    tokenise(["confidential"])
    pickled = pickle.dumps(tokenise(["green tea"]))
    assert b"confidential" not in pickled
    assert pickle.loads(pickled).facts(lambda words: np.array(list(map(len, words)))).tolist() == [5, 3]


def test_a_full_vocabulary_gives_way_without_harm_to_a_request_under_way(monkeypatch):
    def lengths(words):
        return np.array(list(map(len, words)))

    monkeypatch.setattr(vocabulary, "_CAPACITY", 3)
    monkeypatch.setattr(vocabulary, "_current", vocabulary.Vocabulary(3))
    earlier, later = tokenise(["green tea"]), tokenise(["a pot of oolong"])
    assert (earlier.facts(lengths).tolist(), later.facts(lengths).tolist()) == ([5, 3], [1, 3, 2, 6])
