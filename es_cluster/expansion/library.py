"""Stands in for the search engine's first scan, when all there is is a list of documents."""

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Floats, top_k
from es_cluster.expansion.bm25 import rarity, saturate
from es_cluster.expansion.method import context_phrases
from es_cluster.options import ExpandOptions
from es_cluster.text.corpus import Corpus


def top_hits(query: str, corpus: Corpus, options: ExpandOptions) -> tuple[list[int], list[float]]:
    """The best documents' positions and scores. Among those that match, the context's words score too."""
    scores = _bm25(corpus, query)
    scores += (scores > 0) * _bm25(corpus, " ".join(context_phrases(options)))
    top = top_k(scores, min(options.window, int(np.count_nonzero(scores))))
    return top.tolist(), scores[top].tolist()


def _bm25(corpus: Corpus, query: str) -> Floats:
    """Each document's score; 0 if it holds none of the query's words."""
    stems = corpus.find(query)
    if not len(stems):
        return np.zeros(corpus.n_docs)
    at = np.flatnonzero(np.isin(corpus.stem, stems))
    cells = corpus.weight[at], (corpus.doc[at], stems.searchsorted(corpus.stem[at]))
    counts = sp.coo_array(cells, shape=(corpus.n_docs, len(stems))).toarray()
    lengths = np.bincount(corpus.doc, corpus.weight * (corpus.term >= 0), corpus.n_docs).astype(float)
    return saturate(counts, lengths) @ rarity(np.count_nonzero(counts, axis=0), corpus.n_docs)
