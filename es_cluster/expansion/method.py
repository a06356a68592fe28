"""The stages of an expansion, before and after the index has been asked."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from es_cluster.compiled import Bools, Floats
from es_cluster.documents import Document
from es_cluster.expansion.bm25 import rarity
from es_cluster.expansion.candidates import Candidates, find_candidates
from es_cluster.expansion.excerpts import excerpts
from es_cluster.expansion.feedback import closeness, completeness, term_weights, trust
from es_cluster.expansion.floor import choose_anchors
from es_cluster.expansion.ranking import rank_terms
from es_cluster.options import ExpandOptions, Resources
from es_cluster.results import Counts, Expansion, Lookup, Notice, Pending, Term
from es_cluster.text.vectors import missing_vectors, word_vectors

_FEWEST_HITS = 3
_CANDIDATES = 70  # counting them is most of what an expansion costs the index
_COMPLETE = 0.3
_OTHER_FORM = 0.5  # of the weight of the query's own word

_NO_HITS = Notice("no_hits", "Nothing matches the query, so there is nothing to learn terms from.")
_TOO_FEW = Notice("too_few_hits", f"Fewer than {_FEWEST_HITS} hits share any words to learn terms from.")
_FEW_COMPLETE = Notice(
    "few_full_matches", f"Fewer than {_FEWEST_HITS} hits hold all of the query, so the terms add no new matches."
)
_NO_CONTEXT = Notice("context_unmatched", "None of the top hits is about the context, so it was ignored.")


def expand_query(
    query: str, documents: Sequence[Document], scores: Sequence[float], options: ExpandOptions, resources: Resources
) -> Expansion | Pending[Expansion]:
    """`documents` are the query's top hits, best first. The lookup asks how common their terms are."""
    if not documents:
        return Expansion(terms=(), warnings=(_NO_HITS,))
    if not any(text.strip() for document in documents for text, _ in document.passages):
        return Expansion(terms=(), warnings=(_TOO_FEW,))
    n_new = max(_CANDIDATES, options.max_terms)
    candidates = find_candidates(query, context_phrases(options), excerpts(query, documents), options.language, n_new)
    if not _enough(candidates.counts @ (candidates.asked == 0), options):
        return _nothing(candidates)
    finish = partial(_finish, candidates, np.array(scores, float), options, resources)
    return Pending(Lookup((*candidates.words, *(form for _, form in candidates.forms))), finish)


def context_phrases(options: ExpandOptions) -> tuple[str, ...]:
    phrases = (options.context,) if isinstance(options.context, str) else options.context
    return tuple(phrase for phrase in phrases if phrase.strip())


def _enough(usable: Floats | Bools, options: ExpandOptions) -> bool:
    return bool(np.count_nonzero(usable) >= min(_FEWEST_HITS, options.window))


def _nothing(candidates: Candidates) -> Expansion:
    return Expansion(terms=(), language=candidates.language, warnings=(*candidates.warnings, _TOO_FEW))


def _finish(
    candidates: Candidates, scores: Floats, options: ExpandOptions, resources: Resources, counts: Counts | None
) -> Expansion:
    idf = _idf(candidates, counts)
    weights = term_weights(candidates, idf)
    trusted = trust(candidates, idf, scores)
    if not _enough(trusted, options):
        return _nothing(candidates)
    complete = completeness(candidates, idf)
    trusted, warnings = trusted * np.maximum(complete, 1e-3), candidates.warnings
    warnings += missing_vectors(resources)
    if context := " ".join(context_phrases(options)):
        steered = trusted * closeness(candidates, weights, context, word_vectors(resources))
        trusted, warnings = (steered, warnings) if steered.any() else (trusted, (*warnings, _NO_CONTEXT))

    rank = rank_terms(candidates, weights * np.sqrt(trusted)[:, None], idf, options.similarity, resources)
    order = np.argsort(-rank, kind="stable")[: np.count_nonzero(rank)]
    own, new = order[candidates.asked[order] > 0], order[candidates.asked[order] == 0][: options.max_terms]
    anchors, fewest = new[:0], 2
    if not _enough(complete > _COMPLETE, options):
        warnings += (_FEW_COMPLETE,)
    elif counts:
        anchors, fewest = choose_anchors(candidates, new, trusted, counts)
    share = rank / (rank[own].sum() + rank[new].sum())
    forms = [(form, share[node] * _OTHER_FORM) for node, form in _distinct_forms(candidates, counts)]
    return Expansion(
        terms=_terms([(candidates.words[node], share[node]) for node in new]),
        query_terms=_terms([(candidates.words[node], share[node]) for node in own] + forms),
        anchors=tuple(candidates.words[node] for node in anchors),
        fewest_anchors=fewest,
        language=candidates.language,
        warnings=warnings,
    )


def _idf(candidates: Candidates, counts: Counts | None) -> Floats:
    """By node; 0 for a term that a search cannot find, such as a stop word of the index's own."""
    if counts is None:
        return np.ones(len(candidates.words))
    df = np.array(counts.counts[: len(candidates.words)])
    return rarity(df, counts.total) * (counts.sampled | (df > 0))


def _distinct_forms(candidates: Candidates, counts: Counts | None) -> list[tuple[int, str]]:
    """The forms that the index tells from the query's own. Where it stems, they have the same count."""
    if counts is None:
        return []
    counted = zip(candidates.forms, counts.counts[len(candidates.words) :], strict=True)
    return [(node, form) for (node, form), count in counted if count not in (0, counts.counts[node])]


def _terms(shares: list[tuple[str, float]]) -> tuple[Term, ...]:
    heaviest = sorted(shares, key=lambda pair: -pair[1])
    return tuple(Term(word, max(round(float(share), 4), 0.0001)) for word, share in heaviest if share)
