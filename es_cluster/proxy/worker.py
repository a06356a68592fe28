"""A worker process: it reads computing steps from its input until that closes, and holds no socket or credential.

Between steps it keeps no hit or request. It does keep two bounded caches that are filled from callers' texts: facts
about single words, and sentence vectors by text. Neither changes any answer.
"""

import contextlib
import gc
import os
import pickle
import signal
import struct
import sys
import threading
import time
import traceback
from typing import Any

LENGTH = struct.Struct("!Q")  # comes before each reply, since the proxy cannot block on a pickle of unknown size


def describe(error: BaseException) -> dict[str, Any]:
    """Where an exception came from. Its message is left out, since it may quote a request."""
    frames = traceback.extract_tb(error.__traceback__)
    return {"exception": type(error).__name__, "trace": [f"{f.filename}:{f.lineno} {f.name}" for f in frames]}


def _end_with(proxy: int) -> None:
    """A worker that is compiling or computing would not notice that a killed proxy has closed its input."""
    while os.getppid() == proxy:
        time.sleep(0.5)
    os._exit(0)


def main() -> None:
    if os.name == "posix":
        threading.Thread(target=_end_with, args=(int(sys.argv[1]),), daemon=True).start()
    # A terminal or a service manager signals the whole group, but open requests still need their workers.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)  # searches that only pass through come first
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the replies

    def send(value: object, error: Exception | None = None, fault: object = None) -> None:
        data = pickle.dumps((value, error, fault), pickle.HIGHEST_PROTOCOL)
        replies.writelines((LENGTH.pack(len(data)), data))
        replies.flush()

    gc.set_threshold(50_000)  # a window makes thousands of containers and next to no cycles
    from es_cluster import api, topics  # noqa: F401  (numba loads while the proxy looks for the word vectors)
    from es_cluster.options import OptionError
    from es_cluster.search import carrot2  # noqa: F401  (imports every computing step now, not in the first request)
    from es_cluster.search.steps import Failure

    resources = pickle.load(sys.stdin.buffer)
    api.warm_up(resources)
    gc.freeze()
    send(None)
    while True:
        step = pickle.load(sys.stdin.buffer)
        try:
            send(step.function(resources, *step.arguments))
        except BrokenPipeError:
            raise
        except (Failure, OptionError) as error:
            send(None, error)
        except Exception as error:
            send(None, fault=describe(error))
        del step  # an idle worker keeps no window


if __name__ == "__main__":
    with contextlib.suppress(EOFError, BrokenPipeError):  # the proxy has gone
        main()
    os._exit(0)
