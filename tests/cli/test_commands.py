"""Help, serving, and behaviour at a real terminal."""

import contextlib
import os
import pty
import re
import shlex
import subprocess
import sys

import pytest

from es_cluster import cli, files, proxy
from tests.cli.running import serving
from tests.support.http import ok
from tests.support.process import ROOT

COMMAND = [sys.executable, "-m", "es_cluster"]
NAMES = [module.__name__.rpartition(".")[2] for module in cli.COMMANDS]


@pytest.mark.parametrize("name", NAMES)
def test_help_has_examples_that_parse(run, name):
    outcome = run(name, "--help")
    examples = outcome.out.partition("examples:\n")[2].splitlines()
    assert outcome.code == 0 and examples
    for example in examples:
        assert cli.build_parser().parse_args(shlex.split(example.partition(" > ")[0])[1:]).run


def test_help_imports_nothing_heavy():
    timed = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], cwd=ROOT, capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in timed.stderr.splitlines()}
    assert "argparse" in imported
    assert imported.isdisjoint({"numpy", "numba", "aiohttp", "asyncio", "rich", "tantivy", "elastic_transport"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "usage:"),
        (("serve",), "--upstream URL or --file DOCS"),
        (("serve", "--file", "absent.csv"), "absent.csv: no such file"),
        (("serve", "--file", files.SAMPLE, "--port", "high"), "setting [port]"),
        (("search", "oil"), "--upstream URL or --file DOCS"),
        (("search", "oil", "-palm"), "-palm; if it is part of the query, put the whole query in quotes"),
        (("search", "oil", "--contxt", "Japan"), "--contxt; did you mean --context?"),
        (("kibana", "export", "--index", "news", "--timefield=date"), "did you mean --time-field?"),
        (("search", "oil", "--file", "-"), "a pipe cannot be read"),
        (("search", "oil", "--analyzer", "english"), "no effect without --file"),
        (("load", files.SAMPLE), "--index NAME"),
    ],
)
def test_wrong_use_exits_with_2(run, arguments, message):
    outcome = run(*arguments)
    assert outcome.code == 2 and message in outcome.err


def test_serve_a_file(tmp_path):
    path = tmp_path / "Spring News.csv"
    path.write_text("Title,Text\nTea,Green tea from the hills\nBicycles,Two wheels and a chain\n")
    with serving([*COMMAND, "serve", "--file", path], cwd=ROOT) as (url, printed):
        assert "2 documents as the index spring-news" in printed
        reply = ok(url, "POST", "/spring-news/_search?q=wheels", {"ext": {"clustering": {}}})
    assert [hit["_id"] for hit in reply["hits"]["hits"]] == ["2"]
    assert reply["ext"]["clustering"]["window"] == 1


def test_serve_takes_flags_then_variables_then_the_config_file(opensearch, make_index, tmp_path, monkeypatch):
    config = tmp_path / "es-cluster.toml"
    config.write_text(f'upstream = ["{opensearch}"]\nword_vectors = "./absent"\nport = 1\n')
    monkeypatch.setenv("ES_CLUSTER_PORT", "2")
    name = make_index([{"text": "tea"}])
    with serving([*COMMAND, "serve", "--config", config], cwd=ROOT) as (url, _):
        assert ok(url, "GET", f"/{name}/_count")["count"] == 1
        assert "absent" not in str(ok(url, "GET", "/_es_cluster/health"))
        assert not url.endswith((":1", ":2"))


def test_load_shows_progress_and_colour_at_a_terminal(opensearch, index):
    ours, theirs = pty.openpty()
    command = [*COMMAND, "load", files.SAMPLE, "--upstream", opensearch, "--index", index]
    with subprocess.Popen(command, cwd=ROOT, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal ends on Linux
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    assert b"166/166" in shown and re.search(rb"\x1b\[32mLoaded", shown)


@pytest.mark.parametrize("terminal", [True, False])
def test_serve_explains_its_wait_at_a_terminal_and_not_in_a_log(run, opensearch, monkeypatch, terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(proxy, "run", lambda serving: serving.close())
    assert ("The first start" in run("serve", "--upstream", opensearch).err) == terminal


def test_a_reader_that_leaves_early_is_no_error():
    reading, writing = os.pipe()
    os.close(reading)
    for arguments in (["kibana", "export", "--index", "news"], ["load", files.SAMPLE, "--check"]):
        outcome = subprocess.run([*COMMAND, *arguments], cwd=ROOT, stdout=writing, stderr=subprocess.PIPE)
        assert (outcome.returncode, outcome.stderr) == (0, b"")
    os.close(writing)
