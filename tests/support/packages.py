"""Packages that tests need beside the virtual environment's, installed into .cache/ on first use."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.nodes import filled_once

CACHE = Path(__file__).parents[2] / ".cache"


def _cached(names, fill):
    return filled_once(CACHE / re.sub(r"[^\w.]+", "-", " ".join(names)).strip("-"), fill)


def _installed(packages, command):
    def install(folder):
        folder.mkdir()
        subprocess.run([*command, folder, *packages], check=True, stdout=subprocess.DEVNULL)

    return _cached(packages, install)


def from_npm(*packages):
    """Their node_modules folder."""
    if not shutil.which("npm"):
        pytest.skip("needs Node.js and npm on PATH")
    quietly = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]
    return _installed(packages, ["npm", "install", *quietly, "--prefix"]) / "node_modules"


def from_pypi(*packages):
    """A folder for PYTHONPATH. Their other dependencies must be in the virtual environment already."""
    return _installed(packages, [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"])


def copy_from_maven(folder, *artifacts):
    """Put artifacts, each `GROUP:NAME:VERSION[:TYPE]`, and all that they depend on into a folder."""
    dependencies = "".join(
        f"<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"
        f"<type>{kind}</type></dependency>"
        for group, name, version, kind, *_ in (f"{artifact}:jar".split(":") for artifact in artifacts)
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "pom.xml").write_text(
        "<project><modelVersion>4.0.0</modelVersion><groupId>tests</groupId><artifactId>tests</artifactId>"
        f"<version>1</version><dependencies>{dependencies}</dependencies></project>"
    )
    command = ["mvn", "--batch-mode", "--quiet", "dependency:copy-dependencies", "-DoutputDirectory=."]
    subprocess.run(command, cwd=folder, check=True)


def from_maven(*artifacts):
    """A class path."""
    if not shutil.which("mvn"):
        pytest.skip("needs Maven and Java 17 or later on PATH")
    return _cached(artifacts, lambda folder: copy_from_maven(folder, *artifacts)) / "*"


def built_with_go(source, module):
    """The executable of a Go file that imports from `module`, given as `PATH@VERSION`."""
    if not shutil.which("go"):
        pytest.skip("needs Go on PATH")

    def fetch(folder):
        folder.mkdir()
        subprocess.run(["go", "mod", "init", "tests"], cwd=folder, check=True, capture_output=True)
        subprocess.run(["go", "get", module], cwd=folder, check=True)

    program = source.with_suffix("")
    unoptimised = f"-gcflags={module.partition('@')[0]}/...=-N -l -dwarf=false"  # which compiles much sooner
    build = ["go", "build", "-mod=mod", unoptimised, "-ldflags=-s -w", "-o", program, source]
    subprocess.run(build, cwd=_cached([module], fetch), check=True)
    return program
