"""The words and phrases of the top hits that are worth asking the index about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.documents import Document
from es_cluster.expansion import wording
from es_cluster.results import Notice
from es_cluster.text import lexicon
from es_cluster.text.boilerplate import without_boilerplate
from es_cluster.text.corpus import Corpus, analyse
from es_cluster.text.numbering import number
from es_cluster.text.phrases import find_phrases

_NEW = 100  # candidates beside the query's own; each costs the index a count
_OWN = 60  # of the query's words and pairs of words
_FORMS = 20
_FEW, _STRESSED = 5, 3  # hits; and uses in one, a title's counting twice
_STRICTNESS = {2: 4, 3: 3, 4: 2}  # by the words in a query
_QUERY, _CONTEXT, _FIRST_HIT = range(3)  # the documents of the corpus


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


def damped(counts: Floats | Ints) -> Floats:
    """1 + log(count), or 0."""
    frequency: Floats = np.log(np.maximum(counts, 1)) + (counts > 0)
    return frequency


def coverage(held: Floats | Ints, n_words: int) -> Floats:
    """By hit, from 0 to 1, given how much of the query each holds.

    Each word of a short query is meant: a hit with "oil" alone says nothing of an "oil spill". A long query is a
    description, of which any hit holds only a part.
    """
    covered: Floats = (held / max(held.max(), 1e-9)) ** _STRICTNESS.get(n_words, 0)
    return covered


def find_candidates(query: str, context: Sequence[str], hits: Sequence[Document], language: str | None) -> Candidates:
    """The query and the context are analysed as documents, so that a phrase shared with one hit is found."""
    asking = [Document(((query, 1.0),)), Document(tuple((phrase, 1.0) for phrase in context))]
    corpus = _with_query_numbers(without_boilerplate(analyse([*asking, *hits], language)))
    phrases = find_phrases(corpus)
    n = len(phrases.length)
    doc = corpus.doc.take(phrases.at)
    asked = np.bincount(phrases.phrase.compress(doc == _QUERY), minlength=n).astype(float)
    steers = np.bincount(phrases.phrase.compress(doc == _CONTEXT), minlength=n) > 0
    # The cells of hits by phrases. Most phrases are in two hits, so that matrix is too large to be dense.
    uses = np.flatnonzero(doc >= _FIRST_HIT)
    hit, column = doc[uses].astype(np.int64) - _FIRST_HIT, phrases.phrase[uses].astype(np.int64)
    cell, first = number(column << 32 | hit)
    hit, column, count = hit.take(first), column.take(first), np.bincount(cell, corpus.weight.take(phrases.at[uses]))
    holders, frequency, word = np.bincount(column, minlength=n), damped(count), column < corpus.n_stems
    said = np.bincount(hit, word & (asked[column] > 0), len(hits))  # of the query's words
    fit = coverage(said, int(np.count_nonzero(asked[: corpus.n_stems]))) ** 0.5
    norm = np.sqrt(np.bincount(hit, np.square(frequency), len(hits))) * np.arange(1, len(hits) + 1)
    mass = np.bincount(column, frequency * (fit / norm.clip(1e-9))[hit], n).astype(float) + steers
    # A term must be in two hits that fit. Where few do, one that is much about it is enough.
    few = np.count_nonzero(fit > 0.5) < min(_FEW, len(hits))
    backed = np.bincount(column, (fit > 0.5)[hit] * (1 + few * (count >= _STRESSED)), n) + steers >= 2

    complete = (phrases.first >= 0) & (corpus.term[phrases.first + phrases.length - 1] >= 0)
    own = _best(complete & (asked > 0) & (phrases.length <= 2) & (holders > 0), mass, _OWN)
    new = wording.whole(corpus, phrases, complete & (asked == 0) & backed, asked)
    names, parts = wording.find_names(corpus, phrases, new, asked)
    new[parts] = False
    nodes = np.concatenate([own, _best(new, mass, _NEW * 5 // 4)])
    words = wording.spell(corpus, phrases, nodes, len(own))
    naming = np.array([1.0] * len(own) + [wording.naming(word, corpus.language) for word in words[len(own) :]])
    kept = np.flatnonzero(naming)[: len(own) + _NEW]
    nodes = nodes[kept]

    place = np.full(n, -1)
    place[nodes] = np.arange(len(nodes))
    node, length, first = place[column], phrases.length[nodes], phrases.first[nodes]
    counts = np.zeros((len(hits), len(nodes) + 1), np.float32)
    counts[hit, node] = count
    return Candidates(
        counts=counts[:, :-1].copy(),
        lengths=np.bincount(hit, count * word, len(hits)).astype(float),
        rest=np.bincount(hit, np.square(frequency) * (word & (node < 0)), len(hits)).astype(float),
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
    meant = corpus.kind != lexicon.STOP
    wanted = np.zeros(corpus.n_stems, bool)
    wanted[corpus.stem[meant & (corpus.doc < _FIRST_HIT)]] = True
    return replace(corpus, term=np.where(meant & wanted[corpus.stem], corpus.stem, corpus.term))


def _best(among: Bools, mass: Floats, n: int) -> Ints:
    chosen = np.flatnonzero(among)
    return chosen[np.argsort(-mass[chosen], kind="stable")[:n]]


def _other_forms(corpus: Corpus, own: Ints) -> list[tuple[int, str]]:
    """Commonest first. `own` are the query's nodes, which for single words are their stems."""
    place = np.full(corpus.n_stems + 1, -1)
    place[own[own < corpus.n_stems]] = np.flatnonzero(own < corpus.n_stems)
    at = np.flatnonzero((place >= 0).take(corpus.term))
    form, first = number(corpus.tokens.word[at].astype(np.int64))
    at = at[first[np.argsort(-np.bincount(form), kind="stable")]]
    at = at[corpus.doc[at] != _QUERY][: 2 * _FORMS]
    forms = corpus.tokens.vocabulary.spell(corpus.tokens.numbers[corpus.tokens.word[at]])
    return [pair for pair in zip(place[corpus.term[at]].tolist(), forms, strict=True) if pair[1].isalpha()][:_FORMS]
