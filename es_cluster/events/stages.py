"""The paper's second view: an event's steps, such as the attack, the toll, the arrest and the trial."""

from itertools import pairwise

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.events.arrays import row_of
from es_cluster.events.concepts import WORDING
from es_cluster.events.likeness import row_cosines
from es_cluster.events.reading import Reading
from es_cluster.text.numbering import by_group, pair_ids
from es_cluster.text.rows import Rows

_MOST_STAGES = 8
_SAME_NEWS = 0.3  # reports this alike are of one stage, however alike the event's others are
_TIME = 0.3  # how much nearness in time counts beside wording
_A_DAY = 0.75  # from one day's edition to the next
_LEAD = 12
_ACTION = 1.5  # the weight of a verb, or of a noun such as "arrest"
_NO_PULL = -1e-4


def find_stages(reading: Reading, event: Ints, day: Floats) -> Ints:
    """By document: its stage, or -1. Stages are numbered by event, and within one in the order of the story."""
    size = np.append(np.bincount(event[event >= 0]), 0)[event]
    docs, bounds = by_group(np.where(size > 1, event, -1))
    head, lateness = np.arange(len(event)), np.zeros(len(event))  # a stage is known by one of its documents
    if len(docs):
        news = _news(reading, docs, event[docs], size[docs])
        alike = row_cosines(news)
        for start, end in pairwise(np.unique(bounds).tolist()):
            part = docs[start:end]
            head[part] = part[_split(np.ascontiguousarray(alike[start:end, start:end]), day[part])]
        lateness[:] = _lateness(news, head[docs], len(event))
    heads = np.flatnonzero((head == np.arange(len(event))) & (event >= 0))
    # By their middle dates. Where those do not settle it, a stage comes after the ones whose news it retells.
    by_date = np.lexsort((day, head))
    n_dated = np.bincount(head, ~np.isnan(day)).astype(int)[heads]
    when = day[by_date[head[by_date].searchsorted(heads) + np.maximum(n_dated - 1, 0) // 2]]
    number = np.full(len(event), -1)
    number[heads[np.lexsort((lateness[heads], when, event[heads]))]] = np.arange(len(heads))
    return number[head]


def _news(reading: Reading, docs: Ints, event: Ints, size: Ints) -> Rows:
    """`docs` by wording, each event in columns of its own. `event` and its `size` go with `docs`.

    The reports of an event share their names, so only their wording tells stages apart, and rarity is counted within
    the event. A later report retells the earlier ones further down, so its opening counts for nearly all.
    """
    rows = reading.about(_LEAD, _LEAD, (reading.role == WORDING) * np.where(reading.action, _ACTION, 1)).take(docs)
    row = row_of(rows)
    column, first = pair_ids(event.take(row), rows.indices)
    rarity = np.log((size.take(row.take(first)) + 2) / np.bincount(column), dtype=np.float32)
    return Rows(rows.data * rarity.take(column), column, rows.indptr, (len(docs), len(first)))


def _lateness(news: Rows, stage: Ints, n_stages: int) -> Floats:
    """By stage: how much it retells of what the others open with, less how much they retell of it."""
    owner = stage.take(row_of(news))
    opens = news.data**2 / np.bincount(owner, news.data**2).clip(1e-9).take(owner)
    holds = 1 / np.bincount(stage).take(owner)
    retold = holds * np.bincount(news.indices, opens).take(news.indices)
    return np.bincount(owner, retold - opens * np.bincount(news.indices, holds).take(news.indices), n_stages).astype(
        float
    )


@compiled
def _split(pull: Floats, day: Floats) -> Ints:
    """For each of an event's reports, one of its stage. `pull` comes as their likeness, and is overwritten."""
    n = len(day)
    stage = np.arange(n)
    if n == 2:
        stage[1] = abs(day[0] - day[1]) >= _A_DAY and pull[0, 1] < _SAME_NEWS
        return stage
    same_day = _add_time(pull, day)
    size = _average_link(pull.copy(), stage)
    # A lone report is a stage only if it has a day to itself; else it is merely worded its own way.
    for doc in range(n):
        if size[stage[doc]] == 1 and same_day[doc] != 1:
            sums, best = np.zeros(n), doc
            for other in range(n):
                sums[stage[other]] += (pull[doc, other] + 2) * (other != doc) / size[stage[other]]
            for other in range(n):
                best = other if sums[other] > sums[best] else best
            size[doc], size[best], stage[doc] = 0, size[best] + 1, best
    return stage


@compiled
def _add_time(pull: Floats, day: Floats) -> Ints:
    """Make `pull` positive where two reports are closer than the event's are on the whole.

    A longer gap than the story's usual pushes apart; the same day, if that is unusual, pulls together. Returns, for
    each report, how many are of its day.
    """
    n, same_day = len(day), np.zeros(len(day), np.int64)
    total = n_gaps = n_long = high = 0.0
    for a in range(n):
        for b in range(n):
            gap = abs(day[a] - day[b])  # NaN fails every comparison
            total, n_gaps, n_long = total + pull[a, b], n_gaps + (gap >= 0 and a < b), n_long + (gap >= _A_DAY)
            same_day[a] += gap < _A_DAY
            high = gap if gap > high else high
    usual = min(total / (n * (n - 1)) + _SAME_NEWS / n, _SAME_NEWS)  # of a few pairs, one is above the mean by chance
    scale = _A_DAY
    while high > 1.01 * scale:  # bisect for the lower quartile of the gaps
        middle, shorter = np.sqrt(scale * high), 0
        for a in range(n):
            for b in range(a):
                shorter += abs(day[a] - day[b]) < middle
        scale, high = (middle, high) if shorter <= n_gaps // 4 else (scale, middle)
    unusual = n_long / max(2 * n_gaps, 1)
    for a in range(n):
        for b in range(n):
            gap = abs(day[a] - day[b])
            time = unusual / 2 if gap < _A_DAY else scale / (scale + gap) - 0.5 if gap > scale else 0.0
            pull[a, b] += _TIME * time - usual
    return same_day


@compiled
def _average_link(pull: Floats, stage: Ints) -> Ints:
    """Join in `stage` while two groups pull together, or there are too many. Returns the sizes."""
    n = len(stage)
    size, bound = np.ones(n, np.int64), np.full(n, np.inf)  # no join raises a group's strongest pull
    left = n
    while left > 1:
        a = b = int(np.argmax(bound))
        for c in range(n):
            if size[c] and c != a and (b == a or pull[a, c] > pull[a, b]):
                b = c
        if pull[a, b] < bound[a]:
            bound[a] = pull[a, b]
            continue
        if pull[a, b] < _NO_PULL and left <= _MOST_STAGES:
            break
        for c in range(n):
            pull[a, c] = pull[c, a] = (pull[a, c] * size[a] + pull[b, c] * size[b]) / (size[a] + size[b])
            stage[c] = a if stage[c] == b else stage[c]
        size[a], size[b], bound[b], left = size[a] + size[b], 0, -np.inf, left - 1
    return size
