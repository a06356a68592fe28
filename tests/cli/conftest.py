"""Runs commands in this process, which spares each test the start-up."""

import json
import os
import uuid
from dataclasses import dataclass

import pytest

from es_cluster.cli import main, terminal
from tests.support.http import call


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name in ("FORCE_COLOR", "NO_COLOR") or (name.startswith("ES_CLUSTER_") and "_TEST_" not in name):
            monkeypatch.delenv(name)
    terminal.console.cache_clear()  # it remembers whether an earlier test forced colour
    monkeypatch.setenv("ES_CLUSTER_WORD_VECTORS", "off")
    monkeypatch.setenv("ES_CLUSTER_DEADLINE", "100")  # the machine may be busy


@pytest.fixture
def run(capsys):
    def running(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capsys.readouterr())

    return running


@pytest.fixture
def write(tmp_path):
    def writing(documents, name="documents.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(document) + "\n" for document in documents))
        return tmp_path / name

    return writing


@pytest.fixture
def index(opensearch):
    """A name that no index has yet."""
    name = f"es-cluster-test-{uuid.uuid4().hex[:12]}"
    yield name
    call(opensearch, "DELETE", f"/{name}")
