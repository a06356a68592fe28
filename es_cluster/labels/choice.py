"""Which of its candidates make each group's label, and which further phrases are worth giving."""

from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Floats, Ints, compiled
from es_cluster.labels.candidates import PHRASES, WORDS, Candidates
from es_cluster.labels.repeats import Letters, says_the_same
from es_cluster.text import lexicon
from es_cluster.text.corpus import Text
from es_cluster.text.phrases import LONGEST_UNSPACED

_OTHER_PHRASES = 3
_GOOD_WORD = 0.65  # the score of a word that names its group well alone
_MOST_PARTS = 3
_LONGEST_LIST = 4  # words in a label of several parts


class Choice(NamedTuple):
    """For each group in turn: the parts of its label, its further phrases, and its terms."""

    counts: Ints  # groups by four: how many it has of each of those, and of `stems`
    at: Ints
    length: Ints
    scores: Floats  # of the terms
    stems: Ints  # of the labels, but for stop words and the query's
    cover: Floats  # by group


@compiled
def choose(found: Candidates, text: Text, letters: Letters, keys: Ints, worth: Floats, most: int) -> Choice:
    """A label is the best phrase that no sibling has, or up to `most` where one leaves much of the group unsaid."""
    n_groups = len(found.score)
    counts, cover = np.zeros((n_groups, 4), np.int32), np.zeros(n_groups, np.float32)
    room = n_groups * (_MOST_PARTS + _OTHER_PHRASES + WORDS)
    at, length, scores = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    stems = np.empty((n_groups * _MOST_PARTS + _OTHER_PHRASES + 1) * LONGEST_UNSPACED, np.int32)
    said, taken = np.full(len(worth), -1, np.int32), np.zeros(n_groups, np.int64)  # a label is its stems' summed keys
    n = n_scores = n_stems = 0
    for g in range(n_groups):
        parts = first = 0
        words_left, fit, first_words, first_echoes = _LONGEST_LIST, 0.0, 0, False
        for slot in range(PHRASES):
            token, size, score = found.at[g, slot], found.length[g, slot], found.score[g, slot]
            if not score or parts == _MOST_PARTS or words_left <= 0:
                break
            key, new, repeats, echoes = _read(text, token, size, keys, worth, said, g, stems[n_stems:])
            words = (size + 1) // 2 if text.kind[token] == lexicon.SYLLABLE else size
            barred = repeats or (parts > 0 and (words > words_left or (echoes and first_echoes)))
            for sibling in range(g):
                barred |= (taken[sibling] == key) | (taken[sibling] == taken[g] + key)
            if parts and not barred:
                bare = first_words == 1 and found.score[g, first] < _GOOD_WORD
                truer = found.fit[g, slot] > fit + 0.05
                needed = 0.28 if truer else _needed(found.cover[g, first], bare, parts, counts[g, 3])
                barred = (parts == most and not truer) or score < needed * found.score[g, first]
            for part in range(n - parts, n):
                barred = barred or says_the_same(text, letters, at[part], length[part], token, size)
            if barred:
                continue
            if not parts:
                first, first_words, first_echoes = slot, words, echoes
            for stem in stems[n_stems : n_stems + new]:
                said[stem] = g
            at[n], length[n], n, parts, n_stems = token, size, n + 1, parts + 1, n_stems + new
            taken[g], counts[g, 3] = taken[g] + key, counts[g, 3] + new
            words_left, fit = words_left - words, max(fit, found.fit[g, slot])
        counts[g, 0] = parts
        for slot in range(PHRASES + WORDS):
            token, size, score = found.at[g, slot], found.length[g, slot], found.score[g, slot]
            cover[g] = max(cover[g], found.cover[g, slot] * (score > 0.1))
            if slot >= PHRASES and score:
                at[n], length[n], scores[n_scores] = token, size, np.rint(1000 * score) / 1000
                n, n_scores, counts[g, 2] = n + 1, n_scores + 1, counts[g, 2] + 1
            elif score and counts[g, 1] < _OTHER_PHRASES and score >= 0.4 * found.score[g, 0]:
                new = _read(text, token, size, keys, worth, said, g, stems[n_stems:])[1]  # each must have a new word
                for stem in stems[n_stems : n_stems + new]:
                    said[stem] = g
                at[n], length[n] = token, size
                n, counts[g, 1] = n + (new > 0), counts[g, 1] + (new > 0)
    return Choice(counts, at[:n], length[:n], scores[:n_scores], stems[:n_stems], cover)


@compiled
def _read(
    text: Text, first: int, length: int, keys: Ints, worth: Floats, said: Ints, g: int, new: Ints
) -> tuple[int, int, bool, bool]:
    """Put a phrase's telling stems that group `g` has not `said` in `new`. Returns their summed keys and their number,
    whether it has others too, and whether it has a word of the query."""
    key = count = 0
    repeats = echoes = False
    for token in range(first, first + length):
        stem = text.stem[token]
        echoes |= worth[stem] == 0
        if worth[stem] and text.kind[token] != lexicon.STOP:
            fresh = said[stem] != g
            repeats |= not fresh
            for i in range(count):
                fresh &= new[i] != stem
            new[count], count, key = stem, count + fresh, key + fresh * keys[stem]
    return key, count, repeats, echoes


@compiled
def _needed(cover: float, bare: bool, n_parts: int, n_stems: int) -> float:
    """The share of the first part's score that a further one needs: the less that has said, the lower."""
    needed = 0.5 if cover < 0.6 or bare else 0.65 if cover < 0.85 or n_stems == 1 else 0.9
    return needed + 0.1 * (n_parts - 1) + 0.1 * (n_stems > 1)
