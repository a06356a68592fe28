"""Says of each cluster whether it is new, growing, steady or shrinking."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from es_cluster.change.significance import Table, chance, growth, highest_passing
from es_cluster.change.tuning import TUNING, Tuning
from es_cluster.documents import Document
from es_cluster.results import Cluster, Clustering, Notice

Change = Literal["new", "growing", "steady", "shrinking"]

_EMPTY = Notice("baseline_empty", "The baseline has no documents, so every cluster is new.")


class Span(Struct, frozen=True):
    """One side of a comparison: the documents that were clustered, and what is known of the others."""

    read: frozenset[int]  # positions among the documents of both spans
    unread: int = 0
    found: Mapping[str, int] = {}  # by cluster id: how many of the unread its rule finds
    scale: float = 1.0  # above 1 if those are estimates: the documents that each one counted stands for
    absent: Collection[str] = ()  # with estimates: the clusters whose rules are known to find none

    def total(self, cluster: Cluster) -> int:
        return len(self.read.intersection(cluster.members)) + self.found.get(cluster.id, 0)

    def lacks(self, cluster: Cluster) -> bool:
        return not self.total(cluster) and (self.scale == 1 or cluster.id in self.absent)


def marked(documents: Sequence[Document], now: Collection[int], before: Collection[int]) -> list[Document]:
    """The documents of both spans, each with its `span`, to be clustered together."""
    return [replace(one, span=(number in now) - (number in before)) for number, one in enumerate(documents)]


def compare_lists(pooled: Clustering, now: range, before: range) -> Clustering:
    """The comparison when every document was read. `now` starts at 0."""
    spans = Span(frozenset(now)), Span(frozenset(before))
    return compare(prepare(pooled, *spans), *spans)


def prepare(pooled: Clustering, now: Span, before: Span, tuning: Tuning = TUNING) -> Clustering:
    """Settles which clusters are to be counted: one with no documents now, only if that is more than chance."""
    clusters = [
        cluster
        for cluster in pooled.clusters
        if not now.read.isdisjoint(cluster.members)
        or chance([_read_table(now, before, cluster.members)]) <= tuning.worth_a_look
    ]
    ids = {cluster.id for cluster in _descendants(clusters)}
    nodes = tuple(node if node.cluster in ids else replace(node, cluster=None) for node in pooled.graph.nodes)
    return replace(
        pooled,
        clusters=tuple(replace(one, siblings=tuple(id for id in one.siblings if id in ids)) for one in clusters),
        unclustered=tuple(sorted((now.read | before.read).difference(*(cluster.members for cluster in clusters)))),
        graph=replace(pooled.graph, nodes=nodes),
    )


def compare(
    prepared: Clustering, now: Span, before: Span, tuning: Tuning = TUNING, *, counted: bool = True
) -> Clustering:
    """The clusters with their members of now, their `baseline_total` and their `change`; new and growing ones first.

    If the unread documents could not be `counted`, nothing is said of change.
    """
    changes = _changes(prepared, now, before, tuning) if counted else {}

    def shown(clusters: Sequence[Cluster]) -> tuple[Cluster, ...]:
        kept = []
        for cluster in clusters:
            change = changes.get(cluster.id)
            total = before.total(cluster) if counted else None
            own = replace(
                _only(cluster, now.read), baseline_total=total, change=change, clusters=shown(cluster.clusters)
            )
            if own.members or (counted and clusters is prepared.clusters):
                kept.append(own)
        return tuple(sorted(kept, key=place))

    empty = counted and now.read and not before.read and not before.unread
    return replace(
        prepared,
        clusters=shown(prepared.clusters),
        unclustered=tuple(position for position in prepared.unclustered if position in now.read),
        warnings=prepared.warnings + ((_EMPTY,) if empty else ()),
    )


def _changes(prepared: Clustering, now: Span, before: Span, tuning: Tuning) -> dict[str, Change]:
    clusters, topics = list(_descendants(prepared.clusters)), prepared.method == "topics"
    tables = {cluster.id: _tables(cluster, now, before, prepared.method) for cluster in clusters}
    chances = {id: chance(own) for id, own in tables.items()}
    to_shrink = to_grow = highest_passing(list(chances.values()), tuning.false_share)
    if topics:
        to_grow = min(tuning.searched_chance / max(len(now.read | before.read), 1), tuning.false_share / 5)
        to_shrink = tuning.false_share / max(len(clusters), 1)  # stricter, as lifting out a rise leaves a dip around it

    def change(cluster: Cluster) -> Change:
        # A statement or an event is one particular thing, so a single document shows that it has begun.
        if not (before.read or before.unread) or (not topics and before.lacks(cluster)):
            return "new"
        ratio, by_chance = growth(tables[cluster.id]), chances[cluster.id]
        if ratio >= tuning.least_growth and by_chance <= to_grow:
            return "new" if topics and ratio >= tuning.new_growth else "growing"
        if ratio <= 1 / tuning.least_growth and by_chance <= to_shrink:
            return "shrinking"
        return "shrinking" if now.lacks(cluster) and by_chance <= tuning.worth_a_look else "steady"

    return {cluster.id: change(cluster) for cluster in clusters}


def _descendants(clusters: Sequence[Cluster]) -> Iterator[Cluster]:
    for cluster in clusters:
        yield cluster
        yield from _descendants(cluster.clusters)


def place(cluster: Cluster) -> int:
    """A sort key: new clusters, growing ones, the others, and last those that have vanished."""
    return 0 if cluster.change == "new" else 1 if cluster.change == "growing" else 2 if cluster.members else 3


def _read_table(now: Span, before: Span, members: Collection[int]) -> Table:
    return Table(
        len(now.read.intersection(members)), len(now.read), len(before.read.intersection(members)), len(before.read)
    )


def _tables(cluster: Cluster, now: Span, before: Span, method: str) -> list[Table]:
    """Estimates are taken back to the documents that were counted, since only those are evidence."""

    def counted(span: Span, found: int, among: int) -> tuple[int, int]:
        among = round(among / span.scale)
        return min(round(found / span.scale), among), among

    if method == "logs":  # its rules miss nothing, and its rare lines are sought out, so its window is no fair sample
        sides = [counted(span, span.total(cluster), len(span.read) + span.unread) for span in (now, before)]
        return [Table(*sides[0], *sides[1])]
    read = _read_table(now, before, cluster.members)
    sides = [counted(span, span.found.get(cluster.id, 0), span.unread) for span in (now, before)]
    return [read, Table(*sides[0], *sides[1])]


def _only(cluster: Cluster, positions: frozenset[int]) -> Cluster:
    def among(members: Sequence[int]) -> tuple[int, ...]:
        return tuple(member for member in members if member in positions)

    stages = tuple(replace(stage, members=kept) for stage in cluster.stages if (kept := among(stage.members)))
    return replace(cluster, members=among(cluster.members), stages=stages)
