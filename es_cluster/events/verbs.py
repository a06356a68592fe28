"""Which verbs tell of the same action (Zhao et al., section 4.1.2)."""

import numpy as np

from es_cluster.compiled import Bools, Ints
from es_cluster.events.arrays import best_of
from es_cluster.graph.similarity import add_products
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import pair_ids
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
    starts = np.flatnonzero(corpus.tokens.gap >= SENTENCE)
    # Two verbs of one clause have the same nouns around them, and are no more alike for it.
    kept = starts.searchsorted(before, "right") == starts.searchsorted(after, "right")
    kept &= np.diff(after, append=-1) != 0
    pair, action = pair_ids(concept[before[kept]], concept[after[kept]])[0], concept[at[kept]]
    cell, first = pair_ids(pair, action)
    pair, action = pair[first], action[first]
    n_verbs = np.bincount(pair)[pair]
    value = (1 + np.log(np.bincount(cell))) * np.log(_MOST_VERBS / np.minimum(n_verbs, _MOST_VERBS))
    value /= np.sqrt(np.bincount(action, value**2).clip(1e-12))[action]

    shared = np.flatnonzero((n_verbs > 1) & (value > 0))
    shared = shared[np.bincount(action[shared])[action[shared]] >= _FEWEST_PAIRS]
    if not len(shared):
        return read_as
    shared = shared[np.argsort(pair[shared], kind="stable")]
    verbs, column = np.unique(action[shared], return_inverse=True)
    ends = np.flatnonzero(np.diff(pair[shared], prepend=-1, append=-1)).astype(np.int32)
    cosine, n_shared = np.zeros((2, len(verbs), len(verbs)), np.float32)
    add_products(cosine, value[shared].astype(np.float32), column.astype(np.int32), ends)
    add_products(n_shared, np.ones(len(shared), np.float32), column.astype(np.int32), ends)
    a, b = np.nonzero((cosine >= _LEAST_COSINE) & (n_shared >= _FEWEST_PAIRS))
    best = best_of(a, cosine[a, b], len(verbs))
    nearest = read_as.copy()
    nearest[verbs[best >= 0]] = verbs[b[best[best >= 0]]]
    return np.where(nearest[nearest] == read_as, np.minimum(nearest, read_as), read_as)
