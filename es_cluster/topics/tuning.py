"""The method's constants. One set serves every list; only `granularity` chooses among them."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Tuning:
    # A term's weight is a product. These are its exponents:
    repeats: float = 1.3  # on 1 + log(count in the document)
    idf: float = 0.8
    burst: float = 0.7  # on its mean count in the documents that have it
    rarity: float = 0.5  # on its rarity in English
    topicality: float = 0.6  # on how often the neighbours of its documents have it too
    # and these its factors, at their full effect:
    title: float = 1.0
    name: float = -0.15
    pair: float = 0.5
    lone: float = 0.5  # a term of one document only lengthens that document's vector

    # Word vectors help snippets and blur long articles.
    blend: float = 0.55
    half_blend_at: float = 60  # terms in the median document
    gist_weight: float = 0.15
    gist_topicality: float = 0.3

    rank: float = 0
    expand: float = 0
    expand_holds: float = 0
    nodes: int = 250
    resolution: float = 3.0
    through_modules: float = 0.1  # the share of two documents' likeness that comes from sharing modules

    neighbours: int = 10
    diffusion: float = 0.6  # how much of a document's likeness to others is its neighbours'
    mutual: float = 0.4  # the discount on a neighbour that does not name the document in turn
    own_likeness: float = 0.3

    # Two groups merge while their mean likeness, plus `shared_term` times the fit of the best term that they share,
    # exceeds these costs.
    floor: float = 0.3
    spread: float = -0.5  # times the standard deviation of all likenesses
    chance: float = 0.4  # times what their likeness to everything would predict
    tightness: float = 0.15  # times their likeness within
    described: float = 0.29  # times the square of how well the worse described has a term of its own
    shared_term: float = 0.42

    split_margin: float = 0.25  # how much better a part must be described than its cluster, to leave it
    short_split_margin: float = 0.5  # added for snippets, in which any few documents share some rare word
    short_floor: float = 0.0
    stray: float = 0.35  # a document stays out if its ties are under this share of the median

    shuffle_modules: bool = False  # to measure what the graph adds


NORMAL = Tuning()
BY_GRANULARITY = {
    "normal": NORMAL,
    "fine": replace(NORMAL, neighbours=4, diffusion=0.3, floor=0.5, split_margin=0.1),
    "coarse": replace(
        NORMAL, neighbours=15, floor=0, spread=0, chance=1, described=0, shared_term=0, split_margin=1, stray=0
    ),
}
