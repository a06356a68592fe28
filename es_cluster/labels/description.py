"""A small linear rule for each group, by which an index can find the group's like among documents not read."""

from dataclasses import dataclass

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled, inlined
from es_cluster.labels import UNCOUNTED
from es_cluster.results import Term
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number, tally
from es_cluster.text.tokens import GLUED

_FOR, _AGAINST = 20, 10  # terms in a rule
_SWEEPS, _FIRMNESS, _LENIENCE = 6, 5.0, 0.72


@dataclass(frozen=True)
class Description:
    terms: tuple[Term, ...]  # as `Cluster.description`
    shares: tuple[float, ...]  # for each, the share of the list's documents that hold it


def describe_groups(corpus: Corpus, group: Ints, asked: Ints) -> list[Description]:
    """The rules are on words as written, not on stems, because the index may not stem."""
    n_groups = int(group.max(initial=-1)) + 1
    usable = np.ones(corpus.n_stems + 1, bool)
    usable[asked] = usable[-1] = False
    item, words = _items(corpus)
    counted = usable[corpus.term] & (group != UNCOUNTED)[corpus.doc]
    held = tally(corpus.doc, np.where(counted, item, -1), corpus.weight, (corpus.n_docs, len(words)))
    held.data = np.log1p(held.data)
    columns, group = held.tocsc(), group.astype(np.int32)
    chosen, weight = _choose(held.data, held.indices, held.indptr, columns.indices, columns.indptr, group, n_groups)
    weight = _fit(chosen, weight, columns.indices, columns.indptr, group)
    shares = np.diff(columns.indptr)[chosen] / np.count_nonzero(group != UNCOUNTED) if len(words) else weight
    descriptions = []
    for items, weights, share in zip(chosen, weight.round(3), shares, strict=True):
        kept = weights != 0
        terms = map(Term, map(words.__getitem__, items[kept].tolist()), weights[kept].tolist())
        descriptions.append(Description(tuple(terms), tuple(share[kept].tolist())))
    return descriptions


def _items(corpus: Corpus) -> tuple[Ints, list[str]]:
    """Each token's word or, for a syllable, the pair that it begins; and how they are spelt."""
    tokens, syllable = corpus.tokens, corpus.kind == lexicon.SYLLABLE
    if not syllable.any():
        return tokens.word, tokens.words
    at = np.flatnonzero(syllable[:-1] & syllable[1:] & (tokens.gap[1:] == GLUED))
    pair, first = number(tokens.word[at].astype(np.int64) << 32 | tokens.word[at + 1])
    item = np.where(syllable, -1, tokens.word)
    item[at] = pair + len(tokens.words)
    halves = zip(tokens.word[at[first]].tolist(), tokens.word[at[first] + 1].tolist(), strict=True)
    return item, tokens.words + [tokens.words[a] + tokens.words[b] for a, b in halves]


@inlined
def _offer(chosen: Ints, merit: Floats, weights: Floats, item: int, value: float, weight: float) -> None:
    i = len(chosen) - 1
    if value > merit[i]:
        while i and merit[i - 1] < value:
            merit[i], chosen[i], weights[i] = merit[i - 1], chosen[i - 1], weights[i - 1]
            i -= 1
        merit[i], chosen[i], weights[i] = value, item, weight


@compiled
def _choose(
    use: Floats, indices: Ints, indptr: Ints, holders: Ints, ends: Ints, group: Ints, n_groups: int
) -> tuple[Ints, Floats]:
    """For each group the items that speak for it, then those that mark its near misses, with first weights."""
    chosen, weights = np.zeros((n_groups, _FOR + _AGAINST), np.int32), np.zeros((n_groups, _FOR + _AGAINST))
    merit, score = np.zeros((n_groups, _FOR + _AGAINST)), np.zeros(len(group))
    inside, used = np.zeros(len(ends), np.int32), np.zeros(len(ends))
    for g in range(n_groups):
        size = others = 0
        for doc in range(len(group)):
            score[doc] = 0
            others += group[doc] != g and group[doc] != UNCOUNTED
            size += group[doc] == g
            for cell in range(indptr[doc], indptr[doc + 1] * (group[doc] == g)):
                inside[indices[cell]] += 1
                used[indices[cell]] += use[cell]
        for item in range(len(ends) - 1):
            here = inside[item]
            if here and here >= min(2, size):
                odds = np.log(here / size * (others + 1) / (ends[item + 1] - ends[item] - here + 1.5))
                odds *= (used[item] / here) ** 1.5  # a word that members repeat, or put in titles, is their subject
                _offer(chosen[g, :_FOR], merit[g], weights[g], item, odds * (here - 0.7), odds * np.sqrt(here / size))
            used[item] = 0
        total = count = typical = 0.0
        for i in range(_FOR):
            total, count = total + weights[g, i], count + (weights[g, i] > 0)
        for i in range(int(count)):
            weights[g, i] *= count / total
            for doc in holders[ends[chosen[g, i]] : ends[chosen[g, i] + 1]]:
                score[doc] += weights[g, i]
                typical += weights[g, i] / size * (group[doc] == g)
        for doc in range(len(group)):
            if group[doc] != g and score[doc] > 0.15 * typical:
                for cell in range(indptr[doc], indptr[doc + 1]):
                    used[indices[cell]] += score[doc] * use[cell]
        for item in range(len(ends) - 1):
            elsewhere = ends[item + 1] - ends[item] - inside[item] if used[item] else 0
            if elsewhere >= 3:
                odds = np.log((elsewhere + 0.5) / others * (size + 1) / (inside[item] + 0.5))
                _offer(chosen[g, _FOR:], merit[g, _FOR:], weights[g, _FOR:], item, used[item] * odds, -0.8)
            inside[item] = used[item] = 0
    return chosen, weights


@compiled
def _fit(chosen: Ints, first: Floats, holders: Ints, ends: Ints, group: Ints) -> Floats:
    """Logistic regression by coordinate descent, held near the `first` weights, and scaled so that the cut is 1."""
    weights, odds = np.zeros(first.shape), np.ones(len(group))
    for g in range(len(first)):
        odds[:] = 1
        base = 0.0  # the intercept
        for sweep in range(_SWEEPS):
            prior_odds = np.exp(base)
            for i in range(first.shape[1]):
                if first[g, i]:
                    docs = holders[ends[chosen[g, i]] : ends[chosen[g, i] + 1]]
                    curve = _FIRMNESS / first[g, i] ** 2
                    slope = curve * (first[g, i] - weights[g, i])
                    for doc in docs[: len(docs) * (sweep > 0)]:
                        p = 1 - 1 / (1 + odds[doc] * prior_odds)
                        slope, curve = slope + (group[doc] == g) - p, curve + p * (1 - p)
                    step = slope / curve if sweep == 0 else min(max(slope / curve, -1.0), 1.0)
                    weights[g, i] += step
                    factor = np.exp(step)
                    for doc in docs:
                        odds[doc] *= factor
            for _ in range(2 if sweep else 6):
                slope, curve, prior_odds = 0.0, 0.01, np.exp(base)
                for doc in range(len(group)):
                    if group[doc] != UNCOUNTED:
                        p = 1 - 1 / (1 + odds[doc] * prior_odds)
                        slope, curve = slope + (group[doc] == g) - p, curve + p * (1 - p)
                base += min(max(slope / curve, -2.0), 2.0)
        for i in range(first.shape[1]):  # members not read have fewer of these items than those that chose them
            weights[g, i] /= max(-_LENIENCE * base, 0.5)
    return weights
