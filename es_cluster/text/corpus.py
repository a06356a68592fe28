"""Documents as arrays of tokens and terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from operator import itemgetter

import numpy as np
import scipy.sparse as sp

from es_cluster.compiled import Bools, Floats, Ints
from es_cluster.documents import Document
from es_cluster.results import Notice
from es_cluster.text import languages, lexicon
from es_cluster.text.markup import plain
from es_cluster.text.numbering import number, tally
from es_cluster.text.tokens import PASSAGE, SPACE, UPPER, Tokens, tokenise

MAX_TEXT = 100_000_000  # characters in a collection; past it, the longest fields are cut


@dataclass(frozen=True)
class Corpus:
    """A *stem* is what the forms of a word share; every token has one. A *term* is a stem that carries meaning here.

    Stems and terms share their numbers, so the columns of stop words and figures are simply empty.
    """

    tokens: Tokens
    n_docs: int
    language: str  # of most documents
    english: Bools  # by document
    keys: Ints  # by stem: the same in every list and process
    # By token:
    doc: Ints
    weight: Floats  # its passage's; above 1 in a title
    kind: Ints  # as in `lexicon`
    stem: Ints
    term: Ints  # its stem, or -1
    warnings: tuple[Notice, ...] = ()

    @property
    def n_stems(self) -> int:
        return len(self.keys)

    @cached_property
    def place(self) -> Ints:
        """Each token's position in its passage."""
        opening = np.flatnonzero(self.tokens.gap == PASSAGE).astype(np.int32)
        return np.arange(len(self.doc), dtype=np.int32) - opening.repeat(np.diff(opening, append=len(self.doc)))

    def counts(self, weight: Floats | None = None) -> "sp.csr_array[np.float32]":
        """Documents by terms: the sum of a weight for each token, by default its passage's."""
        return tally(self.doc, self.term, self.weight if weight is None else weight, (self.n_docs, self.n_stems))

    def read(self, texts: Sequence[str]) -> list[tuple[Ints, Ints]]:
        """The stems of each text's tokens, -1 where no document has it, and their kinds."""
        if not any(texts):
            return [(self.stem[:0], self.kind[:0])] * len(texts)
        tokens = tokenise(plain(texts))
        keys, kinds = lexicon.look_up(tokens.vocabulary, tokens.numbers, self.language)
        stems = number(np.concatenate([self.keys, keys]))[0][self.n_stems :][tokens.word]
        stems[stems >= self.n_stems] = -1
        cuts = tokens.passage.searchsorted(np.arange(len(texts) + 1, dtype=np.int32)).tolist()
        kind = kinds[tokens.word]
        kind[_acronyms(tokens, kind)] = lexicon.WORD
        return [(stems[a:b], kind[a:b]) for a, b in pairwise(cuts)]

    def find(self, text: str) -> Ints:
        """The stems of a text's words, stop words aside, that the documents have too."""
        if not text:
            return self.stem[:0]
        ((stems, kinds),) = self.read([text])
        return np.unique(stems[(stems >= 0) & (kinds != lexicon.STOP)])

    def occurrences(self, phrases: Sequence[str]) -> Iterator[Ints]:
        """For each phrase, the tokens where it stands in any inflection: a row a place, a column a word."""
        read = [stems for stems, _ in self.read(phrases)]
        wanted = np.zeros(self.n_stems + 1, bool)
        wanted[[stems[0] for stems in read if len(stems)]] = True
        starts = np.flatnonzero(wanted[self.stem]) if read else self.stem[:0]
        firsts = self.stem[starts]
        for stems in read:
            at = starts[(firsts == stems[0]) & (starts + len(stems) <= len(self.stem))] if len(stems) else starts[:0]
            for offset in range(1, len(stems)):
                at = at[(self.stem[at + offset] == stems[offset]) & (self.tokens.gap[at + offset] <= SPACE)]
            yield at[:, None] + np.arange(max(len(stems), 1))


def analyse(
    documents: Sequence[Document],
    language: str | None = None,
    *,
    stop_words: Sequence[str] = (),
    keep_words: Sequence[str] = (),
    synonyms: Sequence[Sequence[str]] = (),
    most_text: int = MAX_TEXT,
) -> Corpus:
    """Tokenise and stem. A document's own language goes before `language`, and that before detection."""
    passages = [passage for document in documents for passage in document.passages]
    texts, warnings = _within_limit([text for text, _ in passages], most_text)
    tokens = tokenise(plain(texts))
    doc = np.repeat(np.arange(len(documents), dtype=np.int32), [len(d.passages) for d in documents])[tokens.passage]
    main, spoken, unknown = _languages(documents, language, tokens, doc)
    keys, stem, kind = _stems(tokens, main, spoken, doc)
    kind[_acronyms(tokens, kind)] = lexicon.WORD
    corpus = Corpus(
        tokens=tokens,
        n_docs=len(documents),
        language=languages.CODES[main],
        english=spoken == 0,
        keys=keys,
        doc=doc,
        weight=np.fromiter(map(itemgetter(1), passages), np.float32, len(passages)).take(tokens.passage),
        kind=kind,
        stem=stem,
        term=np.where(kind <= lexicon.SYLLABLE, stem, np.int32(-1)),
        warnings=warnings + unknown,
    )
    return (
        _with_word_lists(corpus, stop_words, keep_words, synonyms) if stop_words or keep_words or synonyms else corpus
    )


def _within_limit(texts: list[str], limit: int) -> tuple[list[str], tuple[Notice, ...]]:
    if sum(map(len, texts)) <= limit:
        return texts, ()
    lengths = np.sort(list(map(len, texts)))
    left = np.arange(len(texts), 0, -1)
    cap = int(((limit - np.cumsum(lengths) + lengths) // left).max())  # the level at which the total just fits
    notice = Notice("text_capped", f"The documents are long: the first {cap} characters of each field were read.")
    return [text[:cap] for text in texts], (notice,)


def _languages(
    documents: Sequence[Document], given: str | None, tokens: Tokens, doc: Ints
) -> tuple[int, Ints, tuple[Notice, ...]]:
    named = [document.language or given for document in documents]
    codes = {name: languages.code_of(name) for name in dict.fromkeys([given, *named]) if name}
    known = {name: languages.CODES.index(code) for name, code in codes.items() if code}
    spoken: Ints = np.array([known.get(name or "", -1) for name in named], np.int64)
    main, detected = 0, spoken
    if (spoken < 0).any():
        main, detected = languages.detect(tokens, doc, len(documents))
    if known and len(spoken):
        detected = np.where(spoken < 0, detected, spoken)
        main = int(np.bincount(detected).argmax())
    unknown = ", ".join([f"[{name[:40]}]" for name in codes if name not in known][:5])
    notice = Notice("unknown_language", f"The language {unknown} is not known, so it was detected instead.")
    return main, detected, (notice,) if unknown else ()


def _stems(tokens: Tokens, main: int, spoken: Ints, doc: Ints) -> tuple[Ints, Ints, Ints]:
    """Each stem's key, and each token's stem and kind, under the language of its document."""
    keys, kinds = lexicon.look_up(tokens.vocabulary, tokens.numbers, languages.CODES[main])
    entry = tokens.word
    for language in sorted(set(spoken.tolist()) - {main}):
        at = np.flatnonzero((spoken == language)[doc])
        local, first = number(tokens.word[at].astype(np.int64))
        more = lexicon.look_up(tokens.vocabulary, tokens.numbers[tokens.word[at[first]]], languages.CODES[language])
        entry = entry.copy()
        entry[at] = local + len(keys)
        keys, kinds = np.concatenate([keys, more[0]]), np.concatenate([kinds, more[1]])
    stem, first = number(keys)
    return keys[first], stem.take(entry), kinds.take(entry)


def _acronyms(tokens: Tokens, kind: Ints) -> Ints:
    """Stop words in capitals amid ordinary text, such as US, IT and WHO."""
    at = np.flatnonzero((tokens.case == UPPER) & (kind == lexicon.STOP))
    if not len(at) or not len(at := at[tokens.end[at] - tokens.start[at] <= 3]):
        return at
    is_word, n_passages = kind == lexicon.WORD, tokens.passage[-1] + 1
    words = np.bincount(tokens.passage.compress(is_word), minlength=n_passages)
    shouted = np.bincount(tokens.passage.compress(is_word & (tokens.case == UPPER)), minlength=n_passages)
    at = at[(words >= 3 * shouted)[tokens.passage[at]]]
    return at[[tokens.words[word] not in ("and", "or", "not", "ok", "the") for word in tokens.word[at].tolist()]]


def _with_word_lists(
    corpus: Corpus, stop_words: Sequence[str], keep_words: Sequence[str], synonyms: Sequence[Sequence[str]]
) -> Corpus:
    term, kind = corpus.term.copy(), corpus.kind.copy()
    for at in corpus.occurrences(stop_words):
        term[at], kind[at] = -1, lexicon.STOP
    for at in corpus.occurrences(keep_words):
        term[at], kind[at] = corpus.stem[at], lexicon.WORD
    places = corpus.occurrences([phrase for group in synonyms for phrase in group])
    keys, stem = corpus.keys, corpus.stem.copy()
    for group in synonyms:
        found = sorted((at for at in (next(places) for _ in group) if len(at)), key=lambda at: at.shape[1])
        if len(found) < 2:
            continue
        shared = corpus.stem[found[0][0, 0]]
        if found[0].shape[1] > 1:  # all are phrases, whose first words also stand elsewhere
            shared, keys = len(keys), np.append(keys, -1 - len(keys))
        for at in found:
            term[at] = -1
            term[at[:, -1]], stem[at[:, -1]], kind[at[:, -1]] = shared, shared, lexicon.WORD
    return replace(corpus, keys=keys, stem=stem, term=term, kind=kind)
