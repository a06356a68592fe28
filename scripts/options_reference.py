"""Writes docs/options.md from the options' own declarations: python -m scripts.options_reference"""

import json
from pathlib import Path

from msgspec import inspect

from es_cluster.options import ClusterOptions, ExpandOptions, SearchClusterOptions, SearchExpandOptions

PAGE = Path(__file__).parent.parent / "docs/options.md"

_HEAD = """# Options

<!-- Written by scripts/options_reference.py from es_cluster/options.py. -->

The same names serve over HTTP, in Python, and on the command line (`-o NAME=VALUE`). Those marked † need a search, so
`es_cluster.cluster()` and `es_cluster.expand()` do not take them. A wrong or unknown option is an error that names it.
"""


def values(kind):
    match kind:
        case inspect.Metadata(type=inner):
            return values(inner)
        case inspect.UnionType(types=parts):
            return ", or ".join(values(part) for part in parts if not isinstance(part, inspect.NoneType))
        case inspect.LiteralType(values=choices):
            return ", ".join(f"`{choice}`" for choice in choices)
        case inspect.IntType() | inspect.FloatType():
            return f"{kind.ge:,g} to {kind.le:,g}"
        case inspect.VarTupleType(item_type=item):
            return f"up to {kind.max_length:,} {'lists' if isinstance(item, inspect.VarTupleType) else 'strings'}"
    return {inspect.StrType: "string", inspect.BoolType: "boolean", inspect.DictType: "object"}[type(kind)]


def table(title, for_search, for_library):
    lines = [f"\n## {title}\n", "| Option | Values | Default | Meaning |", "|---|---|---|---|"]
    for field in inspect.type_info(for_search).fields:
        mark = "" if field.name in for_library.__struct_fields__ else " †"
        default = "" if field.default in (None, "", ()) else f"`{json.dumps(field.default).strip(chr(34))}`"
        meaning = field.type.extra_json_schema["description"]
        lines.append(f"| `{field.name}`{mark} | {values(field.type)} | {default} | {meaning} |")
    return "\n".join(lines) + "\n"


def page():
    clustering = table("Clustering: `ext.clustering`", SearchClusterOptions, ClusterOptions)
    return _HEAD + clustering + table("Expansion: `ext.expansion` and `_expand`", SearchExpandOptions, ExpandOptions)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
