"""Finds the things that a context names in the documents, under whichever words they go by."""

from dataclasses import dataclass

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.text import lexicon
from es_cluster.text.tokens import SPACE, tokenise
from es_cluster.text.vectors import WordVectors
from es_cluster.text.vocabulary import enrol
from es_cluster.text.wordnet import look_up
from es_cluster.topics.space import Space

MOST_VALUES = 100
SAME_THING = 0.58  # the cosine of two words for one thing: Japan and Tokyo, car and vehicle


@dataclass(frozen=True)
class Value:
    """One thing that the context names."""

    text: str  # as given
    columns: Ints  # its own term, first, and other words for it
    docs: Bools
    is_name: bool


def split_context(space: Space, context: str) -> list[str]:
    """Words stay together where the documents keep them together, so "Saudi Arabia Japan" is two values."""
    tokens, corpus = tokenise([context]), space.terms.corpus
    ((stems, kinds),) = corpus.read([context])
    if len(stems) != len(tokens.word):  # markup was dropped
        return context.split()
    spans = [tokens.span(i - 1, i) for i in range(1, len(stems))]
    uses = np.bincount(corpus.stem, minlength=corpus.n_stems + 1)[stems]
    joined = [
        tokens.gap[i] < SPACE or (tokens.gap[i] == SPACE and len(at) > 0 and len(at) >= 0.1 * min(uses[i - 1], uses[i]))
        for i, at in enumerate(corpus.occurrences(spans), 1)
    ]
    texts, first = [], -1
    for i in range(len(stems)):
        if kinds[i] != lexicon.STOP:
            first = i if first < 0 else first
            if (
                i + 1 == len(stems)
                or not joined[i]
                or (kinds[i + 1] == lexicon.STOP and not any(joined[i + 1 : i + 2]))
            ):
                texts.append(tokens.span(first, i))
                first = -1
    return texts + ([tokens.span(first, int(np.flatnonzero(kinds != lexicon.STOP)[-1]))] if first >= 0 else [])


def find_values(space: Space, texts: list[str], vectors: WordVectors | None) -> list[Value]:
    terms, corpus = space.terms, space.terms.corpus
    usable = (terms.df[: corpus.n_stems] > 0) & ~space.asked[: corpus.n_stems]
    alike: Floats = np.zeros((corpus.n_stems, len(texts)), np.float32)
    if vectors and space.meanings is not None:
        given = vectors.meanings(*enrol([text.lower() for text in texts]))
        alike = space.meanings.directions @ given.directions.T
        alike *= given.rarity < 1  # the pieces of an unknown word mean little
    values = []
    for number, (text, at) in enumerate(zip(texts, corpus.occurrences(texts), strict=True)):
        own = _own_column(space, at)
        # The writer's capital counts too, unless it is on an ordinary word.
        capital = text != text.lower() and not (
            look_up(text.lower().split())["common"].all() and text.replace(" ", "").isalpha()
        )
        is_name = bool(own) and (capital or terms.named[own[0]] > (0.5 if text == text.lower() else 0.1))
        # "Boeing" is near "Airbus" too, but it is a rival. Another word for the same thing turns up beside it.
        others = np.flatnonzero(usable & (alike[:, number] >= SAME_THING) & (alike.argmax(1) == number)).tolist()
        docs = np.bincount(corpus.doc[at[:, 0]], minlength=corpus.n_docs) > 0
        parts = [t for t in corpus.stem[at[0]].tolist() if usable[t] and terms.df[t] < 2 * docs.sum()] if own else []
        if is_name:
            others = parts + [t for t in others if len(texts) > 1 and terms.named[t] > 0.5]
            others += _derived(space, text.lower(), usable)
        columns = np.array(list(dict.fromkeys(own + others)), int)
        docs[corpus.doc[np.isin(corpus.term, others)]] = True
        values.append(Value(text, columns, docs, is_name))
    return values


def _own_column(space: Space, at: Ints) -> list[int]:
    """The column that best stands for a phrase found at these tokens: a pair of its words, or else its rarest."""
    if not len(at):
        return []
    terms = space.terms
    stems = terms.corpus.stem[at[0]]
    fits = terms.made_of(stems) & ~space.asked & (terms.df > 0)
    columns = np.flatnonzero(fits & (terms.df >= len(np.unique(terms.corpus.doc[at[:, 0]]))))
    return [int(columns[::-1][terms.df[columns[::-1]].argmin()])] if len(columns) else []


def _derived(space: Space, name: str, usable: Bools) -> list[int]:
    """Canadian for Canada, kanadisch for Kanada: words that begin with nearly all of the name. In English they must
    be names too, or India would take "individual"."""
    terms, root = space.terms, name[: max(4, len(name) - 1)]
    english = terms.corpus.language == "en"
    if len(root) < (4 if english or root == name else 5):
        return []
    candidates = np.flatnonzero(usable & (terms.named[: len(usable)] > 0.5) if english else usable).tolist()
    return [t for t in candidates if terms.words[t].startswith(root) and len(terms.words[t]) <= len(name) + 5]
