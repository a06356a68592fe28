"""The words and phrases of the top hits that are worth asking the index about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.documents import Document
from es_cluster.results import Notice
from es_cluster.text import lexicon
from es_cluster.text.boilerplate import without_boilerplate
from es_cluster.text.corpus import Corpus, analyse
from es_cluster.text.numbering import tally
from es_cluster.text.phrases import Phrases, find_phrases
from es_cluster.text.tokens import CAPITAL, SPACE
from es_cluster.text.wordnet import word_classes

_NEW = 100  # candidates beside the query's own; each costs the index a count
_OWN = 60  # of the query's words and pairs of words
_FORMS = 20
_LONGEST = 3  # words in a new phrase
_LONGEST_UNSPACED = 8  # syllables
_BOUND = 0.8  # a phrase is a fragment if this share of its uses continue in the same way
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
    stems: list[frozenset[int]]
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
    counts = tally(*_by_document(corpus, phrases), (corpus.n_docs, len(phrases.length))).toarray()
    asked, steers, frequency = counts[_QUERY], counts[_CONTEXT] > 0, damped(counts[_FIRST_HIT:])
    holders = np.count_nonzero(frequency, axis=0)
    mass = (np.arange(1, len(hits) + 1) * np.maximum(np.linalg.norm(frequency, axis=1), 1)) ** -1 @ frequency + steers

    complete = (phrases.first >= 0) & (corpus.term[phrases.first + phrases.length - 1] >= 0)
    own = _best(complete & (asked > 0) & (phrases.length <= 2) & (holders > 0), mass, _OWN)
    new = complete & (asked == 0) & (holders + steers >= 2) & _fits(corpus, phrases, asked) & ~_bound(corpus, phrases)
    names, parts = _names(corpus, phrases, new, asked)
    new[parts] = False
    nodes = np.concatenate([own, _best(new, mass, _NEW * 5 // 4)])
    words = _spell(corpus, phrases, nodes, len(own))
    naming = np.array([1.0] * len(own) + [_naming(word, corpus.language) for word in words[len(own) :]])
    kept = np.flatnonzero(naming)[: len(own) + _NEW]
    nodes = nodes[kept]

    others = phrases.length == 1
    others[nodes] = False
    length, first = phrases.length[nodes], phrases.first[nodes]
    return Candidates(
        counts=counts[_FIRST_HIT:, nodes],
        lengths=counts[_FIRST_HIT:, : corpus.n_stems].sum(1),
        rest=np.square(frequency) @ others,
        words=[words[position] for position in kept],
        stems=[frozenset(corpus.stem[at : at + n].tolist()) for at, n in zip(first, length, strict=True)],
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


def _fits(corpus: Corpus, phrases: Phrases, asked: Floats) -> Bools:
    """By phrase: it is short, has no stop word, and says something that the query does not."""

    def holds(marked: Bools) -> Bools:
        before = np.append(0, np.cumsum(marked))
        found: Bools = before[phrases.first + phrases.length] > before[phrases.first]
        return found

    unspaced = corpus.kind[phrases.first] == lexicon.SYLLABLE  # a lone syllable is no word
    short = np.where(unspaced, (phrases.length > 1) & (phrases.length <= _LONGEST_UNSPACED), phrases.length <= _LONGEST)
    return short & ~holds(corpus.term < 0) & holds(asked[corpus.stem] == 0)


def _bound(corpus: Corpus, phrases: Phrases) -> Bools:
    """By phrase: it is a fragment of a longer one, as "York Stock" is."""
    uses = np.bincount(phrases.phrase, minlength=len(phrases.length))
    longer = phrases.length[phrases.phrase] > 1
    phrase, at = phrases.phrase[longer].astype(np.int64), phrases.at[longer]
    after = at + phrases.length[phrase]
    term, gap = np.append(corpus.term, -1), np.append(corpus.tokens.gap, SPACE + 1)
    bound = np.zeros(len(uses), bool)
    for neighbour, joint in ((at - 1, at), (after, after)):
        joined = (term[neighbour] >= 0) & (gap[joint] <= SPACE)
        pairs, count = np.unique(phrase[joined] << 32 | term[neighbour[joined]], return_counts=True)
        bound[(pairs >> 32)[count >= _BOUND * uses[pairs >> 32]]] = True
    return bound


def _names(corpus: Corpus, phrases: Phrases, among: Bools, asked: Floats) -> tuple[Ints, Ints]:
    """The names of two words with a word that is seldom without the other, as in "Hong Kong"; and those words."""
    uses = np.bincount(phrases.phrase, minlength=len(among))
    pairs = np.flatnonzero(among & (phrases.length == 2))
    places = np.flatnonzero(phrases.length[phrases.phrase] == 2)
    at, case = phrases.at[places], corpus.tokens.case
    named = np.bincount(phrases.phrase[places], (case[at] == CAPITAL) & (case[at + 1] == CAPITAL), len(among))
    parts = corpus.stem[phrases.first[pairs, None] + np.arange(2)]
    inside = (named[pairs, None] >= _BOUND * uses[parts]) & (asked[parts] == 0).all(1, keepdims=True)
    return pairs[inside.any(1)], parts[inside]


def _spell(corpus: Corpus, phrases: Phrases, nodes: Ints, n_own: int) -> list[str]:
    """Each node's commonest form, in small letters if it is ever written so. The query's terms keep its spelling."""
    place = np.full(len(phrases.length), -1)
    place[nodes] = np.arange(len(nodes))
    node = place[phrases.phrase]
    at, node = phrases.at[node >= 0], node[node >= 0]
    last = at + phrases.length[nodes][node] - 1
    word, case = corpus.tokens.word.astype(np.int64), corpus.tokens.case
    _, form, uses = np.unique(node << 48 | word[at] << 24 | word[last], return_inverse=True, return_counts=True)
    order = np.lexsort((case[at] + case[last], -uses[form], (node < n_own) != (corpus.doc[at] == _QUERY), node))
    best = order[np.searchsorted(node[order], np.arange(len(nodes)))]
    spans = map(corpus.tokens.span, at[best].tolist(), last[best].tolist())
    return [span[:-2] if span.endswith(("'s", "’s", "'S", "’S")) else span for span in spans]


def _other_forms(corpus: Corpus, own: Ints) -> list[tuple[int, str]]:
    """Commonest first. `own` are the query's nodes, which for single words are their stems."""
    word = corpus.tokens.word
    at = np.flatnonzero(np.isin(corpus.term, own) & ~np.isin(word, word[corpus.doc == _QUERY]))
    _, first, uses = np.unique(word[at], return_index=True, return_counts=True)
    at = at[first[np.argsort(-uses, kind="stable")]]
    node = {stem: position for position, stem in enumerate(own.tolist())}
    forms = [(node[corpus.term[token]], corpus.tokens.words[word[token]]) for token in at]
    return [(position, form) for position, form in forms if form.isalpha()][:_FORMS]


def _naming(term: str, language: str) -> float:
    """How well a term names a subject. 0 for an adverb, a particle such as "de", and a clause such as "PRICES FALL"."""
    *before, last = term.split()
    if len(last) <= 2 and last.isascii() and last.isalpha() and not last.isupper():
        return 0.0
    if language != "en" or last.istitle():
        return 1.0
    noun, verb, _, adverb = word_classes(last.lower()) or (1.0, 0.0, 0.0, 0.0)
    if before:
        return float(noun >= 0.5)
    return 0.0 if adverb > 0.8 else 1 - (verb + adverb) / 2
