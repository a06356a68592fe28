"""Every fitted number of expansion. `python -m benchmarks.expansion` shows what a change does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # Candidates
    excerpt: int = 2_000  # characters read of each field
    candidates: int = 70  # new terms that the index is asked about; counting them is most of the cost to the cluster
    few_hits: int = 5  # with fewer hits than this, a term need not be in two
    inseparable: float = 0.8  # a word or phrase is only a part of a longer one that has this share of its uses

    # Trust in a hit
    strictness: tuple[int, ...] = (0, 0, 4, 3, 2, 0)  # by the query's length: how much a hit loses for a missing word
    complete: float = 0.3  # the coverage at which a hit counts as holding the whole query
    second_opinion: float = 0.8  # our own score's share in the order of the hits; the engine's has the rest
    words_beside_meaning: float = 0.2  # the weight of that order, where the hits' meaning is read too
    softness: float = 1.5  # standard deviations of meaning over which trust falls by a factor of e
    copy: float = 0.8  # the cosine from which two hits are near copies
    loner: float = 0.2  # the support that a hit has if no other is like it; the average hit has 1 more
    near_context: float = 0.35  # the cosine from which a word stands in for a context that no hit mentions

    # Weights of terms
    neighbours: int = 30  # of a node in the graph
    damping: float = 0.8  # the chance that the walk follows an edge, rather than return to the query
    own_pair: float = 0.6  # the weight of two adjacent words of the query, which count alone too
    new_phrase: float = 0.3  # the same for a new phrase
    kinship: float = 3.0  # how much a term gains for a word vector near the query's
    kinship_range: tuple[float, float] = (0.15, 0.5)  # the cosine that is no gain, and the one that is the most
    crowding: float = 0.97  # what is left to a term for each heavier one of the same sense
    agreeing: float = 0.5  # terms get their full weight if this share of the hits hold one of the best three
    other_form: float = 0.5  # the weight of "spills", beside the query's "spill", in an index that does not stem

    # The relevance floor
    telling: float = 3.0  # only terms that are this many times commoner in the hits than elsewhere count toward it
    growth: float = 1.0  # new matches that are expected, for each original one
    allowance: float = 0.002  # and beside those, as a share of the documents counted
    worst_case: float = 8.0  # times those expected, at the very most, whichever way the terms occur together
    lowest_floor: float = 0.3  # as a share of the best term's weight
    like_hits: float = 0.3  # as a share of what the median hit holds

    # The order of the hits
    lift: float = 0.5  # a hit's gain for each standard deviation of meaning, as a share of the mean score


TUNING = Tuning()
