"""Finds documents that are near copies of an earlier one."""

import numpy as np

from es_cluster.compiled import Ints, compiled
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number
from es_cluster.text.rows import Rows

_BANDS, _ROWS = 4, 3  # MinHash: copies that share 0.8 of their terms meet in some band 94 times in 100
_SHARED = 0.8
_MIXERS = np.random.default_rng(0).integers(1 << 62, size=_BANDS * _ROWS) * 2 + 1


def originals(corpus: Corpus) -> Ints:
    """For each document, the first one with nearly the same terms: itself, unless it is a copy."""
    counts = Rows.summing(corpus.doc, corpus.term, corpus.weight, (corpus.n_docs, corpus.n_stems))
    bands, first = number(_signatures(counts.indices, counts.indptr, corpus.keys, _MIXERS).ravel())
    return _verify(counts.indices, counts.indptr, (first[bands] // _BANDS).reshape(-1, _BANDS), corpus.n_stems)


@compiled
def _signatures(indices: Ints, indptr: Ints, keys: Ints, mixers: Ints) -> Ints:
    signatures = np.zeros((len(indptr) - 1, _BANDS), np.int64)
    least = np.empty(len(mixers), np.int64)
    for doc in range(len(signatures)):
        least[:] = 1 << 62
        for cell in range(indptr[doc], indptr[doc + 1]):
            key = keys[indices[cell]]
            for i in range(len(mixers)):
                least[i] = min(least[i], key * mixers[i])
        for i in range(len(mixers)):
            signatures[doc, i // _ROWS] ^= least[i]
    return signatures


@compiled
def _verify(indices: Ints, indptr: Ints, candidates: Ints, n_terms: int) -> Ints:
    original = np.arange(len(candidates), dtype=np.int32)
    holder = np.full(n_terms, -1, np.int32)
    for doc in range(len(candidates)):
        for candidate in candidates[doc]:
            other = original[candidate]
            if other >= doc:
                continue
            for cell in range(indptr[doc], indptr[doc + 1]):
                holder[indices[cell]] = doc
            shared = 0
            for cell in range(indptr[other], indptr[other + 1]):
                shared += holder[indices[cell]] == doc
            either = indptr[doc + 1] - indptr[doc] + indptr[other + 1] - indptr[other] - shared
            if shared and shared >= _SHARED * either:
                original[doc] = other
                break
    return original
