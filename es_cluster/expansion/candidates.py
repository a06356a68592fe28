"""The words and phrases of the top hits that are worth asking the index about."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Bools, Floats, Ints, top_k
from es_cluster.expansion import wording
from es_cluster.expansion.tuning import TUNING
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.names import find_names
from es_cluster.text.phrases import Phrases, find_phrases
from es_cluster.text.spelling import Speller
from es_cluster.text.vectors import WordVectors

QUERY, CONTEXT, FIRST_HIT = range(3)  # the documents of the corpus
_MOST_OWN = 60  # of the query's words and pairs of words
_MOST_FORMS = 20
_SHORTLIST = 5  # times as many terms as are wanted


@dataclass(frozen=True)
class Candidates:
    """The graph's nodes: the query's terms, then the others, likeliest first."""

    counts: Floats  # hits by nodes; a use counts as much as its field weighs
    # By hit:
    lengths: Floats  # the sum of the counts of all its words
    rest: Floats  # the squared length of its vector over the words that are no node, before idf
    # By node:
    words: list[str]  # as written
    asked: Floats  # how often the query says it
    steers: Bools  # the context says it
    size: Ints  # in words
    appeal: Floats  # how likely it is another way to say the query; 1 is usual
    whole: Bools  # it is a name of several words, which stands in for them
    forms: list[tuple[int, str]]  # other forms of the query's words that the hits have, each with its node

    @cached_property
    def new(self) -> Bools:
        """By node: the query does not say it."""
        new: Bools = self.asked == 0
        return new

    @cached_property
    def query_word(self) -> Bools:
        """By node: it is one of the query's single words."""
        return ~self.new & ~self.phrase

    @cached_property
    def phrase(self) -> Bools:
        """By node: it repeats words that may be nodes too."""
        return (self.size > 1) & ~self.whole


def find_candidates(corpus: Corpus, prior: Floats, n_new: int, vectors: WordVectors | None) -> Candidates:
    """The query's terms and `n_new` more. `prior` is how much each hit counts, before anything is known of its words.

    The query and the context are the first documents of the corpus, so that a phrase shared with one hit is found.
    """
    corpus = _with_query_numbers(corpus)
    phrases, names = find_phrases(corpus), find_names(corpus)
    cells = corpus.weight[phrases.at], (corpus.doc[phrases.at], phrases.phrase)
    uses = sp.csr_array(cells, shape=(corpus.n_docs, len(phrases.length)))
    asked, steers = uses[:FIRST_HIT].toarray()
    counts = uses[FIRST_HIT:]
    held, damped, squared = (
        sp.csr_array((data, counts.indices, counts.indptr), counts.shape)
        for data in (np.ones_like(counts.data), damp(counts.data), damp(counts.data) ** 2)
    )
    single = phrases.length == 1
    squares = squared @ single

    query_word = single & (asked > 0)
    covered = coverage(held @ query_word, int(query_word.sum()))
    mass = damped.T @ (prior * np.sqrt(covered / np.maximum(squares, 1)) + 1e-30)
    fitting = covered > TUNING.complete
    backed = held.T @ fitting + (steers > 0) >= (2 if fitting.sum() >= TUNING.few_hits else 1)

    own: Ints = np.flatnonzero((asked > 0) & (mass > 0) & (phrases.length <= 2))
    own = own[corpus.term[phrases.first[own] + phrases.length[own] - 1] >= 0]
    own = own[top_k(mass[own], _MOST_OWN)]
    offered, is_name = wording.offered(corpus, phrases, names, asked > 0)
    new = np.flatnonzero(offered & backed & (mass > 0))
    likely = mass / np.where(is_name, 1, np.sqrt(phrases.length)) + (steers > 0) * mass.max()
    new = new[top_k(likely[new], _SHORTLIST * n_new)]
    own_words = [_as_in_query(corpus, phrases, node) for node in own]
    appeal = wording.appeal(corpus, phrases, names, new, own_words, vectors)
    best = top_k(likely[new] * appeal, n_new * 5 // 4)  # some of them will prove to name nothing
    new, appeal = new[best], appeal[best]
    spelt = Speller(corpus, names).phrases(phrases, new) if len(new) else []
    kept = [place for place, word in enumerate(spelt) if wording.names_something(word, corpus.language)][:n_new]

    nodes = np.concatenate([own, new[kept]])
    dense = counts[:, nodes].toarray()
    return Candidates(
        counts=dense,
        lengths=counts @ single,
        rest=np.maximum(squares - damp(dense) ** 2 @ single[nodes], 0),
        words=[*own_words, *(spelt[place] for place in kept)],
        asked=asked[nodes],
        steers=(steers[nodes] > 0) & (asked[nodes] == 0),
        size=np.where(corpus.kind[phrases.first[nodes]] == lexicon.SYLLABLE, 1, phrases.length[nodes]),
        appeal=np.concatenate([np.ones(len(own)), appeal[kept]]),
        whole=is_name[nodes],
        forms=_other_forms(corpus, own),
    )


def damp(counts: Floats) -> Floats:
    """Each further use of a word says less."""
    damped: Floats = np.log(np.maximum(counts, 1)) + (counts > 0)
    return damped


def coverage(held: Floats, n_words: int) -> Floats:
    """By hit, from 0 to 1, given how much of the query each holds.

    Each word of a short query is meant: a hit with "oil" alone says nothing of an "oil spill". A long query is a
    description, of which any hit holds only a part.
    """
    if not held.any():  # they matched through a synonym, or in another field
        return np.ones(len(held))
    covered: Floats = (held / held.max()) ** TUNING.strictness[min(n_words, len(TUNING.strictness) - 1)]
    return covered


def _with_query_numbers(corpus: Corpus) -> Corpus:
    """A number means little in a text, but much to someone who searches for it: the 747 of "boeing 747"."""
    asking = slice(corpus.doc.searchsorted(np.int32(FIRST_HIT)))
    figures = corpus.stem[asking][(corpus.term[asking] < 0) & (corpus.kind[asking] != lexicon.STOP)]
    if not len(figures):
        return corpus
    wanted = np.isin(corpus.stem, figures) & (corpus.kind != lexicon.STOP)
    return replace(corpus, term=np.where(wanted, corpus.stem, corpus.term))


def _as_in_query(corpus: Corpus, phrases: Phrases, phrase: int) -> str:
    tokens, first = corpus.tokens, phrases.first[phrase]  # the query comes first in the corpus
    return " ".join(tokens.text[tokens.start[first] : tokens.end[first + phrases.length[phrase] - 1]].split())


def _other_forms(corpus: Corpus, own: Ints) -> list[tuple[int, str]]:
    """Commonest first. `own` are the query's nodes, which for single words are their stems."""
    node_of = {stem: node for node, stem in enumerate(own.tolist())}
    tokens, at = corpus.tokens, np.flatnonzero(np.isin(corpus.term, own))
    typed = set(tokens.word[: corpus.doc.searchsorted(np.int32(CONTEXT))].tolist())
    uses = Counter(zip(corpus.term[at].tolist(), tokens.word[at].tolist(), strict=True))
    others = [pair for pair, _ in uses.most_common() if pair[1] not in typed][:_MOST_FORMS]
    forms = tokens.vocabulary.spell(tokens.numbers[[word for _, word in others]]) if others else []
    return [(node_of[stem], form) for (stem, _), form in zip(others, forms, strict=True) if form.isalpha()]
