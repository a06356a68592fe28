"""The word sequences that recur across documents."""

from dataclasses import dataclass

import numpy as np

from es_cluster.compiled import Bools, Ints, compiled
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.numbering import number, spread
from es_cluster.text.tokens import SPACE

_LONGEST = 5  # words, stop words included
_LONGEST_UNSPACED = 12  # syllables


@dataclass(frozen=True)
class Phrases:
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


def find_phrases(corpus: Corpus, among: Bools | None = None, fewest: int = 2) -> Phrases:
    """Every term, and the phrases in `fewest` documents or more. `among` picks the tokens that may begin one."""
    at: Ints = np.flatnonzero(corpus.term >= 0 if among is None else (corpus.term >= 0) & among).astype(np.int32)
    phrase = corpus.term[at]
    df = spread(corpus.doc[at], phrase, corpus.n_stems)
    first: Ints = np.full(corpus.n_stems, -1, np.int32)
    first[phrase[::-1]] = at[::-1]
    levels: list[tuple[Ints, ...]] = [(df, first, np.full(corpus.n_stems, -1, np.int32), phrase, at)]
    total = corpus.n_stems
    common = df[phrase] >= fewest
    phrase, at = phrase[common], at[common]
    for length in range(2, _LONGEST_UNSPACED + 1):
        keys, at = _extend(phrase, at, length, corpus.stem, corpus.term, corpus.kind, corpus.tokens.gap)
        ids, seen = number(keys)
        df = spread(corpus.doc[at], ids, len(seen))
        common = df >= fewest
        if not common.any():
            break
        kept, seen = common[ids], seen[common]
        first, phrase, at = at[seen], (np.cumsum(common, dtype=np.int32) + (total - 1))[ids[kept]], at[kept]
        levels.append((df[common], first, (keys[seen] >> 32).astype(np.int32), phrase, at))
        total += len(seen)
    lengths = np.repeat(np.arange(1, len(levels) + 1, dtype=np.int32), [len(level[0]) for level in levels])
    return Phrases(lengths, *map(np.concatenate, zip(*levels, strict=True)))


@compiled
def _extend(phrase: Ints, at: Ints, length: int, stem: Ints, term: Ints, kind: Ints, gap: Ints) -> tuple[Ints, Ints]:
    """The occurrences that can grow to `length` tokens, and a key for what each becomes."""
    keys, grown = np.empty(len(at), np.int64), np.empty(len(at), np.int32)
    n = 0
    for i in range(len(at)):
        last = at[i] + length - 1
        if last >= len(stem) or gap[last] > SPACE or kind[last] == lexicon.FIGURE:
            continue
        if (term[last] < 0 and kind[last] <= lexicon.SYLLABLE) or (
            length > _LONGEST and kind[last] != lexicon.SYLLABLE
        ):
            continue
        keys[n], grown[n] = (np.int64(phrase[i]) << 32) | stem[last], at[i]
        n += 1
    return keys[:n], grown[:n]
