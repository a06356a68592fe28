"""Every fitted number of expansion. `python -m benchmarks.expansion` shows what a change does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # Candidates
    excerpt: int = 2_000  # characters read of each field
    short_query: int = 4  # words; each pair below is for a short query and for a long one
    fewest_read: tuple[int, int] = (60, 100)  # hits
    room: int = 30_000  # characters; more hits are read as long as they fit
    candidates: tuple[int, int] = (45, 70)  # new terms to count in the index, which is most of the cluster's work
    few_hits: int = 5  # with fewer hits than this, a term need not be in two
    inseparable: float = 0.8  # a word or phrase is only a part of a longer one that has this share of its uses

    # Trust in a hit
    strictness: tuple[int, ...] = (0, 0, 4, 3, 2, 0)  # by the query's length: how much a hit loses for a missing word
    complete: float = 0.3  # the coverage at which a hit counts as holding the whole query
    second_opinion: float = 0.8  # our own score's share in the order of the hits; the engine's has the rest
    softness: float = 2.0  # standard deviations of meaning over which trust falls by a factor of e
    copy: float = 0.9  # the cosine from which two hits are near copies
    variety: float = 0.15  # with a smaller share of distinct hits than this, copies flood the list
    wording: int = 3  # copies are compared by the words that this many hits have
    loner: float = 0.2  # the support that a hit has if no other is like it; the average hit has 1 more
    near_context: float = 0.35  # the cosine from which a word stands in for a context that no hit mentions

    # Weights of terms
    neighbours: int = 30  # of a node in the graph
    damping: float = 0.85  # the chance that the walk follows an edge, rather than return to the query
    rare: float = 3.0  # a term that this many documents hold keeps half its weight, as it can find little
    own_pair: float = 0.6  # the weight of two adjacent words of the query, which count alone too
    new_phrase: float = 0.3  # the same for a new phrase
    name: float = 0.6  # the weight of a name, which mostly belongs to one story
    verb: float = 0.6  # the same for a verb, which says less about the subject than a noun
    kinship: float = 6.0  # how much a word gains for a vector near that of a one-word query; less for a longer one
    kinship_range: tuple[float, float] = (0.2, 0.5)  # the cosine that is no gain, and the one that is the most
    crowding: float = 0.97  # what is left to a term for each heavier one of the same sense
    agreeing: float = 0.5  # terms get their full weight if this share of the hits hold one of the best three
    synonym: float = 0.6  # the cosine from which the encoder takes a word for another name of the query
    other_form: float = 0.5  # the weight of "spills", beside the query's "spill", in an index that does not stem

    # The relevance floor
    telling: float = 3.0  # only terms that are this many times commoner in the hits than elsewhere count toward it
    growth: float = 1.5  # new matches that are expected, for each original one
    allowance: float = 0.004  # and beside those, as a share of the documents counted
    most_allowance: float = 3.0  # but no more than this many for each original match
    worst_case: float = 5.5  # times those expected, at the very most, whichever way the terms occur together
    sure: float = 0.1  # a term is enough by itself only if this share of its documents match the query
    lowest_floor: float = 0.3  # as a share of the best term's weight
    like_hits: float = 0.3  # as a share of what the median hit holds

    # The order of the hits
    lift: float = 0.5  # a hit's gain for each standard deviation of meaning, as a share of the mean score
    distinct: float = 2.0  # the gain of one of the first ten that has no copy, in a list that copies flood


TUNING = Tuning()
