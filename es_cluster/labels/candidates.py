"""Each group's best phrases and words: true of its members, and of few others."""

from dataclasses import dataclass

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled, inlined
from es_cluster.labels import UNCOUNTED
from es_cluster.text import lexicon
from es_cluster.text.terms import Terms

PHRASES, WORDS = 14, 8  # kept for each group
_LEAST_SHARE = 0.3  # of the members, that should have a phrase word for word
_VAGUE = 0.16  # a phrase needs a word that is worth more
_BY_WORDS = np.array([0, 0.8, 1, 1, 0.85, 0.6], np.float32)  # a phrase says more than a word, until it is a clause
_BY_SYLLABLES = np.array([0, 0.2, 0.85, 0.95, 1, 1, 1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4], np.float32)


@dataclass(frozen=True)
class Candidates:
    """Groups by candidates: PHRASES for labels, then WORDS for terms, each best first. An empty slot scores 0."""

    phrase: Ints
    at: Ints  # where the members' usual wording of it begins
    score: Floats
    cover: Floats  # the share of the members that have its best word
    fit: Floats  # the F1 with which that word picks them out


def find_candidates(
    terms: Terms, group: Ints, worth: Floats, alone: Floats, quality: Floats, telling: Bools
) -> Candidates:
    """By stem, from 0 to 1: its `worth` in a label, and how well it does `alone`. `quality` is by occurrence."""
    corpus, phrases = terms.corpus, terms.phrases
    size = np.bincount(group[group >= 0])
    bounds, phrase, at, quality = _by_group(
        phrases.phrase, phrases.at, quality, corpus.n_stems, corpus.doc, group.astype(np.int32), len(size)
    )
    found = _find(
        phrase, at, quality, bounds, size, phrases.length, corpus.doc, corpus.stem, corpus.kind, corpus.tokens.word,
        corpus.weight, telling, worth.astype(np.float32), alone.astype(np.float32),
    )  # fmt: skip
    return Candidates(*found)


@compiled
def _by_group(
    phrase: Ints, at: Ints, quality: Floats, n_stems: int, doc: Ints, group: Ints, n_groups: int
) -> tuple[Ints, Ints, Ints, Floats]:
    """The occurrences that count, sorted by group and otherwise in their order. Those in no group come first."""
    bounds = np.zeros(n_groups + 3, np.int32)
    for i in range(len(at)):
        if group[doc[at[i]]] != UNCOUNTED and (quality[i] or phrase[i] < n_stems):
            bounds[group[doc[at[i]]] + 3] += 1
    for g in range(n_groups + 2):
        bounds[g + 1] += bounds[g]
    phrases, ats, qualities = (
        np.empty(bounds[-1], np.int32),
        np.empty(bounds[-1], np.int32),
        np.empty(bounds[-1], np.float32),
    )
    for i in range(len(at)):
        g = group[doc[at[i]]]
        if g != UNCOUNTED and (quality[i] or phrase[i] < n_stems):
            phrases[bounds[g + 2]], ats[bounds[g + 2]], qualities[bounds[g + 2]] = phrase[i], at[i], quality[i]
            bounds[g + 2] += 1
    return bounds[1:-1], phrases, ats, qualities


@inlined
def _offer(phrase: Ints, score: Floats, low: int, high: int, p: int, value: float) -> None:
    """Insert into the slots from `low` up to `high`, if it is good enough."""
    i = high - 1
    if value > score[i]:
        while i > low and score[i - 1] < value:
            phrase[i], score[i] = phrase[i - 1], score[i - 1]
            i -= 1
        phrase[i], score[i] = p, value


@compiled
def _find(
    phrase: Ints, at: Ints, quality: Floats, bounds: Ints, size: Ints, length: Ints, doc: Ints,
    stem: Ints, kind: Ints, word: Ints, weight: Floats, telling: Bools, worth: Floats, alone: Floats,
) -> tuple[Ints, Ints, Floats, Floats, Floats]:  # fmt: skip
    """The occurrences come sorted by group; group g's lie between `bounds[g]` and `bounds[g + 1]`."""
    n, shape = len(length), (len(size), PHRASES + WORDS)
    best, best_at = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
    score, cover, fits = np.zeros(shape, np.float32), np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    witness = np.zeros(n, np.int32)  # the best word in a phrase, or the phrase itself
    total, inside, last_doc = np.zeros(n, np.int32), np.zeros(n, np.int32), np.full(n, -1, np.int32)
    uses, reads, headed = np.zeros(n, np.float32), np.zeros(n, np.float32), np.zeros(n, np.float32)
    usual, lead, touched = np.zeros(n, np.int32), np.zeros(n, np.float32), np.empty(n, np.int32)
    for i in range(len(phrase)):
        total[phrase[i]] += last_doc[phrase[i]] != doc[at[i]]
        last_doc[phrase[i]] = doc[at[i]]
    for p in range(n):
        last_doc[p] = -1
    for g in range(len(size)):
        count = 0
        for i in range(bounds[g], bounds[g + 1]):
            p, token = phrase[i], at[i]
            if not inside[p]:
                touched[count], usual[p] = p, token
                uses[p] = reads[p] = headed[p] = lead[p] = 0
                count += 1
            if last_doc[p] != doc[at[i]]:
                last_doc[p] = doc[at[i]]
                inside[p] += 1
                headed[p] += weight[token] > 1
            uses[p] += 1
            reads[p] += quality[i]
            # A running majority vote for the wording, in which running text and good readings count for more.
            vote, end = (quality[i] + 0.01) * (1 + telling[token]), length[p] - 1
            if word[token] == word[usual[p]] and word[token + end] == word[usual[p] + end]:
                lead[p] += vote
                if telling[token] and not telling[usual[p]]:
                    usual[p] = token
            elif vote > lead[p]:
                usual[p], lead[p] = token, vote - lead[p]
            else:
                lead[p] -= vote
        for p in touched[:count]:
            if inside[p] < min(2, size[g]):
                continue
            fit, own, words, least = 2 * inside[p] / (size[g] + total[p]), 0.0, 0, 1.0
            given, most = 0, 0.0  # words of the query, and the highest worth
            for token in range(usual[p], usual[p] + length[p]):
                t = stem[token]
                if kind[token] == lexicon.STOP:
                    continue
                words += 1
                given += worth[t] == 0
                most = max(most, worth[t])
                if kind[token] == lexicon.WORD or kind[token] == lexicon.CODE:
                    value, by = worth[t] * 2 * inside[t] / (size[g] + total[t]), t
                    least = min(least, 1 if worth[t] == 0 else 0.5 + worth[t])
                else:
                    value, by = worth[t] * fit, p
                value = max(value, worth[t] * fit)
                if value > own:
                    own, witness[p] = value, by
            syllables = kind[usual[p]] == lexicon.SYLLABLE
            form = _BY_SYLLABLES[words] if syllables else _BY_WORDS[min(words, 5)]
            if given and not syllables:
                form = min(form, 0.92 if words - given == 1 else 1)
            if words > 1:
                form *= min(1, inside[p] / size[g] / _LEAST_SHARE)
            if words == 1 and length[p] == 1 and syllables:
                own *= 0.5
            value = (
                (np.sqrt(own * fit) if own else 0)
                * form
                * least
                * (reads[p] / uses[p])
                * (1 + 0.25 * headed[p] / inside[p])
            )
            if length[p] == 1:
                value *= alone[p]
            if most <= _VAGUE:
                value = 0
            _offer(best[g], score[g], 0, PHRASES, p, value)
            if length[p] == 1 + syllables and words == length[p]:
                _offer(best[g], score[g], PHRASES, PHRASES + WORDS, p, own)
        for slot in range(PHRASES + WORDS):
            best_at[g, slot], by = usual[best[g, slot]], witness[best[g, slot]]
            cover[g, slot], fits[g, slot] = inside[by] / size[g], 2 * inside[by] / (size[g] + total[by])
        for p in touched[:count]:
            inside[p] = 0
    return best, best_at, score, cover, fits
