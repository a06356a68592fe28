"""TLS toward callers and toward the upstream."""

import contextlib
import ssl
from collections.abc import Iterator

from es_cluster.search.trust import client_context
from es_cluster.settings import Settings, SettingsError


@contextlib.contextmanager
def _reading(setting: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SettingsError(f"setting [{setting}]: cannot use the file: {error}") from None


def server_context(settings: Settings) -> ssl.SSLContext | None:
    if not settings.tls_cert:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with _reading("tls_cert"):
        context.load_cert_chain(settings.tls_cert, settings.tls_key)
    if settings.tls_client_ca:
        context.verify_mode = ssl.CERT_REQUIRED
        with _reading("tls_client_ca"):
            context.load_verify_locations(settings.tls_client_ca)
    return context


def upstream_context(settings: Settings) -> ssl.SSLContext | None:
    if not any(url.lower().startswith("https:") for url in settings.upstream):
        return None
    with _reading("upstream_ca"):
        context = client_context(settings.upstream_ca, verify=not settings.upstream_insecure)
    if settings.upstream_cert:
        with _reading("upstream_cert"):
            context.load_cert_chain(settings.upstream_cert, settings.upstream_key)
    return context
