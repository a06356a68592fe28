"""Finds each report's headline, apart from the tags around it: "Live Updates:", "- Channel 5 News"."""

import numpy as np

from es_cluster.arrays import Bools, Ints
from es_cluster.events.arrays import share
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import spread
from es_cluster.text.tokens import DASH, LOWER, PASSAGE, SENTENCE
from es_cluster.text.vocabulary import code_points

_LONGEST_BARE = 20  # tokens; a document of one sentence that is no longer is a headline, whatever its field
_LONGEST_AFFIX = 3


def read_titles(corpus: Corpus, named: Bools, happens: Bools) -> tuple[Bools, Bools, Bools]:
    """By token: is it in a headline? In a title but beside its headline? In a tag, which says nothing of the event?

    The headline is a title's longest part. Another part is a tag if its words recur, and mostly in such parts. A prefix
    with a name and a thing, as in "Tarnwick shooting:", is no tag. `happens` marks nouns such as "shooting".
    """
    tokens = corpus.tokens
    starts = np.flatnonzero(tokens.gap >= SENTENCE)
    bare = np.bincount(corpus.doc[starts], minlength=corpus.n_docs) == 1
    bare &= np.bincount(corpus.doc, minlength=corpus.n_docs) <= _LONGEST_BARE
    in_title = (corpus.weight > 1) | bare.take(corpus.doc)
    at = np.flatnonzero(in_title)
    part = np.cumsum((tokens.gap[at] == PASSAGE) | (tokens.gap[at] == DASH))
    length, longest = np.bincount(part)[part], np.zeros(tokens.passage[-1] + 1, np.int64)
    np.maximum.at(longest, tokens.passage[at], length)
    beside, (prefix, suffix) = length < longest[tokens.passage[at]], _affixes(corpus, at)

    part = 3 * part + prefix + 2 * suffix
    term = corpus.term[at] >= 0
    thing = term & ~named[at] & ((tokens.case[at] == LOWER) | happens[at])
    aside = beside | suffix | (prefix & ~((share(part, named[at]) > 0) & (share(part, thing) > 0)))
    stems = corpus.stem[at[aside]]
    tagging = 2 * np.bincount(stems, minlength=corpus.n_stems) > np.bincount(corpus.stem, minlength=corpus.n_stems)
    tagging &= spread(corpus.doc[at[aside]], stems, corpus.n_stems) > 1
    tag = aside & (2 * share(part, term & tagging[corpus.stem[at]]) >= share(part, term))

    marks = np.zeros((3, len(in_title)), bool)
    marks[:, at] = ~beside & ~tag, beside & (corpus.weight[at] > 1), tag
    return marks[0], marks[1], marks[2]


def _affixes(corpus: Corpus, at: Ints) -> tuple[Bools, Bools]:
    """Which of these tokens open a title as "Live:" and "[Video]" do? Which close it as "(Reuters)" does?"""
    tokens, place, passage = corpus.tokens, corpus.place[at], corpus.tokens.passage[at]
    n_titles, left = tokens.passage[-1] + 1, np.bincount(passage)[passage] - place - 1  # tokens after it
    opener, closer = tokens.chars[tokens.start[at] - 1], tokens.chars[tokens.end[at]]
    ends = np.isin(closer, code_points(":：]】")) & (place < _LONGEST_AFFIX) & (left > 0)
    begins = np.isin(opener, code_points("([（")) & (left < _LONGEST_AFFIX) & (place > 0)
    last, first = np.full(n_titles, -1), np.full(n_titles, len(at))
    last[passage[ends]], first[passage[begins]] = place[ends], place[begins]
    return place <= last[passage], place >= first[passage]
