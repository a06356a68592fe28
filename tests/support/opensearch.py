"""Installs OpenSearch from conda-forge and runs nodes of it on loopback ports.

`python -m tests.support.opensearch` keeps one running, for use through ES_CLUSTER_TEST_UPSTREAM.
"""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

VERSION = os.environ.get("ES_CLUSTER_TEST_OPENSEARCH", "3.5.0")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def install(package, version):
    """The conda prefix of a package. It is outside the home folder, which a node run for root could not read."""
    prefix = Path(tempfile.gettempdir(), f"es-cluster-{os.getuid()}", f"{package}-{version}")
    prefix.parent.mkdir(mode=0o755, exist_ok=True)
    if prefix.parent.lstat().st_uid != os.getuid():
        raise PermissionError(f"{prefix.parent} belongs to another user")
    if not (prefix / ".complete").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        create = ["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", f"{package}={version}"]
        create += ["openjdk=21"] * (package == "opensearch" and version < "3")  # it needs the Security Manager
        subprocess.run(create, check=True)
        (prefix / ".complete").touch()
    return prefix


@contextlib.contextmanager
def node(settings=None, heap="1g", java_options="-XX:TieredStopAtLevel=1"):
    """Run one node and yield its URL. `settings` are added to, or replace, those of a lone node.

    By default the JVM compiles little, which starts sooner and searches slower.
    """
    prefix = install("opensearch", VERSION)
    home = prefix / "libexec/opensearch"
    for name in ("plugins", "logs"):
        (home / name).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="es-cluster-node-") as folder:
        work = Path(folder)
        shutil.copytree(home / "config", work / "config")
        settings = {
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            "network.host": "127.0.0.1",
            "http.port": free_port(),
            "transport.port": free_port(),
            "path.data": work / "data",
            "path.logs": work / "logs",
        } | (settings or {})
        command = [home / "bin/opensearch", *(f"-E{key}={value}" for key, value in settings.items())]
        environment = os.environ | {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(work / "config"),
            "OPENSEARCH_TMPDIR": folder,
            "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap} {java_options}",
        }
        user = None
        if os.geteuid() == 0:  # OpenSearch refuses to run as root
            user = "nobody"
            subprocess.run(["chown", "-R", user, work, home / "logs"], check=True)
        with (work / "output").open("w") as output:
            process = subprocess.Popen(command, env=environment, user=user, cwd=work, stdout=output, stderr=output)
        try:
            url = f"http://127.0.0.1:{settings['http.port']}"
            _wait_for(url, process, work / "output")
            yield url
        finally:
            process.kill()
            process.wait()


def _wait_for(url, process, output):
    deadline = time.monotonic() + 280
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), urllib.request.urlopen(f"{url}/_cluster/health?wait_for_status=yellow"):
            return
        time.sleep(0.25)
    raise RuntimeError(f"OpenSearch did not start:\n{output.read_text()[-3000:]}")


if __name__ == "__main__":
    with node(heap="2g", java_options="") as address:
        print(f"export ES_CLUSTER_TEST_UPSTREAM={address}", flush=True)
        signal.pause()
