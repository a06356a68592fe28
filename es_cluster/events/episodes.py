"""Joins the episodes of a running story, which the linkage leaves apart.

The linkage weighs a word by its rarity in the list. Where one story fills the list, its own names and words are the
common ones, and what is left tells its episodes apart. Here rarity plays no part, and the query's words count too.
That would join any two look-alike events, so it is done only where one follows the other without a pause.
"""

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.events.arrays import best_of
from es_cluster.events.concepts import FACT, NAME
from es_cluster.events.likeness import group_means
from es_cluster.events.reading import Reading
from es_cluster.events.tuning import Tuning
from es_cluster.text.numbering import by_group

_STORY = 3  # reports
_PAUSE = 1.5  # days; a story of many reports may also pause for about as long as it has run
_LEAST_LINK = 0.6  # of the cut
_SAME_NAMES = 0.45
_LEAD, _HALF, _ORDINARY = 7, 3, 0.3  # as in a report's profile
_MENTIONED = 0.05  # how far the story must be about the episode's main name
# A group that is this much more about something than the story is, as a bank strike is about banks, is no episode.
_OWN_SUBJECT, _BY_CHANCE = 0.72, 0.25
_ROUNDS = 3


def join_episodes(reading: Reading, root: Ints, link: Floats, day: Floats, tuning: Tuning) -> Ints:
    """`root` and the result give, for each document, one document of its event."""
    about = reading.about(_LEAD, _HALF, np.where(reading.ordinary, _ORDINARY, 1))
    named, worded = (reading.role == NAME) & ~reading.ordinary, reading.role != FACT
    for _ in range(_ROUNDS):
        roots, group = np.unique(root, return_inverse=True)
        story, episode = _in_a_row(group, link, day, _LEAST_LINK * tuning.cut)
        size, joins, judged = np.bincount(group), np.arange(len(roots)), np.full(len(roots), -1)
        judged[story], judged[episode] = story, episode
        means = group_means(about, judged[group])
        goes_on = _go_on(means.data, means.indices, means.indptr, story, episode, size, named, worded, tuning.episodes)
        if not goes_on.any():
            break
        joins[episode[goes_on]] = story[goes_on]
        while (joins != joins[joins]).any():
            joins = joins[joins]
        root = roots[joins[group]]
    return root


def _in_a_row(group: Ints, link: Floats, day: Floats, least: float) -> tuple[Ints, Ints]:
    """Groups, each with the larger story close in time that it has the best mean link to, if that is above `least`."""
    order, bounds = by_group(group)
    starts, size = bounds[:-1], np.diff(bounds)
    first, last = np.fmin.reduceat(day[order], starts), np.fmax.reduceat(day[order], starts)
    stories = np.flatnonzero((size >= _STORY) & ~np.isnan(first))
    mean = _link_sums(link, group, order, bounds, stories) / size / size[stories, None]
    row, episode = np.divmod(np.flatnonzero(mean > least), len(size))
    story = stories[row]
    pause = np.maximum(first[story] - last[episode], first[episode] - last[story])
    kept = pause <= _PAUSE + (last - first)[story] * (1 - _STORY / size[story])
    kept &= (size[episode] < size[story]) | ((size[episode] == size[story]) & (episode > story))
    best = best_of(episode, mean[row, episode] * kept, len(size))
    return story[best[best >= 0]], episode[best[best >= 0]]


@compiled
def _link_sums(link: Floats, group: Ints, order: Ints, bounds: Ints, stories: Ints) -> Floats:
    """Stories by groups."""
    sums, by_doc = np.zeros((len(stories), len(bounds) - 1)), np.zeros(len(group), np.float32)
    for row in range(len(stories)):
        for member in range(bounds[stories[row]], bounds[stories[row] + 1]):
            links = link[order[member]]
            for doc in range(len(group)):
                by_doc[doc] += links[doc]
        for doc in range(len(group)):
            sums[row, group[doc]] += by_doc[doc]
            by_doc[doc] = 0
    return sums


@compiled
def _go_on(
    data: Floats, indices: Ints, ends: Ints, story: Ints, episode: Ints, size: Ints, named: Bools, worded: Bools,
    least: float,
) -> Bools:  # fmt: skip
    """For each pair: do they open with the same things, and has the episode no subject of its own?"""
    goes_on, told = np.zeros(len(story), np.bool_), np.zeros(len(named))
    for pair in range(len(story)):
        a, b = story[pair], episode[pair]
        sums = np.zeros((2, 3))  # for all words, and for names: the product, and each side's square
        for cell in range(ends[a], ends[a + 1]):
            concept, told[indices[cell]] = indices[cell], data[cell]
            sums[0, 1] += worded[concept] * data[cell] ** 4
            sums[1, 1] += named[concept] * data[cell] ** 4
        own = main = main_told = 0.0
        for cell in range(ends[b], ends[b + 1]):
            concept, value = indices[cell], data[cell]
            for row, counts in enumerate((worded[concept], named[concept])):
                sums[row, 0] += counts * (value * told[concept]) ** 2
                sums[row, 2] += counts * value**4
            own = max(own, worded[concept] * (value - told[concept]))
            if named[concept] and value > main:
                main, main_told = value, told[concept]
        for cell in range(ends[a], ends[a + 1]):
            told[indices[cell]] = 0
        goes_on[pair] = (
            sums[0, 0] > least * np.sqrt(sums[0, 1] * sums[0, 2])
            and sums[1, 0] > _SAME_NAMES * np.sqrt(sums[1, 1] * sums[1, 2])
            and main_told > _MENTIONED
            and own < _OWN_SUBJECT + _BY_CHANCE / size[b]
        )
    return goes_on
