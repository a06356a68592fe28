"""The headline that best tells what a group of reports says, for where a word or two would say too little."""

import re
from collections.abc import Iterator

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.events.arrays import after, any_within, before, best_of
from es_cluster.events.reading import Reading
from es_cluster.events.salience import Salience, novelty
from es_cluster.labels.spelling import Speller
from es_cluster.text import lexicon
from es_cluster.text.numbering import pair_ids
from es_cluster.text.tokens import CAPITAL, LOWER, SENTENCE, SPACE

_SHORTEST, _SHORT, _LONGEST = 5, 9, 14  # tokens: a headline past `_SHORT` is cut if it can be, but never under
_MOST_CHARACTERS = 300
_NO_VERB = 0.6  # "Talking point: Acme" says less than its words promise
_FIRST_SENTENCE = 0.6  # a `lead`
_TICKER = re.compile(r" ?<[\w.]{1,8}(>|$)| \([A-Z]{1,4}\)|[<>]")
_LETTER = re.compile(r"(?<![\w'’.-])[b-z](?![\w'’])")  # as in "P and O"
_OPENERS, _CLOSERS = frozenset("$€£<(\"'‘“"), frozenset("%>)\"'’”")


def find_headlines(
    reading: Reading, event: Ints, stage: Ints, speller: Speller, barred: Bools
) -> tuple[list[str], list[str]]:
    """By event and by stage; empty where no report has one that is short enough and free of `barred` tokens.

    An event's says most of what all its reports open with, and a stage's most of what is new in it.
    """
    corpus = reading.corpus
    first, last = _spans(reading)
    fit = (first >= 0) & ~any_within(barred, first, last)
    at = np.flatnonzero((reading.lead >= _FIRST_SENTENCE) & (reading.concept >= 0) & (event >= 0).take(corpus.doc))
    doc, concept, weight = corpus.doc[at], reading.concept[at], reading.weight[at] * reading.lead[at]
    said = np.flatnonzero(fit.take(doc) & (at >= first.take(doc)) & (at <= last.take(doc)))
    said = said[pair_ids(doc[said], concept[said])[1]]

    acts = np.bincount(doc[said], reading.verb[at[said]], corpus.n_docs) > 0
    form = np.where(acts, 1, _NO_VERB) / np.sqrt(last - first + _SHORTEST)

    def choose(group: Ints, value: Floats) -> Ints:
        score = np.bincount(doc[said], value[said] ** 2, corpus.n_docs) * form
        return best_of(group, score, group.max() + 1)

    in_event = Salience(event, doc, concept)
    of_events = choose(event, in_event.of(weight))
    of_stages = choose(stage, np.sqrt(novelty(Salience(stage, doc, concept), in_event, weight)))
    docs = np.union1d(of_events, of_stages)
    docs = docs[docs >= 0]
    written = dict(zip(docs.tolist(), _write(reading, speller, first[docs], last[docs]), strict=True)) | {-1: ""}
    return [written[doc] for doc in of_events.tolist()], [written[doc] for doc in of_stages.tolist()]


def _spans(reading: Reading) -> tuple[Ints, Ints]:
    """By document: the first and last token of its headline, or -1. A long one loses its closing phrases."""
    corpus, tokens = reading.corpus, reading.corpus.tokens
    at = np.flatnonzero(reading.weight > 1)
    doc = corpus.doc[at]
    first, last = np.full((2, corpus.n_docs), -1)
    first[doc[::-1]] = at[::-1]
    own = tokens.passage[at] == tokens.passage[first[doc]]
    at, doc = at[own], doc[own]
    last[doc] = at
    length, thing = at - first[doc] + 1, reading.noun[at] | (reading.names.mention[at] >= 0)
    comma = (tokens.chars[tokens.end[at]] == ord(",")) | (tokens.chars[tokens.end[at]] == ord(";"))
    phrase = thing & after(reading.cues["preposition"][at] & (tokens.gap[at] == SPACE))
    clause = comma & ~after(comma | (reading.names.mention[at] >= 0))  # not in a list
    ends = (phrase | clause) & ~before(comma) & ~before(comma, 2)
    ends &= (length >= _SHORTEST) & (last - first >= _SHORT)[doc]
    last[doc[ends][::-1]] = at[ends][::-1]
    last[doc[ends & (length <= _SHORT)]] = at[ends & (length <= _SHORT)]
    first[(last - first >= _LONGEST) | (tokens.end[last] - tokens.start[first] > _MOST_CHARACTERS)] = -1
    return first, np.where(first < 0, -1, last)


def _write(reading: Reading, speller: Speller, first: Ints, last: Ints) -> list[str]:
    tokens, written = reading.corpus.tokens, []
    text = tokens.text
    capitals = _capitals(reading, speller, first, last)
    token, offset, spelt = next(capitals, (-1, 0, ""))
    spans = zip(first.tolist(), last.tolist(), tokens.start[first].tolist(), tokens.end[last].tolist(), strict=True)
    for low, high, start, end in spans:
        start, end = start - (text[start - 1] in _OPENERS), end + (text[end] in _CLOSERS)
        headline, done = text[start:end], start
        parts: list[str] = []
        while low <= token <= high:
            parts += text[done:offset].lower(), spelt
            done = offset + len(spelt)
            token, offset, spelt = next(capitals, (-1, 0, ""))
        words = headline.split()
        if shouted := headline.isupper() or sum(map(str.isupper, words)) > 0.75 * len(words):
            headline = "".join(parts) + text[done:end].lower()
            headline = _LETTER.sub(lambda letter: letter[0].upper(), headline)
        headline = " ".join(_TICKER.sub("", headline).split()).encode(errors="replace").decode()  # no lone surrogate
        written.append(headline[:1].upper() + headline[1:] if shouted else headline)
    return written


def _capitals(reading: Reading, speller: Speller, first: Ints, last: Ints) -> Iterator[tuple[int, int, str]]:
    """The words of these headlines that keep a capital if the rest is put in lower case: token, offset, spelling."""
    corpus, tokens, names, cues = reading.corpus, reading.corpus.tokens, reading.names, reading.cues
    inside = first[:, None] + np.arange(_LONGEST)
    at = inside[inside <= last[:, None]]
    at = at[tokens.case[at] != LOWER]
    kind, named = corpus.kind[at], names.mention[at] >= 0
    named_uses = np.bincount(corpus.stem.compress(names.mention >= 0), minlength=corpus.n_stems)
    usually = (2 * named_uses > np.bincount(corpus.stem, minlength=corpus.n_stems))[corpus.stem[at]]
    upper = (kind == lexicon.CODE) | (kind == lexicon.FIGURE) | ((kind == lexicon.STOP) & usually)  # "A330", "US"
    raised = (kind == lexicon.WORD) & (reading.proper[at] | _in_a_name(reading, at))
    titled = names.paired[at] | ((cues["weekday"][at] | cues["month"][at]) & ~named)
    kept = np.flatnonzero(named | upper | raised | titled)
    at = at[kept]
    rows = at.tolist(), tokens.start[at].tolist(), speller.words(at)
    for token, start, word, as_is, title, capital in zip(
        *rows, upper[kept].tolist(), titled[kept].tolist(), raised[kept].tolist(), strict=True
    ):
        yield (
            token,
            start,
            word.capitalize() if title or (capital and word.islower()) else word.upper() if as_is else word,
        )


def _in_a_name(reading: Reading, at: Ints) -> Bools:
    """Does running text mostly give capitals to it and its neighbour, as to "National Semiconductor"?"""
    tokens, wanted = reading.corpus.tokens, np.zeros(len(reading.corpus.tokens.numbers), bool)
    wanted[tokens.word[at]] = True
    running = wanted.take(tokens.word) & (reading.weight <= 1) & (tokens.gap < SENTENCE)
    second = np.flatnonzero(running & before(running) & (tokens.gap == SPACE))
    seconds = np.concatenate([second, at, np.minimum(at + 1, len(running) - 1)])
    ids, first = pair_ids(tokens.word[seconds - 1], tokens.word[seconds])
    capitals = (tokens.case[second - 1] == CAPITAL) & (tokens.case[second] == CAPITAL)
    usually = np.bincount(ids[: len(second)], capitals - 0.5, len(first)) > 0
    with_last, with_next = usually[ids[len(second) :]].reshape(2, -1)
    known: Bools = with_last | with_next
    return known
