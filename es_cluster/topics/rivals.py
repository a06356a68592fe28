"""Parts what differs in one token only, where that token is the point: Pixel 7 and Pixel 8, C++ and C#."""

import numpy as np

from es_cluster.compiled import Ints
from es_cluster.text import lexicon
from es_cluster.text.numbering import number, spread
from es_cluster.text.terms import SHORT, Terms
from es_cluster.text.tokens import LOWER, SPACE

_FEWEST = 3  # documents that name a model; among titles, one fewer
_MOST_MODELS = 8  # in a family; more are serial numbers
_PROSE = 0.2  # the share of stop words from which short texts are sentences and not product titles


def split_rivals(terms: Terms, group: Ints) -> Ints:
    """A group for each model that has a rival: another number after the same name, or a code with the same initial."""
    if terms.length > SHORT:  # in longer text a model number is a detail
        return group
    corpus, tokens = terms.corpus, terms.corpus.tokens
    titles = np.count_nonzero(corpus.kind == lexicon.STOP) < _PROSE * len(corpus.kind)
    before = np.append(0, corpus.stem[:-1]).astype(np.int64)
    after_name = (
        np.append(False, corpus.term[:-1] >= 0) & (tokens.gap == SPACE) & (titles | (terms.named[before] > 0.5))
    )
    initial = tokens.chars[tokens.start] | 32
    digit = initial <= ord("9")
    numbered = (
        after_name & ~terms.vague[before] & digit & (corpus.kind <= lexicon.NUMBER) & (tokens.end - tokens.start != 4)
    )
    coded = (corpus.kind == lexicon.CODE) & ~digit & (titles | (tokens.case != LOWER))
    at = np.flatnonzero(numbered | coded)
    family = np.where(numbered[at], before[at], -initial[at])
    model, first = number(family << 32 | corpus.stem[at])
    family = number(family[first])[0]  # by model
    holders = spread(corpus.doc[at], model, len(first))
    common = holders >= _FEWEST - titles
    models, share = np.bincount(family, common), np.bincount(family, holders * common) / np.bincount(family, holders)
    rival = common & ((models > 1) & (models <= _MOST_MODELS) & (share >= 0.8))[family]
    group, named = group.copy(), np.flatnonzero(rival[model])[::-1]  # the first model that a document names decides
    group[corpus.doc[at[named]]] = group.max() + 1 + model[named]
    return group
