"""What happened, in a word or two."""

from typing import NamedTuple

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints, after, before
from es_cluster.events.arrays import best_of, share
from es_cluster.events.concepts import WORDING
from es_cluster.events.openings import LONGEST, Openings
from es_cluster.events.reports import Reports
from es_cluster.events.salience import Salience
from es_cluster.text import wordnet
from es_cluster.text.numbering import pair_ids
from es_cluster.text.tokens import LOWER, SPACE

_TIE = 0.01  # chooses among the uses of one word


class Kind(NamedTuple):
    words: str  # "shooting", "seamen's strike", "dies"; empty if none would do
    sure: bool = False  # does it name a happening that the reports are plainly about?
    subject: int | None = None  # for a verb, the concept of the name before it, or -1


def find_kinds(
    reports: Reports, words: Openings, event: Ints, size: Ints, early: Bools, barred: Bools, query: str, stems: Ints
) -> list[Kind]:
    """For each event, what it is. The query's own words are the best, if the event's reports open with them.

    `size` counts the event's reports, and copies as one. The `early` documents count most: a story is named
    after how it began, not after the trial.
    """
    corpus, at, n_events = reports.corpus, words.at, int(event.max()) + 1
    if not len(at):
        return [Kind("")] * n_events
    tuning = reports.tuning
    weight = words.weight * np.where(early, 1, tuning.later_stage).take(words.doc)
    asked = reports.asked.take(words.concept)
    about = words.in_event.of(weight) * words.worth
    # "Strike" is mostly a verb, but not in a list that was found by it; and there "shot" says "shooting".
    model = _as_nouns(reports, barred, query, stems).take(words.concept)
    noun = words.noun | ((model >= 0) & (corpus.stem[at] == corpus.stem[model]))
    plain_noun, sort, plural = reports.noun[at], reports.kind[at], reports.cues["plural"][at]
    modifies = after(words.follows & plain_noun)  # as in "strike price"
    as_head = words.in_event.of(weight * noun * np.where(modifies, tuning.poor_edge, 1))
    happening = np.where(corpus.english.take(words.doc), reports.happening[at], 1)
    asked &= (happening > 0) | ~noun  # "oil" is what a story is about, and never what happened
    wanted = np.where(sort == wordnet.PERSON, tuning.verb, tuning.asked_word)
    score = np.sqrt(about * as_head * words.worth) * noun * np.maximum(tuning.any_noun + happening, asked * wanted)
    score = np.where(model >= 0, tuning.asked_happening * about, score)
    # With no good noun, a verb that follows a name will do: "Ann Lee dies", "Acme recalls toys".
    verb = reports.verb[at] & (model < 0) & (reports.mentions.mention[at - 1] >= 0) & (corpus.tokens.gap[at] == SPACE)
    verb &= (plural & ~reports.cues["possessive"][at]) | reports.cues["past"][at]  # as "dies" and "died" are
    verbs, end = np.flatnonzero(verb), at.copy()
    end[verbs] = _objects(words, verbs, plain_noun, about, tuning.companion)
    as_verb = np.where(asked, tuning.asked_word, tuning.verb) * np.where(end > at, 1, tuning.no_action)
    score = np.where(verb, as_verb * about, score)

    modifier = before(about * (plain_noun | asked) * (sort != wordnet.TIME) * (model < 0))
    # "Seamen's strike" and "bank strike" are kinds of strike; "boy shooting" is a clause.
    joined = np.flatnonzero(words.follows & noun & before((sort != wordnet.PERSON) | plural))
    pair, together = pair_ids(words.concept[joined - 1], words.concept[joined])[0], np.zeros(len(at))
    together[joined] = Salience(event, words.doc[joined], pair).of(weight[joined])
    compound = (together > 0) & (modifier >= tuning.companion * about) & (together >= tuning.together * about)
    # In a list that was found by "ferry", "ferry disaster" says more than "ferry".
    says_more = compound & before(asked) & (happening > before(happening))
    score = np.where(says_more, np.maximum(score, before(score)) * (1 + together), score)
    word = corpus.tokens.word[at]
    usual = before(np.bincount(word).take(word) / np.bincount(words.concept).take(words.concept))  # not "seaman's"
    score *= 1 + _TIE * (compound * (1 + usual) + weight)
    best = best_of(event.take(words.doc), score, n_events)

    first = np.where(compound[best], at[best] - 1, np.where(model[best] >= 0, model[best], at[best]))
    written = words.write(first, np.where(verb, end - at + 1, 1 + compound)[best])
    happens = (noun & ~verb & (happening > 0.5))[best]
    sure = _sure(reports, words, best, size, model[best] >= 0, (asked | says_more)[best], (end > at)[best], happens)
    subjects = reports.concept[at[best] - 1].astype(object)
    subjects[~verb[best]] = None
    kinds = map(Kind, written, sure.tolist(), subjects.tolist())
    quoted = _quoted(reports, words, event, barred, query)
    return [quoted.get(number, kind if best[number] >= 0 else Kind("")) for number, kind in enumerate(kinds)]


def _sure(
    reports: Reports, words: Openings, best: Ints, size: Ints, asked_happening: Bools, asked: Bools, clause: Bools,
    happens: Bools,
) -> Bools:  # fmt: skip
    """For each event: would its `best` word say what happened better than a headline does?"""
    tuning = reports.tuning
    concept, about = words.concept[best], (words.in_event.of(words.weight) * words.worth)[best]
    headlined = words.in_event.of(reports.headline[words.at] * 1e6)[best] > 0.49  # by half of its reports
    recurring = np.bincount(concept)[concept] >= tuning.story  # it names several events
    # A lone report's headline is better than any word that it lacks, and no one headline tells a long story.
    sure: Bools = headlined & (asked_happening | ((asked | clause) & (words.in_event.size[best] > 1)))
    sure |= (size > 1) & (about >= tuning.prominent) & asked_happening
    sure |= (size >= tuning.many) & (about >= tuning.faint) & (asked_happening | asked)
    # Other nouns are often as empty as "result" or "planning", unless the list is one of incidents.
    if 2 * np.count_nonzero(asked_happening) > len(best):
        sure |= happens & (size > 1) & (headlined | (recurring & (about >= tuning.prominent)))
    sure |= happens & ((headlined & (size >= tuning.several)) | ((size >= tuning.many) & (about >= tuning.central)))
    return sure


def _objects(words: Openings, verbs: Ints, noun: Bools, about: Floats, least: float) -> Ints:
    """For each verb, the token of the last of the next few nouns that the event is as much about; or else its own."""
    to = np.minimum(verbs[:, None] + np.arange(LONGEST), len(words.at) - 1)
    own = to[:, :1]
    near = (words.clause[to] == words.clause[own]) & (words.at[to] - words.at[own] < LONGEST)
    end: Ints = words.at[np.where(near & noun[to] & (about[to] >= least * about[own]), to, own).max(1)]
    return end


def _as_nouns(reports: Reports, barred: Bools, query: str, stems: Ints) -> Ints:
    """By concept: if one of the query's `stems` names a happening, a token that shows it as a noun; else -1."""
    corpus, chosen = reports.corpus, np.zeros(reports.corpus.n_stems, bool)
    chosen[stems] = True
    at = np.flatnonzero(chosen.take(corpus.stem) & ~barred & (reports.concept >= 0))
    at = at[reports.role[reports.concept[at]] == WORDING]
    word, foreign = corpus.tokens.word[at], ~corpus.english[corpus.doc[at]]
    as_noun = np.bincount(word, reports.noun[at] | foreign)[word]
    usual = (as_noun >= reports.tuning.as_noun * np.bincount(word)[word]) | reports.cues["gerund"][at]
    forms, typed = np.unique(word), query.lower().split()
    spelt = corpus.tokens.vocabulary.spell(corpus.tokens.numbers[forms])
    own = np.array([form in typed for form in spelt], bool)[forms.searchsorted(word)]
    order = np.lexsort((corpus.tokens.case[at] == LOWER, as_noun, own & reports.cues["gerund"][at]))
    happens = reports.happening[at] > reports.tuning.happening
    thing = share(corpus.stem[at], reports.noun[at] & ~happens) > 0.5  # a plant is no planting
    kept = foreign | (happens & usual & ~thing)
    shown = np.full(len(reports.role), -1)
    shown[reports.concept[at[order[kept[order]]]]] = at[order[kept[order]]]  # the last written is the best
    return shown


def _quoted(reports: Reports, words: Openings, event: Ints, barred: Bools, query: str) -> dict[int, Kind]:
    """The events that most reports call by the query's very phrase: "hit and run", "school shooting"."""
    corpus = reports.corpus
    if query.isalpha() and query.isascii():  # one word
        return {}
    (at,) = corpus.occurrences([query])
    plain = (np.append(reports.role, WORDING)[reports.concept[at]] == WORDING) & ~barred[at]
    at = at[plain.all(1) & (event[corpus.doc[at[:, 0]]] >= 0) & (1 < at.shape[1] <= LONGEST)]
    if not len(at):
        return {}
    holders = np.bincount(event[np.unique(corpus.doc[at[:, 0]])], minlength=event.max() + 1)
    form, first = pair_ids(corpus.tokens.word[at[:, 0]], corpus.tokens.word[at[:, -1]])
    (written,) = words.write(at[first[[np.bincount(form).argmax()]], 0], np.array([at.shape[1]]))
    kind = Kind(written, True, -1 if reports.verb[at[:, 0]].mean() > 0.5 else None)
    return dict.fromkeys(np.flatnonzero(2 * holders >= np.bincount(event[event >= 0])).tolist(), kind)
