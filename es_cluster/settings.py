"""The proxy's settings, each declared once. Flags, variables, the config file and the reference derive from here."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from es_cluster.options import DEFAULT_WORD_VECTORS
from es_cluster.search.rules import Rule

PREFIX = "ES_CLUSTER_"
_MB = 1024 * 1024

_Count = Annotated[int, Meta(ge=1)]
_Bytes = Annotated[int, Meta(ge=1024)]
_Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class SettingsError(ValueError):
    """A setting is unknown or has a wrong value. The message names it."""


def _doc(text: str) -> Meta:
    return Meta(description=text)


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    upstream: Annotated[
        tuple[str, ...], _doc("URL of Elasticsearch or OpenSearch. Several nodes of one cluster: separate by commas.")
    ] = ()
    host: Annotated[str, Meta(min_length=1), _doc("Address to listen on.")] = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65_535), _doc("Port to listen on; 0 picks a free one.")] = 9280
    workers: Annotated[
        Annotated[int, Meta(ge=1, le=256)] | None, _doc("Clustering processes. Default: one a core, up to 4.")
    ] = None
    word_vectors: Annotated[str, _doc("A model on the Hugging Face hub, a folder, or `off`.")] = DEFAULT_WORD_VECTORS
    encoder: Annotated[
        str | None, _doc("The sentence encoder: a hub name, a folder, or `off`. Default: the model of `word_vectors`.")
    ] = None
    collection: Annotated[str | None, _doc('The file behind `similarity: "collection"`.')] = None

    deadline: Annotated[_Seconds, _doc("Seconds that clustering and expansion may take for one request.")] = 10.0
    max_pending: Annotated[_Count, _doc("Requests being clustered or expanded at once; more get only their hits.")] = 64
    max_buffer_bytes: Annotated[
        _Bytes | None,
        _doc("Most bytes held for all callers together. Default: 128 MB, or 4 times `max_window_bytes` if more."),
    ] = None
    max_window_bytes: Annotated[_Bytes, _doc("Most bytes read for one window; past it, texts are cut.")] = 32 * _MB
    max_body_bytes: Annotated[
        _Bytes, _doc("Largest search body, once decompressed, that is parsed; larger ones are only forwarded.")
    ] = 10 * _MB
    max_msearch_items: Annotated[_Count, _doc("Most items of one `_msearch` that are clustered or expanded.")] = 32
    field_cache: Annotated[
        float, Meta(ge=0, le=86_400), _doc("Seconds that an index's list of fields is remembered for a caller.")
    ] = 2.0

    connect_timeout: Annotated[_Seconds, _doc("Seconds to wait for a node to accept a connection.")] = 5.0
    upstream_timeout: Annotated[
        _Seconds | None, _doc("Seconds that the upstream may stay silent. Default: as long as the caller waits.")
    ] = None
    idle_timeout: Annotated[
        _Seconds, _doc("Seconds that a caller may leave its connection unused, or stall a search or a reply.")
    ] = 75.0
    drain_timeout: Annotated[_Seconds, _doc("Seconds that open requests get to finish after SIGTERM.")] = 25.0
    publish_address: Annotated[
        str | None, _doc("The host:port told to clients that sniff nodes. Default: the one they called.")
    ] = None

    tls_cert: Annotated[str | None, _doc("PEM certificate chain: serve HTTPS.")] = None
    tls_key: Annotated[str | None, _doc("Its private key, if in a file of its own.")] = None
    tls_client_ca: Annotated[str | None, _doc("Admit only callers with a certificate from this PEM authority.")] = None
    upstream_ca: Annotated[str | None, _doc("PEM authority that signed the upstream. Default: the system's.")] = None
    upstream_insecure: Annotated[bool, _doc("Do not verify the upstream's certificate.")] = False
    upstream_cert: Annotated[str | None, _doc("PEM client certificate to show the upstream.")] = None
    upstream_key: Annotated[str | None, _doc("Its private key, if in a file of its own.")] = None
    upstream_cert_for: Annotated[
        Literal["verified", "logins", "everyone"],
        _doc("Who may use that certificate: callers that `tls_client_ca` verified, those who send a login, or all."),
    ] = "verified"

    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], _doc("`debug` adds a line for every request.")
    ] = "info"
    rules: Annotated[tuple[Rule, ...], _doc("Options and behaviour by index pattern. Config file only.")] = ()

    @property
    def buffer_bytes(self) -> int:
        return self.max_buffer_bytes or max(128 * _MB, 4 * self.max_window_bytes)

    def __post_init__(self) -> None:
        for url in self.upstream:
            _check_upstream(url)
        for name, needs in (("tls_key", "tls_cert"), ("tls_client_ca", "tls_cert"), ("upstream_key", "upstream_cert")):
            if getattr(self, name) and not getattr(self, needs):
                raise SettingsError(f"setting [{name}] needs [{needs}]")
        if self.upstream_cert and self.upstream_cert_for == "verified" and not self.tls_client_ca:
            raise SettingsError(
                "setting [upstream_cert] would lend the proxy's identity to any caller: "
                "verify callers with [tls_client_ca], or say who may use it with [upstream_cert_for]"
            )


def _check_upstream(url: str) -> None:
    """The messages leave the URL out, as it may hold a password."""
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or parts.query or parts.fragment:
        raise SettingsError("setting [upstream] must be a URL such as http://localhost:9200")
    if "@" in parts.netloc:
        raise SettingsError("setting [upstream] must hold no login: callers send their own, and the proxy passes it on")


def load(flags: Mapping[str, object], config: Path | None = None) -> Settings:
    """Flags, then `ES_CLUSTER_*` variables, then the TOML file. Flags may be strings; None means not given."""
    types = {field.name: field.type for field in msgspec.structs.fields(Settings)}
    if config is None and (named := os.environ.get(f"{PREFIX}CONFIG")):
        config = Path(named)
    variables = {name: os.environ.get(PREFIX + name.upper()) or None for name in types if name != "rules"}
    if (variables["port"] or "").startswith("tcp://"):  # Kubernetes sets it so, for a service named es-cluster
        del variables["port"]
    values: dict[str, Any] = {}
    for source in (_read(config) if config else {}, variables, flags):
        values.update({name: value for name, value in source.items() if value is not None})
    if isinstance(urls := values.get("upstream"), str):
        values["upstream"] = [url.strip() for url in urls.split(",")]
    for name, value in values.items():
        if name not in types:
            hint = "".join(f"; did you mean [{near}]?" for near in difflib.get_close_matches(name, types, n=1))
            raise SettingsError(f"unknown setting [{name}]{hint}")
        try:
            values[name] = msgspec.convert(value, types[name], strict=False)
        except msgspec.ValidationError as error:
            raise SettingsError(f"setting [{name}]: {error}") from None
    return Settings(**values)


def _read(config: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(config.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"cannot read the config file {config}: {error}") from None
    for rule in rules if isinstance(rules := values.get("rules"), list) else ():
        if isinstance(rule, dict) and isinstance(rule.get("topics"), str):  # named from the config file's folder
            rule["topics"] = str(config.parent.absolute() / rule["topics"])
    return values
