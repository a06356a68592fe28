"""How much the top hits say of each of their words and phrases, before the index has told how rare those are."""

from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled, inlined
from es_cluster.text.corpus import Text
from es_cluster.text.phrases import Phrases

QUERY, CONTEXT, FIRST_HIT = range(3)  # the documents of the corpus

_STRICTNESS = (0, 0, 4, 3, 2, 0)  # by the words in a query
_FEW, _STRESSED = 5, 3  # hits; and uses in one, a title's counting twice


class Cells(NamedTuple):
    """Hits by phrases. Most phrases are in two hits, so that matrix is too large to be dense."""

    hit: Ints
    phrase: Ints
    uses: Floats  # each counts as much as its field weighs


class Standing(NamedTuple):
    """By phrase."""

    asked: Floats  # how often the query says it
    steers: Bools  # the context says it
    mass: Floats  # how much the hits say it, the first ones most; 0 only if none does
    backed: Bools  # enough hits have it, of those that fit the query


@inlined
def _damped(count: float) -> float:
    return 1 + float(np.log(count)) if count > 1 else 1.0


@compiled
def coverage(held: Floats, n_words: int) -> Floats:
    """By hit, from 0 to 1, given how much of the query each holds.

    Each word of a short query is meant: a hit with "oil" alone says nothing of an "oil spill". A long query is a
    description, of which any hit holds only a part.
    """
    most, covered = 1e-9, np.zeros(len(held))
    for value in held:
        most = max(most, value)
    for hit in range(len(held)):
        covered[hit] = (held[hit] / most) ** _STRICTNESS[min(n_words, len(_STRICTNESS) - 1)]
    return covered


@compiled
def count_phrases(text: Text, phrases: Phrases, n_hits: int) -> tuple[Cells, Standing]:
    n, room = len(phrases.length), len(phrases.at)
    asked, steers, latest = np.zeros(n), np.zeros(n, np.bool_), np.zeros(n, np.int64)
    hit, phrase, uses = np.zeros(room + 1, np.int64), np.zeros(room + 1, np.int64), np.zeros(room + 1)
    hit[0], filled, n_words = -1, 1, 0  # cell 0 is every phrase's latest at first
    for i in range(room):
        p, doc = phrases.phrase[i], text.doc[phrases.at[i]]
        if doc == QUERY:
            n_words += asked[p] == 0 and phrases.length[p] == 1
            asked[p] += 1
        elif doc == CONTEXT:
            steers[p] = True
        else:
            if hit[latest[p]] != doc - FIRST_HIT:
                hit[filled], phrase[filled], latest[p] = doc - FIRST_HIT, p, filled
                filled += 1
            uses[latest[p]] += text.weight[phrases.at[i]]

    said, squares = np.zeros(n_hits), np.zeros(n_hits)
    for cell in range(1, filled):
        said[hit[cell]] += asked[phrase[cell]] > 0 and phrases.length[phrase[cell]] == 1
        squares[hit[cell]] += _damped(uses[cell]) ** 2
    covered, factor, n_fitting = coverage(said, n_words), np.zeros(n_hits), 0
    for h in range(n_hits):
        factor[h], n_fitting = np.sqrt(covered[h] / squares[h]) / (h + 1), n_fitting + (covered[h] > 0.25)

    # A term must be in two hits that fit. Where few do, one that is much about it is enough.
    mass, votes, backed = np.zeros(n), np.zeros(n, np.int64), np.zeros(n, np.bool_)
    for cell in range(1, filled):
        p, h = phrase[cell], hit[cell]
        mass[p] += _damped(uses[cell]) * factor[h] + 1e-30 + (steers[p] and not mass[p])
        votes[p] += (covered[h] > 0.25) * (1 + (n_fitting < min(_FEW, n_hits) and uses[cell] >= _STRESSED))
        backed[p] = votes[p] + steers[p] >= 2
    return Cells(hit[1:filled], phrase[1:filled], uses[1:filled]), Standing(asked, steers, mass, backed)


@compiled
def by_node(cells: Cells, length: Ints, nodes: Ints, n_hits: int) -> tuple[Floats, Floats, Floats]:
    """`Candidates.counts`, `lengths` and `rest`. `length` is by phrase."""
    place = np.zeros(len(length), np.int64)  # + 1
    for node in range(len(nodes)):
        place[nodes[node]] = node + 1
    counts, lengths, rest = np.zeros((n_hits, len(nodes))), np.zeros(n_hits), np.zeros(n_hits)
    for cell in range(len(cells.hit)):
        hit, phrase, uses = cells.hit[cell], cells.phrase[cell], cells.uses[cell]
        lengths[hit] += uses * (length[phrase] == 1)
        if place[phrase]:
            counts[hit, place[phrase] - 1] = uses
        elif length[phrase] == 1:
            rest[hit] += _damped(uses) ** 2
    return counts, lengths, rest
