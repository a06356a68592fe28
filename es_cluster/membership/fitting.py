"""Fits a rule to each of some rival groups: words for it, the rivals' words against it, then their weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Bools, Floats, Ints, Sparse, top_k
from es_cluster.kernels.logistic import fit_logistic
from es_cluster.membership import Rule, Word
from es_cluster.membership.words import Holdings


@dataclass(frozen=True)
class Tuning:
    words_for: int = 12
    words_against: int = 16
    trust: float = 2.0  # scales the first weights of the words for a group
    typical_sum: float = 40.0  # the most that those may give a typical member: a long text's words repeat each other
    rival_weight: float = 6.0  # the first weight against a group, of a word that only a rival's members hold
    firmness: float = 2.0  # how hard the regression holds each weight near its first value
    sweeps: int = 8
    least_chance: float = 0.3  # of being a member, for a rule to find a document; unread members hold fewer words
    least_weight: float = 0.05  # a lighter word is not worth a clause


TUNING = Tuning()


@dataclass(frozen=True)
class _Chosen:
    """Groups by places. A place with no word has the column -1 and the weight 0."""

    columns: Ints
    weights: Floats


def fit_rules(
    holdings: Holdings, groups: Sequence[Sequence[int]], among: Sequence[int] | None = None, tuning: Tuning = TUNING
) -> list[Rule]:
    """A rule for each group of documents, which tells it from the other documents of `among` (by default, all).

    A group that no word speaks for gets an empty rule.
    """
    member = np.zeros((len(groups), holdings.uses.shape[0]), bool)
    for row, members in zip(member, groups, strict=True):
        row[list(members)] = True
    uses = holdings.uses
    if among is not None:
        uses, member = uses[list(among)], np.ascontiguousarray(member[:, list(among)])
    holders = _with_values(uses, np.ones_like(uses.data)).T.tocsr()  # words by documents

    own = _words_for(uses, holders, member, tuning)
    rival = _words_against(holders, member, own, tuning)
    columns = np.hstack([own.columns, rival.columns])
    indptr, indices = holders.indptr.astype(np.int64), holders.indices.astype(np.int64)
    weights, intercepts = fit_logistic(
        indptr, indices, columns, np.hstack([own.weights, rival.weights]), member, tuning.firmness, tuning.sweeps
    )
    bar = np.log(tuning.least_chance / (1 - tuning.least_chance)) - intercepts
    # However common a group is, a document needs some word of it.
    weights = (weights / np.maximum(bar, 0.5)[:, None]).round(2)
    return _spelt(holdings, columns, np.where(abs(weights) >= tuning.least_weight, weights, 0))


def _with_values(matrix: Sparse, values: Floats) -> Sparse:
    return sp.csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def _words_for(uses: Sparse, holders: Sparse, member: Bools, tuning: Tuning) -> _Chosen:
    """The words that many members hold, and use much, and that few other documents hold."""
    members = sp.csr_array(member, dtype=np.float32)
    held = sp.csr_array(members @ _with_values(uses, np.ones_like(uses.data)))
    stressed = sp.csr_array(members @ _with_values(uses, np.log2(1 + uses.data)))
    # One entry for each group and word that a member holds. The two products have the same cells in the same order.
    group, column = np.repeat(np.arange(len(member)), np.diff(held.indptr)), held.indices
    inside, size, df = held.data, member.sum(1)[group], np.diff(holders.indptr)[column]
    log_odds = np.log(inside / size * (member.shape[1] - size + 2) / (df - inside + 1))
    evidence = log_odds * np.sqrt(inside / (df + 2))
    merit = evidence * (inside - 0.7) * (stressed.data / inside) ** 1.5

    order = np.flatnonzero((merit > 0) & (inside >= np.minimum(size, 2)))
    order = order[np.lexsort((column[order], -merit[order], group[order]))]
    place = np.arange(len(order)) - group[order].searchsorted(group[order])
    best, place = order[place < tuning.words_for], place[place < tuning.words_for]
    share = inside[best] / size[best]
    first = tuning.trust * evidence[best] * np.sqrt(share)
    typical = np.bincount(group[best], first * share)[group[best]]

    chosen = _Chosen(np.full((len(member), tuning.words_for), -1), np.zeros((len(member), tuning.words_for)))
    chosen.columns[group[best], place] = column[best]
    chosen.weights[group[best], place] = first * np.minimum(tuning.typical_sum / typical, 1)
    return chosen


def _words_against(holders: Sparse, member: Bools, own: _Chosen, tuning: Tuning) -> _Chosen:
    """The words for other groups that are likeliest to stand beside a group's own. They keep the rules apart."""
    group, place = np.nonzero(own.columns >= 0)
    pool, word = np.unique(own.columns[group, place], return_inverse=True)
    if not len(pool):
        return own
    holders = holders[pool]
    df = np.diff(holders.indptr)
    weight = np.zeros((len(member), len(pool)))  # this, and what follows, is groups by the pool's words
    weight[group, word] = own.weights[group, place]
    purity = (holders @ member.T.astype(np.float32)).T / (df + 2)
    strength = (purity * (weight > 0)).max(0)

    score = np.asarray(weight @ holders)
    typical = (score * member).sum(1) / np.maximum(member.sum(1), 1)
    near = np.minimum(score / np.maximum(typical, 1e-9)[:, None], 1)  # how like a member each document is
    # The near misses that hold a word, and as many again as would by chance, since most documents are not read.
    beside = (holders @ (near * ~member).T).T + df * near.mean(1)[:, None]
    merit = beside * strength * (purity < strength / 2) * (weight == 0)
    best = top_k(merit, tuning.words_against)
    # A tiny group's words are too rare to meet many rivals.
    kept = (np.take_along_axis(merit, best, 1) > 0) & (np.arange(best.shape[1]) < 2 * member.sum(1)[:, None])
    return _Chosen(np.where(kept, pool[best], -1), -tuning.rival_weight * strength[best] * kept)


def _spelt(holdings: Holdings, columns: Ints, weights: Floats) -> list[Rule]:
    forms = holdings.forms(np.unique(columns[weights != 0]))
    rules: list[Rule] = []
    for own_columns, own_weights in zip(columns.tolist(), weights.tolist(), strict=True):
        pairs = zip(own_columns, own_weights, strict=True)
        words = tuple(Word(forms[column], weight) for column, weight in pairs if weight and forms[column])
        rules.append(words if sum(word.weight for word in words if word.weight > 0) >= 1 else ())
    return rules
