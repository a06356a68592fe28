"""A few words for a stage whose reports have no headline."""

import numpy as np

from es_cluster.arrays import Ints, after, before
from es_cluster.events.arrays import best_of
from es_cluster.events.openings import LONGEST, Openings
from es_cluster.events.reports import Reports
from es_cluster.events.salience import Salience, novelty
from es_cluster.text.tokens import HYPHEN


def find_news(reports: Reports, words: Openings, stage: Ints) -> dict[int, str]:
    """By stage, the words that its reports open with and the event's others do not: "strike ends"."""
    tuning, at, noun, verb = reports.tuning, words.at, words.noun, reports.verb[words.at]
    if not len(at):
        return {}
    acts = verb | (reports.happening[at] > 0.5)
    value = novelty(Salience(stage, words.doc, words.concept), words.in_event, words.weight, tuning.retold)
    value *= np.where(acts, 1, tuning.no_action) * words.worth

    # A phrase neither begins nor ends inside a run of nouns.
    inside = (words.follows & noun & before(noun)) | (reports.corpus.tokens.gap[at] == HYPHEN)
    opens = np.where(inside, tuning.poor_edge, 1)
    closes = np.where(after(words.follows & noun) | ~(noun | verb), tuning.poor_edge, 1)
    sums, action = np.cumsum(value), np.cumsum(acts)
    score, first = np.zeros(len(at)), at.copy()
    for back in range(LONGEST):
        begin = np.maximum(np.arange(len(at)) - back, 0)
        length = at - at[begin] + 1
        fits = (words.clause[begin] == words.clause) & (length <= LONGEST)
        phrase = (sums - sums[begin] + value[begin]) / np.sqrt(length) * opens[begin] * closes * fits
        phrase *= np.where(action > action[begin] - acts[begin], 1, tuning.no_action)
        first, score = np.where(phrase > score, at[begin], first), np.maximum(phrase, score)
    best = best_of(stage[words.doc], score * np.sqrt(words.weight), stage.max() + 1)
    stages, best = np.flatnonzero(best >= 0), best[best >= 0]
    return dict(zip(stages.tolist(), words.write(first[best], at[best] - first[best] + 1), strict=True))
