"""From groups to results: order, labels, members best first, and nested levels."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from es_cluster.compiled import Floats, Ints
from es_cluster.graph.drawing import drawn
from es_cluster.labels import UNCOUNTED
from es_cluster.labels.description import Description, describe_groups
from es_cluster.labels.naming import Name, Namer
from es_cluster.results import Cluster, TermGraph
from es_cluster.text.terms import Terms
from es_cluster.topics.grouping import Grouping, Labels
from es_cluster.topics.partition import Job, Partition, partition
from es_cluster.topics.tuning import BY_GRANULARITY

_MOST_CLUSTERS = 300  # at one level; a field or a log may have thousands of values
_FEWEST_TO_NEST = 6
_OVERLAP = 0.5  # a document joins a further cluster if it is this like it, next to that cluster's own members
_LEAST_COVER = 0.3  # a group that no word is this true of is no topic


def build_clusters(
    job: Job, grouping: Grouping, namer: Namer, asked: Ints, parent: Cluster | None = None
) -> tuple[tuple[Cluster, ...], list[tuple[float, ...]]]:
    """The clusters, best first, and for each the share of the list that holds each term of its description."""
    options, corpus = job.options, job.space.terms.corpus
    group, affinity, labels = _ranked(job, grouping)
    counted = np.where(grouping.counted, group, UNCOUNTED)
    names = namer.name(counted, asked, _favour(job, grouping.partition))
    descriptions = describe_groups(corpus, counted, asked) if job.ask_index else [Description((), ())] * len(names)
    loose = options.granularity == "coarse" or options.preset == "paper" or options.max_clusters
    clusters: list[Cluster] = []
    shares = []
    for number, (name, (members, score)) in enumerate(
        zip(names, _members(group, affinity, options.overlap), strict=True)
    ):
        given = labels.get(number, name.label)
        label = given if isinstance(given, str) else namer.spell(np.array([given]))[0]
        leads = number in labels or grouping.leading[members[0]]
        if (
            not label
            or (name.cover < _LEAST_COVER and not loose and not leads)
            or len(clusters) == options.max_clusters
        ):
            continue
        cluster = Cluster(
            id=f"{parent.id}.{len(clusters)}" if parent else str(len(clusters)),
            label=label,
            score=score,
            members=tuple(members),
            phrases=tuple(dict.fromkeys([label, *filter(None, name.phrases)])),
            terms=name.terms,
            description=descriptions[number].terms,
        )
        if options.levels > 1:
            cluster = _nested(job, grouping, namer, asked, cluster, name)
        clusters.append(cluster)
        shares.append(descriptions[number].shares)
    return tuple(clusters), shares


def _ranked(job: Job, grouping: Grouping) -> tuple[Ints, Floats, Labels]:
    """Groups renumbered best first, those too small dropped; documents by groups affinities; the given labels."""
    part, smallest = grouping.partition, job.options.smallest_cluster
    numbers, group, size = np.unique(grouping.group, return_inverse=True, return_counts=True)
    kept = (size >= smallest) & (numbers >= 0)
    kept[np.argsort(-size * kept, kind="stable")[_MOST_CLUSTERS:]] = False
    numbers, size, group = numbers[kept], size[kept], np.where(kept, np.cumsum(kept) - 1, -1)[group]
    if not len(numbers):
        return group, np.zeros((len(group), 0), np.float32), {}
    row = np.minimum(np.searchsorted(part.docs, grouping.original), len(part.docs) - 1)
    affinity = part.points.affinity(group[part.docs], len(numbers))[row]
    inside = np.flatnonzero(group >= 0)
    affinity[inside[np.bincount(group[part.docs] + 1, minlength=len(numbers) + 1)[group[inside] + 1] < 2]] *= 0
    own = affinity[inside, group[inside]]
    # A group of copies has no other member to be like.
    affinity[inside, group[inside]] = own = np.where(own == 0, 1, own)
    cohesion = np.bincount(group[inside], own) / size
    leads = np.bincount(group[inside], grouping.leading[inside]) > size / 2
    order = np.lexsort((-size * np.maximum(cohesion, 0.01) ** 0.3, ~leads))
    labels = {new: grouping.labels[old] for new, old in enumerate(numbers[order].tolist()) if old in grouping.labels}
    affinity[~(grouping.counted | (group >= 0))] = 0
    return np.append(np.argsort(order), -1)[group], affinity[:, order], labels


def _members(group: Ints, affinity: Floats, overlap: bool) -> list[tuple[list[int], float]]:
    """Each group's members, the most typical first, and its cohesion."""
    inside = np.flatnonzero(group >= 0)
    own = affinity[inside, group[inside]]
    size = np.bincount(group[inside])
    typical = np.bincount(group[inside], own) / size
    ordered = inside[np.lexsort((-own.round(5), group[inside]))].tolist()
    members = [ordered[end - n : end] for n, end in zip(size.tolist(), np.cumsum(size).tolist(), strict=True)]
    for number in range(len(members) if overlap else 0):
        guests = np.flatnonzero((affinity[:, number] >= max(_OVERLAP * typical[number], 0.02)) & (group != number))
        members[number] += guests[np.argsort(-affinity[guests, number], kind="stable")].tolist()
    return list(zip(members, np.sqrt(np.clip(typical, 0, 1)).round(3).tolist(), strict=True))


def _favour(job: Job, part: Partition) -> Floats | None:
    """By stem, from 0 to 1: the words that held the groups together make the better labels."""
    if part.salience is None:
        return None
    n_stems = job.space.terms.corpus.n_stems
    weight = part.salience[:n_stems]
    high = np.sort(weight)[-min(n_stems, 30)]
    favour: Floats = np.minimum(weight / max(high, 1e-6), 2) ** 0.25 / 2**0.25
    return favour


def _nested(job: Job, grouping: Grouping, namer: Namer, asked: Ints, cluster: Cluster, name: Name) -> Cluster:
    """The cluster with its members grouped again. Words that they all share then count for little."""
    members = np.array(cluster.members)
    docs = np.unique(grouping.original[members])
    if len(docs) < _FEWEST_TO_NEST:
        return cluster
    options = structs.replace(
        job.options, levels=job.options.levels - 1, granularity="normal", preset="default", overlap=False
    )
    job = replace(job, options=options, tuning=BY_GRANULARITY["normal"])
    inner = partition(job, docs)
    group = np.full(len(grouping.group), -1)
    group[members] = inner.group[np.searchsorted(docs, grouping.original[members])]
    group[np.isin(group, np.flatnonzero(np.bincount(inner.group + 1)[1:] < 2))] = -1
    counted = np.zeros(len(group), bool)
    counted[members[np.unique(grouping.original[members], return_index=True)[1]]] = True
    regrouped = Grouping(group, counted, np.zeros_like(counted), grouping.original, inner)
    children, _ = build_clusters(job, regrouped, namer, np.union1d(asked, list(name.stems)).astype(int), cluster)
    return structs.replace(cluster, clusters=children) if len(children) > 1 else cluster


def term_graph(terms: Terms, part: Partition, clusters: tuple[Cluster, ...], namer: Namer) -> TermGraph:
    """The graph as results. A term belongs to the cluster that holds most of its weight."""
    found = part.descriptions
    place = np.full(terms.corpus.n_docs, len(clusters))
    for number, cluster in reversed(list(enumerate(clusters))):
        place[list(cluster.members)] = number
    mass = (place[part.docs] == np.arange(len(clusters) + 1)[:, None]).astype(np.float32) @ found.held
    owner = np.where(mass.any(0), mass.argmax(0), len(clusters)).tolist()
    ids = [*(cluster.id for cluster in clusters), None]
    return drawn(found.graph, found.merit, namer.spell(found.column), map(ids.__getitem__, owner))
