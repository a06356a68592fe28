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
from es_cluster.search.expansion.fields import any_word, likely_prose, named_sources, own_prose, weighted_scopes
from es_cluster.search.expansion.reading import Reading
from es_cluster.search.expansion.rewriting import first_words
from es_cluster.search.hits import Window
from es_cluster.search.request import SearchRequest
from es_cluster.search.steps import Steps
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


def learn(request: SearchRequest, reading: Reading, options: ExpandOptions, catalogue: Catalogue) -> Steps[Feedback]:
    """The page and its sort play no part, so every page of a search gets the same terms."""
    body = {key: value for key, value in request.body.items() if key not in _NOT_FEEDBACK}
    if reading.words and not reading.never_rerank:
        body["query"] = _steered(body.get("query", {"match_all": {}}), reading, options, catalogue)
    wanted = Wanted(
        size=options.window if reading.words else 1,
        sample="top",
        fields=options.fields,
        hit_fields=named_sources(reading.leaves, catalogue),
    )
    work = partial(_expand, reading, options, catalogue)
    return (yield from over_window(replace(request, body=body), wanted, work, catalogue))


def _steered(query: Json, reading: Reading, options: ExpandOptions, catalogue: Catalogue) -> Json:
    """The same matches, with those first that hold the context, and the query's words if it gives them no score."""
    context = options.context if isinstance(options.context, str) else " ".join(options.context)
    scopes = weighted_scopes(likely_prose(options.fields, catalogue)[:_STEERING_FIELDS] or ["*"], catalogue)
    should = [] if reading.ranked else any_word(first_words(reading.words, _STEERING_WORDS), scopes)
    should += any_word(first_words(context, _STEERING_WORDS), scopes, boost=_CONTEXT_BOOST) if context.strip() else []
    return {"bool": {"must" if reading.ranked else "filter": [query], "should": should}} if should else query


def _expand(
    reading: Reading, options: ExpandOptions, catalogue: Catalogue, resources: Resources, window: Window
) -> Feedback | lookup.Parked[Feedback]:
    own = own_prose(reading.leaves, window, catalogue)
    feedback = Feedback(
        expansion=Expansion(terms=(), warnings=tuple(window.warnings)),
        total=window.total,
        window=len(window.hits),
        fields=window.fields,
        scopes=own or window.scopes,
        in_prose=bool(own) or not window.hits,
    )
    if not reading.words:
        return _with(replace(feedback, window=0), Expansion(terms=()), [_NO_WORDS])
    outcome = api.start_expansion(reading.words, window.documents, window.scores, options, resources)
    return lookup.park(outcome, partial(_with, feedback), feedback.scopes, window.shards)


def _with(feedback: Feedback, expansion: Expansion, notices: Sequence[Notice]) -> Feedback:
    warnings = (*feedback.expansion.warnings, *notices, *expansion.warnings)
    return replace(feedback, expansion=replace(expansion, warnings=warnings))
