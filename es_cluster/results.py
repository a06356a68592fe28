"""What the methods return. Everything is frozen, and cheap to send between processes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from html import escape
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from es_cluster.treemap import Tile, draw_map

if TYPE_CHECKING:
    import networkx

Result = TypeVar("Result")


class Notice(Struct, frozen=True):
    """A warning: something that the reader of a result should know."""

    type: str
    reason: str


CONTEXT_UNMATCHED = Notice("context_unmatched", "No document mentions the context, so it changed nothing.")


class Term(Struct, frozen=True, gc=False):
    """A word or phrase as the documents write it."""

    term: str
    weight: float


class Stage(Struct, frozen=True, kw_only=True):
    """One step of an event."""

    label: str
    start: datetime | None
    end: datetime | None
    members: tuple[int, ...]


class Cluster(Struct, frozen=True, kw_only=True):
    """A named group. `members` are positions in the documents given, best first."""

    id: str
    label: str
    score: float  # cohesion, from 0 to 1
    members: tuple[int, ...]
    phrases: tuple[str, ...] = ()  # the label, then other good names
    terms: tuple[Term, ...] = ()  # what sets the members apart, heaviest first
    clusters: tuple["Cluster", ...] = ()
    context: str | None = None  # the value of the context that this cluster is for, if any
    # With a baseline only:
    baseline_total: int | None = None
    change: Literal["new", "growing", "steady", "shrinking"] | None = None
    # Logs only:
    template: str | None = None  # the statement, with <*> for what varies
    key: str | None = None  # the same for that statement in any result; for a saved topic, its id
    level: str | None = None  # fatal, error, warn, info or debug, where the lines show one
    error: bool = False
    rare: bool = False
    fixed: tuple[str, ...] = ()  # the pieces of text that all its lines hold, in order
    # Events only:
    start: datetime | None = None
    end: datetime | None = None
    entities: tuple[str, ...] = ()
    stages: tuple[Stage, ...] = ()
    siblings: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.members)

    def at_positions(self, positions: Sequence[int]) -> "Cluster":
        """The same cluster, where document i is called `positions[i]`."""
        stages = (replace(stage, members=tuple(positions[doc] for doc in stage.members)) for stage in self.stages)
        return replace(
            self,
            members=tuple([positions[doc] for doc in self.members]),
            clusters=tuple(inner.at_positions(positions) for inner in self.clusters),
            stages=tuple(stages),
        )


class Node(Struct, frozen=True, gc=False):
    term: str
    cluster: (
        str | None
    )  # the id of the cluster that the term describes; None for the query's, and for those of no cluster
    rank: float


class Edge(Struct, frozen=True, gc=False):
    source: int  # positions in `nodes`
    target: int
    weight: float


class TermGraph(Struct, frozen=True):
    """The Query-Summarize graph behind a clustering."""

    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()

    def to_networkx(self) -> "networkx.Graph[str]":
        import networkx

        graph: networkx.Graph[str] = networkx.Graph()
        for node in self.nodes:
            graph.add_node(node.term, cluster=node.cluster or "", rank=node.rank)
        for edge in self.edges:
            graph.add_edge(self.nodes[edge.source].term, self.nodes[edge.target].term, weight=edge.weight)
        return graph


class Clustering(Struct, frozen=True, kw_only=True):
    """Clusters, best first, and the positions of the documents that are in none."""

    method: str
    language: str
    clusters: tuple[Cluster, ...]
    unclustered: tuple[int, ...]
    reading: Literal["words", "meaning"] = "words"
    graph: TermGraph = TermGraph()
    warnings: tuple[Notice, ...] = ()

    @property
    def labels(self) -> list[str | None]:
        """For each document, the label of the first cluster that holds it, or None."""
        found: dict[int, str | None] = dict.fromkeys(self.unclustered)
        for cluster in reversed(self.clusters):
            found.update(dict.fromkeys(cluster.members, cluster.label))
        return [found[position] for position in range(len(found))]

    def to_frame(self, library: Literal["pandas", "polars"] | None = None) -> Any:
        """A data frame with a row for each top cluster: of pandas, or of polars if only that is installed."""
        total = max(len(self.labels), 1)
        table: dict[str, list[Any]] = {
            name: [getattr(cluster, name) for cluster in self.clusters] for name in ("id", "label", "size")
        }
        table["share"] = [cluster.size / total for cluster in self.clusters]
        for name in ("baseline_total", "change", "key", "context", "template", "level", "start", "end"):
            values = [getattr(cluster, name) for cluster in self.clusters]
            if any(value is not None for value in values):
                table[name] = values
        table["score"] = [cluster.score for cluster in self.clusters]
        table["terms"] = [", ".join(term.term for term in cluster.terms[:5]) for cluster in self.clusters]
        if not (installed := [name for name in ("pandas", "polars") if find_spec(name)]):
            raise ImportError("to_frame() needs pandas or polars; install one of them")
        return import_module(library or installed[0]).DataFrame(table)

    def at_positions(self, positions: Sequence[int], warnings: tuple[Notice, ...] = ()) -> "Clustering":
        """The same result, where document i is called `positions[i]`; with any further warnings."""
        return replace(
            self,
            clusters=tuple(cluster.at_positions(positions) for cluster in self.clusters),
            unclustered=tuple(sorted([positions[doc] for doc in self.unclustered])),
            warnings=self.warnings + warnings,
        )

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        def walk(clusters: Iterable[Cluster], indent: str) -> Iterator[tuple[str, str, str]]:
            for cluster in clusters:
                change = f"{cluster.change} (was {cluster.baseline_total})" if cluster.change else ""
                marks = [change, "error" * cluster.error, "rare" * cluster.rare]
                terms = [term.term for term in cluster.terms[:5] if cluster.template is None]
                yield str(cluster.size), indent + cluster.label, ", ".join(filter(None, marks + terms))
                yield from walk(cluster.clusters, indent + "· ")

        yield from walk(self.clusters, "")
        if self.unclustered:
            yield str(len(self.unclustered)), "(unclustered)", ""

    def __repr__(self) -> str:
        return as_text(self._rows(), self.warnings)

    def _repr_html_(self) -> str:
        tiles = [Tile(cluster.label, cluster.size, cluster.change) for cluster in self.clusters]
        table = as_html(("Size", "Label", "Terms"), self._rows(), self.warnings)
        return draw_map(tiles, len(self.unclustered)) + table


class AddedTerm(Term, frozen=True, gc=False):
    """A term that expansion adds to a query."""

    sense: str = ""  # which sense of the query it belongs to, named by that sense's heaviest term


class Expansion(Struct, frozen=True, kw_only=True):
    """`terms` are new to the query; `query_terms` are its own words, reweighted on the same scale."""

    terms: tuple[AddedTerm, ...]
    query_terms: tuple[Term, ...] = ()
    # A document with none of the query's words matches if the weights of those of these that it holds sum to 1.
    floor: tuple[Term, ...] = ()
    # Of the top hits that were read, in their order:
    leading: tuple[int, ...] = ()  # the positions of those that are to stay ahead of all other documents
    lifts: tuple[float, ...] = ()  # what each gains for its meaning, as a share of their mean score
    language: str = "en"
    reading: Literal["words", "meaning"] = "words"
    warnings: tuple[Notice, ...] = ()

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        return ((f"{term.weight:.3f}", term.term, "") for term in self.terms)

    def __repr__(self) -> str:
        return as_text(self._rows(), self.warnings)

    def _repr_html_(self) -> str:
        return as_html(("Weight", "Term", ""), self._rows(), self.warnings)


class Lookup(Struct, frozen=True):
    """A question for the index: how many documents hold each of these words or phrases?"""

    phrases: tuple[str, ...]
    beside_query: bool = False  # count among the search's matches, not in the whole index
    leads: tuple[Term, ...] = ()  # for expansion: also bring some texts that hold these words, and do not match


class Counts(Struct, frozen=True):
    """The answer to a `Lookup`: of `total` documents looked at, `counts[i]` hold `phrases[i]`."""

    total: int
    counts: tuple[int, ...]
    sampled: bool = False  # there are more documents than were looked at, so a count of 0 proves nothing
    texts: tuple[str, ...] = ()  # those that the `leads` found, if the one who answers can search


class Pending(Struct, Generic[Result], frozen=True):
    """A method halfway. `finish` is pure and can be pickled; give it None if the lookup failed."""

    lookup: Lookup
    finish: Callable[[Counts | None], Result]


def as_text(rows: Iterable[tuple[str, str, str]], warnings: Iterable[Notice]) -> str:
    lines = [f"{number:>5}  {name:<36}  {detail}".rstrip() for number, name, detail in rows] or ["(nothing)"]
    return "\n".join([*lines, *(f"warning: {warning.reason}" for warning in warnings)])


def as_html(head: tuple[str, str, str], rows: Iterable[tuple[str, str, str]], warnings: Iterable[Notice]) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"

    notes = "".join(f"<p><em>{escape(warning.reason)}</em></p>" for warning in warnings)
    return f"<table>{row('th', head)}{''.join(row('td', cells) for cells in rows)}</table>{notes}"
