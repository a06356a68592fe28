"""Groups some documents: from their likeness, through the term graph and its modules, to groups."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg

from es_cluster.arrays import Floats, Ints
from es_cluster.kernels.products import sparse_product
from es_cluster.topics.descriptions import Descriptions, describe, heaviest_terms
from es_cluster.topics.job import Job
from es_cluster.topics.likeness import diffuse, term_weights
from es_cluster.topics.merging import aboutness, merge, settle, term_claims, without_strays
from es_cluster.topics.points import Points, best_group, members_matrix, renumbered, vector_part
from es_cluster.topics.space import MOST_COMPARED, Space
from es_cluster.topics.tuning import USUAL_LIST, Tuning, tuning_for


@dataclass(frozen=True)
class Partition:
    docs: Ints
    group: Ints  # by position in `docs`; -1 for none
    points: Points  # a row for each of `docs`
    descriptions: Descriptions  # of the first of `docs`: the sample that formed the groups


def partition(job: Job, docs: Ints, *, nested: bool = False) -> Partition:
    """Comparing all pairs is quadratic, so in a long list a sample forms the groups, and the others join them."""
    space = job.space
    sample, by_meaning = _sample(space, docs)
    tuning = tuning_for(job.options.granularity, by_meaning).for_size(len(sample))
    if nested:  # within one cluster, only what its members do not share can part them
        tuning = replace(tuning, centring=1)
    tf, vectors = space.tf[sample], _vectors(space, sample, by_meaning, tuning)
    weight = term_weights(tf, space.prior, vectors, tuning)
    points = Points.of(tf, weight, vectors)

    plain = points.likeness()
    like = diffuse(plain, tuning)
    column = heaviest_terms(job, points.words, tuning)
    held = points.words[:, column]
    found, group = describe(job, sample, column, held.toarray(), like, tuning)
    about = aboutness(held).toarray()
    rarity = np.sqrt(space.rarity[space.terms.left[column]] * space.rarity[space.terms.right[column]])
    # Groups that are nearly alike by meaning are related subjects. By words, they may have nothing in common.
    slack = tuning.floor if by_meaning else 0
    group = merge(like, about, rarity, group, tuning, job.options.max_clusters, slack)
    group = without_strays(plain, settle(like, about, rarity, group, tuning), tuning)

    if len(sample) < len(docs):
        by_meaning = by_meaning and space.meaning is not None and bool(space.meaning[docs[len(sample) :]].any())
        vectors = _vectors(space, docs, by_meaning, tuning_for(job.options.granularity, by_meaning))
        points = Points.of(space.tf[docs], weight, vectors)
        group = renumbered(group)
        del plain  # the largest array, with `like`
        claims = aboutness(points.words[:, column]) @ term_claims(about, rarity, members_matrix(group))
        group = _join(points, group, like, tuning.shared_term * claims, tuning)
    return Partition(docs, group, points, found)


def _sample(space: Space, docs: Ints) -> tuple[Ints, bool]:
    """The first of `docs`, and whether they have vectors of their meaning.

    Documents come in the order of their hashes, so the first are a fair sample, and a list that changes a little keeps
    most of it.
    """
    if space.meaning is not None:
        read = np.flatnonzero(space.meaning[docs[:MOST_COMPARED]].any(1))
        if len(read) >= max(1, min(len(docs) / 2, USUAL_LIST / 10)):
            return docs[: max(read[-1] + 1, USUAL_LIST)], True
    return docs[: 2 * USUAL_LIST + len(docs) // 15], False


def _vectors(space: Space, docs: Ints, by_meaning: bool, tuning: Tuning) -> Floats:
    vectors = space.meaning if by_meaning and space.meaning is not None else space.gist
    return vector_part(vectors[docs], tuning.centring, tuning.vector_share)


def _join(points: Points, sample_group: Ints, like: Floats, bonus: Floats, tuning: Tuning) -> Ints:
    """Every document's group, from those of the sample. `like` is the sample's, and `bonus` documents by groups.

    A ridge regression learns from the sample how a document's terms and vectors predict its affinity to each group.
    """
    member, known = members_matrix(sample_group), points.first(len(sample_group))
    affinity = sparse_product(member.T, like).T / member.sum(0)
    affinity /= np.sqrt(np.maximum((affinity * member).sum(0) / member.sum(0), 1e-6))
    kernel = known.likeness()
    np.fill_diagonal(kernel, 2)  # 1 for the document itself, and 1 as the penalty
    factor = scipy.linalg.cho_factor(kernel.T, overwrite_a=True, check_finite=False)
    dual = scipy.linalg.cho_solve(factor, affinity + member / 2, check_finite=False)
    predicted = sparse_product(points.words, known.words.T @ dual)
    predicted += points.vectors @ (known.vectors.T @ dual)
    group = best_group(predicted + bonus)
    fit = predicted.max(1, initial=0)
    group[fit < tuning.stray / 2 * np.median(fit)] = -1
    group[: len(sample_group)] = sample_group
    return group
