"""Small topics. Refinement favours broad groups, so a term of the graph may take its own documents back."""

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.topics.tuning import Tuning

_FEWEST, _FEWEST_LEFT = 3, 3
_TRIES = 4


def carve(held: Floats, holds: Floats, merit: Floats, group: Ints, needed: float, tuning: Tuning) -> Ints:
    """A term's *core* is the documents that are mainly about it. It leaves its cluster if the term describes it
    better than any does the whole, and if it has little of what the rest share: "housing starts" leaves the monthly
    statistics, but "Canada" stays in trade.

    `held` and `holds` are documents by nodes, and `merit` by node.
    """
    mainly = np.minimum(held / (tuning.core_about * held.max(1, initial=1e-9, keepdims=True)), 1)
    limits = float(needed), float(tuning.core_margin), float(tuning.core_kinship)
    return _carve(mainly, holds, mainly.sum(0), holds.sum(0), merit.astype(np.float32), group.copy(), *limits)


@compiled
def _carve(
    mainly: Floats, holds: Floats, all_mainly: Floats, all_holds: Floats, merit: Floats, group: Ints,
    needed: float, margin: float, kinship: float,
) -> Ints:  # fmt: skip
    n, m = holds.shape
    sums, fit = np.zeros((4, m), np.float32), np.zeros(m)
    whole, strength, members, core = sums[0], sums[1], sums[2], sums[3]
    fresh = groups = group.max() + 1
    g = 0
    while g < groups:
        size = 0
        sums[:] = 0
        for doc in range(n):
            if group[doc] == g:
                size += 1
                for t in range(m):
                    whole[t] += holds[doc, t]
                    strength[t] += mainly[doc, t] * (mainly[doc, t] > 0.5)
                    members[t] += mainly[doc, t] > 0.5
        bar = needed
        for t in range(m):
            bar = max(bar, 2 * whole[t] / (all_holds[t] + size + 1) + margin)
            fits = _FEWEST <= members[t] <= size - _FEWEST_LEFT
            fit[t] = fits * merit[t] * 2 * strength[t] / (all_mainly[t] + members[t] + 1)
        g += 1
        for _ in range(_TRIES if m else 0):
            best = fit.argmax()
            if fit[best] < bar:
                break
            fit[best] = 0
            core[:] = 0
            for doc in range(n):
                if group[doc] == g - 1 and mainly[doc, best] > 0.5:
                    for t in range(m):
                        core[t] += holds[doc, t]
            shared = total = 1e-9
            for t in range(m):
                rest = (whole[t] - core[t]) / (size - members[best])
                shared += core[t] / members[best] * rest * rest
                total += rest * rest * rest
            if shared < kinship * total:
                for doc in range(n):
                    if group[doc] == g - 1 and mainly[doc, best] > 0.5:
                        group[doc] = fresh
                fresh += 1
                g -= 1  # what is left may hold another
                break
    return group
