"""Real Vega and its interpreter, from npm."""

import subprocess
from pathlib import Path

CACHE = Path(__file__).parents[2] / ".cache" / "vega"
# Vega, the interpreter that goes with it, and the interpreter's file as a module.
VERSIONS = {
    5: ("5.33.1", "1.2.1", "vega-interpreter.module.js"),
    6: ("6.2.0", "2.2.1", "vega-interpreter.js"),
}


def vega_files(major):
    """The scripts that the page loads, by name. They are installed on first use."""
    vega, interpreter, module = VERSIONS[major]
    folder = CACHE / f"{vega}-{interpreter}"
    if not (folder / ".complete").exists():
        folder.mkdir(parents=True, exist_ok=True)
        packages = [f"vega@{vega}", f"vega-interpreter@{interpreter}"]
        quietly = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]
        subprocess.run(
            ["npm", "install", "--prefix", folder, *quietly, *packages], check=True, stdout=subprocess.DEVNULL
        )
        (folder / ".complete").touch()
    modules = folder / "node_modules"
    return {
        "vega.js": modules / "vega/build/vega.min.js",
        "vega-interpreter.js": modules / "vega-interpreter/build" / module,
    }
