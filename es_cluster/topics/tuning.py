"""The method's constants. One set serves every list; only `granularity` chooses among them."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Tuning:
    # A term's weight is a product. These are its exponents:
    repeats: float = 2.0  # on 1 + log(count in the document)
    idf: float = 0.7
    burst: float = 0.7  # on its mean count in the documents that have it
    rarity: float = 0.6  # on its rarity in English
    topicality: float = 0.5  # on how often the neighbours of its documents have it too
    # and these its factors, at their full effect:
    title: float = 1.0
    name: float = -0.15
    pair: float = 0.45
    lone: float = 0.5  # a term of one document only lengthens that document's vector

    # Word vectors help snippets and blur long articles.
    blend: float = 0.48
    half_blend_at: float = 110  # terms in the median document
    gist_weight: float = 0.15
    gist_topicality: float = 0.3

    nodes: int = 250
    resolution: float = 4.5
    lending: float = 0.45  # how much of a term passes along an edge within its module
    about: float = 0.3  # a document is wholly about a term that has this share of the weight of its heaviest

    neighbours: int = 12
    diffusion: float = 0.5  # how much of a document's likeness to others is its neighbours'
    mutual: float = 0.2  # the discount on a neighbour that does not name the document in turn
    own_likeness: float = 0.24

    # Two groups merge while their mean likeness, plus `shared_term` times the fit of the best term that they share,
    # exceeds these costs.
    floor: float = 0.34
    spread: float = -0.55  # times the standard deviation of all likenesses
    chance: float = 0.3  # times what their likeness to everything would predict
    tightness: float = 0.18  # times their likeness within
    described: float = 0.31  # times the square of how well the worse described has a term of its own
    shared_term: float = 0.55

    core_about: float = 0.7  # as `about`, for a core
    core_fit: float = 0.65  # the F1 with which a term must pick out its core
    core_fit_if_short: float = 0.3  # added for snippets
    core_margin: float = 0.0  # by how much it must beat the best term of the whole cluster
    core_name: float = 0.5  # the discount on a name
    core_rank: float = 0.0
    core_kinship: float = 0.4  # the most that it may have of what the rest of the cluster share

    stray: float = 0.35  # a document stays out if its ties are under this share of the median

    shuffle_modules: bool = False  # to measure what the graph adds


NORMAL = Tuning()
BY_GRANULARITY = {
    "normal": NORMAL,
    "fine": replace(NORMAL, neighbours=4, diffusion=0.3, floor=0.5, core_fit=0.5, core_kinship=0.7, core_name=0),
    "coarse": replace(
        NORMAL,
        repeats=1.2,
        topicality=0.25,
        name=0.1,
        lending=0.3,
        neighbours=20,
        diffusion=0.75,
        floor=0.0,
        spread=0.0,
        chance=1.0,
        tightness=0.08,
        described=0,
        shared_term=0,
        core_fit=2,
        stray=0,
    ),
}
