"""Data frames in and out, and the map."""

from xml.etree import ElementTree

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import es_cluster
from es_cluster.treemap import Box, Tile, draw_map, lay_out
from tests.saved.inbox import messages

TEXTS = [*messages(30), None]
IDS = list(range(100, 131))
FORMS = {
    "pandas series": lambda: pd.Series(TEXTS, index=IDS),
    "pandas strings": lambda: pd.Series(TEXTS, dtype="string"),
    "pandas frame": lambda: pd.DataFrame({"id": IDS, "text": TEXTS}, index=IDS[::-1]),
    "pandas other column": lambda: pd.DataFrame({"id": IDS, "queue": "web", "Message": TEXTS}),
    "polars series": lambda: pl.Series(TEXTS),
    "polars frame": lambda: pl.DataFrame({"id": IDS, "body": TEXTS}),
    "polars lazy": lambda: pl.LazyFrame({"text": TEXTS}),
}


@pytest.mark.parametrize("form", FORMS)
def test_frames_and_series_are_read_as_their_texts(form):
    given = FORMS[form]()
    assert es_cluster.cluster(given, word_vectors="off").labels == es_cluster.cluster(TEXTS, word_vectors="off").labels
    assigned = es_cluster.learn(given, word_vectors="off").assign(given)
    assert assigned == es_cluster.learn(TEXTS, word_vectors="off").assign(TEXTS)
    assert assigned[0] and assigned[-1] is None


def test_a_result_is_a_table():
    result = es_cluster.cluster(TEXTS, baseline=messages(30, seed=1), word_vectors="off")
    frame = result.to_frame()
    assert isinstance(frame, pd.DataFrame)
    assert list(frame["label"]) == [cluster.label for cluster in result.clusters]
    assert list(frame["size"]) == list(frame["baseline_total"]) == [10, 10, 10]
    assert result.to_frame("polars").to_dicts() == frame.to_dict("records")
    assert list(es_cluster.cluster([]).to_frame()["label"]) == []


def test_a_result_draws_its_map():
    result = es_cluster.cluster(TEXTS, word_vectors="off")
    picture = ElementTree.fromstring(result._repr_html_().partition("<table>")[0])
    titles = [title.text for title in picture.findall(".//{*}title")]
    assert titles == [f"{cluster.label}: 10" for cluster in result.clusters] + ["(unclustered): 1"]


def test_a_label_stays_text():
    picture = ElementTree.fromstring(draw_map([Tile('</title><script>"&', 3)], 0))
    assert {element.tag.partition("}")[2] for element in picture.iter()} == {"svg", "title", "rect", "text"}
    assert picture.find(".//{*}text").text == '</title><script>"&'


@given(st.lists(st.integers(1, 1_000), min_size=1, max_size=20))
def test_area_stands_for_size(sizes):
    areas = [box.width * box.height for box in lay_out(sizes, Box(0, 0, 2, 1))]
    assert areas == pytest.approx([2 * size / sum(sizes) for size in sizes])
