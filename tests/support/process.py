"""A real proxy in a process of its own."""

import contextlib
import json
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
STARTED = "the workers have started"
_SERVE = "import json, sys; from es_cluster import proxy, settings; proxy.serve(settings.load(json.loads(sys.argv[1])))"


@dataclass
class Proxy:
    url: str
    process: subprocess.Popen
    log: Path

    def lines(self):
        """The log so far."""
        whole = self.log.read_text().split("\n")[:-1]
        return [json.loads(line) for line in whole if line.startswith("{")]


def wait_until(condition, seconds=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def proxy_process(upstream, *, until=STARTED, before="", **settings):
    """The defaults suit a busy machine with no network; give any setting to change them.

    `before` is Python code to run first in the proxy's process.
    """
    settings = {"upstream": upstream, "port": 0, "workers": 1, "word_vectors": "off", "deadline": 100} | settings
    return serving([sys.executable, "-c", f"{before}\n{_SERVE}", json.dumps(settings)], until)


@contextlib.contextmanager
def serving(command, until=STARTED):
    """Run a command that serves the proxy, and yield once it has logged the message `until`."""
    with tempfile.TemporaryDirectory(prefix="es-cluster-proxy-") as folder:
        log = Path(folder, "log")
        with log.open("w") as output:
            process = subprocess.Popen(command, cwd=ROOT, stdout=output, stderr=output)
        proxy = Proxy("", process, log)

        def listening():
            assert process.poll() is None, log.read_text()
            return next((line["url"] for line in proxy.lines() if line["message"] == until), None)

        try:
            proxy.url = wait_until(listening, 280)  # the first start on a machine compiles
            yield proxy
        finally:
            process.send_signal(signal.SIGTERM)
            try:
                process.wait(40)
            finally:
                process.kill()
