"""Computing steps for tests of the pool. A worker imports them by name."""

import os
import time


def wait_for(_, path, ballast):
    """Keep a worker busy until a file exists, and say which worker it was."""
    while not path.exists():
        time.sleep(0.01)
    return os.getpid()
