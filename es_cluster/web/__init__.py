"""The explorer: the files that the proxy serves at /_es_cluster/ui.

The sources are plain ES modules, with no build step. Fetching forty of them would take a browser longer than the
first search does, so they are joined into one script when first asked for, and the style sheets into one.
"""

import functools
import re
from pathlib import Path

FOLDER = Path(__file__).parent

_STYLES = ("base", "controls", "panes", "pictures")  # in this order, since later rules win
_IMPORT = re.compile(r'^import (?:(\{[\w\s,]+\}) from )?"([\w./-]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|class|function|async function) (\w+))", re.MULTILINE)


@functools.cache
def served_files() -> dict[str, tuple[str, bytes]]:
    """The media type and the content of each file, by its path under /_es_cluster/."""
    styles = "\n".join((FOLDER / f"styles/{name}.css").read_text("utf-8") for name in _STYLES)
    return {
        "ui": ("text/html", (FOLDER / "index.html").read_bytes()),
        "ui/icon.svg": ("image/svg+xml", (FOLDER / "icon.svg").read_bytes()),
        "ui/explorer.css": ("text/css", styles.encode()),
        "ui/explorer.js": ("text/javascript", joined_script("app.js").encode()),
    }


def joined_script(entry: str) -> str:
    """A module and all that it imports, as one script. Each keeps its own scope, and runs after its imports.

    A module may use `import { a, b } from "./x.js"`, `import "./x.js"`, and `export` before a declaration.
    Imports may not form a circle.
    """
    parts: dict[str, str] = {}

    def add(path: Path) -> str:
        name = path.resolve().relative_to(FOLDER.resolve()).as_posix()
        if name not in parts:
            source = _IMPORT.sub(lambda found: imported(found[1], path.parent / found[2]), path.read_text("utf-8"))
            exports = ", ".join(found[2] for found in _EXPORT.finditer(source))
            body = _EXPORT.sub(r"\1", source)
            parts[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'
        return name

    def imported(names: str | None, path: Path) -> str:
        name = add(path)
        return f'const {names} = modules["{name}"];' if names else ""

    add(FOLDER / entry)
    # The first line has Chromium compile the whole script as it arrives, and not each function at its first call.
    return "\n".join(['//# allFunctionsCalledOnLoad\n"use strict";\nconst modules = {};\n', *parts.values()])
