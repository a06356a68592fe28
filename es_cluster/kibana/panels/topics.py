"""Topics as a treemap, in which a tile's area is its number of matches."""

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.panels.frame import UNCLUSTERED, after_coverage, cluster_panel, cluster_tooltip
from es_cluster.kibana.vega import INK, LETTER_WIDTH, counted, formulas, mark, where, wrapped
from es_cluster.search.wire import Json

_INSET = 6


def spec(dashboard: Dashboard) -> Json:
    return cluster_panel(
        dashboard,
        {"method": "auto", "hits_per_cluster": 8},
        clickable="tile",
        nothing="length(answer.clusters) ? '' : 'These hits form no topics.'",
        footer=after_coverage(
            f"{counted('length(answer.clusters)', 'topic', 'topics')} + {UNCLUSTERED} + ' · Click a topic to filter'"
        ),
        signals=[],
        data=[
            {"name": "tiles", "source": "clusters", "transform": _layout()},
            {
                "name": "named",
                "source": "tiles",
                "transform": [where("datum.fit > 0 && datum.inner_width > 20 && !datum.narrow")],
            },
            {"name": "narrow", "source": "tiles", "transform": [where("datum.narrow && datum.inner_width >= 0")]},
            {"name": "examples", "source": "named", "transform": _examples()},
        ],
        marks=_marks(),
    )


def _layout() -> list[Json]:
    size = [{"signal": "width"}, {"signal": "room"}]
    further_terms = " + ".join(
        f"({term} && indexof(lower(datum.label), lower({term})) < 0 ? {term} + ', ' : '')"
        for term in (f"datum.words[{n}]" for n in range(8))  # expressions cannot filter a list
    )
    terms = wrapped("datum.further_terms", "datum.inner_width", 10)
    return [
        {"type": "nest"},
        {"type": "treemap", "field": "matches", "ratio": 1, "paddingInner": 3, "round": True, "size": size}
        | {"sort": {"field": "data.order"}},
        *formulas(
            inner_width=f"datum.x1 - datum.x0 - {2 * _INSET}",
            inner_height=f"datum.y1 - datum.y0 - {_INSET + 2}",
            narrow="datum.inner_width < 34 && datum.inner_height > max(40, 1.5 * datum.inner_width)",
            by_area="0.8 * sqrt(max(0, datum.inner_width * datum.inner_height) / (length(datum.label) + 8))",
            # As large as the area allows, and small enough for a word of twelve letters to fit on a line.
            font=f"clamp(floor(min(datum.by_area, datum.inner_width / {LETTER_WIDTH * 12:.1f})), 10, 18)",
            leading="round(datum.font * 1.2)",
            all_lines=wrapped("datum.label", "datum.inner_width", "datum.font * 1.12"),
            fit="floor(datum.inner_height / datum.leading)",
            lines="length(datum.all_lines) <= datum.fit ? datum.all_lines"
            r" : split(join(slice(datum.all_lines, 0, datum.fit), '\n') + '…', '\n')",
            used="length(datum.lines) * datum.leading",
            spare_lines="datum.font < 11 ? 0 : max(0, floor((datum.inner_height - datum.used - 22) / 14))",
            words="pluck(datum.terms, 'term')",
            further_terms=further_terms,
            term_lines=f"slice({terms}, 0, datum.spare_lines)",
        ),
    ]


def _examples() -> list[Json]:
    """The titles of the first hits, in the tiles that have room left for them."""
    return [
        where("datum.inner_width > 150"),
        {"type": "flatten", "fields": ["examples"], "as": ["example"], "index": "standing"},
        where("datum.example && indexof(datum.examples, datum.example) == datum.standing"),  # a story may come twice
        {"type": "window", "groupby": ["id"], "ops": ["row_number"], "as": ["line"]},
        *formulas(offset="datum.used + 17 + 14 * length(datum.term_lines) + 17 * datum.line"),
        where("datum.offset + 16 < datum.inner_height"),
    ]


def _marks() -> list[Json]:
    tile = mark(
        "rect",
        "tile",
        "tiles",
        x="datum.x0",
        x2="datum.x1",
        y="datum.y0",
        y2="datum.y1",
        cornerRadius=4,
        fill="datum.colour",
        opacity=1,
        cursor="'pointer'",
        tooltip=cluster_tooltip(),
    )
    tile["encode"]["hover"] = {"opacity": {"value": 0.8}}
    text: Json = {"x": f"datum.x0 + {_INSET}", "baseline": "'top'", "limit": "datum.inner_width + 4", "fill": INK}
    first = f"datum.y0 + {_INSET}"
    return [
        tile,
        mark(
            "text",
            "label",
            "named",
            **text,
            y=first,
            text="datum.lines",
            fontSize="datum.font",
            fontWeight=600,
            lineHeight="datum.leading",
        ),
        mark(
            "text",
            "sideways_label",
            "narrow",
            x="(datum.x0 + datum.x1) / 2",
            y=first,
            angle=90,
            baseline="'middle'",
            text="datum.label",
            limit="datum.inner_height",
            fill=INK,
            fontSize=10,
            fontWeight=600,
        ),
        mark(
            "text",
            "amount",
            "named",
            **text,
            y=f"{first} + datum.used + 2",
            text="datum.inner_height - datum.used < 14 ? '' : datum.amount",
            fontSize=11,
        ),
        mark(
            "text",
            "terms",
            "named",
            **text,
            y=f"{first} + datum.used + 20",
            text=r"split(replace(join(datum.term_lines, '\n'), regexp(',$'), ''), '\n')",
            opacity=0.8,
            fontSize=11,
            lineHeight=14,
        ),
        mark(
            "text",
            "example",
            "examples",
            **text,
            y=f"{first} + datum.offset",
            text="'• ' + truncate('' + datum.example, 200)",
            fontSize=11,
        ),
    ]
