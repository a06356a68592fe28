"""Other names for a query of one word, such as "subversion" for "svn".

A short text uses one name or the other, so the top hits do not have them. The texts that hold the hits' words, and
do not match the query, do.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from es_cluster.documents import Document
from es_cluster.expansion.candidates import Candidates
from es_cluster.expansion.tuning import TUNING
from es_cluster.results import Term
from es_cluster.text.corpus import analyse
from es_cluster.text.encoder import Encoder

_LEADS, _ENCODED = 10, 10  # words


def leads(candidates: Candidates) -> tuple[Term, ...]:
    """The words to look for such texts by, each weighted by the hits that hold it."""
    if np.count_nonzero(candidates.query_word) != 1:
        return ()
    nodes = np.flatnonzero(candidates.new & ~candidates.phrase)[:_LEADS]
    return tuple(Term(candidates.words[node], float(np.count_nonzero(candidates.counts[:, node]))) for node in nodes)


def find_synonyms(query: str, texts: Sequence[str], language: str, encoder: Encoder) -> list[str]:
    """Words that many of the texts have, and that mean what the query does.

    A rival product is as near in meaning as a synonym. So a word must also be in half of the texts, or else be the
    query's abbreviation or its long form.
    """
    corpus = analyse([Document(((text, 1.0),)) for text in texts], language)
    at = np.flatnonzero(corpus.term >= 0)
    uses = sorted(set(zip(corpus.tokens.word[at].tolist(), corpus.doc[at].tolist(), strict=True)))
    query = query.lower()
    likely = [
        word
        for word, n_texts in Counter(corpus.tokens.words[word] for word, _ in uses).most_common(_ENCODED)
        if word != query and n_texts >= TUNING.few_hits
        if 2 * n_texts >= len(texts) or _abbreviates(query, word) or _abbreviates(word, query)
    ]
    vectors = encoder.encode([query, *likely])
    return [word for word, near in zip(likely, vectors[1:] @ vectors[0], strict=True) if near >= TUNING.synonym]


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long)
    return len(short) > 2 and short[0] == long[0] and all(letter in letters for letter in short)
