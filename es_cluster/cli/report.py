"""A clustered reply, for a reader at a terminal or as CSV."""

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from es_cluster.cli import changes
from es_cluster.cli.terminal import Part, complain, counted, one_line, print_data, say
from es_cluster.cli.upstream import Upstream
from es_cluster.documents import text_at
from es_cluster.options import weighted_field
from es_cluster.search.wire import Json

_BAR = 12  # characters for the largest cluster
# A spreadsheet set to another separator starts a new cell after a semicolon, even inside our quotes.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')

Sources = dict[tuple[str, str], Json]  # by index and id


def show(upstream: Upstream, index: str, reply: Json, *, titles: int) -> None:
    """`titles` is how many hits to name under each cluster."""
    if expansion := reply["ext"].get("expansion"):
        _show_expansion(expansion, reply["hits"]["total"]["value"])
    found = reply["ext"]["clustering"]
    if "error" in found:
        return
    if not found["total"]:
        say("No documents match.")
        return
    say((_summary(found) + changes.summary(found), "dim"))
    column = _Counts(found)
    if found["method"] == "logs":
        _show_statements(found["clusters"], column, _Titles(upstream, index, found, min(titles, 1)))
    else:
        _show_clusters(found, column, _Titles(upstream, index, found, titles))


class _Counts:
    """The column of numbers: of all matches if they were counted, or else of the hits that were read."""

    def __init__(self, found: Json) -> None:
        self._mark = "" if found.get("exact_counts", True) else "~"
        self.rest: int = found["rest"]["estimated_total"] if "exact_counts" in found else len(found["unclustered"])
        self.largest = max((self.of(cluster) for _, cluster in _nested(found["clusters"])), default=0) or 1
        self.width = max(5, len(self._written(max(self.largest, self.rest))))

    def of(self, cluster: Json) -> int:
        return int(cluster["estimated_total" if "estimated_total" in cluster else "size"])

    def _written(self, count: int) -> str:
        return f"{self._mark}{count:,}"

    def cell(self, count: int, style: str = "cyan") -> Part:
        return f"{self._written(count):>{self.width}}  ", style


class _Titles:
    """Names the first hits of each cluster. One search fetches them all."""

    def __init__(self, upstream: Upstream, index: str, found: Json, most: int) -> None:
        self.most = most
        self._looked_at = 2 * most  # a story is often there twice
        self._fields = _fields(found)
        lists = [*(cluster["hits"] for _, cluster in _nested(found["clusters"])), found["unclustered"]]
        self._sources = _sources(upstream, index, [hit for hits in lists for hit in hits[: 2 * most]], self._fields)

    def of(self, hits: Sequence[Json]) -> list[str]:
        titles = (_title(hit, self._sources, self._fields) for hit in hits[: self._looked_at])
        return list(dict.fromkeys(titles))[: self.most]


def _show_clusters(found: Json, column: _Counts, titles: _Titles) -> None:
    margin = " " * (column.width - 5)
    in_single_reports = False
    for path, cluster in _nested(found["clusters"]):
        indent = "    " * (len(path) - 1)
        single = found["method"] == "events" and cluster["size"] == 1
        if titles.most and len(path) == 1 and not (single and in_single_reports):
            say()
        in_single_reports = single
        count = column.cell(column.of(cluster))
        bar = "■" * math.ceil(_BAR * column.of(cluster) / column.largest)
        if not titles.most:
            say(indent, count, (f"{bar:<{_BAR}}  ", "cyan"), *_heading(cluster))
        elif single:  # most events are, so each gets one line
            news = [title for title in titles.of(cluster["hits"]) if title.lower() != cluster["label"].lower()]
            say(count, *_heading(cluster), *((f"  {title}", "dim") for title in news), cut=True)
        else:
            say(indent, count, *_heading(cluster), (f"  {bar}", "cyan"))
            _show_details(cluster, titles.of(cluster["hits"]), margin + indent)
    if column.rest:
        if titles.most:
            say()
        say(column.cell(column.rest, "dim"), ("in no cluster", "dim"))
        _show_titles(titles.of(found["unclustered"]), margin)


def _show_statements(clusters: Sequence[Json], column: _Counts, titles: _Titles) -> None:
    """Errors and rare statements come with one of their lines, which has the time and the values."""
    sections: dict[str, list[Json]] = {"Errors": [], "Rare": [], "Others": []}
    for cluster in clusters:
        sections["Errors" if cluster["error"] else "Rare" if cluster["rare"] else "Others"].append(cluster)
    levelled = any("level" in cluster for cluster in clusters)
    for name, section in sections.items():
        if section:
            say()
            say((name, "bold red" if name == "Errors" else "bold"))
        for cluster in section:
            level = f"{cluster.get('level', ''):<5}  " if levelled else ""
            rare = "  rare" if name == "Errors" and cluster["rare"] else ""
            count = column.cell(column.of(cluster))
            say(count, (level, "red" if cluster["error"] else "dim"), *_heading(cluster), (rare, "yellow"))
            for line in titles.of(cluster["hits"]) if name != "Others" else ():
                if line != cluster["label"]:
                    say(" " * (column.width + 2 + len(level)), (f"· {line}", "dim"), cut=True)
    if column.rest:
        say()
        say(column.cell(column.rest, "dim"), ("in no statement above", "dim"))


def _show_details(cluster: Json, titles: Sequence[str], indent: str) -> None:
    if words := _other_words(cluster):
        say(indent, (f"       {words}", "dim"), cut=True)
    if len(cluster.get("stages", ())) > 1:
        _show_stages(cluster["stages"], indent)
    elif not cluster.get("clusters"):
        _show_titles(titles, indent)


def _show_titles(titles: Sequence[str], indent: str) -> None:
    for title in titles:
        say(indent, ("       · ", "dim"), title, cut=True)


def _title(hit: Json, sources: Sources, fields: Sequence[str]) -> str:
    source = sources.get((hit["_index"], hit["_id"]), {})
    return next(filter(None, (one_line(text_at(source, name)[:400]) for name in fields)), str(hit["_id"]))


def _show_stages(stages: Sequence[Json], indent: str) -> None:
    for stage in stages:
        day = (stage.get("start") or "·")[:10]
        reports = f"  {stage['size']} reports" if stage["size"] > 1 else ""
        say(indent, (f"       {day} ", "green"), stage["label"], (reports, "dim"), cut=True)


def write_csv(upstream: Upstream, index: str, reply: Json, more_fields: Sequence[str]) -> None:
    """A row for each hit in the window, under its innermost cluster."""
    found = reply["ext"]["clustering"]
    if "error" in found:
        return
    placed: list[tuple[str, str, Json]] = []
    for path, cluster in _nested(found["clusters"]):
        deeper = {(hit["_index"], hit["_id"]) for inner in cluster.get("clusters", ()) for hit in inner["hits"]}
        label = " > ".join(path)
        placed += [(cluster["id"], label, hit) for hit in cluster["hits"] if (hit["_index"], hit["_id"]) not in deeper]
    placed += [("", "", hit) for hit in found["unclustered"]]
    fields = list(dict.fromkeys([*more_fields, *_fields(found)]))
    sources = _sources(upstream, index, [hit for *_, hit in placed], fields)
    rows = [["cluster", "label", "_index", "_id", *fields]]
    for number, label, hit in placed:
        key = (hit["_index"], hit["_id"])
        rows.append([number, label, *key, *(text_at(sources.get(key, {}), name) for name in fields)])
    text = io.StringIO()
    csv.writer(text).writerows([_FORMULA.sub(r"\1'", one_line(cell)) for cell in row] for row in rows)
    print_data(text.getvalue())


def report_trouble(reply: Json) -> bool:
    """Print the reply's warnings and errors. True if there was an error."""
    parts = [reply["ext"][key] for key in ("expansion", "clustering") if key in reply["ext"]]
    for reason in dict.fromkeys(warning["reason"] for part in parts for warning in part.get("warnings", ())):
        complain("warning", reason)
    errors = [part["error"]["reason"] for part in parts if "error" in part]
    for reason in dict.fromkeys(errors):
        complain("error", reason)
    return bool(errors)


def _nested(clusters: Sequence[Json], above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Json]]:
    """Every cluster, with the labels that lead to it."""
    for cluster in clusters:
        path = (*above, cluster["label"])
        yield path, cluster
        yield from _nested(cluster.get("clusters", ()), path)


def _fields(found: Json) -> list[str]:
    return [weighted_field(field)[0] for field in found["fields"]]


def _sources(upstream: Upstream, index: str, hits: Sequence[Json], fields: Sequence[str]) -> Sources:
    ids: dict[str, dict[str, None]] = defaultdict(dict)
    for hit in hits if fields else ():
        ids[hit["_index"]][hit["_id"]] = None
    sources: Sources = {}
    for name, values in ids.items():
        query = {"bool": {"filter": [{"term": {"_index": name}}, {"ids": {"values": list(values)}}]}}
        reply = upstream.json("POST", [index, "_search"], {"query": query, "size": len(values), "_source": fields})
        sources |= {(name, hit["_id"]): hit.get("_source", {}) for hit in reply["hits"]["hits"]}
    return sources


def _summary(found: Json) -> str:
    groups = counted(len(found["clusters"]), {"events": "event", "logs": "statement"}.get(found["method"], "cluster"))
    matches = counted(found["total"], "match", "matches")
    if found["window"] >= found["total"]:
        return f"{groups} in {matches}"
    read = f"{'a random' if found['sample'] == 'random' else 'the top'} {found['window']:,}"
    if "exact_counts" not in found:
        return f"{groups} in {read} of {matches}"
    return f"{groups} in {matches}: found in {read}, and {'counted' if found['exact_counts'] else 'estimated'} in all"


def _heading(cluster: Json) -> Iterator[Part]:
    yield cluster["label"], "bold"
    if (context := cluster.get("context")) and context.lower() not in cluster["label"].lower():
        yield f"  ({context})", "dim"
    if span := _span(cluster):
        yield f"  {span}", "green"
    yield from changes.mark(cluster)


def _other_words(cluster: Json) -> str:
    words = cluster.get("entities") or [term["term"] for term in cluster["terms"]]
    return ", ".join([word for word in words if word.lower() not in cluster["label"].lower()][:7])


def _span(dated: Json) -> str:
    days = dict.fromkeys(dated[key][:10] for key in ("start", "end") if dated.get(key))
    return " to ".join(days)


def _show_expansion(expansion: Json, total: int) -> None:
    if "error" in expansion:
        return
    if terms := ", ".join(term["term"] for term in expansion["terms"]):
        say(("Suggested: " if expansion["mode"] == "suggest" else "Expanded with: ", "bold"), terms)
    if total != expansion["original_total"]:
        say((f"The matches went from {expansion['original_total']:,} to {total:,}.", "dim"))
    elif terms and expansion["mode"] != "suggest":
        say(("The matches are the same, in a new order.", "dim"))
    say()
