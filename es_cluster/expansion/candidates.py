"""The words and phrases of the top hits that are worth asking the index about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.documents import Document
from es_cluster.expansion import wording
from es_cluster.expansion.counting import FIRST_HIT, QUERY, by_node, count_phrases
from es_cluster.results import Notice
from es_cluster.text import lexicon
from es_cluster.text.boilerplate import without_boilerplate
from es_cluster.text.corpus import Corpus, analyse
from es_cluster.text.numbering import number
from es_cluster.text.phrases import find_phrases

_OWN = 60  # of the query's words and pairs of words
_FORMS = 20


@dataclass(frozen=True)
class Candidates:
    """The graph's nodes: the query's terms, then the others, likeliest first."""

    counts: Floats  # hits by nodes; a use counts as much as its field weighs
    # By hit:
    lengths: Floats  # the sum of all its terms' counts
    rest: Floats  # the squared length of its vector over the terms that are no node, before idf
    # By node:
    words: list[str]  # as written
    ends: Ints  # the stems of its first and last word
    asked: Floats  # how often the query says it
    steers: Bools  # the context says it
    size: Ints  # in words
    name: Bools  # it is a name of several words, which stands in for some of them
    naming: Floats  # 1 for a noun or a name, less for a verb
    forms: list[tuple[int, str]]  # other forms of the query's words that the hits have, each with its node
    language: str
    warnings: tuple[Notice, ...]

    @cached_property
    def query_word(self) -> Bools:
        """By node: it is one of the query's single words."""
        return (self.asked > 0) & ~self.phrase

    @cached_property
    def phrase(self) -> Bools:
        """By node: it repeats words that are nodes too."""
        return (self.size > 1) & ~self.name


def find_candidates(
    query: str, context: Sequence[str], hits: Sequence[Document], language: str | None, n_new: int
) -> Candidates:
    """The query's terms and `n_new` more.

    The query and the context are analysed as documents, so that a phrase shared with one hit is found.
    """
    asking = [Document(((query, 1.0),)), Document(tuple((phrase, 1.0) for phrase in context))]
    corpus = _with_query_numbers(without_boilerplate(analyse([*asking, *hits], language)))
    phrases = find_phrases(corpus)
    cells, (asked, steers, mass, backed) = count_phrases(corpus.text, phrases, len(hits))

    own: Ints = np.flatnonzero((asked > 0) & (mass > 0) & (phrases.length <= 2))
    own = _best(own[corpus.term[phrases.first[own] + phrases.length[own] - 1] >= 0], mass, _OWN)
    new, names = wording.offered(corpus, phrases, backed & (asked == 0), asked)
    nodes = np.concatenate([own, _best(np.flatnonzero(new), mass, n_new * 5 // 4)])
    words = wording.spell(corpus, phrases, nodes, len(own))
    naming = np.array([1.0] * len(own) + [wording.naming(word, corpus.language) for word in words[len(own) :]])
    kept = np.flatnonzero(naming)[: len(own) + n_new]
    nodes = nodes[kept]

    length, first = phrases.length[nodes], phrases.first[nodes]
    return Candidates(
        *by_node(cells, phrases.length, nodes, len(hits)),
        words=[words[position] for position in kept.tolist()],
        ends=corpus.stem[np.column_stack([first, first + length - 1])],
        asked=asked[nodes],
        steers=steers[nodes] & (asked[nodes] == 0),
        size=np.where(corpus.kind[first] == lexicon.SYLLABLE, 1, length),
        name=names[nodes],
        naming=naming[kept],
        forms=_other_forms(corpus, own),
        language=corpus.language,
        warnings=corpus.warnings,
    )


def _with_query_numbers(corpus: Corpus) -> Corpus:
    """A number means little in a text, but much to someone who searches for it: the 747 of "boeing 747"."""
    asking = slice(corpus.doc.searchsorted(np.int32(FIRST_HIT)))
    figures = corpus.stem[asking][(corpus.term[asking] < 0) & (corpus.kind[asking] != lexicon.STOP)]
    if not len(figures):
        return corpus
    wanted = np.isin(corpus.stem, figures) & (corpus.kind != lexicon.STOP)
    return replace(corpus, term=np.where(wanted, corpus.stem, corpus.term))


def _best(chosen: Ints, mass: Floats, n: int) -> Ints:
    return chosen[np.argsort(-mass[chosen], kind="stable")[:n]]


def _other_forms(corpus: Corpus, own: Ints) -> list[tuple[int, str]]:
    """Commonest first. `own` are the query's nodes, which for single words are their stems."""
    place = np.full(corpus.n_stems + 1, -1)
    place[own[own < corpus.n_stems]] = np.flatnonzero(own < corpus.n_stems)
    at = np.flatnonzero((place >= 0).take(corpus.term))
    form, first = number(corpus.tokens.word[at].astype(np.int64))
    at = at[first[np.argsort(-np.bincount(form), kind="stable")]]
    at = at[corpus.doc[at] != QUERY][: 2 * _FORMS]
    forms = corpus.tokens.vocabulary.spell(corpus.tokens.numbers[corpus.tokens.word[at]])
    return [pair for pair in zip(place[corpus.term[at]].tolist(), forms, strict=True) if pair[1].isalpha()][:_FORMS]
