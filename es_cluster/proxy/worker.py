"""A worker process: it reads computing steps from its input until that closes, and holds no socket or credential."""

import gc
import os
import pickle
import signal
import struct
import sys
from typing import Any, BinaryIO

LENGTH = struct.Struct("!Q")


def frame(value: object) -> list[bytes]:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return [LENGTH.pack(len(data)), data]


def _receive(source: BinaryIO) -> Any:
    if not (header := source.read(LENGTH.size)):
        sys.exit()
    return pickle.loads(source.read(*LENGTH.unpack(header)))


def main() -> None:
    # A terminal or a service manager signals the whole group, but open requests still need their workers.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the replies

    def send(value: object, error: Exception | None = None, fault: object = None) -> None:
        replies.write(b"".join(frame((value, error, fault))))
        replies.flush()

    from es_cluster import api
    from es_cluster.options import OptionError
    from es_cluster.proxy.telemetry import describe
    from es_cluster.search import clustering  # noqa: F401  (loaded now, not during the first request)
    from es_cluster.search.steps import Failure

    resources = _receive(sys.stdin.buffer)
    api.warm_up(resources)
    gc.freeze()
    if hasattr(os, "nice"):
        os.nice(5)  # searches that only pass through come first
    send(None)
    while True:
        try:
            step = _receive(sys.stdin.buffer)
            send(step.function(resources, *step.arguments))
        except BrokenPipeError:
            os._exit(0)
        except (Failure, OptionError) as error:
            send(None, error)
        except Exception as error:
            send(None, fault=describe(error))


if __name__ == "__main__":
    main()
