"""Groups some documents: weigh the terms, grow and split their graph, let documents join the modules, refine."""

import math
from dataclasses import dataclass, replace

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.graph.growth import neighbours
from es_cluster.options import ClusterOptions, Resources
from es_cluster.text.numbering import median
from es_cluster.topics.cores import carve
from es_cluster.topics.descriptions import Descriptions, describe
from es_cluster.topics.neighbourhood import diffuse, topicality
from es_cluster.topics.refinement import refine
from es_cluster.topics.space import Points, Space, place
from es_cluster.topics.tuning import Tuning

_TIES = 5
_SMALL_GRAPH = 80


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
    core = _sample(space, docs)
    tf = space.tf if len(core) == space.tf.shape[0] else space.tf.take(docs[core])
    df = np.bincount(tf.indices, minlength=tf.shape[1])
    plain = space.prior * np.log((len(core) + 1) / (df + 0.5), dtype=np.float32) ** tuning.idf
    gist = plain**tuning.gist_weight
    plain[df < 2] *= tuning.lone
    topical = topicality(tf, df, place(space, docs[core], tf, plain, gist).likeness())
    weight, gist = plain * topical**tuning.topicality, gist * topical**tuning.gist_topicality
    weight /= topical.max(initial=1e-9) ** tuning.topicality
    points = place(space, docs[core], tf, weight, gist)

    descriptions = describe(space, points.lexical, df > 1, topical, job.start, options, job.resources, tuning)
    # A longer list has room for more subjects, and its sample shows fewer of the ties within each.
    if len(docs) > 200:
        job = replace(
            job, tuning=replace(tuning, floor=tuning.floor * (1 + tuning.growth * math.log2(len(docs) / 200)))
        )
    group = _groups(job, _likeness(points, descriptions, tuning), descriptions)

    if len(core) < len(docs):
        points = place(space, docs, space.tf.take(docs), weight, gist)
        group = join(points, core, group, tuning)
        held = points.lexical.dense(descriptions.column) * ~space.asked[descriptions.column]
        descriptions = replace(descriptions, held=held)
    return Partition(docs, group, points, space.prior * topical**tuning.topicality, descriptions)


def _sample(space: Space, docs: Ints) -> Ints:
    """Positions in `docs`, drawn by a hash of the content: a list that changes a little keeps most of its sample."""
    size = 360 + len(docs) // 10 + min(3 * int(space.terms.length), 140)  # articles take long to read anyway
    if len(docs) <= size:
        return np.arange(len(docs))
    terms, tf = space.terms, space.tf
    keys = np.zeros(terms.n_columns, np.int32)
    keys[: terms.corpus.n_stems] = terms.corpus.keys & 0x7FFFFFFF
    running = np.cumsum(np.append(np.int32(0), keys.take(tf.indices)), dtype=np.int32)
    digest = (running[tf.indptr[docs + 1]] - running[tf.indptr[docs]]) * np.int32(-0x61C88647)
    return np.sort(np.argsort(digest, kind="stable")[:size])


def _likeness(points: Points, found: Descriptions, tuning: Tuning) -> Floats:
    """Each term lends a document some of its neighbours in its module, so that "seamen" meets "port"."""
    graph = found.graph.only(found.module[found.graph.source] == found.module[found.graph.target])
    enriched = _lend(found.held, graph.source, graph.target, np.float32(tuning.lending) * graph.weight**2)
    others = np.ones(points.lexical.shape[1], np.float32)
    others[found.column] = 0
    rest = points.lexical._replace(data=points.lexical.data * others[points.lexical.indices])
    return Points(rest, np.concatenate([points.dense, enriched], axis=1)).likeness()


@compiled
def _lend(held: Floats, source: Ints, target: Ints, share: Floats) -> Floats:
    """`held` with those shares passed both ways along the edges, and each document's length kept."""
    n, m = held.shape
    before = np.empty((m, n), np.float32)
    for doc in range(n):
        for node in range(m):
            before[node, doc] = held[doc, node]
    after = before.copy()
    for edge in range(len(source)):
        a, b, to_a, to_b = before[source[edge]], before[target[edge]], after[source[edge]], after[target[edge]]
        for doc in range(n):
            to_a[doc] += share[edge] * b[doc]
        for doc in range(n):
            to_b[doc] += share[edge] * a[doc]
    old, new = np.zeros(n, np.float32), np.full(n, 1e-18, np.float32)
    for node in range(m):
        for doc in range(n):
            old[doc] += before[node, doc] ** 2
            new[doc] += after[node, doc] ** 2
    enriched = np.empty((n, m), np.float32)
    for doc in range(n):
        scale = np.sqrt(old[doc] / new[doc])
        for node in range(m):
            enriched[doc, node] = after[node, doc] * scale
    return enriched


def _groups(job: Job, alike: Floats, found: Descriptions) -> Ints:
    terms, tuning, most = job.space.terms, job.tuning, job.options.max_clusters
    # Groups merge but never split. In a small graph one stray word can join two modules, so its terms seed alone.
    answers = found.held if 0 < len(found.column) < _SMALL_GRAPH else found.answers
    seed = np.where(answers.any(1), answers.argmax(1), -1)
    holds = np.minimum(found.held / (tuning.about * found.held.max(1, initial=1e-9, keepdims=True)), 1)
    group = refine(diffuse(alike, tuning), holds, seed, tuning, most)
    if not most:
        # A name more often marks one story within a subject. Among snippets, any few share some rare word.
        merit = 1 - tuning.core_name * terms.named[found.column]
        needed = tuning.core_fit + tuning.core_fit_if_short / (1 + (terms.length / 30) ** 4)
        group = carve(found.held, holds, merit, group, needed, tuning)
    ties = neighbours(alike * (group[:, None] == group), _TIES)[1].mean(1)
    group[ties <= max(1e-3, tuning.stray * median(ties))] = -1
    if tuning.wordless:  # word vectors alone do not make a member: it needs some of the terms that the others share
        member = (group[:, None] == np.unique(group)).astype(np.float32)
        others = member @ (member.T @ holds) - holds
        shared = np.minimum(others, holds * len(group)).max(1, initial=0) / np.maximum(member @ member.sum(0) - 1, 1)
        group[shared < tuning.wordless] = -1
    return group


def join(points: Points, core: Ints, core_group: Ints, tuning: Tuning) -> Ints:
    """Every document's group: outside `core`, the one whose centre is nearest, if any is near enough."""
    group = np.full(points.lexical.shape[0], -1)
    core_group = np.unique(np.append(core_group, -1), return_inverse=True)[1][:-1] - 1
    group[core] = core_group
    if core_group.max() < 0:
        return group
    affinity = points.affinity(group, int(group.max()) + 1)
    inside = np.flatnonzero(group >= 0)
    own = affinity[inside, group[inside]]
    within = np.bincount(group[inside], own) / np.maximum(np.bincount(group[inside]), 1)
    cosine = affinity / np.sqrt(np.maximum(within, 1e-3))
    best = cosine.argmax(1)
    enough = cosine.max(1) > max(1e-3, tuning.stray * median(cosine[inside, group[inside]]))
    joined = np.where(enough, best, -1)
    joined[core] = core_group
    return joined
