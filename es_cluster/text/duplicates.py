"""Finds documents that are near copies of an earlier one."""

import numpy as np

from es_cluster.arrays import Ints
from es_cluster.kernels.sets import jaccard, min_hashes
from es_cluster.text.numbering import number
from es_cluster.text.terms import Terms

_SHARED = 0.8  # of their words
# MinHash: two documents are compared if all the hashes of some band agree, as 94 in 100 of the least alike copies do.
_BANDS, _HASHES = 4, 3
_MULTIPLIERS = np.random.default_rng(0).integers(1 << 30, size=16, dtype=np.int32) * 2 + 1  # 16 are as quick as 12
_SIGNATURES = np.zeros((len(_MULTIPLIERS), _BANDS), np.int64)  # mixes each band's hashes into one number
_SIGNATURES[: _BANDS * _HASHES] = np.kron(np.eye(_BANDS, dtype=np.int64), 1 << 16 * np.arange(_HASHES)[:, None])


def originals(terms: Terms) -> Ints:
    """For each document, the first one with nearly the same words: itself, unless it is a copy."""
    counts, keys = terms.counts, terms.corpus.keys
    band, first = number((min_hashes(counts.indptr, counts.indices, keys, _MULTIPLIERS) @ _SIGNATURES).ravel())
    doc, other = np.arange(len(band)) // _BANDS, first.take(band).astype(np.int64) // _BANDS
    doc, other = doc[other < doc], other[other < doc]
    copy = jaccard(counts.indptr, counts.indices, len(keys), doc, other) >= _SHARED
    original = np.arange(terms.corpus.n_docs)
    np.minimum.at(original, doc[copy], other[copy])
    while (original != (earlier := original.take(original))).any():
        original = earlier
    return original
