"""Shorthand for Vega 5 specs.

Expressions must suit `vega-interpreter`, and OpenSearch Dashboards' check of them: no name such as `parent`, `top` or
`window`, and only a literal or a name between square brackets.
"""

from es_cluster.search.wire import Json

# Text in these styles takes the product's own colours, light or dark.
STRONG = "group-subtitle"
QUIET = "guide-label"

INK = "'#1a1c21'"  # on a colour of the palette
GREY = "'#98a2b3'"
# Light enough for dark text, and plain on both a white and a black page.
PALETTE = [
    *("#6dccb1", "#79aad9", "#ee9ab4", "#b79fdb", "#f1d86f", "#f5a35c", "#9fd07c"),
    *("#7fd3e6", "#f28e7f", "#d2c0a0", "#e4a6dc", "#a3b4f2", "#c9d46a"),
    *("#a5e0cf", "#f7bf94", "#a9cdee", "#d3bdf0", "#e3bb55", "#f5b8b8"),
]
LETTER_WIDTH = 0.56  # of the font size, on average: expressions cannot measure text


def signals(**expressions: str) -> list[Json]:
    return [{"name": name, "update": expression} for name, expression in expressions.items()]


def on_click(name: str, mark_names: str, expression: str) -> Json:
    events = ", ".join(f"@{mark_name}:click" for mark_name in mark_names.split())
    return {"name": name, "on": [{"events": events, "update": expression}]}


def formulas(**expressions: str) -> list[Json]:
    return [{"type": "formula", "as": name, "expr": expression} for name, expression in expressions.items()]


def where(expression: str) -> Json:
    return {"type": "filter", "expr": expression}


def numbered(name: str, **sort: str) -> list[Json]:
    """Number the rows from 0, as they stand or by the given fields and orders."""
    order = {"sort": {"field": list(sort), "order": list(sort.values())}} if sort else {}
    count = {"type": "window", "ops": ["row_number"], "as": [f"{name}_from_1"], **order}
    return [count, *formulas(**{name: f"datum.{name}_from_1 - 1"})]


def greatest(field: str) -> Json:
    """Give every row the field's greatest value, as `most`. A scale over no rows would show a warning in the panel."""
    return {"type": "joinaggregate", "fields": [field], "ops": ["max"], "as": ["most"]}


def mark(kind: str, name: str, data: str | None = None, *, style: str | None = None, **channels: str | float) -> Json:
    """Each channel is a number or an expression. Only a mark with a tooltip or a cursor takes the pointer."""
    update = {key: {"signal" if isinstance(value, str) else "value": value} for key, value in channels.items()}
    return {
        "type": kind,
        "name": name,
        "interactive": "tooltip" in channels or "cursor" in channels,
        **({"from": {"data": data}} if data else {}),
        **({"style": style} if style else {}),
        "encode": {"update": update},
    }


def wrapped(text: str, width: str, font_size: str | float) -> str:
    """The lines of `text`. Words stay whole, but for a run of two lines in a script such as Chinese."""
    letters = f"max(4, floor(({width}) / ({LETTER_WIDTH} * {font_size})))"
    run = rf"\\S{{' + {letters} + '}}"
    not_alphabetic = r"(?![!-\u04ff]{4})"  # Latin, Greek and Cyrillic
    line = rf"'(.{{1,' + {letters} + '}})(?:\\s+|$)|{not_alphabetic}({run})(?={run})|(\\S+)\\s*'"
    return rf"split(trim(replace({text}, regexp({line}, 'g'), '$1$2$3\n')), '\n')"


def colour(label: str) -> str:
    """A colour that depends on the label alone, so that it is the same in every panel and after every refresh.

    Expressions have no character codes. Latin letters and digits are read as a number in base 36, as many as a
    float holds; for other scripts only the length is left.
    """
    digits = f"slice(replace(lower({label}), regexp('[^a-z0-9]', 'g'), ''), 0, 10)"
    return f"scale('palette', (parseInt('0' + {digits}, 36) + length({label})) % {len(PALETTE)})"


def counted(number: str, one: str, many: str) -> str:
    return f"format({number}, ',') + ({number} == 1 ? ' {one}' : ' {many}')"
