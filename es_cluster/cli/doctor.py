"""Check a cluster and an index, and say what is wrong and what to do.

It only reads. With --index, it also clusters a sample of that index."""

import argparse
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, to_builtins

from es_cluster.cli import upstream
from es_cluster.cli.terminal import Exit, Stop, counted, print_json, progress, say
from es_cluster.cli.upstream import Upstream
from es_cluster.options import weighted_field
from es_cluster.settings import Settings

EXAMPLES = """
    es-cluster doctor --upstream http://localhost:9200 --index news
    es-cluster doctor --config es-cluster.toml --user analyst --index "logs-*" --json
"""
_COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}
_OLDEST = {"Elasticsearch": 8, "OpenSearch": 2}  # major versions


class Finding(Struct, frozen=True):
    verdict: Literal["ok", "warn", "fail"]
    check: str
    found: str
    advice: str = ""


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s --upstream URL [--index NAME] [options]"
    parser.add_argument("--index", metavar="NAME", help="The index, alias or pattern to check.")
    parser.add_argument("--json", action="store_true", help="Print the findings as JSON.")
    upstream.declare(parser, "word_vectors", "encoder")


def run(args: argparse.Namespace) -> Exit:
    settings = upstream.read_settings(args)
    cluster = upstream.connect(args, settings)
    findings: list[Finding] = []
    code = Exit.DONE
    with progress("Checking"):
        findings.extend(_models(settings))
        check = "upstream"
        try:
            findings.extend(_cluster(cluster, settings))
            check = "index"
            findings.extend(_index(cluster, args.index, settings))
        except Stop as stop:
            findings.append(Finding("fail", check, str(stop)))
            code = Exit.NO_UPSTREAM if stop.code == Exit.NO_UPSTREAM else Exit.FAILED
    if args.json:
        print_json(to_builtins(findings))
    for finding in () if args.json else findings:
        say(
            (f"{finding.verdict:<5}", f"bold {_COLOURS[finding.verdict]}"),
            (f"{finding.check:<13}", "bold"),
            finding.found,
        )
        if finding.advice:
            say(" " * 18, finding.advice)
    return code or (Exit.FAILED if any(finding.verdict == "fail" for finding in findings) else Exit.DONE)


def _models(settings: Settings) -> Iterator[Finding]:
    from es_cluster.api import settle

    found = settle(settings.word_vectors, encoder=settings.encoder)
    for check, name, problem, loss in (
        ("word vectors", found.word_vectors, found.vectors_problem, "Clusters are rougher without them."),
        ("encoder", found.encoder, found.encoder_problem, "Short texts are grouped by their words alone without it."),
    ):
        advice = f"{loss} Give --{check.replace(' ', '-')} a folder that holds the model, or `off`."
        yield Finding("warn", check, problem, advice) if problem else Finding("ok", check, name)


def _cluster(cluster: Upstream, settings: Settings) -> Iterator[Finding]:
    if (version := cluster.version()) is None:
        yield Finding("ok", "upstream", f"{cluster.name} takes the login, which may not ask for its version")
    else:
        product = "OpenSearch" if version.get("distribution") == "opensearch" else "Elasticsearch"
        major = str(version.get("number")).partition(".")[0]
        found = f"{product} {version.get('number')} at {cluster.name}"
        if major.isdigit() and int(major) >= _OLDEST[product]:
            yield Finding("ok", "upstream", found)
        else:
            yield Finding("warn", "upstream", found, f"es-cluster is made for {product} {_OLDEST[product]} and later.")
    if settings.upstream_insecure and cluster.name.startswith("https:"):
        yield Finding("warn", "TLS", "the certificate is not verified", "Give its authority with --upstream-ca FILE.")
    with cluster.explaining():
        health = cluster.allowing(*range(400, 500)).cluster.health()
    if health.meta.status == 200 and health.get("status") == "red":
        advice = "Searches will miss documents. GET /_cluster/allocation/explain says why."
        yield Finding("warn", "health", "red: some shards have no copy", advice)


def _index(cluster: Upstream, index: str | None, settings: Settings) -> Iterator[Finding]:
    from es_cluster.search import discovery

    if not index:
        yield Finding("warn", "index", "none was checked", f"Give --index NAME{cluster.suggest_indices()}.")
        return
    with cluster.explaining():
        counts = cluster.elasticsearch.count(index=index)
    if failed := counts.get("_shards", {}).get("failed"):
        advice = "Searches will miss their documents. GET /_cat/shards shows which."
        yield Finding("warn", "index", f"{counted(failed, 'shard')} of {index} did not answer", advice)
    if not (held := counts["count"]):
        advice = "Check the name and the login's rights, or fill it with `es-cluster load`."
        yield Finding("fail", "index", f"{index} shows no documents", advice)
        return
    yield Finding("ok", "index", f"{index} holds {counted(held, 'document')}")
    catalogue = cluster.catalogue(index)
    if mixed := [name for name, field in catalogue.fields.items() if len(field.types) > 1]:
        advice = "Sorts and time spans on them may fail. Search fewer indices, or map these fields alike."
        yield Finding("warn", "fields", f"the indices disagree on the type of {', '.join(mixed[:5])}", advice)
    dates = discovery.mapped_dates(catalogue)
    if date := discovery.evident_date(dates):
        yield Finding("ok", "dates", f"from {date}")
    elif dates:
        yield Finding("warn", "dates", f"any of {', '.join(dates[:5])}", "Name one with the option date_field.")
    else:
        yield Finding("warn", "dates", "no field is mapped as a date", "Topics work; time spans need such a field.")

    with cluster.explaining():
        found = cluster.client(settings).search(index=index, size=0, clustering={"window": 200})["ext"]["clustering"]
    if "error" in found or not found["fields"]:
        reason = found["error"]["reason"] if "error" in found else "no field holds text"
        yield Finding("fail", "clustering", reason, "If the index has text, name its fields with the option fields.")
        return
    yield Finding("ok", "text", f"from {', '.join(found['fields'])}, in the language [{found['language']}]")
    if not catalogue.searched_as(weighted_field(field)[0] for field in found["fields"]):
        advice = "Keyword searches, broad_filter and expansion need that. Map them as text, and load again."
        yield Finding("warn", "text", "none of those fields can be searched by word", advice)
    labels = "; ".join(item["label"] for item in found["clusters"][:3])
    trial = f"{counted(len(found['clusters']), 'cluster')} in {counted(found['window'], 'document')}"
    yield Finding("ok", "clustering", trial + (f", such as {labels}" if labels else ""))
    for warning in found["warnings"]:
        yield Finding("warn", "clustering", warning["reason"])
