"""Parts what differs in one token only, where that token is the point: Pixel 7 and Pixel 8, C++ and C#."""

import numpy as np

from es_cluster.compiled import Ints
from es_cluster.text import lexicon
from es_cluster.text.numbering import number
from es_cluster.text.terms import SHORT, Terms
from es_cluster.text.tokens import LOWER, SPACE

_FEWEST, _LEAST_SHARE, _JOINT_SHARE = 3, 0.15, 0.75


def split_rivals(terms: Terms, group: Ints) -> Ints:
    """Split each group in which nearly every member names exactly one of a few models or versions."""
    if terms.length > SHORT:  # in longer text a model number is a detail
        return group
    corpus, tokens = terms.corpus, terms.corpus.tokens
    after_word = np.append(False, corpus.term[:-1] >= 0) & (tokens.gap == SPACE)
    before = np.append(0, corpus.stem[:-1]).astype(np.int64)
    named = np.bincount(corpus.stem, tokens.case != LOWER) > 0
    numbered = (corpus.kind == lexicon.NUMBER) & after_word & named[before] & (tokens.end - tokens.start != 4)
    at = np.flatnonzero((numbered | ((corpus.kind == lexicon.CODE) & named[corpus.stem])) & (group[corpus.doc] >= 0))
    model = number(np.where(numbered[at], before[at] + 1, 0) << 32 | corpus.stem[at])[0]
    doc, group = corpus.doc[at], group.copy()
    owner = group[doc]
    for candidate in np.flatnonzero(np.bincount(owner) >= 2 * _FEWEST):
        size = np.count_nonzero(group == candidate)
        pairs = np.unique(np.stack([doc, model])[:, owner == candidate], axis=1)
        holders = np.bincount(pairs[1])
        rivals, taken = [], np.zeros(len(group), bool)
        for rival in np.argsort(-holders, kind="stable"):
            docs = pairs[0, pairs[1] == rival]
            if len(docs) < max(_FEWEST, _LEAST_SHARE * size):
                break
            if len(docs) < (1 - _LEAST_SHARE) * size and taken[docs].mean() < 0.1:
                rivals.append(docs)
                taken[docs] = True
        if len(rivals) > 1 and taken.sum() >= _JOINT_SHARE * size:
            for docs in rivals:
                group[docs] = group.max() + 1
    return group
