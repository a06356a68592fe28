"""Small topics. Refinement favours broad groups, so a term of the graph may take its own documents back."""

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.text.numbering import by_group
from es_cluster.text.rows import Rows, cells
from es_cluster.topics.tuning import Tuning

_FEWEST, _FEWEST_LEFT = 3, 3
_TRIES = 4


@compiled
def aboutness(held: Rows, share: float) -> Floats:
    """For each cell, from 0 to 1. A document is wholly about a term that has `share` of the weight of its heaviest."""
    data, _, indptr, (n_docs, _) = held
    about = np.empty_like(data)
    for doc in range(n_docs):
        most = np.float32(1e-9)
        for cell in cells(indptr, doc):
            most = max(most, data[cell])
        factor = np.float32(1 / (share * most))
        for cell in cells(indptr, doc):
            about[cell] = min(data[cell] * factor, np.float32(1))
    return about


def carve(held: Rows, holds: Rows, named: Floats, group: Ints, needed: float, tuning: Tuning) -> Ints:
    """A term's *core* is the documents that are mainly about it. It leaves its cluster if the term describes it
    better than any does the whole, and if it has little of what the rest share: "housing starts" leaves the monthly
    statistics, but "Canada" stays in trade.

    `held` and `holds` are documents by nodes, and `named` is by node: a name more often marks one story of a subject.
    """
    limits = float(needed), float(tuning.core_margin), float(tuning.core_kinship), float(tuning.core_name)
    return _carve(holds, aboutness(held, float(tuning.core_about)), named, group.copy(), *limits)


@compiled
def _carve(
    holds: Rows,
    mainly: Floats,
    named: Floats,
    group: Ints,
    needed: float,
    margin: float,
    kinship: float,
    discount: float,
) -> Ints:
    data, node, indptr, (_, m) = holds
    sums = np.zeros((7, m), np.float32)
    whole, strength, members, core, fit, all_holds, all_mainly = (
        sums[0],
        sums[1],
        sums[2],
        sums[3],
        sums[4],
        sums[5],
        sums[6],
    )
    for cell in range(len(data)):
        all_holds[node[cell]] += data[cell]
        all_mainly[node[cell]] += mainly[cell]
    docs, bounds = by_group(group)
    fresh, g = len(bounds) - 1, 0
    while g < len(bounds) - 1:
        own, size = docs[bounds[g] : bounds[g + 1]], 0
        g += 1
        if len(own) < _FEWEST + _FEWEST_LEFT:
            continue
        sums[:3] = 0
        for doc in own:
            size += group[doc] == g - 1
            for cell in range(indptr[doc], indptr[doc + 1] * (group[doc] == g - 1)):
                whole[node[cell]] += data[cell]
                strength[node[cell]] += mainly[cell] * (mainly[cell] > 0.5)
                members[node[cell]] += mainly[cell] > 0.5
        bar = needed
        for t in range(m):
            bar, fit[t] = max(bar, 2 * whole[t] / (all_holds[t] + size + 1) + margin), 0
            if _FEWEST <= members[t] <= size - _FEWEST_LEFT:
                fit[t] = (1 - discount * named[t]) * 2 * strength[t] / (all_mainly[t] + members[t] + 1)
        for _ in range(_TRIES if m else 0):
            best = 0
            for t in range(m):
                best = t if fit[t] > fit[best] else best
            if fit[best] < bar:
                break
            fit[best] = core[:] = 0
            for doc in own:
                for cell in range(indptr[doc], indptr[doc + 1] * (group[doc] == g - 1)):
                    if node[cell] == best and mainly[cell] > 0.5:
                        group[doc] = fresh
                for cell in range(indptr[doc], indptr[doc + 1] * (group[doc] == fresh)):
                    core[node[cell]] += data[cell]
            shared = total = 1e-9
            for t in range(m):
                rest = (whole[t] - core[t]) / (size - members[best])
                shared += core[t] / members[best] * rest * rest
                total += rest * rest * rest
            if shared < kinship * total:
                fresh, g = fresh + 1, g - 1  # what is left may hold another
                break
            for doc in own:
                group[doc] = g - 1 if group[doc] == fresh else group[doc]
    return group
