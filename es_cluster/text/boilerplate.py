"""Finds signatures, footers, banners and site names: lines that recur whatever the rest of the document says.

A line that recurs at the end of a text, or as a banner at its top, is a suspect. It is kept if it goes with some word
of the documents' own text, as a stock sentence about one problem does.
"""

from dataclasses import dataclass, replace

import numpy as np

from es_cluster.arrays import Bools, Ints, run_lengths
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number, pair_ids, ranges, spread
from es_cluster.text.tokens import DASH, PASSAGE, SENTENCE

_FEWEST_DOCS = 3  # that hold a line, for it to recur
_COMMON = 0.15  # of the documents; a banner, or a sentence inside a paragraph, must be this common
_BANNER = 4  # terms at the least
_EVIDENCE = 60  # tokens of a document's own text that are read
_FEWEST_TERMS = 2  # in those, on average; with fewer, the line may be all that the documents say
_EVERYWHERE = 0.7  # a term in this share of the documents goes with no line in particular
# A term goes with a line if it is missing this much less often there than in the list; less for a term of the line.
_GOES_WITH, _REPEATS = 0.5, 0.25


@dataclass(frozen=True)
class _Lines:
    """Sentences, and the parts of titles. The arrays are by line."""

    start: Ints  # token
    length: Ints
    n_terms: Ints
    wording: Ints  # a number that lines with the same terms share
    holders: Ints  # how many documents have its wording
    opens_passage: Bools
    opens_line: Bools  # does it follow a line break?


def without_boilerplate(corpus: Corpus) -> Corpus:
    """The corpus with no terms in its boilerplate."""
    if corpus.n_docs < _FEWEST_DOCS or not corpus.n_stems:
        return corpus
    lines = _lines(corpus)
    corpus = _without(corpus, lines, _closing(corpus, lines))
    return _without(corpus, lines, _banners(corpus, lines))


def _without(corpus: Corpus, lines: _Lines, suspect: Bools) -> Corpus:
    suspects = np.flatnonzero(suspect & (lines.n_terms > 0))
    suspects = suspects[np.bincount(lines.wording[suspects])[lines.wording[suspects]] >= _FEWEST_DOCS]
    if not len(suspects):
        return corpus
    term = corpus.term.copy()
    term[ranges(lines.start[suspects], lines.length[suspects])] = -1
    kept = suspects[_belong(corpus, lines, suspects, term)]
    at = ranges(lines.start[kept], lines.length[kept])
    term[at] = corpus.term[at]
    return replace(corpus, term=term)


def _lines(corpus: Corpus) -> _Lines:
    tokens = corpus.tokens
    start = np.flatnonzero((tokens.gap >= SENTENCE) | ((tokens.gap == DASH) & (corpus.weight > 1)))
    # One sum gives both a digest of a line's terms and, in its low 16 bits, their number.
    sums = np.add.reduceat(np.append(0, corpus.keys << 16 | 1).take(corpus.term + 1), start)
    wording, first = number(sums)
    holders = spread(corpus.doc.take(start), wording, len(first)).take(wording)
    after_break = tokens.chars.take(tokens.start.take(start) - 1) == ord("\n")
    length, opens_passage = run_lengths(start, len(corpus.doc)), tokens.gap.take(start) == PASSAGE
    return _Lines(start, length, sums & 0xFFFF, wording, holders, opens_passage, after_break | opens_passage)


def _closing(corpus: Corpus, lines: _Lines) -> Bools:
    """The lines from which a passage has only lines that recur. Its first line is never one."""
    position = np.arange(len(lines.start))
    own = lines.opens_passage | ((lines.holders < _FEWEST_DOCS) & (lines.n_terms > 0))
    last_own = np.maximum.accumulate(position * own)
    in_tail = np.maximum.reduceat(last_own, np.flatnonzero(lines.opens_passage))[lines.opens_passage.cumsum() - 1]
    # A stock sentence inside a paragraph may well be the message, so it must be far commoner than a line.
    may_begin = lines.opens_line | (corpus.weight.take(lines.start) > 1) | (lines.holders >= _COMMON * corpus.n_docs)
    closing: Bools = np.maximum.accumulate(position * may_begin) > in_tail
    return closing


def _banners(corpus: Corpus, lines: _Lines) -> Bools:
    """The sentences of a long first line, with more below it, that a good part of the list has word for word."""
    common = lines.holders >= max(_COMMON * corpus.n_docs, 2 * _FEWEST_DOCS)
    if not (common & lines.opens_passage).any():
        return np.zeros(len(common), bool)
    first = np.flatnonzero(lines.opens_line)
    banner: Bools = lines.opens_passage[first] & np.append(~lines.opens_passage[first[1:]], False)
    banner &= np.logical_and.reduceat(common, first) & (np.add.reduceat(lines.n_terms, first) >= _BANNER)
    return banner.repeat(np.diff(first, append=len(common)))


def _belong(corpus: Corpus, lines: _Lines, suspects: Ints, own_term: Ints) -> Bools:
    """By suspect: does its wording go with its documents' own text? `own_term` is by token, and -1 in any suspect."""
    start, length = lines.start[suspects], lines.length[suspects]
    wording, first = number(lines.wording[suspects].astype(np.int64))
    doc, copies = corpus.doc[start], np.bincount(wording)
    begin = np.where(lines.opens_passage[suspects], start + length, corpus.doc.searchsorted(doc))
    n_read = np.minimum(corpus.doc.searchsorted(doc, "right") - begin, _EVIDENCE)
    share = spread(corpus.doc, corpus.term, corpus.n_stems) / corpus.n_docs
    term = own_term.take(ranges(begin, n_read))
    (telling,) = np.append(False, share < _EVERYWHERE).take(term + 1).nonzero()
    copy, term = np.arange(len(suspects), dtype=np.int32).repeat(n_read).take(telling), term.take(telling)

    pair, seen = pair_ids(wording.take(copy), term)
    together, line, term = spread(copy, pair, len(seen)), wording.take(copy.take(seen)), term.take(seen)
    share = share.take(term)
    gain = (together / copies.take(line) - share) / (1 - share)
    belongs = np.bincount(line, together, len(copies)) < _FEWEST_TERMS * copies
    belongs &= corpus.weight[start[first]] <= 1
    belongs[line[gain >= _GOES_WITH]] = True
    if len(near := np.flatnonzero((gain >= _REPEATS) & ~belongs.take(line))):
        in_line = corpus.term[ranges(start[first], length[first])]
        said = set(zip(np.arange(len(first)).repeat(length[first]).tolist(), in_line.tolist(), strict=True))
        repeated = said.intersection(zip(line[near].tolist(), term[near].tolist(), strict=True))
        belongs[[own for own, _ in repeated]] = True
    return belongs.take(wording)
