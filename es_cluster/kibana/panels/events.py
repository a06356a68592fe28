"""Events on a timeline: a row each, with a dot for each stage. Single reports are only counted."""

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.panels.frame import UNCLUSTERED, after_coverage, cluster_panel, cluster_tooltip
from es_cluster.kibana.vega import GREY, QUIET, STRONG, counted, formulas, greatest, mark, numbered, signals, where
from es_cluster.search.wire import Json

_AXIS = 20
_LEAST_ROW = 19
_HOUR = 3_600_000
_TICKS = {"%H:%M": ("minutes", "hours"), "%-d %b": ("date", "week"), "%b %Y": ("month", "quarter")}


def spec(dashboard: Dashboard) -> Json:
    # Most events are single reports, whose filters and stages would make up most of the reply.
    options = {"method": "events", "min_size": max(2, dashboard.options.get("min_size") or 0)}
    return cluster_panel(
        dashboard,
        options,
        clickable="row stage",
        nothing="length(data('dated')) ? '' : events ? 'These hits have no dates to draw events by.'"
        " : 'No two of these hits report the same event.'",
        footer=after_coverage(
            f"(shown < events ? 'The ' + shown + ' largest of ' : '') + {counted('events', 'event', 'events')}"
            f" + {UNCLUSTERED}"
        ),
        signals=signals(
            events="length(data('clusters'))",
            shown=f"min(length(data('dated')), max(1, floor((room - {_AXIS}) / {_LEAST_ROW})))",
            step=f"min(56, (room - {_AXIS}) / max(1, shown))",
            gutter="round(min(400, width * 0.38))",
            earliest="extent(pluck(data('rows'), 'began'))[0] || 0",
            latest="extent(pluck(data('rows'), 'ended'))[1] || 0",
            margin=f"max((latest - earliest) * 0.03, latest == earliest ? {_HOUR} : 0)",
        ),
        data=_data(),
        scales=[
            {
                "name": "when",
                "type": "time",
                "domain": {"signal": "[earliest - margin, latest + margin]"},
                "range": {"signal": "[gutter + 6, width - 6]"},
            },
        ],
        marks=_marks(),
    )


def _data() -> list[Json]:
    rows = [
        *numbered("by_size", matches="descending", score="descending"),
        where("datum.by_size < shown"),
        *formulas(began="time(toDate(datum.start))", ended="time(toDate(datum.end))"),
        *numbered("row", began="ascending", by_size="ascending"),
        *formulas(middle="(datum.row + 0.5) * step"),
    ]
    stages = [
        {"type": "flatten", "fields": ["stages"], "as": ["stage"]},
        where("datum.stage.start"),
        greatest("stage.size"),
        *formulas(moment="time(toDate(datum.stage.start))"),
    ]
    return [
        {"name": "dated", "source": "clusters", "transform": [where("datum.start")]},
        {"name": "rows", "source": "dated", "transform": rows},
        {"name": "stages", "source": "rows", "transform": stages},
    ]


def _span(dated: str) -> str:
    start, end = (f"timeFormat(toDate({dated}.{edge}), '%-d %b %Y %H:%M')" for edge in ("start", "end"))
    return f"{start} + ({dated}.start == {dated}.end ? '' : ' to ' + {end})"


def _marks() -> list[Json]:
    row = mark(
        "rect",
        "row",
        "rows",
        x=0,
        x2="width",
        yc="datum.middle",
        height="step",
        fill=GREY,
        fillOpacity=0,
        cursor="'pointer'",
        tooltip=cluster_tooltip(f"When: {_span('datum')}", "Names: join(datum.entities || [], ', ') || no_row"),
    )
    row["encode"]["hover"] = {"fillOpacity": {"value": 0.15}}
    axis = {
        "scale": "when",
        "orient": "bottom",
        "grid": True,
        "domain": False,
        "ticks": False,
        "labelPadding": 6,
        "labelFontSize": 11,
        "labelOverlap": True,
        "labelBound": True,
        "tickCount": {"signal": "max(2, floor((width - gutter) / 80))"},
        "labelSeparation": 12,
        "format": {unit: pattern for pattern, units in _TICKS.items() for unit in units},
        "labelOpacity": {"signal": "sentence ? 0 : 1"},
        "gridOpacity": {"signal": "sentence ? 0 : 1"},
    }
    text: Json = {"y": "datum.middle", "baseline": "'middle'"}
    return [
        mark("group", "plot", width="width", height="shown * step") | {"axes": [axis]},
        row,
        mark("text", "label", "rows", style=STRONG, **text, x=1, text="datum.label", fontSize=12, limit="gutter - 42"),
        mark(
            "text",
            "amount",
            "rows",
            style=QUIET,
            **text,
            x="gutter - 4",
            align="'right'",
            text="datum.amount",
            fontSize=11,
        ),
        mark(
            "rect",
            "span",
            "rows",
            x="scale('when', datum.began) - 3",
            x2="scale('when', datum.ended) + 3",
            yc="datum.middle",
            height=4,
            cornerRadius=2,
            fill="datum.colour",
            opacity=0.6,
        ),
        mark(
            "symbol",
            "stage",
            "stages",
            x="scale('when', datum.moment)",
            y="datum.middle",
            size="max(45, pow(min(step - 3, 18), 2) * datum.stage.size / datum.most)",
            fill="datum.colour",
            stroke="'#0006'",
            strokeWidth=0.75,
            cursor="'pointer'",
            tooltip="{title: datum.stage.label, Event: datum.label, 'Reports read': datum.stage.size,"
            f" When: {_span('datum.stage')}}}",
        ),
    ]
