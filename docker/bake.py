"""Prepares an install for the image: downloads the model, compiles the loops, writes bytecode and copies the sample."""

import importlib
import pkgutil
import shutil
import sys
from pathlib import Path

import es_cluster
from es_cluster import api, cli, files


def main(prefix: Path) -> int:
    resources = api.settle()
    if not resources.encoder_folder:  # the same files give the word vectors
        sys.exit(resources.encoder_problem)
    if not Path(resources.encoder_folder).resolve().is_relative_to(prefix.resolve()):
        sys.exit(f"set HF_HOME to a folder in {prefix}: the model in {resources.encoder_folder} is outside the image")
    api.warm_up(resources)
    for module in pkgutil.walk_packages(es_cluster.__path__, "es_cluster."):
        importlib.import_module(module.name)
    sample = shutil.copy(files.SAMPLE, prefix / "sample.jsonl")
    return cli.main(["search", "mercury", "--file", str(sample), "--titles", "0"])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
