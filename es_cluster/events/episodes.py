"""Joins the episodes of a running story, which the linkage leaves apart.

The linkage weighs a word by its rarity in the list. Where one story fills the list, its own names and words are the
common ones, and what is left tells its episodes apart. Here rarity plays no part, and the query's words count too.
That would join any two look-alike events, so it is done only where one follows the other without a pause.
"""

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints, Sparse, row_of
from es_cluster.events.arrays import best_of
from es_cluster.events.concepts import FACT, NAME
from es_cluster.events.likeness import averager
from es_cluster.events.reports import Reports
from es_cluster.events.tuning import Tuning

_MOST_ROUNDS = 3


def join_episodes(reports: Reports, root: Ints, link: Floats, day: Floats) -> Ints:
    """`root` and the result give, for each document, one document of its event."""
    tuning = reports.tuning
    about = reports.about(tuning.in_profile, np.where(reports.ordinary, tuning.ordinary, reports.role != FACT))
    cast = reports.uses.copy()
    cast.data = (np.where(reports.ordinary, tuning.ordinary, reports.role == NAME) * ~reports.famous)[cast.indices]
    cast.eliminate_zeros()
    for _ in range(_MOST_ROUNDS):
        roots, group = np.unique(root, return_inverse=True)
        means = averager(group)
        story, episode = _in_a_row(group, means, link, day, tuning)
        if not len(story):
            break
        size = np.bincount(group)
        goes_on = _go_on(reports, means @ about, story, episode, size[episode]) & (size[story] >= tuning.story)
        goes_on |= _same_cast(means @ cast, story, episode, tuning)
        if not goes_on.any():
            break
        joins = np.arange(len(roots))
        joins[episode[goes_on]] = story[goes_on]
        while (joins != joins[joins]).any():
            joins = joins[joins]
        root = roots[joins[group]]
    return root


def _in_a_row(group: Ints, means: Sparse, link: Floats, day: Floats, tuning: Tuning) -> tuple[Ints, Ints]:
    """Stories and episodes: each group that is like a larger one close in time, with the one that it is most like."""
    size, days, starts = np.bincount(group), day[means.indices], means.indptr[:-1]
    first, last = np.fmin.reduceat(days, starts), np.fmax.reduceat(days, starts)
    stories = np.flatnonzero(~np.isnan(first))
    mean = means @ (means[stories] @ link).T  # groups by stories
    episode, column = np.nonzero(mean > tuning.episode_link * tuning.cut)
    story = stories[column]
    pause = np.maximum(first[story] - last[episode], first[episode] - last[story])
    kept = pause <= tuning.pause + (last - first)[story] * np.maximum(1 - tuning.story / size[story], 0)
    kept &= (size[episode] < size[story]) | ((size[episode] == size[story]) & (episode > story))
    best = best_of(episode, mean[episode, column] * kept, len(size))
    return story[best[best >= 0]], episode[best[best >= 0]]


def _go_on(reports: Reports, about: Sparse, story: Ints, episode: Ints, size: Ints) -> Bools:
    """For each pair: do they open with the same things, and has the episode no subject of its own?

    `about` is groups by concepts, and `size` the episodes'. A bank strike is far more about banks than the seamen's
    strike of the same week is.
    """
    tuning, n, stories, episodes = reports.tuning, len(story), about[story], about[episode]
    stories.sort_indices()
    episodes.sort_indices()  # or `power` would, under the arrays taken from it
    named = (reports.role == NAME) & ~reports.ordinary
    pair, concept, said = row_of(episodes), episodes.indices, episodes.data
    told = stories[pair, concept]  # how far the story is about each concept of its episode

    def alike(counted: Floats) -> Floats:
        """The cosine of the squared weights."""
        shared = np.bincount(pair, counted[concept] * (said * told) ** 2, n)
        cosine: Floats = shared / np.sqrt((stories.power(4) @ counted) * (episodes.power(4) @ counted)).clip(1e-30)
        return cosine

    main_name, own_subject = best_of(pair, said * named[concept], n), np.zeros(n, np.float32)
    np.maximum.at(own_subject, pair, said - told)
    goes_on: Bools = (
        (alike(np.ones(len(named))) > tuning.episodes)
        & (alike(named.astype(float)) > tuning.episode_names)
        & (np.append(told, 0)[main_name] > tuning.mentioned)
        & (own_subject < tuning.own_subject + tuning.by_chance / size)
    )
    return goes_on


def _same_cast(cast: Sparse, story: Ints, episode: Ints, tuning: Tuning) -> Bools:
    """For each pair: do they share several names that are not well known, such as a ship's, its owner's and a port's?

    `cast` is groups by names: the share of the group's reports that have the name anywhere.
    """
    both = cast[story].minimum(cast[episode])
    shared, total = (
        np.bincount(row_of(both), both.data, len(story)),
        np.bincount(row_of(cast), cast.data, cast.shape[0]),
    )
    same: Bools = (shared >= tuning.cast) & (shared >= tuning.cast_share * np.minimum(total[story], total[episode]))
    return same
