import base64
import json
import os
import subprocess
import sys

import pytest

from tests.kibana.host import panels_of
from tests.kibana.saved_objects_api import running
from tests.support.process import ROOT


def kibana(*arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ES_CLUSTER_")}
    command = [sys.executable, "-m", "es_cluster", "kibana", *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment | variables, capture_output=True, encoding="utf-8")


def test_export_prints_only_saved_objects():
    done = kibana("export", "--index", "news")
    assert done.returncode == 0 and "--time-field" in done.stderr
    types = [json.loads(line)["type"] for line in done.stdout.splitlines()]
    assert types == ["index-pattern", *["visualization"] * 5, "search", "dashboard"]


def test_flags_reach_the_panels():
    flags = "--index logs-* --target opensearch-dashboards --time-field seen --fields message^2,error -o window=300"
    done = kibana("export", *flags.split(), "--context", "disk full", "-o", "min_size=5", "-o", "expansion.max_terms=8")
    assert (done.returncode, done.stderr) == (0, "") and "opensearchDashboardsAddFilter" in done.stdout
    urls = {name: panel["spec"]["data"][0]["url"] for name, panel in panels_of(done.stdout).items()}
    assert {(url["index"], url["%timefield%"]) for url in urls.values()} == {("logs-*", "seen")}
    shared = {"fields": ["message^2", "error"], "context": "disk full"}
    wanted = shared | {"method": "events", "date_field": "seen", "window": 300, "min_size": 5}
    assert urls["events"]["body"]["ext"]["clustering"].items() >= wanted.items()
    assert urls["terms"]["body"]["ext"]["expansion"] == shared | {"mode": "suggest", "max_terms": 8}


@pytest.mark.parametrize(
    ("arguments", "named"), [([], "ACTION"), (["export", "--index", "news", "-o", "windw=5"], "[window]")]
)
def test_wrong_input_is_named(arguments, named):
    done = kibana(*arguments)
    assert (done.returncode, done.stdout) == (2, "") and named in done.stderr


def test_install_logs_in_and_prints_the_link():
    with running() as server:
        server.authorization = "Basic " + base64.b64encode(b"ana:s3/cr@t").decode()
        arguments = ["install", "--index", "news", "--url", server.url, "--space", "newsroom", "--user", "ana"]
        refused = kibana(*arguments, ES_CLUSTER_PASSWORD="mistyped")
        assert refused.returncode == 3 and "401" in refused.stderr and "mistyped" not in refused.stderr
        done = kibana(*arguments, ES_CLUSTER_PASSWORD="s3/cr@t")
        assert done.returncode == 0 and f"Dashboard: {server.url}/s/newsroom/app/dashboards#/view/" in done.stdout
        assert kibana(*arguments, "--context", "port", ES_CLUSTER_PASSWORD="s3/cr@t").returncode == 1
