"""Write each document's topic to a keyword field, for any chart, alert or query.

It changes no other field, and never overwrites a concurrent write. It can be stopped and run again: a document
whose label is right already is not written."""

import argparse
import contextlib
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from es_cluster.cli import flags, question, upstream
from es_cluster.cli.terminal import Exit, Stop, complain, counted, progress, say
from es_cluster.cli.topics_guards import check, map_field
from es_cluster.cli.topics_learn import source_paths, text_fields, without_stray_vector
from es_cluster.cli.topics_scan import PAGE, WHOLE, Follower, Slice, scan, within
from es_cluster.cli.upstream import Upstream
from es_cluster.documents import values_at
from es_cluster.saved import file
from es_cluster.search.wire import Json

if TYPE_CHECKING:
    from es_cluster.saved.topic_set import TopicSet

_TRIES = 4  # for a document that others keep changing
_MOST_SHOWN = 10  # failures


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE --upstream URL --index NAME [--field topic] [options]"
    add = parser.add_argument
    add("--index", required=True, metavar="NAME", help="The index, alias, pattern or data stream.")
    add("--field", default="topic", metavar="FIELD", help="The keyword field to write. Default: topic.")
    add("--fields", metavar="A,B", help="Where text is read. Default: where the topics were learnt from.")
    add("--slice", type=_slice, default=WHOLE, metavar="K/N", help="Do part K of N, such as 1/4; run the others too.")
    add("--follow", action="store_true", help="Then keep tagging new documents, until stopped.")
    add("--interval", type=flags.count, default=5, metavar="SECONDS", help="Between looks for new ones. Default: 5.")
    add("--dry-run", action="store_true", help="Check and count, but write nothing.")
    parser.set_defaults(option=[])
    upstream.declare(parser, "encoder")


def _slice(text: str) -> Slice:
    found = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a part such as 1/4; the parts of 4 are 1/4 to 4/4")
    return Slice(int(found[1]) - 1, int(found[2]))


@dataclass
class Tagger:
    cluster: Upstream
    topics: "TopicSet"
    target: str  # the field that is written
    fields: Sequence[str]  # those that are read
    dry_run: bool
    tally: Counter[str] = field(default_factory=Counter)

    @property
    def search(self) -> Json:
        paths = [*source_paths(self.topics.saved.options, self.fields), self.target]
        return {"_source": paths, "seq_no_primary_term": True}

    def tag(self, hits: Sequence[Json]) -> None:
        """A document that was changed after it was read is read again, and labelled by its new text."""
        self.tally["read"] += len(hits)
        for _ in range(_TRIES):
            if not (stale := self._write(hits)):
                return
            hits = self._read_again(stale)
        for hit in hits:
            self._fail(hit, "others keep changing it")

    def _write(self, hits: Sequence[Json]) -> list[Json]:
        """Returns the hits that someone else wrote first."""
        from elasticsearch.helpers import streaming_bulk

        sources = [without_stray_vector(hit.get("_source", {}), self.topics.saved.options) for hit in hits]
        labels = self.topics.assign([dict.fromkeys(self._names) | source for source in sources], fields=self.fields)
        changes = [
            (hit, label)
            for hit, source, label in zip(hits, sources, labels, strict=True)
            if values_at(source, self.target) != ([label] if label else [])
        ]
        self.tally["no topic"] += labels.count(None)
        if self.dry_run:
            self.tally["written"] += len(changes)
            return []
        stale = []
        for batch in _distinct(changes):
            actions = [self._update(*change) for change in batch.values()]
            with self.cluster.explaining():
                for done, item in streaming_bulk(
                    self.cluster.elasticsearch, actions, PAGE, raise_on_error=False, max_retries=6, initial_backoff=0.5
                ):
                    outcome = item["update"]
                    hit, label = batch[outcome["_index"], outcome["_id"]]
                    if done:
                        self.tally["written"] += 1
                    elif outcome["status"] == 409:
                        stale.append(hit)
                        self.tally["no topic"] -= label is None
                    elif outcome["status"] != 404:  # one that was deleted needs no label
                        self._fail(hit, outcome["error"].get("reason") or outcome["error"]["type"])
        return stale

    @property
    def _names(self) -> list[str]:
        """Every record is given these keys, as the library takes a batch without them for a misspelling."""
        return source_paths(self.topics.saved.options, self.fields)

    def _update(self, hit: Json, label: str | None) -> Json:
        return {
            "_op_type": "update",
            **_address(hit),
            "if_seq_no": hit["_seq_no"],
            "if_primary_term": hit["_primary_term"],
            "doc": _partial(hit.get("_source", {}), self.target, label),
        }

    def _read_again(self, hits: Sequence[Json]) -> list[Json]:
        documents = [_address(hit) | {"_source": self.search["_source"]} for hit in hits]
        found = self.cluster.json("POST", ["_mget"], {"docs": documents})["docs"]
        for hit in found:
            if "error" in hit:
                self._fail(hit, hit["error"].get("reason") or hit["error"]["type"])
        return [hit for hit in found if hit.get("found")]

    def _fail(self, hit: Json, reason: str) -> None:
        self.tally["failed"] += 1
        if self.tally["failed"] <= _MOST_SHOWN:
            complain("failed", f"the document [{hit['_id']}] of [{hit['_index']}]: {reason}")

    def report(self) -> None:
        tally, verb = self.tally, "Would write" if self.dry_run else "Wrote"
        failed = f" {tally['failed']:,} failed." if tally["failed"] else ""
        written = f"[{self.target}] in {tally['written']:,} of {counted(tally['read'], 'document')}"
        say((f"{verb} ", "green"), f"{written}; {tally['no topic']:,} fit no topic.{failed}")


def _address(hit: Json) -> Json:
    """A data stream's document is addressed in its backing index."""
    return {"_index": hit["_index"], "_id": hit["_id"], **({"routing": hit["_routing"]} if "_routing" in hit else {})}


def _distinct(changes: Sequence[tuple[Json, str | None]]) -> list[dict[tuple[str, str], tuple[Json, str | None]]]:
    """Batches in which an index and id name one document. A bulk reply does not give the routing that parts two."""
    batches: list[dict[tuple[str, str], tuple[Json, str | None]]] = []
    seen: Counter[tuple[str, str]] = Counter()
    for hit, label in changes:
        key = hit["_index"], hit["_id"]
        if seen[key] == len(batches):
            batches.append({})
        batches[seen[key]][key] = hit, label
        seen[key] += 1
    return batches


def _partial(source: Json, path: str, label: str | None) -> Json:
    """The change to merge in. A dotted name is written as one key, unless the document has it inside an object."""
    head, _, rest = path.partition(".")
    inside = rest and isinstance(source.get(head), dict) and values_at(source[head], rest)
    return {head: _partial(source[head], rest, label)} if inside else {path: label}


def run(args: argparse.Namespace) -> Exit:
    if args.follow and args.dry_run:
        raise Stop("give --follow or --dry-run, not both")
    if not re.fullmatch(r"(?!_)[^\s.,*]+(\.[^\s.,*]+)*", args.field):
        raise Stop(f"--field [{args.field}] must be a plain name that does not begin with _, such as topic")
    topics = _load(args)
    cluster = upstream.connect(args, upstream.read_settings(args))
    cluster.version()
    indices, unmapped = check(cluster, args.index, args.field, topics.labels)
    tagger = Tagger(cluster, topics, args.field, _fields(args, cluster, topics), args.dry_run)
    if not args.dry_run:
        map_field(cluster, args.field, unmapped)
    follower = Follower(cluster, args.index, args.slice)
    if args.follow:
        follower.start(indices)

    with contextlib.ExitStack() as stack:
        # An index that a rollover has just made is not checked yet, so it is left for the next run.
        search = tagger.search | {"query": within(args.index, indices)}
        pages, advance = stack.enter_context(contextlib.closing(scan(cluster, args.index, search, args.slice))), None
        for page in pages:
            advance = advance or stack.enter_context(progress("Tagging", page.total))
            tagger.tag(page.hits)
            advance(len(page.hits))
    if tagger.tally["written"] and not args.dry_run:
        with cluster.explaining():
            cluster.allowing(403).indices.refresh(index=args.index)
    tagger.report()
    if args.follow:
        _follow(args, tagger, follower)
    return Exit.FAILED if tagger.tally["failed"] else Exit.DONE


def _load(args: argparse.Namespace) -> "TopicSet":
    from es_cluster.saved.topic_set import TopicSet

    topics = TopicSet.load(args.topics, word_vectors="off", encoder=upstream.read_settings(args).encoder)
    topics.assign([""])  # a missing encoder stops the command before the mapping is changed
    return topics


def _fields(args: argparse.Namespace, cluster: Upstream, topics: "TopicSet") -> list[str]:
    """Checked on a sample, since text that is looked for in the wrong field would wipe every label."""
    from es_cluster.search.discovery import candidates
    from es_cluster.search.window import random_order

    named = question.read_options(args)[0].get("fields") or topics.saved.options.get("fields")
    paths = named or [path for path in candidates(cluster.catalogue(args.index)) or () if path != args.field]
    source = {"includes": source_paths({}, paths), "excludes": [] if named else [args.field]}
    reply = cluster.json(
        "POST", [args.index, "_search"], {"query": random_order({"match_all": {}}), "size": 500, "_source": source}
    )
    fields = text_fields(named, paths, [hit.get("_source", {}) for hit in reply["hits"]["hits"]])
    if args.field in source_paths(topics.saved.options, fields):
        raise Stop(f"the field [{args.field}] is one that text is read from; choose another --field")
    return fields or source_paths({}, paths) or ["title^2", "text"]


def _follow(args: argparse.Namespace, tagger: Tagger, follower: Follower) -> None:
    """Never returns. While the cluster is away or unwell, it waits."""
    untagged = {"bool": {"must_not": {"exists": {"field": args.field}}}}
    while True:
        time.sleep(max(args.interval, 0.2))
        tagger.tally.clear()
        if file.latest(str(args.topics)).topics != tagger.topics.topics:
            tagger.topics = _load(args)
            complain("note", f"{args.topics} has changed; older documents keep their labels until this is run again")
        try:
            indices, unmapped = check(tagger.cluster, args.index, args.field, tagger.topics.labels)
            map_field(tagger.cluster, args.field, unmapped)
            for hits in follower.news(indices, tagger.search, untagged):
                tagger.tag(hits)
        except Stop as stop:
            if stop.code == Exit.WRONG_INPUT:
                raise
            complain("warning", f"{stop} It will be tried again.")
        if tagger.tally["written"] or tagger.tally["failed"]:
            tagger.report()
