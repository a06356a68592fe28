"""Finds signatures, footers, banners and site names: lines that recur whatever the rest of the document says."""

from dataclasses import replace

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number, spread
from es_cluster.text.tokens import DASH, PASSAGE, SENTENCE

_FEWEST_DOCS = 3
_COMMON = 0.15  # of the documents
_BANNER = 4  # terms
_EVIDENCE = 60  # tokens that are read for what a line depends on


def without_boilerplate(corpus: Corpus) -> Corpus:
    """The corpus with no terms in its boilerplate."""
    gap = corpus.tokens.gap
    start = np.flatnonzero((gap >= SENTENCE) | ((gap == DASH) & (corpus.weight > 1))).astype(np.int32)
    if len(start) < 2 * _FEWEST_DOCS:
        return corpus
    new_line = corpus.tokens.chars[corpus.tokens.start[start] - 1] == ord("\n")
    return _without_opening(_without_closing(corpus, start, new_line), start[new_line | (gap[start] == PASSAGE)])


def _recurring(corpus: Corpus, start: Ints) -> tuple[Ints, Ints, Ints]:
    """For the lines that begin at these tokens: a number for its wording, how many documents have that, its terms."""
    digest, n_terms = _digests(corpus.term, corpus.keys, start)
    line, seen = number(digest)
    return line, spread(corpus.doc.take(start), line, len(seen)).take(line), n_terms


def _without_closing(corpus: Corpus, start: Ints, new_line: Bools) -> Corpus:
    line, holders, n_terms = _recurring(corpus, start)
    # A stock sentence within a paragraph may well be the message, so it must be far commoner than a line on its own.
    may_begin = new_line | (corpus.weight[start] > 1) | (holders >= _COMMON * corpus.n_docs)
    recurs = (holders >= _FEWEST_DOCS) | (n_terms == 0)
    closing, depth = _closing_lines(recurs, corpus.tokens.gap[start] == PASSAGE, may_begin)
    if not len(closing):
        return corpus
    # Upper lines are judged first, so that one line of a signature cannot vouch for the next.
    mean_depth = np.bincount(line[closing], depth) / np.maximum(np.bincount(line[closing]), 1)
    closing = closing[np.lexsort((line[closing], mean_depth[line[closing]]))]
    first, end = start[closing], np.append(start, len(corpus.doc))[closing + 1]
    top = np.searchsorted(corpus.doc, corpus.doc[first])
    return _masked(corpus, line[closing], first, end, top, first)


def _without_opening(corpus: Corpus, start: Ints) -> Corpus:
    """Banners: long lines near the top, with more below, that a good part of the list has word for word."""
    opens = corpus.tokens.gap[start] == PASSAGE
    if opens.all():
        return corpus
    line, holders, n_terms = _recurring(corpus, start)
    common = holders >= max(_COMMON * corpus.n_docs, 2 * _FEWEST_DOCS)
    banner = np.flatnonzero(common & (n_terms >= _BANNER) & opens & ~np.append(opens[1:], True))
    if not len(banner):
        return corpus
    banner = banner[np.argsort(line[banner], kind="stable")]
    bottom = np.searchsorted(corpus.doc, corpus.doc[start[banner]], "right")
    return _masked(corpus, line[banner], start[banner], start[banner + 1], start[banner + 1], bottom)


def _masked(corpus: Corpus, line: Ints, *bounds: Ints) -> Corpus:
    share = spread(corpus.doc, corpus.term, corpus.n_stems) / corpus.n_docs
    start, end, top, bottom = (tokens.astype(np.int64) for tokens in bounds)
    return replace(
        corpus, term=_mask(corpus.term.copy(), share, line, start, end, top, bottom, corpus.weight[start] > 1)
    )


@compiled
def _digests(term: Ints, keys: Ints, start: Ints) -> tuple[Ints, Ints]:
    digest, n_terms = np.zeros(len(start), np.int64), np.zeros(len(start), np.int32)
    for line in range(len(start)):
        for t in term[start[line] : start[line + 1] if line + 1 < len(start) else len(term)]:
            digest[line] += keys[t] * (t >= 0)
            n_terms[line] += t >= 0
    return digest, n_terms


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
def _mask(
    term: Ints, share: Floats, line: Ints, start: Ints, end: Ints, top: Ints, bottom: Ints, in_title: Bools
) -> Ints:
    """Blank each line that no word from `top` to `bottom` foretells. Copies of a line are next to each other."""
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
            for token in range(top[copy], min(bottom[copy], top[copy] + _EVIDENCE)):
                t = term[token]
                if t >= 0 and last[t] != copy and share[t] < 0.7:
                    last[t] = copy
                    count[t] += 1
                    telling += 1
        foretold = stop - first < _FEWEST_DOCS or (telling < 2 * (stop - first) and not in_title[first])
        for copy in range(first, stop):
            for token in range(top[copy], min(bottom[copy], top[copy] + _EVIDENCE)):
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
