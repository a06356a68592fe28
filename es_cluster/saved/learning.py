"""Learns topics from a sample, and adds to them from a later one."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import msgspec
import numpy as np
from msgspec.structs import asdict, replace

from es_cluster.documents import Document, by_content
from es_cluster.methods import cluster_list
from es_cluster.options import ClusterOptions, OptionError, Resources
from es_cluster.results import Cluster, Clustering, Notice
from es_cluster.saved.file import MAX_LABEL, Centre, Encoder, Saved, Topic
from es_cluster.saved.fitting import fit_centres, fit_space
from es_cluster.saved.matching import Matcher
from es_cluster.saved.reading import PROBE, Reader, count_terms, read_vectors
from es_cluster.saved.tuning import TUNING, Tuning
from es_cluster.text.encoder import encoder

_PHRASE = 3  # words; a text of no more than these may be a label
_TERMS = 8  # shown for a topic
_ONE_TOPIC = Notice("option_ignored", "Each document gets one topic, so [levels] and [overlap] were ignored.")


def check_options(options: ClusterOptions) -> None:
    """Raises `OptionError` for what a document's text alone cannot decide."""
    if options.method == "events":
        raise OptionError("option [method]: events do not last, so they cannot be saved as topics")
    if options.context_field:
        raise OptionError("option [context_field]: not for saved topics, nor for more than 10,000 documents")


def cluster_sample(
    sample: Sequence[Document], options: ClusterOptions, resources: Resources
) -> tuple[list[Document], Clustering]:
    """The sample in the order of its hashes, and its clusters: one level of them, with no overlap."""
    sample, flat = [sample[position] for position in by_content(sample)], replace(options, levels=1, overlap=False)
    result = fit_to_save(cluster_list(sample, flat, lambda: resources), sample)
    return sample, result if flat == options else replace(result, warnings=(*result.warnings, _ONE_TOPIC))


def fit_to_save(result: Clustering, sample: Sequence[Document]) -> Clustering:
    """The clusters of two documents or more, with no name that is the whole of what one person wrote.

    A log's statement is written by a program, and stays.
    """
    clusters = []
    for cluster in (cluster for cluster in result.clusters if cluster.size > 1):
        texts = Counter(_bare(" ".join(text for text, _ in sample[doc].passages)) for doc in cluster.members)
        private = {text for text, copies in texts.items() if copies == 1 and text.count(" ") >= _PHRASE}
        names = [name for name in cluster.phrases or [cluster.label] if _bare(name) not in private]
        if result.method != "logs" and cluster.label not in names:
            names = names or [", ".join(term.term for term in cluster.terms[:3]) or "topic"]
            cluster = replace(cluster, label=names[0], phrases=tuple(names))
        clusters.append(cluster)
    return replace(result, clusters=tuple(clusters))


def _bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def learn(
    sample: Sequence[Document],
    result: Clustering,
    total: int,
    options: ClusterOptions,
    resources: Resources,
    tuning: Tuning = TUNING,
) -> Saved:
    """A topic for each cluster of the sample, which stands for `total` documents."""
    by_encoder = result.reading == "meaning" and read_vectors(sample, None) is None
    model = encoder(resources) if by_encoder else None
    counted = count_terms(sample, result.language, options.keep_words)
    vectors = read_vectors(sample, model) if result.reading == "meaning" else None
    if vectors is not None and not model:
        options = replace(options, vector_field=options.vector_field or "vector")
    groups = [cluster.members for cluster in result.clusters]
    space = fit_space(sample, counted, vectors, groups, options, tuning)
    points = Reader(space, model).points(counted, vectors)
    probe = model.encode([PROBE])[0].astype(float).round(3).tolist() if model else []
    empty = Saved(
        encoder=Encoder(resources.encoder, tuple(probe)) if model else None,
        options=_changed(replace(options, method="logs" if result.method == "logs" else "topics")),
        documents=total,
        next_id=1,
        topics=(),
        space=space,
    )
    centres = fit_centres(counted, points, groups, tuning)
    saved = _with_topics(empty, result.clusters, centres)
    return _with_sizes(saved, Matcher(saved, resources).nearest(counted, points)[0].tolist(), total)


def update(
    matcher: Matcher, sample: Sequence[Document], total: int, resources: Resources, tuning: Tuning = TUNING
) -> tuple[Saved, Clustering]:
    """The old topics as they are, and a new one for each cluster of the sample that they mostly do not cover.

    The whole sample is clustered. Clustering only what the old topics leave would make topics of their outskirts.
    """
    old = matcher.saved
    options = replace(old.chosen, reading="meaning" if old.encoder else "words", max_clusters=None)
    sample, result = cluster_sample(sample, options, resources)
    counted, points = matcher.reader.read(sample)
    unknown = matcher.nearest(counted, points)[0] < 0
    # Every cluster is fitted, since the limits of the new ones are learnt from them all.
    centres = fit_centres(counted, points, [cluster.members for cluster in result.clusters], tuning)
    fewest = options.min_size or int(np.clip(len(sample) // 100, *tuning.fewest_new))
    new = [
        number
        for number, cluster in enumerate(result.clusters)
        if unknown[list(cluster.members)].sum() >= max(fewest, tuning.unknown * cluster.size)
    ]
    saved = _with_topics(old, [result.clusters[number] for number in new], [centres[number] for number in new])
    topic = Matcher(saved, resources).nearest(counted, points)[0]
    return _with_sizes(replace(saved, documents=old.documents + total), topic.tolist(), total), result


def free_label(names: Sequence[str], taken: Collection[str]) -> str:
    """The first of these names that no topic has; or else the first of them with a number."""
    names, folded = [" ".join(name.split())[: MAX_LABEL - 10] for name in names], {one.casefold() for one in taken}
    numbered = [f"{names[0]} ({number})" for number in range(2, len(taken) + 3)]
    return next(name for name in names + numbered if name and name.casefold() not in folded)


def _with_topics(saved: Saved, clusters: Sequence[Cluster], centres: Sequence[tuple[Centre, ...]]) -> Saved:
    topics = list(saved.topics)
    for number, (cluster, own) in enumerate(zip(clusters, centres, strict=True), saved.next_id):
        label = free_label([cluster.label, *cluster.phrases], [topic.label for topic in topics])
        terms = tuple(term.term for term in cluster.terms[:_TERMS])
        topics.append(Topic(id=str(number), label=label, size=0, terms=terms, centres=own))
    return replace(saved, topics=tuple(topics), next_id=saved.next_id + len(clusters))


def _with_sizes(saved: Saved, topic: Sequence[int], total: int) -> Saved:
    """Adds each topic's share of `total`. `topic` is by document of the sample."""
    counts = np.bincount(np.array(topic, int) + 1, minlength=len(saved.topics) + 1)[1:] * total / max(len(topic), 1)
    sized = (replace(one, size=one.size + round(n)) for one, n in zip(saved.topics, counts.tolist(), strict=True))
    return replace(saved, topics=tuple(sized))


def _changed(options: ClusterOptions) -> dict[str, object]:
    """The options that are not at their defaults, as JSON has them."""
    flat, usual = replace(options, levels=1, overlap=False, graph=False), ClusterOptions()
    given = {name: value for name, value in asdict(flat).items() if value and value != getattr(usual, name)}
    return msgspec.json.decode(msgspec.json.encode(given), type=dict[str, object])
