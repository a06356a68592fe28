"""The proxy's own pages, under /_es_cluster/."""

import functools
from pathlib import Path

from aiohttp import web

import es_cluster
from es_cluster.options import Resources
from es_cluster.proxy import openapi
from es_cluster.proxy.driver import Shared
from es_cluster.proxy.searches import respond
from es_cluster.search.steps import Reply
from es_cluster.search.wire import dumps, error_reply
from es_cluster.web import FOLDER

PREFIX = "/_es_cluster"

_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"
_UI_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "font-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


@functools.cache
def _ui_files() -> dict[str, Path]:
    """By the path that each is served at. A request can only choose among these, so it cannot leave the folder."""
    files = {f"ui/{path.relative_to(FOLDER).as_posix()}": path for path in FOLDER.rglob("*") if path.suffix in _TYPES}
    return {**files, "ui": FOLDER / "index.html"}


class Pages:
    def __init__(self, shared: Shared, resources: Resources) -> None:
        self._shared, self._resources = shared, resources

    async def handle(self, request: web.BaseRequest, path: str) -> web.StreamResponse:
        page = path.removeprefix(PREFIX).removeprefix("/")
        if request.method not in ("GET", "HEAD"):
            response = respond(error_reply(405, "method_not_allowed", f"{PREFIX} takes only GET and HEAD"), request)
            response.headers["Allow"] = "GET, HEAD"
            return response
        if file := _ui_files().get(page):
            return web.FileResponse(
                file, headers={**_UI_HEADERS, "Content-Type": f"{_TYPES[file.suffix]}; charset=utf-8"}
            )
        if page in ("", "ui/"):  # relative, so that it holds behind a gateway's prefix
            location = "../ui" if page else "ui" if path.endswith("/") else "_es_cluster/ui"
            query = request.rel_url.raw_query_string
            return web.Response(status=302, headers={"Location": f"{location}?{query}" if query else location})
        if page == "metrics":
            reply = Reply(200, self._shared.metrics.exposition(), [("Content-Type", _PROMETHEUS)])
        elif page == "openapi.json":
            reply = Reply(200, dumps(openapi.document()))
        elif page in ("health", "ready"):
            reply = await self._health(strict=page == "ready")
        else:
            reason = f"no such page; {PREFIX}/ has ui, health, ready, metrics and openapi.json"
            reply = error_reply(404, "resource_not_found_exception", reason)
        return respond(reply, request)

    async def _health(self, strict: bool) -> Reply:
        """Without workers searches still get their hits, so only the upstream and a shutdown decide readiness."""
        pool, resources = self._shared.pool, self._resources
        reachable, draining = await self._shared.upstream.answers(), self._shared.upstream.draining
        health = {
            "status": "draining" if draining else "ok" if reachable and pool.ready else "degraded",
            "version": es_cluster.__version__,
            "upstream": "reachable" if reachable else "unreachable",
            "workers": {"ready": len(pool.ready), "total": pool.size},
            "pending": self._shared.pending,
            "word_vectors": resources.word_vectors if resources.vectors_folder else "off",
            "warnings": [{"type": "no_word_vectors", "reason": resources.vectors_problem}]
            * bool(resources.vectors_problem),
        }
        return Reply(503 if strict and (draining or not reachable) else 200, dumps(health))
