"""What each term weighs before any grouping, and how much word vectors or the documents' own count beside them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints, compiled
from es_cluster.text import lexicon
from es_cluster.text.rows import Rows
from es_cluster.text.terms import SHORT, Terms
from es_cluster.text.tokens import LOWER
from es_cluster.text.vectors import Meanings, WordVectors, own_vectors
from es_cluster.topics.tuning import Tuning

_OWN_SHARE = 0.5  # of the likeness, when documents bring their own vectors
ASKED = 1e-4  # the weight of the query's terms: nothing in a document, but enough to keep their place in the graph


@dataclass(frozen=True)
class Space:
    """What is known of the terms before any grouping."""

    terms: Terms
    tf: Rows
    prior: Floats  # by column: its weight but for idf and topicality
    asked: Bools  # by column: made of the query's words
    meanings: Meanings | None  # by stem
    own: Floats | None  # by document
    blend: float  # the share of the likeness that comes from `meanings` or `own`


def build_space(
    terms: Terms, query: Ints, vectors: WordVectors | None, own: Sequence[Sequence[float] | None], tuning: Tuning
) -> Space:
    corpus = terms.corpus
    meanings, blend, rarity = None, 0.0, np.full(corpus.n_stems, 0.9, np.float32)
    if vectors and corpus.language == "en":
        numbers = corpus.tokens.numbers.take(terms.word)
        # Most new words are figures, or stand in one document. An article has words enough without those.
        numbers[terms.df[: corpus.n_stems] < (1 if terms.length < tuning.article else 2)] = -1
        meanings = vectors.meanings(corpus.tokens.vocabulary, numbers)
        blend, rarity = tuning.blend / (1 + (terms.length / tuning.half_blend_at) ** 2), meanings.rarity
    asked = terms.made_of(query)
    constants = float(tuning.burst), float(tuning.title), float(tuning.name), float(tuning.pair)
    prior = _prior(
        terms.uses, terms.phrases.df, terms.titled, terms.named, terms.aside, terms.vague, terms.version,
        terms.left, terms.right, power(rarity + 0.1, tuning.rarity / 2), *constants,
    )  # fmt: skip
    if terms.length <= SHORT:  # in a product's title the model is the point
        prior[terms.version] *= 2
        prior[corpus.stem[(corpus.kind == lexicon.CODE) & (corpus.tokens.case != LOWER)]] *= 2
    prior[asked] = ASKED
    counts = terms.rows.data
    tf = terms.rows._replace(data=power(np.minimum(1 + np.log(np.maximum(counts, 1)), counts), tuning.repeats))
    placed = own_vectors(own)
    return Space(terms, tf, prior, asked, meanings, placed, blend if placed is None else _OWN_SHARE)


def power(values: Floats, exponent: float) -> Floats:
    """Of positive values. numpy has SIMD code for `exp` and `log` on more processors than for `**`."""
    logarithm = np.log(values)
    logarithm *= exponent
    raised: Floats = np.exp(logarithm, logarithm)
    return raised


@compiled
def _prior(
    uses: Floats, df: Ints, titled: Floats, named: Floats, aside: Floats, vague: Bools, version: Bools,
    left: Ints, right: Ints, rare: Floats, burst: float, title: float, name: float, pair: float,
) -> Floats:  # fmt: skip
    """`rare` is by stem, and the other arrays by column."""
    prior = np.empty(len(uses), np.float32)
    for c in range(len(uses)):
        weight = (1 + title * titled[c]) * (1 + name * named[c]) * (1 - 0.9 * aside[c]) * rare[left[c]] * rare[right[c]]
        weight *= (0.2 if vague[c] else 1) * (1 if c < len(rare) or version[c] else pair)
        if uses[c] > df[c]:
            weight *= np.float32((uses[c] + 1) / (df[c] + 1)) ** np.float32(burst)
        prior[c] = weight
    return prior
