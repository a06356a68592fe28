"""Which documents hold which words, in the form in which an index can be asked for them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Ints, Sparse
from es_cluster.documents import MAX_CLUSTERED, Document
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus, analyse
from es_cluster.text.numbering import pair_ids
from es_cluster.text.tokens import GLUED

_MOST_FORMS = 3
_RARE_FORM = 0.1  # of a word's uses; each form costs the index a term query


@dataclass(frozen=True)
class Holdings:
    """A column stands for a stem or, in a script without spaces, for a pair of syllables.

    Stop words and numbers have none: an index may drop them, or split them in its own way.
    """

    uses: Sparse  # documents by columns: how often, with a title's words counting more
    corpus: Corpus
    column: Ints  # by token; -1 for none

    def forms(self, columns: Ints) -> dict[int, tuple[str, ...]]:
        """The usual spellings of each of these columns, commonest first."""
        tokens = self.corpus.tokens
        wanted = np.zeros(self.uses.shape[1] + 1, bool)
        wanted[columns] = True
        at = np.flatnonzero(wanted[self.column])
        spelling, first = pair_ids(self.column[at], tokens.word[at])
        at, times = at[first], np.bincount(spelling)
        usual = times >= _RARE_FORM * np.bincount(self.column[at], times)[self.column[at]]
        at, times = at[usual], times[usual]
        words = tokens.vocabulary.spell(tokens.numbers[tokens.word[at]])
        for place in np.flatnonzero(self.column[at] >= self.corpus.n_stems).tolist():
            words[place] += tokens.words[tokens.word[at[place] + 1]]
        found: dict[int, list[str]] = {column: [] for column in columns.tolist()}
        for _, word, column in sorted(zip((-times).tolist(), words, self.column[at].tolist(), strict=True)):
            found[column].append(word)
        return {column: tuple(forms[:_MOST_FORMS]) for column, forms in found.items()}


def read_holdings(documents: Sequence[Document], language: str | None) -> Holdings:
    corpus = analyse(documents, language, most_text=MAX_CLUSTERED)
    syllable = corpus.kind == lexicon.SYLLABLE
    column = np.where(syllable, -1, corpus.term).astype(np.int32)
    width = corpus.n_stems
    if syllable.any():
        word = corpus.tokens.word
        at = np.flatnonzero(syllable[:-1] & syllable[1:] & (corpus.tokens.gap[1:] == GLUED))
        pair, first = pair_ids(word[at], word[at + 1])
        column[at] = width + pair
        width += len(first)
    kept = np.flatnonzero(column >= 0)
    uses = sp.csr_array((corpus.weight[kept], (corpus.doc[kept], column[kept])), shape=(corpus.n_docs, width))
    return Holdings(uses, corpus, column)
