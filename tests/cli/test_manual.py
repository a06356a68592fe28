"""The manual's examples for these commands run as they are written."""

import csv
import re
import shlex
from pathlib import Path

import pytest

from es_cluster import cli, files

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = [
    line
    for page in ("command-line.md", "files.md", "embedded.md")
    for line in re.findall(r"^es-cluster (.*)", (DOCS / page).read_text(), re.MULTILINE)
]


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_command(run, example, opensearch, index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stories = [record.source for record in files.read(files.SAMPLE)]
    with Path("stories.csv").open("w", newline="") as file:
        csv.writer(file).writerows([stories[0], *(story.values() for story in stories)])
    arguments = [{"http://localhost:9200": opensearch, "news": index}.get(word, word) for word in shlex.split(example)]
    if arguments[0] == "serve":  # it would not return; other tests serve
        assert cli.build_parser().parse_args(arguments).run
        return
    if arguments[0] != "load" and opensearch in arguments:
        run("load", "stories.csv", "--upstream", opensearch, "--index", index)
    outcome = run(*arguments)
    assert outcome.code == 0 and outcome.out and "No documents match" not in outcome.out, outcome.err


def test_the_embedded_engine_from_python(capsys):
    exec(re.findall(r"```python\n(.*?)```", (DOCS / "embedded.md").read_text(), re.DOTALL)[0], {})
    assert capsys.readouterr().out.count(",") >= 2
