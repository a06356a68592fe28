"""What happened, in a word or two."""

from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.events.arrays import after, before, best_of, share
from es_cluster.events.concepts import WORDING
from es_cluster.events.openings import LONGEST, Openings
from es_cluster.events.reading import Reading
from es_cluster.events.salience import Salience
from es_cluster.text import wordnet
from es_cluster.text.numbering import pair_ids
from es_cluster.text.tokens import LOWER, SPACE

_FAINT, _PROMINENT, _CENTRAL = 0.12, 0.2, 0.3  # saliences; the headlines of half the reports give about 0.35
_SEVERAL, _LONG_STORY = 4, 10  # reports
_RECURRING = 3  # events of a list that one noun must name, to be known for a kind of event
# How well a word says what happened, next to a noun such as "explosion":
_ASKED_HAPPENING, _ASKED_NOUN, _ASKED_PERSON, _VERB = 1.5, 0.9, 0.5, 0.6


class Kind(NamedTuple):
    words: str  # "shooting", "seamen's strike", "dies"; empty if none would do
    sure: bool = False  # does it name a happening that the reports are plainly about?
    subject: int | None = None  # for a verb, the concept of the name before it, or -1


def find_kinds(
    reading: Reading, words: Openings, event: Ints, size: Ints, early: Bools, barred: Bools, query: str, stems: Ints
) -> list[Kind]:
    """For each event, what it is. The query's own words are the best, if the event's reports open with them.

    `size` counts the event's reports, and copies as one. The `early` documents count most: a story is named
    after how it began, not after the trial.
    """
    corpus, at, n_events = reading.corpus, words.at, int(event.max()) + 1
    if not len(at):
        return [Kind("")] * n_events
    weight, asked = words.weight * np.where(early, 1, 0.25).take(words.doc), reading.asked.take(words.concept)
    about = words.in_event.of(weight) * words.worth
    # "Strike" is mostly a verb, but not in a list that was found by it; and there "shot" says "shooting".
    model = _as_nouns(reading, barred, query, stems).take(words.concept)
    noun = words.noun | ((model >= 0) & (corpus.stem[at] == corpus.stem[model]))
    plain_noun, sort, plural = reading.noun[at], reading.kind[at], reading.cues["plural"][at]
    modifies = after(words.follows & plain_noun)  # as in "strike price"
    as_head = words.in_event.of(weight * noun * np.where(modifies, 0.3, 1))
    happening = np.where(corpus.english.take(words.doc), 0.15 + reading.happening[at], 1)
    asked &= (happening > 0.2) | ~noun  # "oil" is what a story is about, and never what happened
    wanted = np.where(sort == wordnet.PERSON, _ASKED_PERSON, _ASKED_NOUN)
    score = np.sqrt(about * as_head * words.worth) * noun * np.maximum(happening, asked * wanted)
    score = np.where(model >= 0, _ASKED_HAPPENING * about, score)
    # With no good noun, a verb that follows a name will do: "Ann Lee dies", "Acme recalls toys".
    verb = reading.verb[at] & (model < 0) & (reading.names.mention[at - 1] >= 0) & (corpus.tokens.gap[at] == SPACE)
    verb &= plural | reading.cues["past"][at]  # as "dies" and "died" are
    verbs, end = np.flatnonzero(verb), at.copy()
    end[verbs] = _objects(words, verbs, plain_noun, about)
    score = np.where(verb, np.where(asked, _ASKED_NOUN, _VERB) * np.where(end > at, 1, 0.7) * about, score)

    modifier = before(about * plain_noun * (sort != wordnet.TIME) * (model < 0))
    # "Seamen's strike" and "bank strike" are kinds of strike; "boy shooting" is a clause.
    joined = np.flatnonzero(words.follows & noun & before((sort != wordnet.PERSON) | plural))
    pair, together = pair_ids(words.concept[joined - 1], words.concept[joined])[0], np.zeros(len(at))
    together[joined] = Salience(event, words.doc[joined], pair).of(weight[joined])
    compound = (together > 0) & (modifier >= 0.6 * about) & (together >= 0.08 * about)
    word = corpus.tokens.word[at]
    usual = before(np.bincount(word).take(word) / np.bincount(words.concept).take(words.concept))  # not "seaman's"
    score *= 1 + compound * (0.2 * modifier * together + 0.01 * usual) + 0.01 * weight
    best = best_of(event.take(words.doc), score, n_events)

    first = np.where(compound[best], at[best] - 1, np.where(model[best] >= 0, model[best], at[best]))
    written = words.write(first, np.where(verb, end - at + 1, 1 + compound)[best])
    happens = (noun & ~verb & (happening > 0.65))[best]
    sure = _sure(reading, words, best, size, model[best] >= 0, asked[best], (end > at)[best], happens)
    subjects = reading.concept[at[best] - 1].astype(object)
    subjects[~verb[best]] = None
    kinds = map(Kind, written, sure.tolist(), subjects.tolist())
    quoted = _quoted(reading, words, event, barred, query)
    return [quoted.get(number, kind if best[number] >= 0 else Kind("")) for number, kind in enumerate(kinds)]


def _sure(
    reading: Reading, words: Openings, best: Ints, size: Ints, asked_happening: Bools, asked: Bools, clause: Bools,
    happens: Bools,
) -> Bools:  # fmt: skip
    """For each event: would its `best` word say what happened better than a headline does?"""
    concept, about = words.concept[best], (words.in_event.of(words.weight) * words.worth)[best]
    headlined = words.in_event.of((reading.weight[words.at] > 1) * 1e6)[best] > 0.49  # by half of its reports
    recurring = np.bincount(concept)[concept] >= _RECURRING
    # A lone report's headline is better than any word that it lacks, and no one headline tells a long story.
    sure: Bools = headlined & (asked_happening | ((asked | clause) & (words.in_event.size[best] > 1)))
    sure |= (size > 1) & (about >= _PROMINENT) & asked_happening
    sure |= (size >= _LONG_STORY) & (about >= _FAINT) & (asked_happening | asked)
    # Other nouns are often as empty as "result" or "planning", unless the list is one of incidents.
    if 2 * np.count_nonzero(asked_happening) > len(best):
        sure |= happens & (size > 1) & (headlined | (recurring & (about >= _PROMINENT)))
    sure |= happens & ((headlined & (size >= _SEVERAL)) | ((size >= _LONG_STORY) & (about >= _CENTRAL)))
    return sure


def _objects(words: Openings, verbs: Ints, noun: Bools, about: Floats) -> Ints:
    """For each verb, the token of the last of the next few nouns that the event is as much about; or else its own."""
    to = np.minimum(verbs[:, None] + np.arange(LONGEST), len(words.at) - 1)
    own = to[:, :1]
    near = (words.clause[to] == words.clause[own]) & (words.at[to] - words.at[own] < LONGEST)
    end: Ints = words.at[np.where(near & noun[to] & (about[to] >= 0.7 * about[own]), to, own).max(1)]
    return end


def _as_nouns(reading: Reading, barred: Bools, query: str, stems: Ints) -> Ints:
    """By concept: if one of the query's `stems` names a happening, a token that shows it as a noun; else -1."""
    corpus, chosen = reading.corpus, np.zeros(reading.corpus.n_stems, bool)
    chosen[stems] = True
    at = np.flatnonzero(chosen.take(corpus.stem) & ~barred & (reading.concept >= 0))
    at = at[reading.role[reading.concept[at]] == WORDING]
    word, foreign = corpus.tokens.word[at], ~corpus.english[corpus.doc[at]]
    as_noun = np.bincount(word, reading.noun[at] | foreign)[word]
    usual = (as_noun >= 0.15 * np.bincount(word)[word]) | reading.cues["gerund"][at]
    forms, typed = np.unique(word), query.lower().split()
    spelt = corpus.tokens.vocabulary.spell(corpus.tokens.numbers[forms])
    own = np.array([form in typed for form in spelt], bool)[forms.searchsorted(word)]
    order = np.lexsort((corpus.tokens.case[at] == LOWER, as_noun, own & reading.cues["gerund"][at]))
    thing = share(corpus.stem[at], reading.noun[at] & (reading.happening[at] <= 0.4)) > 0.6  # a plant is no planting
    kept = foreign | ((reading.happening[at] > 0.4) & usual & ~thing)
    shown = np.full(len(reading.role), -1)
    shown[reading.concept[at[order[kept[order]]]]] = at[order[kept[order]]]  # the last written is the best
    return shown


def _quoted(reading: Reading, words: Openings, event: Ints, barred: Bools, query: str) -> dict[int, Kind]:
    """The events that most reports call by the query's very phrase: "hit and run", "school shooting"."""
    corpus = reading.corpus
    if query.isalpha() and query.isascii():  # one word
        return {}
    (at,) = corpus.occurrences([query])
    plain = (np.append(reading.role, WORDING)[reading.concept[at]] == WORDING) & ~barred[at]
    at = at[plain.all(1) & (event[corpus.doc[at[:, 0]]] >= 0) & (1 < at.shape[1] <= LONGEST)]
    if not len(at):
        return {}
    holders = np.bincount(event[np.unique(corpus.doc[at[:, 0]])], minlength=event.max() + 1)
    form, first = pair_ids(corpus.tokens.word[at[:, 0]], corpus.tokens.word[at[:, -1]])
    (written,) = words.write(at[first[[np.bincount(form).argmax()]], 0], np.array([at.shape[1]]))
    kind = Kind(written, True, -1 if reading.verb[at[:, 0]].mean() > 0.5 else None)
    return dict.fromkeys(np.flatnonzero(2 * holders >= np.bincount(event[event >= 0])).tolist(), kind)
