"""The method's constants. One set serves every list; only `granularity` chooses among them.

They were fitted together, on the sets in docs/quality.md, and then rounded. The scores are flat around them.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Tuning:
    # A term's weight is a product. These are its exponents:
    repeats: float = 1.95  # on 1 + log(count in the document)
    idf: float = 0.8
    burst: float = 0.8  # on its mean count in the documents that have it
    rarity: float = 0.55  # on its rarity in English
    topicality: float = 0.4  # on how often the neighbours of its documents have it too
    # and these its factors, at their full effect:
    title: float = 1.0
    name: float = -0.25
    pair: float = 0.4
    lone: float = 0.45  # a term of one document only lengthens that document's vector

    # Word vectors help snippets and blur long articles.
    blend: float = 0.43
    half_blend_at: float = 105  # terms in the median document
    article: float = 50  # and from this many on, only words of two documents or more count
    gist_weight: float = 0.06  # the exponent of a word's weight in the sum of a document's vectors

    nodes: int = 300
    cells_a_node: int = 16  # a list with little text gets a smaller graph, down to half
    resolution: float = 4.2  # of the modules, in a graph that has all its nodes
    lending: float = 0.7  # how much of a term passes along an edge within its module
    about: float = 0.33  # a document is wholly about a term that has this share of the weight of its heaviest

    neighbours: int = 12
    diffusion: float = 0.62  # how much of a document's likeness to others is its neighbours'
    mutual: float = 0.3  # the discount on a neighbour that does not name the document in turn
    own_likeness: float = 0.2

    # Two groups merge while their mean likeness, plus `shared_term` times the fit of the best term that they share,
    # exceeds the sum of these costs.
    floor: float = 0.345
    growth: float = 0.26  # of the floor, for each doubling of the list beyond 200
    spread: float = -0.55  # times the standard deviation of all likenesses
    chance: float = 0.16  # times what their likeness to everything would predict
    tightness: float = 0.15  # times their likeness within
    described: float = 0.37  # times the square of how well the worse described has a term of its own
    shared_term: float = 0.68

    core_about: float = 0.75  # as `about`, for a core
    core_fit: float = 0.62  # the F1 with which a term must pick out its core
    core_fit_if_short: float = 0.45  # added for snippets
    core_margin: float = 0.1  # by how much it must beat the best term of the whole cluster
    core_name: float = 0.45  # the discount on a name
    core_kinship: float = 0.42  # the most that it may have of what the rest of the cluster share

    stray: float = 0.28  # a document stays out if its ties are under this share of the median
    wordless: float = 0.115  # or if it has no term that this share of its fellow members have

    shuffle_modules: bool = False  # to measure what the graph adds


NORMAL = Tuning()
FINE = replace(NORMAL, neighbours=4, diffusion=0.3, name=0.3, floor=0.6, shared_term=0.4, core_kinship=0.7, core_name=0)
# Sections share a manner of writing more than any one term. So weights are flat, and the rule is plain modularity.
COARSE = replace(
    NORMAL,
    repeats=0.85,
    idf=0.9,
    burst=0.35,
    topicality=0,
    name=0.25,
    blend=0.55,
    half_blend_at=125,
    gist_weight=0.2,
    resolution=5.5,
    lending=0,
    neighbours=18,
    diffusion=0.75,
    floor=0,
    spread=0.17,
    chance=1,
    tightness=0.06,
    described=0,
    shared_term=0,
    core_fit=2,
    stray=0,
    wordless=0,
)
BY_GRANULARITY = {"normal": NORMAL, "fine": FINE, "coarse": COARSE}
