"""The first scan: the top hits by score under the caller's filters, and the terms learnt from them."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from es_cluster import api
from es_cluster.options import ExpandOptions, Resources
from es_cluster.results import Expansion, Notice
from es_cluster.search import lookup
from es_cluster.search.catalogue import Catalogue, Scopes
from es_cluster.search.expansion.fields import any_word, likely_prose, own_prose, share_holding, weighted_scopes
from es_cluster.search.expansion.keywords import Keywords, first_words
from es_cluster.search.hits import Window
from es_cluster.search.request import SearchRequest
from es_cluster.search.steps import Failure, Steps
from es_cluster.search.window import Wanted, over_window
from es_cluster.search.wire import Json

_STEERING_FIELDS, _STEERING_WORDS = 10, 30  # the clause limit counts words times fields
_CONTEXT_BOOST = 2
_NOT_FEEDBACK = ("sort", "rescore", "slice")

_NO_WORDS = Notice("no_query_words", "The search has no words to expand.")


class Feedback(Struct, frozen=True, kw_only=True):
    expansion: Expansion
    total: int  # the original search's matches
    window: int  # hits read
    fields: Sequence[tuple[str, float]]  # where their text was
    scopes: Scopes  # where the terms are to be searched
    in_prose: bool  # those are the caller's own fields; if not, it searched for names or categories


def learn(request: SearchRequest, keywords: Keywords, options: ExpandOptions, catalogue: Catalogue) -> Steps[Feedback]:
    """The page and its sort play no part, so every page of a search gets the same terms."""
    body = {key: value for key, value in request.body.items() if key not in _NOT_FEEDBACK}
    if keywords.words and not keywords.never_rerank:
        body["query"] = _steered(body.get("query", {"match_all": {}}), keywords, options, catalogue)
    wanted = Wanted(
        size=options.window if keywords.words else 1,
        sample="top",
        fields=options.fields,
    )
    work = partial(_expand, keywords, options, catalogue)
    return (yield from over_window(replace(request, body=body), wanted, work, catalogue))


def _steered(query: Json, keywords: Keywords, options: ExpandOptions, catalogue: Catalogue) -> Json:
    """The same matches, with those first that hold the context, and the query's words if it gives them no score."""
    context = options.context if isinstance(options.context, str) else " ".join(options.context)
    scopes = weighted_scopes(likely_prose(options.fields, catalogue)[:_STEERING_FIELDS] or ["*"], catalogue)
    should = [] if keywords.ranked else any_word(first_words(keywords.words, _STEERING_WORDS), scopes)
    should += any_word(first_words(context, _STEERING_WORDS), scopes, boost=_CONTEXT_BOOST) if context.strip() else []
    return {"bool": {"must" if keywords.ranked else "filter": [query], "should": should}} if should else query


def _expand(
    keywords: Keywords, options: ExpandOptions, catalogue: Catalogue, resources: Resources, window: Window
) -> Feedback | lookup.Parked[Feedback]:
    if gaps := [warning for warning in window.warnings if warning.type == "partial_results"]:
        raise Failure("partial_results", f"no terms were learnt: {gaps[0].reason}")
    own = own_prose(keywords, window, catalogue)
    feedback = Feedback(
        expansion=Expansion(terms=(), warnings=tuple(window.warnings)),
        total=window.total,
        window=len(window.hits),
        fields=window.fields,
        scopes=own or window.scopes,
        in_prose=bool(own and share_holding(keywords.words, window.documents)),
    )
    if not keywords.words:
        return _with(replace(feedback, window=0), Expansion(terms=()), [_NO_WORDS])
    outcome = api.start_expansion(keywords.words, window.documents, window.scores, options, resources)
    return lookup.park(outcome, partial(_with, feedback), feedback.scopes, window.shards)


def _with(feedback: Feedback, expansion: Expansion, notices: Sequence[Notice]) -> Feedback:
    warnings = (*feedback.expansion.warnings, *notices, *expansion.warnings)
    return replace(feedback, expansion=replace(expansion, warnings=warnings))
