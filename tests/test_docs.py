"""The manual's examples run, its links lead somewhere, and its reference is current."""

import csv
import json
import re
import shlex
from pathlib import Path

import pytest

from es_cluster import cli, embedded, files
from scripts import options_reference
from tests.support.http import call
from tests.support.process import ROOT, proxy_process

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
BLOCKS = [
    (page.name, language, code)
    for page in sorted(PAGES)
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
]
COMMANDS = [
    line for _, _, code in BLOCKS for line in code.replace("\\\n", " ").splitlines() if line.startswith("es-cluster ")
]


@pytest.fixture(scope="module")
def news():
    """A proxy over the bundled sample as the index `news`. It stands for the examples' cluster too."""
    with (
        embedded.running(embedded.Index("news", files.read(files.SAMPLE), "english")) as url,
        proxy_process(url) as proxy,
    ):
        yield proxy.url


@pytest.fixture
def stories(tmp_path, monkeypatch):
    """A working folder that has the sample as stories.csv."""
    monkeypatch.chdir(tmp_path)
    records = [json.loads(line) for line in files.SAMPLE.read_text("utf-8").splitlines()]
    with Path("stories.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, records[0])
        table.writeheader()
        table.writerows(records)


def pointed_at(url, text):
    return re.sub(r"http://(localhost|127\.0\.0\.1):92[08]0", url, text)


@pytest.mark.parametrize("page", sorted({page for page, language, _ in BLOCKS if language == "python"}))
def test_python_examples_run(page, news, stories, capsys):
    """A page's examples run in order. What one prints must be the `text` block after it, if there is one."""
    names = {}
    blocks = [(language, code) for name, language, code in BLOCKS if name == page]
    for (language, code), (following, shown) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        if language == "python":
            exec(pointed_at(news, code), names)
            printed = capsys.readouterr().out
            assert following != "text" or printed == shown


@pytest.mark.parametrize("request_", [code for _, _, code in BLOCKS if re.match("(GET|POST) ", code)])
def test_http_examples_run(request_, news):
    for method, path, body in re.findall(
        r"^(GET|POST) (?:http://[^/]+)?(\S+)\n((?:[{ ].*\n)*)", request_, re.MULTILINE
    ):
        response = call(news, method, path, json.loads(body) if body else None)
        assert response.status == 200, response.body
        assert not any("error" in ours for ours in response.json.get("ext", {}).values())


@pytest.mark.parametrize("line", COMMANDS)
def test_commands_parse_and_those_that_end_by_themselves_run(line, news, stories, capsys):
    arguments = shlex.split(pointed_at(news, re.split(r" [>|] ", line)[0]), comments=True)[1:]
    assert cli.build_parser().parse_args(arguments).run
    if arguments[0] in ("search", "doctor", "collection") or "--check" in arguments or "export" in arguments:
        assert cli.main(arguments) == 0
        assert "No documents match" not in capsys.readouterr().out


@pytest.mark.parametrize("line", [line for line in COMMANDS if " load " in line and "--upstream" in line])
def test_load_examples_run(line, opensearch, make_index, stories):
    index = make_index()
    assert cli.main([index if word == "news" else word for word in shlex.split(pointed_at(opensearch, line))[1:]]) == 0
    assert call(opensearch, "GET", f"/{index}/_count").json["count"] == len(files.read(files.SAMPLE))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_reference_is_current():
    assert options_reference.PAGE.read_text("utf-8") == options_reference.page()
