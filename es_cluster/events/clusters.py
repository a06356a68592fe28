"""From groups of reports to results: order, labels, dates, stages and siblings."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
from msgspec.structs import replace

from es_cluster.arrays import Bools, Floats, Ints
from es_cluster.events.actors import Actor, find_actors
from es_cluster.events.arrays import split_by
from es_cluster.events.headlines import find_headlines
from es_cluster.events.kinds import find_kinds
from es_cluster.events.labelling import Material, name_events
from es_cluster.events.news import find_news
from es_cluster.events.openings import Openings
from es_cluster.events.reports import Reports
from es_cluster.events.siblings import find_siblings
from es_cluster.events.stages import find_stages
from es_cluster.labels.naming import Name, Namer
from es_cluster.options import ClusterOptions
from es_cluster.results import Cluster, Stage, Term
from es_cluster.text.terms import Terms

Dates = Sequence[datetime | None]


def as_days(dates: Dates) -> Floats:
    """NaN for none."""
    return np.array([date.timestamp() / 86_400 if date else np.nan for date in dates], float)


def rank_events(root: Ints, link: Floats, wanted: Floats, day: Floats, options: ClusterOptions) -> tuple[Ints, Floats]:
    """By document: its event, numbered best first, or -1; and its mean link to the event's other reports.

    Events that are about the context come first, then the largest, then the earliest. `wanted` is by document, and a
    `root` of -1 is a document without words.
    """
    roots, first, group, size = np.unique(root, return_index=True, return_inverse=True, return_counts=True)
    others = np.einsum("ij,ij->i", link, group[:, None] == group)
    typical = np.where(size[group] > 1, others / np.maximum(size[group] - 1, 1), 1)
    interest = np.bincount(group, wanted) / size
    begins = np.full(len(roots), np.nan)
    np.fmin.at(begins, group, day)
    order = np.lexsort((first, begins, -size, -size * interest, interest < interest.max() / 2, interest == 0))
    order = order[(roots[order] >= 0) & (size[order] >= options.smallest_cluster)][: options.max_clusters]
    number = np.full(len(roots), -1)
    number[order] = np.arange(len(order))
    return number[group], typical


def build_clusters(
    reports: Reports, terms: Terms, namer: Namer, event: Ints, typical: Floats, dates: Dates, query: Ints,
    options: ClusterOptions,
) -> tuple[Cluster, ...]:  # fmt: skip
    corpus, tuning, speller, day = reports.corpus, reports.tuning, namer.speller, as_days(dates)
    stage = find_stages(reports, event, day)
    # Reports come in the order of time. Those without a date follow, the most typical first.
    order = np.lexsort((-typical.round(5), day))
    members, in_stage = _members(event, order), _members(stage, order)
    event_of = event[[docs[0] for docs in in_stage]]  # by stage
    cohesion = np.array([typical[docs].sum() / len(docs) for docs in members]).clip(0, 1)
    spans = [_span(docs, dates) for docs in members]

    barred, poor = _barred(reports, options.exclude_labels), (terms.vague | (terms.aside > 0.5))[: corpus.n_stems]
    actors = find_actors(reports, event, speller, barred)
    witnesses = np.where(cohesion > tuning.copies, 1, list(map(len, members)))
    early = (stage == event_of.searchsorted(event)) | np.isnan(day)
    openings = Openings(reports, event, speller, barred, poor)
    kinds = find_kinds(reports, openings, event, witnesses, early, barred, options.query_hint or "", query)
    headlines, news = find_headlines(reports, event, stage, speller, barred)
    names = _shared_wording(namer, event, query, actors)
    material = map(Material, actors, kinds, headlines, [name.label for name in names], [start for start, _ in spans])
    labels = name_events(list(material), corpus.language == "en", namer.allows, tuning)

    if not all(news):  # some stages have no headline
        untitled = np.where(np.isin(event, event_of[[not own for own in news]]), event, -1)
        phrases = find_news(reports, Openings(reports, untitled, speller, barred, poor), stage)
        news = [own or phrases.get(number, "") for number, own in enumerate(news)]
    if not corpus.english.any() and not all(news):  # as in Chinese, whose words are the phrases that recur
        news = [own or name.label for own, name in zip(news, namer.name(stage, query), strict=True)]
    stages: list[list[Stage]] = [[] for _ in members]
    for own, number, docs in zip(news, event_of.tolist(), in_stage, strict=True):
        start, end = _span(docs, dates)
        stages[number].append(Stage(label=own or labels[number], start=start, end=end, members=tuple(docs)))

    siblings, scores = find_siblings(reports, event), np.sqrt(cohesion).round(3).tolist()
    return tuple(
        Cluster(
            id=str(number),
            label=label,
            score=scores[number],
            members=tuple(members[number]),
            phrases=tuple(dict.fromkeys([label, *filter(None, names[number].phrases)])),
            terms=names[number].terms,
            start=spans[number][0],
            end=spans[number][1],
            entities=tuple(actor.name for actor in actors[number]),
            stages=tuple(stages[number]),
            siblings=tuple(siblings[number]),
        )
        for number, label in enumerate(labels)
    )


def _members(group: Ints, order: Ints) -> list[list[int]]:
    """Each group's documents, in this order."""
    docs = order[np.argsort(group[order], kind="stable")]
    return split_by(group[docs], docs.tolist(), group.max() + 1)


def _shared_wording(namer: Namer, event: Ints, query: Ints, actors: list[list[Actor]]) -> list[Name]:
    """What sets each event's reports apart. A lone report shares no phrase, so its actors stand in, if it has any."""
    asked = (np.bincount(event[event >= 0]) > 1) | np.array([not cast for cast in actors])
    group = np.append(np.where(asked, np.cumsum(asked) - 1, -1), -1)[event]
    found = iter(namer.name(group, query) if asked.any() else [])
    names = [next(found) if ask else Name("", (), (), (), 0.0) for ask in asked.tolist()]
    return [
        name if name.terms else replace(name, terms=tuple([Term(actor.name, round(actor.score, 3)) for actor in cast]))
        for name, cast in zip(names, actors, strict=True)
    ]


def _span(docs: list[int], dates: Dates) -> tuple[datetime | None, datetime | None]:
    known = sorted(filter(None, map(dates.__getitem__, docs)))
    return (known[0], known[-1]) if known else (None, None)


def _barred(reports: Reports, exclude: Sequence[str]) -> Bools:
    """By token: is it part of something that no label may hold?"""
    barred = np.zeros(len(reports.concept), bool)
    for at in reports.corpus.occurrences(exclude):
        barred[at] = True
    return barred
