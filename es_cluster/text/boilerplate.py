"""Finds signatures, footers, banners and site names: lines that recur whatever the rest of the document says."""

from dataclasses import replace

import numpy as np

from es_cluster.compiled import Ints, compiled, inlined
from es_cluster.text.corpus import Corpus, Text
from es_cluster.text.numbering import number, spread
from es_cluster.text.tokens import DASH, PASSAGE, SENTENCE

_FEWEST_DOCS = 3
_COMMON = 0.15  # of the documents
_BANNER = 4  # terms
_EVIDENCE = 60  # tokens that are read for what a line depends on

# Suspect lines are the rows of a table: the order of judging, which copies of a line share; its first token; its end.
_ORDER, _START, _END = range(3)


def without_boilerplate(corpus: Corpus) -> Corpus:
    """The corpus with no terms in its boilerplate."""
    tokens = corpus.tokens
    sentences, new_line, lines = _lines(corpus.text, tokens.chars, tokens.start)
    if len(sentences) <= 2 * _FEWEST_DOCS:
        return corpus
    text = corpus.text
    text = _masked(corpus, text, _closing_lines(text, corpus.keys, corpus.n_docs, sentences, new_line), below=False)
    if (text.gap.take(lines[:-1]) != PASSAGE).any():
        text = _masked(corpus, text, _banners(text, corpus.keys, corpus.n_docs, lines), below=True)
    return corpus if text is corpus.text else replace(corpus, term=text.term)


def _masked(corpus: Corpus, text: Text, suspects: Ints, *, below: bool) -> Text:
    if not len(suspects):
        return text
    suspects = suspects.take(suspects[:, _ORDER].argsort(kind="stable"), axis=0)
    df = spread(corpus.doc, text.term, corpus.n_stems)
    return text._replace(term=_mask(text, text.term.copy(), df, corpus.n_docs, suspects, below))


@compiled
def _lines(text: Text, chars: Ints, start: Ints) -> tuple[Ints, Ints, Ints]:
    """The tokens that begin a sentence or a part of a title, whether a line break comes before each, and those that
    begin a line. Both lists end with the number of tokens."""
    gap, weight = text.gap, text.weight
    sentences, n = np.empty(len(gap) + 1, np.int32), 0
    for token in range(len(gap)):
        sentences[n] = token
        n += (gap[token] >= SENTENCE) | ((gap[token] == DASH) & (weight[token] > 1))
    new_line, lines, m = np.empty(n, np.uint8), np.empty(n + 1, np.int32), 0
    for i in range(n):
        new_line[i], lines[m] = chars[start[sentences[i]] - 1] == 10, sentences[i]
        m += new_line[i] | (gap[sentences[i]] == PASSAGE)
    sentences[n] = lines[m] = len(gap)
    return sentences[: n + 1], new_line, lines[: m + 1]


@compiled
def _recurring(term: Ints, doc: Ints, keys: Ints, start: Ints) -> tuple[Ints, Ints, Ints]:
    """Each line's wording, as a number; in how many documents each wording stands; and each line's number of terms."""
    n = len(start) - 1
    digest, n_terms, owner = np.empty(n, np.int64), np.empty(n, np.int32), np.empty(n, np.int32)
    for line in range(n):
        total = count = 0
        for token in range(start[line], start[line + 1]):
            total, count = total + keys[term[token]] * (term[token] >= 0), count + (term[token] >= 0)
        digest[line], n_terms[line], owner[line] = total, count, doc[start[line]]
    wording, seen = number(digest)
    return wording, spread(owner, wording, len(seen)), n_terms


@compiled
def _closing_lines(text: Text, keys: Ints, n_docs: int, start: Ints, new_line: Ints) -> Ints:
    """The lines after which a passage has only lines that recur, its first line aside."""
    wording, holders, n_terms = _recurring(text.term, text.doc, keys, start)
    suspects = np.empty((len(wording), 3), np.int64)
    depth, copies = np.zeros(len(holders), np.int32), np.zeros(len(holders), np.int32)
    n = run = 0
    for line in range(len(wording) + 1):
        if line == len(wording) or text.gap[start[line]] == PASSAGE:
            for i in range(line - run, line):
                suspects[n, _ORDER], suspects[n, _START], suspects[n, _END] = wording[i], start[i], start[i + 1]
                depth[wording[i]] += i - (line - run)
                copies[wording[i]] += 1
                n += 1
            run = 0
        elif holders[wording[line]] < _FEWEST_DOCS and n_terms[line]:
            run = 0
        else:
            # A stock sentence within a paragraph may well be the message, so it must be far commoner than a line.
            run += (
                run > 0
                or new_line[line] > 0
                or text.weight[start[line]] > 1
                or holders[wording[line]] >= _COMMON * n_docs
            )
    for i in range(n):  # upper lines are judged first, so that one line of a signature cannot vouch for the next
        suspects[i, _ORDER] |= 1000 * depth[suspects[i, _ORDER]] // copies[suspects[i, _ORDER]] << 32
    return suspects[:n]


@compiled
def _banners(text: Text, keys: Ints, n_docs: int, start: Ints) -> Ints:
    """Long lines at the top, with more below, that a good part of the list has word for word."""
    suspects, n = np.empty((len(start), 3), np.int64), 0
    wording, holders, n_terms = _recurring(text.term, text.doc, keys, start)
    fewest = max(_COMMON * n_docs, 2 * _FEWEST_DOCS)
    for line in range(len(start) - 2):
        if text.gap[start[line]] == PASSAGE > text.gap[start[line + 1]]:
            suspects[n, _ORDER], suspects[n, _START], suspects[n, _END] = wording[line], start[line], start[line + 1]
            n += holders[wording[line]] >= fewest and n_terms[line] >= _BANNER
    return suspects[:n]


@inlined
def _evidence(doc: Ints, start: int, end: int, below: bool) -> tuple[int, int]:
    """The tokens that may foretell a line: those right below it, or else its document's first."""
    low, high = (end, end) if below else (0, start)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if doc[middle] < doc[start] else (low, middle)
    high = min(low + _EVIDENCE, len(doc) if below else start)
    while high > low and doc[high - 1] != doc[start]:
        high -= 1
    return low, high


@compiled
def _mask(text: Text, term: Ints, df: Ints, n_docs: int, suspects: Ints, below: bool) -> Ints:
    """Blank each line in `term` that no word near it foretells. Copies of a line are next to each other."""
    count, last, owner = np.zeros(len(df), np.int32), np.full(len(df), -1, np.int32), np.full(len(df), -1, np.int32)
    met, stop = np.empty(len(df) + 1, np.int32), 0
    while stop < len(suspects):
        first, own = stop, 0
        while stop < len(suspects) and suspects[stop, _ORDER] == suspects[first, _ORDER]:
            stop += 1
        for token in range(suspects[first, _START], suspects[first, _END]):
            if term[token] >= 0:
                owner[term[token]], own = first, own + 1
        if stop - first < _FEWEST_DOCS or not own:
            continue
        telling = n = 0
        for copy in range(first, stop):
            low, high = _evidence(text.doc, suspects[copy, _START], suspects[copy, _END], below)
            for token in range(low, high):
                t = term[token]
                fresh = (t >= 0) & (last[t] != copy) & (df[t] < 0.7 * n_docs)
                last[t], met[n] = copy if fresh else last[t], t
                n += fresh & (count[t] == 0)
                count[t] += fresh
                telling += fresh
        foretold = telling < 2 * (stop - first) and text.weight[suspects[first, _START]] <= 1
        for t in met[:n]:
            share = df[t] / n_docs
            foretold |= count[t] / (stop - first) - share >= (0.25 if owner[t] == first else 0.5) * (1 - share)
            count[t] = 0
        for copy in range(first, first if foretold else stop):
            for token in range(suspects[copy, _START], suspects[copy, _END]):
                term[token] = -1
    return term
