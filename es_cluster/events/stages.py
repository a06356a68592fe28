"""The paper's second view: an event's steps, such as the attack, the toll, the arrest and the trial."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import fcluster, linkage

from es_cluster.compiled import Floats, Ints
from es_cluster.events.likeness import row_cosines
from es_cluster.events.linkage import WORDING
from es_cluster.events.reading import Reading
from es_cluster.events.salience import pair_ids

_MOST_STAGES = 8
_SAME_NEWS = 0.3  # reports this alike are of one stage, however alike the event's others are
_TIME = 0.3  # how much nearness in time counts beside wording
_A_DAY = 0.75  # from one day's edition to the next
_LEAD = 12
_ACTION = 1.5  # the weight of a verb, or of a noun such as "arrest"


def find_stages(reading: Reading, event: Ints, members: Sequence[Ints], day: Floats) -> list[list[Ints]]:
    """Each event's stages in order, each as documents in the order of `members`."""
    news = _news(reading, event)
    alike = row_cosines(news)
    stages = []
    for docs in members:
        stage = _split(alike[docs[:, None], docs], day[docs]) if len(docs) > 1 else np.zeros(1, np.int64)
        parts = [docs[stage == number] for number in sorted(set(stage.tolist()))]
        stages.append(_in_order(parts, news, day) if len(parts) > 1 else parts)
    return stages


def _news(reading: Reading, event: Ints) -> "sp.csr_array[np.float32]":
    """Documents by wording, each event in columns of its own.

    The reports of an event share their names, so only their wording tells stages apart, and rarity is counted within
    the event. A later report retells the earlier ones further down, so its opening counts for nearly all.
    """
    doc = reading.corpus.doc
    size = np.append(np.bincount(event[event >= 0]), 0)[event]
    at = np.flatnonzero((np.append(reading.role, -1)[reading.concept] == WORDING) & (size > 1)[doc])
    column = np.full(len(doc), -1, np.int32)
    column[at], first = pair_ids(event[doc[at]], reading.concept[at])
    counts, model = reading.counts(_LEAD, column), at[first]
    rarity = np.log((size[doc[model]] + 2) / np.bincount(counts.indices))
    rarity[reading.verb[model] | (reading.happening[model] > 0.5)] *= _ACTION
    counts.data = counts.data / (counts.data + _LEAD) * rarity[counts.indices]
    return counts


def _split(alike: Floats, day: Floats) -> Ints:
    """Average link, for as long as two groups are closer than the event's reports are on the whole."""
    since = (day - np.fmin.reduce(day)).astype(np.float32)
    n, gap = len(day), np.abs(since[:, None] - since)
    if n == 2:
        return np.array([0, int(gap[0, 1] >= _A_DAY and alike[0, 1] < _SAME_NEWS)])
    pairs = np.arange(n)[:, None] < np.arange(n)
    pull = alike - min(
        alike[pairs].mean() + _SAME_NEWS / n, _SAME_NEWS
    )  # of a few pairs, one is above the mean by chance
    gaps = gap[pairs & (gap >= 0)]  # not NaN
    if len(gaps):  # a longer gap than the story's usual pushes apart; the same day, if that is unusual, pulls together
        scale = max(np.partition(gaps, len(gaps) // 4)[len(gaps) // 4], _A_DAY)
        same_day = (gap < _A_DAY) * np.mean(gaps >= _A_DAY, dtype=np.float32)
        pull += _TIME * (same_day / 2 + np.fmin(scale / (scale + gap) - 0.5, 0))
    tree = linkage(2 - pull[pairs], "average")
    stage: Ints = fcluster(tree, max(2 + 1e-4, tree[-_MOST_STAGES, 2] if n > _MOST_STAGES else 0), "distance")
    # A lone report is a stage only if it has a day to itself; else it is merely worded its own way.
    own_day = ~np.isnan(day) & ((gap < _A_DAY).sum(1) == 1)
    for doc in np.flatnonzero((np.bincount(stage)[stage] == 1) & ~own_day):
        others = stage != stage[doc]
        if np.count_nonzero(others) == n - 1:
            stage[doc] = np.argmax(np.bincount(stage, (pull[doc] + 2) * others) / np.bincount(stage).clip(1))
    return stage


def _in_order(parts: list[Ints], news: "sp.csr_array[np.float32]", day: Floats) -> list[Ints]:
    """By their middle dates. Where those do not settle it, a stage comes after the ones whose news it retells."""
    dates = [sorted(date for date in day[part].tolist() if date == date) for part in parts]
    when = [known[(len(known) - 1) // 2] if known else np.inf for known in dates]
    lateness = np.zeros(len(parts))
    if len(set(when)) < len(parts):
        rows = [news[part] for part in parts]
        opens: Floats = np.stack([row.power(2).sum(axis=0) for row in rows])
        retold = opens / opens.sum(1, keepdims=True).clip(1e-9) @ np.stack([row.sign().mean(axis=0) for row in rows]).T
        lateness = retold.sum(0) - retold.sum(1)
    return [parts[i] for i in np.lexsort((lateness, np.array(when)))]
