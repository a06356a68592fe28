import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.saved_objects import ndjson, saved_objects
from es_cluster.kibana.targets import TARGETS
from es_cluster.options import OptionError
from tests.kibana.host import panels_of


def export(**fields):
    return ndjson(saved_objects(Dashboard(**fields)))


def test_every_reference_is_in_the_export_and_no_panels_overlap():
    objects = saved_objects(Dashboard(index="news"))
    held = {(saved["type"], saved["id"]) for saved in objects}
    wanted = {(reference["type"], reference["id"]) for saved in objects for reference in saved["references"]}
    assert {type for type, _ in held - wanted} == {"dashboard"} and wanted < held
    grids = [panel["gridData"] for panel in json.loads(objects[-1]["attributes"]["panelsJSON"])]
    cells = [(at["x"] + x, at["y"] + y) for at in grids for x in range(at["w"]) for y in range(at["h"])]
    assert len(cells) == len(set(cells)) == 48 * max(at["y"] + at["h"] for at in grids)


def test_ids_follow_the_index_alone():
    def ids(**fields):
        return {saved["id"] for saved in saved_objects(Dashboard(**fields))}

    assert ids(index="news") == ids(index="news", time_field="filed", options={"context": "port"})
    assert not ids(index="logs-*") & ids(index="logs-")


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
