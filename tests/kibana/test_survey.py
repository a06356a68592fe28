"""What `install` finds out about a real index, through a stand-in for the product's console."""

import asyncio
import json
import re
import time
from collections import Counter

import pytest

from es_cluster.files import SAMPLE
from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.install import install
from es_cluster.kibana.saved_objects import ndjson
from es_cluster.kibana.server import Address, InstallError
from es_cluster.kibana.survey import MOST_DOCUMENTS, first_span
from es_cluster.kibana.targets import KIBANA, TARGETS
from tests.kibana.host import saved_panels
from tests.kibana.saved_objects_api import running
from tests.support.http import ok

STORIES = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()][:60]
targets = pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)


@pytest.fixture(scope="module")
def news(module_make_index):
    return module_make_index(STORIES)


def installed_on(cluster, target=KIBANA, **fields):
    """What `install` returned, and the server's objects by the last word of their ids."""
    with running(xsrf=target.xsrf_header, cluster=cluster) as server:
        installed = asyncio.run(install(Dashboard(target=target, **fields), Address(url=server.url)))
    return installed, {id.rpartition("-")[2]: saved for id, saved in server.objects["default"].items()}


def chart_buckets(cluster, index, objects):
    """Runs the chart's aggregations, nested in their order, as the products do."""
    _, split, axis = saved_panels(ndjson(objects.values()))["trend"]["state"]["aggs"]
    days = {axis["type"]: {"field": axis["params"]["field"], "calendar_interval": "1d"}}
    topics = {split["type"]: {key: split["params"][key] for key in ("field", "size")}, "aggs": {"days": days}}
    reply = ok(cluster, "POST", f"/{index}/_search", {"size": 0, "aggs": {"topics": topics}})
    return reply["aggregations"]["topics"]["buckets"]


@targets
def test_the_link_opens_on_the_datas_span(proxy, news, target):
    installed, objects = installed_on(proxy, target, index=f"{news}*")
    start, end = re.search(r"#/view/[\w-]+\?_g=\(time:\(from:'(.+)',to:'(.+)'\)\)$", installed.link).groups()
    inside = ok(proxy, "POST", f"/{news}/_count", {"query": {"range": {"date": {"gte": start, "lte": end}}}})
    dates = sorted(story["date"][:10] for story in STORIES)
    assert inside["count"] == len(STORIES) and (start[:10], end[:10]) == (dates[0], dates[-1])
    assert objects["data"]["attributes"]["timeFieldName"] == "date" and not installed.notes
    assert {"changes", "events"} < objects.keys() and "trend" not in objects


def test_the_first_view_of_a_large_or_live_index_is_its_latest_part():
    assert first_span(0, 4 * 86_400, 4 * MOST_DOCUMENTS) == ("1970-01-04T00:00:00.000Z", "1970-01-05T00:00:01.000Z")
    assert first_span(0, time.time() - 60, 10) == ("1970-01-01T00:00:00.000Z", "now")


@targets
def test_without_the_proxy_nothing_is_installed(opensearch, news, target):
    with running(xsrf=target.xsrf_header, cluster=opensearch) as server:
        with pytest.raises(InstallError, match=f"not pointed at the es-cluster proxy.*set {target.hosts_setting}"):
            asyncio.run(install(Dashboard(index=news, target=target), Address(url=server.url)))
        assert not any(server.objects.values())


@targets
def test_what_cannot_be_looked_at_is_installed_with_a_note(proxy, news, target):
    for cluster, index, note in [
        (None, news, "could not check.*console is off"),
        (proxy, f"_{news}", "could not check"),  # a name that the cluster refuses
        (proxy, f"{news}-to-come", "no such index"),
    ]:
        installed, objects = installed_on(cluster, target, index=index)
        assert re.search(note, installed.notes[0]) and "dashboard" in objects and "_g=" not in installed.link


@pytest.mark.parametrize("mappings", [None, {"properties": {"topic": {"type": "keyword"}}}], ids=["dynamic", "keyword"])
def test_a_tagged_index_gets_a_chart_of_its_topics(proxy, make_index, mappings):
    index = make_index((story | {"topic": story["section"]} for story in STORIES), mappings)
    _, objects = installed_on(proxy, index=index)
    charted = {bucket["key"]: bucket["doc_count"] for bucket in chart_buckets(proxy, index, objects)}
    assert len(charted) == 10 and charted.items() <= Counter(story["section"] for story in STORIES).items()
    assert objects["trend"]["references"][0]["id"] == objects["data"]["id"]


def test_a_rule_with_topic_field_gets_a_chart_too(opensearch, start_proxy, news):
    listing = start_proxy(opensearch, rules=[{"index": news, "topic_field": True}])
    installed, objects = installed_on(listing, index=news)
    buckets = chart_buckets(listing, news, objects)
    assert installed.dashboard.topic_field == "_topic" and len(buckets) > 1
    assert all(sum(day["doc_count"] for day in bucket["days"]["buckets"]) == bucket["doc_count"] for bucket in buckets)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"time_field": "dat"}, "its date fields are date"),
        ({"topic_field": "subject"}, r"\[subject\] is not a keyword field"),
        ({"topic_field": "_topic"}, "topic_field = true"),
    ],
)
def test_a_field_that_the_index_lacks_is_named(proxy, news, fields, message):
    with pytest.raises(InstallError, match=message):
        installed_on(proxy, index=news, **fields)


def test_logs_get_their_message_as_the_column_and_no_events(proxy, make_index):
    forms = ["INFO Connection {} accepted from 10.0.0.{}:443", "ERROR Request {} timed out after {} ms"]
    lines = [{"message": forms[n % 2].format(7000 + n, n), "@timestamp": "2026-03-10T10:00:00Z"} for n in range(80)]
    _, objects = installed_on(proxy, index=make_index(lines))
    assert objects["documents"]["attributes"]["columns"] == ["message"] and "events" not in objects
