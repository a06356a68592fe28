"""Sums clusters up as topics: a few centres each, and how near to one a document must be."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from es_cluster.arrays import Floats, Ints, top_k
from es_cluster.documents import Document
from es_cluster.options import ClusterOptions
from es_cluster.saved.file import Centre, Space
from es_cluster.saved.reading import Counted
from es_cluster.saved.sample import shortened
from es_cluster.saved.tuning import Tuning
from es_cluster.text.boilerplate import without_boilerplate
from es_cluster.text.corpus import analyse
from es_cluster.topics.points import Points, members_matrix, renumbered

_MOST_WEIGHTS = 20_000
_FEWEST = 3  # documents in a part, and documents with a term that has a weight of its own
_FOLDS, _ROUNDS = 5, 4
_LOWEST_LIMIT = 0.02
_HIGHEST_LIMIT = 0.8  # a topic learnt from copies of one text still takes other wordings of it


def fit_space(
    documents: Sequence[Document],
    counted: Counted,
    vectors: Floats | None,
    groups: Sequence[Sequence[int]],
    options: ClusterOptions,
    tuning: Tuning,
) -> Space:
    language, df = counted.corpus.language, np.bincount(counted.tf.indices, minlength=len(counted.keys))
    heeded = _heeded(documents, counted, options)
    weight = np.log((len(documents) + 1) / (df + 0.5)) ** tuning.idf * heeded
    weight *= _topicality(counted, groups, tuning) ** tuning.topicality
    listed = top_k(df, min(_MOST_WEIGHTS, int(np.count_nonzero(df >= _FEWEST))))
    space = Space(
        language=language,
        keep_words=options.keep_words,
        weights=dict(zip(counted.spell(listed), weight[listed].round(2).tolist(), strict=True)),
        rare_weight=round(float(np.log((len(documents) + 1) / 2 + 1) ** tuning.idf), 2),
        pair=tuning.pair,
    )
    if vectors is None:
        return space
    mean = vectors.sum(0, float) / max(int(vectors.any(1).sum()), 1)
    # Some models put all texts close together. From their vectors, more of the mean is taken.
    centring = max(tuning.centring, float(mean @ mean) ** 0.5)
    return replace(space, vector_share=tuning.vector_share, mean=tuple((centring * mean).round(4).tolist()))


def _topicality(counted: Counted, groups: Sequence[Sequence[int]], tuning: Tuning) -> Floats:
    """By column: how much likelier than chance two documents with the term are in one group, against a usual term."""
    holds = counted.tf
    pairs, df = np.zeros(holds.shape[1]), np.bincount(holds.indices, minlength=holds.shape[1])
    for group in groups:
        holders = np.bincount(holds[list(group)].indices, minlength=len(df))
        pairs += holders * (holders - 1)
    chance = sum((len(group) / holds.shape[0]) ** 2 for group in groups)
    beyond: Floats = np.maximum(pairs / (df * (df - 1) + 2) - chance, 0)
    return (beyond + tuning.least_topicality) / tuning.usual_topicality


def _heeded(documents: Sequence[Document], counted: Counted, options: ClusterOptions) -> Floats:
    """By column: the share of its uses that are neither in a signature or the like, nor among the `stop_words`."""
    short, language = [shortened(document) for document in documents], counted.corpus.language
    corpus = without_boilerplate(analyse(short, language, stop_words=options.stop_words, keep_words=options.keep_words))
    stem = counted.corpus.stem
    share = np.bincount(stem, corpus.term >= 0) / np.maximum(np.bincount(stem, counted.corpus.term >= 0), 1)
    heeded: Floats = share[stem[counted.first]] * share[stem[counted.first + (counted.keys < 0)]]
    return heeded


def fit_centres(
    counted: Counted, points: Points, groups: Sequence[Sequence[int]], tuning: Tuning
) -> list[tuple[Centre, ...]]:
    """The centres of each group of documents."""
    fitted, inside, outside = [], [], []
    by_column = points.words.tocsc()
    for group in groups:
        members = np.sort(group)
        columns = np.unique(points.words[members].indices)
        everyone = Points(by_column[:, columns].tocsr(), points.vectors)
        own = Points(everyone.words[members], points.vectors[members])
        part = _parts(own, tuning)
        words, vectors = _centres(own, part, tuning)
        inside.append(_held_out(own, part, tuning))
        outside.append(_likeness(everyone, words, vectors).max(1))
        outside[-1][members] = 0
        fitted.append([_written(counted, columns, *centre) for centre in zip(words, vectors, strict=True)])
    limits = _limits(inside, outside, tuning) if groups else []
    return [tuple(replace(one, least=least) for one in own) for own, least in zip(fitted, limits, strict=True)]


def _limits(inside: Sequence[Floats], outside: Sequence[Floats], tuning: Tuning) -> list[float]:
    """By topic, the likeness that a document needs: a share of what is usual for its members.

    `inside` has each topic's likeness to its members, and `outside` that to the other documents. How near a document
    comes to a topic that is not its own shows how near one of an unknown subject will come. So where topics are far
    apart, the limits can be low.
    """
    common = float(np.median(np.concatenate(inside)))
    usual = np.array(
        [(np.median(own) * len(own) + common * tuning.doubt) / (len(own) + tuning.doubt) for own in inside]
    )
    usual = usual.clip(_LOWEST_LIMIT)
    members = np.concatenate([own / each for own, each in zip(inside, usual, strict=True)])
    strangers = (np.array(outside) / usual[:, None]).max(0)
    lowest, highest = np.quantile(members, tuning.left_out)
    share = np.clip(np.quantile(strangers, tuning.kept_out), min(lowest, tuning.near_enough), highest)
    limits: list[float] = (share * usual).clip(_LOWEST_LIMIT, _HIGHEST_LIMIT).round(3).tolist()
    return limits


def _parts(own: Points, tuning: Tuning) -> Ints:
    """Each member's part, by k-means. The members are in the order of their hashes, so the first are fair seeds."""
    count = int(np.clip(len(own.vectors) // tuning.part, 1, tuning.most_parts))
    part: Ints = _likeness(own, own.words[:count].toarray(), own.vectors[:count]).argmax(1)
    for _ in range(_ROUNDS):
        member = members_matrix(renumbered(part, _FEWEST if count > 1 else 1))
        part = _likeness(own, *_unit((own.words.T @ member).T, member.T @ own.vectors)).argmax(1)
    return renumbered(part, _FEWEST if count > 1 else 1)


def _centres(own: Points, part: Ints, tuning: Tuning) -> tuple[Floats, Floats]:
    """The terms and the vector of each part's centre. A term that only one member has is left out."""
    member = members_matrix(renumbered(part))
    member = member / member.sum(0) + np.float32(tuning.whole / len(member))
    words = (own.words.T @ member).T
    words *= np.bincount(own.words.indices, minlength=words.shape[1]) > 1
    kept, heaviest = np.zeros_like(words), top_k(words, tuning.terms)
    np.put_along_axis(kept, heaviest, np.take_along_axis(words, heaviest, 1), 1)
    return _unit(kept, member.T @ own.vectors)


def _held_out(own: Points, part: Ints, tuning: Tuning) -> Floats:
    """Each member's likeness to the nearest centre, when the centres are made without it, as for a new document."""
    fold, scores = np.arange(len(part)) % _FOLDS, np.zeros(len(part))
    for number in range(min(_FOLDS, len(part))):
        others, held = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
        if len(others):
            centres = _centres(Points(own.words[others], own.vectors[others]), part[others], tuning)
            scores[held] = _likeness(Points(own.words[held], own.vectors[held]), *centres).max(1, initial=0)
    return scores


def _likeness(points: Points, words: Floats, vectors: Floats) -> Floats:
    like: Floats = points.words @ words.T + points.vectors @ vectors.T
    return like


def _unit(words: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    length = np.sqrt((words * words).sum(1) + (vectors * vectors).sum(1)).clip(1e-9)[:, None]
    return words / length, vectors / length


def _written(counted: Counted, columns: Ints, words: Floats, vector: Floats) -> Centre:
    """The terms stand in the order of their weights, which is no document's."""
    heaviest = top_k(words, int(np.count_nonzero(words >= 0.001)))
    scale = float(f"{abs(vector).max(initial=0) / 126:.4g}")
    return Centre(
        terms=dict(zip(counted.spell(columns[heaviest]), words[heaviest].astype(float).round(3).tolist(), strict=True)),
        vector=np.rint(vector / (scale or 1)).astype(np.int8).tobytes(),
        scale=scale,
    )
