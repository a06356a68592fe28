"""Which verbs tell of the same action (Zhao et al., section 4.1.2). Only `preset: "paper"` asks."""

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Bools, Ints
from es_cluster.events.arrays import best_of
from es_cluster.events.tuning import Tuning
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import pair_ids
from es_cluster.text.tokens import SENTENCE

_FEWEST_PAIRS = 2  # one shared pair is chance: "police arrested the man", "police shot the man"
_MOST_VERBS = 50  # around one pair of nouns; a pair that takes any verb says nothing, and costs their square


def by_noun_pairs(corpus: Corpus, concept: Ints, verb: Bools, noun: Bools, tuning: Tuning) -> Ints:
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

    shared = (n_verbs > 1) & (value > 0)
    contexts = sp.csr_array((value[shared], (action[shared], pair[shared])), (len(read_as), len(pair)))
    held = contexts.sign()
    cosines = (contexts @ contexts.T).multiply(held @ held.T >= _FEWEST_PAIRS).tocoo()
    a, b = cosines.coords
    best = best_of(a, cosines.data * ((cosines.data >= tuning.verb_cosine) & (a != b)), len(read_as))
    nearest = np.where(best >= 0, np.append(b, 0)[best], read_as)
    return np.where(nearest[nearest] == read_as, np.minimum(nearest, read_as), read_as)
