"""The word sequences that recur across documents."""

from typing import NamedTuple

import numpy as np

from es_cluster.arrays import Ints
from es_cluster.kernels.phrases import grow_phrases
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import spread
from es_cluster.text.tokens import SPACE

_LONGEST = 5  # words, stop words included
LONGEST_UNSPACED = 12  # syllables


class Phrases(NamedTuple):
    """Sequences of stems that begin with a term. Phrase `t` is the lone term `t`; longer ones are numbered after.

    A phrase may end in a stop word, on its way to a longer one.
    """

    # By phrase:
    length: Ints  # in tokens
    df: Ints  # how many documents hold it
    first: Ints  # the token where it first begins; -1 for a stem that is no term
    head: Ints  # the phrase without its last token; -1 for a lone term
    # By occurrence, shorter phrases first, and then in reading order:
    phrase: Ints
    at: Ints  # the token where it begins


def find_phrases(corpus: Corpus, longest: int = LONGEST_UNSPACED) -> Phrases:
    """Every term, and the phrases of up to `longest` tokens that two documents or more hold."""
    kind, term = corpus.kind, corpus.term
    df = spread(corpus.doc, term, corpus.n_stems)
    shared = (df > 1).take(corpus.stem) & (term >= 0)
    filler = (kind == lexicon.STOP) | (kind == lexicon.NUMBER)
    reach = np.uint8(_LONGEST) + np.uint8(LONGEST_UNSPACED - _LONGEST) * (kind == lexicon.SYLLABLE)
    reach = np.append(reach * ((corpus.tokens.gap <= SPACE) & (shared | filler)), np.uint8(0))
    return Phrases(*grow_phrases(corpus.doc, corpus.stem, term, df, reach, min(longest, max(int(reach.max()), 1))))
