"""Finds documents that are near copies of an earlier one."""

import numpy as np

from es_cluster.compiled import Ints, compiled
from es_cluster.text.numbering import number
from es_cluster.text.rows import Rows, cells
from es_cluster.text.terms import Terms

_BANDS, _ROWS = 4, 3  # MinHash: copies that share 0.8 of their terms meet in some band 94 times in 100
_SHARED = 0.8
_LANES = 16  # hashes worked out at once; those past the bands are spare
_MIXERS = np.random.default_rng(0).integers(1 << 30, size=_LANES, dtype=np.int32) * 2 + 1


def originals(terms: Terms) -> Ints:
    """For each document, the first one with nearly the same words: itself, unless it is a copy."""
    return _verify(terms.rows, terms.corpus.n_stems, *number(_signatures(terms.rows, terms.corpus.keys, _MIXERS)))


@compiled
def _signatures(rows: Rows, keys: Ints, mixers: Ints) -> Ints:
    """_BANDS for each document in turn."""
    signatures, least = np.zeros(rows.shape[0] * _BANDS, np.int64), np.empty(len(mixers), np.int32)
    for doc in range(rows.shape[0]):
        least[:] = 2**31 - 1
        for cell in cells(rows.indptr, doc):
            column = rows.indices[cell]
            key = np.int32(keys[column if column < len(keys) else rows.indices[rows.indptr[doc]]])  # pairs add nothing
            for i in range(len(mixers)):
                least[i] = min(least[i], np.int32(key * mixers[i]))
        for i in range(_BANDS * _ROWS):
            signatures[doc * _BANDS + i // _ROWS] ^= np.int64(least[i]) << 16 * (i % _ROWS)
    return signatures


@compiled
def _verify(rows: Rows, n_stems: int, band: Ints, first: Ints) -> Ints:
    indices, indptr = rows.indices, rows.indptr
    original, holder = np.empty(rows.shape[0], np.int64), np.full(rows.shape[1], -1, np.int32)
    for doc in range(len(original)):
        original[doc] = doc
        for i in range(doc * _BANDS, (doc + 1) * _BANDS):
            other = original[first[band[i]] // _BANDS]
            if other >= doc:
                continue
            shared = either = 0
            for cell in cells(indptr, doc):
                holder[indices[cell]] = doc
                either += indices[cell] < n_stems
            for cell in cells(indptr, other):
                shared += (indices[cell] < n_stems) & (holder[indices[cell]] == doc)
                either += (indices[cell] < n_stems) & (holder[indices[cell]] != doc)
            if shared and shared >= _SHARED * either:
                original[doc] = other
                break
    return original
