import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.saved_objects import ndjson, saved_objects
from es_cluster.kibana.targets import TARGETS
from es_cluster.options import OptionError
from tests.kibana.host import MAX_URL, editor_address, panels_of, saved_panels


def export(**fields):
    return ndjson(saved_objects(Dashboard(**fields)))


@pytest.mark.parametrize("time_field", [None, "date"])
@pytest.mark.parametrize("topic_field", [None, "topic"])
@pytest.mark.parametrize("has_events", [False, True])
def test_every_reference_is_in_the_export_and_no_panels_overlap(time_field, topic_field, has_events):
    dashboard = Dashboard(index="news", time_field=time_field, topic_field=topic_field, has_events=has_events)
    objects = saved_objects(dashboard)
    held = {(saved["type"], saved["id"]) for saved in objects}
    wanted = {(reference["type"], reference["id"]) for saved in objects for reference in saved["references"]}
    assert {id.rpartition("-")[2] for _, id in held - wanted} == {"dashboard", "graph"} and wanted < held
    grids = [panel["gridData"] for panel in json.loads(objects[-1]["attributes"]["panelsJSON"])]
    cells = [(at["x"] + x, at["y"] + y) for at in grids for x in range(at["w"]) for y in range(at["h"])]
    assert len(cells) == len(set(cells)) == 48 * max(at["y"] + at["h"] for at in grids)


def test_ids_follow_the_index_alone():
    def ids(**fields):
        return {saved["id"] for saved in saved_objects(Dashboard(**fields))}

    assert ids(index="news") < ids(index="news", time_field="filed", options={"context": "port"})
    assert not ids(index="logs-*") & ids(index="logs-")


def test_the_table_is_near_the_top_and_shows_titles():
    [table] = (saved for saved in saved_objects(Dashboard(index="news")) if saved["type"] == "search")
    assert table["attributes"]["columns"] == ["title"]
    panels = saved_panels(export(index="news"))
    assert panels["documents"]["grid"]["y"] == panels["topics"]["grid"]["h"]


def test_no_two_panels_of_the_dashboard_make_the_same_clusters():
    placed = [panel for panel in panels_of(export(index="news", time_field="date")).values() if "grid" in panel]
    asked = [panel["spec"]["data"][0]["url"]["body"].get("ext", {}).get("clustering") for panel in placed]
    kinds = [(options["method"] == "events", "baseline" in options) for options in asked if options]
    assert len(kinds) == len(set(kinds)) == 3


def test_a_baseline_is_for_what_changed_alone():
    baseline = {"gte": "now-8d", "lt": "now-1d"}
    panels = panels_of(export(index="news", time_field="date", options={"baseline": baseline}))
    asked = {
        name: panels[name]["spec"]["data"][0]["url"]["body"]["ext"]["clustering"] for name in ("changes", "topics")
    }
    assert asked["changes"]["baseline"] == baseline and "baseline" not in asked["topics"]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("time_field", [None, "date"])
def test_every_spec_fits_in_the_editors_url_with_room_for_edits(target, time_field):
    for panel in panels_of(export(index="news", target=TARGETS[target], time_field=time_field)).values():
        assert len(panel["state"]["params"]["spec"]) < len(editor_address(panel)) < MAX_URL - 5_000


def test_each_target_gets_the_form_that_it_imports():
    kibana, other = (saved_objects(Dashboard(index="news", target=target)) for target in TARGETS.values())
    for saved in kibana:
        assert "migrationVersion" not in saved
        assert saved["coreMigrationVersion"].startswith("8.") and saved["typeMigrationVersion"].startswith("8.")
    panels = json.loads(kibana[-1]["attributes"]["panelsJSON"])
    named = [(f"{panel['panelIndex']}:{panel['panelRefName']}", panel["type"]) for panel in panels]
    assert named == [(reference["name"], reference["type"]) for reference in kibana[-1]["references"]]
    for saved in other:
        assert saved["migrationVersion"][saved["type"]].startswith("7.") and "typeMigrationVersion" not in saved


def test_each_target_gets_only_its_own_functions():
    kibana, other = (export(index="news", target=target) for target in TARGETS.values())
    assert "kibanaAddFilter" in kibana and "opensearchDashboards" not in kibana
    assert "opensearchDashboardsAddFilter" in other and "kibanaAddFilter" not in other


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"index": " "}, "index"),
        ({"options": {"fields": ["title^x"]}}, r"\[fields\]"),
        ({"options": {"method": "events"}}, "each panel's own"),
        ({"options": {"topic_set": {}}}, "a rule of the proxy"),
        ({"options": {"window": 5000}}, "at most 2000 for events"),
    ],
)
def test_options_that_the_proxy_would_refuse_are_refused_at_once(fields, message):
    with pytest.raises(OptionError, match=message):
        Dashboard(**{"index": "news"} | fields)


@settings(max_examples=15)
@given(index=st.text(min_size=1).filter(str.strip), context=st.text(max_size=50))
def test_any_index_and_context_reach_the_requests_unchanged(index, context):
    panels = panels_of(export(index=index, options={"context": context}))
    urls = {name: panel["spec"]["data"][0]["url"] for name, panel in panels.items()}
    assert {url["index"] for url in urls.values()} == {index}
    assert urls["topics"]["body"]["ext"]["clustering"]["context"] == context
