"""A box that sets and clears the context, as a named filter that every panel's search then carries.

Its own search has no `ext`, which an engine reached direct would refuse. So this panel always runs, and can tell that
the proxy is not there.
"""

import json

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.panels.frame import add_filter, panel, remove_filter
from es_cluster.kibana.vega import INK, PALETTE, formulas, mark, numbered, on_click, signals, where
from es_cluster.search.answer import STATUS_TAG
from es_cluster.search.query import CONTEXT_NAME
from es_cluster.search.wire import Json

_BOX = "es_cluster_context"
_BUTTON = 84
_HEIGHT = 68


def _clause(words: str) -> str:
    return f"{{bool: {{_name: '{CONTEXT_NAME}' + {words}}}}}"


def spec(dashboard: Dashboard) -> Json:
    clear = f"length(contexts) && {remove_filter(dashboard, _clause('current'))}"
    label = "'Context: ' + typed"
    apply = f"typed != current && [{clear}, typed && {add_filter(dashboard, _clause('typed'), label)}]"
    preset = dashboard.options.get("context")
    idle = (
        f"Grouped along “{preset}” until you set another." if preset else "The same matches regroup along these words."
    )
    box = {
        "name": _BOX,
        "init": "current",
        "bind": {"input": "text", "name": "Regroup by ", "placeholder": "words or names", "maxlength": 500},
    }
    enter = {"source": "window", "type": "keydown", "filter": f"event.key == 'Enter' && event.target.name == '{_BOX}'"}
    buttons = [*numbered("place"), where("!sentence && (datum.place == 0 || length(contexts))")]
    # Both products fit the view to the whole panel before they add the box, which is then pushed out of sight.
    # So this view has a fixed height, and finds its own width.
    measured = "containerSize()[0]"
    width = {"name": "width", "init": measured, "on": [{"events": "window:resize", "update": measured}]}
    return {"autosize": "none", "height": _HEIGHT} | panel(
        dashboard,
        {"stats": [STATUS_TAG]},
        "es_cluster",
        nothing="''",
        footer=f"(current ? 'Grouped along “' + current + '”.' : {json.dumps(idle)})",
        signals=[
            *signals(contexts="answer.contexts || []", current="peek(contexts) || ''", typed=f"trim({_BOX})"),
            box,
            width,
            on_click("clicked", "button", f"datum.place == 0 ? {apply} : {clear}"),
            {"name": "entered", "on": [{"events": enter, "update": apply}]},
        ],
        data=[
            {
                "name": "buttons",
                "values": [{"label": "Regroup"}, {"label": "Clear"}],
                "transform": buttons + formulas(x=f"datum.place * {_BUTTON + 8}"),
            }
        ],
        marks=[
            mark(
                "rect",
                "button",
                "buttons",
                x="datum.x",
                width=_BUTTON,
                height=26,
                cornerRadius=4,
                fill=f"datum.place == 0 ? '{PALETTE[1]}' : '#d3dae6'",
                cursor="'pointer'",
            ),
            mark(
                "text",
                "label",
                "buttons",
                x=f"datum.x + {_BUTTON / 2}",
                y=13,
                align="'center'",
                baseline="'middle'",
                text="datum.label",
                fill=INK,
                fontSize=12,
                fontWeight=600,
            ),
        ],
    )
