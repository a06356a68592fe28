"""Times and scores clustering by meaning beside BERTopic's pipeline and EVoC, on one core.

    python -m benchmarks.meaning DATA_DIR

DATA_DIR holds `banking77` and `stackoverflow`. The peers get the same model, run in batches sorted by length, which is
its quickest way. BERTopic's pipeline is UMAP and then HDBSCAN, with BERTopic's default settings. The peers make no
labels. All sides are warmed first, and our cache of vectors is emptied before each list.
"""

import os

os.environ["NUMBA_NUM_THREADS"] = "1"

import argparse
import time
from pathlib import Path
from statistics import fmean

import numpy as np
import onnxruntime
from evoc import EVoC
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer, Truncation
from umap import UMAP

import es_cluster
from benchmarks.quality import head, row
from es_cluster import api
from es_cluster.evaluation.datasets import Doc, HitList, read_lines
from es_cluster.text.encoder import encoder
from es_cluster.text.models import ONNX, TOKENIZER, first_present
from es_cluster.text.vectors import unit


def batch_encoder(folder):
    tokenizer = Tokenizer.from_file(str(Path(folder, TOKENIZER)))
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=64)
    tokenise, options = tokenizer.compile().encode, onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(first_present(folder, ONNX), options)

    def encode(texts):
        pieces = [tokenise(text).ids for text in texts]
        vectors = np.zeros((len(texts), 384), np.float32)
        for batch in np.array_split(np.argsort(list(map(len, pieces))), -(-len(texts) // 32)):
            longest = len(pieces[batch[-1]])
            ids = np.array([[*pieces[text], *[0] * (longest - len(pieces[text]))] for text in batch])
            mask = (ids > 0).astype(np.int64)
            tokens = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
            vectors[batch] = (tokens * mask[..., None]).sum(1)
        return unit(vectors)

    return encode


def ours(texts):
    encoder(api.named_resources()).forget()
    numbers = {None: -1}
    return [numbers.setdefault(label, len(numbers)) for label in es_cluster.cluster(texts, reading="meaning").labels]


def bertopic(vectors):
    points = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0).fit_transform(vectors)
    return HDBSCAN(min_cluster_size=10, copy=True).fit_predict(points)


def evoc(vectors):
    return EVoC(random_state=0).fit_predict(vectors)


def timed(function, given):
    before = time.process_time()
    return function(given), time.process_time() - before


def measure(docs, encode):
    """The ARI and the seconds of each side. A document that is left out is a cluster by itself."""
    texts = [f"{doc.title} {doc.text}".strip() for doc in docs]
    vectors, encoding = timed(encode, texts)
    cells = []
    for (groups, seconds), before in (
        (timed(ours, texts), 0),
        (timed(bertopic, vectors), encoding),
        (timed(evoc, vectors), encoding),
    ):
        groups = [group if group >= 0 else -1 - doc for doc, group in enumerate(groups)]
        cells += [adjusted_rand_score([doc.labels[0] for doc in docs], groups), before + seconds]
    return cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DATA_DIR")
    folder = parser.parse_args().folder
    encode = batch_encoder(api.named_resources().encoder_folder)
    with threadpool_limits(1):
        spare = list(read_lines(folder / "stackoverflow", "docs", Doc))[-5_000:]
        measure(spare[:200], encode), measure(spare, encode)  # UMAP takes another path on long lists
        head("Lists", "Ours: ARI", "s", "BERTopic: ARI", "s", "EVoC: ARI", "s")
        for name in ("banking77", "stackoverflow"):
            lists = [measure(hits.docs, encode) for hits in read_lines(folder / name, "topics", HitList)]
            row(name, *map(fmean, zip(*lists, strict=True)))
            row(f"{name}, 10,000", *measure(list(read_lines(folder / name, "docs", Doc))[:10_000], encode))


if __name__ == "__main__":
    main()
