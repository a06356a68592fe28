"""For commands that talk to a cluster themselves: the flags for it, the login, and errors that say what to do."""

import argparse
import contextlib
import getpass
import os
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from es_cluster.cli import documents, flags
from es_cluster.cli.terminal import Exit, Stop
from es_cluster.search.request import path_to
from es_cluster.search.wire import Json, dumps
from es_cluster.settings import PREFIX, Settings

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

    from es_cluster.client import Client
    from es_cluster.search.catalogue import Catalogue

_ADVICE = {  # by status, or by a word in the reason why there was none
    401: f"Log in with --user NAME, or set {PREFIX}API_KEY.",
    403: "The login lacks a privilege for this.",
    "CERTIFICATE_VERIFY_FAILED": "Give the authority that signed it with --upstream-ca FILE.",
    "WRONG_VERSION_NUMBER": "It does not speak TLS; try http://.",
    "refused": "Is it running, and on that port?",
    "aborted": "If it speaks only TLS, use https://.",
}
_KINDS = ("aliases", "data_streams", "indices")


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
    from es_cluster import client

    if not settings.upstream:
        raise Stop("give --upstream URL" + (" or --file DOCS" if "file" in args and not args.file else ""))
    url = with_login(_given_url(args).partition(",")[0] or settings.upstream[0], args.user)
    try:
        elasticsearch = client.connect(
            url,
            api_key=api_key(),
            ca_certs=settings.upstream_ca,
            verify_certs=not settings.upstream_insecure,
            client_cert=settings.upstream_cert,
            client_key=settings.upstream_key,
        )
    except client.UpstreamError as error:
        raise Stop(str(error)) from None
    return Upstream(elasticsearch, settings.upstream[0])


@contextlib.contextmanager
def cluster_or_file(args: argparse.Namespace, settings: Settings) -> Iterator[tuple["Upstream", str]]:
    """Where to search, and the index there: `--file` on the embedded engine, or else the cluster."""
    from es_cluster import client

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
        yield Upstream(client.connect(url), "the embedded engine"), name


class Upstream:
    """A cluster of either engine. Use `elasticsearch`, the official client, inside `explaining()`."""

    def __init__(self, elasticsearch: "Elasticsearch", name: str) -> None:
        self.elasticsearch = elasticsearch
        self.name = name

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns a failed request into a `Stop` that says what to do."""
        from es_cluster.client import UpstreamError, upstream_errors

        try:
            with upstream_errors():
                yield
        except UpstreamError as error:
            raise self._stop(error.status, str(error)) from None

    def _stop(self, status: int | None, reason: str) -> Stop:
        advice = next(
            (text for key, text in _ADVICE.items() if key == status or (not status and str(key) in reason)), ""
        )
        if status is None:
            return Stop(f"{reason}. {advice}".strip(), Exit.NO_UPSTREAM)
        if 300 <= status < 400:
            return self._stranger()
        if status == 404 and "no such index" in reason:
            return Stop(reason + self.suggest_indices())
        code = {400: Exit.WRONG_INPUT, 401: Exit.NO_UPSTREAM, 403: Exit.NO_UPSTREAM}.get(status, Exit.FAILED)
        return Stop(f"{self.name} answered {status}: {reason.rstrip('.')}. {advice}".strip(), code)

    def json(self, method: str, path: Sequence[str], body: Json | None = None) -> Json:
        """The reply to one request. `path` is a list of segments, which are escaped here."""
        target = "/" + "/".join(quote(segment, safe=",*") for segment in path)
        headers = {"accept": "application/json", "content-type": "application/json"}
        with self.explaining():
            encoded = None if body is None else dumps(body)
            reply = self.elasticsearch.perform_request(method, target, headers=headers, body=encoded).body
        if not isinstance(reply, dict):
            raise self._stranger()
        return reply

    def allowing(self, *statuses: int) -> "Elasticsearch":
        """The client, but it returns the reply to these error statuses and does not raise."""
        return self.elasticsearch.options(ignore_status=statuses)

    def version(self) -> Json | None:
        """Checks that a search engine answers. None if it will not say which: reading an index needs no such right."""
        with self.explaining():
            about = self.allowing(403, 404).info()
        if about.meta.status == 403:
            return None
        version = about.body.get("version") if isinstance(about.body, dict) else None
        if not isinstance(version, dict):
            raise self._stranger()
        return version

    def _stranger(self) -> Stop:
        return Stop(f"{self.name} does not answer as Elasticsearch or OpenSearch does", Exit.NO_UPSTREAM)

    def client(self, settings: Settings) -> "Client":
        from es_cluster.client import Client

        return Client(
            self.elasticsearch,
            word_vectors=settings.word_vectors,
            encoder=settings.encoder,
            collection=settings.collection,
            rules=settings.rules,
        )

    def catalogue(self, index: str) -> "Catalogue":
        from es_cluster.search.catalogue import read_catalogue

        with self.explaining():  # in the URL, as OpenSearch takes no `fields` in a body
            path = path_to(index, "_field_caps")
            return read_catalogue(dumps(self.elasticsearch.perform_request("GET", path, params={"fields": "*"}).body))

    def resolve(self, expression: str) -> dict[str, list[str]]:
        """The names of the aliases, data streams and indices that match, as far as the login may see them."""
        with self.explaining():  # the client's own method is a POST, which only recent versions of Elasticsearch take
            found = self.allowing(*range(400, 600)).perform_request("GET", f"/_resolve/index/{quote(expression, '*')}")
        listed = found.body if found.meta.status == 200 else {}
        return {kind: [item["name"] for item in listed.get(kind, ())] for kind in _KINDS}

    def suggest_indices(self) -> str:
        """The end of a sentence that lists some indices, if the login may see them."""
        names = [name for names in self.resolve("*").values() for name in names if not name.startswith(".")]
        return f"; the cluster has {', '.join(names[:8])}{' and more' * (len(names) > 8)}" if names else ""
