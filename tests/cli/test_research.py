"""`evaluate`, `paper` and `collection`."""

import json
import random
import sys

import pytest

import es_cluster
from es_cluster import files
from tests.topics.lists import BICYCLES, TEA, VOLCANOES


def write_lines(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def labelled(**groups):
    return [{"text": text, "labels": [name]} for name, texts in groups.items() for text in texts]


def test_evaluate_scores_each_set(run, tmp_path):
    described = {"labels": {"a": "green tea", "b": "cycling"}, "docs": labelled(a=TEA, b=BICYCLES)}
    write_lines(tmp_path / "right/topics.jsonl", [described])
    write_lines(
        tmp_path / "wrong/topics.jsonl", [{"docs": labelled(a=TEA[:3] + BICYCLES[:3], b=TEA[3:] + BICYCLES[3:])}]
    )
    scores = run("evaluate", tmp_path, "--json").json
    assert [scores["right"][name] for name in ("lists", "ari", "found", "named", "label_fit")] == [1, 1, 1, 0.5, 1]
    assert scores["wrong"]["ari"] < 0
    assert run("evaluate", tmp_path / "right", "-o", "min_size=7").out.split()[-10:-7] == ["right", "1", "0.000"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"docs": [{"text": "tea", "labels": ["a"]}]}\n\n{"docs": 3}\n', "line 3"),
        ('{"docs": [{}]}', "`labels`"),
        ("", "empty"),
    ],
)
def test_evaluate_names_what_is_wrong_with_a_file(run, tmp_path, content, message):
    (tmp_path / "topics.jsonl").write_text(content)
    outcome = run("evaluate", tmp_path)
    assert (outcome.code, message in outcome.err) == (2, True)


def test_paper_prints_its_table_and_plots_the_growth(run, tmp_path, monkeypatch):
    draw = random.Random(0)
    texts = [". ".join(draw.sample(draw.choice([TEA, BICYCLES, VOLCANOES]), 2)) for _ in range(1000)]
    documents = write_lines(tmp_path / "docs.jsonl", [{"text": text, "date": "2026-01-01"} for text in texts])
    plot = tmp_path / "growth.png"
    outcome = run("paper", documents, "--queries", "tea", "--synonyms", "tea", "bicycle", "--plot", plot)
    rows = [
        line.split() for line in outcome.out.splitlines() if line.split()[:1] in (["100"], ["200"], ["500"], ["1000"])
    ]
    assert len(rows) == 4
    assert all(float(row[1]) > float(row[-1]) for row in rows)
    assert [line.split()[-1] for line in outcome.out.splitlines() if line.startswith(("tea", "bicycle"))] == [
        "100%",
        "0%",
    ]
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert "[coffee] is in none" in run("paper", documents, "--queries", "coffee", "--plot", plot).err

    monkeypatch.chdir(tmp_path)
    assert "growth.png exists" in run("paper", documents, "--queries", "tea").err
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    bare = run("paper", documents, "--queries", "tea", "--plot", "other.png")
    assert bare.code == 0 and "Documents" in bare.out and "pip install matplotlib" in bare.err


def test_a_collection_file_weighs_the_pairs_that_the_hits_hold_and_adds_no_term(run, tmp_path, monkeypatch):
    texts = [
        f"{pair} {filler}" for pair in ("tea volcano secret", "bicycle kettle") for filler in ("oak", "elm", "ash")
    ]
    documents, output = write_lines(tmp_path / "docs.jsonl", [{"text": text} for text in texts]), tmp_path / "terms.npz"
    assert "5 terms from 6 documents" in run("collection", output, "--file", documents).out
    for flags, message in ((("--sample", 20_000), "from 1 to 10,000"), (("--fields", "text,txet"), "text in [txet]")):
        assert message in run("collection", tmp_path / "other.npz", "--file", documents, *flags).err
    assert "exists" in run("collection", output, "--file", files.SAMPLE).err

    monkeypatch.setenv("ES_CLUSTER_COLLECTION", str(output))
    plain, informed = (
        es_cluster.cluster(TEA + BICYCLES + VOLCANOES, similarity=kind).graph.to_networkx()
        for kind in ("cosine", "collection")
    )
    assert not plain.has_edge("tea", "volcano")
    assert informed.edges["tea", "volcano"]["weight"] == pytest.approx(1)
    assert set(informed) == set(plain)
