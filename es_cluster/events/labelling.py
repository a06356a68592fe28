"""Mentions an event as a person would: where or who, and what happened."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from itertools import count
from typing import NamedTuple

from es_cluster.events.actors import Actor
from es_cluster.events.kinds import Kind
from es_cluster.events.tuning import Tuning

_NAMELESS = "Report"


class Material(NamedTuple):
    """What one event's label can be made of. Any of it may be missing, and none holds an excluded word."""

    actors: list[Actor]
    kind: Kind
    headline: str
    topic: str  # the phrases that set its reports apart
    start: datetime | None


def name_events(events: list[Material], english: bool, allows: Callable[[str], bool], tuning: Tuning) -> list[str]:
    """Distinct labels. Events that would share one each add another actor, or failing that their date.

    `allows` tests a whole label, as two of its parts might form an excluded phrase.
    """
    named_in = Counter(actor.name for event in events for actor in event.actors)
    choices = [_choices(event, english, named_in, allows, tuning) for event in events]
    plain = [next(options) for options in choices]
    taken = {label for label, uses in Counter(map(str.casefold, plain)).items() if uses > 1}
    labels, numbers = [], count(1)
    for base, options in zip(plain, choices, strict=True):
        label = base
        while label.casefold() in taken:
            label = next(options, "") or f"{base} ({next(numbers)})"
        taken.add(label.casefold())
        labels.append(label)
    return labels


def _choices(
    event: Material, english: bool, named_in: Counter[str], allows: Callable[[str], bool], tuning: Tuning
) -> Iterator[str]:
    """The plain label, and then ways to lengthen it."""
    actors, kind = [actor for actor in event.actors if actor.score >= tuning.least_actor], event.kind

    def fitness(actor: Actor) -> float:
        favoured = actor.place or actor.firm if kind.subject is None else kind.subject in actor.concepts
        return actor.score * (tuning.favoured if favoured else 1)

    main = max(actors, key=fitness, default=None)
    made = (f"{main.name} {kind.words}" if english else f"{main.name}: {kind.words}") if main and kind.words else ""
    # "Iran handling" tells less than any headline does.
    plain = [made * kind.sure, event.headline, made, main.name if main else "", event.topic, kind.words]
    label = next((text for text in plain if text and allows(text)), _NAMELESS)
    yield label

    others = [actor for actor in actors if actor is not main]
    others.sort(key=lambda actor: -actor.score * (1 + actor.place) / named_in[actor.name] ** 0.5)
    strong = [actor.name for actor in others if main and fitness(actor) >= tuning.strong * main.score]
    said = set(label.casefold().replace(":", "").split())
    for detail in [*strong[:3], *(actor.name for actor in others[:2]), event.topic.partition(",")[0]]:
        if detail and said.isdisjoint(detail.casefold().split()):
            yield f"{label}, {detail}"
    if event.start:
        yield f"{label}, {event.start.date()}"
