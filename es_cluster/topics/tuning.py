"""Every fitted number of the topic method. docs/quality.md says how they were fitted."""

import math
from dataclasses import dataclass, replace

USUAL_LIST = 200  # documents; the numbers below are for a list of this size
FEWEST = 3  # documents or things that make a pattern; two may meet by chance


@dataclass(frozen=True, kw_only=True)
class Tuning:
    # A term's weight in a document is a product of these, each raised to the power given here:
    repeats: float = 2.0  # 1 + log(its count in the document)
    idf: float = 0.5
    burst: float = 0.4  # its mean count in the documents that have it
    rarity: float = 0.6  # its rarity in English
    topicality: float = 0.33  # how often the neighbours of its documents have it too
    # and of these factors:
    pair: float = 0.5  # for a pair of words
    name: float = 0.9  # for a name

    # The likeness of two documents is the cosine of their terms, blended with that of their vectors.
    vector_share: float = 0.35
    centring: float = 1.0  # the share of the list's mean vector that is taken out of each
    neighbours: int = 8
    diffusion: float = 0.6  # how much of a document is replaced by its neighbours
    pull: float = 2.0  # a neighbour counts by this power of its likeness
    self_likeness: float = 0.7  # lower values make documents that share a neighbour less alike

    # The graph.
    nodes: int = 240
    cohesion: float = 0.55  # a term is no node unless its documents are this alike
    main_use: float = 10.0  # a term's documents count by this power of how typical of them they are
    tie: float = 0.6  # an edge joins no module unless its terms are this alike

    # Two groups merge while their mean likeness, plus the bonus, exceeds the sum of the two costs.
    shared_term: float = 0.85  # the bonus, times how well a rare term picks out both groups
    floor: float = 0.09  # a fixed cost
    tightness: float = 0.38  # a cost, times their likeness within
    stricter: float = 0.08  # added to `floor` and `tie` for each doubling of a long list; see `for_size`

    moves: int = 1  # how often every document then moves to its nearest group
    size_bias: float = 0.1  # in which a group's likeness counts times this power of its size
    stray: float = 0.42  # a document stays out if its ties to its group are under this share of the median
    tied: float = 0.36  # or of this likeness, where the median is higher
    smallest: float = 0.0045  # a group with a smaller share of the list gives its documents to the others
    cover: float = 0.42  # the least sum of a group's mean likeness and the share of it that has one telling word

    context_weight: float = 16.0  # times the weight of the names of the context's kind
    context_nearness: float = 0.4  # the cosine from which a word is related to a value of the context
    context_kin: float = 0.5  # and from which it stands for it: Tokyo for Japan, vehicle for car

    beyond_chance: bool = False  # take out what two documents share just because each is like many others
    shuffle_modules: bool = False  # to measure what the graph adds

    def for_size(self, n_docs: int) -> "Tuning":
        """A longer list has room for more subjects, and each document has more and closer neighbours."""
        doublings = math.log2(max(1, n_docs / USUAL_LIST))
        more = self.stricter * doublings
        return replace(
            self,
            neighbours=round(self.neighbours * (1 + doublings / 4)),
            nodes=round(self.nodes * (1 + 3 * doublings / 4)),
            tie=min(self.tie + more, 0.95),
            floor=self.floor + more,
            tightness=self.tightness - more / 2,
            moves=self.moves + round(doublings),
            size_bias=self.size_bias * max(1 - doublings / 4, 0),
        )


def tuning_for(granularity: str, by_meaning: bool) -> Tuning:
    tuning = Tuning()
    if by_meaning:  # vectors then carry the likeness, and words only sharpen it
        tuning = replace(tuning, vector_share=0.8, centring=0.62, idf=0.8, pair=0.1, topicality=0.3)
        tuning = replace(tuning, diffusion=0.64, floor=0.04, tightness=0.6, shared_term=0.42)
    if granularity == "fine":
        return replace(tuning, neighbours=4, floor=tuning.floor + 0.2, tie=0.85, nodes=250, smallest=0.001)
    if granularity == "coarse":
        # Newspaper sections share a manner of writing more than any one term. So weights are flat, and groups merge
        # while they are more alike than chance, which is the rule of modularity.
        flat = replace(tuning, repeats=0.6, idf=0.8, topicality=0, pair=0.6, name=1, centring=1, beyond_chance=True)
        wide = replace(flat, neighbours=14, diffusion=0.55, pull=1, cohesion=0, stricter=0)
        return replace(wide, floor=0.005, tightness=0.06, shared_term=0, moves=3, size_bias=0.6, stray=0, cover=0)
    return tuning
