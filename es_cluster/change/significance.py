"""Whether a share differs between two spans by more than chance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from es_cluster.arrays import Floats


class Table(NamedTuple):
    """A cluster's documents in each span, and all the documents that it was counted among."""

    now: int
    of_now: int
    before: int
    of_before: int


def chance(tables: Sequence[Table]) -> float:
    """The two-sided p-value of Fisher's exact test, over one table or two.

    Two are for documents that were counted in two ways: those that were read, and those that a rule found. A rule
    misses some, so a span of which more was read would seem to hold more, if the tables were simply added.
    """
    first, *others = map(_by_chance, tables)
    second = others[0] if others else np.ones(1)
    left = sum(table.now for table in tables) - np.arange(len(first))  # for the second table, given each of the first
    at_most = np.concatenate([[0], second.cumsum()])[(left + 1).clip(0, len(second))]
    at_least = np.concatenate([second[::-1].cumsum()[::-1], [0]])[left.clip(0, len(second))]
    return min(2 * float(first @ at_most), 2 * float(first @ at_least), 1.0)


def _by_chance(table: Table) -> Floats:
    """How likely each number of the cluster's documents is to be now, if the span makes no difference."""
    now = np.arange(table.now + table.before + 1)
    before = now[::-1]
    possible = (now <= table.of_now) & (before <= table.of_before)
    now, before = now[possible], before[possible]
    ways = (
        -gammaln(now + 1)
        - gammaln(table.of_now - now + 1)
        - gammaln(before + 1)
        - gammaln(table.of_before - before + 1)
    )
    likelihood = np.zeros(len(possible))
    likelihood[possible] = np.exp(ways - ways.max())
    shares: Floats = likelihood / likelihood.sum()
    return shares


def growth(tables: Sequence[Table]) -> float:
    """The share now, divided by the share before (Mantel and Haenszel's risk ratio). Infinite if there was none."""
    filled = [table for table in tables if table.of_now and table.of_before]
    now = sum(table.now * table.of_before / (table.of_now + table.of_before) for table in filled)
    before = sum(table.before * table.of_now / (table.of_now + table.of_before) for table in filled)
    return now / before if before else float("inf") if now else 1.0


def highest_passing(chances: Sequence[float], false_share: float) -> float:
    """The highest p-value that counts, given all of them (Benjamini and Hochberg's procedure)."""
    ranked = enumerate(sorted(chances), 1)
    return max((value for rank, value in ranked if value <= false_share * rank / len(chances)), default=-1)
