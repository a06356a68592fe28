"""Terms that go with the search's words, heaviest first."""

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.panels.frame import NO_MATCHES, add_filter, coverage, panel
from es_cluster.kibana.vega import PALETTE, STRONG, formulas, greatest, mark, numbered, on_click, signals, where
from es_cluster.search.wire import Json

_ROW = 22
_COLUMN = 140


def spec(dashboard: Dashboard) -> Json:
    layout = [
        *numbered("place"),
        greatest("weight"),
        where("datum.place < rows * columns"),
        *formulas(x="floor(datum.place / rows) * pitch", y=f"datum.place % rows * {_ROW}"),
    ]
    bar: Json = {"x": "datum.x", "y": "datum.y", "height": _ROW - 3, "cornerRadius": 3, "fill": f"'{PALETTE[1]}'"}
    term = mark(
        "rect", "term", "terms", **bar, width="pitch - 6", opacity=0.12, cursor="'pointer'", tooltip="datum.term"
    )
    term["encode"]["hover"] = {"opacity": {"value": 0.3}}
    read = coverage("answer['window']", "answer.original_total", "'the top'")
    return panel(
        dashboard,
        {"ext": {"expansion": {"mode": "suggest", **dashboard.expansion}}},
        "expansion",
        nothing=f"length(answer.terms) ? '' : answer.original_total === 0 ? {NO_MATCHES}"
        " : 'No terms to suggest. They come from the words in the search bar.'",
        footer=f"(sentence ? '' : {read} + ' · Click one to filter')",
        signals=[
            *signals(
                columns=f"max(1, floor(width / {_COLUMN}))",
                rows=f"max(1, min(floor(room / {_ROW}), ceil(length(answer.terms || []) / columns)))",
                pitch="(width + 6) / columns",
            ),
            on_click("chosen", "term", add_filter(dashboard, "datum.filter", "datum.term")),
        ],
        data=[{"name": "terms", "values": {"signal": "answer.terms || []"}, "transform": layout}],
        marks=[
            term,
            mark("rect", "weight", "terms", **bar, width="(pitch - 6) * datum.weight / datum.most", opacity=0.4),
            mark(
                "text",
                "label",
                "terms",
                style=STRONG,
                x="datum.x + 6",
                y=f"datum.y + {(_ROW - 3) / 2}",
                baseline="'middle'",
                text="datum.term",
                fontSize=12,
                limit="pitch - 16",
            ),
        ],
    )
