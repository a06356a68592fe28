"""What starting OpenSearch and starting Elasticsearch have in common: installing once, and running a node."""

import contextlib
import fcntl
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

import psutil

QUICK_START = "-XX:TieredStopAtLevel=1"  # the JVM compiles little, so it starts sooner and searches slower


def free_port():
    """It is below the ports that outgoing connections get, since one of those could take it before a node does."""
    while True:
        port = 15_000 + secrets.randbelow(17_000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def filled_once(folder, fill):
    """`folder`, after `fill(folder)` has succeeded once. Test runs that work side by side wait for each other."""
    folder.parent.mkdir(mode=0o755, parents=True, exist_ok=True)
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            fill(folder)
            (folder / ".complete").touch()
    return folder


def server_folder(name):
    """Where to install a server: outside the home folder, which a node that runs as `nobody` could not read."""
    parent = Path(tempfile.gettempdir(), f"es-cluster-{os.getuid()}")
    parent.mkdir(mode=0o755, exist_ok=True)
    if parent.lstat().st_uid != os.getuid():
        raise PermissionError(f"{parent} belongs to another user")
    return parent / name


def from_conda(package, version, *beside):
    """The prefix into which a package of conda-forge is installed."""

    def create(prefix):
        command = ["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*command, f"{package}={version}", *beside], check=True)

    return filled_once(server_folder(f"{package}-{version}"), create)


@contextlib.contextmanager
def work_folder():
    with tempfile.TemporaryDirectory(prefix="es-cluster-node-") as folder:
        yield Path(folder)


def lone_node(work):
    """The settings of a cluster of one node, on free loopback ports."""
    return {
        "discovery.type": "single-node",
        "cluster.routing.allocation.disk.threshold_enabled": "false",
        "network.host": "127.0.0.1",
        "http.port": free_port(),
        "transport.port": free_port(),
        "path.data": work / "data",
        "path.logs": work / "logs",
    }


@contextlib.contextmanager
def running(command, settings, variables, work, *also_written):
    """Start a node with `-Ename=value` for each setting, and yield its URL once it answers."""
    user = None
    if os.geteuid() == 0:  # both engines refuse to run as root
        user = "nobody"
        subprocess.run(["chown", "-R", user, work, *also_written], check=True)
    command = [*command, *(f"-E{name}={value}" for name, value in settings.items())]
    with (work / "output").open("w") as output:
        process = subprocess.Popen(
            command, env=os.environ | variables, user=user, cwd=work, stdout=output, stderr=output
        )
    try:
        url = f"http://127.0.0.1:{settings['http.port']}"
        deadline = time.monotonic() + 280
        while not _answers(url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"the node did not start:\n{(work / 'output').read_text()[-5000:]}")
            time.sleep(0.25)
        yield url
    finally:
        for child in psutil.Process(process.pid).children() if process.poll() is None else ():
            child.kill()  # Elasticsearch's launcher runs the server in a second JVM
        process.kill()
        process.wait()


def _answers(url):
    try:
        with urllib.request.urlopen(f"{url}/_cluster/health?wait_for_status=yellow"):
            return True
    except OSError as error:
        return isinstance(error, urllib.error.HTTPError) and error.code == 401
