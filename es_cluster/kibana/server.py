"""The few calls that `install` makes to Kibana or OpenSearch Dashboards."""

import contextlib
import json
from base64 import b64encode
from collections.abc import AsyncIterator, Sequence
from typing import Any, TypeVar
from urllib.parse import urlencode

import aiohttp
import msgspec
from msgspec import Struct, field
from yarl import URL

from es_cluster.kibana.saved_objects import ndjson
from es_cluster.kibana.targets import KIBANA, Target
from es_cluster.search.trust import client_context
from es_cluster.search.wire import Json

T = TypeVar("T")

_TIMEOUT = 60
_BUILT_IN_TENANTS = ("global", "private")


class InstallError(Exception):
    """The dashboard was not installed. The message says why."""


class WrongAddress(InstallError):
    """Nothing was sent, as the address makes no sense."""


class NoAccess(InstallError):
    """The server is out of reach, or refused the login."""


class Address(Struct, frozen=True, kw_only=True):
    """Where the product is, and how to log in. The URL may hold a base path, and `user:password@`."""

    url: str
    api_key: str | None = None
    space: str | None = None
    tenant: str | None = None
    ca_certs: str | None = None
    verify_certs: bool = True

    def __repr__(self) -> str:
        return "Address(...)"  # it holds secrets


class Stored(Struct, frozen=True):
    type: str
    id: str
    attributes: Json


class _Cause(Struct, frozen=True, rename="camel"):
    type: str
    message: str = ""
    destination_id: str | None = None  # in a second space, Kibana keeps an object under an id of its own


class Outcome(Struct, frozen=True, rename="camel"):
    """What became of one object of an import."""

    type: str
    id: str
    destination_id: str | None = None
    error: _Cause | None = None


class Report(Struct, frozen=True, rename="camel"):
    success: bool
    success_results: list[Outcome] = field(default_factory=list)
    errors: list[Outcome] = field(default_factory=list)


class _Login(Struct, frozen=True):
    tenants: dict[str, bool]


class _Relayed(Struct, frozen=True):
    error: Json | str | None = None


class Server:
    def __init__(self, session: aiohttp.ClientSession, root: URL, address: Address, target: Target) -> None:
        self._session, self._root, self._address, self._target = session, root, address, target
        self._base = root / "s" / address.space if address.space else root

    async def check_destination(self) -> None:
        """Kibana imports into a space that is not there, and an unknown tenant silently stands for another."""
        space, tenant = self._address.space, self._address.tenant
        if space:
            await self._call("GET", self._root / "api/spaces/space" / space, absent=f"there is no space [{space}]")
        if tenant and tenant not in _BUILT_IN_TENANTS:
            body = await self._call("GET", self._root / "api/v1/auth/authinfo", absent="this server has no tenants")
            if not self._read(body, _Login).tenants.get(tenant):
                raise InstallError(f"there is no tenant [{tenant}] that this user may write to")

    async def export(self, **selection: object) -> list[Stored]:
        url = self._base / "api/saved_objects/_export"
        body = await self._call("POST", url, json={**selection, "excludeExportDetails": True})
        return [self._read(line, Stored) for line in body.splitlines() if line]

    async def import_(self, objects: Sequence[Json], *, overwrite: bool = False) -> Report:
        form = aiohttp.FormData()
        form.add_field(
            "file", ndjson(objects).encode(), filename="es-cluster.ndjson", content_type="application/ndjson"
        )
        url = (self._base / "api/saved_objects/_import").with_query({"overwrite": "true"} if overwrite else {})
        return self._read(await self._call("POST", url, data=form), Report)

    async def ask_cluster(self, path: str, body: Json | None = None, **params: str) -> bytes:
        """Send a request to wherever the product sends its own, by the route that its Dev Tools console uses."""
        # Some versions of OpenSearch Dashboards append "?pretty=true" to any path that lacks just that.
        request = {"path": f"{path}?{urlencode({'pretty': 'true', **params})}", "method": "POST" if body else "GET"}
        headers = {"x-elastic-internal-origin": "es-cluster"}  # Kibana 9 counts this route as internal
        url = (self._base / "api/console/proxy").with_query(request)
        reply = await self._call("POST", url, "its Dev Tools console is off", json=body, headers=headers)
        if refusal := self._read(reply, _Relayed).error:  # which Kibana passes on with the status 200
            reason = refusal.get("reason") if isinstance(refusal, dict) else refusal
            raise InstallError(f"the cluster refused {path}: {str(reason)[:300]}")
        return reply

    def link(self, dashboard_id: str, span: tuple[str, str] | None = None) -> str:
        tenant = {"security_tenant": self._address.tenant} if self._address.tenant else {}
        link = (self._base / "app/dashboards").with_query(tenant).with_fragment(f"/view/{dashboard_id}")
        return f"{link}?_g=(time:(from:'{span[0]}',to:'{span[1]}'))" if span else str(link)

    async def _call(self, method: str, url: URL, absent: str = "", **payload: Any) -> bytes:
        name = self._target.name
        try:
            async with self._session.request(method, url, allow_redirects=False, **payload) as reply:
                body = await reply.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise NoAccess(f"cannot reach {name} at {self._root}: {str(error) or 'it did not answer'}") from None
        if reply.status == 200:
            return body
        if reply.status < 400:
            raise InstallError(f"{url} redirects to {reply.headers.get('Location')}: check the URL and the login")
        said = reply.reason or ""
        with contextlib.suppress(ValueError, LookupError, TypeError):
            said = str(json.loads(body)["message"])[:300]
        hints = {401: "it needs a valid login", 404: absent or f"check the URL, and that it is that of {name}"}
        hint = "it is the other product, so check the target" if "xsrf" in said else hints.get(reply.status, said)
        kind = NoAccess if reply.status in (401, 403) else InstallError
        raise kind(f"{name} answered {reply.status} to {url.path}: {hint}")

    def _read(self, body: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(body, type=kind)
        except msgspec.DecodeError:
            raise InstallError(f"{self._root} does not answer as {self._target.name} does: check the URL") from None


@contextlib.asynccontextmanager
async def connect(address: Address, target: Target) -> AsyncIterator[Server]:
    if address.tenant if target is KIBANA else address.space:
        raise WrongAddress("a space is for Kibana, and a tenant for OpenSearch Dashboards: check the target")
    url = _parse(address.url)
    headers = {target.xsrf_header: "true"}
    if address.api_key:
        headers["Authorization"] = f"ApiKey {address.api_key}"
    elif url.user:
        headers["Authorization"] = "Basic " + b64encode(f"{url.user}:{url.password or ''}".encode()).decode()
    if address.tenant:
        headers["securitytenant"] = address.tenant
    if not all(value.isprintable() for value in headers.values()):
        raise WrongAddress("the API key or the tenant holds a line break or another control character")
    try:
        tls = client_context(address.ca_certs, verify=address.verify_certs)
    except OSError as error:
        raise WrongAddress(f"cannot read certificates from {address.ca_certs}: {error}") from None
    connector, timeout = aiohttp.TCPConnector(ssl=tls), aiohttp.ClientTimeout(total=_TIMEOUT)
    async with aiohttp.ClientSession(headers=headers, connector=connector, timeout=timeout) as session:
        yield Server(session, url.with_user(None).with_query(None).with_fragment(None), address, target)


def _parse(text: str) -> URL:
    with contextlib.suppress(ValueError):
        url = URL(text)
        if url.scheme in ("http", "https") and url.host and url.port:
            return url
    raise WrongAddress("the URL must look like https://host:5601")  # not echoed: it may hold a password
