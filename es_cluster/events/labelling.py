"""Names an event as a person would: where or who, and what happened."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count

from es_cluster.events.actions import Kind
from es_cluster.events.actors import Actor
from es_cluster.options import MAX_EVENTS_WINDOW

_FAVOURED = 2.0  # an incident is known by its place, and a deed by its doer, unless another name is far more talked of
_LEAST_SCORE = 0.03
_STRONG = 0.4  # of the main actor's score
_NAMELESS = "Report"


def name_events(
    actors: list[list[Actor]], kinds: list[Kind], topics: list[str], starts: list[datetime | None],
    english: bool, exclude: Sequence[str],
) -> list[str]:  # fmt: skip
    """Distinct labels. Events that would share one each add another actor, or failing that their date."""
    barred = [phrase.casefold() for phrase in exclude if len(phrase.split()) > 1]  # the parts lack them already
    named_in = Counter(actor.name for cast in actors for actor in cast)
    choices = [
        (
            label
            for label in _choices(*event, english, named_in)
            if not any(phrase in label.casefold() for phrase in barred)
        )
        for event in zip(actors, kinds, topics, starts, strict=True)
    ]
    plain = [next(options) for options in choices]
    uses = Counter(map(str.casefold, plain))
    labels, taken = [], {label for label, n in uses.items() if n > 1}
    for label, options in zip(plain, choices, strict=True):
        while label.casefold() in taken:
            label = next(options)
        taken.add(label.casefold())
        labels.append(label)
    return labels


def _choices(
    actors: list[Actor], what: Kind, topic: str, start: datetime | None, english: bool, named_in: Counter[str]
) -> Iterator[str]:
    """Ever longer labels, without end."""
    kind = what.words
    actors = [actor for actor in actors if actor.score >= _LEAST_SCORE]

    def fitness(actor: Actor) -> float:
        return actor.score * (
            _FAVOURED if (actor.place if what.subject is None else what.subject in actor.concepts) else 1
        )

    main = max(actors, key=fitness, default=None)
    if main and kind:
        label = f"{main.name} {kind}" if english else f"{main.name}: {kind}"
    else:
        label = main.name if main else topic or kind or _NAMELESS
    yield label
    others = sorted(actors, key=lambda actor: -actor.score * (1 + actor.place) / named_in[actor.name] ** 0.5)
    strong = [actor.name for actor in others if main and actor is not main and actor.score >= _STRONG * main.score]
    said = set(label.casefold().replace(":", "").split())
    for detail in [*strong[:3], topic.partition(",")[0], *(actor.name for actor in others[:2])]:
        if detail and said.isdisjoint(detail.casefold().split()):
            yield f"{label}, {detail}"
    if start:
        yield f"{label}, {start.date()}"
    yield from (f"{label} ({number})" for number in range(1, MAX_EVENTS_WINDOW + 1))
    yield from filter(None, [main and main.name, topic])
    yield from map(str, count(1))
