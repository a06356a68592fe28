"""Readies an install for an image: fetches the word vectors, compiles the hot loops, and copies out the sample."""

import shutil
import sys
from pathlib import Path

from es_cluster import api, files

resources = api.settle()
if resources.vectors_problem:
    sys.exit(resources.vectors_problem)
api.warm_up(resources)
shutil.copy(files.SAMPLE, Path(sys.argv[1], "sample.jsonl"))
