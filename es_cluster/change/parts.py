"""Lifts a subtopic that grew out of the larger topic that would hide it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from es_cluster.change.significance import Table, chance, growth
from es_cluster.change.tuning import Tuning
from es_cluster.results import Cluster

Tabled = Callable[[Collection[int]], Table]  # counts some documents in each span


def descendants(clusters: Iterable[Cluster]) -> Iterator[Cluster]:
    """These clusters, and all those inside them."""
    for cluster in clusters:
        yield cluster
        yield from descendants(cluster.clusters)


def split_by_growth(topic: Cluster, tabled: Tabled, tuning: Tuning) -> list[Cluster]:
    """What is left of a topic, then each part of it that grew more surely than the whole did."""
    lifted: list[Cluster] = []
    while topic.clusters:
        surest = min(descendants([topic]), key=lambda part: _chance_of_growth(tabled(part.members), tuning))
        if surest is topic:
            surest = min(descendants(topic.clusters), key=lambda part: _chance_of_growth(tabled(part.members), tuning))
            if not _outgrows(surest, topic, tabled, tuning):
                break
        if _chance_of_growth(tabled(surest.members), tuning) > tuning.worth_a_look or surest.size == topic.size:
            break
        first, *others = split_by_growth(surest, tabled, tuning)
        lifted += [first, *others]
        topic = _without(topic, set(surest.members))
    return [topic, *lifted]


def _chance_of_growth(table: Table, tuning: Tuning) -> float:
    return chance([table]) if growth([table]) >= tuning.least_growth else 1.0


def _outgrows(part: Cluster, whole: Cluster, tabled: Tabled, tuning: Tuning) -> bool:
    """Whether a part grew more than the remainder of a topic that grew as a whole."""
    inside, around = tabled(part.members), tabled(whole.members)
    return _chance_of_growth(Table(inside.now, around.now, inside.before, around.before), tuning) <= tuning.worth_a_look


def _without(cluster: Cluster, taken: set[int]) -> Cluster:
    """If most of it is taken, its name would describe what has left, so it takes that of its largest other part."""
    members = tuple(member for member in cluster.members if member not in taken)
    if len(members) == cluster.size:
        return cluster
    inner = tuple(left for part in cluster.clusters if (left := _without(part, taken)).members)
    named = max(inner, key=lambda part: part.size) if inner and 2 * len(members) < cluster.size else cluster
    return replace(
        cluster, members=members, clusters=inner, label=named.label, phrases=named.phrases, terms=named.terms
    )


def renumbered(clusters: Sequence[Cluster], levels: int, first: int = 0, prefix: str = "") -> tuple[Cluster, ...]:
    """With new ids, and no more than so many levels."""
    if not levels:
        return ()
    ids = (f"{prefix}{number}" for number in range(first, first + len(clusters)))
    return tuple(
        replace(cluster, id=id, clusters=renumbered(cluster.clusters, levels - 1, prefix=f"{id}."))
        for id, cluster in zip(ids, clusters, strict=True)
    )
