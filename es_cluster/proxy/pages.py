"""The proxy's own pages, under /_es_cluster/."""

import asyncio
import zlib

from aiohttp import web

import es_cluster
from es_cluster.options import DEFAULT_WORD_VECTORS, Resources
from es_cluster.proxy import openapi
from es_cluster.proxy.driver import Shared
from es_cluster.proxy.searches import respond
from es_cluster.results import Notice
from es_cluster.search.steps import Reply
from es_cluster.search.wire import dumps, error_reply
from es_cluster.settings import Settings
from es_cluster.web import served_files

PREFIX = "/_es_cluster"

_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"
_UI_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "font-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def _ui_file(request: web.BaseRequest, media_type: str, body: bytes) -> web.Response:
    headers = {**_UI_HEADERS, "Content-Type": f"{media_type}; charset=utf-8", "ETag": f'"{zlib.crc32(body):x}"'}
    if headers["ETag"] in request.headers.get("If-None-Match", ""):
        return web.Response(status=304, headers=headers)
    return web.Response(body=body, headers=headers)


def missing_models(resources: Resources) -> list[Notice]:
    problems = {"no_word_vectors": resources.vectors_problem, "no_encoder": resources.encoder_problem}
    return [Notice(kind, problem) for kind, problem in problems.items() if problem]


def _has_its_models(resources: Resources, settings: Settings) -> bool:
    """The operator's own word vectors need not come with an encoder, unless one was named too."""
    needs_encoder = settings.encoder or settings.word_vectors == DEFAULT_WORD_VECTORS
    return not resources.vectors_problem and not (needs_encoder and resources.encoder_problem)


class Pages:
    def __init__(self, shared: Shared, resources: asyncio.Future[Resources]) -> None:
        self._shared, self._resources = shared, resources

    async def handle(self, request: web.BaseRequest, path: str) -> web.StreamResponse:
        page = path.removeprefix(PREFIX).removeprefix("/")
        if request.method not in ("GET", "HEAD"):
            response = respond(error_reply(405, "method_not_allowed", f"{PREFIX} takes only GET and HEAD"), request)
            response.headers["Allow"] = "GET, HEAD"
            return response
        if file := served_files().get(page):
            return _ui_file(request, *file)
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
        """A replica that lacks a model would answer differently from the others, so it is not ready.

        One that is replacing a worker stays ready: otherwise a single caller could take every replica out of service.
        """
        pool, upstream = self._shared.pool, self._shared.upstream
        resources = self._resources.result() if self._resources.done() else Resources()
        reachable, has_models = await upstream.answers(), _has_its_models(resources, self._shared.settings)
        ready = reachable and pool.has_started and has_models and not upstream.draining
        status = "starting" if not pool.has_started else "ok" if ready and pool.ready else "degraded"
        health = {
            "status": "draining" if upstream.draining else status,
            "version": es_cluster.__version__,
            "upstream": "reachable" if reachable else "unreachable",
            "workers": {"ready": len(pool.ready), "total": pool.size},
            "pending": self._shared.pending,
            "word_vectors": resources.word_vectors if resources.vectors_folder else "off",
            "encoder": resources.encoder if resources.encoder_folder else "off",
            "warnings": missing_models(resources),
        }
        return Reply(503 if strict and not ready else 200, dumps(health))
