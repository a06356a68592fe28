"""What the panels share: the request, a sentence when there is nothing to draw, a footer, and the filters."""

import json

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.vega import (
    PALETTE,
    QUIET,
    STRONG,
    colour,
    counted,
    formulas,
    mark,
    numbered,
    on_click,
    signals,
    wrapped,
)
from es_cluster.search.wire import Json

NO_MATCHES = "'Nothing matches the search, the filters and the time range.'"
_REST = "length(answer.unclustered)"
UNCLUSTERED = f"({_REST} ? ', and ' + {counted(_REST, 'hit', 'hits')} + ' in none' : '')"
_FONT = "Inter, 'Source Sans 3', Helvetica, Arial, sans-serif"


def panel(dashboard: Dashboard, body: Json, key: str, *, nothing: str, footer: str, **parts: list[Json]) -> Json:
    """A whole spec around `parts`, which are its own `signals`, `data`, `scales` and `marks`.

    They find `ext[key]` of the reply in the signal `answer`, and draw within `width` and `room`. The expression
    `nothing` gives a sentence to show in their place, or ''. `footer` is shown under them.
    """
    target = dashboard.target
    unproxied = f"{target.name} is not pointed at the es-cluster proxy. Set {target.hosts_setting} to its address."
    frame_signals = signals(
        ext="data('reply')[0].ext || {}",
        answer=f"ext.{key} || {{}}",
        sentence=f"!ext.{key} ? {json.dumps(unproxied)}"
        " : answer.error ? 'The proxy could not answer: ' + answer.error.reason"
        f" : {nothing}",
        no_row="answer.no_row",  # undefined, for which a tooltip leaves its row out
        warning="join(pluck(answer.warnings || [], 'reason'), ' ')",
        footer=f"ext.{key} && !answer.error ? {footer} : ''",
        room="max(1, height - (warning ? 36 : 20))",
        sentence_lines=wrapped("sentence", "width - 16", 13),
    )
    line: Json = {"style": QUIET, "x": 1, "baseline": "'bottom'", "fontSize": 11, "limit": "width - 2"}
    frame_marks = [
        mark(
            "text",
            "sentence",
            style=STRONG,
            text="sentence_lines",
            x="width / 2",
            y="max(0, room - 18 * length(sentence_lines)) / 2",
            align="'center'",
            baseline="'top'",
            fontSize=13,
            lineHeight=18,
            limit="width",
        ),
        mark("text", "footer", None, **line, text="footer", tooltip="footer", y="room + 19"),
        mark("text", "warning", None, **line, text="warning && 'Note: ' + warning", tooltip="warning", y="height - 1"),
    ]
    # Both products shrink a view until all its marks fit. Clipping keeps the size as it was given.
    content = mark("group", "content", width="width", height="height", clip="true")
    palette = {"name": "palette", "type": "ordinal", "domain": list(range(len(PALETTE))), "range": PALETTE}
    return {
        "$schema": "https://vega.github.io/schema/vega/v5.json",
        "padding": 6,
        "config": {
            "kibana": {"renderer": "svg", "controlsLocation": "top"},
            "style": {name: {"font": _FONT} for name in (STRONG, QUIET)},
            "text": {"font": _FONT},
        },
        "data": [{"name": "reply", "url": dashboard.request(body)}, *parts.get("data", [])],
        "signals": frame_signals + parts["signals"],
        "scales": [palette, *parts.get("scales", [])],
        "marks": [content | {"marks": parts["marks"] + frame_marks}],
    }


def cluster_panel(
    dashboard: Dashboard, options: Json, *, clickable: str, nothing: str, footer: str, **parts: list[Json]
) -> Json:
    """A panel that draws the data set `clusters`. A click on a `clickable` mark filters to its datum's `clause`."""
    clusters = {
        "name": "clusters",
        "values": {"signal": "answer.clusters || []"},
        "transform": numbered("place")
        + formulas(
            # Largest first, except that a context's own clusters stay in front, where the reply has them.
            order="length(answer.context || '') ? datum.place : -datum.size",
            colour=colour("datum.label"),
            # The hits that were read stand for the rest, so other panels would undercount by the exact filter.
            clause="(partial && datum.broad_filter) || datum.filter",
            examples=f"pluck(datum.hits || [], {json.dumps(f'_source.{dashboard.title_field}')})",
        ),
    }
    own_signals = [
        *signals(read="answer['window']", partial="read < answer.total"),
        on_click("chosen", clickable, f"datum.clause && {add_filter(dashboard, 'datum.clause', 'datum.label')}"),
    ]
    which = "(answer.sample == 'random' ? 'a random' : 'the top')"
    return panel(
        dashboard,
        {"ext": {"clustering": dashboard.clustering(**options)}},
        "clustering",
        nothing=f"!answer.total ? {NO_MATCHES} : {nothing}",
        footer=f"(!answer.total ? '' : {coverage('read', 'answer.total', which)} + (sentence ? '' : ' · ' + {footer}))",
        **parts | {"data": [clusters, *parts["data"]], "signals": own_signals + parts["signals"]},
    )


def coverage(read: str, total: str, which: str) -> str:
    share = f"({read} < {total} ? {which} + ' ' + format({read}, ',') : format({read}, ','))"
    return f"'Read ' + {share} + ' of ' + {counted(total, 'match', 'matches')}"


def add_filter(dashboard: Dashboard, clause: str, label: str) -> str:
    return f"{dashboard.target.function_prefix}AddFilter({clause}, null, {label})"


def remove_filter(dashboard: Dashboard, clause: str) -> str:
    return f"{dashboard.target.function_prefix}RemoveFilter({clause})"


def cluster_tooltip(*rows: str) -> str:
    """The datum's label, size and terms, then `rows` (each `key: expression`), then the titles of its first hits."""
    size = "format(datum.size, ',') + (partial ? ' of the ' + format(read, ',') + ' read' : '')"
    terms = "join(pluck(slice(datum.terms || [], 0, 6), 'term'), ', ') || no_row"
    examples = (
        f"'Hit {n + 1}': datum.examples[{n}] ? truncate('' + datum.examples[{n}], 90) : no_row" for n in range(3)
    )
    return "{" + ", ".join(["title: datum.label", f"Hits: {size}", f"Terms: {terms}", *rows, *examples]) + "}"
