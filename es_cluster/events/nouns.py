"""Asks the index which names are coordinate: "A and B" and "B and A" both occur (Zhao et al., section 4.1.1).

WordNet already has the places and the common nouns, so the question is kept for other names.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.events.arrays import best_of, pair_ids
from es_cluster.events.concepts import LOOKED_UP, NAME, PLACES, Concepts
from es_cluster.events.reading import Reading
from es_cluster.events.salience import Salience
from es_cluster.results import Counts, Lookup
from es_cluster.text.numbering import number
from es_cluster.text.rows import Rows

_MOST_PAIRS = 33  # at three phrases each, under 100 filters
_LEAST_LINK = 0.08  # reports less alike than this stay apart unasked
_LONGEST_NAME = 4  # tokens
# "And", and a stop word that never stands between two names.
_JOINERS = {
    "en": ("and", "an"), "de": ("und", "eine"), "fr": ("et", "une"), "es": ("y", "unos"), "it": ("e", "uno"),
    "pt": ("e", "uma"), "nl": ("en", "een"), "sv": ("och", "ett"), "da": ("og", "et"), "no": ("og", "et"),
    "ru": ("и", "бы"),
}  # fmt: skip


@dataclass(frozen=True)
class Question:
    pairs: Ints  # of concepts, a row each
    lookup: Lookup  # three phrases a pair: the two orders, and a control


def ask(reading: Reading, link: Floats, profiles: Rows) -> Question:
    """Pairs of names that each head one of two like reports, and that the other report lacks; most alike first."""
    if reading.corpus.language not in _JOINERS:
        return Question(np.zeros((0, 2), np.int64), Lookup((), beside_query=True))
    docs, concept, mention = _leading_names(reading)
    distinct, column = np.unique(concept, return_inverse=True)
    lacks = profiles.take(docs).dense(distinct) == 0
    other, strength = _most_alike(link, docs, lacks, column)
    a = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    b = other[a]
    _, first = pair_ids(np.minimum(concept[a], concept[b]), np.maximum(concept[a], concept[b]))
    a, b = a[first[:_MOST_PAIRS]], b[first[:_MOST_PAIRS]]

    names, span = reading.names, reading.corpus.tokens.span
    conjunction, control = _JOINERS[reading.corpus.language]
    phrases: list[str] = []
    for pair in zip(mention[a], mention[b], strict=True):
        one, two = (span(names.first[m], names.last[m]).removesuffix("'s").removesuffix("’s") for m in pair)
        phrases += [f"{one} {conjunction} {two}", f"{two} {conjunction} {one}", f"{one} {control} {two}"]
    return Question(np.column_stack([concept[a], concept[b]]), Lookup(tuple(phrases), beside_query=True))


@compiled
def _most_alike(link: Floats, docs: Ints, lacks: Bools, name: Ints) -> tuple[Ints, Floats]:
    """For each of `docs`, the most like of the others such that each lacks the other's name; and their link, or 0."""
    other, strength = np.zeros(len(docs), np.int64), np.zeros(len(docs))
    for a in range(len(docs)):
        for b in range(len(docs)):
            value = link[docs[a], docs[b]]
            if value >= _LEAST_LINK and value > strength[a] and lacks[a, name[b]] and lacks[b, name[a]]:
                other[a], strength[a] = b, value
    return other, strength


def _leading_names(reading: Reading) -> tuple[Ints, Ints, Ints]:
    """The reports that have such a name, its last concept, and a mention of it from running text if there is one."""
    names, corpus = reading.names, reading.corpus
    concept = reading.concept[names.last]
    usable = (reading.role[concept] == NAME) & (reading.family[concept] >> 32 != PLACES) & ~reading.asked[concept]
    at = np.flatnonzero(usable & (names.last - names.first < _LONGEST_NAME))
    doc, last = corpus.doc[names.last[at]], names.last[at]
    score = Salience(np.arange(corpus.n_docs), doc, concept[at]).of(reading.weight[last] * reading.lead[last])
    score *= np.where((reading.famous | reading.ordinary)[concept[at]], 0.5, 1) * (
        1 + 0.01 * (corpus.weight[last] <= 1)
    )
    best = best_of(doc, score, corpus.n_docs)
    best = at[best[best >= 0]]
    return corpus.doc[names.last[best]], concept[best], best


def confirmed(reading: Reading, question: Question, counts: Counts | None) -> Ints:
    """The pairs that are coordinate.

    An analyzer that drops stop words matches "A and B" to "A, any word, B". The control phrase matches only then, and
    such a pair also needs one of its orders to stand in the reports at hand, word for word.
    """
    if counts is None:
        return question.pairs[:0]
    forth, back, loose = (np.reshape(counts.counts, (-1, 3)) > 0).T
    both = forth & back
    for pair in np.flatnonzero(both & loose).tolist():
        both[pair] = any(map(len, reading.corpus.occurrences(question.lookup.phrases[3 * pair : 3 * pair + 2])))
    return question.pairs.compress(both, axis=0)


def families(reading: Reading, pairs: Ints) -> Concepts:
    """The reading's families, and one more for each set of names that `pairs` connects."""
    family = reading.family.copy()
    if len(pairs):
        edges = sp.coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(len(family), len(family)))
        family[pairs] = LOOKED_UP << 32 | connected_components(edges, directed=False)[1][pairs].astype(np.int64)
    ids, first = number(np.append(-1, family))
    return Concepts(reading.role, ids[1:] - 1, family[first[1:] - 1] >> 32)
