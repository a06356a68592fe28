"""Each group's best phrases and words: true of its members, and of few others."""

from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.labels import UNCOUNTED
from es_cluster.labels.best import offer
from es_cluster.text import lexicon
from es_cluster.text.corpus import Text
from es_cluster.text.numbering import by_group
from es_cluster.text.phrases import Phrases
from es_cluster.text.terms import Terms

PHRASES, WORDS = 14, 8  # kept for each group
_LEAST_SHARE = 0.3  # of the members, that should have a phrase word for word
_VAGUE = 0.16  # a phrase needs a word that is worth more
_BY_WORDS = np.array([0, 0.8, 1, 1, 0.85, 0.6], np.float32)  # a phrase says more than a word, until it is a clause
_BY_SYLLABLES = np.array([0, 0.2, 0.85, 0.95, 1, 1, 1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4], np.float32)
# What is summed over a phrase's occurrences in one group. _LEAD is that of its usual wording over the others.
_USES, _READS, _HEADED, _LEAD = range(4)
# In how many documents a phrase stands, in all and in the group; the last of them; and where its usual wording begins.
_TOTAL, _INSIDE, _LAST, _USUAL = range(4)


class Candidates(NamedTuple):
    """Groups by candidates: PHRASES for labels, then WORDS for terms, each best first. An empty slot scores 0."""

    at: Ints  # where the members' usual wording of it begins
    length: Ints
    score: Floats
    cover: Floats  # the share of the members that have its best word
    fit: Floats  # the F1 with which that word picks them out


def find_candidates(
    terms: Terms, group: Ints, among: Ints, worth: Floats, alone: Floats, quality: Floats, telling: Bools
) -> Candidates:
    """By stem, from 0 to 1: its `worth` in a label, and how well it does `alone`. `quality` is by occurrence.

    `among` lists occurrences: all those of the documents that count, and each phrase's in reading order.
    """
    text, phrases = terms.corpus.text, terms.phrases
    sorted_by_group = _by_group(text.doc, phrases, among, quality, group.astype(np.int64, copy=False))
    return _find(text, phrases, quality, telling, worth, alone, *sorted_by_group)


@compiled
def _by_group(doc: Ints, phrases: Phrases, among: Ints, quality: Floats, group: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The occurrences that count, by group; each group's bounds among them; its size; and each phrase's counts."""
    phrase, at, n_groups = phrases.phrase.view(np.uint32), phrases.at.view(np.uint32), group.max() + 1
    size = np.zeros(n_groups - UNCOUNTED, np.int32)  # those of the negative groups land at the end
    for g in group:
        size[g] += 1
    counts = np.zeros((len(phrases.df), 4), np.int32)
    kept, owner, n = np.empty(len(among) + 1, np.uint32), np.empty(len(among) + 1, np.int64), 0
    for i in among.view(np.uint32):
        p, d = phrase[i], doc[at[i]]
        g = group[d]
        counted = (g != UNCOUNTED) & ((quality[i] != 0) | (phrases.length[p] == 1))
        counts[p, _TOTAL] += counted & (counts[p, _LAST] != -1 - d)
        counts[p, _LAST] = -1 - d if counted else counts[p, _LAST]
        kept[n], owner[n] = i, g
        n += counted & (g >= 0) & ((phrases.df[p] > 1) | (size[g] == 1))
    order, bounds = by_group(owner[:n])
    for i in range(n):
        order[i] = kept[order[i]]
    return order.view(np.uint32), bounds, size[:n_groups], counts


@compiled
def _find(
    text: Text, phrases: Phrases, quality: Floats, telling: Bools, worth: Floats, alone: Floats,
    order: Ints, bounds: Ints, size: Ints, counts: Ints,
) -> Candidates:  # fmt: skip
    length, shape = phrases.length, (len(size), PHRASES + WORDS)
    best, best_at, lengths = np.zeros(shape, np.int32), np.zeros(shape, np.int32), np.zeros(shape, np.int32)
    score, cover, fits = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    witness = np.zeros(len(length), np.int32)  # the best word in a phrase, or the phrase itself
    sums, touched = np.empty((len(length), 4), np.float32), np.empty(len(length) + 1, np.int32)
    for g in range(len(size)):
        own = order[bounds[g] : bounds[g + 1]] if g + 1 < len(bounds) else order[:0]
        n = _gather(text, phrases, quality, telling, own, min(2, size[g]), counts, sums, touched)
        for p in touched[:n]:
            inside, first = counts[p, _INSIDE], counts[p, _USUAL]
            fit, truth, words, least = 2 * inside / (size[g] + counts[p, _TOTAL]), 0.0, 0, 1.0
            given, most = 0, 0.0  # words of the query, and the highest worth
            for token in range(first, first + length[p]):
                t, kind = text.stem[token], text.kind[token]
                if kind == lexicon.STOP:
                    continue
                words, given, most = words + 1, given + (worth[t] == 0), max(most, worth[t])
                value, by = worth[t] * fit, p
                if kind <= lexicon.CODE:
                    value, by = max(value, worth[t] * 2 * counts[t, _INSIDE] / (size[g] + counts[t, _TOTAL])), t
                    least = min(least, 1 if worth[t] == 0 else 0.5 + worth[t])
                if value > truth:
                    truth, witness[p] = value, by
            syllables = text.kind[first] == lexicon.SYLLABLE
            form = _BY_SYLLABLES[words] if syllables else _BY_WORDS[min(words, 5)]
            if given and not syllables:
                form = min(form, 0.92 if words - given == 1 else 1)
            if words > 1:
                form *= min(1, inside / size[g] / _LEAST_SHARE)
            if length[p] == 1:
                form, truth = form * alone[p], truth * (0.5 if syllables else 1)
            form *= least * sums[p, _READS] / sums[p, _USES] * (1 + 0.25 * sums[p, _HEADED] / inside)
            offer(best, score, g, 0, PHRASES, p, np.sqrt(truth * fit) * form * (most > _VAGUE))
            if length[p] == 1 + syllables and words == length[p]:
                offer(best, score, g, PHRASES, PHRASES + WORDS, p, truth)
        for slot in range(PHRASES + WORDS):
            p = best[g, slot]
            best_at[g, slot], lengths[g, slot], inside = counts[p, _USUAL], length[p], counts[witness[p], _INSIDE]
            cover[g, slot], fits[g, slot] = inside / size[g], 2 * inside / (size[g] + counts[witness[p], _TOTAL])
        for i in own:
            counts[phrases.phrase[i], _INSIDE] = 0
    return Candidates(best_at, lengths, score, cover, fits)


@compiled
def _gather(
    text: Text, phrases: Phrases, quality: Floats, telling: Bools, own: Ints, fewest: int,
    counts: Ints, sums: Floats, touched: Ints,
) -> int:  # fmt: skip
    """Fill in `counts` and `sums` from a group's `own` occurrences. Returns how many phrases `fewest` members have,
    which it lists in `touched`."""
    phrase, at, doc, word = phrases.phrase.view(np.uint32), phrases.at.view(np.uint32), text.doc, text.word
    for i in own:
        counts[phrase[i], _INSIDE] += counts[phrase[i], _LAST] != doc[at[i]]
        counts[phrase[i], _LAST] = doc[at[i]]
    shared, n_shared, n = np.empty(len(own) + 1, np.uint32), 0, 0
    for i in own:
        shared[n_shared], counts[phrase[i], _LAST] = i, -1
        n_shared += counts[phrase[i], _INSIDE] >= fewest
    for i in shared[:n_shared]:
        p, token = phrase[i], at[i]
        if counts[p, _LAST] < 0:
            touched[n], counts[p, _USUAL], n = p, token, n + 1
            sums[p, _USES] = sums[p, _READS] = sums[p, _HEADED] = sums[p, _LEAD] = 0
        sums[p, _USES] += 1
        sums[p, _READS] += quality[i]
        sums[p, _HEADED] += (counts[p, _LAST] != doc[token]) & (text.weight[token] > 1)
        counts[p, _LAST] = doc[token]
        # A running majority vote for the wording, in which running text and good readings count for more.
        vote, usual, end = (
            (quality[i] + np.float32(0.01)) * (1 + telling[token]),
            counts[p, _USUAL],
            phrases.length[p] - 1,
        )
        same = (word[token] == word[usual]) & (word[token + end] == word[usual + end])
        wins = (same & (telling[token] > telling[usual])) | ((not same) & (vote > sums[p, _LEAD]))
        counts[p, _USUAL], sums[p, _LEAD] = usual + wins * (token - usual), abs(sums[p, _LEAD] + (2 * same - 1) * vote)
    return n
