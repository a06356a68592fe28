"""A request that had to compile code would overrun its deadline, so `warm_up` must leave nothing to compile."""

import json
import subprocess
import sys

from numba.core.dispatcher import Dispatcher

import es_cluster
from es_cluster import api, files
from es_cluster.documents import read_document
from es_cluster.options import ClusterOptions
from tests.text.test_languages import TEXTS
from tests.topics.lists import dividend_notices, log_lines, random_words, tickets


def signatures():
    modules = [module for name, module in sys.modules.items() if name.startswith("es_cluster.")]
    functions = [value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)]
    return {
        f"{function.__module__}.{function.__name__}{types}" for function in functions for types in function.signatures
    }


def late_signatures():
    resources = api.settle()
    api.warm_up(resources)
    warm = signatures()
    sample = [json.loads(line) for line in files.SAMPLE.read_text("utf-8").splitlines()]
    lists = [sample, [story | {"vector": [n % 3, 1]} for n, story in enumerate(sample)], dividend_notices(), sample[:1]]
    lists += [log_lines()[0], tickets(signed=True)[0], "|".join(TEXTS.values()).split("|"), TEXTS["zh"].split("|"), []]
    lists += [[line for seed in range(4) for line in random_words(seed)]]
    for documents in lists:
        for method in ("topics", "events"):
            es_cluster.cluster(documents, "fire", method=method)
        es_cluster.expand("fire", documents)
    for options in (
        {"context": "country"},
        {"context": "Port Avel, Harnby", "levels": 2, "overlap": True},
        {"context": "flood strike", "method": "events", "linkage": "single", "max_clusters": 5},
        {"similarity": "cooccurrence", "assignment": "smooth", "granularity": "coarse"},
        {"similarity": "vectors", "granularity": "fine", "max_clusters": 5},
        {"synonyms": [["fire", "blaze"]], "stop_words": ["town"], "exclude_labels": ["jaguar"]},
        {"preset": "paper"},
    ):
        es_cluster.cluster(sample, **options)
    api.start_clustering(
        [read_document({"t": text}, [("t", 1)]) for text in log_lines()[0]], ClusterOptions(), resources
    )
    return sorted(signatures() - warm)


def test_warm_up_loads_all_compiled_code():
    program = "from tests.test_warm_up import late_signatures; print(*late_signatures(), sep='\\n')"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "\n"
