"""Installs OpenSearch from conda-forge and runs nodes of it on loopback ports.

`python -m tests.support.opensearch` keeps one running, for use through ES_CLUSTER_TEST_UPSTREAM.
"""

import contextlib
import os
import shutil
import signal

from tests.support.nodes import QUICK_START, free_port, from_conda, lone_node, running, work_folder

__all__ = ["VERSION", "free_port", "install", "node"]

VERSION = os.environ.get("ES_CLUSTER_TEST_OPENSEARCH", "3.5.0")


def install(package, version):
    """The conda prefix of a package."""
    needs_security_manager = package == "opensearch" and version < "3"
    return from_conda(package, version, *["openjdk=21"] * needs_security_manager)


@contextlib.contextmanager
def node(settings=None, heap="1g", java_options=QUICK_START):
    """Run one node and yield its URL. `settings` are added to, or replace, those of a lone node."""
    prefix = install("opensearch", VERSION)
    home = prefix / "libexec/opensearch"
    for name in ("plugins", "logs"):
        (home / name).mkdir(exist_ok=True)
    with work_folder() as work:
        shutil.copytree(home / "config", work / "config")
        variables = {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(work / "config"),
            "OPENSEARCH_TMPDIR": str(work),
            "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap} {java_options}",
        }
        settings = lone_node(work) | (settings or {})
        with running([home / "bin/opensearch"], settings, variables, work, home / "logs") as url:
            yield url


if __name__ == "__main__":
    with node(heap="2g", java_options="") as address:
        print(f"export ES_CLUSTER_TEST_UPSTREAM={address}", flush=True)
        signal.pause()
