"""Readies an install for an image: word vectors, compiled loops, bytecode for what is imported, and the sample."""

import importlib
import pkgutil
import shutil
import sys
from pathlib import Path

from safetensors.numpy import load_file, save

import es_cluster
from es_cluster import api, cli, files


def keep_only_the_table(model: Path) -> None:
    """Half of the model is a network that is never run. The file stays where the hub's client finds it by name."""
    tensors = load_file(model)
    model.write_bytes(save({name: tensors[name] for name in tensors if name.endswith("word_embeddings.weight")}))


def main(prefix: Path) -> int:
    resources = api.settle()
    if not resources.vectors_folder:
        sys.exit(resources.vectors_problem)
    model = Path(resources.vectors_folder, "model.safetensors")
    if not model.resolve().is_relative_to(prefix.resolve()):
        sys.exit(f"set HF_HOME to a folder in {prefix}: the model in {model.parent} may be in other use")
    keep_only_the_table(model)
    api.warm_up(resources)
    for module in pkgutil.walk_packages(es_cluster.__path__, "es_cluster."):
        importlib.import_module(module.name)
    sample = shutil.copy(files.SAMPLE, prefix / "sample.jsonl")
    return cli.main(["search", "mercury", "--file", str(sample), "--titles", "0"])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
