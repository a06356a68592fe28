"""How far each of the top hits is believed to be what the searcher wants."""

import numpy as np

from es_cluster.arrays import Bools, Floats
from es_cluster.expansion.bm25 import saturate
from es_cluster.expansion.candidates import Candidates, coverage, damp
from es_cluster.expansion.tuning import TUNING
from es_cluster.text.vectors import WordVectors, unit


def term_weights(candidates: Candidates, idf: Floats) -> Floats:
    """Hits by nodes: tf-idf. Each row is a part of the hit's unit vector over all its words."""
    rows = damp(candidates.counts) * idf
    usual = np.median(idf[idf > 0]) if idf.any() else 1.0
    weights: Floats = rows / np.sqrt(np.square(rows).sum(1) + candidates.rest * usual**2 + 1e-12)[:, None]
    return weights


def meaning_fit(query: Floats, hits: Floats) -> Floats:
    """By hit, in standard deviations: its vector is near the query's, and near those of the hits that are."""
    direct = _standard(hits @ query)
    return _standard(direct + _standard(hits @ (np.exp(direct) @ hits)))


def word_fit(candidates: Candidates, idf: Floats, scores: Floats) -> Floats:
    """By hit: the engine's score, mixed with one that skips the query's stop words and counts its pairs of words."""
    wanted = candidates.asked * idf * np.where(candidates.phrase, TUNING.own_pair, 1)
    own = saturate(candidates.counts, candidates.lengths) @ wanted if wanted.any() else np.ones(len(scores))
    fit: Floats = (
        np.maximum(scores, 1e-9) ** (1 - TUNING.second_opinion) * np.maximum(own, 1e-9) ** TUNING.second_opinion
    )
    return fit


def by_meaning(fit: Floats) -> Floats:
    trusted: Floats = np.exp(fit / TUNING.softness)
    return trusted


def by_rank(fit: Floats) -> Floats:
    """1 / each hit's rank, flattened where the scores hardly differ, as they do for a query of one word."""
    rank = (fit[:, None] < fit).sum(1) + ((fit[:, None] == fit).sum(1) + 1) / 2  # ties share a rank
    trusted: Floats = rank ** -min(1.0, 2 * np.log(fit.max() / np.median(fit)))
    return trusted


def completeness(candidates: Candidates, idf: Floats) -> Floats:
    """By hit, from 0 to 1: it holds as much of the query as any hit does, the rarer words counting more."""
    words = candidates.query_word & (idf > 0)
    return coverage((candidates.counts > 0) @ (idf * words), int(words.sum()))


def near_copies(candidates: Candidates) -> Bools:
    """For each two hits, whether they are near copies. Words that hardly any other hit has are ignored."""
    rows = unit(damp(candidates.counts) * (np.count_nonzero(candidates.counts, axis=0) >= TUNING.wording))
    copies: Bools = (rows @ rows.T > TUNING.copy) | np.eye(len(rows), dtype=bool)
    return copies


def flooding(copies: Bools) -> float:
    """From 0 to 1: how far the hits are just copies of a few."""
    return 1 - min(1.0, float(np.mean(1 / copies.sum(1))) / TUNING.variety) ** 2


def among_the_others(trusted: Floats, copies: Bools, rows: Floats) -> Floats:
    """Near copies share one weight. A hit that resembles several different hits weighs more than an isolated one."""
    trusted, rows = trusted / copies.sum(1), unit(rows)
    support = (rows @ rows.T * ~copies) @ trusted
    weighed: Floats = trusted * np.sqrt(support / max(support.mean(), 1e-12) + TUNING.loner)
    return weighed


def closeness(candidates: Candidates, weights: Floats, context: str, vectors: WordVectors | None) -> Floats:
    """By hit, from 0 to 1: it has the context's words, or is like the hits that do. All 0 if none does."""
    steering = candidates.steers.astype(float)
    if not (weights @ steering).any() and vectors:
        meanings = vectors.of([context.lower(), *(word.lower() for word in candidates.words)])
        steering = np.maximum(meanings[1:] @ meanings[0] - TUNING.near_context, 0) * candidates.new
    says = (weights > 0) @ steering
    if not says.any():
        return np.zeros(len(weights))
    says /= says.max()
    rows = unit(weights * candidates.new)
    like = rows @ (says @ rows)
    close: Floats = np.maximum(says, like / like.max()) ** 2
    return close


def _standard(values: Floats) -> Floats:
    standard: Floats = (values - values.mean()) / (values.std() + 1e-6)
    return standard
