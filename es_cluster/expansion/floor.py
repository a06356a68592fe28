"""The relevance floor: what a document must hold to match with none of the query's words."""

import numpy as np

from es_cluster.compiled import Floats, Ints
from es_cluster.expansion.candidates import Candidates
from es_cluster.results import Counts

_GROWTH = 3  # times the query's matches
_LIKENESS = 0.7  # the share that a document must hold of the anchors that a top hit holds
_ACCIDENTS = 0.2  # documents that may pass by chance


def choose_anchors(candidates: Candidates, new: Ints, trusted: Floats, counts: Counts) -> tuple[Ints, int]:
    """Some of the `new` nodes, and how many of them a document must hold.

    Each set of the most telling terms gets the floor that it needs, and the set whose floor most top hits pass wins.
    The floor is strict for one or two words. It falls for a longer query, which any one of its words already matches.
    """
    held, trusted = candidates.counts > 0, trusted / trusted.sum()
    df, total = np.maximum(counts.counts[: len(candidates.words)], 0.5), max(counts.total, 1)
    words = (candidates.asked > 0) & ~candidates.phrase
    looseness = np.clip(np.count_nonzero(words) / 2, 1, 4)
    seen = 1 if counts.sampled else np.count_nonzero(trusted)  # a misspelt word has hits, but no count
    matches = max(total * (1 - np.prod(1 - np.minimum(df[words] / total, 1))), seen)
    telling = trusted @ held * matches / df  # about the share of a term's documents that match the query
    new = new[telling[new] * _GROWTH * looseness >= 1]
    order = _distinct(candidates, new[np.argsort(-telling[new], kind="stable")])
    if len(order) < 2:
        return order[:0], 2

    holds = np.cumsum(held[:, order], axis=1)  # hits by sets
    uses = np.cumsum(df[order] if counts.sampled else np.maximum(df[order] - held[:, order].sum(0), 0))  # elsewhere
    like_hits = _LIKENESS / looseness * (trusted @ holds)
    # Lengths differ so much that the anchors which an unrelated document holds are about geometric, not Poisson.
    chance = np.log(max(total - matches, 1) / (_ACCIDENTS * looseness**4)) / np.log1p(total / np.maximum(uses, 1e-9))
    needed = np.maximum(np.maximum(like_hits, chance), 2 + 1 / looseness)
    if not counts.sampled:
        # In a small index those uses are no accidents. There it is enough that at most uses / m documents can hold m
        # anchors; the cube root keeps this rule to small numbers.
        bounded = np.max([uses / ((_GROWTH - 1) * matches), np.cbrt(uses / 4), like_hits / 2], axis=0)
        needed = np.minimum(needed, bounded)
    fewest = np.maximum(np.ceil(needed), 2)
    passing = trusted @ (holds >= fewest)
    best = len(order) - 1 - int(passing[::-1].argmax())
    return (order[: best + 1], int(fewest[best])) if passing[best] else (order[:0], 2)


def _distinct(candidates: Candidates, nodes: Ints) -> Ints:
    """Without terms that share a word with an earlier one or with the query: "oil pipeline" is no second "pipeline"."""
    taken = set().union(*(stems for stems, asked in zip(candidates.stems, candidates.asked, strict=True) if asked))
    kept = []
    for node in nodes.tolist():
        if taken.isdisjoint(candidates.stems[node]):
            kept.append(node)
            taken |= candidates.stems[node]
    return np.array(kept, np.int64)
