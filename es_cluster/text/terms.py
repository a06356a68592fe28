"""The term matrix: documents by words and recurring word pairs, with what is known of each column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.languages import stop_words
from es_cluster.text.numbering import median
from es_cluster.text.phrases import Phrases, find_phrases
from es_cluster.text.rows import Rows
from es_cluster.text.tokens import DASH, GLUED, LOWER, PASSAGE, PUNCTUATION, SENTENCE, SPACE, UPPER

SHORT = 12  # terms in a document that is a mere title or line
_LEAD = np.exp(-np.arange(300) / 30)  # the extra weight on a text's opening, by token
_VERSION_SHARE = 0.12  # of the numbers that follow a word, for one of them to be a version and not an amount


@dataclass(frozen=True)
class Terms:
    """A column is a phrase of one or two tokens, and has that phrase's number. Arrays are by column."""

    corpus: Corpus
    phrases: Phrases
    rows: Rows  # occurrences, weighted by field and by nearness to the top
    word: Ints  # by stem: the first word that has it
    left: Ints  # its first stem
    right: Ints  # its last stem, which for a lone word is the same
    uses: Floats  # occurrences
    titled: Floats  # the share of its documents that have it in a title
    named: Floats  # the share of its uses, in running text, that are capitalised
    aside: Floats  # the share of its uses that follow a figure (tonnes) or tag a source (a dateline's agency)
    bracketed: Floats  # the share of its uses that are capitals between punctuation, as a ticker's are
    vague: Bools  # words such as "information", which may stand in a label but never make one
    version: Bools  # a word with a number that is part of a name: Pixel 7

    @property
    def n_columns(self) -> int:
        return len(self.left)

    @property
    def df(self) -> Ints:
        return self.phrases.df[: self.n_columns]

    @cached_property
    def words(self) -> list[str]:
        """By stem: a lower-case spelling."""
        return list(map(self.corpus.tokens.words.__getitem__, self.word.tolist()))

    @cached_property
    def counts(self) -> "sp.csr_array[np.float32]":
        """A copy of `rows`, which scipy is free to sort."""
        return self.rows.scipy().copy()

    @cached_property
    def lengths(self) -> Ints:
        """By document: its number of terms."""
        return np.bincount(self.corpus.doc.compress(self.corpus.term >= 0), minlength=self.corpus.n_docs)

    @cached_property
    def length(self) -> float:
        """The median number of terms in a document."""
        return median(self.lengths)

    def spell(self, columns: Ints) -> list[str]:
        """Each column in lower case."""
        words, n_stems, first = self.words, self.corpus.n_stems, self.phrases.first[columns]
        spaced = self.corpus.tokens.gap[np.minimum(first + 1, len(self.corpus.doc) - 1)] != GLUED
        parts = zip(
            columns.tolist(), self.left[columns].tolist(), self.right[columns].tolist(), spaced.tolist(), strict=True
        )
        return [words[a] if c < n_stems else f"{words[a]}{' ' * space}{words[b]}" for c, a, b, space in parts]

    def made_of(self, stems: Ints) -> Bools:
        """The columns that hold these stems and no other."""
        chosen = np.zeros(self.corpus.n_stems, bool)
        chosen[stems] = True
        return chosen[self.left] & chosen[self.right]


def term_matrix(corpus: Corpus) -> Terms:
    phrases, tokens, n_stems = find_phrases(corpus), corpus.tokens, corpus.n_stems
    n_columns = int(np.searchsorted(phrases.length, np.int32(3)))
    n_places = int(np.count_nonzero(phrases.phrase < n_columns))
    column, at = phrases.phrase[:n_places], phrases.at[:n_places]
    uses, titled, capital, running, aside, before_figure, bracketed = _observe(
        column, at, n_columns, n_stems, corpus.doc, corpus.weight, corpus.kind, tokens.gap, tokens.case
    )
    heads, last = phrases.head[n_stems:n_columns], phrases.first[n_stems:n_columns] + 1
    stems = np.arange(n_stems, dtype=np.int32)
    left, right = np.concatenate([stems, heads]), np.concatenate([stems, corpus.stem[last]])
    version = np.zeros(n_columns, bool)
    version[n_stems:] = (corpus.kind[last] == lexicon.NUMBER) & (
        uses[n_stems:] >= _VERSION_SHARE * before_figure[heads]
    )
    usable = version.copy()
    usable[:n_stems], usable[n_stems:] = True, version[n_stems:] | (corpus.term[last] >= 0)

    cells = _cells(column, at, usable, n_stems, corpus.doc, corpus.weight, corpus.place)
    rows = Rows.summing(*cells, (corpus.n_docs, n_columns))

    spelling = np.zeros(n_stems, np.int32)
    spelling[corpus.stem[::-1]] = tokens.word[::-1]
    vague = (
        np.bincount(corpus.stem.compress(tokens.facts(_vague).take(tokens.word)), minlength=n_stems)
        > uses[:n_stems] / 2
    ) & (corpus.language == "en")
    return Terms(
        corpus=corpus,
        phrases=phrases,
        rows=rows,
        word=spelling,
        left=left,
        right=right,
        uses=uses,
        titled=titled / (phrases.df[:n_columns] + np.float32(1)),
        named=capital / (running + np.float32(0.5)),
        aside=aside / (uses + 1),
        bracketed=bracketed / (uses + 1),
        vague=vague[left] & vague[right],
        version=version,
    )


@compiled
def _cells(
    column: Ints, at: Ints, usable: Bools, n_stems: int, doc: Ints, weight: Floats, place: Ints
) -> tuple[Ints, Ints, Floats]:
    """The occurrences of words and of usable pairs, merged into reading order: document, column and weight."""
    docs, columns, weights = np.empty(len(at), np.int32), np.empty(len(at), np.int32), np.empty(len(at), np.float32)
    n_words = 0
    while n_words < len(at) and column[n_words] < n_stems:
        n_words += 1
    n, pair = 0, n_words
    for word in range(n_words):
        lead = _LEAD[min(place[at[word]], len(_LEAD) - 1)]
        here = weight[at[word]] * (1 if weight[at[word]] > 1 else 1 + lead)
        docs[n], columns[n], weights[n] = doc[at[word]], column[word], here
        n += 1
        if pair < len(at) and at[pair] == at[word]:
            docs[n], columns[n], weights[n] = doc[at[word]], column[pair], here
            n, pair = n + usable[column[pair]], pair + 1
    return docs[:n], columns[:n], weights[:n]


def _vague(words: list[str]) -> Bools:
    return np.fromiter(map(stop_words("en-vague").__contains__, words), bool, len(words))


@compiled
def _observe(
    column: Ints, at: Ints, n_columns: int, n_stems: int, doc: Ints, weight: Floats, kind: Ints, gap: Ints, case: Ints
) -> Floats:
    """Counts by column: uses, documents with it in a title, capitalised uses in running text, all uses there,
    uses as an aside, before a figure, and in brackets."""
    seen = np.zeros((7, n_columns), np.float32)
    last_titled = np.full(n_columns, -1, np.int32)
    for i in range(len(column)):
        c, token = column[i], at[i]
        end = token + (c >= n_stems)
        seen[0, c] += 1
        if weight[token] > 1:
            seen[1, c] += last_titled[c] != doc[token]
            last_titled[c] = doc[token]
        elif gap[token] < SENTENCE:
            seen[2, c] += case[token] != LOWER and case[end] != LOWER
            seen[3, c] += 1
        seen[4, c] += gap[token] <= SPACE and lexicon.NUMBER <= kind[token - 1] <= lexicon.FIGURE
        if end + 1 < len(gap):
            if case[token] != LOWER and gap[token] > SPACE:
                titled = weight[token] > 1
                seen[4, c] += gap[token] == PUNCTUATION and gap[end + 1] == PASSAGE if titled else gap[end + 1] == DASH
                seen[6, c] += case[token] == UPPER and gap[token] == PUNCTUATION and gap[end + 1] > SPACE
            seen[5, c] += gap[end + 1] <= SPACE and lexicon.NUMBER <= kind[end + 1] <= lexicon.FIGURE
    return seen
