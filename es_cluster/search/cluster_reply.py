"""Writes a method's result as the object under `ext.clustering`. This runs in a worker."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import Raw, Struct
from msgspec.structs import replace

from es_cluster.options import SearchClusterOptions, written_field
from es_cluster.results import Cluster, Clustering, Notice
from es_cluster.search.baseline import Baseline
from es_cluster.search.counting import HitKey, Tally
from es_cluster.search.filters import Clause, corrected, exact_filter
from es_cluster.search.hits import Listed, Window
from es_cluster.search.packed import SHORT, pack
from es_cluster.search.wire import Json, dumps


class Side(Struct, frozen=True):
    """The search's own matches, or the baseline's."""

    read: frozenset[int]  # positions in the window
    total: int
    whole: bool  # every match was read


class Draft(Struct, frozen=True, kw_only=True):
    """A clustering of the whole window, before the index has been asked about its rules."""

    options: SearchClusterOptions
    window: Window  # without its hits and documents
    listed: Sequence[Listed]  # how each hit of the window is shown
    sides: Sequence[Side]  # the search's own, then any baseline's
    result: Clustering
    rules: Mapping[str, Raw]  # by cluster id
    warnings: Sequence[Notice]
    baseline: Baseline | None

    @property
    def whole(self) -> bool:
        return all(side.whole for side in self.sides)

    def exact_filter(self, positions: Iterable[int], routed: bool | None = None) -> Json:
        routed = any(hit.routing for hit in self.listed) if routed is None else routed
        return exact_filter([self.listed[position] for position in positions], routed)


def _is_long(packed: Json | None) -> bool:
    return len(dumps(packed)) > SHORT


@dataclass(frozen=True)
class Writer:
    draft: Draft
    checked: Mapping[HitKey, Sequence[int]]  # the numbers of the rules that find each hit, as far as is known
    tallies: Sequence[Tally]  # one for each side, or none

    def reply(self) -> Json:
        draft, options, window, result = self.draft, self.draft.options, self.draft.window, self._shown()
        reply = {
            "method": result.method,
            "reading": result.reading,
            "took": 0,
            "window": len(draft.sides[0].read),
            "total": window.total,
            "sample": window.sample,
            "fields": [written_field(name, weight) for name, weight in window.fields],
            **({"date_field": window.date_field} if window.date_field else {}),
            "query_hint": options.query_hint,
            "context": options.context,
            "language": result.language,
            **({"exact_counts": all(tally.scale == 1 for tally in self.tallies)} if self.tallies else {}),
            **({"baseline": self._baseline(draft.baseline)} if draft.baseline else {}),
            "clusters": Raw(dumps([self._cluster(cluster) for cluster in result.clusters])),
            "unclustered": Raw(dumps(self._hits(result.unclustered))),
            **({"rest": self._rest()} if self.tallies else {}),
            "warnings": [*window.warnings, *draft.warnings, *result.warnings],
        }
        if options.graph:
            reply["graph"] = Raw(dumps(result.graph))
        return reply

    def _shown(self) -> Clustering:
        """The clusters with the search's own hits, marked and ordered by their counts."""
        result = self.draft.result
        if self.draft.baseline:
            result = self._compared()
        if result.method == "logs" and not self.draft.sides[0].whole:
            result = self._by_urgency(result)
        return result

    def _compared(self) -> Clustering:
        from es_cluster import change

        ids = list(self.draft.rules)
        spans = [change.Span(side.read) for side in self.draft.sides]
        for number, (side, tally) in enumerate(zip(self.draft.sides, self.tallies, strict=False)):
            found, absent = dict(zip(ids, tally.found, strict=True)), {ids[rule] for rule in tally.absent}
            spans[number] = change.Span(side.read, max(side.total - len(side.read), 0), found, tally.scale, absent)
        return change.compare(self.draft.result, spans[0], spans[1], counted=bool(self.tallies))

    def _by_urgency(self, result: Clustering) -> Clustering:
        """A statement is rare among all matches, not among the lines that were read."""
        from es_cluster import change, logs

        first = self.draft.window.samples[0]

        def lines(cluster: Cluster) -> int:
            if self.tallies:
                return self._total(cluster)
            sampled = len(set(cluster.members).intersection(first.positions))
            return max(cluster.size, round(sampled * first.total / len(first.positions)))

        marked = [replace(one, rare=logs.is_rare(lines(one), first.total)) for one in result.clusters]
        marked.sort(key=lambda one: (change.place(one), logs.urgency(one.level, one.error, one.rare, lines(one))))
        return replace(result, clusters=tuple(marked))

    def _total(self, cluster: Cluster) -> int:
        number = self._numbers.get(cluster.id)
        return cluster.size + (0 if number is None else self.tallies[0].found[number])

    def _baseline(self, baseline: Baseline) -> Json:
        side = self.draft.sides[1]
        return {
            "field": baseline.field,
            "range": baseline.interval.as_range(),
            "total": side.total,
            "window": len(side.read),
        }

    def _cluster(self, cluster: Cluster) -> Json:
        hits, shown = self._hits(cluster.members), self.draft.options.hits_per_cluster
        entry: Json = {"id": cluster.id, "label": cluster.label, "size": cluster.size, "score": round(cluster.score, 4)}
        if self.tallies:
            entry["estimated_total"] = self._total(cluster)
        if cluster.change:
            entry |= {"baseline_total": cluster.baseline_total, "change": cluster.change}
        entry["phrases"] = cluster.phrases
        entry["terms"] = [{"term": term.term, "weight": round(term.weight, 4)} for term in cluster.terms]
        optional = {
            "context": cluster.context,
            "template": cluster.template,
            "key": cluster.key,
            "level": cluster.level,
        }
        entry |= {name: value for name, value in optional.items() if value is not None}
        if self.draft.result.method == "logs":
            entry |= {"error": cluster.error, "rare": cluster.rare}
        if self.draft.result.method == "events":
            entry |= self._event(cluster)
        entry["hits"] = hits[:shown]
        entry["filter"] = exact = self._exact(cluster.members)
        members = self._members[cluster.id]  # those of the baseline too, where the same filter counts them
        if len(members) > cluster.size:
            exact = self._exact(members)
        entry |= self._filters(exact, self._by_rules([cluster], set(members)))
        if self.tallies and _is_long(entry.get("packed_filter")) and cluster.id in self._numbers and self.checked:
            entry["short"] = self._short(cluster, members)
        if cluster.clusters:
            entry["clusters"] = [self._cluster(inner) for inner in cluster.clusters]
        return entry

    def _event(self, cluster: Cluster) -> Json:
        stages = [
            {
                "label": stage.label,
                "start": stage.start,
                "end": stage.end,
                "size": len(stage.members),
                "hits": self._hits(stage.members[: self.draft.options.hits_per_cluster]),
            }
            for stage in cluster.stages
        ]
        named = {"start": cluster.start, "end": cluster.end, "entities": cluster.entities, "siblings": cluster.siblings}
        return named | {"stages": stages}

    def _rest(self) -> Json:
        result = self.draft.result
        clustered = {position for cluster in result.clusters for position in cluster.members}
        others = self._by_rules(result.clusters, clustered) or self._exact(sorted(clustered))
        sides = zip(("estimated_total", "baseline_total"), self.draft.sides, self.tallies, strict=False)
        rest: Json = {name: len(side.read - clustered) + tally.rest for name, side, tally in sides}
        filters = self._filters(self._exact(result.unclustered), {"bool": {"must_not": others}})
        return rest | {name: Raw(dumps(clause)) for name, clause in filters.items()}

    def _filters(self, exact: Json, by_rules: Json | None) -> Json:
        """Where the window holds every match, the two clauses find the same, and the shorter is packed."""
        broad = exact if self.draft.whole or by_rules is None else by_rules
        if not self.draft.options.packed:
            return {"broad_filter": broad}
        alike = [broad, by_rules] if by_rules is not None and broad is not by_rules else [broad]
        return {"broad_filter": broad, "packed_filter": min(map(pack, alike), key=lambda packed: len(dumps(packed)))}

    def _short(self, cluster: Cluster, members: Sequence[int]) -> Json:
        """The cluster's rule with as many of its exceptions as fit `SHORT`, and the counts of what that finds.

        Exceptions are listed by id, and random ids such as UUIDs do not compress.
        """
        found, own = self._found[self._numbers[cluster.id]], set(members)
        missed, strays = [member for member in members if member not in found], sorted(found - own)
        rule, kept = [self.draft.rules[cluster.id]], max(len(missed), len(strays))
        while True:
            packed = pack(corrected(rule, self._any(missed[:kept]), self._any(strays[:kept])))
            if not kept or not _is_long(packed):
                break
            kept //= 2
        lost, gained = set(missed[kept:]), set(strays[kept:])
        totals = {"estimated_total": self._total(cluster), "baseline_total": cluster.baseline_total or 0}
        short: Json = {
            name: total - len(lost & side.read) + len(gained & side.read)
            for (name, total), side in zip(totals.items(), self.draft.sides, strict=False)
        }
        return short | {"packed_filter": packed}

    def _by_rules(self, clusters: Sequence[Cluster], members: set[int]) -> Json | None:
        """A clause for what these clusters' rules find, except that of the window it finds just `members`."""
        ids = [cluster.id for cluster in clusters if cluster.id in self.draft.rules]
        if not ids:
            return None
        rules = [self.draft.rules[id] for id in ids]
        if not self.checked:
            return corrected(rules, self._exact(sorted(members)), self._everything)
        found = set().union(*(self._found[self._numbers[id]] for id in ids))
        return corrected(rules, self._any(members - found), self._any((found | self._unchecked) - members))

    @cached_property
    def _members(self) -> dict[str, Sequence[int]]:
        clusters = list(self.draft.result.clusters)
        for cluster in clusters:
            clusters += cluster.clusters
        return {cluster.id: cluster.members for cluster in clusters}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {id: number for number, id in enumerate(self.draft.rules)}

    @cached_property
    def _found(self) -> list[set[int]]:
        """By rule, the hits that it finds."""
        found: list[set[int]] = [set() for _ in self.draft.rules]
        for position, hit in enumerate(self.draft.listed):
            for number in self.checked.get(hit.key, ()):
                found[number].add(position)
        return found

    @cached_property
    def _unchecked(self) -> set[int]:
        return {position for position, hit in enumerate(self.draft.listed) if hit.key not in self.checked}

    @cached_property
    def _routed(self) -> bool:
        return any(hit.routing for hit in self.draft.listed)

    @cached_property
    def _everything(self) -> Raw:
        return Raw(dumps(self._exact(range(len(self.draft.listed)))))

    def _hits(self, positions: Iterable[int]) -> list[Listed]:
        return list(map(self.draft.listed.__getitem__, positions))

    def _exact(self, positions: Iterable[int]) -> Json:
        return self.draft.exact_filter(positions, self._routed)

    def _any(self, positions: Collection[int]) -> Clause | None:
        return self._exact(sorted(positions)) if positions else None
