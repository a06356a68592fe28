"""Cluster a search of the bundled sample, then keep serving it.

The sample is short news stories, all of them model-written fiction. It needs no cluster."""

import argparse
import functools

from msgspec.structs import replace

from es_cluster import files
from es_cluster.cli import documents, flags, report, serve
from es_cluster.cli.terminal import Exit, say
from es_cluster.cli.upstream import Upstream

EXAMPLES = """
    es-cluster demo
    es-cluster demo --port 8000 --open
"""
INDEX = "news"
QUERY = "jaguar"


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--open", action="store_true", help="Also open the explorer in a browser.")
    flags.add_settings(parser, ["host", "port", "workers", "word_vectors"])


def run(args: argparse.Namespace) -> Exit:
    file = files.read(files.SAMPLE)
    settings = flags.read_settings(args, log_level="warning")
    say(f"The index {INDEX} holds {len(file)} short news stories, all of them model-written fiction.")
    with documents.embedded_engine(file, INDEX, "english") as engine:
        return serve.keep_serving(replace(settings, upstream=(engine,)), functools.partial(_show, args.open))


def _show(open_browser: bool, url: str) -> None:
    from es_cluster.client import connect

    proxy = Upstream(connect(url), url)
    body = {
        "size": 0,
        "query": {"multi_match": {"query": QUERY, "fields": ["title", "text"]}},
        "ext": {"clustering": {}},
    }
    say()
    say("A search for ", (QUERY, "bold"), ":")
    report.show(proxy, INDEX, proxy.json("POST", [INDEX, "_search"], body), titles=2)
    explorer = f"{url}{serve.EXPLORER}#q={QUERY}"
    say()
    say("Explorer: ", (explorer, "bold cyan"), "  Try strike, mercury, or fire as events.")
    ask = """-H 'Content-Type: application/json' -d '{"size": 0, "ext": {"clustering": {}}}'"""
    say("API:      ", f"curl '{url}/{INDEX}/_search?q=mercury&pretty' {ask}")
    say(("Ctrl-C stops it.", "dim"))
    if open_browser:
        import webbrowser

        webbrowser.open(explorer)
