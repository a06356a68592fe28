"""The term graph: the leading terms of the first topics, and the edges between them.

Each topic has a cell of its own, with its terms on a ring, so that no edge runs through a third term. A force layout
lets labels collide, and moves everything when one term changes.
"""

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.panels.frame import after_coverage, cluster_panel
from es_cluster.kibana.vega import GREY, STRONG, counted, formulas, greatest, mark, numbered, signals, where
from es_cluster.search.wire import Json

_LEAST_WIDTH, _LEAST_HEIGHT = 185, 122  # of a cell
_CAPTION = 20


def spec(dashboard: Dashboard) -> Json:
    focus = [{"events": "@cell:mouseover, @node:mouseover", "update": "datum.id"}]
    focus.append({"events": "@cell:mouseout, @node:mouseout", "update": "null"})
    layout = signals(
        graph="answer.graph || {nodes: [], edges: []}",
        found="length(data('clusters'))",
        most_columns=f"max(1, floor(width / {_LEAST_WIDTH}))",
        most_rows=f"max(1, floor(room / {_LEAST_HEIGHT}))",
        shown="min(found, most_columns * most_rows)",
        columns="clamp(max(ceil(sqrt(shown)), ceil(shown / most_rows)), 1, most_columns)",
        cell_width="width / columns",
        cell_height="room / max(1, ceil(shown / columns))",
        each="cell_width > 260 && cell_height > 180 ? 9 : cell_height > 160 ? 7 : 5",
    )
    return cluster_panel(
        dashboard,
        {"method": "topics", "graph": True, "hits_per_cluster": 0, "hit_fields": [], "excerpts": 0},
        clickable="cell node",
        nothing="found ? '' : 'These hits form no topics.'",
        footer=after_coverage(f"(shown < found ? shown + ' of ' : '') + {counted('found', 'topic', 'topics')}"),
        signals=[*layout, {"name": "focus", "value": None, "on": focus}],
        data=_data(),
        marks=_marks(),
    )


def _data() -> list[Json]:
    cells = [
        *numbered("cell", order="ascending", place="ascending"),
        where("datum.cell < shown"),
        *formulas(left="datum.cell % columns * cell_width", upper="floor(datum.cell / columns) * cell_height"),
    ]
    by_topic = {"groupby": ["cluster"]}
    nodes = [
        *numbered("position"),
        {"type": "lookup", "from": "cells", "key": "id", "fields": ["cluster"]}
        | {"values": ["id", "label", "colour", "clause", "left", "upper"]},
        where("datum.clause"),
        {"type": "window", **by_topic, "sort": {"field": "rank", "order": "descending"}}
        | {"ops": ["row_number"], "as": ["standing"]},
        where("datum.standing <= each"),
        {"type": "joinaggregate", **by_topic, "ops": ["count"], "as": ["fellows"]},
        greatest("rank"),
        *formulas(
            radius="2.5 + 5.5 * sqrt(datum.rank / datum.most)",
            angle="2 * PI * (datum.standing - 1) / datum.fellows",
            # Two terms at the foot of a ring lie side by side, so their labels lean apart.
            lean="cos(datum.angle) < -0.75 && datum.fellows % 2 ? (sin(datum.angle) > 0 ? 1 : -1) : 0",
            high="cos(datum.angle) > 0",
            x="datum.left + cell_width / 2 + sin(datum.angle) * min(170, cell_width * 0.32)",
            y=f"datum.upper + (cell_height + {_CAPTION} + 4) / 2"
            f" - cos(datum.angle) * min(130, (cell_height - {_CAPTION} - 48) / 2)",
        ),
    ]
    fields = ["id", "colour", "x", "y"]
    lookup = {"type": "lookup", "from": "nodes", "key": "position", "values": fields}
    edges = [
        *(lookup | {"fields": [end], "as": [f"{end}_{field}" for field in fields]} for end in ("source", "target")),
        where("isValid(datum.source_id) && isValid(datum.target_id)"),
        *formulas(
            inside="datum.source_id == datum.target_id",
            dx="datum.target_x - datum.source_x",
            dy="datum.target_y - datum.source_y",
            bend="datum.inside ? 0 : 0.1",
        ),
    ]
    return [
        {"name": "cells", "source": "clusters", "transform": cells},
        {"name": "nodes", "values": {"signal": "graph.nodes"}, "transform": nodes},
        {"name": "edges", "values": {"signal": "graph.edges"}, "transform": edges},
    ]


def _marks() -> list[Json]:
    touches = "focus == datum.source_id || focus == datum.target_id"
    return [
        mark(
            "rect",
            "cell",
            "cells",
            x="datum.left + 2",
            y="datum.upper + 2",
            width="cell_width - 4",
            height="cell_height - 4",
            cornerRadius=6,
            fill="datum.colour",
            opacity="focus == datum.id ? 0.24 : 0.12",
            cursor="'pointer'",
        ),
        mark(
            "path",
            "edge",
            "edges",
            x="datum.source_x",
            y="datum.source_y",
            path="'M0,0Q' + (datum.dx / 2 - datum.dy * datum.bend) + ',' + (datum.dy / 2 + datum.dx * datum.bend)"
            " + ' ' + datum.dx + ',' + datum.dy",
            stroke=f"datum.inside ? datum.source_colour : {GREY}",
            strokeWidth="datum.inside ? 1.5 : 1",
            opacity=f"{touches} ? 0.9 : datum.inside ? 0.55 : isValid(focus) ? 0.08 : 0.25",
        ),
        mark(
            "symbol",
            "node",
            "nodes",
            x="datum.x",
            y="datum.y",
            size="pow(2 * datum.radius, 2)",
            fill="datum.colour",
            cursor="'pointer'",
            tooltip="{title: datum.term, Topic: datum.label}",
        ),
        mark(
            "text",
            "term",
            "nodes",
            style=STRONG,
            x="datum.x - datum.lean * 18",
            y="datum.y + (datum.high ? -1 : 1) * (datum.radius + 1)",
            align="datum.lean > 0 ? 'left' : datum.lean < 0 ? 'right' : 'center'",
            baseline="datum.high ? 'bottom' : 'top'",
            text="datum.term",
            fontSize=11,
            limit="cell_width * 0.4",
        ),
        mark(
            "text",
            "label",
            "cells",
            style=STRONG,
            x="datum.left + 9",
            y="datum.upper + 8",
            baseline="'top'",
            text="datum.label",
            fontSize=12,
            fontWeight=600,
            limit="cell_width - 18",
        ),
    ]
