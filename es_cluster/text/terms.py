"""The term matrix: documents by words and recurring word pairs, with what is known of each column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints, Sparse
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.languages import stop_words
from es_cluster.text.names import Names, find_names
from es_cluster.text.numbering import tally
from es_cluster.text.phrases import Phrases, find_phrases
from es_cluster.text.tokens import DASH, GLUED, LOWER, PASSAGE, PUNCTUATION, SPACE

SHORT = 12  # terms in a document that is a mere title or line
_LEAD = np.exp(-np.arange(300, dtype=np.float32) / 30)  # the extra weight of a text's opening, by token
_VERSION_SHARE = 0.12  # of the numbers that follow a word, for one of them to be a version and not an amount


@dataclass(frozen=True)
class Terms:
    """A column is a phrase of one or two tokens, and has that phrase's number. Arrays are by column."""

    corpus: Corpus
    columns: Phrases
    names: Names
    counts: Sparse  # documents by columns: occurrences, weighted by field and by nearness to the top
    left: Ints  # its first stem
    right: Ints  # its last stem, which for a lone word is the same
    uses: Floats  # occurrences
    named: Floats  # the share of its uses that are names
    version: Bools  # a word with a number that is part of a name: Pixel 7
    lengths: Ints  # by document: its number of terms
    length: float  # their median

    @property
    def n_columns(self) -> int:
        return len(self.left)

    @property
    def df(self) -> Ints:
        return self.columns.df

    @cached_property
    def phrases(self) -> Phrases:
        """The columns, under the same numbers, and then the longer phrases."""
        return find_phrases(self.corpus)

    @cached_property
    def word(self) -> Ints:
        """By stem: the first word that has it."""
        word = np.zeros(self.corpus.n_stems, np.int32)
        word[self.corpus.stem[::-1]] = self.corpus.tokens.word[::-1]
        return word

    @cached_property
    def words(self) -> list[str]:
        """By stem: a lower-case spelling."""
        return self.corpus.tokens.vocabulary.spell(self.corpus.tokens.numbers.take(self.word))

    @cached_property
    def aside(self) -> Floats:
        """The share of its uses that are a unit after a figure (tonnes) or tag a source (a dateline's agency)."""
        corpus, gap = self.corpus, self.corpus.tokens.gap
        aside = np.zeros(len(gap), bool)
        aside[1:] = lexicon.is_amount(corpus.kind[:-1]) & (gap[1:] <= SPACE) & ~self.names.named[1:]
        closes_title = (gap[:-1] == PUNCTUATION) & (gap[1:] == PASSAGE)
        opens_text = (gap[:-1] > SPACE) & (gap[1:] == DASH)
        titled = corpus.weight[:-1] > 1
        aside[:-1] |= (corpus.tokens.case[:-1] != LOWER) & ((titled & closes_title) | (~titled & opens_text))
        return _count(self.columns, int(self.lengths.sum()), aside, aside) / (self.uses + 1)

    @cached_property
    def vague(self) -> Bools:
        """Words such as "information", which may stand in a label but never make one."""
        corpus = self.corpus
        if corpus.language != "en":
            return np.zeros(self.n_columns, bool)
        stems = corpus.stem.compress(corpus.tokens.facts(_vague).take(corpus.tokens.word))
        vague = 2 * np.bincount(stems, minlength=corpus.n_stems) > self.uses[: corpus.n_stems]
        both: Bools = vague.take(self.left) & vague.take(self.right)
        return both

    def spell(self, columns: Ints) -> list[str]:
        """Each column in lower case."""
        words, n_stems, first = self.words, self.corpus.n_stems, self.columns.first[columns]
        spaced = self.corpus.tokens.gap[np.minimum(first + 1, len(self.corpus.doc) - 1)] != GLUED
        parts = zip(
            columns.tolist(), self.left[columns].tolist(), self.right[columns].tolist(), spaced.tolist(), strict=True
        )
        return [words[a] if c < n_stems else f"{words[a]}{' ' * space}{words[b]}" for c, a, b, space in parts]

    def made_of(self, stems: Ints) -> Bools:
        """The columns that hold these stems and no other."""
        chosen = np.zeros(self.corpus.n_stems, bool)
        chosen[stems] = True
        return chosen.take(self.left) & chosen.take(self.right)


def term_matrix(corpus: Corpus) -> Terms:
    phrases, names, n_stems = find_phrases(corpus, longest=2), find_names(corpus), corpus.n_stems
    column, at, n_columns = phrases.phrase, phrases.at, len(phrases.df)
    uses = np.bincount(column, minlength=n_columns).astype(np.float32)
    n_words = int(np.count_nonzero(corpus.term >= 0))

    stems, last = np.arange(n_stems, dtype=np.int32), phrases.first[n_stems:] + 1
    left = phrases.head[n_stems:]
    numbered = corpus.term[:-1].compress(lexicon.is_amount(corpus.kind[1:]) & (corpus.tokens.gap[1:] <= SPACE))
    n_numbers = np.bincount(numbered + 1, minlength=n_stems + 1).take(left + 1)
    version = (corpus.kind.take(last) == lexicon.NUMBER) & (uses[n_stems:] >= _VERSION_SHARE * n_numbers)

    # Each term counts for its own column, and for that of the pair which it begins, unless that ends in a stop word.
    (usable,) = (version | (corpus.term.take(last) >= 0)).take(column[n_words:] - n_stems).nonzero()
    words, pair = at[:n_words].astype(np.intp), np.full(len(corpus.doc), -1, np.int32)
    pair[at[n_words:].take(usable)] = column[n_words:].take(usable)
    doc, weight = corpus.doc.take(words), corpus.weight.take(words)
    weight *= 1 + (weight <= 1) * _LEAD.take(np.minimum(corpus.place.take(words), len(_LEAD) - 1))
    lengths = np.diff(doc.searchsorted(np.arange(corpus.n_docs + 1, dtype=np.int32))).astype(np.int32)
    return Terms(
        corpus=corpus,
        columns=phrases,
        names=names,
        counts=tally(doc, np.column_stack([column[:n_words], pair.take(words)]), weight, (corpus.n_docs, n_columns)),
        left=np.concatenate([stems, left]),
        right=np.concatenate([stems, corpus.stem.take(last)]),
        uses=uses,
        named=_count(phrases, n_words, names.named, names.named & np.append(names.named[1:], False)) / (uses + 0.5),
        version=np.concatenate([np.zeros(n_stems, bool), version]),
        lengths=lengths,
        length=float(np.sort(lengths)[len(lengths) // 2]) if len(lengths) else 0.0,
    )


def _count(columns: Phrases, n_words: int, words: Bools, pairs: Bools) -> Floats:
    """By column: how many of its occurrences begin at a marked token. The first `n_words` are of words."""
    marked = np.concatenate([words.take(columns.at[:n_words]), pairs.take(columns.at[n_words:])])
    return np.bincount(columns.phrase.compress(marked), minlength=len(columns.df)).astype(np.float32)


def _vague(words: list[str]) -> Bools:
    return np.fromiter(map(stop_words("en-vague").__contains__, words), bool, len(words))
