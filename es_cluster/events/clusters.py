"""From groups of reports to results: order, labels, dates, stages and siblings."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.events.actors import Actor, find_actors
from es_cluster.events.arrays import split_by
from es_cluster.events.headlines import find_headlines
from es_cluster.events.kinds import find_kinds
from es_cluster.events.labelling import Material, name_events
from es_cluster.events.news import find_news
from es_cluster.events.openings import Openings
from es_cluster.events.reading import Reading
from es_cluster.events.siblings import find_siblings
from es_cluster.events.stages import find_stages
from es_cluster.labels import NONE
from es_cluster.labels.description import Description, describe_groups
from es_cluster.labels.naming import Name, Namer
from es_cluster.options import ClusterOptions
from es_cluster.results import Cluster, Stage, Term
from es_cluster.text.corpus import Corpus
from es_cluster.text.terms import Terms

_COPIES = 0.7  # a mean link

Dates = Sequence[datetime | None]


class _Wording(NamedTuple):
    label: str
    phrases: tuple[str, ...]
    terms: tuple[Term, ...]
    description: tuple[Term, ...]


def as_days(dates: Dates) -> Floats:
    """NaN for none."""
    return np.array([date.timestamp() / 86_400 if date else np.nan for date in dates], float)


def rank_events(root: Ints, link: Floats, wanted: Floats, options: ClusterOptions) -> tuple[Ints, Floats]:
    """By document: its event, numbered best first, or -1; and its mean link to the event's other reports.

    Events that are about the context come first, then the largest. `wanted` is by document, and a `root` of -1 is a
    document without words.
    """
    roots, first, group, size = np.unique(root, return_index=True, return_inverse=True, return_counts=True)
    others = np.einsum("ij,ij->i", link, group[:, None] == group)
    typical = np.where(size[group] > 1, others / np.maximum(size[group] - 1, 1), 1)
    interest = np.bincount(group, wanted) / size
    order = np.lexsort((first, -size, -size * interest, interest < interest.max() / 2, interest == 0))
    order = order[(roots[order] >= 0) & (size[order] >= options.smallest_cluster)][: options.max_clusters]
    number = np.full(len(roots), -1)
    number[order] = np.arange(len(order))
    return number[group], typical


def build_clusters(
    reading: Reading, terms: Terms, namer: Namer, event: Ints, typical: Floats, dates: Dates, day: Floats,
    query: Ints, options: ClusterOptions,
) -> tuple[Cluster, ...]:  # fmt: skip
    corpus = reading.corpus
    order = np.lexsort((-typical.round(5), event))[np.count_nonzero(event < 0) :]
    n_events = int(event.max()) + 1
    members = split_by(event[order], order.tolist(), n_events)
    size = np.bincount(event[order])
    cohesion = (np.bincount(event[order], typical[order]) / size).clip(0, 1)
    stage = find_stages(reading, event, day)
    order = order[np.argsort(stage[order], kind="stable")]
    in_stage = split_by(stage[order], order.tolist(), stage.max() + 1)
    stage_of = event[[docs[0] for docs in in_stage]]  # by stage: its event
    early = (stage == stage_of.searchsorted(event)) | np.isnan(day)

    barred = _barred(reading, options.exclude_labels)
    actors = find_actors(reading, event, namer.speller, barred)
    poor = (terms.vague | (terms.aside > 0.5))[: corpus.n_stems]
    spans = [_span(docs, dates) for docs in members]
    openings = Openings(reading, event, namer.speller, barred, poor)
    kinds = find_kinds(
        reading, openings, event, np.where(cohesion > _COPIES, 1, size), early, barred, options.query_hint or "", query
    )
    typical_headlines, news = find_headlines(reading, event, stage, namer.speller, barred)
    names = _shared_wording(corpus, namer, event, query, actors)
    topics = [name.label for name in names]
    material = list(map(Material, actors, kinds, typical_headlines, topics, [start for start, _ in spans]))
    labels = name_events(material, corpus.language == "en", options.exclude_labels)
    if not all(news):
        untitled = np.isin(event, stage_of[[not own for own in news]])
        phrases = find_news(
            reading, Openings(reading, np.where(untitled, event, -1), namer.speller, barred, poor), stage
        )
        news = [own or phrases.get(number, "") for number, own in enumerate(news)]
    if not corpus.english.any() and not all(news):  # as in Chinese, whose words are the phrases that recur
        news = [own or name.label for own, name in zip(news, namer.name(stage, query), strict=True)]
    siblings = find_siblings(reading, event)
    stages = []
    for own, number, docs in zip(news, stage_of.tolist(), in_stage, strict=True):
        start, end = _span(docs, dates)
        stages.append(Stage(label=own or labels[number], start=start, end=end, members=tuple(docs)))
    stages_of = split_by(stage_of, stages, n_events)
    scores = np.sqrt(cohesion).round(3).tolist()
    return tuple(
        Cluster(
            id=str(number),
            label=label,
            score=scores[number],
            members=tuple(docs),
            phrases=tuple(dict.fromkeys([label, *filter(None, names[number].phrases)])),
            terms=names[number].terms,
            description=names[number].description,
            start=spans[number][0],
            end=spans[number][1],
            entities=tuple(actor.name for actor in actors[number]),
            stages=tuple(stages_of[number]),
            siblings=tuple(siblings[number]),
        )
        for number, (label, docs) in enumerate(zip(labels, members, strict=True))
    )


def _shared_wording(
    corpus: Corpus, namer: Namer, event: Ints, query: Ints, actors: list[list[Actor]]
) -> list[_Wording]:
    """What sets each event's reports apart. A lone report shares no phrase, so its actors say it better, and sooner."""
    learnt = (np.bincount(event[event >= 0]) > 1) | np.array([len(cast) < 2 for cast in actors])
    group = np.append(np.where(learnt, np.cumsum(learnt) - 1, NONE), NONE)[event]
    found = zip(namer.name(group, query), describe_groups(corpus, group, query) if learnt.any() else [], strict=True)

    def of_phrases(name: Name, description: Description) -> _Wording:
        label = name.label or next((term.term for term in name.terms if namer.allows(term.term)), "")
        return _Wording(label, name.phrases, name.terms, description.terms)

    def of_actors(cast: list[Actor]) -> _Wording:
        """Its like has any two of the first three."""
        terms = tuple([Term(actor.name, round(actor.score, 3)) for actor in cast])
        return _Wording("", (), terms, tuple([Term(actor.name, 0.5) for actor in cast[:3]]))

    return [of_phrases(*next(found)) if learn else of_actors(cast) for learn, cast in zip(learnt, actors, strict=True)]


def _span(docs: list[int], dates: Dates) -> tuple[datetime | None, datetime | None]:
    known = sorted(filter(None, map(dates.__getitem__, docs)))
    return (known[0], known[-1]) if known else (None, None)


def _barred(reading: Reading, exclude: Sequence[str]) -> Bools:
    """By token: is it part of something that no label may hold?"""
    barred = np.zeros(len(reading.concept), bool)
    for at in reading.corpus.occurrences(exclude):
        barred[at] = True
    return barred
