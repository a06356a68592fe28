"""The wording at the head of each report, from which the words for what happened are drawn."""

import numpy as np

from es_cluster.arrays import Bools, Ints
from es_cluster.events.concepts import WORDING
from es_cluster.events.reports import Reports
from es_cluster.events.salience import Salience
from es_cluster.text import lexicon
from es_cluster.text.spelling import Speller
from es_cluster.text.tokens import HYPHEN, LOWER, SPACE

LONGEST = 4  # tokens in a phrase
_SHORT_WORD = 4  # letters


class Openings:
    """The arrays are by word, and `at` gives each one's token."""

    def __init__(self, reports: Reports, event: Ints, speller: Speller, barred: Bools, poor: Bools) -> None:
        """Only reports with an `event` are read. `barred` is by token, and `poor`, which marks vague words, by stem."""
        corpus, gap = reports.corpus, np.append(reports.corpus.tokens.gap, SPACE)
        head = np.flatnonzero((reports.lead >= reports.tuning.in_opening) & (event >= 0).take(corpus.doc))
        free, kind = ~barred[head], corpus.kind[head]
        wording = np.append(reports.role == WORDING, False).take(reports.concept[head])
        usable = wording & (reports.mentions.mention[head] < 0) & (kind == lexicon.WORD) & free
        self.at = at = head.compress(usable)
        self.doc, self.concept = corpus.doc[at], reports.concept[at]
        self.weight = reports.weight[at] * reports.lead[at]
        self.in_event = Salience(event, self.doc, self.concept)
        # Without WordNet, German's capitals show its nouns, and elsewhere any word may be one.
        foreign = ~corpus.english.take(self.doc) & ((corpus.language != "de") | (corpus.tokens.case[at] != LOWER))
        owned = reports.cues["possessive"][at - 1] & (reports.happening[at] > 0.5)  # "the seamen's strike"
        self.noun = reports.noun[at] | foreign | owned
        hyphenated = (gap[at] == HYPHEN) | (gap[at + 1] == HYPHEN)
        self.worth = np.where(poor.take(corpus.stem[at]) | hyphenated, reports.tuning.poor_word, 1)
        self.follows = (np.diff(at, prepend=-2) == 1) & (gap[at] == SPACE)  # the word before it, in `at`
        # A phrase may span a short stop word, but no name, figure or punctuation.
        small = (kind == lexicon.STOP) & (corpus.tokens.end[head] - corpus.tokens.start[head] <= _SHORT_WORD) & free
        self.clause = np.cumsum(~(small | usable) | (gap[head] > SPACE)).compress(usable)
        self._speller, self._english = speller, corpus.language == "en"

    def write(self, first: Ints, length: Ints) -> list[str]:
        """None of the words is a name, so in English all are in lower case, whatever a headline did."""
        written = self._speller.write(first, length)
        return list(map(str.lower, written)) if self._english else written
