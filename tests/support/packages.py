"""Packages that tests need beside the virtual environment's, installed into .cache/ on first use."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CACHE = Path(__file__).parents[2] / ".cache"


def _installed(packages, command):
    folder = CACHE / re.sub(r"[^\w.]+", "-", " ".join(packages)).strip("-")
    if not (folder / ".complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        subprocess.run([*command, folder, *packages], check=True, stdout=subprocess.DEVNULL)
        (folder / ".complete").touch()
    return folder


def from_npm(*packages):
    """Their node_modules folder."""
    if not shutil.which("npm"):
        pytest.skip("needs Node.js and npm on PATH")
    quietly = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]
    return _installed(packages, ["npm", "install", *quietly, "--prefix"]) / "node_modules"


def from_pypi(*packages):
    """A folder for PYTHONPATH. Their other dependencies must be in the virtual environment already."""
    return _installed(packages, [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"])
