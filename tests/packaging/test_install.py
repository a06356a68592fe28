"""The wheel, installed outside the checkout and read-only. To save time, it borrows this Python's dependencies."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.cli.running import serving
from tests.support.http import call, ok
from tests.support.process import ROOT

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir"]
# Permissions do not bind root until it gives up its capabilities.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []


def output(*command, **more):
    done = subprocess.run(command, capture_output=True, text=True, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.startswith("es_cluster/")}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    output(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def prefix(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, symlinks=True)
    output(*PIP, "--python", folder / "bin/python", "install", *OFFLINE, wheel)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    output("chmod", "-R", "a-w", folder)
    yield folder
    output("chmod", "-R", "u+w", folder)


def elsewhere(home):
    """How to run a command for a user with this home folder, far from the checkout."""
    settings = {"ES_CLUSTER_WORD_VECTORS": "off", "ES_CLUSTER_DEADLINE": "100"}  # no network, and a busy machine
    return {"cwd": home, "env": {"PATH": os.environ["PATH"], "HOME": str(home), **settings}}


def test_the_wheel_holds_every_file_of_the_package(wheel):
    present = (path for path in (ROOT / "es_cluster").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    assert set(contents(wheel)) == {path.relative_to(ROOT).as_posix() for path in present}
    assert "es_cluster/py.typed" in contents(wheel)


def test_a_git_url_gives_the_same_wheel(wheel, tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(ROOT / "es_cluster", repository / "es_cluster", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        output("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *step, cwd=repository)
    output(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, f"git+{repository.as_uri()}")
    assert contents(next(tmp_path.glob("*.whl"))) == contents(wheel)


def test_the_install_is_the_wheel_and_is_read_only(prefix, tmp_path):
    script = "import es_cluster, os; print(es_cluster.__file__, os.access(es_cluster.__path__[0], os.W_OK))"
    place, writable = output(*UNPRIVILEGED, prefix / "bin/python", "-c", script, **elsewhere(tmp_path)).split()
    assert Path(place).is_relative_to(prefix) and writable == "False"


@pytest.mark.timeout(900)  # it compiles everything
def test_the_demo_with_its_explorer_events_and_expansion(prefix, tmp_path):
    """The home folder is read-only too, as in a locked-down container, so there is no place for compiled code."""
    tmp_path.chmod(0o555)
    with serving([*UNPRIVILEGED, prefix / "bin/es-cluster", "demo"], **elsewhere(tmp_path)) as (url, printed):
        assert "fiction" in printed and "clusters in 39 matches" in printed and "supercomputer" in printed
        page = call(url, "GET", "/_es_cluster/ui")
        assert page.status == 200 and b"<script" in page.body
        found = ok(url, "POST", "/news/_search?q=fire", {"ext": {"clustering": {"method": "events"}}})
        assert len([event for event in found["ext"]["clustering"]["clusters"] if event["start"]]) >= 4
        assert ok(url, "GET", "/news/_expand?q=measles")["terms"]


def test_kibana_export(prefix, tmp_path):
    command = [*UNPRIVILEGED, prefix / "bin/es-cluster", "kibana", "export", "--index", "news"]
    kinds = {json.loads(line)["type"] for line in output(*command, **elsewhere(tmp_path)).splitlines()}
    assert kinds >= {"visualization", "dashboard"}
