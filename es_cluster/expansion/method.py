"""The stages of an expansion, before and after the index has been asked how common the words are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from es_cluster.arrays import Bools, Floats, Ints, top_k
from es_cluster.documents import Document
from es_cluster.expansion import ranking, trust
from es_cluster.expansion.bm25 import rarity, saturate
from es_cluster.expansion.candidates import Candidates, find_candidates
from es_cluster.expansion.excerpts import excerpts
from es_cluster.expansion.floor import set_floor
from es_cluster.expansion.synonyms import find_synonyms, leads
from es_cluster.expansion.tuning import TUNING
from es_cluster.options import ExpandOptions, Resources
from es_cluster.results import AddedTerm, Counts, Expansion, Lookup, Notice, Pending, Term
from es_cluster.text.boilerplate import without_boilerplate
from es_cluster.text.corpus import analyse
from es_cluster.text.encoder import encoder, encoder_for, openings
from es_cluster.text.vectors import missing_vectors, word_vectors

_TO_SUGGEST, _TO_WIDEN = 2, 3  # the fewest hits
_PROTECTED, _LEADING = 10, 30  # the first ten hits stay among the first thirty
_USUAL_IDF = 5.0  # stands in when the index could not be asked

_NO_HITS = Notice("no_hits", "Nothing matches the query, so there is nothing to learn terms from.")
_TOO_FEW = Notice("too_few_hits", f"Fewer than {_TO_SUGGEST} hits have any other words to learn terms from.")
_FEW_COMPLETE = Notice(
    "few_full_matches", f"Fewer than {_TO_WIDEN} hits hold all of the query, so the terms add no new matches."
)
_NO_CONTEXT = Notice("context_unmatched", "None of the top hits is about the context, so it was ignored.")


def expand_query(
    query: str, documents: Sequence[Document], scores: Sequence[float], options: ExpandOptions, resources: Resources
) -> Expansion | Pending[Expansion]:
    """`documents` are the query's top hits, best first. The lookup asks how common their terms are."""
    if not documents:
        return Expansion(terms=(), warnings=(_NO_HITS,))
    fewest = min(_TO_SUGGEST, options.window)
    if sum(any(text.strip() for text, _ in document.passages) for document in documents) < fewest:
        return Expansion(terms=(), warnings=(_TOO_FEW,))
    context, hits = context_phrases(options), excerpts(query, documents)
    asking = [Document(((query, 1.0),)), Document(tuple((phrase, 1.0) for phrase in context))]
    corpus = without_boilerplate(analyse([*asking, *hits], options.language))
    model, warnings = encoder_for(options.reading, hits, corpus.language, resources)
    empty = Expansion(
        terms=(),
        language=corpus.language,
        reading="meaning" if model else "words",
        warnings=(*corpus.warnings, *warnings, *missing_vectors(resources)),
    )

    meaning = None
    if model:
        vectors = model.encode([" ".join([query, *context]), *openings(hits)])
        meaning = trust.meaning_fit(vectors[0], vectors[1:])
    prior = 1 / np.arange(1, len(hits) + 1) if meaning is None else trust.by_meaning(meaning)
    n_new = max(TUNING.candidates[len(query.split()) > TUNING.short_query], options.max_terms)
    candidates = find_candidates(corpus, prior, n_new, word_vectors(resources)) if len(corpus.doc) else None
    if not candidates or not candidates.new.any():
        return _warned(empty, _TOO_FEW)
    halfway = _Halfway(query, candidates, np.array(scores[: len(hits)], float), meaning, empty, options, resources)
    phrases = (*candidates.words, *(form for _, form in candidates.forms))
    return Pending(Lookup(phrases, leads=leads(candidates) if model and not context else ()), halfway.finish)


def context_phrases(options: ExpandOptions) -> tuple[str, ...]:
    phrases = (options.context,) if isinstance(options.context, str) else options.context
    return tuple(phrase for phrase in phrases if phrase.strip())


@dataclass(frozen=True)
class _Halfway:
    query: str
    candidates: Candidates
    scores: Floats  # by hit
    meaning: Floats | None  # by hit: how near it is to the query, if meaning is read
    empty: Expansion
    options: ExpandOptions
    resources: Resources

    def finish(self, counts: Counts | None) -> Expansion:
        candidates, options = self.candidates, self.options
        df, idf = _frequencies(candidates, counts)
        rows, complete = trust.term_weights(candidates, idf), trust.completeness(candidates, idf)
        copies = trust.near_copies(candidates)
        trusted, result = self._trust(idf, rows, complete, copies)

        graph, rank = ranking.walk(candidates, rows * np.sqrt(trusted)[:, None], options.similarity, self.resources)
        sense = ranking.senses(candidates, graph)
        weight = ranking.spread(ranking.weigh(candidates, rank, idf, df, trusted), sense)
        new = top_k(weight * candidates.new, min(options.max_terms, int(np.count_nonzero(weight[candidates.new]))))
        if not len(new):
            return _warned(result, _TOO_FEW)
        weight[np.setdiff1d(np.flatnonzero(candidates.new), new)] = 0
        weight[new] *= ranking.agreement(candidates, weight, trusted) * (1 - trust.flooding(copies))
        weight /= weight.sum()

        floor: Floats = np.zeros(len(new))
        if np.count_nonzero(complete > TUNING.complete) < min(_TO_WIDEN, options.window):
            result = _warned(result, _FEW_COMPLETE)
        elif counts:
            floor = set_floor(candidates, new, weight * idf, counts)
        lifts = self._lifts(copies)
        result = replace(
            result,
            terms=_added_terms(candidates.words, new, weight, sense),
            query_terms=_query_terms(candidates, weight, counts),
            floor=tuple(Term(candidates.words[n], _rounded(s)) for n, s in zip(new, floor, strict=True) if s),
            leading=tuple(self._leading(weight * idf, lifts).tolist()),
            lifts=tuple(lifts.tolist()) if lifts.any() else (),
        )
        if counts and counts.texts and (model := encoder(self.resources)):
            return _led_by(result, find_synonyms(self.query, counts.texts, result.language, model), options.max_terms)
        return result

    def _trust(self, idf: Floats, rows: Floats, complete: Floats, copies: Bools) -> tuple[Floats, Expansion]:
        """Each hit's share of the trust; and the empty result, with a warning if the context had to be ignored."""
        candidates, result = self.candidates, self.empty
        if self.meaning is None:
            trusted = trust.by_rank(trust.word_fit(candidates, idf, self.scores)) * np.maximum(complete, 1e-3)
        else:
            trusted = trust.by_meaning(self.meaning)
        trusted = trust.among_the_others(trusted, copies, rows * candidates.new)
        if context := " ".join(context_phrases(self.options)):
            vectors = word_vectors(self.resources) if result.language == "en" else None
            steered = trusted * trust.closeness(candidates, rows, context, vectors)
            trusted, result = (steered, result) if steered.any() else (trusted, _warned(result, _NO_CONTEXT))
        return trusted / trusted.sum(), result

    def _lifts(self, copies: Bools) -> Floats:
        """By hit: what it gains for meaning what the query does, or as a first hit amid a flood of copies."""
        lifts: Floats = TUNING.distinct * trust.flooding(copies) / copies.sum(1)
        lifts[_PROTECTED:] = 0
        return lifts if self.meaning is None else lifts + TUNING.lift * np.maximum(self.meaning + 1, 0)

    def _leading(self, worth: Floats, lifts: Floats) -> Ints:
        """The first hits, and with them the others that the expanded query is expected to score highest."""
        added = saturate(self.candidates.counts, self.candidates.lengths) @ worth
        share = self.options.weight
        expected = (1 - share) * _relative(self.scores) + share * _relative(added) + lifts
        expected[:_PROTECTED] = np.inf
        return top_k(expected, _LEADING)


def _frequencies(candidates: Candidates, counts: Counts | None) -> tuple[Floats, Floats]:
    """By node: how many documents hold it, and its idf. That is 0 if no search finds it, as for a stop word."""
    in_hits = np.count_nonzero(candidates.counts, axis=0).astype(float)
    if counts is None:
        return in_hits, np.full(len(in_hits), _USUAL_IDF)
    df = np.array(counts.counts[: len(in_hits)])
    return np.maximum(df, in_hits), rarity(df, counts.total) * (counts.sampled | (df > 0))


def _added_terms(words: Sequence[str], new: Ints, weight: Floats, sense: Ints) -> tuple[AddedTerm, ...]:
    names: dict[int, str] = {}  # `new` has the heaviest first
    return tuple(AddedTerm(words[n], _rounded(weight[n]), names.setdefault(sense[n], words[n])) for n in new)


def _query_terms(candidates: Candidates, weight: Floats, counts: Counts | None) -> tuple[Term, ...]:
    """With the other forms that the index tells from the query's own. Where it stems, they have the same count."""
    weighted = [(candidates.words[node], weight[node]) for node in np.flatnonzero(~candidates.new)]
    if counts:
        for (node, form), count in zip(candidates.forms, counts.counts[len(candidates.words) :], strict=True):
            if count not in (0, counts.counts[node]):
                weighted.append((form, weight[node] * TUNING.other_form))
    return tuple(Term(word, _rounded(share)) for word, share in sorted(weighted, key=lambda pair: -pair[1]) if share)


def _led_by(expansion: Expansion, synonyms: Sequence[str], max_terms: int) -> Expansion:
    """A synonym weighs half of what the query's own word does, and is enough for a match."""
    if not synonyms:
        return expansion
    weight = max(sum(term.weight for term in expansion.query_terms) * TUNING.other_form, expansion.terms[0].weight)
    others = (term for term in expansion.terms if term.term.lower() not in synonyms)
    terms = (*(AddedTerm(word, _rounded(weight), word) for word in synonyms), *others)[:max_terms]
    kept = {term.term for term in terms[len(synonyms) :]}
    floor = (
        *(Term(word, 1) for word in synonyms[:max_terms]),
        *(term for term in expansion.floor if term.term in kept),
    )
    return replace(expansion, terms=terms, floor=floor)


def _warned(expansion: Expansion, warning: Notice) -> Expansion:
    return replace(expansion, warnings=(*expansion.warnings, warning))


def _relative(values: Floats) -> Floats:
    return values / max(float(values.mean()), 1e-12)


def _rounded(share: float) -> float:
    return max(round(float(share), 4), 0.0001)
