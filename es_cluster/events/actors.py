"""The people, firms and places that an event is about."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from es_cluster.arrays import Bools, Floats, Ints, after, before
from es_cluster.events.arrays import any_within, ranked, share, split_by
from es_cluster.events.reports import Reports
from es_cluster.events.salience import Salience
from es_cluster.events.tuning import Tuning
from es_cluster.text import lexicon, wordnet
from es_cluster.text.numbering import number, pair_ids
from es_cluster.text.spelling import Speller
from es_cluster.text.tokens import SPACE, UPPER

_CANDIDATES = 12
_MOST_ACTORS = 6
_LONGEST = 4  # tokens


class Actor(Struct, frozen=True, gc=False):
    name: str
    first: int  # token
    concepts: list[int]
    length: int  # in tokens
    place: bool
    firm: bool
    score: float


def find_actors(reports: Reports, event: Ints, speller: Speller, barred: Bools) -> list[list[Actor]]:
    """For each event, its actors, the main one first. `barred` tokens are in no actor."""
    corpus, tuning, n_events = reports.corpus, reports.tuning, int(event.max()) + 1
    first, last, weight, place = _candidates(reports, barred)
    kept = np.flatnonzero(event[corpus.doc[first]] >= 0)
    first, last, weight, place = first[kept], last[kept], weight[kept], place[kept]
    length, doc = last - first + 1, corpus.doc[first]
    concepts = reports.concept[np.minimum(first[:, None] + np.arange(_LONGEST), last[:, None])]
    item, _ = number(concepts.astype(np.int64) @ np.array([1, 1 << 20, 1 << 40, 0x9E3779B97F4A7C1]))
    weight *= reports.weight[first] * (tuning.far_down + tuning.at_top * reports.lead[first])
    score = Salience(event, doc, item).of(weight) * (1 - tuning.long_name * np.maximum(length - 2, 0))
    score *= np.where(share(item, _credits(reports, first, last)) > tuning.often, tuning.source, 1)

    # One use stands for each: "Brazil" rather than "Brazilian", and from running text.
    wording, _ = pair_ids(event[doc], corpus.stem[last])
    shouted = (corpus.tokens.case[first] == UPPER) | (corpus.weight[first] > 1)
    plainest = np.lexsort((shouted, -np.bincount(wording)[wording], reports.demonym[last]))
    chosen = plainest[pair_ids(event[doc[plainest]], item[plainest])[1]]
    chosen = chosen[ranked(event[doc[chosen]], score[chosen], _CANDIDATES)]
    owner, concepts = event[doc[chosen]], concepts[chosen]
    concepts = np.where(concepts < 0, concepts[:, -1:], concepts)
    place = ((share(item, place) > tuning.often) & ~reports.demonym[last])[chosen]
    firm = (share(item, after(reports.cues["legal form"])[last]) > 0)[chosen]
    first, length, score = first[chosen], length[chosen], score[chosen]
    first = np.where(length == 1, _homelands(reports, first), first)
    columns = first, concepts, length, place, firm, score
    candidates = [Actor("", *row) for row in zip(*(column.tolist() for column in columns), strict=True)]
    casts = [_distinct(own, tuning) for own in split_by(owner, candidates, n_events)]
    spans = np.array([(actor.first, actor.length) for cast in casts for actor in cast], int).reshape(-1, 2)
    written = iter(speller.write(*spans.T))
    return [_presentable([replace(actor, name=next(written)) for actor in cast]) for cast in casts]


def _candidates(reports: Reports, barred: Bools) -> tuple[Ints, Ints, Floats, Bools]:
    """Each mention whole, and the runs of uncommon words inside it: first and last tokens, weight, and if a place."""
    mentions = reports.mentions
    core = mentions.core
    same = mentions.mention == before(mentions.mention)
    goes_on = core & before(core) & same
    first, last = np.flatnonzero(core & ~goes_on), np.flatnonzero(core & ~after(goes_on))
    whole = mentions.mention[first]
    part = last - first < (mentions.last - mentions.first)[whole]
    alone = np.zeros(reports.corpus.n_stems, bool)
    alone[reports.corpus.stem[mentions.last[mentions.place]]] = True
    first, last, whole = first[part], last[part], whole[part]
    # "Sheriff Lee" and "Memphis Police" are known by their cores; "Little Rock" and "Humboldt Park" are not.
    wrapped = (reports.kind[mentions.first] == wordnet.PERSON) & ~core[mentions.first]
    wrapped[whole[alone[reports.corpus.stem[last]] & ~mentions.place[whole]]] = True
    slight = wrapped | mentions.region | ((mentions.first == mentions.last) & ~core[mentions.first])
    # A full name also counts for its surname, which is how the rest of the report will have it.
    surname = mentions.last[(mentions.first < mentions.last) & ~mentions.place]
    surname = surname[mentions.personal[surname] & core[surname]]
    tuning = reports.tuning
    weights = np.where(slight, tuning.slight, 1), np.where(wrapped[whole], 1, tuning.as_part), np.ones(len(surname))
    place = np.concatenate([mentions.place, alone[reports.corpus.stem[last]], np.zeros(len(surname), bool)])
    legal = reports.cues["legal form"]  # "Acme Co Ltd" is "Acme"
    bare = mentions.last - legal[mentions.last] - (legal[mentions.last] & legal[mentions.last - 1])
    first, last = np.concatenate([mentions.first, first, surname]), np.concatenate([bare, last, surname])
    kept = (first <= last) & (last - first < _LONGEST) & ~any_within(barred, first, last)
    return first[kept], last[kept], np.concatenate(weights)[kept], place[kept]


def _homelands(reports: Reports, at: Ints) -> Ints:
    """For "Iranians", a token that says "Iran", if any report has one."""
    mentions = reports.mentions
    places = mentions.first[mentions.place & (mentions.first == mentions.last) & ~reports.demonym[mentions.first]][::-1]
    token = np.full(len(reports.role) + 1, -1)
    token[reports.concept[places]] = places
    return np.where(reports.demonym[at] & (token[reports.concept[at]] >= 0), token[reports.concept[at]], at)


def _credits(reports: Reports, first: Ints, last: Ints) -> Bools:
    """Is it only a source, a ticker or a unit? "(AP)", "<TX>", "Example.com", "told Reuters", "0336 GMT"."""
    tokens, kind = reports.corpus.tokens, reports.corpus.kind[first - 1]
    opener = tokens.chars[tokens.start[first] - 1]
    bracketed = (opener == ord("(")) | ((opener == ord("<")) & (first == last))
    told = reports.cues["told"][first - 1]
    unit = lexicon.is_amount(kind) & (tokens.case[first] == UPPER)
    credit: Bools = bracketed | told | (unit & (tokens.gap[first] == SPACE)) | reports.cues["site"][last]
    return credit


def _distinct(candidates: list[Actor], tuning: Tuning) -> list[Actor]:
    """One name for each of an event's actors, of candidates that come best first."""
    cast: list[Actor] = []
    said: set[int] = set()
    for actor in candidates:
        if len(cast) == _MOST_ACTORS or actor.score < tuning.weakest * candidates[0].score:
            break
        if said.isdisjoint(actor.concepts):
            cast.append(_in_full(actor, candidates, tuning))
            said.update(cast[-1].concepts)
    return cast


def _in_full(actor: Actor, candidates: list[Actor], tuning: Tuning) -> Actor:
    """A name of one word gives way to a longer one: "Brown" to "Amari Brown", and "Acme" to a common "Acme Tools"."""
    if actor.length > 1 or actor.place:
        return actor
    for other in candidates:
        opens, closes = other.concepts[0] == actor.concepts[0], other.concepts[-1] == actor.concepts[0]
        if opens != closes and other.length < _LONGEST and (closes or other.score >= tuning.strong * actor.score):
            return replace(other, score=actor.score)
    return actor


def _presentable(actors: list[Actor]) -> list[Actor]:
    """Without words that the list mostly has in lower case, and demonyms that WordNet lacks, such as "Ecuadorean"."""
    places = [actor.name for actor in actors if actor.place and len(actor.name) > 4]
    return [
        actor
        for actor in actors
        if not actor.name.partition(" ")[0].islower()
        and (" " in actor.name or actor.name in places or not actor.name.startswith(tuple(places)))
    ]
