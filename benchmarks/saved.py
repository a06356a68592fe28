"""Saved topics: how well they label unseen documents, how learning scales, and how fast an index is tagged.

python benchmarks/saved.py quality DATA
python benchmarks/saved.py learn DATA [DOCUMENTS]
python benchmarks/saved.py load DATA URL DOCUMENTS, and then: tag DATA URL SLICES

DATA has the folders banking77, stackoverflow and headlines, each with a labelled docs.jsonl.gz.
"""

import gzip
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from elasticsearch.helpers import bulk
from sklearn.metrics import adjusted_rand_score

import es_cluster
from es_cluster.client import connect

CASES = [("banking77", 20, "auto"), ("banking77", 20, "words"), ("banking77", 70, "auto")]
CASES += [("stackoverflow", 15, "auto"), ("stackoverflow", 15, "words"), ("headlines", 40, "auto")]
SEEDS = (201, 202, 203, 204)  # none of which the defaults were fitted on
INDEX = "es-cluster-benchmark-tag"


def read(data, name):
    with gzip.open(Path(data, name, "docs.jsonl.gz"), "rt") as lines:
        return [((one["title"] + one["text"]), one["labels"][0]) for one in map(json.loads, lines)]


def ari(documents, labels):
    """A document with no topic is a cluster by itself."""
    return adjusted_rand_score([subject for _, subject in documents], [x or f"#{n}" for n, x in enumerate(labels)])


def texts(documents):
    return [text for text, _ in documents]


def trial(documents, n_subjects, reading, seed):
    dice = random.Random(seed)
    documents = dice.sample(documents, len(documents))
    subjects = sorted(subject for subject, size in Counter(subject for _, subject in documents).items() if size >= 40)
    dice.shuffle(subjects)
    known = [one for one in documents if one[1] in subjects[:n_subjects]]
    size = min(len(known) // 2, 3_000)
    first, later = known[:size], known[size : size + 1_500]
    new = [one for subject in subjects[n_subjects:][:5] for one in [d for d in documents if d[1] == subject][:60]]

    topics = es_cluster.learn(texts(first), reading=reading)
    updated = topics.update(texts(later + new))
    own, unseen = topics.assign(texts(first)), topics.assign(texts(later))
    return {
        "topics": len(topics),
        "ARI learnt": ari(first, own),
        "ARI unseen": ari(later, unseen),
        "None, known": unseen.count(None) / len(later),
        "None, new": topics.assign(texts(new)).count(None) / len(new),
        "kept": np.mean([a == b for a, b in zip(own, updated.assign(texts(first)), strict=True)]),
        "added": len(updated) - len(topics),
        "new in added": np.mean([label in updated.labels[len(topics) :] for label in updated.assign(texts(new))]),
        "added for nothing": len(topics.update(texts(later))) - len(topics),
    }


def quality(data):
    for name, n_subjects, reading in CASES:
        trials = [trial(read(data, name)[:10_000], n_subjects, reading, seed) for seed in SEEDS]
        means = (f"{key} {np.mean([one[key] for one in trials]):.3f}" for key in trials[0])
        print(name, n_subjects, reading, "|", " | ".join(means), flush=True)


def many(data, count):
    """Real messages, each made distinct by a ticket number."""
    some = texts(read(data, "banking77"))
    return (f"{some[number * 7919 % len(some)]} #{number}" for number in range(count))


def learn(data, count=1_000_000):
    began = time.process_time()
    topics = es_cluster.learn(many(data, int(count)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{count} documents: {len(topics)} topics, {time.process_time() - began:.1f} CPU s, {peak} MB at most")


def load(data, url, count):
    client = connect(url)
    client.options(ignore_status=404).indices.delete(index=INDEX)
    client.indices.create(index=INDEX, settings={"number_of_shards": 2, "number_of_replicas": 0})
    bulk(client, ({"text": text} for text in many(data, int(count))), index=INDEX, chunk_size=5_000)
    client.indices.refresh(index=INDEX)


def tag(data, url, slices):
    """By words, so that the time is that of tagging and not of the encoder. Each number of slices has its own field."""
    with tempfile.TemporaryDirectory() as folder:
        es_cluster.learn(many(data, 3_000), reading="words", fields=["text"]).save(path := Path(folder, "topics.json"))
        command = [sys.executable, "-m", "es_cluster", "topics", "tag", path, "--upstream", url, "--index", INDEX]
        command += ["--field", f"topic_{slices}", "--slice"]
        began = time.perf_counter()
        running = [subprocess.Popen([*command, f"{part}/{slices}"]) for part in range(1, int(slices) + 1)]
        assert not any([process.wait() for process in running])  # noqa: C419
        print(f"{slices} slices: {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    {"quality": quality, "learn": learn, "load": load, "tag": tag}[sys.argv[1]](*sys.argv[2:])
