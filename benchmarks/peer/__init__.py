"""Carrot2, run beside us. Its jars and a JDK come with conda-forge's apache-solr, which micromamba installs."""

import contextlib
import json
import subprocess
from pathlib import Path

from tests.support.opensearch import install

_JARS = ("carrot2-core", "hppc", "jackson-core", "jackson-databind", "jackson-annotations")


@contextlib.contextmanager
def carrot2():
    """Yields a function that returns the seconds spent inside the JVM, and the (label, members) pairs."""
    prefix = install("apache-solr", "10.0.0")
    jars = ":".join(str(min(prefix.rglob(f"{name}-[0-9]*.jar"))) for name in _JARS)
    command = [prefix / "bin/java", "-Xmx4g", "-cp", jars, Path(__file__).with_name("Peer.java")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as java:

        def cluster(algorithm, records, query="", language="English"):
            documents = [
                {"position": position, "title": record["title"] or "", "text": record["text"] or ""}
                for position, record in enumerate(records)
            ]
            question = {"algorithm": algorithm, "language": language, "query": query, "documents": documents}
            java.stdin.write(json.dumps(question).encode() + b"\n")
            java.stdin.flush()
            answer = json.loads(java.stdout.readline())
            return answer["seconds"], [(group["label"], group["members"]) for group in answer["groups"]]

        yield cluster
