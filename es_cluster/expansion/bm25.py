"""Okapi BM25, in Lucene's form."""

import numpy as np

from es_cluster.arrays import Floats, Ints

_K1 = 2.0  # Lucene has 1.2, but a word in a title counts twice here
_B = 0.75


def rarity(df: Floats | Ints, total: int) -> Floats:
    """The inverse document frequency of terms that `df` of `total` documents hold."""
    idf: Floats = np.log1p((np.maximum(total - df, 0) + 0.5) / (df + 0.5))
    return idf


def saturate(counts: Floats, lengths: Floats) -> Floats:
    """Documents by terms: counts turned into the share of each term's idf that the document earns."""
    earned: Floats = counts / (counts + _K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1e-9))[:, None])
    return earned
