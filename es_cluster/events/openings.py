"""The wording at the head of each report, from which the words for what happened are drawn."""

import numpy as np

from es_cluster.compiled import Bools, Ints
from es_cluster.events.concepts import WORDING
from es_cluster.events.reading import Reading
from es_cluster.events.salience import Salience
from es_cluster.labels.spelling import Speller
from es_cluster.text import lexicon
from es_cluster.text.tokens import HYPHEN, LOWER, SPACE

LONGEST = 4  # tokens in a phrase
_OPENING = 0.25  # the least `lead` of a word that may name what happened


class Openings:
    """The arrays are by word, and `at` gives each one's token."""

    def __init__(self, reading: Reading, event: Ints, speller: Speller, barred: Bools, poor: Bools) -> None:
        """Only reports with an `event` are read. `barred` is by token, and `poor`, which marks vague words, by stem."""
        corpus, gap = reading.corpus, np.append(reading.corpus.tokens.gap, SPACE)
        head = np.flatnonzero((reading.lead >= _OPENING) & (event >= 0).take(corpus.doc))
        free, kind = ~barred[head], corpus.kind[head]
        wording = np.append(reading.role == WORDING, False).take(reading.concept[head])
        usable = wording & (reading.names.mention[head] < 0) & (kind == lexicon.WORD) & free
        self.at = at = head.compress(usable)
        self.doc, self.concept = corpus.doc[at], reading.concept[at]
        self.weight = reading.weight[at] * reading.lead[at]
        self.in_event = Salience(event, self.doc, self.concept)
        # Without WordNet, German's capitals show its nouns, and elsewhere any word may be one.
        foreign = ~corpus.english.take(self.doc) & ((corpus.language != "de") | (corpus.tokens.case[at] != LOWER))
        owned = reading.cues["possessive"][at - 1] & (reading.happening[at] > 0.5)  # "the seamen's strike"
        self.noun = reading.noun[at] | foreign | owned
        self.worth = np.where(poor.take(corpus.stem[at]) | (gap[at] == HYPHEN) | (gap[at + 1] == HYPHEN), 0.1, 1)
        self.follows = (np.diff(at, prepend=-2) == 1) & (gap[at] == SPACE)  # the word before it, in `at`
        # A phrase may span a short stop word, but no name, figure or punctuation.
        small = (kind == lexicon.STOP) & (corpus.tokens.end[head] - corpus.tokens.start[head] <= 4) & free
        self.clause = np.cumsum(~(small | usable) | (gap[head] > SPACE)).compress(usable)
        self._speller, self._english = speller, corpus.language == "en"

    def write(self, first: Ints, length: Ints) -> list[str]:
        """None of the words is a name, so in English all are in lower case, whatever a headline did."""
        written = self._speller.write(first, length)
        return list(map(str.lower, written)) if self._english else written
