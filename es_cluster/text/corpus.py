"""Documents as arrays of tokens and terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import Any

import numpy as np

from es_cluster.arrays import Bools, Floats, Ints, Sparse, run_lengths
from es_cluster.documents import Document
from es_cluster.results import Notice
from es_cluster.text import languages, lexicon, shapes
from es_cluster.text.markup import plain
from es_cluster.text.numbering import number, tally
from es_cluster.text.tokens import PASSAGE, SPACE, UPPER, Tokens, tokenise

MAX_TEXT = 100_000_000  # characters in a collection; past it, the longest fields are cut
_UNSPACED = 10  # a Chinese or Thai character is a whole term, and takes as much memory as this many others
_CALM = 3  # a passage with this many words for each one in capitals is not shouted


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
    begins: Ints | None = None  # by token, with synonyms: where the phrase that it stands for begins

    @property
    def n_stems(self) -> int:
        return len(self.keys)

    @cached_property
    def starts(self) -> Ints:
        """Each document's first token, and then the number of tokens."""
        return self.doc.searchsorted(np.arange(self.n_docs + 1, dtype=np.int32))

    @cached_property
    def place(self) -> Ints:
        """Each token's position in its passage."""
        starts = np.flatnonzero(self.tokens.gap == PASSAGE).astype(np.int32)
        return np.arange(len(self.doc), dtype=np.int32) - starts.repeat(run_lengths(starts, len(self.doc)))

    def counts(self) -> Sparse:
        """Documents by terms: the summed weights of the passages, once for each use."""
        return tally(self.doc, self.term, self.weight, (self.n_docs, self.n_stems))

    def read(self, texts: Sequence[str]) -> list[tuple[Ints, Ints]]:
        """The stems of each text's tokens, -1 where no document has it, and their kinds."""
        if not any(texts):
            return [(self.stem[:0], self.kind[:0])] * len(texts)
        tokens = tokenise(plain(texts))
        entries = lexicon.entries(tokens.vocabulary, tokens.numbers, self.language)
        keys, stem, kind, _ = _stems(entries, tokens.word, tokens)
        stems = number(np.concatenate([self.keys, keys]))[0][self.n_stems :].take(stem)
        stems[stems >= self.n_stems] = -1
        cuts = tokens.passage.searchsorted(np.arange(len(texts) + 1, dtype=np.int32)).tolist()
        return [(stems[a:b], kind[a:b]) for a, b in pairwise(cuts)]

    def keys_of(self, text: str) -> list[int]:
        """The key of each token of a text, whether or not a document has it."""
        tokens = tokenise([text])
        return list(lexicon.keys(tokens.vocabulary, tokens.numbers, self.language)[tokens.word].tolist())

    def find(self, text: str) -> Ints:
        """The stems of a text's words, stop words aside, that the documents have too."""
        ((stems, kinds),) = self.read([text])
        found = {stem for stem, kind in zip(stems.tolist(), kinds.tolist(), strict=True) if kind != lexicon.STOP}
        return np.array(sorted(found - {-1}), np.int32)

    def document_counts(self, phrases: Sequence[str]) -> list[int]:
        """For each phrase, how many documents hold it in any inflection."""
        return [len(set(self.doc[at[:, 0]].tolist())) for at in self.occurrences(phrases)]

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
    own = [document.passages for document in documents]
    fields: list[Any] = list(chain.from_iterable(chain.from_iterable(own)))  # text, weight, text, weight...
    texts, warnings = _within_limit(fields[0::2], most_text)
    tokens = tokenise(plain(texts))
    weights = np.array(fields[1::2], np.float32)
    owners = np.arange(len(own), dtype=np.int32).repeat(np.fromiter(map(len, own), np.int64, len(own)))
    sizes = np.diff(tokens.passage.searchsorted(np.arange(len(texts) + 1, dtype=np.int32)))
    doc, weight = owners.repeat(sizes), weights.repeat(sizes)
    main, spoken, unknown = _languages(documents, language, tokens, doc)
    keys, stem, kind, term = _stems(*_entries(tokens, main, spoken, doc), tokens)
    corpus = Corpus(
        tokens=tokens,
        n_docs=len(documents),
        language=languages.CODES[main],
        english=spoken == 0,
        keys=keys,
        doc=doc,
        weight=weight,
        kind=kind,
        stem=stem,
        term=term,
        warnings=warnings + unknown,
    )
    return (
        _with_word_lists(corpus, stop_words, keep_words, synonyms) if stop_words or keep_words or synonyms else corpus
    )


def _within_limit(texts: list[str], limit: int) -> tuple[list[str], tuple[Notice, ...]]:
    total = sum(map(len, texts))
    if total * _UNSPACED > limit:
        limit = int(limit / (1 + (_UNSPACED - 1) * shapes.count_unspaced(texts) / total))
    if total <= limit:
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
    if not any(named):
        return *languages.detect(tokens, doc, len(documents)), ()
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


def _entries(tokens: Tokens, main: int, spoken: Ints, doc: Ints) -> tuple[Ints, Ints]:
    """Entries of the lexicon, and which is each token's under the language of its document."""
    entries, entry = lexicon.entries(tokens.vocabulary, tokens.numbers, languages.CODES[main]), tokens.word
    for language in sorted(set(spoken.tolist()) - {main}):
        (at,) = (spoken == language).take(doc).nonzero()
        numbers = tokens.numbers.take(tokens.word.take(at))
        local, first = number(numbers)
        entry = entry.copy()
        entry[at] = local + len(entries)
        more = lexicon.entries(tokens.vocabulary, numbers.take(first), languages.CODES[language])
        entries = np.concatenate([entries, more])
    return entries, entry


def _stems(entries: Ints, entry: Ints, tokens: Tokens) -> tuple[Ints, Ints, Ints, Ints]:
    """Each stem's key; and each token's stem, kind and term."""
    keys, kinds = entries >> 3, (entries & 7).astype(np.uint8)
    stems, first = number(keys)
    entry = entry.astype(np.intp)
    stem, kind, term = stems.take(entry), kinds.take(entry), np.where(kinds <= lexicon.SYLLABLE, stems, -1).take(entry)
    upper = tokens.case == UPPER
    at = np.flatnonzero(upper & (kind == lexicon.STOP_OR_ACRONYM))
    kind -= kind == lexicon.STOP_OR_ACRONYM  # leaves STOP
    if len(at):  # amid ordinary text they are acronyms: US, IT, WHO
        starts, word = np.flatnonzero(tokens.gap == PASSAGE), kind == lexicon.WORD
        calm = np.add.reduceat(word.view(np.int8) - _CALM * (word & upper).view(np.int8), starts, dtype=np.int32) >= 0
        at = at[calm[starts.searchsorted(at, "right") - 1]]
        kind[at], term[at] = lexicon.WORD, stem[at]
    return keys.take(first), stem, kind, term


def _with_word_lists(
    corpus: Corpus, stop_words: Sequence[str], keep_words: Sequence[str], synonyms: Sequence[Sequence[str]]
) -> Corpus:
    term, kind = corpus.term.copy(), corpus.kind.copy()
    for at in corpus.occurrences(stop_words):
        term[at], kind[at] = -1, lexicon.STOP
    for at in corpus.occurrences(keep_words):
        term[at], kind[at] = corpus.stem[at], lexicon.WORD
    places = corpus.occurrences([phrase for group in synonyms for phrase in group])
    keys, stem, begins = corpus.keys, corpus.stem.copy(), np.arange(len(term), dtype=np.int32)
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
            begins[at[:, -1]] = at[:, 0]
    return replace(corpus, keys=keys, stem=stem, term=term, kind=kind, begins=begins)
