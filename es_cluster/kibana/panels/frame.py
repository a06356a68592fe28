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
UNCLUSTERED = f"(rest ? ', and ' + about + {counted('rest', 'match', 'matches')} + ' in none' : '')"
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
    # Both products shrink a view until all its marks fit. Clipping stops that.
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
    """A panel that draws the data set `clusters`. A click on a `clickable` mark filters to its datum's `clause`.

    A cluster's `matches` is how many documents that click finds, and `amount` is the same as text.
    """
    clusters = {
        "name": "clusters",
        "values": {"signal": "answer.clusters || []"},
        "transform": numbered("place")
        + formulas(
            counts="datum.short || datum",  # the proxy adds `short` where the whole filter is too long for a URL
            matches="datum.counts.estimated_total || datum.size",
            amount="about + format(datum.matches, answer.exact_counts === false ? ',.2~r' : ',')",
            # Largest first, except that a context's own clusters stay in front, where the reply has them.
            order="length(answer.context || '') ? datum.place : -datum.matches",
            colour=colour("datum.label"),
            clause="datum.matches && datum.counts.packed_filter",
            titles=f"pluck(datum.hits, {json.dumps(f'_source.{dashboard.title_field}')})",
            examples="datum.titles[0] ? datum.titles"
            " : pluck(datum.hits, pluck(datum.hits, 'title')[0] ? 'title' : 'text')",
        ),
    }
    own_signals = [
        *signals(
            read="answer['window']",
            # If counting failed, only the hits that were read are known, and a click may find more.
            about="answer.exact_counts === false ? '≈ ' : !answer.exact_counts && read < answer.total ? '≥ ' : ''",
            rest="answer.rest && answer.rest.estimated_total",
        ),
        on_click("chosen", clickable, f"datum.clause && {add_filter(dashboard, 'datum.clause', 'datum.label')}"),
    ]
    return panel(
        dashboard,
        {"ext": {"clustering": dashboard.clustering(**options)}},
        "clustering",
        nothing=f"!answer.total ? {NO_MATCHES} : {nothing}",
        footer=f"(answer.total ? {footer} : '')",
        **parts | {"data": [clusters, *parts["data"]], "signals": own_signals + parts["signals"]},
    )


def after_coverage(summary: str) -> str:
    """A footer that says how much a `cluster_panel` read, and then `summary` if there is anything to draw."""
    which = "(answer.sample == 'random' ? 'a random' : 'the top')"
    return f"{coverage('read', 'answer.total', which)} + (sentence ? '' : ' · ' + {summary})"


def coverage(read: str, total: str, which: str) -> str:
    share = f"({read} < {total} ? {which} + ' ' + format({read}, ',') : format({read}, ','))"
    return f"'Read ' + {share} + ' of ' + {counted(total, 'match', 'matches')}"


def add_filter(dashboard: Dashboard, clause: str, label: str) -> str:
    return f"{dashboard.target.function_prefix}AddFilter({clause}, null, {label})"


def remove_filter(dashboard: Dashboard, clause: str) -> str:
    return f"{dashboard.target.function_prefix}RemoveFilter({clause})"


def cluster_tooltip(*rows: str) -> str:
    """The datum's label, count and terms, then `rows` (each `key: expression`), then the titles of its first hits."""
    terms = "join(pluck(slice(datum.terms || [], 0, 6), 'term'), ', ') || no_row"
    examples = (
        f"'Hit {n + 1}': datum.examples[{n}] ? truncate('' + datum.examples[{n}], 90) : no_row" for n in range(3)
    )
    return "{" + ", ".join(["title: datum.label", "Matches: datum.amount", f"Terms: {terms}", *rows, *examples]) + "}"
