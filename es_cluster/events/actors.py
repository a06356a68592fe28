"""The people, firms and places that an event is about."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.events.names import share
from es_cluster.events.reading import Reading
from es_cluster.events.salience import pair_ids, ranked, salience
from es_cluster.labels.spelling import Speller
from es_cluster.text import lexicon, wordnet
from es_cluster.text.numbering import number
from es_cluster.text.tokens import SPACE, UPPER

_CANDIDATES = 12
_MOST_ACTORS = 6
_LONGEST = 4  # tokens
_BY_LENGTH = np.array([0, 1, 1, 0.85, 0.6])
_AS_PART = 0.6  # what "Memphis Police" says for "Memphis"
_FAINTEST = 0.2  # of the best actor's score


class Actor(NamedTuple):
    name: str
    concepts: frozenset[int]
    place: bool
    score: float


class _Use(NamedTuple):
    """An actor that is not yet spelt."""

    first: int  # token
    length: int
    concepts: frozenset[int]
    place: bool
    score: float


def find_actors(reading: Reading, event: Ints, speller: Speller, barred: Bools) -> list[list[Actor]]:
    """For each event, its actors, the main one first. `barred` tokens are in no actor."""
    corpus, n_events = reading.corpus, int(event.max()) + 1
    first, last, weight, place = _candidates(reading, barred)
    kept = event[corpus.doc[first]] >= 0
    first, last, weight, place = first[kept], last[kept], weight[kept], place[kept]
    length, doc = last - first + 1, corpus.doc[first]
    concepts = reading.concept[np.minimum(first[:, None] + np.arange(_LONGEST), last[:, None])]
    item, _ = number(concepts.astype(np.int64) @ np.array([1, 1 << 20, 1 << 40, 0x9E3779B97F4A7C1]))
    score = salience(event, doc, item, weight * reading.weight[first] * (0.05 + 0.5 * reading.lead[first]))
    score *= _BY_LENGTH[length] * np.where(share(item, _credits(reading, first, last)) > 0.3, 0.15, 1)

    # One use stands for each: "Brazil" rather than "Brazilian", and from running text.
    wording, _ = pair_ids(event[doc], corpus.stem[last])
    shouted = (corpus.tokens.case[first] == UPPER) | (corpus.weight[first] > 1)
    plainest = np.lexsort((shouted, -np.bincount(wording)[wording], reading.demonym[last]))
    chosen = plainest[pair_ids(event[doc[plainest]], item[plainest])[1]]
    rows = [chosen[row].tolist() for row in ranked(event[doc[chosen]], score[chosen], n_events, _CANDIDATES)]
    shown = np.array([i for row in rows for i in row], np.int64)
    uses = map(
        _Use,
        first[shown].tolist(),
        length[shown].tolist(),
        map(frozenset, np.where(concepts < 0, concepts[:, -1:], concepts)[shown].tolist()),
        ((share(item, place) > 0.3) & ~reading.demonym[last])[shown].tolist(),
        score[shown].tolist(),
    )
    casts = [_distinct(list(islice(uses, len(row)))) for row in rows]
    spans = np.array([(use.first, use.length) for cast in casts for use in cast], np.int64).reshape(-1, 2)
    written = iter(speller.write(spans[:, 0], spans[:, 1]))
    return [_presentable([Actor(next(written), use.concepts, use.place, use.score) for use in cast]) for cast in casts]


def _candidates(reading: Reading, barred: Bools) -> tuple[Ints, Ints, Floats, Bools]:
    """Each mention whole, and the runs of uncommon words inside it: first and last tokens, weight, and if a place."""
    names = reading.names
    core = names.core
    same = names.mention == np.roll(names.mention, 1)
    goes_on = core & np.roll(core, 1) & same
    first, last = np.flatnonzero(core & ~goes_on), np.flatnonzero(core & ~np.roll(goes_on, -1))
    whole = names.mention[first]
    part = last - first < (names.last - names.first)[whole]
    alone = np.zeros(reading.corpus.n_stems, bool)
    alone[reading.corpus.stem[names.last[names.place]]] = True
    first, last, whole = first[part], last[part], whole[part]
    # "Sheriff Lee" and "Memphis Police" are known by their cores; "Little Rock" and "Humboldt Park" are not.
    wrapped = (reading.kind[names.first] == wordnet.PERSON) & ~core[names.first]
    wrapped[whole[alone[reading.corpus.stem[last]] & ~names.place[whole]]] = True
    slight = wrapped | names.region | ((names.first == names.last) & ~core[names.first])
    # A full name also counts for its surname, which is how the rest of the report will have it.
    surname = names.last[(names.first < names.last) & names.personal[names.last] & core[names.last] & ~names.place]
    weights = np.where(slight, 0.3, 1), np.where(wrapped[whole], 1, _AS_PART), np.ones(len(surname))
    place = np.concatenate([names.place, alone[reading.corpus.stem[last]], np.zeros(len(surname), bool)])
    first, last = np.concatenate([names.first, first, surname]), np.concatenate([names.last, last, surname])
    bars = np.concatenate([[0], np.cumsum(barred)])
    kept = (last - first < _LONGEST) & (bars[last + 1] == bars[first])
    return first[kept], last[kept], np.concatenate(weights)[kept], place[kept]


def _credits(reading: Reading, first: Ints, last: Ints) -> Bools:
    """Is it only a source or a unit? "(AP)", "Example.com", "told Reuters", "0336 GMT"."""
    tokens = reading.corpus.tokens
    bracketed = tokens.chars[tokens.start[first] - 1] == ord("(")
    told = reading.cues["told"][first - 1]
    unit = np.isin(reading.corpus.kind[first - 1], (lexicon.NUMBER, lexicon.FIGURE)) & (tokens.case[first] == UPPER)
    credit: Bools = bracketed | told | (unit & (tokens.gap[first] == SPACE)) | reading.cues["site"][last]
    return credit


def _distinct(uses: list[_Use]) -> list[_Use]:
    """One name for each actor. "Brown" is said most, and "Amari Brown" is shown."""
    kept: list[_Use] = []
    said: set[int] = set()
    for use in uses:
        if len(kept) == _MOST_ACTORS or use.score < _FAINTEST * uses[0].score:
            break
        if said.isdisjoint(use.concepts):
            if use.length == 1 and not use.place:
                fuller = (other for other in uses if use.concepts < other.concepts and other.length <= 3)
                use = next(fuller, use)._replace(score=use.score)
            kept.append(use)
            said |= use.concepts
    return kept


def _presentable(actors: list[Actor]) -> list[Actor]:
    """Without words that the list mostly has in lower case, and demonyms that WordNet lacks, such as "Ecuadorean"."""
    places = [actor.name for actor in actors if actor.place and len(actor.name) > 4]
    return [
        actor
        for actor in actors
        if not actor.name.partition(" ")[0].islower()
        and (" " in actor.name or actor.name in places or not actor.name.startswith(tuple(places)))
    ]
