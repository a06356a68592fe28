"""Learns the terms in two searches: one for the top hits under the caller's filters, one to count their words."""

import contextlib
from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from es_cluster import api
from es_cluster.documents import text_at
from es_cluster.options import ExpandOptions, Resources
from es_cluster.results import AddedTerm, Counts, Expansion, Notice, Term
from es_cluster.search import lookup
from es_cluster.search.catalogue import Catalogue, Scopes, any_of, holds
from es_cluster.search.expansion.corrections import Corrections, correct, doubtful_words
from es_cluster.search.expansion.fields import any_word, likely_prose, mostly_hold, own_prose, weighted_scopes
from es_cluster.search.expansion.keywords import Keywords, first_words
from es_cluster.search.expansion.rewriting import TopHits, beside_keywords
from es_cluster.search.hits import Found, Listed, Window
from es_cluster.search.request import SearchRequest
from es_cluster.search.steps import Failure, Steps, compute, together
from es_cluster.search.window import Wanted, open_window
from es_cluster.search.wire import Json, loads

_STEERING_FIELDS, _STEERING_WORDS = 10, 30  # the clause limit counts words times fields
_CONTEXT_BOOST = 2
_LIKE_HITS, _LIKE_LENGTH = 100, 500  # texts in which synonyms are looked for; characters of each field
_NOT_FEEDBACK = ("sort", "rescore", "slice")

_NO_WORDS = Notice("no_query_words", "The search has no words to expand.")


class Feedback(Struct, frozen=True, kw_only=True):
    expansion: Expansion
    total: int  # the original search's matches
    top: TopHits
    fields: Sequence[tuple[str, float]]  # where their text was
    scopes: Scopes  # where the terms are to be searched
    in_prose: bool  # the query's words were matched in those; if not, it searched for names or categories


class _FirstTrip(Struct, frozen=True):
    feedback: Feedback | lookup.Parked[Feedback]
    fields: Sequence[tuple[str, float]] = ()  # where the text is
    doubtful: Sequence[str] = ()  # words that may be misspelt


def learn(request: SearchRequest, keywords: Keywords, options: ExpandOptions, catalogue: Catalogue) -> Steps[Feedback]:
    """The page and its sort play no part, so every page of a search gets the same terms."""
    body = {key: value for key, value in request.body.items() if key not in _NOT_FEEDBACK}
    if keywords.words and not keywords.never_rerank:
        body["query"] = _steered(body.get("query", {"match_all": {}}), keywords, options, catalogue)
    wanted = Wanted(size=options.window if keywords.words else 1, sample="top", fields=options.fields)
    reader = yield from open_window(replace(request, body=body), wanted, catalogue)
    first = yield from reader.read(partial(_expand, keywords, options))
    second: list[Steps[Feedback | Corrections]] = [_finish(request, keywords, first)]
    if first.doubtful:
        second.append(correct(request, keywords, first.doubtful, reader.plan))
    feedback, *corrections = yield from together(second)
    assert isinstance(feedback, Feedback)
    for found in corrections:
        if isinstance(found, Corrections) and found.words:
            feedback = _corrected(feedback, found, options.max_terms)
    return feedback


def _steered(query: Json, keywords: Keywords, options: ExpandOptions, catalogue: Catalogue) -> Json:
    """The same matches, with those first that hold the context, and the query's words if it gives them no score."""
    context = options.context if isinstance(options.context, str) else " ".join(options.context)
    scopes = weighted_scopes(likely_prose(options.fields, catalogue)[:_STEERING_FIELDS] or ["*"], catalogue)
    should = [] if keywords.ranked else any_word(first_words(keywords.words, _STEERING_WORDS), scopes)
    should += any_word(first_words(context, _STEERING_WORDS), scopes, boost=_CONTEXT_BOOST) if context.strip() else []
    return {"bool": {"must" if keywords.ranked else "filter": [query], "should": should}} if should else query


def _expand(keywords: Keywords, options: ExpandOptions, resources: Resources, window: Window) -> _FirstTrip:
    if gaps := [warning for warning in window.warnings if warning.type == "partial_results"]:
        raise Failure("partial_results", f"no terms were learnt: {gaps[0].reason}")
    own = own_prose(keywords, window, window.catalogue)
    feedback = Feedback(
        expansion=Expansion(terms=(), warnings=tuple(window.warnings)),
        total=window.total,
        top=TopHits([Listed(*hit.key) for hit in window.hits], window.scores) if keywords.words else TopHits(),
        fields=window.fields,
        scopes=own or window.scopes,
        in_prose=bool(own) and mostly_hold(keywords.words, window),
    )
    if not keywords.words:
        return _FirstTrip(_with(feedback, Expansion(terms=()), [_NO_WORDS]))
    outcome = api.start_expansion(keywords.words, window.documents, window.scores, options, resources)
    parked = lookup.park(outcome, partial(_with, feedback), feedback.scopes, window.shards)
    known = parked.lookup.phrases if isinstance(parked, lookup.Parked) else ()
    return _FirstTrip(parked, window.fields, doubtful_words(keywords, window, known))


def _finish(request: SearchRequest, keywords: Keywords, first: _FirstTrip) -> Steps[Feedback]:
    """Count the words. If the method looks for synonyms, the same search fetches texts that hold its `leads`."""
    parked = first.feedback
    # The counts are the same for each page of a search, and the upstream caches a search with hits only if told to.
    request = replace(request, params={"request_cache": "true", **request.params})
    if isinstance(parked, lookup.Parked) and parked.lookup.leads and keywords.slot and not keywords.never_widen:
        with contextlib.suppress(Failure):
            search = lookup.count_search(request, parked.lookup, parked.scopes, parked.shards)
            any_lead = any_of([holds(lead.term, parked.scopes, boost=lead.weight) for lead in parked.lookup.leads])
            unmatched = {"bool": {"must": [any_lead], "must_not": any_word(keywords.words, parked.scopes)}}
            like = beside_keywords(request.body, keywords, unmatched)
            search["query"] = {"bool": {"filter": [search["query"]], "should": [like]}}
            search |= {"size": _LIKE_HITS, "_source": {"includes": [name for name, _ in first.fields]}}
            reply = yield from request.search(search, optional=True)
            if (counts := lookup.read_counts(reply, parked.lookup)).total:
                return (yield from compute(_resume, parked, counts, reply, first.fields))
    return (yield from lookup.finish(request, parked))


def _resume(
    resources: Resources,
    parked: lookup.Parked[Feedback],
    counts: Counts,
    reply: bytes,
    fields: Sequence[tuple[str, float]],
) -> Feedback:
    found = [hit.source for hit in loads(reply, Found).hits.hits if hit.score]  # the others only fill the page
    texts = tuple("\n".join(text_at(source, name)[:_LIKE_LENGTH] for name, _ in fields) for source in found)
    return lookup.resume(resources, parked, replace(counts, texts=texts), ())


def _with(feedback: Feedback, expansion: Expansion, notices: Sequence[Notice]) -> Feedback:
    warnings = (*feedback.expansion.warnings, *notices, *expansion.warnings)
    return replace(feedback, expansion=replace(expansion, warnings=warnings))


def _corrected(feedback: Feedback, corrections: Corrections, max_terms: int) -> Feedback:
    """The corrections come first. The top hits were found without those words, so they lose their lead."""
    learnt, words = feedback.expansion, list(dict.fromkeys(corrections.words.values()))
    share = round(1 / (len(words) + bool(learnt.terms)), 4)
    terms = [AddedTerm(word, share, word) for word in words]
    terms += [replace(term, weight=round(term.weight * share, 5)) for term in learnt.terms if term.term not in words]
    notices = [
        Notice("corrected", f"No document has [{typed}], so [{word}] is added.")
        for typed, word in corrections.words.items()
    ]
    expansion = replace(
        learnt,
        terms=tuple(terms[:max_terms]),
        query_terms=tuple(replace(term, weight=term.weight * share) for term in learnt.query_terms),
        floor=tuple(Term(word, 1) for word in words),
        leading=(),
        warnings=(*notices, *(warning for warning in learnt.warnings if warning.type != "no_hits")),
    )
    return replace(
        feedback, expansion=expansion, scopes=corrections.prose or feedback.scopes, in_prose=bool(corrections.prose)
    )
