"""How well each word would name each group."""

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints, after, run_lengths
from es_cluster.kernels.numbering import spread_in_groups
from es_cluster.labels import UNCOUNTED
from es_cluster.labels.tuning import TUNING
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import ranges
from es_cluster.text.terms import Terms
from es_cluster.text.tokens import PASSAGE, SPACE, UPPER
from es_cluster.text.wordnet import class_shares

_MOST_COUNTED = 1_500_000  # tokens, shared equally among the documents; this bounds memory
_TABLE_TOKENS = 10  # a shorter text is no table, however many figures it has


def count_words(terms: Terms, group: Ints, at: Ints) -> tuple[Ints, Ints, Floats]:
    """For the word at each token: how many members of its document's group have it, the size of that group, and the
    F1 with which the word picks the group out. A word that the other members all lack counts as 0.

    The tokens come group by group."""
    corpus, n_stems = terms.corpus, terms.corpus.n_stems
    (docs,) = (group != UNCOUNTED).nonzero()
    docs = docs.take(group.take(docs).argsort(kind="stable"))
    first, stop = _bounds(corpus, docs, _MOST_COUNTED // max(len(docs), 1))
    own, stem = group.take(corpus.doc.take(at)), corpus.stem.take(at)
    total, inside = spread_in_groups(corpus.stem, n_stems, first, stop, group.take(docs), stem, own)
    size = np.bincount(group - UNCOUNTED).take(own - UNCOUNTED)
    inside *= inside >= np.minimum(size, 2)
    total, others = total.take(stem), len(docs) - size
    # A word that is as common outside the group says little about it, however large the group is.
    contrast = 1 - (total - inside) * size / np.maximum(others * inside, 1)
    return inside, size, 2 * inside / (size + total) * np.clip(2 * contrast, 0.1, 1)


def tokens_of(corpus: Corpus, docs: Ints, most: Ints | int) -> Ints:
    """The tokens of these documents, up to `most` of each."""
    first, stop = _bounds(corpus, docs, most)
    return ranges(first, stop - first)


def _bounds(corpus: Corpus, docs: Ints, most: Ints | int) -> tuple[Ints, Ints]:
    first = corpus.starts.take(docs)
    return first, np.minimum(corpus.starts.take(docs + 1), first + most)


def find_tables(corpus: Corpus) -> Bools:
    """By token: is its passage full of figures?"""
    starts = np.flatnonzero(corpus.tokens.gap == PASSAGE)
    length = run_lengths(starts, len(corpus.kind))
    figures = np.add.reduceat(lexicon.is_amount(corpus.kind), starts, dtype=np.int32)
    return np.repeat((length >= _TABLE_TOKENS) & (figures >= TUNING.table * length), length)


def worth_of_stems(terms: Terms, in_table: Bools) -> Floats:
    """From 0 to 1: little for vague words and the words of tables; nothing for units, source tags and handles."""
    corpus, tokens, n_stems = terms.corpus, terms.corpus.tokens, terms.corpus.n_stems

    def count(marked: Bools) -> Ints:
        return np.bincount(corpus.stem.compress(marked), minlength=n_stems)

    uses, before = np.bincount(corpus.stem, minlength=n_stems), tokens.chars.take(tokens.start - 1)
    handle = (before == ord("@")) | ((tokens.case == UPPER) & ((before == ord("<")) | (before == ord("$"))))
    second_unit = np.zeros(len(handle), bool)  # the "dlrs" of "5 mln dlrs"
    second_unit[1:] = (terms.aside[:n_stems] > 0.5).take(corpus.stem[:-1]) & (tokens.gap[1:] == SPACE)
    noise = terms.aside[:n_stems] + count(handle | (second_unit & ~terms.names.named)) / np.maximum(uses, 1)
    worth: Floats = np.clip(1.5 - 2.5 * noise, 0, 1) * np.where(terms.vague[:n_stems], TUNING.vague, 1)

    # Of the words that mostly stand in tables, only real words count, and fully only if titles use them too.
    in_tables = count(in_table)
    (tabled,) = (in_tables > uses / 2).nonzero()
    if not len(tabled):
        return worth
    letters = tokens.vocabulary.look_up(_letters_if_known, tokens.numbers.take(terms.word.take(tabled)))
    heading = count(after(lexicon.is_amount(corpus.kind) | (corpus.kind == lexicon.CODE))) >= TUNING.heading * uses
    titled = in_tables <= uses / 2 + 2 * count(corpus.weight > 1)
    worth[tabled] *= np.where(titled[tabled], letters > 0, TUNING.vague * ((letters > 3) & ~heading[tabled]))
    return worth


def _letters_if_known(words: list[str]) -> Ints:
    """0 for a word that the dictionary lacks. Words in other scripts get the benefit of the doubt."""
    known = class_shares(words).sum(axis=1) > 0
    return np.array([len(word) * (found or not word.isascii()) for word, found in zip(words, known, strict=True)])
