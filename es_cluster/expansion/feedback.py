"""How far each of the top hits is believed to be what the searcher wants."""

import numpy as np

from es_cluster.compiled import Floats
from es_cluster.expansion.bm25 import saturate
from es_cluster.expansion.candidates import Candidates
from es_cluster.expansion.counting import coverage
from es_cluster.text.numbering import median
from es_cluster.text.vectors import WordVectors, unit

_SECOND_OPINION = 0.8  # our own score's share in the order of the hits; the engine's has the rest
_NEAR = 0.35  # the least cosine at which a word stands in for a context that no hit says


def term_weights(candidates: Candidates, idf: Floats) -> Floats:
    """Hits by nodes: tf-idf, each row a part of the hit's unit vector."""
    rows = (np.log(np.maximum(candidates.counts, 1)) + (candidates.counts > 0)) * idf
    usual = median(idf[idf > 0]) or 1.0
    weights: Floats = rows / np.sqrt(np.square(rows).sum(1) + candidates.rest * usual**2 + 1e-12)[:, None]
    return weights


def trust(candidates: Candidates, idf: Floats, scores: Floats) -> Floats:
    """By hit: 1 / its rank, flattened where the scores hardly differ, as they do for a query of one word.

    The hits are first scored again, without the query's stop words and with its pairs of adjacent words.
    """
    wanted = candidates.asked * idf * np.where(candidates.phrase, 0.5, 1)
    own = saturate(candidates.counts, candidates.lengths) @ wanted if wanted.any() else np.ones(len(scores))
    merit = np.maximum(scores, 1e-9) ** (1 - _SECOND_OPINION) * own**_SECOND_OPINION
    merit *= candidates.counts @ (idf * (candidates.asked == 0)) > 0
    if not merit.any():
        return np.zeros(len(scores))
    rank = (merit[:, None] < merit).sum(1) + ((merit[:, None] == merit).sum(1) + 1) / 2  # ties share one
    steepness = min(1.0, 2 * np.log(merit.max() / median(merit[merit > 0])))
    trusted: Floats = (merit > 0) / rank**steepness
    return trusted


def completeness(candidates: Candidates, idf: Floats) -> Floats:
    """By hit, from 0 to 1: it holds as much of the query as any hit does, the rarer words counting more."""
    words = candidates.query_word & (idf > 0)
    return coverage((candidates.counts > 0) @ (idf * words), int(words.sum()))


def closeness(candidates: Candidates, weights: Floats, context: str, vectors: WordVectors | None) -> Floats:
    """By hit, from 0 to 1: it says the context's words, or is like the hits that do. All 0 if none does."""
    steering = candidates.steers.astype(float)
    if not (weights @ steering).any() and vectors and candidates.language == "en":
        meanings = vectors.of([context.lower(), *(word.lower() for word in candidates.words)])
        steering = np.maximum(meanings[1:] @ meanings[0] - _NEAR, 0) * (candidates.asked == 0)
    says = (weights > 0) @ steering
    if not says.any():
        return np.zeros(len(weights))
    says /= says.max()
    rows = unit(weights * (candidates.asked == 0))
    like = rows @ (says @ rows)
    close: Floats = np.maximum(says, like / like.max()) ** 2
    return close
