"""The parts of the image's build that can be tried in a moment."""

import re
import runpy

import pytest

from es_cluster import api
from tests.support.process import ROOT

BAKE = runpy.run_path(str(ROOT / "docker/bake.py"))


def test_the_build_fails_without_the_model(tmp_path, monkeypatch):
    missing = api.settle(str(tmp_path))
    monkeypatch.setattr(api, "settle", lambda: missing)
    with pytest.raises(SystemExit, match="has no tokenizer"):
        BAKE["main"](tmp_path)


def test_the_build_fails_if_the_model_is_outside_the_image(tmp_path, monkeypatch):
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).touch()
    elsewhere = api.settle(str(tmp_path))
    monkeypatch.setattr(api, "settle", lambda: elsewhere)
    with pytest.raises(SystemExit, match="HF_HOME"):
        BAKE["main"](tmp_path / "image")


def test_the_build_context_holds_the_scripts_that_the_build_runs():
    steps = (ROOT / "docker/Dockerfile").read_text() + (ROOT / "docker/install.sh").read_text()
    scripts = set(re.findall(r"docker/\w+\.(?:sh|py)", steps))
    assert scripts and {f"!{script}" for script in scripts} <= set((ROOT / ".dockerignore").read_text().split())
