"""The relevance floor: what a document must hold to match with none of the query's words."""

import numpy as np

from es_cluster.arrays import Floats, Ints
from es_cluster.expansion.candidates import Candidates
from es_cluster.expansion.tuning import TUNING
from es_cluster.results import Counts

_STEPS = 20  # points of the best term; every term gets a whole number of them


def set_floor(candidates: Candidates, new: Ints, weight: Floats, counts: Counts) -> Floats:
    """For each of the `new` nodes, its share of the floor: a document passes if its terms' shares sum to 1.

    A term earns points for its `weight`, and for being seldom found outside the query's matches. The floor is the
    lowest number of points that keeps the expected number of new matches within bounds.
    """
    held = candidates.counts[:, new] > 0
    df = np.maximum(counts.counts[: len(candidates.words)], 0.5)
    absent = np.prod(1 - np.minimum(df[candidates.query_word] / max(counts.total, 1), 1))
    matches = max(counts.total * (1 - absent), 0 if counts.sampled else len(held), 1)
    others = max(counts.total - matches, 1)
    precision = np.minimum(held.mean(0) * matches / (df[new] + 2), 1)  # the share of a term's documents that match
    chance = np.minimum(df[new] * (1 - precision) / others, 1)  # that any other document holds it

    merit = np.sqrt(weight[new] * precision) * ~candidates.phrase[new] * (held.mean(0) >= TUNING.telling * chance)
    if not merit.any():
        return np.zeros(len(new))
    points = np.round(merit / merit.max() * _STEPS).astype(int)
    allowed = TUNING.growth * matches + min(TUNING.allowance * counts.total, TUNING.most_allowance * matches)
    # A sample that has hardly any match says little of the rare terms, so only a document like the hits may pass.
    likeness = 1 if counts.sampled and matches < TUNING.few_hits else TUNING.like_hits
    floor = max(
        np.count_nonzero(_chance_of_at_least(points, chance) * others > allowed),
        float(points @ chance) * others / (TUNING.worst_case * allowed),  # if they all occur together, as in a form
        TUNING.lowest_floor * _STEPS,
        likeness * float(np.median(held @ points)),
    )
    sure = (precision >= TUNING.sure) & (held.sum(0) >= TUNING.few_hits)  # any other term needs a second one
    shares: Floats = np.minimum(points / floor, np.where(sure, 1, 0.5))
    return shares if shares.sum() >= 1 else np.zeros(len(new))


def _chance_of_at_least(points: Ints, chance: Floats) -> Floats:
    """For 0 points, 1 point and so on: the chance that a document has as many, if its terms were independent.

    They are not, so about twice as many documents pass as this expects.
    """
    exactly = np.zeros(points.sum() + 1)
    exactly[0] = 1
    for earned, likely in zip(points.tolist(), chance.tolist(), strict=True):
        if earned:
            moved = exactly[:-earned] * likely
            exactly *= 1 - likely
            exactly[earned:] += moved
    return np.cumsum(exactly[::-1])[::-1]
