"""For commands that talk to a cluster themselves: the flags for it, the login, and errors that say what to do."""

import argparse
import contextlib
import getpass
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import msgspec

from es_cluster.cli import documents, flags
from es_cluster.cli.terminal import Exit, Stop
from es_cluster.search.wire import Json, read_body, reason_of
from es_cluster.settings import PREFIX, Settings

if TYPE_CHECKING:
    from es_cluster.client import Client, Connection
    from es_cluster.search.catalogue import Catalogue

_ADVICE = {  # by status, or by a word in the reason why there was none
    401: f"Log in with --user NAME, or set {PREFIX}API_KEY.",
    403: "The login lacks a privilege for this.",
    "CERTIFICATE_VERIFY_FAILED": "Give the authority that signed it with --upstream-ca FILE.",
    "WRONG_VERSION_NUMBER": "It does not speak TLS; try http://.",
    "refused": "Is it running, and on that port?",
    "aborted": "If it speaks only TLS, use https://.",
}


def declare(parser: argparse.ArgumentParser, *more_settings: str) -> None:
    group = parser.add_argument_group("reaching a cluster")
    group.add_argument("--upstream", metavar="URL", help=f"Elasticsearch or OpenSearch. Default: {PREFIX}UPSTREAM.")
    declare_login(group)
    flags.add_settings(group, ["upstream_ca", "upstream_insecure", "upstream_cert", "upstream_key"])
    flags.add_settings(parser, [*more_settings, "config"])


def declare_login(group: Any) -> None:
    group.add_argument(
        "--user",
        metavar="NAME",
        help=f"Log in as NAME, with the password in {PREFIX}PASSWORD or typed when asked. "
        f"For an API key, set {PREFIX}API_KEY.",
    )


def with_login(url: str, user: str | None) -> str:
    """`url`, with the password of `user` in it. Secrets have no flags, since others can see a process's flags."""
    if not (user := user or os.environ.get(f"{PREFIX}USER")):
        return url
    name, colon, password = user.partition(":")
    if not colon and not (password := os.environ.get(f"{PREFIX}PASSWORD", "")):
        if not sys.stdin.isatty():
            raise Stop(f"the user [{name}] needs a password: set {PREFIX}PASSWORD")
        password = getpass.getpass("Password: ")
    return _with_authority(url, f"{quote(name, safe='')}:{quote(password, safe='')}@")


def api_key() -> str | None:
    return os.environ.get(f"{PREFIX}API_KEY") or None


def _with_authority(url: str, login: str) -> str:
    scheme, slashes, rest = url.partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}{slashes}{login}{host.rpartition('@')[2]}{slash}{path}"


def _given_url(args: argparse.Namespace) -> str:
    url: str = args.upstream or os.environ.get(f"{PREFIX}UPSTREAM", "")
    return url


def read_settings(args: argparse.Namespace) -> Settings:
    """A command, unlike the proxy, acts for one person, so it may have a login and a certificate of its own."""
    urls = [_with_authority(url, "") for url in _given_url(args).split(",") if url]
    return flags.read_settings(args, upstream=",".join(urls) or None, upstream_cert_for="everyone")


def connect(args: argparse.Namespace, settings: Settings) -> "Upstream":
    from es_cluster.client import Connection, UpstreamError

    if not settings.upstream:
        raise Stop("give --upstream URL" + (" or --file DOCS" if "file" in args and not args.file else ""))
    url = with_login(_given_url(args).partition(",")[0] or settings.upstream[0], args.user)
    try:
        connection = Connection(
            url,
            api_key=api_key(),
            ca_certs=settings.upstream_ca,
            verify_certs=not settings.upstream_insecure,
            client_cert=settings.upstream_cert,
            client_key=settings.upstream_key,
        )
    except UpstreamError as error:
        raise Stop(str(error)) from None
    return Upstream(connection, settings.upstream[0])


@contextlib.contextmanager
def cluster_or_file(args: argparse.Namespace, settings: Settings) -> Iterator[tuple["Upstream", str]]:
    """Where to search, and the index there: `--file` on the embedded engine, or else the cluster."""
    from es_cluster.client import Connection

    if not args.file:
        documents.warn_of_unused_flags(args)
        cluster = connect(args, settings)
        cluster.version()
        if not args.index:
            raise Stop("give --index NAME" + cluster.suggest_indices())
        yield cluster, args.index
        return
    if args.upstream:
        raise Stop("give --upstream or --file, not both")
    name = documents.index_name(args.index, args.file)
    with documents.embedded_engine(documents.read(args.file, args), name, args.analyzer) as url:
        yield Upstream(Connection(url), "the embedded engine"), name


class Upstream:
    """A connection whose failures are `Stop`. A path is a list of segments, which are escaped here."""

    def __init__(self, connection: "Connection", name: str) -> None:
        self.connection = connection
        self.name = name

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        from es_cluster.client import UpstreamError

        try:
            yield
        except UpstreamError as error:
            raise self._stop(error.status, str(error)) from None

    def _stop(self, status: int | None, reason: str) -> Stop:
        advice = next(
            (text for key, text in _ADVICE.items() if key == status or (not status and str(key) in reason)), ""
        )
        if status is None:
            return Stop(f"{reason}. {advice}".strip(), Exit.NO_UPSTREAM)
        if status == 404 and "no such index" in reason:
            return Stop(reason + self.suggest_indices())
        code = {400: Exit.WRONG_INPUT, 401: Exit.NO_UPSTREAM, 403: Exit.NO_UPSTREAM}.get(status, Exit.FAILED)
        return Stop(f"{self.name} answered {status}: {reason.rstrip('.')}. {advice}".strip(), code)

    def send(
        self,
        method: str,
        path: Sequence[str],
        body: bytes | None = None,
        content_type: str = "application/json",
        *,
        expect: Collection[int] = (),
        **params: str,
    ) -> tuple[int, Json]:
        """The status and the reply. An error status stops the command, unless it is one to `expect`."""
        target = "/" + "/".join(quote(segment, safe=",*") for segment in path)
        with self.explaining():
            reply = self.connection.send(method, target, params, body, content_type)
        if reply.status in expect or (method == "HEAD" and reply.status == 200):
            return reply.status, {}
        if 300 <= reply.status < 400 or (reply.status == 404 and not path):
            raise self._stranger()
        if reply.status >= 400:
            raise self._stop(reply.status, reason_of(reply) or f"{method} {target}")
        if (parsed := read_body(reply.body)) is None:
            raise self._stranger()
        return reply.status, parsed

    def json(self, method: str, path: Sequence[str], body: Json | None = None) -> Json:
        return self.send(method, path, None if body is None else msgspec.json.encode(body))[1]

    def version(self) -> Json | None:
        """Checks that a search engine answers. None if it will not say which: reading an index needs no such right."""
        status, about = self.send("GET", [], expect=[403])
        version = about.get("version")
        if status != 403 and not isinstance(version, dict):
            raise self._stranger()
        return version

    def _stranger(self) -> Stop:
        return Stop(f"{self.name} does not answer as Elasticsearch or OpenSearch does", Exit.NO_UPSTREAM)

    def client(self, settings: Settings) -> "Client":
        from es_cluster.client import Client

        return Client(
            self.connection, word_vectors=settings.word_vectors, collection=settings.collection, rules=settings.rules
        )

    def catalogue(self, index: str) -> "Catalogue":
        from es_cluster.search.catalogue import read_catalogue

        return read_catalogue(msgspec.json.encode(self.send("GET", [index, "_field_caps"], fields="*")[1]))

    def suggest_indices(self) -> str:
        """The end of a sentence that lists some indices, if the login may see them."""
        _, found = self.send("GET", ["_resolve", "index", "*"], expect=range(400, 600))
        kinds = ("aliases", "data_streams", "indices")
        names = [item["name"] for kind in kinds for item in found.get(kind, ()) if not item["name"].startswith(".")]
        return f"; the cluster has {', '.join(names[:8])}{' and more' * (len(names) > 8)}" if names else ""
