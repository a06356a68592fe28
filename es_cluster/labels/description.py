"""A small linear rule for each group, by which an index can find the group's like among documents not read."""

import numpy as np
from msgspec import Struct

from es_cluster.compiled import Bools, Floats, Ints, compiled, reduction
from es_cluster.labels import UNCOUNTED
from es_cluster.labels.best import offer
from es_cluster.results import Term
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import by_group, pair_ids
from es_cluster.text.rows import Rows, cells
from es_cluster.text.tokens import GLUED

_FOR, _AGAINST = 20, 10  # terms in a rule
_SWEEPS, _FIRMNESS, _LENIENCE = 6, 5.0, 0.72


class Description(Struct, frozen=True, gc=False):
    terms: tuple[Term, ...]  # as `Cluster.description`
    shares: tuple[float, ...]  # for each, the share of the list's documents that hold it


def describe_groups(corpus: Corpus, group: Ints, asked: Ints) -> list[Description]:
    """The rules are on words as written, not on stems, because the index may not stem."""
    tokens, group = corpus.tokens, group.astype(np.int64, copy=False)
    usable = np.ones(corpus.n_stems + 1, bool)
    usable[asked] = usable[-1] = False
    item, halves = _items(corpus)
    item = _counted(item, corpus.term, corpus.doc, usable, group)
    held = Rows.summing(corpus.doc, item, corpus.weight, (corpus.n_docs, len(tokens.numbers) + len(halves)))
    held = held._replace(data=np.log1p(held.data))
    holders = held.transposed()
    chosen, first = _choose(held, holders, group)
    weight = _fit(chosen, first, holders, group).round(3)
    kept = weight != 0
    items = chosen[kept]
    if len(halves):
        words = tokens.words + [tokens.words[a] + tokens.words[b] for a, b in halves.tolist()]
        spelt = list(map(words.__getitem__, items.tolist()))
    else:
        spelt = tokens.vocabulary.spell(tokens.numbers.take(items))
    terms = tuple(map(Term, spelt, weight[kept].tolist()))
    shares = tuple((np.diff(holders.indptr).take(items) / np.count_nonzero(group != UNCOUNTED)).tolist())
    ends = kept.sum(1).cumsum().tolist()
    return [Description(terms[start:end], shares[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def _items(corpus: Corpus) -> tuple[Ints, Ints]:
    """Each token's word or, for a syllable, the pair that it begins; and the two words of each such pair."""
    tokens, syllable = corpus.tokens, corpus.kind == lexicon.SYLLABLE
    if not syllable.any():
        return tokens.word, tokens.word[:0]
    at = np.flatnonzero(syllable[:-1] & syllable[1:] & (tokens.gap[1:] == GLUED))
    pair, first = pair_ids(tokens.word[at], tokens.word[at + 1])
    item = np.where(syllable, -1, tokens.word)
    item[at] = pair + len(tokens.numbers)
    return item, np.column_stack([tokens.word[at[first]], tokens.word[at[first] + 1]])


@compiled
def _counted(item: Ints, term: Ints, doc: Ints, usable: Bools, group: Ints) -> Ints:
    counted = np.empty_like(item)
    for token in range(len(item)):
        counted[token] = item[token] | -np.int32((not usable[term[token]]) | (group[doc[token]] == UNCOUNTED))
    return counted


@compiled
def _choose(held: Rows, holders: Rows, group: Ints) -> tuple[Ints, Floats]:
    """For each group the items that speak for it, then those that mark its near misses, with first weights."""
    (use, indices, indptr, (n_docs, n_items)), ends = held, holders.indptr
    members, bounds = by_group(group)
    shape = (len(bounds) - 1, _FOR + _AGAINST)
    chosen, weights, merit = np.zeros(shape, np.int32), np.zeros(shape), np.zeros(shape)
    inside, used, score = np.zeros(n_items, np.int32), np.zeros(n_items), np.zeros(n_docs)
    own, foreign = np.empty(n_items + 1, np.int32), np.empty(n_items + 1, np.int32)  # items of members, and near misses
    n_counted = 0
    for g in group:
        n_counted += g != UNCOUNTED
    for g in range(len(chosen)):
        size, n_own, n_foreign = bounds[g + 1] - bounds[g], 0, 0
        others = n_counted - size
        for doc in members[bounds[g] : bounds[g + 1]]:
            for cell in cells(indptr, doc):
                inside[indices[cell]] += 1
                used[indices[cell]] += use[cell]
                own[n_own] = indices[cell]
                n_own += inside[indices[cell]] == min(2, size)
        for item in own[:n_own]:
            odds = _odds(inside[item], used[item], ends[item + 1] - ends[item], size, others)
            offer(chosen, merit, g, 0, _FOR, item, odds * (inside[item] - 0.7))
        total = count = typical = 0.0
        for i in range(_FOR):
            if merit[g, i]:
                weights[g, i] = merit[g, i] / (inside[chosen[g, i]] - 0.7) * np.sqrt(inside[chosen[g, i]] / size)
                total, count = total + weights[g, i], count + 1
        for i in range(int(count)):
            weights[g, i] *= count / total
            typical += weights[g, i] * inside[chosen[g, i]] / size
            for doc in holders.indices[ends[chosen[g, i]] : ends[chosen[g, i] + 1]]:
                score[doc] += weights[g, i]
        for doc in members[bounds[g] : bounds[g + 1]]:
            for cell in cells(indptr, doc):
                used[indices[cell]] = 0
        for doc in range(n_docs):
            if score[doc] > 0.15 * typical and group[doc] != g:
                for cell in cells(indptr, doc):
                    item = indices[cell]
                    foreign[n_foreign], common = item, ends[item + 1] - ends[item] - inside[item] >= 3
                    n_foreign += common & (used[item] == 0)
                    used[item] += score[doc] * use[cell] * common
            score[doc] = 0
        for item in foreign[:n_foreign]:
            odds = (ends[item + 1] - ends[item] - inside[item] + 0.5) / others * (size + 1) / (inside[item] + 0.5)
            if used[item] * min(odds - 1, odds / np.e) > merit[g, -1]:  # the logarithm is no more than either
                for i in range(int(count)):
                    used[item] *= chosen[g, i] != item
                offer(chosen, merit, g, _FOR, _FOR + _AGAINST, item, used[item] * np.log(odds))
            used[item] = 0
        for i in range(_FOR, _FOR + _AGAINST):
            weights[g, i] = -0.8 * (merit[g, i] > 0)
        for doc in members[bounds[g] : bounds[g + 1]]:
            for cell in cells(indptr, doc):
                inside[indices[cell]] = 0
    return chosen, weights


@compiled
def _odds(inside: int, used: float, df: int, size: int, others: int) -> float:
    """How well an item speaks for a group. A word that members repeat, or put in titles, is their subject."""
    mean = used / inside
    return float(np.log(inside / size * (others + 1) / (df - inside + 1.5)) * mean * np.sqrt(mean))


@reduction
def _fit(chosen: Ints, first: Floats, holders: Rows, group: Ints) -> Floats:
    """Logistic regression by coordinate descent, held near the `first` weights, and scaled so that the cut is 1."""
    weights, odds = np.zeros(first.shape), np.empty(len(group))
    for g in range(len(first)):
        base, size = 0.0, 0  # `base` is the intercept
        for doc in range(len(group)):
            odds[doc], size = group[doc] != UNCOUNTED, size + (group[doc] == g)
        for sweep in range(_SWEEPS):
            prior_odds = np.exp(base)
            for i in range(first.shape[1]):
                if first[g, i]:
                    low, high = holders.indptr[chosen[g, i]], holders.indptr[chosen[g, i] + 1]
                    curve = _FIRMNESS / first[g, i] ** 2
                    slope = curve * (first[g, i] - weights[g, i])
                    for cell in range(low, high if sweep else low):
                        doc = holders.indices[cell]
                        p = 1 - 1 / (1 + odds[doc] * prior_odds)
                        slope, curve = slope + (group[doc] == g) - p, curve + p * (1 - p)
                    step = slope / curve if sweep == 0 else min(max(slope / curve, -1.0), 1.0)
                    weights[g, i] += step
                    factor = np.exp(step)
                    for cell in range(low, high):
                        odds[holders.indices[cell]] *= factor
            for _ in range(2 if sweep else 6):
                slope, curve, prior_odds = float(size), 0.01, np.exp(base)
                for doc in range(len(group)):
                    p = 1 - 1 / (1 + odds[doc] * prior_odds)
                    slope, curve = slope - p, curve + p * (1 - p)
                base += min(max(slope / curve, -2.0), 2.0)
        for i in range(first.shape[1]):  # members not read have fewer of these items than those that chose them
            weights[g, i] /= max(-_LENIENCE * base, 0.5)
    return weights
