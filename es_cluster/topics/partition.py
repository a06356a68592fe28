"""Groups some documents: weigh the terms, grow and split their graph, let documents join the modules, refine."""

import math
from dataclasses import dataclass, replace

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.options import ClusterOptions, Resources
from es_cluster.text.numbering import median
from es_cluster.text.rows import Rows
from es_cluster.topics.cores import aboutness, carve
from es_cluster.topics.descriptions import Descriptions, describe, held_in
from es_cluster.topics.lending import with_lending
from es_cluster.topics.neighbourhood import diffuse, holders_of, topicality
from es_cluster.topics.points import Points, dense_part, lexical_part, with_products
from es_cluster.topics.refinement import refine
from es_cluster.topics.space import Space, power
from es_cluster.topics.strays import without_strays
from es_cluster.topics.tuning import Tuning


@dataclass(frozen=True)
class Job:
    """What stays the same whichever documents are grouped."""

    space: Space
    start: Bools  # by column: where the graph begins
    options: ClusterOptions
    resources: Resources
    tuning: Tuning
    ask_index: bool = False  # the documents are hits, and the index holds more like them


@dataclass(frozen=True)
class Partition:
    docs: Ints
    group: Ints  # by position in `docs`; -1 for none
    points: Points
    salience: Floats | None  # by column: its weight but for idf
    descriptions: Descriptions


def partition(job: Job, docs: Ints) -> Partition:
    """Comparing all pairs is quadratic, so in a long list a sample forms the groups and the rest join them."""
    space, options, tuning = job.space, job.options, job.tuning
    tf = space.tf if len(docs) == space.tf.shape[0] else space.tf.take(docs)
    core = _sample(space, tf)
    sampled = len(core) < len(docs)
    core_tf = tf.take(core) if sampled else tf
    holders, df = holders_of(core_tf)
    plain = space.prior * power(
        np.log((len(core) + 1) / np.arange(0.5, len(core) + 1, dtype=np.float32)), tuning.idf
    ).take(df)
    dense = dense_part(space, docs, tf, power(plain[: space.terms.corpus.n_stems], tuning.gist_weight))
    core_dense = dense.take(core, axis=0) if sampled else dense
    alike = core_dense @ core_dense.T

    plain *= np.where(df < 2, np.float32(tuning.lone), np.float32(1))
    topical = topicality(core_tf, holders, df, with_products(alike.copy(), lexical_part(space, core_tf, plain)))
    lift = power(topical / topical.max(), tuning.topicality)
    lexical = lexical_part(space, core_tf, weight := plain * lift)

    found = describe(space, lexical, holders, df, topical, job.start, options, job.resources, tuning)
    group = _groups(job, with_lending(alike, lexical, found, tuning.lending), found, len(docs))
    points = Points(lexical_part(space, tf, weight) if sampled else lexical, dense)
    if sampled:
        group = join(points, core, group, tuning)
        found = replace(found, held=held_in(space, points.lexical, found.column))
    return Partition(docs, group, points, space.prior * lift, found)


def _sample(space: Space, tf: Rows) -> Ints:
    """Rows of `tf`, drawn by a hash of the content: a list that changes a little keeps most of its sample."""
    n = tf.shape[0]
    size = 360 + n // 10 + min(3 * int(space.terms.length), 140)  # articles take long to read anyway
    if n <= size:
        return np.arange(n)
    return np.sort(np.sort(_digests(tf, space.terms.corpus.keys))[:size] & 0xFFFFFFFF)


@compiled
def _digests(tf: Rows, keys: Ints) -> Ints:
    """Each row's number, under a hash of its words."""
    digests = np.empty(tf.shape[0], np.int64)
    for row in range(len(digests)):
        total = 0
        for column in tf.indices[tf.indptr[row] : tf.indptr[row + 1]]:
            total += keys[min(column, len(keys) - 1)] * (column < len(keys))
        digests[row] = total << 32 | row
    return digests


def _groups(job: Job, alike: Floats, found: Descriptions, n_docs: int) -> Ints:
    terms, tuning, most = job.space.terms, job.tuning, job.options.max_clusters
    if n_docs > 200:  # a longer list has room for more subjects, and its sample shows fewer of the ties within each
        tuning = replace(tuning, floor=tuning.floor * (1 + tuning.growth * math.log2(n_docs / 200)))
    holds = found.held._replace(data=aboutness(found.held, float(tuning.about)))
    group = refine(diffuse(alike, tuning), holds, found.seed, tuning, most)
    if not most:  # among snippets, any few share some rare word
        needed = tuning.core_fit + tuning.core_fit_if_short / (1 + (terms.length / 30) ** 4)
        group = carve(found.held, holds, terms.named.take(found.column), group, needed, tuning)
    return without_strays(alike, holds, group, tuning)


def join(points: Points, core: Ints, core_group: Ints, tuning: Tuning) -> Ints:
    """Every document's group: outside `core`, the one whose centre is nearest, if any is near enough."""
    group = np.full(points.lexical.shape[0], -1)
    core_group = np.unique(np.append(core_group, -1), return_inverse=True)[1][:-1] - 1
    group[core] = core_group
    if core_group.max() < 0:
        return group
    affinity = points.affinity(group)
    inside = np.flatnonzero(group >= 0)
    own = affinity[inside, group[inside]]
    within = np.bincount(group[inside], own) / np.maximum(np.bincount(group[inside]), 1)
    cosine = affinity / np.sqrt(np.maximum(within, 1e-3), dtype=np.float32)
    best = cosine.argmax(1)
    enough = cosine[np.arange(len(best)), best] > max(1e-3, tuning.stray * median(cosine[inside, group[inside]]))
    joined = np.where(enough, best, -1)
    joined[core] = core_group
    return joined
