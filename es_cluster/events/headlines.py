"""A report's own headline, for where a few words of it would say too little."""

import re

import numpy as np

from es_cluster.compiled import Bools, Ints
from es_cluster.events.arrays import any_within
from es_cluster.events.reading import Reading
from es_cluster.labels.spelling import Speller

_LONGEST = 14  # tokens
_TICKER = re.compile(r" <[^<>]*>?")
_OPENERS, _CLOSERS = frozenset("$€£<(\"'‘“"), frozenset("%>)\"'’”")


def headlines(reading: Reading, speller: Speller, barred: Bools, docs: Ints) -> list[str]:
    """Empty for a report that has none, or one that is too long or holds a `barred` token."""
    corpus, tokens = reading.corpus, reading.corpus.tokens
    at = np.append(np.flatnonzero(reading.weight > 1), len(corpus.doc) - 1)
    low, high = (np.searchsorted(corpus.doc[at[:-1]], docs, side) for side in ("left", "right"))
    first, last = at[low], at[high - 1]
    fit = (high > low) & (last - first < _LONGEST) & ~any_within(barred, first, last)
    fit &= tokens.passage[first] == tokens.passage[last]

    inside = first[fit, None] + np.arange(_LONGEST)
    named = np.unique(inside[inside <= last[fit, None]])
    named = named[reading.names.mention[named] >= 0]
    spelt = dict(zip(named.tolist(), speller.write(named, np.ones_like(named)), strict=True))

    def write(first: int, last: int) -> str:
        start, end = int(tokens.start[first]), int(tokens.end[last])
        start, end = start - (tokens.text[start - 1] in _OPENERS), end + (tokens.text[end] in _CLOSERS)
        text = tokens.text[start:end]
        if text.isupper():  # only names keep their capitals
            letters = list(text.lower())
            for token in filter(spelt.__contains__, range(first, last + 1)):
                offset = tokens.start[token] - start
                letters[offset : offset + len(spelt[token])] = spelt[token]
            text = letters[0].upper() + "".join(letters[1:])
        return " ".join(_TICKER.sub("", text).split())

    return [write(a, b) if ok else "" for a, b, ok in zip(first.tolist(), last.tolist(), fit.tolist(), strict=True)]
