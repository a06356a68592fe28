"""Finds signatures, footers and site names: closing lines that recur whatever the rest of the document says."""

from dataclasses import replace

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number, spread
from es_cluster.text.tokens import DASH, PASSAGE, SENTENCE

_FEWEST_DOCS = 3
_COMMON = 0.15
_EVIDENCE = 60  # tokens from the top of a document that may show what a closing line depends on


def without_boilerplate(corpus: Corpus) -> Corpus:
    """The corpus with no terms in its boilerplate."""
    gap, live = corpus.tokens.gap, corpus.term >= 0
    start = np.flatnonzero((gap >= SENTENCE) | ((gap == DASH) & (corpus.weight > 1))).astype(np.int32)
    if len(start) < 2 * _FEWEST_DOCS:
        return corpus
    line, seen = number(np.add.reduceat(np.append(corpus.keys, 0)[corpus.term], start))
    holders = spread(corpus.doc[start], line, len(seen))[line]
    recurs = (holders >= _FEWEST_DOCS) | ~np.logical_or.reduceat(live, start)
    # A stock sentence within a paragraph may well be the message, so it must be far commoner than a line on its own.
    apart = (corpus.tokens.chars[corpus.tokens.start[start] - 1] == ord("\n")) | (corpus.weight[start] > 1)
    closing, depth = _closing_lines(recurs, gap[start] == PASSAGE, apart | (holders >= _COMMON * corpus.n_docs))
    if not len(closing):
        return corpus
    # Upper lines are judged first, so that one line of a signature cannot vouch for the next.
    mean_depth = np.bincount(line[closing], depth) / np.maximum(np.bincount(line[closing]), 1)
    closing = closing[np.lexsort((line[closing], mean_depth[line[closing]]))]
    share = spread(corpus.doc[live], corpus.term[live], corpus.n_stems) / corpus.n_docs
    top = np.searchsorted(corpus.doc, corpus.doc[start[closing]])
    end = np.append(start, len(gap))[closing + 1]
    term = _mask(corpus.term.copy(), share, line[closing], top, start[closing], end, corpus.weight[start[closing]] > 1)
    return replace(corpus, term=term)


@compiled
def _closing_lines(recurs: Bools, opens: Bools, may_begin: Bools) -> tuple[Ints, Ints]:
    """The lines after which a passage has only lines that recur, its first line aside, and how far down each is."""
    closing, depth = np.empty(len(recurs), np.int32), np.empty(len(recurs), np.int32)
    n = run = 0
    for line in range(len(recurs) + 1):
        if line == len(recurs) or opens[line]:
            for i in range(run):
                closing[n], depth[n] = line - run + i, i
                n += 1
            run = 0
        else:
            run = run + 1 if recurs[line] and (run or may_begin[line]) else 0
    return closing[:n], depth[:n]


@compiled
def _mask(term: Ints, share: Floats, line: Ints, top: Ints, start: Ints, end: Ints, in_title: Bools) -> Ints:
    """Blank each line that no earlier word of its documents foretells. Copies of a line are next to each other."""
    count, last = np.zeros(len(share), np.int32), np.full(len(share), -1, np.int32)
    owner = np.full(len(share), -1, np.int32)
    first = 0
    while first < len(line):
        stop = first
        while stop < len(line) and line[stop] == line[first]:
            stop += 1
        for token in range(start[first], end[first]):
            if term[token] >= 0:
                owner[term[token]] = first
        telling = 0
        for copy in range(first, stop):
            for token in range(top[copy], min(start[copy], top[copy] + _EVIDENCE)):
                t = term[token]
                if t >= 0 and last[t] != copy and share[t] < 0.7:
                    last[t] = copy
                    count[t] += 1
                    telling += 1
        foretold = stop - first < _FEWEST_DOCS or (telling < 2 * (stop - first) and not in_title[first])
        for copy in range(first, stop):
            for token in range(top[copy], min(start[copy], top[copy] + _EVIDENCE)):
                t = term[token]
                if t >= 0 and count[t]:
                    excess = (count[t] / (stop - first) - share[t]) / (1 - share[t])
                    foretold |= excess >= (0.25 if owner[t] == first else 0.5)
                    count[t] = 0
        if not foretold:
            for copy in range(first, stop):
                term[start[copy] : end[copy]] = -1
        first = stop
    return term
