"""Declaring commands, and the flags that stand for settings."""

import argparse
import functools
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

import msgspec

from es_cluster import settings
from es_cluster.settings import Settings

SETTINGS = {field.name: field for field in msgspec.structs.fields(Settings) if field.name != "rules"}
_METAVARS = {
    "upstream": "URL",
    "host": "HOST",
    "word_vectors": "MODEL",
    "encoder": "MODEL",
    "publish_address": "HOST:PORT",
}


def add_command(commands: Any, name: str, description: str, examples: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=description.partition("\n")[0],
        description=description,
        epilog="examples:\n" + textwrap.indent(textwrap.dedent(examples).strip(), "  "),
        formatter_class=functools.partial(argparse.RawDescriptionHelpFormatter, max_help_position=30),
        allow_abbrev=False,
    )
    parser.set_defaults(command=parser)
    return parser


def add_settings(group: Any, names: Iterable[str]) -> None:
    """A flag for each setting, described as the setting is. `config` stands for the config file."""
    for name in names:
        if name == "config":
            group.add_argument("--config", type=Path, metavar="FILE", help="A TOML file of settings and rules.")
            continue
        field = SETTINGS[name]
        kind, *notes = get_args(field.type)
        meaning = next(note.description for note in notes if note.description).replace("%", "%%")
        flag = "--" + name.replace("_", "-")
        if kind is bool:
            group.add_argument(flag, action="store_const", const=True, help=meaning)
            continue
        choices = [choice for choice in get_args(kind) if isinstance(choice, str)]
        metavar = "|".join(choices) or _METAVARS.get(name, "FILE" if kind == str | None else "N")
        group.add_argument(
            flag, metavar=metavar, help=meaning + (f" Default: {field.default}." if field.default else "")
        )


def read_settings(args: argparse.Namespace, **given: object) -> Settings:
    flags = {name: getattr(args, name, None) for name in SETTINGS}
    return settings.load(flags | given, getattr(args, "config", None))


def count(text: str) -> int:
    """An argparse type: a whole number that is not negative."""
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)
