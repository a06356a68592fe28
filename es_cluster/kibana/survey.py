"""Looks at the index through the product, to see that the proxy is there and to fit the dashboard to the data."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.server import InstallError, Server
from es_cluster.options import weighted_field
from es_cluster.search.answer import STATUS_TAG
from es_cluster.search.catalogue import Catalogue, read_catalogue
from es_cluster.search.discovery import evident_date, mapped_dates
from es_cluster.search.facet import FIELD
from es_cluster.search.wire import Json, loads

TAG_FIELD = "topic"  # where a tagged index is expected to have its labels
MOST_DOCUMENTS = 1_000_000  # in the first view, which should not set a large cluster to reading years of logs
_GLANCE = 50  # hits, from which the proxy tells the text fields, and logs from prose
_DAY = 86_400  # seconds


class Survey(Struct, frozen=True):
    dashboard: Dashboard
    span: tuple[str, str] | None = None  # of the first view, as the time picker writes it
    notes: Sequence[str] = ()  # for the user


async def survey(server: Server, dashboard: Dashboard) -> Survey:
    """Raises `InstallError` if the dashboard could not work. A user who may not look at the index can still install."""
    target, index = dashboard.target, quote(dashboard.index, safe="*,:")

    async def search(body: Json) -> Json:
        return loads(await server.ask_cluster(f"{index}/_search", {"size": 0, **body}, ignore_unavailable="true"), Json)

    try:
        status = await search({"stats": [STATUS_TAG], "track_total_hits": 1})
    except InstallError as error:
        note = f"could not check that {target.hosts_setting} is the proxy's URL, which the panels need: {error}"
        return Survey(dashboard, notes=[note])
    if "es_cluster" not in status.get("ext", {}):
        raise InstallError(
            f"nothing was installed, since {target.name} is not pointed at the es-cluster proxy. Start the proxy with "
            f"`es-cluster serve`, set {target.hosts_setting} to its URL, restart {target.name}, and install again."
        )
    if not status["hits"]["total"]["value"]:
        return Survey(dashboard, notes=[f"[{dashboard.index}] has no documents, or there is no such index"])

    catalogue = read_catalogue(await server.ask_cluster(f"{index}/_field_caps", fields="*", ignore_unavailable="true"))
    dashboard = _with_fields(dashboard, catalogue)
    given = {"fields": dashboard.options["fields"]} if "fields" in dashboard.options else {}
    glance = {"method": "auto", "window": _GLANCE, "sample": "top", "reading": "words", "counts": False, **given}
    field = dashboard.time_field
    ends = {end: {end: {"field": field}} for end in ("min", "max") if field}
    reply = await search({"track_total_hits": True, "aggs": ends, "ext": {"clustering": glance}})

    read, notes = reply["ext"]["clustering"], []
    if "error" in read:
        notes.append(f"the proxy could not cluster [{dashboard.index}]: {read['error']['reason']}")
    elif read["fields"] and dashboard.title_field not in catalogue.fields:
        dashboard = replace(dashboard, column=weighted_field(read["fields"][0])[0])
    dashboard = replace(dashboard, has_events=read.get("method") != "logs")
    earliest, latest = (reply.get("aggregations", {}).get(end, {}).get("value") for end in ("min", "max"))
    if earliest is None or latest is None:
        return Survey(dashboard, notes=notes)
    return Survey(dashboard, first_span(earliest / 1000, latest / 1000, reply["hits"]["total"]["value"]), notes)


def _with_fields(dashboard: Dashboard, catalogue: Catalogue) -> Dashboard:
    """Checks the time field and the topic field, or finds them if they were not named."""
    if not catalogue.fields:  # some indices did not answer
        return dashboard
    dates = mapped_dates(catalogue)
    if dashboard.time_field and dashboard.time_field not in dates:
        has = f"its date fields are {', '.join(dates)}" if dates else "it has none"
        raise InstallError(f"[{dashboard.time_field}] is not a date field of [{dashboard.index}]: {has}")

    named = dashboard.topic_field
    names = [named, f"{named}.keyword"] if named else [TAG_FIELD, f"{TAG_FIELD}.keyword", FIELD]
    keywords = (name for name in names if name in catalogue.fields and catalogue.fields[name].types == {"keyword"})
    topic_field = next(keywords, None)
    if named and not topic_field:
        advice = "; give the proxy a rule with topic_field = true" if named == FIELD else ""
        raise InstallError(f"[{named}] is not a keyword field of [{dashboard.index}]{advice}")
    return replace(dashboard, time_field=dashboard.time_field or evident_date(dates), topic_field=topic_field)


def first_span(earliest: float, latest: float, documents: int) -> tuple[str, str]:
    """The data's span, from epoch seconds, or the end of it if the index is large. A live index ends at "now"."""
    start = latest - (latest - earliest) * min(1, MOST_DOCUMENTS / max(documents, 1))
    return _written(start), "now" if 0 <= time.time() - latest < _DAY else _written(latest + 1)


def _written(seconds: float) -> str:
    """The whole second at or before a moment, within the years that a time picker takes."""
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=min(max(seconds, -3e10), 2.5e11) // 1)
    return moment.strftime("%Y-%m-%dT%H:%M:%S.000Z")
