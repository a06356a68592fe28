"""Asks the index which names are coordinate: "A and B" and "B and A" both occur (Zhao et al., section 4.1.1).

WordNet already has the places and the common nouns, so the question is kept for other names. Phrase searches are slow,
so it is also kept for reports that the answer could part: those that were joined without it.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from es_cluster.arrays import Bools, Floats, Ints, Sparse
from es_cluster.events.arrays import best_of
from es_cluster.events.concepts import LOOKED_UP, NAME, PLACES, Concepts
from es_cluster.events.reports import Reports
from es_cluster.events.salience import Salience
from es_cluster.results import Counts, Lookup
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number, pair_ids

_MOST_PAIRS = 33  # at three phrases each, under 100 filters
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


def ask(reports: Reports, root: Ints, link: Floats, profiles: Sparse) -> Question:
    """Pairs of names that each head one of two reports of a small event, and that the other lacks; most alike first."""
    size = np.bincount(root)[root]
    judged = (size > 1) & (size <= reports.tuning.small_event) & (reports.corpus.language in _JOINERS)
    if not judged.any():
        return Question(np.zeros((0, 2), np.int64), Lookup((), beside_query=True))
    docs, concept, mention = _leading_names(reports, judged)
    distinct, column = np.unique(concept, return_inverse=True)
    lacks = profiles[docs][:, distinct].toarray() == 0
    a, b = np.nonzero(root[docs, None] == root[docs])
    strength = link[docs[a], docs[b]] * ((a < b) & lacks[a, column[b]] & lacks[b, column[a]])
    order = np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)]
    a, b = a[order], b[order]
    _, first = pair_ids(np.minimum(concept[a], concept[b]), np.maximum(concept[a], concept[b]))
    a, b = a[first[:_MOST_PAIRS]], b[first[:_MOST_PAIRS]]

    mentions, span = reports.mentions, reports.corpus.tokens.span
    conjunction, control = _JOINERS[reports.corpus.language]
    phrases: list[str] = []
    for pair in zip(mention[a], mention[b], strict=True):
        one, two = (span(mentions.first[m], mentions.last[m]).removesuffix("'s").removesuffix("’s") for m in pair)
        phrases += [f"{one} {conjunction} {two}", f"{two} {conjunction} {one}", f"{one} {control} {two}"]
    return Question(np.column_stack([concept[a], concept[b]]), Lookup(tuple(phrases), beside_query=True))


def _leading_names(reports: Reports, judged: Bools) -> tuple[Ints, Ints, Ints]:
    """Of the `judged` reports: those with such a name, its last concept, and a mention, best from running text."""
    mentions, corpus = reports.mentions, reports.corpus
    concept = reports.concept[mentions.last]
    usable = np.append((reports.role == NAME) & (reports.family >> 32 != PLACES) & ~reports.asked, False)[concept]
    at = np.flatnonzero(usable & (mentions.last - mentions.first < _LONGEST_NAME) & judged[corpus.doc[mentions.last]])
    doc, last = corpus.doc[mentions.last[at]], mentions.last[at]
    score = Salience(np.arange(corpus.n_docs), doc, concept[at]).of(reports.weight[last] * reports.lead[last])
    score *= np.where((reports.famous | reports.ordinary)[concept[at]], reports.tuning.famous, 1)
    score += 1e-6 * ~reports.headline[last]
    best = best_of(doc, score, corpus.n_docs)
    best = at[best[best >= 0]]
    return corpus.doc[mentions.last[best]], concept[best], best


def found_both_ways(counts: Counts) -> Bools:
    """By pair."""
    found: Bools = np.minimum(counts.counts[0::3], counts.counts[1::3]) > 0
    return found


def confirmed(corpus: Corpus, question: Question, counts: Counts) -> Ints:
    """The pairs that are coordinate.

    An analyzer that drops stop words matches "A and B" to "A, any word, B". The control phrase matches only then, and
    such a pair also needs one of its orders to stand in the reports at hand, word for word.
    """
    both, loose = found_both_ways(counts), np.array(counts.counts[2::3]) > 0
    for pair in np.flatnonzero(both & loose).tolist():
        both[pair] = any(map(len, corpus.occurrences(question.lookup.phrases[3 * pair : 3 * pair + 2])))
    return question.pairs.compress(both, axis=0)


def families(reports: Reports, pairs: Ints) -> Concepts:
    """The reports' families, and one more for each set of names that `pairs` connects."""
    family = reports.family.copy()
    if len(pairs):
        edges = sp.coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(len(family), len(family)))
        family[pairs] = LOOKED_UP << 32 | connected_components(edges, directed=False)[1][pairs].astype(np.int64)
    ids, first = number(np.append(-1, family))
    return Concepts(reports.role, ids[1:] - 1, family[first[1:] - 1] >> 32)
