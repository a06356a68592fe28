"""The paper's second view: an event's steps, such as the attack, the toll, the arrest and the trial."""

import numpy as np
import scipy.sparse as sp
from scipy.cluster.hierarchy import linkage

from es_cluster.arrays import Floats, Ints, Sparse, row_of
from es_cluster.events.concepts import WORDING
from es_cluster.events.likeness import row_cosines
from es_cluster.events.reports import Reports
from es_cluster.events.tuning import Tuning
from es_cluster.text.numbering import pair_ids

MOST_STAGES = 8


def find_stages(reports: Reports, event: Ints, day: Floats) -> Ints:
    """By document: its stage, or -1. Stages are numbered by event, and within one in the order of the story."""
    size = np.append(np.bincount(event[event >= 0]), 0)[event]
    docs = np.flatnonzero(size > 1)
    docs = docs[np.argsort(event[docs], kind="stable")]
    head, lateness = np.arange(len(event)), np.zeros(len(event))  # a stage is known by one of its documents
    if len(docs):
        news = _news(reports, docs, event[docs], size[docs])
        alike = row_cosines(news)
        for start in np.flatnonzero(np.diff(event[docs], prepend=-1)).tolist():
            own = slice(start, start + size[docs[start]])
            head[docs[own]] = docs[own][_split(alike[own, own], day[docs[own]], reports.tuning)]
        lateness[:] = _lateness(news, head[docs], len(event))
    heads = np.unique(head[event >= 0])
    # By their first dates. Where those do not settle it, a stage comes after the ones whose news it retells.
    begins = np.full(len(event), np.nan)
    np.fmin.at(begins, head, day)
    number = np.full(len(event), -1)
    number[heads[np.lexsort((lateness[heads], begins[heads], event[heads]))]] = np.arange(len(heads))
    return number[head]


def _news(reports: Reports, docs: Ints, event: Ints, size: Ints) -> Sparse:
    """`docs` by wording, each event in columns of its own. `event` and its `size` go with `docs`.

    The reports of an event share their names, so only their wording tells stages apart, and rarity is counted within
    the event. A later report retells the earlier ones further down, so its opening counts for nearly all.
    """
    tuning = reports.tuning
    rows = reports.about(tuning.in_stage, (reports.role == WORDING) * np.where(reports.action, tuning.action, 1))[docs]
    row = row_of(rows)
    column, first = pair_ids(event.take(row), rows.indices)
    rarity = np.log((size.take(row.take(first)) + 2) / np.bincount(column), dtype=np.float32)
    return sp.csr_array((rows.data * rarity.take(column), column, rows.indptr), (len(docs), len(first)))


def _lateness(news: Sparse, stage: Ints, n_stages: int) -> Floats:
    """By stage: how much it retells of what the others open with, less how much they retell of it."""
    owner, column = stage.take(row_of(news)), news.indices
    opens = news.data**2 / np.bincount(owner, news.data**2).clip(1e-9).take(owner)
    holds = 1 / np.bincount(stage).take(owner)
    balance = holds * np.bincount(column, opens).take(column) - opens * np.bincount(column, holds).take(column)
    return np.bincount(owner, balance, n_stages).astype(float)


def _split(alike: Floats, day: Floats, tuning: Tuning) -> Ints:
    """For each of an event's reports, one of its stage."""
    n, gaps = len(day), np.abs(day[:, None] - day).astype(np.float32)  # NaN, for no date, fails every comparison
    if n == 2:
        return np.array([0, int(gaps[0, 1] >= tuning.edition and alike[0, 1] < tuning.same_news)])
    # Reports pull together if they are closer than the event's are on the whole. Of a few pairs, one is so by chance.
    usual = min(alike.sum() / (n * (n - 1)) + tuning.same_news / n, tuning.same_news)
    pairs = np.arange(n)[:, None] < np.arange(n)
    pull = np.zeros((n, n), np.float32)
    pull[pairs] = alike[pairs] - usual + tuning.stage_time * _nearness(gaps[pairs], tuning)
    stage = average_link(pull[pairs], n)

    # A lone report is a stage only if it has a day to itself; else it is merely worded its own way.
    size, own_day = np.bincount(stage, minlength=n), (gaps < tuning.edition).sum(1) == 1
    for doc in np.flatnonzero((size[stage] == 1) & ~own_day).tolist():
        if size[stage[doc]] == 1:
            size[stage[doc]] = 0
            means = np.bincount(stage, pull[doc] + pull[:, doc], n) / size.clip(1)
            stage[doc] = np.where(size > 0, means, -np.inf).argmax()
            size[stage[doc]] += 1
    return stage


def _nearness(gaps: Floats, tuning: Tuning) -> Floats:
    """From -0.5 for a gap far longer than the story's short ones, to 0.5 for the same day if that is unusual."""
    known = np.sort(gaps[gaps >= 0])
    if not len(known):
        return np.zeros(len(gaps))
    short, unusual = max(known[len(known) // 4], tuning.edition), np.count_nonzero(known >= tuning.edition) / len(known)
    return np.where(gaps < tuning.edition, unusual / 2, np.fmin(short / (short + gaps) - 0.5, 0))


def average_link(pull: Floats, n: int) -> Ints:
    """For each of `n` items, one of its group. Groups join while their mean pull is positive, or there are too many.

    `pull` is by pair, in the order of scipy's condensed matrices.
    """
    top = float(pull.max())
    members = {item: [item] for item in range(n)}
    for new, (a, b, distance, _) in enumerate(linkage(top - pull.astype(float), "average").tolist(), n):
        if top - distance < -1e-4 and len(members) <= MOST_STAGES:  # rounding must not part reports with no pull
            break
        members[new] = members.pop(int(a)) + members.pop(int(b))
    group = np.empty(n, int)
    for items in members.values():
        group[items] = items[0]
    return group
