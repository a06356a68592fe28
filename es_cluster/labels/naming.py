"""Names groups of documents: finds candidate phrases, scores them, and chooses among them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, count, islice

import numpy as np
from msgspec import Struct

from es_cluster.arrays import Floats, Ints
from es_cluster.kernels.ranking import top_k_by_group
from es_cluster.labels.candidates import find_uses, highest, read_sample
from es_cluster.labels.choice import choose_label, other_phrases, says_too_little
from es_cluster.labels.scores import Encode, by_meaning, shortlists
from es_cluster.labels.titles import short_title
from es_cluster.labels.tuning import TUNING
from es_cluster.labels.words import find_tables, tokens_of, worth_of_stems
from es_cluster.results import Term
from es_cluster.text.spelling import Speller
from es_cluster.text.terms import Terms

_OTHER_PHRASES = 3
_TITLES_TRIED = 5
_MOST_READ = 100_000  # tokens, however many groups there are; this bounds time and memory


class Name(Struct, frozen=True, gc=False):
    label: str  # empty if the members have only words that no label may be made of
    phrases: tuple[str, ...]  # the label first
    terms: tuple[Term, ...]
    stems: tuple[int, ...]  # of the label's telling words
    cover: float  # the share of the members that have its most widely shared telling word


class Namer:
    """Names any number of groupings of one corpus."""

    def __init__(
        self, terms: Terms, exclude: Sequence[str] = (), *, vectors: Floats | None = None, encode: Encode | None = None
    ) -> None:
        """`vectors` are the documents' meanings, or rows of zeros, and `encode` gives those of other texts."""
        self._terms, self._vectors, self._encode = terms, vectors, encode
        self._excluded = {tuple(terms.corpus.keys_of(phrase)) for phrase in exclude}
        self.speller = Speller(terms.corpus, terms.names)
        self._in_table = find_tables(terms.corpus)
        self.worth = worth_of_stems(terms, self._in_table)

    def name(self, group: Ints, asked: Ints, *, typical: Floats | None = None, taken: Iterable[str] = ()) -> list[Name]:
        """A name for each group. No two get the same label, or one that is `taken`; earlier groups choose first.

        No label is made of the `asked` stems alone. `typical`, by document, is higher for a group's typical members.
        """
        corpus, group = self._terms.corpus, group.astype(np.int64)
        members = top_k_by_group(group, np.zeros(len(group)) if typical is None else typical, TUNING.members_read)
        owner = group.take(members)
        n_read = np.bincount(owner)
        budget = min(TUNING.tokens_read, _MOST_READ // max(len(n_read), 1))
        at = tokens_of(corpus, members, budget // n_read.take(owner))
        sample = read_sample(self._terms, group, at, self.worth, asked)
        depth = TUNING.shortlist * (8 if self._excluded else 1)
        phrases, terms = shortlists(corpus, self.speller, sample, find_uses(self._terms, sample), n_read, depth)
        if self._excluded:
            phrases = [[phrase for phrase in own if self.allows(phrase.text)][: TUNING.shortlist] for own in phrases]
        if self._vectors is not None and self._encode:
            phrases = by_meaning(phrases, group, self._vectors, self._encode)
        covers = highest(sample.group, sample.cover * (sample.fit > 0) * (sample.merit >= TUNING.key_word), len(n_read))
        tabular = np.bincount(sample.group, self._in_table.take(at) - TUNING.only_tables, len(n_read)) > 0

        used, names = {label.casefold() for label in taken}, []

        def is_free(label: str) -> bool:
            return label.casefold() not in used and self.allows(label)

        for g, cover in enumerate(covers[: len(n_read)].tolist()):
            chosen = choose_label(phrases[g], is_free)
            label, stems = (chosen.text, chosen.stems) if chosen else ("", frozenset())
            if not chosen or tabular[g] or says_too_little(chosen, n_read[g], corpus.n_docs):
                poor = (phrase.text for phrase in phrases[g])
                label = next(filter(is_free, chain(self._titles(members[owner == g], asked), poor)), "")
            used.add(label.casefold())
            others = islice((text for text in other_phrases(phrases[g], stems) if text != label), _OTHER_PHRASES)
            names.append(Name(label, (label, *others), tuple(terms[g]), tuple(sorted(stems)), cover))
        return names

    def spell(self, phrases: Ints) -> list[str]:
        """Phrases or columns, by their numbers, as the documents usually write them."""
        terms = self._terms  # which finds the phrases longer than a column only when they are asked for
        return self.speller.phrases(terms.columns if (phrases < terms.n_columns).all() else terms.phrases, phrases)

    def allows(self, label: str) -> bool:
        """Is this text free of the excluded phrases, in any inflection? Every label must pass this test."""
        if not self._excluded:
            return True
        keys = self._terms.corpus.keys_of(label)
        return self._excluded.isdisjoint(tuple(keys[a:b]) for a, b in combinations(range(len(keys) + 1), 2))

    def _titles(self, docs: Ints, asked: Ints) -> Iterator[str]:
        """Those of the first documents. If siblings have them all, a number tells the labels apart."""
        first = ""
        for doc in docs[:_TITLES_TRIED, None]:
            at = tokens_of(self._terms.corpus, doc, TUNING.tokens_read)
            title = short_title(self._terms, self.speller, at, asked)
            if title and self.allows(title):
                first = first or title
                yield title
        if first:
            yield from (f"{first} ({n})" for n in count(2))
