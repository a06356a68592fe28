"""The relevance floor: what a document must hold to match with none of the query's words."""

import numpy as np

from es_cluster.compiled import Floats, Ints
from es_cluster.expansion.candidates import Candidates
from es_cluster.results import Counts

_GROWTH = 3  # times the query's matches
_LIKENESS = 0.7  # the share that a document must hold of the anchors that a top hit holds
_ACCIDENTS = 0.02  # documents that may pass by chance


def choose_anchors(candidates: Candidates, new: Ints, trusted: Floats, counts: Counts) -> tuple[Ints, int]:
    """Some of the `new` nodes, and how many of them a document must hold.

    Each set of the most telling terms gets the floor that it needs, and the set whose floor most top hits pass wins.
    The floor is strict for one or two words. It falls for a longer query, which any one of its words already matches.
    """
    held, trusted = candidates.counts > 0, trusted / trusted.sum()
    df = np.maximum(counts.counts[: len(candidates.words)], 0.5)
    words = candidates.query_word
    looseness = float(np.clip(np.count_nonzero(words) / 2, 1, 4))
    matches = df[words].max(initial=1 if counts.sampled else np.count_nonzero(trusted))  # at least
    support = trusted @ held
    telling = support * matches / df  # about the share of a term's documents that match the query
    # Its documents that do not match. Only a term that nearly all the hits hold is taken to be in the unread matches.
    elsewhere = df if counts.sampled else df - held.sum(0) - support**4 * max(matches - len(held), 0)
    new = new[(telling[new] * _GROWTH * looseness >= 1) & (elsewhere[new] >= 0.5) & ~candidates.phrase[new]]
    order = _distinct(candidates, new[np.argsort(-telling[new], kind="stable")])
    if len(order) < 2:
        return order[:0], 2

    fewest = _floors(support[order], elsewhere[order], matches, looseness, counts)
    passing = (trusted @ (np.cumsum(held[:, order], axis=1) >= fewest)).round(6)
    best = len(order) - 1 - int(passing[::-1].argmax())
    return (order[: best + 1], int(fewest[best])) if passing[best] else (order[:0], 2)


def _floors(support: Floats, elsewhere: Floats, matches: float, looseness: float, counts: Counts) -> Floats:
    """For the first term, the first two and so on: how many of them a document must hold."""
    uses, total = np.cumsum(elsewhere), max(counts.total, 1)
    like_hits = _LIKENESS / looseness * np.cumsum(support)
    # Lengths differ so much that the anchors which an unrelated document holds are about geometric, not Poisson.
    chance = np.log(max(total - matches, 1) / (_ACCIDENTS * looseness**6)) / np.log1p(total / uses)
    needed = np.maximum(np.maximum(like_hits, chance), 2 + 1 / looseness)
    if not counts.sampled:
        # In a small index whose hits agree on the terms, those uses are no accidents. There it is enough to bound the
        # growth: at most uses / m documents can hold m anchors.
        disagreement = 1 - np.cumsum(support * elsewhere) / uses
        doubt = np.maximum(np.cbrt(uses / 2) * disagreement, np.log10(total / 2))
        needed = np.minimum(needed, np.max([uses / ((_GROWTH - 1) * matches), doubt, like_hits / 2], axis=0))
    fewest: Floats = np.maximum(np.ceil(needed), 2)
    return fewest


def _distinct(candidates: Candidates, nodes: Ints) -> Ints:
    """Without terms that share a word with an earlier one or with the query: "Getty Oil" is no second "oil"."""
    taken, kept = set(candidates.ends[candidates.asked > 0].ravel().tolist()), []
    for node, ends in zip(nodes.tolist(), candidates.ends[nodes].tolist(), strict=True):
        if taken.isdisjoint(ends):
            kept.append(node)
            taken.update(ends)
    return np.array(kept, np.int64)
