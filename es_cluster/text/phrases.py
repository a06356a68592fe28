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


def find_phrases(corpus: Corpus) -> Phrases:
    """Every term, and the phrases that two documents or more hold."""
    at: Ints = np.flatnonzero(corpus.term >= 0).astype(np.int32)
    phrase = corpus.term.take(at)
    df = spread(corpus.doc.take(at), phrase, corpus.n_stems)
    first: Ints = np.full(corpus.n_stems, -1, np.int32)
    first[phrase[::-1]] = at[::-1]
    levels: list[tuple[Ints, ...]] = [(df, first, np.full(corpus.n_stems, -1, np.int32), phrase, at)]
    total, shared = corpus.n_stems, df > 1
    for length in range(2, _LONGEST_UNSPACED + 1):
        keys, at = _extend(phrase, at, length, shared, corpus.stem, corpus.term, corpus.kind, corpus.tokens.gap)
        level = _shared(keys, *number(keys), at, corpus.doc, total)
        if not len(level[0]):
            break
        levels.append(level)
        total, phrase, at = total + len(level[0]), level[3], level[4]
    lengths = np.repeat(np.arange(1, len(levels) + 1, dtype=np.int32), [len(level[0]) for level in levels])
    return Phrases(lengths, *map(np.concatenate, zip(*levels, strict=True)))


@compiled
def _shared(keys: Ints, ids: Ints, seen: Ints, at: Ints, doc: Ints, total: int) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Keep the sequences of two documents or more, numbered from `total`. Returns their part of `Phrases`."""
    holders, last = np.zeros(len(seen), np.int32), np.full(len(seen), -1, np.int32)
    for i in range(len(at)):
        holders[ids[i]] += last[ids[i]] != doc[at[i]]
        last[ids[i]] = doc[at[i]]
    n = m = 0
    df, first, head = np.empty(len(seen), np.int32), np.empty(len(seen), np.int32), np.empty(len(seen), np.int32)
    for key in range(len(seen)):
        df[n], first[n], head[n], last[key] = holders[key], at[seen[key]], keys[seen[key]] >> 32, total + n
        n += holders[key] > 1
    phrase, begins = np.empty(len(at), np.int32), np.empty(len(at), np.int32)
    for i in range(len(at)):
        phrase[m], begins[m] = last[ids[i]], at[i]
        m += holders[ids[i]] > 1
    return df[:n], first[:n], head[:n], phrase[:m], begins[:m]


@compiled
def _extend(
    phrase: Ints, at: Ints, length: int, shared: Bools, stem: Ints, term: Ints, kind: Ints, gap: Ints
) -> tuple[Ints, Ints]:
    """The occurrences that can grow to `length` tokens, and a key for what each becomes."""
    keys, grown = np.empty(len(at), np.int64), np.empty(len(at), np.int32)
    n = 0
    for i in range(len(at)):
        last = at[i] + length - 1
        if last >= len(stem) or gap[last] > SPACE or kind[last] == lexicon.FIGURE:
            continue
        if not shared[stem[at[i]]] or (term[last] >= 0 and not shared[term[last]]):
            continue
        if (term[last] < 0 and kind[last] <= lexicon.SYLLABLE) or (
            length > _LONGEST and kind[last] != lexicon.SYLLABLE
        ):
            continue
        keys[n], grown[n] = (np.int64(phrase[i]) << 32) | stem[last], at[i]
        n += 1
    return keys[:n], grown[:n]
