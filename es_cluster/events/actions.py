"""What happened, in a word or two: a noun for an event, and the news of each of its stages."""

from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.events.arrays import after, before, best_of, pair_ids
from es_cluster.events.concepts import WORDING
from es_cluster.events.headlines import headlines
from es_cluster.events.reading import Reading
from es_cluster.events.salience import Salience
from es_cluster.labels.spelling import Speller
from es_cluster.text import lexicon, wordnet
from es_cluster.text.tokens import HYPHEN, LOWER, SPACE

_OPENING = 0.25  # the least `lead` of a word that may name what happened
_LONGEST = 4  # tokens
_PROMINENT = 0.3  # a salience; the headlines of half the reports give more
_RECURRING = 3  # events of a list that one noun must name, to be known for a kind of event
# How well a word says what happened, next to a noun such as "explosion":
_ASKED_HAPPENING, _ASKED_NOUN, _ASKED_PERSON, _VERB = 1.5, 0.9, 0.5, 0.6


class Kind(NamedTuple):
    words: str  # "shooting", "seamen's strike", "dies"; empty if none would do
    sure: bool = False  # is it the query's word, the headlines', or that of several events?
    subject: int | None = None  # for a verb, the concept of the name before it, or -1


class Actions:
    """Holds the words at the head of each report, for any grouping of the reports."""

    def __init__(self, reading: Reading, event: Ints, speller: Speller, barred: Bools, vague: Bools) -> None:
        """`barred` is by token, and `vague` by stem."""
        corpus = reading.corpus
        wording = (np.append(reading.role, -1)[reading.concept] == WORDING) & (reading.names.mention < 0)
        usable = wording & (corpus.kind == lexicon.WORD) & ~barred & (event >= 0)[corpus.doc]
        at = np.flatnonzero(usable & (reading.lead >= _OPENING))
        self._reading, self._event, self._speller, self._barred, self._at = reading, event, speller, barred, at
        self._doc, self._concept = corpus.doc[at], reading.concept[at]
        self._weight = reading.weight[at] * reading.lead[at]
        self._salience = Salience(event, self._doc, self._concept)
        # Without WordNet, German's capitals show its nouns, and elsewhere any word may be one.
        foreign = ~corpus.english[self._doc] & ((corpus.language != "de") | (corpus.tokens.case[at] != LOWER))
        owned = reading.cues["possessive"][at - 1] & (reading.happening[at] > 0.5)  # "the seamen's strike"
        self._noun = reading.noun[at] | foreign | owned
        gap = np.append(corpus.tokens.gap, SPACE)
        self._worth = np.where(vague[corpus.stem[at]] | (gap[at] == HYPHEN) | (gap[at + 1] == HYPHEN), 0.1, 1)
        self._follows = (np.diff(at, prepend=-2) == 1) & (gap[at] == SPACE)  # the word before it, in `at`
        # A phrase may span a short stop word, but no name, figure or punctuation.
        small = (corpus.kind == lexicon.STOP) & (corpus.tokens.end - corpus.tokens.start <= 4) & ~barred
        small[at] = True
        self._clause = np.cumsum(~small | (corpus.tokens.gap > SPACE))[at]

    def kinds(self, query: str, early: Bools) -> list[Kind]:
        """For each event, what it is. The query's own words are the best, if the event's reports open with them.

        The `early` documents count most: a story is named after how it began, not after the trial.
        """
        reading, corpus, at, event = self._reading, self._reading.corpus, self._at, self._event
        if not len(at):
            return [Kind("")] * (event.max() + 1)
        weight = self._weight * np.where(early[self._doc], 1, 0.25)
        about = self._salience.of(weight) * self._worth
        stems = corpus.find(query)
        asked = reading.asked[self._concept]
        # "Strike" is mostly a verb, but not in a list that was found by it; and there "shot" says "shooting".
        model = self._as_nouns(stems)[self._concept]
        noun = self._noun | ((model >= 0) & (corpus.stem[at] == corpus.stem[model]))
        modifies = after(self._follows & reading.noun[at])  # as in "strike price"
        as_head = self._salience.of(weight * noun * np.where(modifies, 0.3, 1))
        happening = np.where(corpus.english[self._doc], 0.15 + reading.happening[at], 1)
        wanted = np.where(reading.kind[at] == wordnet.PERSON, _ASKED_PERSON, _ASKED_NOUN)
        score = np.sqrt(about * as_head * self._worth) * noun * np.maximum(happening, asked * wanted)
        score = np.where(model >= 0, _ASKED_HAPPENING * about, score)
        # With no good noun, a verb that follows a name will do: "Ann Lee dies", "Acme recalls toys".
        verb = reading.verb[at] & (model < 0) & (reading.names.mention[at - 1] >= 0) & (corpus.tokens.gap[at] == SPACE)
        verb &= reading.cues["plural"][at] | reading.cues["past"][at]  # as "dies" and "died" are
        end = self._objects(about)
        score = np.where(verb, np.where(asked, _ASKED_NOUN, _VERB) * np.where(end > at, 1, 0.7) * about, score)

        modifier = before(about * reading.noun[at] * (reading.kind[at] != wordnet.TIME) * (model < 0))
        pair, _ = pair_ids(before(self._concept), self._concept)
        together = Salience(event, self._doc, pair).of(weight * self._follows * noun)
        compound = self._follows & noun & (modifier >= 0.6 * about) & (together >= 0.08 * about)
        # "Seamen's strike" and "bank strike" are kinds of strike; "boy shooting" is a clause.
        compound &= before((reading.kind[at] != wordnet.PERSON) | reading.cues["plural"][at])
        best = self._best(event, score * (1 + 0.2 * compound * modifier * together + 0.01 * weight))
        alone = np.where(model[best] >= 0, model[best], at[best])
        length = np.where(verb, end - at + 1, 1 + compound)[best]
        words = self._write(best, np.where(compound[best], at[best] - 1, alone), length)
        subjects = [int(reading.concept[at[i] - 1]) if verb[i] else None for i in best.tolist()]
        happens, word = noun & ~verb & (happening > 0.65), self._concept[best]
        sure = (self._headlined() & ((verb & (end > at)) | happens | asked))[best]
        sure |= ((model >= 0) & (about >= _PROMINENT))[best]
        sure |= happens[best] & (np.bincount(word)[word] >= _RECURRING)
        quoted = self._quoted(query)
        return [
            quoted.get(number, Kind(*kind))
            for number, kind in enumerate(zip(words, sure.tolist(), subjects, strict=True))
        ]

    def _headlined(self) -> Bools:
        """For each word: is its concept in the headlines of two or more of its event's reports, and at least half?"""
        titled = (self._reading.weight[self._at] > 1) * 1e6
        share = self._salience.of(titled)
        headlined: Bools = (share > 0.49) & (share * self._salience.size > 1.9)
        return headlined

    def _objects(self, about: Floats) -> Ints:
        """For each word, the last of the next few nouns that the event is as much about; or else the word itself."""
        at, end = self._at, self._at
        for ahead in range(1, _LONGEST):
            to = np.minimum(np.arange(len(at)) + ahead, len(at) - 1)
            near = (self._clause[to] == self._clause) & (at[to] - at < _LONGEST)
            end = np.where(near & self._reading.noun[at[to]] & (about[to] >= 0.7 * about), at[to], end)
        return end

    def _as_nouns(self, stems: Ints) -> Ints:
        """By concept: if one of `stems` names a happening, a token that shows it as a noun; else -1."""
        reading, corpus = self._reading, self._reading.corpus
        at = np.flatnonzero(np.isin(corpus.stem, stems) & ~self._barred & (reading.concept >= 0))
        at = at[reading.role[reading.concept[at]] == WORDING]
        word, foreign = corpus.tokens.word[at], ~corpus.english[corpus.doc[at]]
        as_noun = np.bincount(word, reading.noun[at] | foreign)[word]
        usual = (as_noun >= 0.15 * np.bincount(word)[word]) | reading.cues["gerund"][at]
        order = np.lexsort((corpus.tokens.case[at] == LOWER, as_noun))
        kept = foreign | ((reading.happening[at] > 0.4) & usual)
        shown = np.full(len(reading.role), -1)
        shown[reading.concept[at[order[kept[order]]]]] = at[order[kept[order]]]  # the last written is the best
        return shown

    def _quoted(self, query: str) -> dict[int, Kind]:
        """The events that most reports call by the query's very phrase: "hit and run", "school shooting"."""
        reading, corpus, event = self._reading, self._reading.corpus, self._event
        (at,) = corpus.occurrences([query])
        plain = (np.append(reading.role, WORDING)[reading.concept[at]] == WORDING) & ~self._barred[at]
        at = at[plain.all(1) & (event[corpus.doc[at[:, 0]]] >= 0) & (1 < at.shape[1] <= _LONGEST)]
        holders = np.bincount(event[np.unique(corpus.doc[at[:, 0]])], minlength=event.max() + 1)
        if not len(at):
            return {}
        _, usual, uses = np.unique(corpus.tokens.word[at], return_index=True, return_counts=True, axis=0)
        first = at[usual[[uses.argmax()]], 0]
        kind = Kind(
            self._write(first, first, np.array([at.shape[1]]))[0],
            True,
            -1 if reading.verb[at[:, 0]].mean() > 0.5 else None,
        )
        return dict.fromkeys(np.flatnonzero(2 * holders >= np.bincount(event[event >= 0])).tolist(), kind)

    def news(self, stage: Ints) -> list[str]:
        """For each stage, the few words that its reports open with and the event's others do not: "strike ends"."""
        reading, corpus, at = self._reading, self._reading.corpus, self._at
        if not len(at):
            return [""] * (stage.max() + 1)
        in_stage = Salience(stage, self._doc, self._concept)
        own = in_stage.of(self._weight)
        everywhere = self._salience.of(self._weight)
        size, total = in_stage.size, self._salience.size
        elsewhere = (everywhere * total - own * size) / np.maximum(total - size, 1)
        noun, verb = self._noun, reading.verb[at]
        acts = verb | (reading.happening[at] > 0.5)
        value = np.maximum(own - elsewhere, 0.3 * own) * np.where(acts, 1, 0.7) * self._worth

        # A phrase neither begins nor ends inside a run of nouns.
        compound = self._follows & noun & before(noun)
        opens = np.where(compound | (corpus.tokens.gap[at] == HYPHEN), 0.5, 1) * np.where(noun, 1, 0.8)
        closes = np.where(after(self._follows & noun), 0.4, 1) * np.where(noun | verb, 1, 0.3)
        sums, action = np.cumsum(value), np.cumsum(acts)
        score, first = np.zeros(len(at)), at.copy()
        for back in range(_LONGEST):
            begin = np.maximum(np.arange(len(at)) - back, 0)
            length = at - at[begin] + 1
            fits = (self._clause[begin] == self._clause) & (length <= _LONGEST)
            phrase = (sums - sums[begin] + value[begin]) / length**0.6 * opens[begin] * closes * fits
            phrase *= np.where(action > action[begin] - acts[begin], 1, 0.7)
            first, score = np.where(phrase > score, at[begin], first), np.maximum(phrase, score)
        best = self._best(stage, score * np.sqrt(self._weight))
        length = at[best] - first[best] + 1
        labels = self._write(best, first[best], length)
        # What one report says, or one bare verb, is better left in the words of a headline.
        thin = np.flatnonzero((best >= 0) & ((size[best] == 1) | ((length == 1) & ~noun[best])))
        written = headlines(reading, self._speller, self._barred, self._doc[best[thin]])
        for number, headline in zip(thin.tolist(), written, strict=True):
            labels[number] = headline or labels[number]
        return labels

    def _best(self, group: Ints, score: Floats) -> Ints:
        """Each group's best position in `at`, or -1."""
        return best_of(group[self._doc], score, int(group.max()) + 1)

    def _write(self, best: Ints, first: Ints, length: Ints) -> list[str]:
        """None of the words is a name, so in English all are in lower case, whatever a headline did."""
        written = self._speller.write(first, length)
        english = self._reading.corpus.language == "en"
        return ["" if at < 0 else text.lower() if english else text for at, text in zip(best, written, strict=True)]
