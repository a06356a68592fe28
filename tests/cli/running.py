"""A command that keeps serving, in a process of its own."""

import contextlib
import re
import signal
import subprocess
import tempfile


@contextlib.contextmanager
def serving(command, **popen):
    """Yields the proxy's URL and what was printed up to it. SIGTERM must then end it cleanly."""
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(
            [*command, "--port", "0", "--workers", "1"], stdout=subprocess.PIPE, stderr=log, text=True, **popen
        ) as process,
    ):
        try:
            printed = ""
            while not (found := re.search(r"Explorer: (\S+)/_es_cluster/ui", printed)):
                line = process.stdout.readline()
                assert line, (log.seek(0), log.read())[1]
                printed += line
            yield found[1], printed
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
        finally:
            process.kill()
