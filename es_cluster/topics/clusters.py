"""From groups to results: order, labels, members best first, and nested levels."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from es_cluster.arrays import Floats, Ints, top_k
from es_cluster.graph.drawing import drawn
from es_cluster.labels import UNCOUNTED
from es_cluster.labels.naming import Namer
from es_cluster.results import Cluster, TermGraph
from es_cluster.text.numbering import pair_ids
from es_cluster.text.terms import SHORT
from es_cluster.topics.grouping import Grouping
from es_cluster.topics.job import Job
from es_cluster.topics.partition import Partition, partition
from es_cluster.topics.points import members_matrix, renumbered
from es_cluster.topics.structure import FEWEST_TO_JUDGE
from es_cluster.topics.tuning import FEWEST, tuning_for

_MOST_CLUSTERS = 300  # at one level; a field may have thousands of values


def build_clusters(
    job: Job, grouping: Grouping, namer: Namer, asked: Ints, parent: Cluster | None = None
) -> tuple[Cluster, ...]:
    """The clusters, best first. No label is made of the `asked` stems alone."""
    options, tuning = job.options, tuning_for(job.options.granularity, by_meaning=job.space.meaning is not None)
    grouping = _ranked(grouping, options.smallest_cluster)
    group, affinity = grouping.group, _affinity(grouping)
    typical, grouped = np.zeros(len(group)), np.flatnonzero(group >= 0)
    typical[grouped] = affinity[grouped, group[grouped]]
    usual = np.bincount(group + 1, typical) / np.maximum(np.bincount(group + 1), 1)
    given = {number: label for number, label in grouping.labels.items() if namer.allows(label)}
    taken = [*given.values(), *([parent.label] if parent else [])]
    names = namer.name(
        _counted(job, grouping, parent), asked, typical=np.minimum(typical, usual[group + 1]), taken=taken
    )
    every_group_stays = options.preset == "paper" or options.max_clusters
    # In a very short list, few words recur. There it is enough that a group's meanings agree.
    every_group_stays = every_group_stays or (job.space.meaning is not None and len(group) < FEWEST_TO_JUDGE)

    clusters: list[Cluster] = []
    for number, name in enumerate(names):
        label, context = given.get(number, name.label), grouping.contexts.get(number)
        members = np.flatnonzero(group == number)
        cohesion = float(typical[members].mean()) or 1.0  # a group of copies has no other member to be like
        is_vague = name.cover + cohesion < tuning.cover
        if not label or (is_vague and not (every_group_stays or context or number in given)):
            continue
        if options.overlap:
            like = affinity[:, number] >= max(cohesion / 2, 0.02)
            members = np.append(members, np.flatnonzero(like & (group != number)))
        members = members[np.lexsort((-affinity[members, number].round(5), group[members] != number))]
        cluster = Cluster(
            id=f"{parent.id}.{len(clusters)}" if parent else str(len(clusters)),
            label=label,
            score=round(min(max(cohesion, 0), 1) ** 0.5, 3),
            members=tuple(members.tolist()),
            phrases=tuple(dict.fromkeys([label, *filter(None, name.phrases)])),
            terms=name.terms,
            context=context,
        )
        if options.levels > 1:
            said = np.union1d(asked, name.stems).astype(np.int32)
            cluster = structs.replace(cluster, clusters=_children(job, grouping.original, namer, said, cluster))
        clusters.append(cluster)
        if len(clusters) == options.max_clusters:
            break
    return tuple(clusters)


def term_graph(job: Job, part: Partition, clusters: tuple[Cluster, ...], namer: Namer) -> TermGraph:
    """The graph as results. A term belongs to the cluster that holds most of its weight."""
    found, terms = part.descriptions, job.space.terms
    shown = np.ones(len(found.column), bool)
    if job.options.preset != "paper":  # units and vague words may hold a group together, but tell a reader nothing
        worth = np.maximum(namer.worth[terms.left[found.column]], namer.worth[terms.right[found.column]])
        shown = (worth > 1 / 2) | job.start[found.column]
    place = np.zeros(terms.corpus.n_docs, int)
    for number, cluster in reversed(list(enumerate(clusters, 1))):
        place[list(cluster.members)] = number
    owner = (members_matrix(place[part.docs[: len(found.held)]]).T @ found.held[:, shown]).argmax(0)
    ids = [None, *(cluster.id for cluster in clusters)]
    owners = [ids[number] for number in owner.tolist()]
    return drawn(found.graph.among(shown), found.merit[shown], namer.spell(found.column[shown]), owners)


def _ranked(grouping: Grouping, smallest: int) -> Grouping:
    """Groups numbered best first, without those that are too small: the context's lead, and then the largest."""
    size = np.bincount(grouping.group + 1)[1:]
    largest = top_k(size, min(_MOST_CLUSTERS, int(np.count_nonzero(size >= smallest)))).tolist()
    order = sorted(largest, key=lambda old: (old not in grouping.contexts, old not in grouping.labels))
    new = np.full(len(size) + 1, -1)
    new[order] = np.arange(len(order))
    labels = {number: grouping.labels[old] for number, old in enumerate(order) if old in grouping.labels}
    contexts = {number: grouping.contexts[old] for number, old in enumerate(order) if old in grouping.contexts}
    return replace(grouping, group=new[grouping.group], labels=labels, contexts=contexts)


def _affinity(grouping: Grouping) -> Floats:
    """Documents by groups: the mean likeness to the other members. It is 0 for a document outside the partition."""
    part = grouping.partition
    inside = part.points.affinity(grouping.group[part.docs])
    affinity = np.zeros((len(grouping.group), grouping.group.max() + 1), np.float32)
    affinity[part.docs, : inside.shape[1]] = inside
    return affinity[grouping.original]


def _counted(job: Job, grouping: Grouping, parent: Cluster | None) -> Ints:
    """The groups as the namer should see them: copies count once, and documents outside the parent not at all."""
    docs = np.sort(parent.members) if parent else np.arange(len(grouping.group))
    # Short texts with the same words are no copies: they are many people saying one thing, which should be the label.
    original = np.where(job.space.terms.lengths[docs] <= SHORT, docs, grouping.original[docs])
    first = docs[pair_ids(original, grouping.group[docs] + 1)[1]]
    counted = np.full(len(grouping.group), UNCOUNTED)
    counted[first] = grouping.group[first]
    return counted


def _children(job: Job, original: Ints, namer: Namer, asked: Ints, cluster: Cluster) -> tuple[Cluster, ...]:
    """The cluster's members, grouped again. What they all share then counts for little."""
    members = np.array(cluster.members)
    docs = np.unique(original[members])
    if len(docs) < 2 * FEWEST:
        return ()
    options = structs.replace(
        job.options, levels=job.options.levels - 1, granularity="normal", preset="default", overlap=False
    )
    job = replace(job, options=options)
    inner = partition(job, docs, nested=True)
    group = np.full(len(original), -1)
    group[members] = renumbered(inner.group, 2)[docs.searchsorted(original[members])]
    children = build_clusters(job, Grouping(group, original, inner), namer, asked, cluster)
    return children if len(children) > 1 else ()
