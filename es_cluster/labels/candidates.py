"""Finds the phrases that could name each group, and how well each reads."""

from dataclasses import dataclass

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints, after, before
from es_cluster.labels import wording
from es_cluster.labels.tuning import TUNING
from es_cluster.labels.words import count_words
from es_cluster.text.numbering import pair_ids
from es_cluster.text.terms import Terms
from es_cluster.text.tokens import HYPHEN, SPACE

_LONGEST, _LONGEST_UNSPACED = 6, 10  # tokens in a phrase


@dataclass(frozen=True)
class Sample:
    """The tokens that are read for phrases, group by group. Every array is by token."""

    at: Ints  # its place in the corpus
    group: Ints
    stem: Ints
    role: Ints  # as in `wording`
    joined: Bools  # may a phrase run from the token before to this one?
    cover: Floats  # the share of the group that has the word
    fit: Floats  # how well the word picks out the group; 0 if no label may rest on it
    merit: Floats  # how well it names the group; 1 for the group's best word, and 0 for the query's
    is_asked: Bools
    by_chance: Bools  # do only two members of a larger group have the word?


@dataclass(frozen=True)
class Uses:
    """Runs of tokens in the sample."""

    first: Ints
    length: Ints
    reads: Floats  # how well, from 0 to 1
    merit: Floats  # of the best word


def read_sample(terms: Terms, group: Ints, at: Ints, worth: Floats, asked: Ints) -> Sample:
    corpus = terms.corpus
    stem, role, own = corpus.stem.take(at), wording.roles(terms, at), group.take(corpus.doc.take(at))
    worth, is_asked = worth.take(stem), np.bincount(asked, minlength=corpus.n_stems).take(stem) > 0
    role[(worth == 0) & (role < wording.SYLLABLE)] = wording.OTHER
    vague = terms.vague.take(stem)
    phrasal = vague & after((role == wording.PARTICLE) | (corpus.tokens.gap.take(at) == HYPHEN))  # "top up"
    worth[phrasal] /= TUNING.vague
    can_name = (role <= wording.SYLLABLE) & ~is_asked & (phrasal | ~vague)
    holders, size, fit = count_words(terms, group, at)
    cover, by_chance = holders / size, (holders == 2) & (size > TUNING.few_members) & (role < wording.NEGATION)
    merit = np.sqrt(cover * fit) * worth * ~is_asked
    merit = np.minimum(merit / np.maximum(highest(own, merit * can_name), 1e-9).take(own), 1)
    joined = (corpus.tokens.gap.take(at) <= SPACE) & (before(at) == at - 1)
    joined &= (corpus.tokens.gap.take(at) < SPACE) | (role != wording.SYLLABLE)  # in Chinese, a space is a pause
    return Sample(at, own, stem, role, joined, cover, fit * worth * can_name, merit, is_asked, by_chance)


def find_uses(terms: Terms, sample: Sample) -> Uses:
    """Every shared word, and every longer run of shared words that has a key word and is well formed."""
    role, shared = sample.role, (sample.cover > 0) | (sample.role >= wording.NEGATION)
    opens, closes = _edges(terms, sample)
    (starts,) = (opens * shared).nonzero()
    # Row k holds the k-th token from each start, and so stands for the phrases of k + 1 tokens.
    at = starts + np.arange(_LONGEST_UNSPACED if (role == wording.SYLLABLE).any() else _LONGEST)[:, None]
    reads = (sample.joined * shared * wording.INSIDE.take(role)).take(at, mode="wrap")
    reads[0] = opens.take(starts)
    merit = (sample.merit * (sample.fit > 0)).take(at, mode="wrap")
    stems = np.where(role < wording.SYLLABLE, sample.stem, -1 - np.arange(len(role))).take(at, mode="wrap")
    for row in range(1, len(at)):
        reads[row] *= reads[row - 1] * (stems[:row] != stems[row]).all(axis=0)  # no word comes twice
        merit[row] = np.maximum(merit[row], merit[row - 1])
    reads *= closes.take(at, mode="wrap")
    reads[0] *= merit[0] > 0
    reads[1:] *= merit[1:] >= TUNING.key_word
    last, start = np.divmod(np.flatnonzero(reads > 0), len(starts))
    return Uses(starts.take(start), last + 1, reads[last, start], merit[last, start])


def _edges(terms: Terms, sample: Sample) -> tuple[Floats, Floats]:
    """By token: how well a phrase reads that begins there, and one that ends there."""
    role, joined = sample.role, sample.joined
    # Two words are tied by a hyphen or by making a name. Others are tied as far as one seldom comes without the other.
    named = terms.names.named.take(sample.at)
    named |= (role == wording.JOINER) & joined & before(named) & after(named & joined)  # "Food and Drug"
    fixed = joined & ((terms.corpus.tokens.gap.take(sample.at) == HYPHEN) | (named & before(named)))
    word = pair_ids(sample.group, sample.stem)[0]
    pair, uses = pair_ids(word, np.where(joined, before(word), len(word)))[0], np.bincount(word).take(word)
    together = (np.bincount(pair).take(pair) - 1) * (joined & (np.maximum(role, before(role)) <= wording.PARTICLE))
    needs_last, needs_next = (np.maximum(fixed, (together / n) ** 2) for n in (uses, before(uses)))
    needs_next = after(needs_next)

    verbal = (role >= wording.NOUN_OR_VERB) & (role <= wording.VERB)
    needs_last[verbal & joined & (before(role) == wording.NEGATION)] = 1
    needs_next[verbal & after(joined & ((role <= wording.ADJECTIVE) | (role == wording.FILLER)))] = 1  # its object
    needs_last[(role == wording.NUMBER) & ~after(named)] = 1  # an amount, unlike "737 MAX"
    needs_last[(role == wording.NEGATION) & ~after(verbal)] = 1  # "why hasn't my"
    loss = 1 - TUNING.cut
    return wording.FIRST.take(role) * (1 - loss * needs_last), wording.LAST.take(role) * (1 - loss * needs_next)


def highest(group: Ints, values: Floats, n_groups: int = 0) -> Floats:
    """Each group's highest value, or 0."""
    found = np.zeros(max(n_groups, group.max(initial=0) + 1))
    np.maximum.at(found, group, values.astype(found.dtype, copy=False))
    return found
