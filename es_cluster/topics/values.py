"""Finds the values that a context lists in the documents, under whichever words they go by."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.terms import Terms
from es_cluster.text.tokens import SPACE, tokenise
from es_cluster.text.wordnet import look_up
from es_cluster.topics.things import Thing

_TOGETHER = 0.1  # two words are one value if this share of the rarer one's uses are beside the other


@dataclass(frozen=True)
class Value:
    """One thing that the context names."""

    text: str  # as given
    columns: Ints  # the terms that stand for it
    docs: Bools  # those that mention it
    is_name: bool
    thing: Thing | None


def split_context(corpus: Corpus, context: str) -> list[str]:
    """Words stay together where the documents or WordNet keep them together, so "Saudi Arabia Japan" is two values."""
    tokens = tokenise([context])
    ((stems, kinds),) = corpus.read([context])
    if len(stems) != len(tokens.word):  # markup was dropped
        return context.split()
    pairs = [tokens.span(i - 1, i) for i in range(1, len(stems))]
    uses = np.bincount(corpus.stem, minlength=corpus.n_stems + 1)[stems]
    is_place = look_up([pair.lower() for pair in pairs])["name"] > 0
    runs = [[0]] if len(stems) else []
    for i, at in enumerate(corpus.occurrences(pairs), 1):
        usual = len(at) > 0 and len(at) >= _TOGETHER * min(uses[i - 1], uses[i])
        if tokens.gap[i] < SPACE or (tokens.gap[i] == SPACE and (usual or is_place[i - 1])):
            runs[-1].append(i)
        else:
            runs.append([i])
    words = [[i for i in run if kinds[i] != lexicon.STOP] for run in runs]
    return [tokens.span(run[0], run[-1]) for run in words if run]


def find_value(terms: Terms, text: str, named: Floats, things: Mapping[int, Thing], synonyms: Ints) -> Value:
    """`synonyms` are the terms whose word vectors say that they mean the same as the text."""
    corpus = terms.corpus
    ((stems, kinds),) = corpus.read([text])
    stems = stems[(kinds != lexicon.STOP) | (kinds == lexicon.STOP).all()]
    entry = look_up([text.lower()])[0]
    has_all = np.full(corpus.n_docs, len(stems) > 0)
    for stem in stems.tolist():
        has_all &= np.bincount(corpus.doc[corpus.stem == stem], minlength=corpus.n_docs) > 0
    own = _own_column(terms, stems) if has_all.any() else []

    # The writer's capital counts, unless it is on an ordinary word.
    ordinary = bool(look_up(text.lower().split())["common"].all()) and text.replace(" ", "").isalpha()
    capital = text != text.lower()
    is_name = (capital and not ordinary) or bool(own and named[own[0]] > (0.1 if capital else 0.5))
    thing = things.get(int(entry["name"])) if is_name or not entry["common"] else None
    if is_name or thing:
        (at,) = corpus.occurrences([text])  # the words of a name stand together
        docs = np.bincount(corpus.doc[at[:, 0]], minlength=corpus.n_docs) > 0
        thing = thing or next((known for known in things.values() if own and own[0] in known.columns), None)
        others = (thing.columns if thing else []) + _derived(terms, text.lower(), named)
    else:
        docs, others = has_all, synonyms.tolist()
    docs |= terms.counts[:, others].sum(1) > 0
    return Value(text, np.array(list(dict.fromkeys(own + others)), int), docs, is_name or bool(thing), thing)


def _own_column(terms: Terms, stems: Ints) -> list[int]:
    """The column that best stands for a phrase: a pair of its words, or else the rarest of them."""
    columns = np.flatnonzero(terms.made_of(stems) & (terms.df > 0))
    return sorted(columns.tolist(), key=lambda column: (column < terms.corpus.n_stems, terms.df[column]))[:1]


def _derived(terms: Terms, name: str, named: Floats) -> list[int]:
    """Canadian for Canada, kanadisch for Kanada: words that begin with nearly all of the name.

    In English they must be names too, or India would take "individual".
    """
    root, english = name[: max(4, len(name) - 1)], terms.corpus.language == "en"
    if len(root) < (4 if english or root == name else 5):
        return []
    stems = slice(terms.corpus.n_stems)
    candidates = np.flatnonzero((terms.df[stems] > 0) & ((named[stems] > 0.5) | (not english))).tolist()
    return [t for t in candidates if terms.words[t].startswith(root) and len(terms.words[t]) <= len(name) + 5]
