"""A small linear rule for each group, by which an index can find the group's like among documents not read."""

from dataclasses import dataclass

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.labels import UNCOUNTED
from es_cluster.results import Term
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number, tally
from es_cluster.text.tokens import GLUED

_TERMS = 20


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
    columns = held.tocsc()
    n = int(np.count_nonzero(group != UNCOUNTED))
    chosen, weight = _fit(
        held.indices, held.indptr, columns.indices, columns.indptr, group.astype(np.int32), n_groups, n
    )
    shares = np.diff(columns.indptr)[chosen] / n if len(words) else weight
    rows = zip(
        chosen.tolist(), weight.round(3).tolist(), np.count_nonzero(weight, 1).tolist(), shares.tolist(), strict=True
    )
    return [
        Description(tuple(map(Term, map(words.__getitem__, items[:n]), weights)), tuple(share[:n]))
        for items, weights, n, share in rows
    ]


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


@compiled
def _fit(
    indices: Ints, indptr: Ints, holders: Ints, ends: Ints, group: Ints, n_groups: int, n: int
) -> tuple[Ints, Floats]:
    """The items that best pick out each group, weighted by their log odds and scaled so that the best cut is 1."""
    chosen, weights = np.zeros((n_groups, _TERMS), np.int32), np.zeros((n_groups, _TERMS))
    inside, touched = np.zeros(len(ends), np.int32), np.empty(len(ends), np.int32)
    merit, total = np.zeros(_TERMS), np.zeros(len(group))
    members, others = np.zeros(65), np.zeros(65)
    for g in range(n_groups):
        size = count = 0
        for doc in range(len(group)):
            total[doc] = 0
            if group[doc] == g:
                size += 1
                for item in indices[indptr[doc] : indptr[doc + 1]]:
                    touched[count] = item
                    count += not inside[item]
                    inside[item] += 1
        merit[:] = 0
        for item in touched[:count]:
            here, elsewhere = inside[item], ends[item + 1] - ends[item] - inside[item]
            inside[item] = 0
            if here < min(2, size):
                continue
            odds = np.log((here / size) * (n - size + 1) / (elsewhere + 1.5))
            value, i = odds * (here - 0.7), _TERMS - 1
            if value > merit[i]:
                while i and merit[i - 1] < value:
                    merit[i], chosen[g, i], weights[g, i] = merit[i - 1], chosen[g, i - 1], weights[g, i - 1]
                    i -= 1
                merit[i], chosen[g, i], weights[g, i] = value, item, odds * odds * np.sqrt(here)
        highest = 1e-9
        for i in range(_TERMS):
            for doc in holders[ends[chosen[g, i]] : ends[chosen[g, i] + 1]]:
                total[doc] += weights[g, i]
                highest = max(highest, total[doc])
        members[:] = others[:] = 0
        for doc in range(len(group)):
            (members if group[doc] == g else others)[int(64 * total[doc] / highest)] += 1
        found = wrong = best = 0.0
        top = bottom = 64
        for level in range(64, 0, -1):  # the middle of the range of cuts with the best F1
            found, wrong = found + members[level], wrong + others[level]
            fit = found / (size + found + wrong)
            if fit > best:
                best, top = fit, level
            if fit >= best:
                bottom = level
        for i in range(_TERMS):  # members not read will have fewer of these terms than those that chose them
            weights[g, i] /= (0.45 * top + 0.4 * bottom) / 64 * highest
    return chosen, weights
