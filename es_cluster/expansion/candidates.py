"""The words and phrases of the top hits that are worth asking the index about."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.documents import Document
from es_cluster.expansion import wording
from es_cluster.results import Notice
from es_cluster.text import lexicon
from es_cluster.text.boilerplate import without_boilerplate
from es_cluster.text.corpus import Corpus, analyse
from es_cluster.text.numbering import tally
from es_cluster.text.phrases import Phrases, find_phrases

_NEW = 100  # candidates beside the query's own; each costs the index a count
_OWN = 60  # of the query's words and pairs of words
_FORMS = 20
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

    @property
    def phrase(self) -> Bools:
        """By node: it repeats words that are nodes too."""
        return (self.size > 1) & ~self.name


def damped(counts: Floats) -> Floats:
    """1 + log(count), or 0."""
    frequency: Floats = np.log(np.maximum(counts, 1)) + (counts > 0)
    return frequency


def find_candidates(query: str, context: Sequence[str], hits: Sequence[Document], language: str | None) -> Candidates:
    """The query and the context are analysed as documents, so that a phrase shared with one hit is found."""
    asking = [Document(((query, 1.0),)), Document(tuple((phrase, 1.0) for phrase in context))]
    corpus = _with_query_numbers(without_boilerplate(analyse([*asking, *hits], language)))
    phrases = find_phrases(corpus)
    n = len(phrases.length)
    matrix = tally(*_by_document(corpus, phrases), (corpus.n_docs, n))
    # Its cells: most phrases are in two hits, so the whole matrix is too large to be dense.
    doc, column, count = np.repeat(np.arange(corpus.n_docs), np.diff(matrix.indptr)), matrix.indices, matrix.data
    asked = np.bincount(column, count * (doc == _QUERY), n).astype(float)
    steers = np.bincount(column, doc == _CONTEXT, n) > 0
    start = matrix.indptr[_FIRST_HIT]
    hit, column, count = doc[start:] - _FIRST_HIT, column[start:], count[start:]
    holders, frequency = np.bincount(column, minlength=n), damped(count)
    norm = np.sqrt(np.bincount(hit, np.square(frequency), len(hits)))
    mass = np.bincount(column, frequency / (norm[hit] * (hit + 1)), n).astype(float) + steers

    complete = (phrases.first >= 0) & (corpus.term[phrases.first + phrases.length - 1] >= 0)
    own = _best(complete & (asked > 0) & (phrases.length <= 2) & (holders > 0), mass, _OWN)
    new = complete & (asked == 0) & (holders + steers >= 2) & wording.whole(corpus, phrases, asked)
    names, parts = wording.find_names(corpus, phrases, new, asked)
    new[parts] = False
    nodes = np.concatenate([own, _best(new, mass, _NEW * 5 // 4)])
    words = wording.spell(corpus, phrases, nodes, len(own))
    naming = np.array([1.0] * len(own) + [wording.naming(word, corpus.language) for word in words[len(own) :]])
    kept = np.flatnonzero(naming)[: len(own) + _NEW]
    nodes = nodes[kept]

    place = np.full(n, -1)
    place[nodes] = np.arange(len(nodes))
    word = phrases.length[column] == 1
    length, first = phrases.length[nodes], phrases.first[nodes]
    return Candidates(
        counts=tally(hit, place[column], count, (len(hits), len(nodes))).toarray(),
        lengths=np.bincount(hit, count * word, len(hits)).astype(float),
        rest=np.bincount(hit, np.square(frequency) * (word & (place[column] < 0)), len(hits)).astype(float),
        words=[words[position] for position in kept.tolist()],
        ends=corpus.stem[np.column_stack([first, first + length - 1])],
        asked=asked[nodes],
        steers=steers[nodes] & (asked[nodes] == 0),
        size=np.where(corpus.kind[first] == lexicon.SYLLABLE, 1, length),
        name=np.isin(nodes, names),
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


def _by_document(corpus: Corpus, phrases: Phrases) -> tuple[Ints, Ints, Floats]:
    order = np.argsort(corpus.doc[phrases.at], kind="stable")
    at = phrases.at[order]
    return corpus.doc[at], phrases.phrase[order], corpus.weight[at]


def _best(among: Bools, mass: Floats, n: int) -> Ints:
    chosen = np.flatnonzero(among)
    return chosen[np.argsort(-mass[chosen], kind="stable")[:n]]


def _other_forms(corpus: Corpus, own: Ints) -> list[tuple[int, str]]:
    """Commonest first. `own` are the query's nodes, which for single words are their stems."""
    word, node = corpus.tokens.word, {stem: position for position, stem in enumerate(own.tolist())}
    query = corpus.doc == _QUERY
    said, stems = np.zeros(len(corpus.tokens.words), bool), np.zeros(corpus.n_stems, bool)
    said[word[query]] = stems[corpus.stem[query]] = True
    at = np.flatnonzero(stems[corpus.stem] & ~said[word])
    uses = Counter(zip(corpus.term[at].tolist(), word[at].tolist(), strict=True))
    forms = ((stem, corpus.tokens.words[form]) for (stem, form), _ in uses.most_common())
    return [(node[stem], form) for stem, form in forms if stem in node and form.isalpha()][:_FORMS]
