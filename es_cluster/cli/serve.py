"""Run the proxy in front of a cluster, or over a file.

Each setting comes from its flag, else a variable such as ES_CLUSTER_PORT, else the config file."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from es_cluster.cli import documents, flags
from es_cluster.cli.terminal import Exit, Stop, counted, say
from es_cluster.settings import Settings

EXAMPLES = """
    es-cluster serve --upstream http://localhost:9200
    es-cluster serve --upstream https://es1:9200,https://es2:9200 --upstream-ca ca.pem --host 0.0.0.0
    es-cluster serve --file stories.csv --index news --analyzer english
"""
EXPLORER = "/_es_cluster/ui"
_FIRST_START = "The first start on a machine downloads a model and compiles code. Until then, searches get no clusters."
_USUAL = ("host", "port", "workers", "word_vectors", "encoder", "config")


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s (--upstream URL | --file DOCS) [options]"
    source = parser.add_mutually_exclusive_group()
    flags.add_settings(source, ["upstream"])
    source.add_argument("--file", type=Path, metavar="DOCS", help="Serve this file on the embedded engine.")
    parser.add_argument("--index", metavar="NAME", help="The index that the file appears as. Default: its name.")
    flags.add_settings(parser, _USUAL)
    rest = [name for name in flags.SETTINGS if name not in ("upstream", *_USUAL)]
    flags.add_settings(parser.add_argument_group("further settings"), rest)
    documents.declare(parser)


def run(args: argparse.Namespace) -> Exit:
    settings = flags.read_settings(args)
    if not args.file:
        if args.index:
            raise Stop("--index names the index of --file; in front of a cluster, the proxy serves every index")
        if not settings.upstream:
            raise Stop("give --upstream URL or --file DOCS, or try `es-cluster demo`")
        documents.warn_of_unused_flags(args)
        return keep_serving(settings, lambda url: _announce(url, ", ".join(settings.upstream)))
    name = documents.index_name(args.index, args.file)
    file = documents.read(args.file, args)
    with documents.embedded_engine(file, name, args.analyzer) as engine:
        what = f"{counted(len(file), 'document')} as the index {name}"
        return keep_serving(replace(settings, upstream=(engine,)), lambda url: _announce(url, what))


def keep_serving(settings: Settings, ready: Callable[[str], None]) -> Exit:
    """Run the proxy until it is told to stop. `ready` gets its URL, and may send it requests."""
    from es_cluster import proxy

    if sys.stderr.isatty():  # elsewhere it is a log of JSON lines
        say((_FIRST_START, "dim"), stderr=True)
    proxy.serve(settings, ready)
    return Exit.DONE


def _announce(url: str, what: str) -> None:
    say(f"Serving {what} at ", (url, "bold"))
    say("Explorer: ", (url + EXPLORER, "bold cyan"))
