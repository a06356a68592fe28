"""With a baseline: gives a group of its own to whatever grew, which a larger group would hide.

Around each of many documents, its nearest dozen, its nearest twenty and so on are candidates. The candidates are chosen
without regard to time, so one that is mostly of the later span is evidence. `change` then judges all the groups, and
allows for how many places were looked in.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from scipy.special import bdtrc

from es_cluster.arrays import Floats, Ints
from es_cluster.kernels.ranking import top_k_by_row
from es_cluster.text.vectors import unit
from es_cluster.topics.grouping import Grouping
from es_cluster.topics.points import Points, neighbour_matrix, renumbered

_BLOCK = 500  # documents compared with all others at once, which bounds the memory
_FOLDED = 512  # columns


@dataclass(frozen=True)
class Tuning:
    centres: int = 1_000
    sizes: tuple[int, ...] = (12, 18, 27, 40, 60, 90, 135, 200)
    neighbours: int = 8
    diffusion: float = 0.65  # the share of a document's vector that comes from its neighbours
    rounds: int = 2  # of that mixing
    worth_a_look: float = 0.002  # the p-value at which a candidate becomes a group
    most: int = 20  # groups made
    intact: float = 0.7  # the share of a candidate that earlier ones must have left
    head_start: float = 1.15  # scales the surprise of a group that is already there, so that a whole topic stays whole


TUNING = Tuning()


@dataclass(frozen=True)
class _Spans:
    """By distinct document: how many times it stands in each span."""

    now: Ints
    before: Ints

    def surprise(self, now: Ints | int, before: Ints | int) -> Floats:
        """Minus the logarithm of the chance that so many of so many would be of the later span."""
        share = self.share(np.arange(len(self.now)))
        chance: Floats = bdtrc(np.subtract(now, 1), np.add(now, before), share)
        return -np.log(np.maximum(chance, 1e-300))

    def share(self, docs: Ints) -> float:
        """Of these documents, those of the later span."""
        return float(self.now[docs].sum() / max(self.now[docs].sum() + self.before[docs].sum(), 1))

    def of(self, docs: Ints) -> float:
        return float(self.surprise(int(self.now[docs].sum()), int(self.before[docs].sum())))


def lift_growth(grouping: Grouping, spans_given: Sequence[int], tuning: Tuning = TUNING) -> Grouping:
    """`spans_given` has each document's `span`."""
    if not any(spans_given):
        return grouping
    part, original, span = grouping.partition, grouping.original, np.array(spans_given)
    spans = _Spans(*(np.bincount(original[span == side], minlength=len(span))[part.docs] for side in (1, -1)))
    if not (spans.now.any() and spans.before.any()) or len(part.docs) < 2 * tuning.sizes[0]:
        return grouping
    group, first = grouping.group[part.docs], int(grouping.group.max()) + 1
    least = -np.log(tuning.worth_a_look)

    candidates = _neighbourhoods(part.points, spans, least, tuning)
    for own in (np.flatnonzero(group == number) for number in range(first)):
        candidates.append((tuning.head_start * spans.of(own), own))
    lifted = np.full(len(group), -1)
    for surprise, members in sorted(candidates, key=lambda candidate: -candidate[0]):
        if surprise < least or lifted.max() + 1 == tuning.most:
            break
        free = members[lifted[members] < 0]
        if len(free) >= tuning.intact * len(members) and spans.of(free) >= least:
            lifted[_with_remnants(free, np.where(lifted < 0, group, -1), spans)] = lifted.max() + 1

    by_document = np.full(len(span), -1)
    by_document[part.docs] = lifted
    by_document = by_document[original]
    return replace(grouping, group=renumbered(np.where(by_document < 0, grouping.group, first + by_document)))


def _with_remnants(members: Ints, group: Ints, spans: _Spans) -> Ints:
    """A topic that grew as a whole stays whole: where much of a group is taken, so is the remnant if it grew alike."""
    midway = (spans.share(members) + spans.share(np.arange(len(group)))) / 2
    for number in np.unique(group[members]).tolist():
        own = np.flatnonzero(group == number)
        remnant = np.setdiff1d(own, members)
        much = 2 * (len(own) - len(remnant)) > min(len(own), len(members))
        if number >= 0 and much and len(remnant) and spans.share(remnant) >= midway:
            members = np.union1d(members, remnant)
    return members


def _neighbourhoods(points: Points, spans: _Spans, least: float, tuning: Tuning) -> list[tuple[float, Ints]]:
    """For each centre, the most surprising number of its nearest documents, if that is surprising enough."""
    vectors = _diffused(points, tuning)
    sizes = np.array([size for size in tuning.sizes if 2 * size <= len(spans.now)])
    # The documents come in the order of their hashes, so the first are a fair sample.
    nearest = _nearest(vectors, tuning.centres, int(sizes[-1]))
    surprise = spans.surprise(*(side[nearest].cumsum(1)[:, sizes - 1] for side in (spans.now, spans.before)))
    best, size = surprise.max(1), sizes[surprise.argmax(1)]
    return [(float(best[centre]), nearest[centre, : size[centre]]) for centre in np.flatnonzero(best >= least)]


def _diffused(points: Points, tuning: Tuning) -> Floats:
    """Each document mixed with its neighbours, so that one with unusual words lies among its subject too.

    Mixing would fill the sparse part, so its columns are first folded into a few, with random signs.
    """
    dice, width = np.random.default_rng(0), points.words.shape[1]
    signs = dice.choice(np.array([-1, 1], np.float32), width)
    fold = sp.csr_array((signs, (np.arange(width), dice.integers(_FOLDED, size=width))), shape=(width, _FOLDED))
    vectors = np.hstack([points.vectors, (points.words @ fold).toarray()])
    shares = [1 - tuning.diffusion] + [tuning.diffusion / tuning.neighbours] * tuning.neighbours
    for _ in range(tuning.rounds):
        nearest = _nearest(vectors, len(vectors), tuning.neighbours + 1)  # the first is the document itself
        vectors = unit(neighbour_matrix(nearest, np.tile(shares, (len(vectors), 1))) @ vectors)
    return vectors


def _nearest(vectors: Floats, count: int, k: int) -> Ints:
    """For each of the first `count` documents, the `k` that are most like it, nearest first."""
    first = vectors[:count]
    return np.vstack(
        [top_k_by_row(first[start : start + _BLOCK] @ vectors.T, k) for start in range(0, len(first), _BLOCK)]
    )
