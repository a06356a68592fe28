"""The term matrix: documents by words and recurring word pairs, with what is known of each column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Bools, Floats, Ints, compiled, inlined
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus, Text
from es_cluster.text.languages import stop_words
from es_cluster.text.names import Names, find_names
from es_cluster.text.numbering import median
from es_cluster.text.phrases import Phrases, find_phrases
from es_cluster.text.rows import Rows
from es_cluster.text.tokens import DASH, GLUED, LOWER, PASSAGE, PUNCTUATION, SENTENCE, SPACE, UPPER

SHORT = 12  # terms in a document that is a mere title or line
_LEAD = np.exp(-np.arange(300) / 30)  # the extra weight on a text's opening, by token
_VERSION_SHARE = 0.12  # of the numbers that follow a word, for one of them to be a version and not an amount
# What is counted of a column. Titles count by document, and capitals in running text only.
_USES, _TITLES, _LAST_TITLE, _RUNNING, _CAPITALS, _ASIDES, _BEFORE_FIGURE, _BRACKETED = range(8)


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
    lengths: Ints  # by document: its number of terms
    length: float  # their median

    @property
    def n_columns(self) -> int:
        return len(self.left)

    @property
    def df(self) -> Ints:
        return self.phrases.df[: self.n_columns]

    @cached_property
    def names(self) -> Names:
        return find_names(self.corpus)

    @cached_property
    def words(self) -> list[str]:
        """By stem: a lower-case spelling."""
        return self.corpus.tokens.vocabulary.spell(self.corpus.tokens.numbers.take(self.word))

    @cached_property
    def counts(self) -> "sp.csr_array[np.float32]":
        """Documents by columns: occurrences, weighted by field and by nearness to the top."""
        return self.rows.scipy().copy()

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
        return chosen.take(self.left) & chosen.take(self.right)


def term_matrix(corpus: Corpus) -> Terms:
    phrases, text, n_stems = find_phrases(corpus), corpus.text, corpus.n_stems
    seen, lengths, n_words, n_places = _observe(text, phrases, n_stems, corpus.n_docs)
    is_vague = corpus.tokens.facts(_vague) if corpus.language == "en" else np.zeros(len(corpus.tokens.numbers), bool)
    word, left, right, shares, vague, version, usable = _columns(text, phrases, seen, is_vague, n_stems)
    cells = _cells(text, corpus.place, phrases, n_words, n_places, usable)
    uses, titled, named, aside, bracketed = shares
    return Terms(
        corpus=corpus,
        phrases=phrases,
        rows=Rows.summing(*cells, (corpus.n_docs, len(left))),
        word=word,
        left=left,
        right=right,
        uses=uses,
        titled=titled,
        named=named,
        aside=aside,
        bracketed=bracketed,
        vague=vague,
        version=version,
        lengths=lengths,
        length=median(lengths),
    )


def _vague(words: list[str]) -> Bools:
    return np.fromiter(map(stop_words("en-vague").__contains__, words), bool, len(words))


@compiled
def _observe(text: Text, phrases: Phrases, n_stems: int, n_docs: int) -> tuple[Ints, Ints, int, int]:
    """Columns by counts; each document's number of terms; and where the occurrences of words, and of pairs, end."""
    gap, case, doc, weight, kind = text.gap, text.case, text.doc, text.weight, text.kind
    n_columns = n_stems
    while n_columns < len(phrases.length) and phrases.length[n_columns] == 2:
        n_columns += 1
    seen, lengths = np.zeros((n_columns, 8), np.int32), np.zeros(n_docs, np.int32)
    i = n_words = 0
    while i < len(phrases.at) and phrases.phrase[i] < n_columns:
        c, token = np.uint32(phrases.phrase[i]), np.uint32(phrases.at[i])
        end = np.uint32(token + (c >= n_stems))
        after = np.uint32(end + (end + 1 < len(gap)))
        gap_before, gap_after = gap[token], gap[after] if after > end else PASSAGE
        titled = weight[token] > 1
        running = (not titled) & (gap_before < SENTENCE)
        seen[c, _USES] += 1
        seen[c, _TITLES] += titled & (seen[c, _LAST_TITLE] <= doc[token])
        seen[c, _LAST_TITLE] = max(seen[c, _LAST_TITLE], titled * (doc[token] + 1))
        seen[c, _RUNNING] += running
        seen[c, _CAPITALS] += running & (case[token] != LOWER) & (case[end] != LOWER)
        seen[c, _ASIDES] += (gap_before <= SPACE) & is_amount(kind[token - 1])
        seen[c, _BEFORE_FIGURE] += (gap_after <= SPACE) & is_amount(kind[after])
        if (gap_before > SPACE) & (gap_after > SPACE) & (case[token] != LOWER) & (after > end):
            seen[c, _ASIDES] += gap_before == PUNCTUATION and gap_after == PASSAGE if titled else gap_after == DASH
            seen[c, _BRACKETED] += case[token] == UPPER and gap_before == PUNCTUATION
        lengths[doc[token]] += c < n_stems
        i, n_words = i + 1, n_words + int(c < n_stems)
    return seen, lengths, n_words, i


@inlined
def is_amount(kind: int) -> bool:
    return (kind == lexicon.NUMBER) | (kind == lexicon.FIGURE)


@compiled
def _columns(
    text: Text, phrases: Phrases, seen: Ints, is_vague: Bools, n_stems: int
) -> tuple[Ints, Ints, Ints, Floats, Bools, Bools, Bools]:
    """What `Terms` knows of each column, its five floats as the rows of one array; and which columns have cells."""
    n = len(seen)
    word, vague_uses = np.zeros(n_stems, np.int32), np.zeros(n_stems, np.int32)
    for token in range(len(text.stem) - 1, -1, -1):
        word[text.stem[token]] = text.word[token]
        vague_uses[text.stem[token]] += is_vague[text.word[token]]
    left, right, shares = np.empty(n, np.int32), np.empty(n, np.int32), np.empty((5, n), np.float32)
    vague, version, usable = np.zeros(n, np.bool_), np.zeros(n, np.bool_), np.zeros(n, np.bool_)
    for c in range(n):
        uses = seen[c, _USES]
        if c < n_stems:
            left[c], right[c], vague[c], usable[c] = c, c, 2 * vague_uses[c] > uses, True
        else:
            last = phrases.first[c] + 1
            left[c], right[c] = phrases.head[c], text.stem[last]
            vague[c] = vague[left[c]] & vague[right[c]]
            version[c] = text.kind[last] == lexicon.NUMBER and uses >= _VERSION_SHARE * seen[left[c], _BEFORE_FIGURE]
            usable[c] = version[c] | (text.term[last] >= 0)
        shares[0, c] = uses
        shares[1, c] = seen[c, _TITLES] / (phrases.df[c] + 1)
        shares[2, c] = seen[c, _CAPITALS] / (seen[c, _RUNNING] + 0.5)
        shares[3, c] = seen[c, _ASIDES] / (uses + 1)
        shares[4, c] = seen[c, _BRACKETED] / (uses + 1)
    return word, left, right, shares, vague, version, usable


@compiled
def _cells(
    text: Text, place: Ints, phrases: Phrases, n_words: int, n_places: int, usable: Bools
) -> tuple[Ints, Ints, Floats]:
    """The occurrences of words and of usable pairs, merged into reading order: document, column and weight."""
    column, at = phrases.phrase.view(np.uint32), phrases.at.view(np.uint32)
    docs, columns = np.empty(n_places + 1, np.int32), np.empty(n_places + 1, np.int32)
    weights = np.empty(n_places + 1, np.float32)
    n, pair = 0, n_words
    for word in range(n_words):
        token, candidate = at[word], min(pair, n_places - 1)
        weight = text.weight[token] * (1 + _LEAD[min(place[token], len(_LEAD) - 1)] * (text.weight[token] <= 1))
        docs[n], columns[n], weights[n] = text.doc[token], column[word], weight
        docs[n + 1], columns[n + 1], weights[n + 1] = text.doc[token], column[candidate], weight
        begins = (pair < n_places) & (at[candidate] == token)
        n, pair = n + 1 + (begins & usable[column[candidate]]), pair + begins
    return docs[:n], columns[:n], weights[:n]
