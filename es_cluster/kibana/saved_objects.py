"""A dashboard as saved objects, in the form of Kibana 7.10: the last that both products share and migrate from."""

import hashlib
import json
from collections.abc import Callable, Iterable

from msgspec import Struct

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.panels import context, events, graph, terms, topics
from es_cluster.options import weighted_field
from es_cluster.search.wire import Json

MARK = "Made by es-cluster."  # ends each description, and is how `install` knows its own objects
DATA_VIEW = "index-pattern"
_VERSIONS = {DATA_VIEW: "7.6.0", "visualization": "7.10.0", "search": "7.9.3", "dashboard": "7.9.3"}


class _Panel(Struct, frozen=True):
    title: str
    spec: Callable[[Dashboard], Json]
    place: tuple[int, int, int, int]  # x, y, width and height on a grid of 48 columns
    description: str


_PANELS = {
    "topics": _Panel("Topics", topics.spec, (0, 0, 33, 17), "The hits, grouped by subject."),
    "context": _Panel("Context", context.spec, (33, 0, 15, 6), "Words to regroup the same hits along."),
    "terms": _Panel("Suggested terms", terms.spec, (33, 6, 15, 11), "Terms that go with the search's words."),
    "events": _Panel("Events", events.spec, (0, 17, 25, 17), "The hits, grouped by event. A dot is a stage."),
    "graph": _Panel("Term graph", graph.spec, (25, 17, 23, 17), "The terms of the largest topics, and their ties."),
}
_DOCUMENTS_PLACE = (0, 34, 48, 18)


def object_id(dashboard: Dashboard, part: str) -> str:
    """The same for every export of an index. It has no underscore, which OpenSearch Dashboards reads as a prefix."""
    return f"es-cluster-{hashlib.sha256(dashboard.index.encode()).hexdigest()[:12]}-{part}"


def saved_objects(dashboard: Dashboard, data_view_id: str | None = None) -> list[Json]:
    """The dashboard and all that it needs. That includes a data view, unless the id of one is given."""
    objects = []
    if not data_view_id:
        data_view_id = object_id(dashboard, "data")
        timed = {"timeFieldName": dashboard.time_field} if dashboard.time_field else {}
        objects.append(_saved(DATA_VIEW, data_view_id, {"title": dashboard.index, **timed}))
    placed = [(_visualization(dashboard, name, panel), panel.title, panel.place) for name, panel in _PANELS.items()]
    placed.append((_documents(dashboard, data_view_id), "Documents", _DOCUMENTS_PLACE))
    return [*objects, *(saved for saved, _, _ in placed), _dashboard(dashboard, placed)]


def ndjson(objects: Iterable[Json]) -> str:
    return "".join(json.dumps(saved) + "\n" for saved in objects)


def _saved(type: str, id: str, attributes: Json, references: Iterable[Json] = ()) -> Json:
    stamp = {type: _VERSIONS[type]}
    return {"type": type, "id": id, "attributes": attributes, "references": list(references), "migrationVersion": stamp}


def _described(title: str, description: str, **search_source: str) -> Json:
    source = {"query": {"query": "", "language": "kuery"}, "filter": [], **search_source}
    meta = {"searchSourceJSON": json.dumps(source)}
    return {"title": title, "description": f"{description} {MARK}", "kibanaSavedObjectMeta": meta}


def _visualization(dashboard: Dashboard, name: str, panel: _Panel) -> Json:
    title = f"{panel.title}: {dashboard.index}"
    spec = json.dumps(panel.spec(dashboard), indent=2, ensure_ascii=False)  # as people will see it in the editor
    state = {"title": title, "type": "vega", "aggs": [], "params": {"spec": spec}}
    attributes = _described(title, panel.description) | {"visState": json.dumps(state), "uiStateJSON": "{}"}
    return _saved("visualization", object_id(dashboard, name), attributes)


def _documents(dashboard: Dashboard, data_view_id: str) -> Json:
    reference = {"name": "kibanaSavedObjectMeta.searchSourceJSON.index", "type": DATA_VIEW, "id": data_view_id}
    attributes = _described(f"Documents: {dashboard.index}", "The matches.", indexRefName=reference["name"])
    columns = [weighted_field(field)[0] for field in dashboard.options.get("fields", ["_source"])]
    return _saved(
        "search", object_id(dashboard, "documents"), attributes | {"columns": columns, "sort": []}, [reference]
    )


def _dashboard(dashboard: Dashboard, placed: list[tuple[Json, str, tuple[int, int, int, int]]]) -> Json:
    panels, references = [], []
    for number, (saved, title, place) in enumerate(placed):
        reference = {"name": f"panel_{number}", "type": saved["type"], "id": saved["id"]}
        references.append(reference)
        panels.append(
            {
                "version": "7.10.0",
                "panelIndex": str(number),
                "gridData": dict(zip("xywh", place, strict=True)) | {"i": str(number)},
                "title": title,
                "embeddableConfig": {"title": title},
                "panelRefName": reference["name"],
            }
        )
    attributes = _described(f"Clusters: {dashboard.index}", "Topics, events and terms of any search.") | {
        "panelsJSON": json.dumps(panels),
        "optionsJSON": json.dumps({"useMargins": True, "hidePanelTitles": False}),
        "timeRestore": False,
    }
    return _saved("dashboard", object_id(dashboard, "dashboard"), attributes, references)
