"""Groups some documents: from their likeness, through the term graph and its modules, to groups."""

import math
from dataclasses import dataclass, replace

import numpy as np

from es_cluster.arrays import Floats, Ints
from es_cluster.topics.descriptions import Descriptions, describe
from es_cluster.topics.job import Job
from es_cluster.topics.likeness import diffuse, term_weights
from es_cluster.topics.merging import merge, settle, without_strays
from es_cluster.topics.points import Points, renumbered, vector_part, word_part
from es_cluster.topics.space import MOST_COMPARED, USUAL_LIST, Space
from es_cluster.topics.tuning import Tuning, tuning_for


@dataclass(frozen=True)
class Partition:
    docs: Ints
    group: Ints  # by position in `docs`; -1 for none
    points: Points  # a row for each of `docs`
    sample: Ints  # the positions in `docs` of those that formed the groups
    descriptions: Descriptions  # of the sample
    weight: Floats | None = None  # by column


def partition(job: Job, docs: Ints, *, nested: bool = False) -> Partition:
    """Comparing all pairs is quadratic, so in a long list a sample forms the groups, and the others join them."""
    space = job.space
    sample, by_meaning = _sample(space, docs)
    tuning = _for_size(tuning_for(job.options.granularity, by_meaning), len(sample))
    if nested:  # within one cluster, only what its members do not share can part them
        tuning = replace(tuning, centring=1)
    tf = space.tf[docs[sample]]
    vectors, word_share = _vectors(space, docs[sample], by_meaning, tuning)
    weight = term_weights(tf, space.prior, vectors, word_share, tuning)
    points = Points(word_part(tf, weight, word_share), vectors)

    plain = points.likeness()
    like = diffuse(plain, tuning)
    found, group = describe(job, docs[sample], points.words, like, tuning)
    rarity = np.sqrt(space.rarity[space.terms.left[found.column]] * space.rarity[space.terms.right[found.column]])
    group = merge(like, found.held, rarity, group, job.options.max_clusters, tuning)
    group = without_strays(plain, settle(like, group, tuning), tuning)

    if len(sample) < len(docs):
        by_meaning = by_meaning and space.meaning is not None and bool(space.meaning[docs].any(1).all())
        vectors, word_share = _vectors(space, docs, by_meaning, tuning_for(job.options.granularity, by_meaning))
        points = Points(word_part(space.tf[docs], weight, word_share), vectors)
        group = _join(points, sample, group, tuning)
    return Partition(docs, group, points, sample, found, weight)


def _sample(space: Space, docs: Ints) -> tuple[Ints, bool]:
    """Positions in `docs`, and whether those have vectors of their meaning.

    Documents come in the order of their hashes, so the first are a fair sample, and a list that changes a little keeps
    most of it.
    """
    if space.meaning is not None:
        read = np.flatnonzero(space.meaning[docs].any(1))
        if len(read) >= min(len(docs) / 2, USUAL_LIST / 10):
            return read[:MOST_COMPARED], True
    return np.arange(min(len(docs), 2 * USUAL_LIST + len(docs) // 15)), False


def _for_size(tuning: Tuning, n_docs: int) -> Tuning:
    """A longer list has room for more subjects, and each document has closer neighbours."""
    doublings = math.log2(max(1, n_docs / USUAL_LIST))
    more = tuning.stricter * doublings
    return replace(
        tuning,
        floor=tuning.floor + more,
        tie=min(tuning.tie + more, 0.95),
        neighbours=tuning.neighbours + round(doublings),
    )


def _vectors(space: Space, docs: Ints, by_meaning: bool, tuning: Tuning) -> tuple[Floats, float]:
    """The documents' dense part, and the share of the likeness that it leaves to their terms."""
    vectors = space.meaning if by_meaning and space.meaning is not None else space.gist
    share = tuning.vector_share if vectors.shape[1] else 0
    return vector_part(vectors[docs], tuning.centring, share), 1 - share


def _join(points: Points, sample: Ints, sample_group: Ints, tuning: Tuning) -> Ints:
    """Every document's group. Outside the sample, it is the one whose centre is nearest, if any is near enough."""
    group = np.full(len(points.vectors), -1)
    group[sample] = sample_group = renumbered(sample_group)
    members = np.flatnonzero(group >= 0)
    if not len(members):
        return group
    affinity = points.affinity(group)
    within = np.bincount(group[members], affinity[members, group[members]]) / np.bincount(group[members])
    cosine = affinity / np.sqrt(np.maximum(within, 1e-3), dtype=np.float32)
    least = max(1e-3, tuning.stray * float(np.median(cosine[members, group[members]])))
    joined = np.where(cosine.max(1) > least, cosine.argmax(1), -1)
    joined[sample] = sample_group
    return joined
