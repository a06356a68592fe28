import base64
import json

import pytest

from tests.kibana.host import panels_of, saved_panels
from tests.kibana.saved_objects_api import running


def test_export_prints_only_saved_objects(run):
    done = run("kibana", "export", "--index", "news")
    assert done.code == 0 and "--time-field" in done.err
    types = [json.loads(line)["type"] for line in done.out.splitlines()]
    assert sorted(types) == ["dashboard", "index-pattern", "search", *["visualization"] * 5]


def test_flags_reach_the_panels(run):
    flags = "--index logs-* --target opensearch-dashboards --time-field seen --fields message^2,error -o window=300"
    done = run(
        "kibana", "export", *flags.split(), "--context", "disk full", "-o", "min_size=5", "-o", "expansion.max_terms=8"
    )
    assert (done.code, done.err) == (0, "") and "opensearchDashboardsAddFilter" in done.out
    urls = {name: panel["spec"]["data"][0]["url"] for name, panel in panels_of(done.out).items()}
    assert {(url["index"], url["%timefield%"]) for url in urls.values()} == {("logs-*", "seen")}
    shared = {"fields": ["message^2", "error"], "context": "disk full"}
    wanted = shared | {"method": "events", "date_field": "seen", "window": 300, "min_size": 5}
    assert urls["events"]["body"]["ext"]["clustering"].items() >= wanted.items()
    assert urls["terms"]["body"]["ext"]["expansion"] == shared | {"mode": "suggest", "max_terms": 8}


@pytest.mark.parametrize(
    ("arguments", "named"), [([], "ACTION"), (["export", "--index", "news", "-o", "windw=5"], "[window]")]
)
def test_wrong_input_is_named(run, arguments, named):
    done = run("kibana", *arguments)
    assert (done.code, done.out) == (2, "") and named in done.err


def test_install_logs_in_and_prints_the_link(run, monkeypatch):
    with running() as server:
        server.authorization = "Basic " + base64.b64encode(b"ana:s3/cr@t").decode()
        arguments = ["install", "--index", "news", "--url", server.url, "--space", "newsroom", "--user", "ana"]
        monkeypatch.setenv("ES_CLUSTER_PASSWORD", "mistyped")
        refused = run("kibana", *arguments)
        assert refused.code == 3 and "401" in refused.err and "mistyped" not in refused.err
        monkeypatch.setenv("ES_CLUSTER_PASSWORD", "s3/cr@t")
        done = run("kibana", *arguments)
        assert done.code == 0 and f"Dashboard: {server.url}/s/newsroom/app/dashboards#/view/" in done.out
        assert run("kibana", *arguments, "--context", "port").code == 1


def test_install_fails_if_the_product_is_not_pointed_at_the_proxy(run, opensearch, guides):
    with running(cluster=opensearch) as server:
        done = run("kibana", "install", "--index", guides, "--url", server.url)
    assert (done.code, done.out) == (1, "") and "elasticsearch.hosts" in done.err


def test_a_topic_field_adds_a_chart(run):
    flags = "--index news --time-field date --topic-field _topic --target opensearch-dashboards"
    done = run("kibana", "export", *flags.split())
    assert saved_panels(done.out)["trend"]["state"]["aggs"][1]["params"]["field"] == "_topic"
    assert "metaFields" in done.err
