"""From groups to results: order, labels, members best first, and nested levels."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from msgspec import structs

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.graph.drawing import drawn
from es_cluster.labels import UNCOUNTED
from es_cluster.labels.description import Description, describe_groups
from es_cluster.labels.naming import Name, Namer
from es_cluster.results import Cluster, TermGraph
from es_cluster.text.rows import Rows, cells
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
    group, typical, labels = _ranked(job, grouping)
    counted = np.where(grouping.counted, group, UNCOUNTED)
    names = namer.name(counted, asked, _favour(job, grouping.partition))
    descriptions = describe_groups(corpus, counted, asked) if job.ask_index else [Description((), ())] * len(names)
    loose = options.granularity == "coarse" or options.preset == "paper" or options.max_clusters
    clusters: list[Cluster] = []
    shares = []
    ordered, cohesion = _members(group, typical)
    if options.overlap:
        _add_guests(ordered, cohesion, group, grouping)
    scores = np.sqrt(cohesion.clip(0, 1)).round(3).tolist()
    for number, (name, members, score) in enumerate(zip(names, ordered, scores, strict=True)):
        given = labels.get(number, name.label)
        label = given if isinstance(given, str) else namer.spell(np.array([given]))[0]
        label = label if number not in labels or namer.allows(label) else name.label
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
            phrases=name.phrases if label == name.label else tuple(dict.fromkeys([label, *filter(None, name.phrases)])),
            terms=name.terms,
            description=descriptions[number].terms,
        )
        if options.levels > 1:
            cluster = _nested(job, grouping, namer, asked, cluster, name)
        clusters.append(cluster)
        shares.append(descriptions[number].shares)
    return tuple(clusters), shares


def _ranked(job: Job, grouping: Grouping) -> tuple[Ints, Floats, Labels]:
    """Groups renumbered best first, those too small dropped; how typical each document is of its own; given labels."""
    part, place = grouping.partition, grouping.group + 1
    typical = part.points.typicality(part.docs, _rows(grouping), grouping.group)
    typical[typical == 0] = 1  # a group of copies has no other member to be like
    size = np.bincount(place)
    size[0] = 0
    (kept,) = (size >= job.options.smallest_cluster).nonzero()
    if len(kept) > _MOST_CLUSTERS:
        kept = np.sort(kept[np.argsort(-size[kept], kind="stable")[:_MOST_CLUSTERS]])
    new, size = np.full(len(size), -1), size.take(kept)
    cohesion, follows = (
        np.bincount(place, typical).take(kept) / size,
        np.bincount(place, grouping.leading).take(kept) <= size / 2,
    )
    kept = kept.take(np.lexsort((-size * np.maximum(cohesion, 0.01) ** 0.3, follows)))
    new[kept] = np.arange(len(kept))
    labels = {number: grouping.labels[old] for number, old in enumerate((kept - 1).tolist()) if old in grouping.labels}
    return new.take(place), typical, labels


def _rows(grouping: Grouping) -> Ints:
    """The place in the partition of each document, or of its original."""
    docs = grouping.partition.docs
    return docs[:-1].searchsorted(grouping.original)


def _members(group: Ints, typical: Floats) -> tuple[list[list[int]], Floats]:
    """Each group's members, the most typical first, and its cohesion."""
    size = np.bincount(group + 1)
    ordered = np.lexsort((-typical.round(5), group)).tolist()
    members = [ordered[start:end] for start, end in pairwise(size.cumsum().tolist())]
    return members, np.bincount(group + 1, typical)[1:] / size[1:]


def _add_guests(members: list[list[int]], cohesion: Floats, group: Ints, grouping: Grouping) -> None:
    """Extend each group's `members` with the other documents that are like it."""
    part = grouping.partition
    affinity = part.points.affinity(group[part.docs])[_rows(grouping)]
    affinity[~(grouping.counted | (group >= 0))] = 0
    for number, like in enumerate(affinity.T):
        guests = np.flatnonzero((like >= max(_OVERLAP * cohesion[number], 0.02)) & (group != number))
        members[number] += guests[np.argsort(-like[guests], kind="stable")].tolist()


def _favour(job: Job, part: Partition) -> Floats | None:
    """By stem, from 0 to 1: the words that held the groups together make the better labels."""
    if part.salience is None:
        return None
    n_stems = job.space.terms.corpus.n_stems
    weight = part.salience[:n_stems]
    high = np.sort(weight)[-min(n_stems, 30)]
    favour: Floats = np.sqrt(np.sqrt(np.minimum(weight / max(2 * high, 1e-6), 1)))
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
    children, _ = build_clusters(job, regrouped, namer, np.union1d(asked, name.stems).astype(np.int32), cluster)
    return structs.replace(cluster, clusters=children) if len(children) > 1 else cluster


def term_graph(terms: Terms, part: Partition, clusters: tuple[Cluster, ...], namer: Namer) -> TermGraph:
    """The graph as results. A term belongs to the cluster that holds most of its weight."""
    found = part.descriptions
    place = [len(clusters)] * terms.corpus.n_docs
    for number in reversed(range(len(clusters))):
        for member in clusters[number].members:
            place[member] = number
    owner = _owners(found.held, np.array(place).take(part.docs), len(clusters)).tolist()
    ids = [*(cluster.id for cluster in clusters), None]
    return drawn(found.graph, found.merit, namer.spell(found.column), map(ids.__getitem__, owner))


@compiled
def _owners(held: Rows, place: Ints, nowhere: int) -> Ints:
    data, node, indptr, (n_docs, n_nodes) = held
    mass = np.zeros((n_nodes, nowhere + 1), np.float32)
    owner, most = np.full(n_nodes, nowhere), np.zeros(n_nodes, np.float32)
    for doc in range(n_docs):
        for cell in cells(indptr, doc):
            t = node[cell]
            mass[t, place[doc]] += data[cell]
            owner[t] = place[doc] if mass[t, place[doc]] > most[t] else owner[t]
            most[t] = max(most[t], mass[t, place[doc]])
    return owner
