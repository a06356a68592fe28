"""The sentences were written by a model. Each language has three on a train and three on bread."""

import pytest
import Stemmer

import es_cluster
from es_cluster.documents import Document
from es_cluster.text.corpus import analyse
from es_cluster.text.languages import NAMES, stop_words
from tests.topics.lists import BICYCLES, TEA, labels_of, member_sets

TEXTS = {
    "de": "Der Zug nach Norden hat Verspätung|Die Züge fahren nicht mehr in der Nacht|Wir warten auf den Zug am Gleis|"
    "Das Brot ist noch warm und frisch|Sie kauft die Brote auf dem Markt|Ein Laib Brot liegt auf dem Tisch",
    "fr": "Le train pour le nord est en retard|Les trains ne roulent pas la nuit|Nous attendons le train sur le quai|"
    "Le pain est encore chaud|Elle achète des pains au marché|Une tranche de pain avec du beurre",
    "es": "El tren del norte llega con retraso|Los trenes no circulan por la noche|Esperamos el tren en el andén|"
    "El pan todavía está caliente|Ella compra los panes en el mercado|Una rebanada de pan con aceite",
    "ru": "Поезд на север опаздывает уже час|Ночью поезда не ходят|Мы ждём поезда на платформе|"
    "Хлеб ещё тёплый и мягкий|Она купила хлеба на рынке|Суп едят с хлебом",
    "zh": "北上的火车晚点了|夜里没有火车|我们在站台等火车|面包还是热的|她去市场买面包|一片面包加黄油",
    "ja": "北へ行く電車が遅れている|夜は電車が走らない|駅で電車を待つ|パンはまだ温かい|市場でパンを買う|朝はパンを焼く",
    "ko": "북쪽으로 가는 기차가 늦는다|밤에는 기차를 탈 수 없다|승강장에서 기차는 멈춘다|"
    "식빵이 아직 따뜻하다|시장에서 식빵을 샀다|아침에 식빵과 우유",
    "th": "รถไฟสายเหนือล่าช้า|กลางคืนไม่มีรถไฟ|ฉันขึ้นรถไฟที่สถานี|ขนมปังยังอุ่นอยู่|เธอซื้อขนมปังจากตลาด|เช้านี้กินขนมปัง",
}
WORDS = {
    "de": ("zug", "brot"), "fr": ("train", "pain"), "es": ("tren", "pan"), "ru": ("поезд", "хлеб"),
    "zh": ("火车", "面包"), "ja": ("電車", "パン"), "ko": ("기차", "식빵"), "th": ("รถไฟ", "ขนมปัง"),
}  # fmt: skip


@pytest.mark.parametrize("code", TEXTS)
def test_a_language_is_detected_grouped_and_labelled(code):
    result = es_cluster.cluster(TEXTS[code].split("|"))
    assert result.language == code
    assert member_sets(result) == {frozenset({0, 1, 2}), frozenset({3, 4, 5})}
    for cluster in result.clusters:
        assert WORDS[code][cluster.members[0] // 3] in cluster.label.lower().replace("ü", "u")


def test_every_snowball_language_is_known_and_has_stop_words():
    assert {name for name in Stemmer.algorithms() if "porter" not in name} <= set(NAMES.values())
    assert all(len(stop_words(code)) >= 30 for code in NAMES)


def test_a_mixed_list_reads_each_document_in_its_own_language():
    result = es_cluster.cluster(TEA + BICYCLES + TEXTS["de"].split("|") + TEXTS["zh"].split("|"))
    assert {frozenset(range(first, first + 3)) for first in (12, 15, 18, 21)} < member_sets(result)
    assert not {"der", "die", "das", "auf"} & {word.lower() for label in labels_of(result) for word in label.split()}


@pytest.mark.parametrize("name", ["de", "German", "de-AT"])
def test_a_language_may_be_given_or_read_from_a_field(name):
    titles = ["Haus kaufen", "Häuser bauen", "Hauses Dach", "Buch lesen", "Bücher leihen", "Buches Ende"]
    given = es_cluster.cluster(titles, language=name)
    assert given.language == "de"
    assert member_sets(given) == {frozenset({0, 1, 2}), frozenset({3, 4, 5})}
    assert es_cluster.cluster([{"text": title, "lang": name} for title in titles], language_field="lang") == given


def test_an_unknown_language_falls_back_with_a_warning():
    result = es_cluster.cluster(TEA + BICYCLES, language="elvish")
    assert (result.language, len(result.clusters)) == ("en", 2)
    assert [(warning.type, "elvish" in warning.reason) for warning in result.warnings] == [("unknown_language", True)]


def test_a_stop_word_that_english_shares_does_not_change_the_language():
    titles = [f"language files for {name}" for name in ["af", "og", "ud", "jeg", *["Welsh", "Maori", "Zulu"] * 12]]
    assert analyse([Document(((title, 1.0),)) for title in titles]).language == "en"
