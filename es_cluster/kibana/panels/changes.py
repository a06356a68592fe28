"""The topics that are new, growing or shrinking, against the span of time just before the time picker's."""

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.panels.frame import cluster_panel, cluster_tooltip
from es_cluster.kibana.vega import (
    GREY,
    INK,
    QUIET,
    STRONG,
    counted,
    formulas,
    greatest,
    mark,
    numbered,
    signals,
    where,
)
from es_cluster.search.wire import Json

_ROW = 34
_BADGE = 62
_NUMBERS = 110  # the width kept for "before → now"
_COLOURS = {"new": "#f5a35c", "growing": "#f1d86f", "shrinking": "#a9cdee"}


def spec(dashboard: Dashboard) -> Json:
    start, end = (f"before.range.{edge}" for edge in ("gte", "lt"))
    # The time picker's span includes its last millisecond, so the span before starts just short of a round time.
    when = "timeFormat(time(toDate({})) + 1, '%-d %b %Y %H:%M')".format
    return cluster_panel(
        dashboard,
        {"method": "auto", "baseline": dashboard.options.get("baseline", "previous")},
        clickable="row",
        nothing="!before.total ? 'Nothing matches in the span before. Choose a shorter time range, or fewer filters.'"
        " : !isValid(answer.exact_counts) ? 'The topics could not be counted.'"
        " : changed ? '' : 'No topic changed by more than chance.'",
        footer="(shown < changed && !sentence ? shown + ' of ' + changed + ' changes · ' : '')"
        f" + 'Against ' + {counted('before.total', 'match', 'matches')}"
        f" + ({start} ? ' from ' + {when(start)} : '') + ({end} ? ' to ' + {when(end)} : '')",
        signals=signals(
            before="answer.baseline || {}",
            changed="length(data('changed'))",
            shown=f"min(changed, max(1, floor(room / {_ROW})))",
        ),
        data=_data(),
        scales=[{"name": "tint", "type": "ordinal", "domain": list(_COLOURS), "range": list(_COLOURS.values())}],
        marks=_marks(),
    )


def _data() -> list[Json]:
    rows = [
        *formulas(
            kind=f"indexof({list(_COLOURS)}, datum.change)",
            step="abs(datum.matches - datum.counts.baseline_total)",
            larger="max(datum.matches, datum.counts.baseline_total)",
        ),
        *numbered("row", kind="ascending", step="descending", place="ascending"),
        where("!sentence && datum.row < shown"),
        greatest("larger"),
        *formulas(
            y=f"datum.row * {_ROW}",
            tint="scale('tint', datum.change)",
            earlier="about + format(datum.counts.baseline_total, answer.exact_counts ? ',' : ',.2~r')",
        ),
    ]
    return [
        {"name": "changed", "source": "clusters", "transform": [where("datum.change && datum.change != 'steady'")]},
        {"name": "rows", "source": "changed", "transform": rows},
    ]


def _marks() -> list[Json]:
    shares = " + ' → ' + ".join(
        f"format(datum.{share}, '.1%')" for share in ("counts.baseline_total / before.total", "matches / answer.total")
    )
    row = mark(
        "rect",
        "row",
        "rows",
        width="width",
        y="datum.y",
        height=_ROW,
        fill=GREY,
        fillOpacity=0,
        cursor="datum.clause ? 'pointer' : 'default'",
        tooltip=cluster_tooltip("Before: datum.earlier", f"'Share of matches': {shares}"),
    )
    row["encode"]["hover"] = {"fillOpacity": {"value": 0.15}}
    line: Json = {"y": "datum.y + 11", "baseline": "'middle'"}
    left = _BADGE + 8

    def bar(name: str, y: int, fill: str, count: str) -> Json:
        length = f"(width - {left + 2}) * {count} / datum.most"
        return mark("rect", name, "rows", x=left, y=f"datum.y + {y}", width=length, height=3, fill=fill)

    return [
        row,
        mark("rect", "badge", "rows", y="datum.y + 2", width=_BADGE, height=18, cornerRadius=9, fill="datum.tint"),
        mark("text", "change", "rows", **line, x=_BADGE / 2, align="'center'", text="datum.change", fill=INK),
        mark(
            "text",
            "label",
            "rows",
            style=STRONG,
            **line,
            x=left,
            text="datum.label",
            fontSize=12,
            limit=f"width - {left + _NUMBERS}",
        ),
        mark(
            "text",
            "amount",
            "rows",
            style=QUIET,
            **line,
            x="width - 2",
            align="'right'",
            text="datum.earlier + ' → ' + datum.amount",
            fontSize=11,
        ),
        bar("bar_before", 21, GREY, "datum.counts.baseline_total"),
        bar("bar_now", 25, "datum.tint", "datum.matches"),
    ]
