"""The method's constants. None is an option; the benchmark switches them off in turn to see what each adds."""

from typing import Any, NamedTuple

UNSEEN = 45  # unrelated reports that a list is taken to have besides its own, when rarity is counted


class Tuning(NamedTuple):
    """A tuple, so that compiled code can read it. Every number is a float, or that code would compile again."""

    wordnet: bool = True  # synonyms, demonyms and hypernyms
    noun_pairs: bool = True  # verbs that stand between the same nouns
    lead: float = 1.0  # scales the extra weight of a report's opening

    cut: float = 0.103  # two groups of reports join while their affinity is above this
    # A stray report of an event is less like it than its two halves are like each other, so the affinity is multiplied
    # by this power of the ratio of the groups' sizes.
    lopsided: float = 0.42

    # The coordinate degree rises as two groups share their wording, and falls as they share names and facts.
    wording: float = 0.45
    names: float = 0.62
    facts: float = 0.62
    # It also rises where each has its own member of a family of coordinate terms:
    dates: float = 0.2  # an age, weekday, month or year
    places: float = 0.17
    people: float = 1.3
    measures: float = 0.4
    hypernyms: float = 0.04
    lookup: float = 1.5

    # What a gap of days, and one of months, takes from the affinity's logarithm:
    days: float = 0.55
    months: float = 0.9
    recurrence: float = 1.2  # what a gap of days adds to the coordinate degree, in proportion

    episodes: float = 0.5  # how alike the openings of two groups must be, for one to go on with the other's story


NO_FAMILIES: dict[str, Any] = dict.fromkeys(["dates", "places", "people", "measures", "hypernyms", "lookup"], 0.0)
NO_PENALTY: dict[str, Any] = NO_FAMILIES | dict.fromkeys(["wording", "names", "facts"], 0.0)
NO_TIME: dict[str, Any] = dict.fromkeys(["days", "months", "recurrence"], 0.0)
NO_EPISODES: dict[str, Any] = {"episodes": 2.0}

BY_GRANULARITY = {
    "coarse": Tuning(cut=0.07, **NO_PENALTY, **NO_TIME),  # coordinate events stay together
    "normal": Tuning(),
    "fine": Tuning(cut=0.2, **NO_EPISODES),
}
