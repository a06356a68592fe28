"""The HTTP proxy. Worker processes import this package too, so the server is only imported when it is started."""

import asyncio
import signal
import sys
from collections.abc import Coroutine
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeVar

from es_cluster.settings import Settings

T = TypeVar("T")


def running(settings: Settings) -> AbstractAsyncContextManager[str]:
    """Start the proxy and yield its URL once it can cluster. Leaving the block lets open requests finish."""
    from es_cluster.proxy import server

    return server.running(settings)


async def stop_signal() -> None:
    """Wait for SIGTERM or SIGINT. A second one ends the process at once."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    numbers = (signal.SIGTERM, signal.SIGINT)
    for number in numbers:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    try:
        await stop.wait()
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def run(main: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, on the fastest event loop there is."""
    if sys.platform == "win32":
        return asyncio.run(main)
    import uvloop

    return uvloop.run(main)


def serve(settings: Settings) -> None:
    """Run the proxy until it is told to stop."""

    async def main() -> None:
        async with running(settings):
            await stop_signal()

    run(main())
