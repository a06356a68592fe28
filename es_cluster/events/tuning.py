"""Every fitted number of the event method. None is an option; the benchmark switches parts off to see what they add."""

from dataclasses import dataclass
from math import inf
from typing import Any


@dataclass(frozen=True)
class Emphasis:
    """How the uses of a concept add up to how far a report is about it, from 0 to 1."""

    opening: float  # a use at the very top counts this much more than one far down
    half: float  # this many uses make a half


@dataclass(frozen=True, kw_only=True)
class Tuning:
    # Reading the reports
    wordnet: bool = True  # read synonyms as one, and "Japanese" as "Japan"
    noun_pairs: bool = False  # read verbs as one if they stand between the same nouns; it changes no score
    verb_cosine: float = 0.4  # how alike those nouns must be
    opening: float = 60  # tokens, over which the extra weight of a report's opening falls to a third
    beside_headline: float = 0.1  # the weight of the "Channel 5 News" in "Boy shot - Channel 5 News"
    place_share: float = 0.2  # a name is a place if this share of its mentions say so
    famous_share: float = 0.75  # a name is the one that WordNet knows if this share of its mentions can be

    # The likeness of two reports
    in_likeness: Emphasis = Emphasis(1.5, 1)
    unseen: int = 45  # unrelated reports that a list is taken to have besides its own, when rarity is counted
    asked: float = 1e-3  # the weight of the query's words
    own_vectors: float = 0.2  # their share; an embedding sees the kind of event far better than which one it is

    # Joining groups of reports
    cut: float = 0.103  # two groups join while their affinity is above this
    single_cut: float = 1.15  # times the cut, under single linkage
    complete_cut: float = 0.6
    candidates: int = 4  # a group is compared with this many of its nearest
    faintest: float = 0.33  # of the cut: a likeness that no correction should lift over it
    step: float = 0.8  # a round makes the joins that are this close to its best
    strongest: float = 0.3  # a likeness above this may be only a template, and says no more
    copy: float = 0.9  # reports this alike count as one witness
    # A stray report of an event is less like it than its two halves are like each other, so the affinity is multiplied
    # by this power of the ratio of the groups' sizes.
    lopsided: float = 0.42
    most_lopsided: float = 10
    surer: float = 0.35  # the coordinate degree grows by this power of the smaller group's size

    # The coordinate degree rises as two groups share their wording, and falls as they share names and facts.
    wording: float = 0.45
    names: float = 0.62
    facts: float = 0.62
    # It also rises where each has its own member of a family of coordinate terms:
    dates: float = 0.2  # an age, weekday, month or year
    places: float = 0.17
    people: float = 1.3
    measures: float = 0.4
    hypernyms: float = 0.08
    lookup: float = 1.5
    # What two groups say, and how far one covers the other:
    in_profile: Emphasis = Emphasis(7, 3)
    ordinary: float = 0.3  # the weight of a common word in a name: "School"
    famous: float = 0.45  # and of a name that picks out no one event: "Tokyo"
    mass_scale: float = 4  # a rare word in an opening then has a mass of about 8
    enough: float = 1.25  # a concept is covered if the other group's reports have it nearly as often
    person_reach: float = 2  # a person is covered if the other group is nearly as much about them
    usual_cover: float = 0.4
    person_cover: float = 0.8  # the cover that two groups about the same people have
    doubt: float = 4.5  # the mass below which little is concluded
    family_doubt: float = 0.4
    person_doubt: float = 40  # of squared masses
    small_event: int = 4  # reports; the index is asked about no larger event, as one pair of names could not part it

    # Time
    days: float = 0.55  # what a gap of days takes from the affinity's logarithm
    months: float = 0.9  # and a gap of months
    recurrence: float = 1.2  # what a gap of days adds to the coordinate degree, in proportion
    soon: float = 2  # days, at which a gap counts half as one of days
    late: float = 20  # and half as one of months
    story: int = 3  # reports; more make a story, which may pause
    slack: float = 4  # for up to this many standard deviations of its dates
    forgiven: float = 0.6  # this share of the list's usual gap

    # A group goes on with a larger one's story if:
    episodes: float = 0.5  # their openings are this alike,
    episode_names: float = 0.45  # their names are this alike,
    episode_link: float = 0.6  # their likeness is this share of the cut,
    pause: float = 1.5  # it follows within this many days, or about as long as a long story has run,
    mentioned: float = 0.05  # the story is this much about its main name,
    own_subject: float = 0.72  # and it is not this much more about anything than the story is,
    by_chance: float = 0.25  # plus this, divided by its size.
    cast: float = 3.5  # In place of the likeness of openings and names, they may share this many rare names,
    cast_share: float = 0.35  # which are this share of those of one of them.

    # Stages
    in_stage: Emphasis = Emphasis(12, 12)
    action: float = 1.5  # the weight of a verb, or of a noun such as "arrest"
    same_news: float = 0.3  # reports this alike are of one stage, however alike the event's others are
    stage_time: float = 0.3  # how much nearness in time counts beside wording
    edition: float = 0.75  # days from one day's news to the next's

    # Siblings
    in_kinship: Emphasis = Emphasis(20, 20)
    kin_names: float = 0.7  # the weight of names, beside wording
    sharpness: float = 1.5  # the power that favours what an event is most about
    least_kinship: float = 0.17
    sure_kinship: float = 0.35
    of_closest: float = 0.6  # in between, it must be this share of the two events' closest kin

    # Actors
    far_down: float = 0.05  # the weight of a mention far down a report
    at_top: float = 0.5  # and what one at the very top adds
    long_name: float = 0.2  # what a name loses for each word past two
    slight: float = 0.3  # the weight of "Sheriff Lee" beside "Lee", and of a state after its town
    as_part: float = 0.6  # what "Memphis Police" says for "Memphis"
    often: float = 0.3  # of an actor's mentions, for it to be a place or a source
    source: float = 0.15  # the weight of a source, ticker or unit
    strong: float = 0.4  # of another's score: "Acme Tools" may then stand for "Acme", or a name lengthen a label
    weakest: float = 0.2  # of the main actor's score, for another to be listed
    least_actor: float = 0.03  # the score that an actor in a label needs
    favoured: float = 2  # an incident is known by its place or firm, and a deed by its doer

    # What happened
    in_opening: float = 0.25  # the least `lead` of a word that may say it
    in_first_sentence: float = 0.6
    later_stage: float = 0.25  # the weight of reports after the first stage
    poor_word: float = 0.1  # of a vague word, or half of a hyphenated one
    poor_edge: float = 0.35  # of a phrase that begins or ends inside a compound, or ends in an adjective
    no_action: float = 0.65  # of a phrase or headline without a verb, or a verb without an object
    any_noun: float = 0.15  # how well a noun such as "cocoa" says it; "explosion" has 1 more
    asked_happening: float = 1.5  # and a word of the query that names a happening,
    asked_word: float = 0.9  # another word of the query,
    verb: float = 0.6  # and a verb, or a person that the query names
    happening: float = 0.4  # a word may name a happening if this share of its senses do
    as_noun: float = 0.15  # and if this share of its uses are as a noun
    companion: float = 0.6  # a noun joins the word beside it if the event is this much about it, in proportion
    together: float = 0.08  # and about the two together
    # How much an event must be about a word. The headlines of half its reports give about 0.35.
    faint: float = 0.12
    prominent: float = 0.2
    central: float = 0.3
    several: int = 4  # reports
    many: int = 10
    copies: float = 0.7  # an event whose reports are this alike has only one
    retold: float = 0.3  # the least weight, in a stage's label, of what the other stages say too


NO_FAMILIES: dict[str, Any] = dict.fromkeys(["dates", "places", "people", "measures", "hypernyms", "lookup"], 0.0)
NO_PENALTY: dict[str, Any] = NO_FAMILIES | dict.fromkeys(["wording", "names", "facts"], 0.0)
NO_TIME: dict[str, Any] = dict.fromkeys(["days", "months", "recurrence"], 0.0)
NO_EPISODES: dict[str, Any] = {"episodes": inf, "cast": inf}

BY_GRANULARITY = {
    "coarse": Tuning(cut=0.07, **NO_PENALTY, **NO_TIME),  # coordinate events stay together
    "normal": Tuning(),
    "fine": Tuning(cut=0.2, **NO_EPISODES),
}
