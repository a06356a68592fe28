"""Puts a dashboard on a server, and loses nothing that is there."""

import json
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.saved_objects import DATA_VIEW, MARK, object_id, saved_objects
from es_cluster.kibana.server import Address, InstallError, Outcome, Report, Server, Stored, connect
from es_cluster.kibana.survey import survey
from es_cluster.search.wire import Json


class Installed(Struct, frozen=True):
    link: str
    written: int  # saved objects
    dashboard: Dashboard  # with what was found on the server
    notes: Sequence[str]


async def install(dashboard: Dashboard, address: Address, *, replace_own: bool = False) -> Installed:
    """Add what is missing. Objects of an earlier install, which people may have edited, go only with `replace_own`."""
    async with connect(address, dashboard.target) as server:
        await server.check_destination()
        view = _view_of(dashboard, await server.export(type=DATA_VIEW))
        if view and not dashboard.time_field:
            dashboard = replace(dashboard, time_field=view.attributes.get("timeFieldName") or None)
        found = await survey(server, dashboard)
        dashboard, notes = found.dashboard, list(found.notes)
        objects = saved_objects(dashboard, view.id if view else None)

        # An import that meets a conflict writes nothing, and tells under which ids the objects in its way are kept.
        report = await server.import_(objects)
        taken = {outcome.id: _stored_id(outcome) for outcome in report.errors if _is_conflict(outcome)}
        if taken and len(taken) == len(report.errors):
            await _check_taken(server, [saved for saved in objects if saved["id"] in taken], taken, replace_own)
            objects = [saved for saved in objects if replace_own or saved["id"] not in taken]
            report = await server.import_(objects, overwrite=replace_own) if objects else Report(success=True)
        if not report.success:
            raise InstallError(f"{dashboard.target.name} did not import: " + "; ".join(map(_failure, report.errors)))

        ids = taken | {outcome.id: _stored_id(outcome) for outcome in report.success_results}
        own_id = object_id(dashboard, "dashboard")
        if objects and own_id in taken and not replace_own:
            notes.append("the dashboard keeps its layout; add any new panel to it, or install with --replace")
        if view and dashboard.time_field and not view.attributes.get("timeFieldName"):
            notes.append("the index's data view has no time field, so the time picker limits only es-cluster's panels")
        return Installed(server.link(ids.get(own_id, own_id), found.span), len(objects), dashboard, notes)


def _view_of(dashboard: Dashboard, views: Sequence[Stored]) -> Stored | None:
    """The index's data view, if it has one. A second of the same name would only confuse."""
    same_index = (view for view in views if view.attributes.get("title") == dashboard.index)
    return min(same_index, key=lambda view: view.attributes.get("timeFieldName") != dashboard.time_field, default=None)


async def _check_taken(server: Server, objects: Sequence[Json], stored_ids: dict[str, str], replace_own: bool) -> None:
    wanted = [{"type": saved["type"], "id": stored_ids[saved["id"]]} for saved in objects]
    found = {stored.id: stored.attributes for stored in await server.export(objects=wanted)}
    pairs = [(saved, found.get(stored_ids[saved["id"]], {})) for saved in objects]
    if foreign := [_name(saved, there) for saved, there in pairs if MARK not in str(there.get("description"))]:
        raise InstallError(f"nothing was changed, since es-cluster did not make these: {', '.join(foreign)}")
    changed = [_name(saved, there) for saved, there in pairs if _spec(saved["attributes"]) != _spec(there)]
    if changed and not replace_own:
        raise InstallError(
            f"nothing was changed, since these were edited or made with other options: {', '.join(changed)}. "
            "Use --replace to overwrite the dashboard and its panels."
        )


def _spec(attributes: Json) -> object:
    """What a panel shows, in the parts that the server's migrations leave alone: a Vega spec, or a chart's fields."""
    state = json.loads(attributes.get("visState", "{}"))
    return state.get("params", {}).get("spec"), [agg.get("params", {}).get("field") for agg in state.get("aggs", ())]


def _name(saved: Json, there: Json) -> str:
    return f"{saved['type']} [{there.get('title', saved['id'])}]"


def _is_conflict(outcome: Outcome) -> bool:
    return outcome.error is not None and outcome.error.type == "conflict"


def _stored_id(outcome: Outcome) -> str:
    return (outcome.error or outcome).destination_id or outcome.id


def _failure(outcome: Outcome) -> str:
    cause = outcome.error and (outcome.error.message or outcome.error.type)
    return f"{outcome.type} [{outcome.id}]: {cause}"
