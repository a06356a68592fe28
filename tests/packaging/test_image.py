"""The parts of the image's build that can be tried in a moment."""

import re
import runpy
import shutil
from pathlib import Path

import pytest

import es_cluster
from es_cluster import api
from tests.support.process import ROOT
from tests.topics.lists import BICYCLES, TEA, VOLCANOES

BAKE = runpy.run_path(str(ROOT / "docker/bake.py"))


def test_the_table_alone_gives_the_same_clusters_as_the_whole_model(tmp_path):
    if not (whole := api.settle().vectors_folder):
        pytest.skip("needs the default word vectors")
    for name in ("tokenizer.json", "model.safetensors"):
        shutil.copyfile(Path(whole, name), tmp_path / name)
    BAKE["keep_only_the_table"](tmp_path / "model.safetensors")
    assert (tmp_path / "model.safetensors").stat().st_size < 50_000_000
    full, cut = (es_cluster.cluster(TEA + BICYCLES + VOLCANOES, word_vectors=str(path)) for path in (whole, tmp_path))
    assert cut.clusters == full.clusters and not cut.warnings


def test_a_model_outside_the_image_is_left_whole(tmp_path, monkeypatch):
    for name in ("tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_text("whole")
    elsewhere = api.settle(str(tmp_path))
    monkeypatch.setattr(api, "settle", lambda: elsewhere)
    with pytest.raises(SystemExit, match="HF_HOME"):
        BAKE["main"](tmp_path / "image")
    assert (tmp_path / "model.safetensors").read_text() == "whole"


def test_the_build_context_holds_the_scripts_that_the_build_runs():
    steps = (ROOT / "docker/Dockerfile").read_text() + (ROOT / "docker/install.sh").read_text()
    scripts = set(re.findall(r"docker/\w+\.(?:sh|py)", steps))
    assert scripts and {f"!{script}" for script in scripts} <= set((ROOT / ".dockerignore").read_text().split())
