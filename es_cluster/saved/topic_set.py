"""`learn`, and the `TopicSet` that it returns."""

import os
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import cached_property
from typing import Any

from es_cluster import change
from es_cluster.documents import Document
from es_cluster.methods import named_resources
from es_cluster.options import ClusterOptions, Resources, parse
from es_cluster.records import Record, read_batches, read_records
from es_cluster.results import Clustering, Notice, as_html, as_text
from es_cluster.saved import editing, file, learning
from es_cluster.saved.clusters import cluster_by_topics
from es_cluster.saved.file import Saved, Topic
from es_cluster.saved.matching import Matcher
from es_cluster.saved.naming import Model, name_topics
from es_cluster.saved.sample import draw
from es_cluster.treemap import Tile, draw_map


def learn(
    documents: Iterable[Record],
    query: str = "",
    context: str | Sequence[str] = "",
    *,
    namer: Model | None = None,
    progress: bool | None = None,
    total: int | None = None,
    word_vectors: str | None = None,
    encoder: str | None = None,
    **options: Any,
) -> "TopicSet":
    """Learn topics from any number of documents, which are read once. The arguments are those of `cluster()`, and:

    `namer` is a function from a prompt to a language model's reply, to name the topics. A prompt holds the start of
    eight of a topic's documents. `progress` shows a bar; by default, on a terminal. `total` says how many documents
    these stand for, if they are a sample.
    """
    chosen = parse(ClusterOptions, {"query_hint": query, "context": context or ""} | options)
    learning.check_options(chosen)
    resources = named_resources(word_vectors, encoder=encoder)
    sample, count = _sample(documents, chosen, progress)
    sample, result = learning.cluster_sample(sample, chosen, resources)
    saved = learning.learn(sample, result, total or count, chosen, resources)
    return TopicSet(saved, word_vectors, encoder, result.warnings)._named(sample, saved.topics, namer)


class TopicSet:
    """Topics with lasting ids and labels. It never changes: `update`, `rename` and `merge` return a new set."""

    def __init__(
        self, saved: Saved, word_vectors: str | None = None, encoder: str | None = None, warnings: Iterable[Notice] = ()
    ) -> None:
        self.saved = saved
        self.warnings = tuple(warnings)  # of the call that made it
        self._models = word_vectors, encoder

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, word_vectors: str | None = None, encoder: str | None = None
    ) -> "TopicSet":
        """Raises `TopicsError`. `encoder` says where the file's encoder is, if it goes by another name here."""
        return cls(file.read(path), word_vectors, encoder)

    def save(self, path: str | os.PathLike[str]) -> None:
        file.write(self.saved, path)

    @property
    def topics(self) -> tuple[Topic, ...]:
        return self.saved.topics

    @property
    def labels(self) -> list[str]:
        return [topic.label for topic in self.topics]

    def assign(self, documents: Iterable[Record], *, fields: Sequence[str] | None = None) -> list[str | None]:
        """For each document, the label of its topic, or None if none fits. The other documents make no difference.

        Text is read from the `fields` that the topics were learnt from, unless others are given.
        """
        labels = [*self.labels, None]
        batches = read_batches(documents, self._options(fields))
        return [labels[number] for batch in batches for number in self._matcher.match(batch)[0].tolist()]

    def cluster(
        self,
        documents: Iterable[Record],
        *,
        baseline: Iterable[Record] | None = None,
        fields: Sequence[str] | None = None,
    ) -> Clustering:
        """As `es_cluster.cluster()`, but with these topics as the clusters, and fresh ones for the other documents."""
        options = self._options(fields, max_clusters=None, min_size=None, context="")
        read = read_records(documents, options)
        if baseline is None:
            return cluster_by_topics(self._matcher, read, options, self._resources)
        both = read + read_records(baseline, options)
        spans = range(len(read)), range(len(read), len(both))
        pooled = cluster_by_topics(self._matcher, change.marked(both, *spans), options, self._resources)
        return change.compare_lists(pooled, *spans)

    def update(
        self,
        documents: Iterable[Record],
        *,
        fields: Sequence[str] | None = None,
        namer: Model | None = None,
        progress: bool | None = None,
        total: int | None = None,
    ) -> "TopicSet":
        """These topics, unchanged, and one more for each new subject in the documents. See `learn`."""
        sample, count = _sample(documents, self._options(fields), progress)
        if self.topics:
            saved, result = learning.update(self._matcher, sample, total or count, self._resources)
        else:  # nothing was learnt yet, not even how to read a document
            sample, result = learning.cluster_sample(sample, self.saved.chosen, self._resources)
            saved = learning.learn(sample, result, total or count, self.saved.chosen, self._resources)
        return TopicSet(saved, *self._models, result.warnings)._named(sample, saved.topics[len(self) :], namer)

    def rename(self, topic: str | int, label: str) -> "TopicSet":
        """`topic` is a label or an id."""
        return TopicSet(editing.rename(self.saved, topic, label), *self._models)

    def merge(self, *topics: str | int | Sequence[str], label: str | None = None) -> "TopicSet":
        """Makes one topic of several. It has the first one's id, and its label unless another is given."""
        names = [name for given in topics for name in ([given] if isinstance(given, str | int) else given)]
        return TopicSet(editing.merge(self.saved, names, label), *self._models)

    def __len__(self) -> int:
        return len(self.topics)

    def __iter__(self) -> Iterator[Topic]:
        return iter(self.topics)

    def __reduce__(self) -> tuple[Any, ...]:
        return TopicSet, (self.saved, *self._models, self.warnings)

    def __repr__(self) -> str:
        return as_text(self._rows(), self.warnings)

    def _repr_html_(self) -> str:
        tiles = [Tile(topic.label, topic.size) for topic in self.topics]
        return draw_map(tiles, 0) + as_html(("Size", "Label", "Terms"), self._rows(), self.warnings)

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        return ((str(topic.size), topic.label, ", ".join(topic.terms[:5])) for topic in self.topics)

    @cached_property
    def _resources(self) -> Resources:
        word_vectors, encoder = self._models
        own = self.saved.encoder.name if self.saved.encoder else None
        return named_resources(word_vectors, encoder=encoder or os.environ.get("ES_CLUSTER_ENCODER") or own)

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.saved, self._resources if self.saved.encoder else Resources())

    def _options(self, fields: Sequence[str] | None, **others: object) -> ClusterOptions:
        return parse(ClusterOptions, self.saved.options | ({"fields": fields} if fields else {}) | others)

    def _named(self, sample: Sequence[Document], topics: Sequence[Topic], namer: Model | None) -> "TopicSet":
        if namer is None or not topics:
            return self
        saved, warnings = name_topics(self._matcher, sample, {topic.id for topic in topics}, namer)
        return TopicSet(saved, *self._models, self.warnings + warnings)


def _sample(documents: Iterable[Record], options: ClusterOptions, shown: bool | None) -> tuple[list[Document], int]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=not shown, disable=not (console.is_terminal if shown is None else shown)
    ) as bar:
        task = bar.add_task("Reading documents", total=len(documents) if isinstance(documents, Sized) else None)

        def batches() -> Iterator[list[Document]]:
            for batch in read_batches(documents, options):
                yield batch
                bar.advance(task, len(batch))

        return draw(batches())
