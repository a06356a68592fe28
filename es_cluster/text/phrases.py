"""The word sequences that recur across documents."""

from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Ints, compiled
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus, Text
from es_cluster.text.numbering import number
from es_cluster.text.tokens import SPACE

_LONGEST = 5  # words, stop words included
LONGEST_UNSPACED = 12  # syllables


class Phrases(NamedTuple):
    """Sequences of stems that begin with a term. Phrase `t` is the lone term `t`; longer ones are numbered after.

    A phrase may end in a stop word, on its way to a longer one.
    """

    # By phrase:
    length: Ints  # in tokens
    df: Ints  # how many documents hold it
    first: Ints  # the token where it first begins; -1 for a stem that is no term
    head: Ints  # the phrase without its last token; -1 for a lone term
    # By occurrence, shorter phrases first, and then in reading order:
    phrase: Ints
    at: Ints  # the token where it begins


def find_phrases(corpus: Corpus) -> Phrases:
    """Every term, and the phrases that two documents or more hold."""
    longest = _LONGEST if corpus.tokens.text.isascii() else LONGEST_UNSPACED
    return Phrases(*_phrases(corpus.text, corpus.n_stems, longest))


@compiled
def _phrases(text: Text, n_stems: int, longest: int) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    doc, stem, term = text.doc, text.stem, text.term
    room = longest * len(term) + 1  # pages that are never written cost nothing
    phrase, at = np.empty(room, np.uint32), np.empty(room, np.uint32)  # unsigned ones index faster
    room = n_stems + room // 2 + 1
    length, df = np.empty(room, np.int32), np.empty(room, np.int32)
    first, head = np.empty(room, np.int32), np.empty(room, np.int32)
    high = 0
    for token in range(len(term)):
        phrase[high], at[high] = term[token], token
        high += term[token] >= 0
    for t in range(n_stems):
        length[t], df[t], first[t], head[t] = 1, 0, -1, -1
    for i in range(high - 1, -1, -1):
        t = phrase[i]
        df[t] += head[t] != doc[at[i]]
        first[t], head[t] = at[i], doc[at[i]]
    head[:n_stems] = -1
    reach = _reach(text, df)
    keys, grown = np.empty(high + 1, np.int64), np.empty(high + 1, np.uint32)
    low, total = 0, n_stems  # the occurrences of the last length lie from `low` to `high`
    for size in range(2, longest + 1):
        n = 0
        for i in range(low, high):
            last = min(at[i] + size - 1, len(term) - 1)
            keys[n], grown[n] = np.int64(phrase[i]) << 32 | stem[last], at[i]
            n += (reach[at[i] + size - 1] >= size) & (df[phrase[i]] > 1)
        numbers, seen = number(keys[:n])
        ids = numbers.view(np.uint32)
        holders, mark = np.zeros(len(seen), np.int32), np.full(len(seen), -1, np.int32)
        for i in range(n):
            holders[ids[i]] += mark[ids[i]] != doc[grown[i]]
            mark[ids[i]] = doc[grown[i]]
        for key in range(len(seen)):
            length[total], df[total], first[total] = size, holders[key], grown[seen[key]]
            head[total], mark[key] = keys[seen[key]] >> 32, total
            total += holders[key] > 1
        low = high
        for i in range(n):
            phrase[high], at[high] = mark[ids[i]], grown[i]
            high += holders[ids[i]] > 1
    return (
        length[:total],
        df[:total],
        first[:total],
        head[:total],
        phrase[:high].view(np.int32),
        at[:high].view(np.int32),
    )


@compiled
def _reach(text: Text, df: Ints) -> Ints:
    """By token, and for one past the last: the longest phrase that may go on with it."""
    gap, kind, term = text.gap, text.kind, text.term
    reach = np.zeros(len(gap) + 1, np.uint8)
    for token in range(len(gap)):
        shared = (term[token] >= 0) & (df[max(term[token], 0)] > 1)
        filler = (term[token] < 0) & ((kind[token] == lexicon.STOP) | (kind[token] == lexicon.NUMBER))
        longest = LONGEST_UNSPACED if kind[token] == lexicon.SYLLABLE else _LONGEST
        reach[token] = longest * ((gap[token] <= SPACE) & (shared | filler))
    return reach
