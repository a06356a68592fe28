"""A dashboard as saved objects, in the form that each product imports."""

import hashlib
import json
from collections.abc import Iterable, Mapping

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.panels import changes, context, events, graph, terms, topics
from es_cluster.kibana.targets import KIBANA, Target
from es_cluster.options import weighted_field
from es_cluster.search.wire import Json

MARK = "Made by es-cluster."  # ends each description, and is how `install` knows its own objects
DATA_VIEW = "index-pattern"

# Each object says which version's form it has, and the server migrates it from there. OpenSearch Dashboards keeps the
# versions of Kibana 7.10. Kibana imports only from its own major version or the one before, so it gets the form of 8.0,
# under the keys that it reads since 8.8.
_FORKED_VERSIONS = {DATA_VIEW: "7.6.0", "visualization": "7.10.0", "search": "7.9.3", "dashboard": "7.9.3"}
_KIBANA_VERSIONS = {"coreMigrationVersion": "8.8.0", "typeMigrationVersion": "8.0.0"}

_PANELS = {  # by the last word of the id: a title and a description
    "topics": ("Topics", "The matches, grouped by subject."),
    "context": ("Context", "Words to regroup the same matches along."),
    "changes": ("What changed", "Topics that are new, growing or shrinking, against the span of time before."),
    "terms": ("Suggested terms", "Terms that go with the search's words."),
    "documents": ("Documents", "The matches."),
    "events": ("Events", "The matches, grouped by event. A dot is a stage."),
    "graph": ("Term graph", "The terms of the largest topics, and how they are linked."),
    "trend": ("Topics over time", "The matches of the largest topics, over time."),
}
_SPECS = {
    "topics": topics.spec,
    "context": context.spec,
    "changes": changes.spec,
    "terms": terms.spec,
    "events": events.spec,
    "graph": graph.spec,
}
_VIEW_REFERENCE = "kibanaSavedObjectMeta.searchSourceJSON.index"

_Place = tuple[int, int, int, int]  # x, y, width and height on a grid of 48 columns


def object_id(dashboard: Dashboard, part: str) -> str:
    """The same for every export of an index. It has no underscore, which OpenSearch Dashboards reads as a prefix."""
    return f"es-cluster-{hashlib.sha256(dashboard.index.encode()).hexdigest()[:12]}-{part}"


def saved_objects(dashboard: Dashboard, data_view_id: str | None = None) -> list[Json]:
    """The dashboard and all that it needs. That includes a data view, unless the id of one is given."""
    objects = []
    if not data_view_id:
        data_view_id = object_id(dashboard, "data")
        timed = {"timeFieldName": dashboard.time_field} if dashboard.time_field else {}
        objects.append(_saved(dashboard.target, DATA_VIEW, data_view_id, {"title": dashboard.index, **timed}))
    places = _places(dashboard)
    panels = {name: _panel(dashboard, name, data_view_id) for name in places}
    # The term graph is only saved, for users to add. Panels cannot share a search, so it would repeat the clustering
    # of Topics at every refresh; and one spec with both views is too long for the editor's URL.
    spare = _panel(dashboard, "graph", data_view_id)
    return [*objects, *panels.values(), spare, _dashboard(dashboard, panels, places)]


def ndjson(objects: Iterable[Json]) -> str:
    return "".join(json.dumps(saved) + "\n" for saved in objects)


def _places(dashboard: Dashboard) -> dict[str, _Place]:
    """The panels that this dashboard has. Without a time field, nothing can be compared or charted over time."""
    places = {"topics": (0, 0, 30, 16), "context": (30, 0, 18, 6), "documents": (0, 16, 30, 13)}
    if dashboard.time_field:
        places |= {"changes": (30, 6, 18, 14), "terms": (30, 20, 18, 9)}
    else:
        places["terms"] = (30, 6, 18, 23)
    wanted = {"events": dashboard.has_events, "trend": dashboard.time_field and dashboard.topic_field}
    last_row = [name for name in wanted if wanted[name]]
    for number, name in enumerate(last_row):
        width = 48 // len(last_row)
        places[name] = (number * width, 29, width, 14)
    return places


def _saved(target: Target, type: str, id: str, attributes: Json, references: Iterable[Json] = ()) -> Json:
    stamps = _KIBANA_VERSIONS if target is KIBANA else {"migrationVersion": {type: _FORKED_VERSIONS[type]}}
    return {"type": type, "id": id, "attributes": attributes, "references": list(references), **stamps}


def _described(title: str, description: str, **search_source: str) -> Json:
    source = {"query": {"query": "", "language": "kuery"}, "filter": [], **search_source}
    meta = {"searchSourceJSON": json.dumps(source)}
    return {"title": title, "description": f"{description} {MARK}", "kibanaSavedObjectMeta": meta}


def _panel(dashboard: Dashboard, name: str, data_view_id: str) -> Json:
    heading, description = _PANELS[name]
    title, id = f"{heading}: {dashboard.index}", object_id(dashboard, name)
    if name in _SPECS:
        attributes, references = _described(title, description), []
    else:
        attributes = _described(title, description, indexRefName=_VIEW_REFERENCE)
        references = [{"name": _VIEW_REFERENCE, "type": DATA_VIEW, "id": data_view_id}]
    if name == "documents":
        fields = [weighted_field(field)[0] for field in dashboard.options.get("fields", ())]
        table = {"columns": fields or [dashboard.column or dashboard.title_field], "sort": []}
        return _saved(dashboard.target, "search", id, attributes | table, references)
    state = _vega(_SPECS[name](dashboard)) if name in _SPECS else _bar_chart(dashboard)
    attributes |= {"visState": json.dumps({"title": title, **state}), "uiStateJSON": "{}"}
    return _saved(dashboard.target, "visualization", id, attributes, references)


def _vega(spec: Json) -> Json:
    """The editor keeps the whole spec in the page's URL, where an indented one does not fit."""
    text = json.dumps(spec, separators=(",", ":"), ensure_ascii=False)
    return {"type": "vega", "aggs": [], "params": {"spec": text}}


def _bar_chart(dashboard: Dashboard) -> Json:
    """The product's own stacked bars. The topics are chosen first, so that every bar has the same ones."""
    aggregations = [
        ("count", "metric", {}),
        ("terms", "group", {"field": dashboard.topic_field, "orderBy": "1", "order": "desc", "size": 10}),
        ("date_histogram", "segment", {"field": dashboard.time_field, "interval": "auto", "min_doc_count": 1}),
    ]
    aggs = [
        {"id": str(number), "enabled": True, "type": type, "schema": schema, "params": params}
        for number, (type, schema, params) in enumerate(aggregations, 1)
    ]
    return {"type": "histogram", "aggs": aggs, "params": {"type": "histogram"}}  # the product fills in its defaults


def _dashboard(dashboard: Dashboard, panels: Mapping[str, Json], places: Mapping[str, _Place]) -> Json:
    placed, references = [], []
    for number, (name, saved) in enumerate(panels.items()):
        title, reference = _PANELS[name][0], f"panel_{number}"
        panel = {
            "version": "7.10.0",
            "panelIndex": str(number),
            "gridData": dict(zip("xywh", places[name], strict=True)) | {"i": str(number)},
            "title": title,
            "embeddableConfig": {"title": title},
            "panelRefName": reference,
        }
        if dashboard.target is KIBANA:
            panel |= {"version": "8.0.0", "type": saved["type"]}
            reference = f"{number}:{reference}"
        placed.append(panel)
        references.append({"name": reference, "type": saved["type"], "id": saved["id"]})
    attributes = _described(f"Clusters: {dashboard.index}", "Topics, events and terms of any search.") | {
        "panelsJSON": json.dumps(placed),
        "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
        "timeRestore": False,
    }
    return _saved(dashboard.target, "dashboard", object_id(dashboard, "dashboard"), attributes, references)
