"""Says of each cluster whether it is new, growing, steady or shrinking."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from es_cluster.change.parts import descendants, renumbered, split_by_growth
from es_cluster.change.significance import Table, chance, growth, highest_passing
from es_cluster.change.tuning import TUNING, Tuning
from es_cluster.options import ClusterOptions
from es_cluster.results import Cluster, Clustering, Notice

Options = TypeVar("Options", bound=ClusterOptions)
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


def compare_lists(pooled: Clustering, now: int, before: int, options: ClusterOptions) -> Clustering:
    """`pooled` clusters `now` documents followed by `before` of the baseline, under `pooled_options(options)`."""
    spans = Span(frozenset(range(now))), Span(frozenset(range(now, now + before)))
    prepared, tried = prepare(pooled, *spans, options)
    return compare(prepared, *spans, tried)


def pooled_options(options: Options, tuning: Tuning = TUNING) -> Options:
    """The options under which to cluster both spans."""
    return options if options.method == "events" else replace(options, levels=max(options.levels, tuning.levels))


def prepare(
    pooled: Clustering, now: Span, before: Span, options: ClusterOptions, tuning: Tuning = TUNING
) -> tuple[Clustering, int]:
    """Settles which clusters are to be counted. Also returns how many were looked at, which the test allows for."""
    tabled = partial(_read_table, now, before)
    clusters = list(pooled.clusters)
    tried = len(list(descendants(clusters)))
    if pooled.method == "topics":
        splits = [split_by_growth(topic, tabled, tuning) for topic in clusters]
        lifted = [part for split in splits for part in split[1:]]
        kept = [
            replace(split[0], clusters=renumbered(split[0].clusters, options.levels - 1, 0, f"{split[0].id}."))
            for split in splits
        ]
        clusters = [*kept, *renumbered(lifted, options.levels, first=len(kept))]

    def worth_showing(cluster: Cluster) -> bool:
        table = tabled(cluster.members)
        return bool(table.now) or (chance([table]) <= tuning.worth_a_look and bool(table.before))

    clusters = [cluster for cluster in clusters if worth_showing(cluster)]
    if options.max_clusters and len(clusters) > options.max_clusters:
        surest = sorted(clusters, key=lambda cluster: chance([tabled(cluster.members)]))[: options.max_clusters]
        clusters = [cluster for cluster in clusters if cluster in surest]
    ids, clustered = {cluster.id for cluster in descendants(clusters)}, {m for c in clusters for m in c.members}
    nodes = tuple(node if node.cluster in ids else replace(node, cluster=None) for node in pooled.graph.nodes)
    prepared = replace(
        pooled,
        clusters=tuple(replace(c, siblings=tuple(id for id in c.siblings if id in ids)) for c in clusters),
        unclustered=tuple(sorted((now.read | before.read) - clustered)),
        graph=replace(pooled.graph, nodes=nodes),
    )
    return prepared, tried


def compare(
    prepared: Clustering, now: Span, before: Span, tried: int, tuning: Tuning = TUNING, *, counted: bool = True
) -> Clustering:
    """The clusters with their members of now, their `baseline_total` and their `change`; new and growing ones first.

    If the unread documents could not be `counted`, nothing is said of change.
    """
    if not counted:
        shown = tuple(kept for cluster in prepared.clusters if (kept := _only(cluster, now.read)).members)
        return replace(prepared, clusters=shown, unclustered=tuple(sorted(now.read.intersection(prepared.unclustered))))
    every = list(descendants(prepared.clusters))
    tables = {cluster.id: _tables(cluster, now, before, prepared.method) for cluster in every}
    chances = {id: chance(own) for id, own in tables.items()}
    passing = highest_passing(list(chances.values()), tried, tuning.false_share)
    empty = not before.read and not before.unread

    def change(cluster: Cluster) -> Change:
        # A statement or an event is one particular thing, so a single document shows that it has begun.
        if empty or (prepared.method != "topics" and before.lacks(cluster)):
            return "new"
        ratio = growth(tables[cluster.id])
        if not now.total(cluster) and now.scale == 1 and chances[cluster.id] <= tuning.worth_a_look:
            return "shrinking"
        if chances[cluster.id] > passing or 1 / tuning.least_growth < ratio < tuning.least_growth:
            return "steady"
        if ratio < 1:
            return "shrinking"
        return "new" if prepared.method == "topics" and ratio >= tuning.new_growth else "growing"

    def judged(clusters: Sequence[Cluster]) -> tuple[Cluster, ...]:
        marked = (
            replace(
                _only(cluster, now.read),
                baseline_total=before.total(cluster),
                change=change(cluster),
                clusters=judged([inner for inner in cluster.clusters if now.read.intersection(inner.members)]),
            )
            for cluster in clusters
        )
        return tuple(sorted(marked, key=place))

    return replace(
        prepared,
        clusters=judged(prepared.clusters),
        unclustered=tuple(position for position in prepared.unclustered if position in now.read),
        warnings=prepared.warnings + ((_EMPTY,) if empty and now.read else ()),
    )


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
    inner = tuple(part for one in cluster.clusters if (part := _only(one, positions)).members)
    return replace(cluster, members=among(cluster.members), stages=stages, clusters=inner)
