"""Which verbs tell of the same action (Zhao et al., section 4.1.2)."""

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Bools, Ints
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number
from es_cluster.text.tokens import SENTENCE

_LEAST_COSINE = 0.4
_FEWEST_PAIRS = 2  # one shared pair is chance: "police arrested the man", "police shot the man"
_MOST_VERBS = 50  # around one pair of nouns; a pair that takes any verb says nothing, and costs their square


def by_noun_pairs(corpus: Corpus, concept: Ints, verb: Bools, noun: Bools) -> Ints:
    """By concept, the one that it is read as: itself, or a verb that stands between the same nouns.

    A verb's context is a tf-idf vector over the pairs (noun before, noun after). Only two verbs that are each other's
    nearest are joined, so that no chain leads from "wound" to "sentence".
    """
    read_as = np.arange(concept.max(initial=-1) + 1)
    nouns, at = np.flatnonzero(noun), np.flatnonzero(verb)
    following = np.searchsorted(nouns, at)
    inside = (following > 0) & (following < len(nouns))
    at, before, after = at[inside], nouns[following[inside] - 1], nouns[following[inside]]
    sentence = np.cumsum(corpus.tokens.gap >= SENTENCE)
    # Two verbs of one clause have the same nouns around them, and are no more alike for it.
    kept = (sentence[before] == sentence[after]) & (np.diff(after, append=-1) != 0)
    if not kept.any():
        return read_as
    pair, _ = number(concept[before[kept]].astype(np.int64) << 32 | concept[after[kept]])
    contexts = sp.csr_array((np.ones(len(pair)), (concept[at[kept]], pair)), shape=(len(read_as), pair.max() + 1))
    n_verbs = np.bincount(contexts.indices)[contexts.indices]
    contexts.data = (1 + np.log(contexts.data)) * np.log(_MOST_VERBS / np.minimum(n_verbs, _MOST_VERBS))
    contexts.eliminate_zeros()
    length = np.sqrt(contexts.power(2).sum(axis=1))
    held = contexts.sign()
    products = (contexts @ contexts.T).multiply(held @ held.T >= _FEWEST_PAIRS).tocoo()
    a, b = products.coords
    cosine = np.where(a == b, 0, products.data / (length[a] * length[b]))
    order = np.argsort(cosine, kind="stable")
    order = order[cosine[order] >= _LEAST_COSINE]
    nearest = read_as.copy()
    nearest[a[order]] = b[order]  # the last written is the closest
    return np.where(nearest[nearest] == read_as, np.minimum(nearest, read_as), read_as)
