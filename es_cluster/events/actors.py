"""The people, firms and places that an event is about."""

import numpy as np
from msgspec import Struct

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.events.arrays import after, any_within, before, ranked, share, split_by
from es_cluster.events.reading import Reading
from es_cluster.events.salience import Salience
from es_cluster.labels.spelling import Speller
from es_cluster.text import lexicon, wordnet
from es_cluster.text.numbering import number, pair_ids
from es_cluster.text.tokens import SPACE, UPPER

_CANDIDATES = 12
_MOST_ACTORS = 6
_LONGEST = 4  # tokens
_BY_LENGTH = np.array([0, 1, 1, 0.85, 0.6])
_AS_PART = 0.6  # what "Memphis Police" says for "Memphis"
_USUAL = 0.4  # of a first word's score: "Acme Tools" stands for "Acme", but not a rare "Acme Canada"
_FAINTEST = 0.2  # of the best actor's score


class Actor(Struct, frozen=True, gc=False):
    name: str
    concepts: list[int]
    place: bool
    firm: bool
    score: float


def find_actors(reading: Reading, event: Ints, speller: Speller, barred: Bools) -> list[list[Actor]]:
    """For each event, its actors, the main one first. `barred` tokens are in no actor."""
    corpus, n_events = reading.corpus, int(event.max()) + 1
    first, last, weight, place = _candidates(reading, barred)
    kept = np.flatnonzero(event[corpus.doc[first]] >= 0)
    first, last, weight, place = first[kept], last[kept], weight[kept], place[kept]
    length, doc = last - first + 1, corpus.doc[first]
    concepts = reading.concept[np.minimum(first[:, None] + np.arange(_LONGEST), last[:, None])]
    item, _ = number(concepts.astype(np.int64) @ np.array([1, 1 << 20, 1 << 40, 0x9E3779B97F4A7C1]))
    score = Salience(event, doc, item).of(weight * reading.weight[first] * (0.05 + 0.5 * reading.lead[first]))
    score *= _BY_LENGTH[length] * np.where(share(item, _credits(reading, first, last)) > 0.3, 0.15, 1)

    # One use stands for each: "Brazil" rather than "Brazilian", and from running text.
    wording, _ = pair_ids(event[doc], corpus.stem[last])
    shouted = (corpus.tokens.case[first] == UPPER) | (corpus.weight[first] > 1)
    plainest = np.lexsort((shouted, -np.bincount(wording)[wording], reading.demonym[last]))
    chosen = plainest[pair_ids(event[doc[plainest]], item[plainest])[1]]
    chosen = chosen[ranked(event[doc[chosen]], score[chosen], _CANDIDATES)]
    owner, concepts = event[doc[chosen]], concepts[chosen]
    concepts = np.where(concepts < 0, concepts[:, -1:], concepts)
    place = ((share(item, place) > 0.3) & ~reading.demonym[last])[chosen]
    firm = (share(item, after(reading.cues["legal form"])[last]) > 0)[chosen]
    first, length, score = first[chosen], length[chosen], score[chosen]
    first = np.where(length == 1, _homelands(reading, first), first)
    shown_as = _distinct(owner, concepts, length, place, score, len(reading.role))
    kept = np.flatnonzero(shown_as >= 0)
    shown = shown_as[kept]
    written = speller.write(first[shown], length[shown])
    actors = map(
        Actor, written, concepts[shown].tolist(), place[shown].tolist(), firm[shown].tolist(), score[kept].tolist()
    )
    return list(map(_presentable, split_by(owner[kept], list(actors), n_events)))


def _candidates(reading: Reading, barred: Bools) -> tuple[Ints, Ints, Floats, Bools]:
    """Each mention whole, and the runs of uncommon words inside it: first and last tokens, weight, and if a place."""
    names = reading.names
    core = names.core
    same = names.mention == before(names.mention)
    goes_on = core & before(core) & same
    first, last = np.flatnonzero(core & ~goes_on), np.flatnonzero(core & ~after(goes_on))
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
    legal = reading.cues["legal form"]
    bare = names.last - legal[names.last] - (legal[names.last] & legal[names.last - 1])  # "Acme Co Ltd" is "Acme"
    first, last = np.concatenate([names.first, first, surname]), np.concatenate([bare, last, surname])
    kept = (first <= last) & (last - first < _LONGEST) & ~any_within(barred, first, last)
    return first[kept], last[kept], np.concatenate(weights)[kept], place[kept]


def _homelands(reading: Reading, at: Ints) -> Ints:
    """For "Iranians", a token that says "Iran", if any report has one."""
    names = reading.names
    places = names.first[names.place & (names.first == names.last) & ~reading.demonym[names.first]][::-1]
    token = np.full(len(reading.role) + 1, -1)
    token[reading.concept[places]] = places
    return np.where(reading.demonym[at] & (token[reading.concept[at]] >= 0), token[reading.concept[at]], at)


def _credits(reading: Reading, first: Ints, last: Ints) -> Bools:
    """Is it only a source, a ticker or a unit? "(AP)", "<TX>", "Example.com", "told Reuters", "0336 GMT"."""
    tokens, kind = reading.corpus.tokens, reading.corpus.kind[first - 1]
    opener = tokens.chars[tokens.start[first] - 1]
    bracketed = (opener == ord("(")) | ((opener == ord("<")) & (first == last))
    told = reading.cues["told"][first - 1]
    unit = ((kind == lexicon.NUMBER) | (kind == lexicon.FIGURE)) & (tokens.case[first] == UPPER)
    credit: Bools = bracketed | told | (unit & (tokens.gap[first] == SPACE)) | reading.cues["site"][last]
    return credit


@compiled
def _distinct(event: Ints, concepts: Ints, length: Ints, place: Bools, score: Floats, n_concepts: int) -> Ints:
    """One name for each actor: by candidate, the one that it is shown as, or -1. They come by event, best first.

    "Brown" is said most, and "Amari Brown" is shown.
    """
    shown_as, said_in = np.full(len(event), -1), np.full(n_concepts + 1, -1)
    best = n_shown = 0
    for i in range(len(event)):
        if event[i] != event[best]:
            best, n_shown = i, 0
        new = n_shown < _MOST_ACTORS and score[i] >= _FAINTEST * score[best]
        for token in range(_LONGEST):
            new &= said_in[concepts[i, token]] != event[i]
        if new:
            shown_as[i], n_shown, other = i, n_shown + 1, best
            while length[i] == 1 and not place[i] and shown_as[i] == i and other < len(event):
                if event[other] != event[i]:
                    break
                opens, closes = concepts[other, 0] == concepts[i, 0], concepts[other, -1] == concepts[i, 0]
                if opens != closes and length[other] <= 3 and (closes or score[other] >= _USUAL * score[i]):
                    shown_as[i] = other
                other += 1
            for token in range(_LONGEST):
                said_in[concepts[shown_as[i], token]] = event[i]
    return shown_as


def _presentable(actors: list[Actor]) -> list[Actor]:
    """Without words that the list mostly has in lower case, and demonyms that WordNet lacks, such as "Ecuadorean"."""
    places = [actor.name for actor in actors if actor.place and len(actor.name) > 4]
    return [
        actor
        for actor in actors
        if not actor.name.partition(" ")[0].islower()
        and (" " in actor.name or actor.name in places or not actor.name.startswith(tuple(places)))
    ]
