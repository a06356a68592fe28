"""Groups some documents: weigh the terms, grow and split their graph, let documents join the modules, refine."""

from dataclasses import dataclass, replace

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.graph.growth import neighbours
from es_cluster.graph.similarity import unit
from es_cluster.options import ClusterOptions, Resources
from es_cluster.topics.descriptions import Descriptions, describe, node_weights
from es_cluster.topics.neighbourhood import diffuse, topicality
from es_cluster.topics.refinement import refine, split
from es_cluster.topics.space import Points, Space, place
from es_cluster.topics.tuning import Tuning

_ABOUT = 0.3  # a document is wholly about a term that has this share of the weight of its heaviest
_TIES = 5


@dataclass(frozen=True)
class Job:
    """What stays the same whichever documents are grouped."""

    space: Space
    start: Bools  # by column: where the graph begins
    options: ClusterOptions
    resources: Resources
    tuning: Tuning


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
    tf = space.tf if len(core) == space.tf.shape[0] else space.tf[docs[core]]
    df = np.bincount(tf.indices, minlength=tf.shape[1])
    plain = space.prior * np.log((len(core) + 1) / (df + 0.5), dtype=np.float32) ** tuning.idf
    gist = plain**tuning.gist_weight
    plain[df < 2] *= tuning.lone
    topical = topicality(tf, df, place(space, docs[core], tf, plain, gist).likeness())
    weight, gist = plain * topical**tuning.topicality, gist * topical**tuning.gist_topicality
    weight /= topical.max(initial=1e-9) ** tuning.topicality
    points = place(space, docs[core], tf, weight, gist)

    descriptions = describe(space, points.lexical, df > 1, topical, job.start, options, job.resources, tuning)
    if tuning.rank:
        d = descriptions
        mass = d.held.sum(0) + 1e-6
        r = d.rank / (mass / mass.sum()) * (d.module >= 0) + 1e-3
        f = np.full(len(weight), np.percentile(r, 25) if len(r) else 1)
        f[d.column] = r
        weight = weight * f**tuning.rank
        points = place(space, docs[core], tf, weight, gist)
        descriptions = replace(d, held=node_weights(points.lexical, d.column) * ~space.asked[d.column])
    alike, held = points.likeness(), descriptions.held
    if tuning.expand or tuning.expand_holds:
        g, mod = descriptions.graph, descriptions.module
        E = np.zeros((len(mod), len(mod)), np.float32)
        E[g.source, g.target] = E[g.target, g.source] = g.weight**2 * (mod[g.source] == mod[g.target])
        more = held @ E
        h2 = unit(held + tuning.expand * more) * np.linalg.norm(held, axis=1, keepdims=True)
        alike = alike + h2 @ h2.T - held @ held.T
        np.fill_diagonal(alike, 0)
        held = held + tuning.expand_holds * more
    group = _groups(alike, held, descriptions.answers, job)

    if len(core) < len(docs):
        points = place(space, docs, space.tf[docs], weight, gist)
        group = _join(points, core, group, tuning)
        held = node_weights(points.lexical, descriptions.column) * ~space.asked[descriptions.column]
        descriptions = replace(descriptions, held=held)
    return Partition(docs, group, points, space.prior * topical**tuning.topicality, descriptions)


def _sample(space: Space, docs: Ints) -> Ints:
    """Positions in `docs`, drawn by a hash of the content: a list that changes a little keeps most of its sample."""
    size = 500 + len(docs) // 10
    if len(docs) <= size:
        return np.arange(len(docs))
    terms, tf = space.terms, space.tf
    running = np.concatenate(
        [[0], np.cumsum(terms.corpus.keys[terms.left][tf.indices] * (tf.indices < terms.corpus.n_stems))]
    )
    digest = (running[tf.indptr[docs + 1]] - running[tf.indptr[docs]]) * -0x61C8864680B583EB
    return np.sort(np.argsort(digest, kind="stable")[:size])


def _groups(alike: Floats, held: Floats, answers: Floats, job: Job) -> Ints:
    """`held` is documents by nodes, and `answers` documents by modules."""
    options, tuning = job.options, job.tuning
    short = 1 / (1 + (job.space.terms.length / 30) ** 4)
    tuning = replace(tuning, floor=tuning.floor + short * tuning.short_floor)
    seed = np.where(answers.any(1), answers.argmax(1), -1)
    holds = np.minimum(held / (_ABOUT * held.max(1, initial=1e-9, keepdims=True)), 1)
    profile = unit(answers) * np.sqrt(np.einsum("ij,ij->i", held, held))[:, None]
    through = alike + tuning.through_modules * (profile @ profile.T)
    np.fill_diagonal(through, 0)
    group = refine(diffuse(through, tuning), holds, seed, tuning, options.max_clusters)
    if not options.max_clusters:
        group = split(alike, holds, seed, group, tuning.split_margin + short * tuning.short_split_margin)
    ties = neighbours(alike * (group[:, None] == group), _TIES)[1].mean(1)
    group[ties <= max(1e-3, tuning.stray * float(np.median(ties)))] = -1
    return group


def _join(points: Points, core: Ints, core_group: Ints, tuning: Tuning) -> Ints:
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
    enough = cosine.max(1) > max(1e-3, tuning.stray * float(np.median(cosine[inside, group[inside]])))
    joined = np.where(enough, best, -1)
    joined[core] = core_group
    return joined
