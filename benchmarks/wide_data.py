"""The files and indices that `benchmarks.wide` works on."""

import contextlib
import itertools
import random
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from es_cluster.evaluation.datasets import Doc, HitList, read_lines
from tests.support.fixtures import index_name
from tests.support.http import call

COMMAND = [sys.executable, "-m", "es_cluster"]


def stories(folder):
    return [doc.record() for doc in read_lines(folder / "reuters21578", "docs", Doc)]


def distinct(folder):
    """The documents of a set of hit lists, each once."""
    docs = (doc for hits in read_lines(folder, "topics", HitList) for doc in hits.docs)
    return list({doc.id: {"title": doc.title, "text": doc.text} for doc in docs}.values())


def multiplied(records, count):
    """`count` stories made from these. Plain copies would be folded into one, and be too quick to cluster.

    Each later round is a year on, and swaps half of a story's paragraphs for those of another story.
    """
    draw = random.Random(0)
    yield from records[:count]
    for number in range(len(records), count):
        years, position = divmod(number, len(records))
        story, others = records[position], itertools.cycle(draw.choice(records)["text"].split("\n"))
        paragraphs = [draw.choice((own, next(others))) for own in story["text"].split("\n")]
        date = datetime.fromisoformat(story["date"]) + timedelta(days=365 * years)
        yield story | {"text": "\n".join(paragraphs), "date": date.isoformat()}


@contextlib.contextmanager
def saved(records):
    """A temporary file of JSON Lines."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "news.jsonl")
        with path.open("wb") as file:
            file.writelines(msgspec.json.encode(record) + b"\n" for record in records)
        yield path


def load_command(upstream, name, path):
    return [*COMMAND, "load", path, "--upstream", upstream, "--index", name, "--replace"]


def _load(upstream, name, records):
    with saved(records) as path:
        subprocess.run(load_command(upstream, name, path), check=True, stdout=subprocess.DEVNULL)


@contextlib.contextmanager
def scratch_index(upstream, records=None):
    """The name of an index, which is deleted afterwards. Without records, it is not made yet."""
    name = index_name()
    try:
        if records:
            _load(upstream, name, records)
        yield name
    finally:
        call(upstream, "DELETE", f"/{name}")


def kept_index(upstream, records, count):
    """An index of `count` stories, which stays for the next run."""
    name = f"es-cluster-test-stories-{count}"
    if call(upstream, "GET", f"/{name}/_count").json.get("count") != count:
        print(f"Making the index {name}; it is left in place", file=sys.stderr)
        _load(upstream, name, multiplied(records, count))
    return name
