"""The headline that best tells what a group of reports says, for where a word or two would say too little."""

import re

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints, after, before
from es_cluster.events.arrays import any_within, best_of
from es_cluster.events.reports import Reports
from es_cluster.events.salience import Salience, novelty
from es_cluster.text import lexicon, wordnet
from es_cluster.text.numbering import pair_ids, ranges
from es_cluster.text.spelling import Speller
from es_cluster.text.tokens import CAPITAL, SENTENCE, SPACE

_SHORTEST, _SHORT, _LONGEST = 5, 9, 14  # tokens: a headline past `_SHORT` is cut if it can be, but never under
_MOST_CHARACTERS = 300
_TICKER = re.compile(r" ?<[\w.]{1,8}(>|$)| \([A-Z]{1,4}\)|[<>]")
_LETTER = re.compile(r"(?<![\w'’.-])[b-z](?![\w'’])")  # as in "P and O"
_OPENERS, _CLOSERS = frozenset("$€£<([\"'‘“"), frozenset("%>)]\"'’”")


def find_headlines(
    reports: Reports, event: Ints, stage: Ints, speller: Speller, barred: Bools
) -> tuple[list[str], list[str]]:
    """By event and by stage; empty where no report has one that is short enough and free of `barred` tokens.

    An event's says most of what all its reports open with, and a stage's most of what is new in it.
    """
    corpus, tuning = reports.corpus, reports.tuning
    first, last = _spans(reports)
    fit = (first >= 0) & ~any_within(barred, first, last)
    opening = (reports.lead >= tuning.in_first_sentence) & (reports.concept >= 0)
    at = np.flatnonzero(opening & (event >= 0).take(corpus.doc))
    doc, concept, weight = corpus.doc[at], reports.concept[at], reports.weight[at] * reports.lead[at]
    said = np.flatnonzero(fit.take(doc) & (at >= first.take(doc)) & (at <= last.take(doc)))
    said = said[pair_ids(doc[said], concept[said])[1]]

    acts = np.bincount(doc[said], reports.verb[at[said]], corpus.n_docs) > 0
    form = np.where(acts, 1, tuning.no_action) / np.sqrt(last - first + _SHORTEST)

    def choose(group: Ints, value: Floats) -> Ints:
        score = np.bincount(doc[said], value[said] ** 2, corpus.n_docs) * form
        return best_of(group, score, group.max() + 1)

    in_event = Salience(event, doc, concept)
    of_events = choose(event, in_event.of(weight))
    of_stages = choose(stage, np.sqrt(novelty(Salience(stage, doc, concept), in_event, weight, tuning.retold)))
    docs = np.union1d(of_events, of_stages)
    docs = docs[docs >= 0]
    written = dict(zip(docs.tolist(), _write(reports, speller, first[docs], last[docs]), strict=True)) | {-1: ""}
    return [written[doc] for doc in of_events.tolist()], [written[doc] for doc in of_stages.tolist()]


def _spans(reports: Reports) -> tuple[Ints, Ints]:
    """By document: the first and last token of its headline, or -1. A long one loses its closing phrases."""
    corpus, tokens = reports.corpus, reports.corpus.tokens
    at = np.flatnonzero(reports.headline)
    doc = corpus.doc[at]
    first, last = np.full((2, corpus.n_docs), -1)
    first[doc[::-1]] = at[::-1]
    own = tokens.passage[at] == tokens.passage[first[doc]]
    at, doc = at[own], doc[own]
    last[doc] = at
    length, thing = at - first[doc] + 1, reports.noun[at] | (reports.mentions.mention[at] >= 0)
    comma = (tokens.chars[tokens.end[at]] == ord(",")) | (tokens.chars[tokens.end[at]] == ord(";"))
    phrase = thing & after(reports.cues["preposition"][at] & (tokens.gap[at] == SPACE))
    clause = comma & ~after(comma | (reports.mentions.mention[at] >= 0))  # not in a list
    ends = (phrase | clause) & ~before(comma) & ~before(comma, 2)
    ends &= (length >= _SHORTEST) & (last - first >= _SHORT)[doc]
    last[doc[ends][::-1]] = at[ends][::-1]
    last[doc[ends & (length <= _SHORT)]] = at[ends & (length <= _SHORT)]
    first[(last - first >= _LONGEST) | (tokens.end[last] - tokens.start[first] > _MOST_CHARACTERS)] = -1
    return first, np.where(first < 0, -1, last)


def _write(reports: Reports, speller: Speller, first: Ints, last: Ints) -> list[str]:
    """Each headline as it stands, without tickers. One in capitals is put in the case of running text."""
    tokens, text = reports.corpus.tokens, reports.corpus.tokens.text
    spans = list(zip(tokens.start[first].tolist(), tokens.end[last].tolist(), strict=True))
    written = [text[start:end] for start, end in spans]
    shouted = [number for number, headline in enumerate(written) if _is_shouted(headline)]
    length = (last - first + 1)[shouted]
    at = ranges(first[shouted], length)
    words = iter(_calm(reports, speller, at))
    for number in shouted:
        starts, ends = (offsets[first[number] : last[number] + 1].tolist() for offsets in (tokens.start, tokens.end))
        between = [text[end:start] for end, start in zip(ends, [*starts[1:], ends[-1]], strict=True)]
        headline = _LETTER.sub(lambda letter: letter[0].upper(), "".join([next(words) + gap for gap in between]))
        written[number] = headline[:1].upper() + headline[1:]
    for number, (start, end) in enumerate(spans):
        opener, closer = text[start - 1] * (text[start - 1] in _OPENERS), text[end] * (text[end] in _CLOSERS)
        written[number] = " ".join(_TICKER.sub("", opener + written[number] + closer).split())
    return written


def _is_shouted(headline: str) -> bool:
    return sum(map(str.isupper, headline)) > 3 * sum(map(str.islower, headline))


def _calm(reports: Reports, speller: Speller, at: Ints) -> list[str]:
    """These words of headlines in capitals, in lower case unless they are names, dates or codes."""
    corpus, tokens, cues = reports.corpus, reports.corpus.tokens, reports.cues
    named = (reports.mentions.mention[at] >= 0) & (corpus.term[at] >= 0)
    named_uses = np.bincount(corpus.stem.compress(reports.mentions.mention >= 0), minlength=corpus.n_stems)
    usually = (2 * named_uses > np.bincount(corpus.stem, minlength=corpus.n_stems))[corpus.stem[at]]
    kind = corpus.kind[at]
    as_it_is = (kind == lexicon.CODE) | (kind == lexicon.FIGURE) | ((kind == lexicon.STOP) & usually)  # "A330", "US"
    entry = tokens.vocabulary.look_up(wordnet.look_up, tokens.numbers[tokens.word[at]])
    proper = (entry["name"] > 0) & ~entry["common"]
    capital = ((kind == lexicon.WORD) & (proper | _in_a_name(reports, at))) | cues["weekday"][at] | cues["month"][at]
    words = [
        tokens.text[start:end] for start, end in zip(tokens.start[at].tolist(), tokens.end[at].tolist(), strict=True)
    ]
    calm = [word if keep else word.lower() for word, keep in zip(words, as_it_is.tolist(), strict=True)]
    raised = np.flatnonzero((named | capital) & ~as_it_is)
    for i, usual in zip(raised.tolist(), speller.words(at[raised]), strict=True):
        spelt = usual + calm[i][len(usual) :] if calm[i].startswith(usual.lower()) else calm[i]  # with its "'s"
        calm[i] = spelt.capitalize() if spelt.islower() else spelt
    return calm


def _in_a_name(reports: Reports, at: Ints) -> Bools:
    """Does running text mostly give capitals to it and its neighbour, as to "National Semiconductor"?"""
    tokens, wanted = reports.corpus.tokens, np.zeros(len(reports.corpus.tokens.numbers), bool)
    wanted[tokens.word[at]] = True
    running = wanted.take(tokens.word) & (reports.weight <= 1) & (tokens.gap < SENTENCE)
    second = np.flatnonzero(running & before(running) & (tokens.gap == SPACE))
    seconds = np.concatenate([second, at, np.minimum(at + 1, len(running) - 1)])
    ids, first = pair_ids(tokens.word[seconds - 1], tokens.word[seconds])
    capitals = (tokens.case[second - 1] == CAPITAL) & (tokens.case[second] == CAPITAL)
    usually = np.bincount(ids[: len(second)], capitals - 0.5, len(first)) > 0
    with_last, with_next = usually[ids[len(second) :]].reshape(2, -1)
    known: Bools = with_last | with_next
    return known
