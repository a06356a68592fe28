"""The `es-cluster` command.

Each command is a module with a docstring, `EXAMPLES`, `declare(parser)` and `run(args)`. All of them are imported for
`--help`, so they import nothing heavy until they run.
"""

import argparse
import difflib
import io
import os
import re
import sys
from collections.abc import Sequence

from es_cluster import __version__
from es_cluster.cli import collection, demo, doctor, evaluate, kibana, load, paper, search, serve, topics
from es_cluster.cli.flags import add_command
from es_cluster.cli.terminal import Exit, Stop, complain
from es_cluster.files import FileError
from es_cluster.options import OptionError
from es_cluster.settings import SettingsError

COMMANDS = (demo, serve, search, topics, load, doctor, kibana, evaluate, paper, collection)

_EPILOG = """examples:
  es-cluster demo
  es-cluster serve --upstream http://localhost:9200
  es-cluster search "oil spill" --file stories.csv
  es-cluster COMMAND --help

exit codes:
  0 done   1 failed, wholly or in part   2 wrong flag, option or file   3 upstream unreachable, or login refused"""


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack the documents' script
    parser = build_parser()
    args, unknown = parser.parse_known_args(argv)
    if unknown:
        command = getattr(args, "command", parser)
        command.error(f"unrecognized argument: {unknown[0]}{_advice(unknown[0], command, 'query' in args)}")
    if "run" not in args:
        parser.print_help(sys.stderr)
        return Exit.WRONG_INPUT
    try:
        code: int = args.run(args)
        sys.stdout.flush()
        return code
    except (Stop, FileError, OptionError, SettingsError) as error:
        complain("error", str(error))
        return error.code if isinstance(error, Stop) else Exit.WRONG_INPUT
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.DONE


def _advice(unknown: str, command: argparse.ArgumentParser, takes_query: bool) -> str:
    if not unknown.startswith("--"):
        return "; if it is part of the query, put the whole query in quotes" if takes_query else ""
    flags = re.findall(r"--[\w-]+", command.format_help())
    return "".join(f"; did you mean {near}?" for near in difflib.get_close_matches(unknown, flags, n=1, cutoff=0.7))


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="es-cluster",
        description="Named clusters, events and better queries for Elasticsearch and OpenSearch searches.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"es-cluster {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in COMMANDS:
        command = add_command(commands, module.__name__.rpartition(".")[2], module.__doc__ or "", module.EXAMPLES)
        module.declare(command)
        command.set_defaults(run=module.run)
    return parser
