"""Scores the candidates, and keeps each group's best.

Uses with the same stems, in any order, are one candidate: "stolen phone" and "phone was stolen".
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from es_cluster.arrays import Floats, Ints, before
from es_cluster.kernels.ranking import top_k_by_group
from es_cluster.labels import wording
from es_cluster.labels.candidates import Sample, Uses, highest
from es_cluster.labels.tuning import TUNING
from es_cluster.results import Term
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number, pair_ids
from es_cluster.text.spelling import Speller
from es_cluster.text.tokens import HYPHEN

Encode = Callable[[Sequence[str]], Floats]
_MOST_ENCODED = 40  # groups in one call; a phrase takes about half a millisecond


class Phrase(Struct, frozen=True, gc=False):
    text: str
    score: float
    stems: frozenset[int]  # of the words that a label may rest on
    n_words: int
    support: float = 0  # the share of the members that use it
    is_bare: bool = False  # is it just one word, and no name?


def shortlists(
    corpus: Corpus, speller: Speller, sample: Sample, uses: Uses, n_read: Ints, depth: int
) -> tuple[list[list[Phrase]], list[list[Term]]]:
    """By group, best first: `depth` phrases, and its terms. `n_read` is its number of members in the sample."""
    role = sample.role
    keys = np.where(role == wording.NEGATION, 1, corpus.keys.take(sample.stem)) * (role <= wording.NEGATION)
    candidate, use = number(_summed(keys, uses.first, uses.length) + (sample.group.take(uses.first) << 8))
    first, length, merit = uses.first.take(use), uses.length.take(use), uses.merit.take(use)
    group = sample.group.take(first)
    users = np.bincount(candidate.take(pair_ids(candidate, corpus.doc.take(sample.at.take(uses.first)))[1]))
    support = (users - 0.5) / n_read.take(group)
    reads = np.bincount(candidate, uses.reads) / np.bincount(candidate)

    adds = np.where(sample.is_asked, TUNING.query_word * sample.cover, sample.merit - TUNING.word_cost)
    # A name says one thing, however many words it has.
    in_name = sample.joined & (role == wording.NAME) & (before(role) == wording.NAME)
    adds = np.where(in_name, np.minimum(adds, TUNING.name_word * adds), adds)
    adds = np.where(role < wording.NEGATION, adds, TUNING.negation * (role == wording.NEGATION))
    says = np.maximum(TUNING.word_cost + _summed(adds, first, length), 0)
    # Chinese has no spaces, so a run of characters is a word only as far as it recurs.
    syllables = _summed(role == wording.SYLLABLE, first, length)
    says = np.where(syllables > 0, np.sqrt(says * support) * (users > 1), says)
    is_word = (role != wording.FILLER) & (role != wording.PARTICLE) & (corpus.tokens.gap.take(sample.at) != HYPHEN)
    halves = syllables + _summed(in_name & is_word, first + 1, length - 1) + (syllables == 0)
    n_words = 1 + _summed(is_word, first + 1, length - 1) - halves // 2  # two syllables, or words of a name, are one
    alone = (n_words == 1) & (syllables < 2)
    is_bare = alone & (role.take(first) != wording.NAME)
    form = reads * np.take(TUNING.by_length, n_words, mode="clip")
    form *= np.where(alone, wording.ALONE.take(role.take(first)), 1)
    form *= np.where(is_bare, sample.fit.take(first), 1)
    form *= TUNING.by_chance ** _summed(sample.by_chance, first, length)
    score = says * merit * support / (support + TUNING.support) * form * highest(sample.group, sample.fit).take(group)
    as_term = np.where(syllables > 0, (syllables == 2) * (users > 1) * support, (length == 1) * sample.fit.take(first))

    best = top_k_by_group(np.where(score > 0, group, -1), score, depth)
    best_terms = top_k_by_group(np.where(as_term > 0, group, -1), as_term, TUNING.shortlist)
    wanted = np.bincount(np.concatenate([best, best_terms]), minlength=len(use)) > 0
    (seen,) = wanted.take(candidate).nonzero()
    at, span = sample.at.take(uses.first.take(seen)), uses.length.take(seen)
    usual = speller.commonest(candidate.take(seen), at, span, uses.reads.take(seen))
    text = dict(zip(wanted.nonzero()[0].tolist(), speller.write(at.take(usual), span.take(usual)), strict=True))

    phrases: list[list[Phrase]] = [[] for _ in n_read]
    terms: list[list[Term]] = [[] for _ in n_read]
    stems = np.where(sample.fit > 0, sample.stem, -1)
    for c, g, value, start, size, words, share, bare in _rows(
        best, group, score, first, length, n_words, support, is_bare
    ):
        said = wording.without_fillers(text[c]) if corpus.language == "en" else text[c]
        phrases[g].append(
            Phrase(said, value, frozenset(stems[start : start + size].tolist()) - {-1}, words, share, bare)
        )
    for c, g, value in _rows(best_terms, group, as_term.round(3)):
        terms[g].append(Term(text[c], value))
    return phrases, terms


def by_meaning(phrases: list[list[Phrase]], group: Ints, vectors: Floats, encode: Encode) -> list[list[Phrase]]:
    """The shortlists again, each led by the phrase that is best once nearness to the group's meaning counts too."""
    (encoded,) = ((group >= 0) & vectors.any(axis=1)).nonzero()
    owner, vectors, reranked = group.take(encoded), vectors[encoded], list(phrases)
    common = TUNING.centring * vectors.sum(axis=0) / max(len(encoded), 1)
    for g in np.unique(owner)[:_MOST_ENCODED].tolist():
        rivals = [phrase for phrase in phrases[g] if phrase.score >= TUNING.after_one_word * phrases[g][0].score]
        if len(rivals) > 1:
            centre = vectors[owner == g].mean(axis=0) - common
            near = encode([phrase.text for phrase in rivals]) @ centre / np.linalg.norm(centre)
            best = rivals[np.argmax(np.log([phrase.score for phrase in rivals]) + TUNING.meaning * near)]
            reranked[g] = [
                structs.replace(best, score=rivals[0].score),
                *(other for other in phrases[g] if other is not best),
            ]
    return reranked


def _summed(values: NDArray[Any], first: Ints, length: Ints) -> NDArray[Any]:
    running = np.concatenate([[0], values.cumsum()])
    summed: NDArray[Any] = running.take(first + length) - running.take(first)
    return summed


def _rows(chosen: Ints, *columns: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    return zip(chosen.tolist(), *(column.take(chosen).tolist() for column in columns), strict=True)
