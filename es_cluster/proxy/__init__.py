"""The HTTP proxy. Worker processes import this package too, so the server is only imported when it is started."""

import asyncio
import contextlib
import signal
import sys
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from es_cluster.settings import Settings

T = TypeVar("T")


def running(settings: Settings) -> contextlib.AbstractAsyncContextManager[str]:
    """Start the proxy, and yield its URL once it can cluster. It forwards requests from before then.

    Leaving the block, or being cancelled, lets open requests finish.
    """
    from es_cluster.proxy import server

    return server.running(settings)


def run(main: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, on the fastest event loop there is."""
    if sys.platform == "win32":
        return asyncio.run(main)
    import uvloop

    return uvloop.run(main)


def serve(settings: Settings, ready: Callable[[str], None] = lambda _: None) -> None:
    """Run the proxy until SIGTERM or SIGINT. `ready` gets its URL, and may send it requests."""

    async def until_cancelled() -> None:
        async with running(settings) as url:
            await asyncio.to_thread(ready, url)
            await asyncio.Event().wait()

    async def main() -> None:
        loop, serving = asyncio.get_running_loop(), asyncio.create_task(until_cancelled())

        def handle_signals(handler: Any) -> None:
            for number in (signal.SIGTERM, signal.SIGINT):
                signal.signal(number, handler)

        def stop(*_: object) -> None:
            handle_signals(signal.SIG_DFL)  # a second signal ends the process at once
            loop.call_soon_threadsafe(serving.cancel)

        handle_signals(stop)
        try:
            with contextlib.suppress(asyncio.CancelledError):
                await serving
        finally:
            handle_signals(signal.SIG_DFL)

    run(main())
