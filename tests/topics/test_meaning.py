"""The option `reading`, the setting `encoder`, and documents' own vectors."""

import json
import random

import numpy as np
import onnx
import pytest

import es_cluster
from es_cluster import api
from es_cluster.text.encoder import encoder
from tests.topics.lists import BICYCLES, TEA, agreement, random_words, tickets

# No two of a group share a word.
PARAPHRASES = [
    ["My parcel never arrived", "Still waiting for the delivery", "Where is the package?", "Shipment is late"],
    ["I forgot my password", "Cannot sign in", "Locked out of the account", "Login keeps failing"],
    ["Please refund me", "I want my money back", "Reimburse this purchase", "Return the payment"],
]
MESSAGES = [text for group in PARAPHRASES for text in group]
TRUTH = [doc // 4 for doc in range(12)]


@pytest.fixture(scope="module")
def model():
    resources = api.named_resources()
    if resources.encoder_problem:
        pytest.skip(resources.encoder_problem)
    return encoder(resources)


def test_meaning_groups_messages_that_share_no_word(model):
    by_meaning, by_words = es_cluster.cluster(MESSAGES), es_cluster.cluster(MESSAGES, word_vectors="off")
    assert (by_meaning.reading, by_words.reading) == ("meaning", "words")
    assert agreement(by_meaning, TRUTH) > 0.7
    assert not by_words.clusters


def test_auto_reads_meaning_only_in_short_english_texts(model):
    articles = [f"{text}. " * 12 for text in TEA + BICYCLES]
    german = ["Der Zug ist nicht pünktlich", "Wir warten auf den Zug", "Das Brot ist noch warm", "Sie backt das Brot"]
    assert [es_cluster.cluster(texts).reading for texts in (articles, german)] == ["words", "words"]
    assert es_cluster.cluster(articles, reading="meaning").reading == "meaning"
    assert es_cluster.cluster(TEA + BICYCLES, reading="words").reading == "words"


def test_without_an_encoder_only_asking_for_meaning_warns():
    quiet, asked = (es_cluster.cluster(TEA + BICYCLES, encoder="off", reading=way) for way in ("auto", "meaning"))
    assert quiet.clusters == asked.clusters
    assert (quiet.warnings, asked.reading, [each.type for each in asked.warnings]) == ((), "words", ["no_encoder"])


def test_a_vector_depends_on_its_text_alone(model):
    together = model.encode(MESSAGES)
    model.forget()
    assert (model.encode(MESSAGES[:1]) == together[:1]).all()


@pytest.mark.parametrize("crowding", [0, 2], ids=["spread", "close together"])
def test_own_vectors_do_what_the_encoder_does(model, crowding):
    vectors = model.encode(MESSAGES) + crowding / np.sqrt(model.dimensions)
    documents = [{"text": text, "vector": vector} for text, vector in zip(MESSAGES, vectors, strict=True)]
    result = es_cluster.cluster(documents, encoder="off")
    assert (result.reading, agreement(result, TRUTH) > 0.7) == ("meaning", True)


@pytest.mark.parametrize("options", [{"reading": "words"}, {"levels": 2}, {"method": "events"}], ids=str)
def test_the_order_of_the_documents_changes_nothing(options):
    n = 600 if "reading" in options else 60  # so that one list is long enough to be sampled
    codes = [code for seed in range(3) for code in random_words(seed, length=2)]
    texts = [f"{text} {code}" for text, code in zip(tickets(signed=False)[0] * 5, codes, strict=True)][:n]

    def answer(texts):
        clusters = es_cluster.cluster(texts, **options).clusters
        return [(each.label, each.score, [texts[member] for member in each.members]) for each in clusters]

    assert answer(texts) == answer(random.Random(0).sample(texts, n)) != []


@pytest.mark.parametrize("pooled", [False, True])
def test_any_onnx_model_in_a_folder_can_be_the_encoder(tmp_path, pooled):
    """A made-up German model, which knows that trains are rails and bread is baking."""
    subjects = [["zug", "gleis", "bahnhof", "schaffner"], ["brot", "ofen", "mehl", "teig"]]
    words = ["[UNK]", *subjects[0], *subjects[1]]
    model = {"type": "WordLevel", "vocab": {word: id for id, word in enumerate(words)}, "unk_token": "[UNK]"}
    tokenizer = {"version": "1.0", "pre_tokenizer": {"type": "Whitespace"}, "model": model, "added_tokens": []}
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    table = onnx.numpy_helper.from_array(np.array([[0, 0]] + [[1, 0]] * 4 + [[0, 1]] * 4, np.float32), "table")
    last = "ReduceMean <axes = [1], keepdims = 0>" if pooled else "Identity"
    network = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["" : 13]>
        encoder (int64[1, n] input_ids) => (float[1, {"" if pooled else "n, "}2] out) {{
            tokens = Gather(table, input_ids)
            out = {last}(tokens)
        }}""")
    network.graph.initializer.append(table)
    onnx.save(network, tmp_path / "model.onnx")
    texts = [f"das ist der {word}" for subject in subjects for word in subject]
    result = es_cluster.cluster(texts, language="de", reading="meaning", encoder=str(tmp_path), word_vectors="off")
    assert (result.reading, agreement(result, [0] * 4 + [1] * 4)) == ("meaning", 1)
